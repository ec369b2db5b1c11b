"""The processes of the sheep and the dogs."""

from collections.abc import Iterator, Sequence

from sheepdog_bringup.plan.parts import Launch, Process, options
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG, KIND_NAMES, SHEEP, agent_name
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.external import agents_with_topics

# A ROS domain has ports for 120 processes on one host, and tools need some of them.
MAX_AGENT_PROCESSES = 100
MAX_AGENT_NODES = 500


def agent_processes(launch: Launch) -> list[Process]:
    arguments, sheep = launch.arguments, launch.scenario.sheep
    total = len(agents_with_topics(launch.scenario, launch.external))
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
    processes = list(_hosts(launch, SHEEP, sheep.first_of_flock))
    processes += _hosts(launch, DOG, launch.scenario.dog.count)
    if sheep.first_of_flock < sheep.count:
        processes.append(Process(topics.FLOCK, 'sheep_agent', 'flock_node'))
    is_half = arguments.only == 'agents'
    if is_half and not processes:
        raise InputError('only:=agents has nothing to start, since every agent is external')
    return [
        each._replace(
            arguments=each.arguments
            + options(follow_world=is_half, batch=arguments.backend == 'sim'),
            leads=is_half,
            expendable=launch.can_lose_agents,
        )
        for each in processes
    ]


def _hosts(launch: Launch, kind: int, count: int) -> Iterator[Process]:
    """Plan the processes of the first agents of a kind, but none for external agents alone."""
    share = 1 if launch.arguments.processes == 'each' else max(count, 1)
    for first in range(0, count, share):
        numbers = range(first, first + share)
        if any(agent_name(kind, number) not in launch.external for number in numbers):
            yield agent_process(launch, kind, numbers)


def agent_process(launch: Launch, kind: int, numbers: Sequence[int]) -> Process:
    names, arguments = [agent_name(kind, number) for number in numbers], launch.arguments
    own = [name for name in names if name not in launch.external]
    words = options(
        first=numbers[0],
        count=len(numbers),
        external=','.join(name for name in names if name in launch.external),
        # On robots, compiling for an explanation must not hold up a later step.
        explain_early=arguments.backend != 'sim' or (kind == DOG and arguments.record is not None),
    )
    title = own[0] if len(own) == 1 else f'{own[0]} to {own[-1]}'
    return Process(title, f'{KIND_NAMES[kind]}_agent', f'{KIND_NAMES[kind]}_node', words)
