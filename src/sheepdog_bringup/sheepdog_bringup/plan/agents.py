"""The processes of the sheep and the dogs."""

from sheepdog_bringup.plan.parts import Launch, Process
from sheepdog_core.errors import InputError
from sheepdog_core.graph import topics
from sheepdog_core.herd import DOG, KIND_NAMES, SHEEP, agent_name, agent_names

# A ROS domain has ports for 120 processes on one host, and tools need some of them.
MAX_AGENT_PROCESSES = 100
MAX_AGENT_NODES = 500


def agent_processes(launch: Launch) -> list[Process]:
    arguments, scenario = launch.arguments, launch.scenario
    counts = _own_nodes(launch)
    total = sum(counts.values())
    if arguments.processes == 'each' and total > MAX_AGENT_PROCESSES:
        raise InputError(
            f'processes:=each takes at most {MAX_AGENT_PROCESSES} agents, not {total}; '
            'use processes:=shared'
        )
    if total > MAX_AGENT_NODES:
        raise InputError(
            f'a launch takes at most {MAX_AGENT_NODES} agent nodes, not {total}; '
            'lower sheep.own_nodes'
        )
    processes = []
    for kind, count in counts.items():
        share = 1 if arguments.processes == 'each' else max(count, 1)
        processes += [_host(kind, first, share) for first in range(0, count, share)]
    if counts[SHEEP] < scenario.sheep.count:
        processes.append(Process(topics.FLOCK, 'sheep_agent', 'flock_node'))
    if arguments.only == 'agents':
        processes = [
            each._replace(arguments=(*each.arguments, '--follow-world'), leads=True)
            for each in processes
        ]
    # The bridge stops a robot whose agent has died, and the others go on.
    return [each._replace(expendable=arguments.backend != 'sim') for each in processes]


def step_topics(launch: Launch) -> list[str]:
    """Name the topics that answer each state of a simulation, and that a bag must hold.

    A flock's percepts are not among them: they follow from the state, and are 30 times its size.
    """
    counts = _own_nodes(launch)
    names = agent_names(counts[SHEEP], counts[DOG])
    return [
        *(f'/{name}/{topic}' for name in names for topic in (topics.PERCEPT, topics.COMMAND)),
        *(f'/{name}/{topics.DOG_STATUS}' for name in names[counts[SHEEP] :]),
        *[topics.FLOCK_COMMANDS] * (counts[SHEEP] < launch.scenario.sheep.count),
    ]


def _own_nodes(launch: Launch) -> dict[int, int]:
    """Count the agents of each kind that have a node of their own."""
    return {SHEEP: launch.scenario.sheep.first_of_flock, DOG: launch.scenario.dog.count}


def _host(kind: int, first: int, count: int) -> Process:
    name = agent_name(kind, first)
    return Process(
        name if count == 1 else f'{name} to {agent_name(kind, first + count - 1)}',
        f'{KIND_NAMES[kind]}_agent',
        f'{KIND_NAMES[kind]}_node',
        (f'--first={first}', f'--count={count}'),
    )
