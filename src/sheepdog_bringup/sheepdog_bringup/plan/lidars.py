"""The processes of robots with lidars: the station's, and those that each robot can run itself."""

from sheepdog_bringup.plan.agents import agent_process
from sheepdog_bringup.plan.observers import observer_processes
from sheepdog_bringup.plan.parts import Launch, Process, options
from sheepdog_bringup.plan.robots import bridge_process, emulator_process, written_roster
from sheepdog_core.errors import InputError, suggest
from sheepdog_ros.graph.external import named_agents


def lidar_processes(launch: Launch) -> list[Process]:
    """The emulator is the robots' bodies, so it runs where the first robot's own processes do."""
    only, (roster, roster_file) = launch.arguments.only, written_roster(launch)
    parts = {None: roster.robots, 'agents': roster.robots, 'world': []}
    names = list(parts.get(only, [str(only)]))
    for name in sorted({*names, *launch.external} - roster.robots.keys()):
        key = 'only' if name == only else 'external'
        raise InputError(f'{key}:= {name} is not on the roster; {suggest(name, roster.robots)}')
    processes = [bridge_process(launch, roster, roster_file)] if launch.has_world else []
    for name, (kind, number) in named_agents(','.join(names), launch.scenario).items():
        is_external, leads = name in launch.external, not launch.has_world
        words = options(robots=roster_file, name=name, external=is_external, follow_world=leads)
        node = Process(f'{name} on board', 'sheepdog_bringup', 'on_board_node', words, leads)
        processes.append(node._replace(expendable=launch.can_lose_agents and not leads))
        if not is_external:
            agent = agent_process(launch, kind, [number])
            processes.append(agent._replace(expendable=launch.can_lose_agents))
    if launch.arguments.backend == 'emulated' and min(roster.robots) in names:
        processes.append(emulator_process(launch, roster_file))
    return processes + (observer_processes(launch) if launch.has_world else [])
