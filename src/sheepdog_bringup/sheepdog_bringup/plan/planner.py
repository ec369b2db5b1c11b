"""Check a launch's arguments, and plan its processes."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sheepdog_bringup.compiling import compile_rules
from sheepdog_bringup.plan.agents import agent_processes
from sheepdog_bringup.plan.arguments import LaunchArguments
from sheepdog_bringup.plan.observers import observer_processes
from sheepdog_bringup.plan.parts import Launch, Plan, Process
from sheepdog_bringup.plan.robots import robot_processes
from sheepdog_bringup.plan.simulation import simulation_processes
from sheepdog_bringup.ros_env.domains import claimed_network
from sheepdog_bringup.ros_env.setup import require_ros
from sheepdog_bringup.scenario_options import overrides_of
from sheepdog_core.files.outputs import check_output
from sheepdog_core.loading import load_scenario
from sheepdog_core.wording import counted


@contextmanager
def planned_launch(arguments: LaunchArguments) -> Iterator[Plan]:
    """Refuse all bad input, then hold the domain and the files that the plan needs."""
    overrides = overrides_of(arguments.assignments, arguments.seed)
    scenario = load_scenario(arguments.scenario, overrides)
    if arguments.summary:
        check_output(arguments.summary, [Path(arguments.scenario)])
    with tempfile.TemporaryDirectory(prefix='sheepdog-') as folder:
        processes = _processes(Launch(arguments, scenario, Path(folder)))
        require_ros()
        compile_rules(scenario)
        # The agents' half joins a domain that the world's half has claimed.
        holder = (
            None if arguments.only == 'agents' else f'{arguments.scenario} ({arguments.backend})'
        )
        with claimed_network(holder, arguments.domain, arguments.network) as network:
            headline = (
                f'{scenario.sheep.count:,} sheep and {counted(scenario.dog.count, "dog")} '
                f'({scenario.dog.strategy}), seed {scenario.seed}, {arguments.backend}, '
                f'on ROS domain {network.domain} ({network.reach})'
            )
            yield Plan(processes, network.environment(), headline)


def _processes(launch: Launch) -> list[Process]:
    arguments = launch.arguments
    agents = agent_processes(launch)
    if arguments.only == 'agents':
        return agents
    observers = observer_processes(launch)
    launch.followers.extend(process.name for process in observers if process.follows)
    world = simulation_processes(launch) if arguments.backend == 'sim' else robot_processes(launch)
    return [*world, *observers, *(() if arguments.only else agents)]
