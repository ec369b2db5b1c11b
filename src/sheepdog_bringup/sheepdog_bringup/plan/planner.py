"""Check a launch's arguments, and plan its processes."""

import itertools
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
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
from sheepdog_core.agents.plugins import plugins_in
from sheepdog_core.agents.plugins.trust import files_named, texts_in
from sheepdog_core.errors import InputError, blamed_on
from sheepdog_core.files.outputs import check_output
from sheepdog_core.files.paths import split_file_name
from sheepdog_core.files.yaml_reader import parse_yaml, read_yaml
from sheepdog_core.herd import DOG
from sheepdog_core.loading import load_scenario
from sheepdog_core.scenario.schema import PLUGIN_KEYS
from sheepdog_core.wording import counted, say


@contextmanager
def planned_launch(
    arguments: LaunchArguments,
    ros_arguments: Sequence[str] = (),
    *,
    series_files: Sequence[str] | None = None,
) -> Iterator[Plan]:
    """Refuse all bad input, then hold the domain and the files that the plan needs.

    With `series_files`, it runs the trials of a sweep, whose scenarios may name those files.
    """
    overrides = overrides_of(arguments.assignments, arguments.seed)
    scenario = load_scenario(arguments.scenario, overrides, other_plugins=arguments.plugin_files)
    _check_plugins(arguments.plugin_files)
    if arguments.summary:
        check_output(arguments.summary, [Path(arguments.scenario)])
    with tempfile.TemporaryDirectory(prefix='sheepdog-') as folder:
        launch = Launch(arguments, scenario, Path(folder), is_series=series_files is not None)
        words = [*_ros_arguments(launch), *ros_arguments]
        files = [*_trusted_files(launch, words), *(series_files or ())]
        processes = [each.planned(launch.namespace, words, files) for each in _processes(launch)]
        require_ros()
        compile_rules(scenario)
        # The agents' half joins a domain that the world's half has claimed.
        holder = f'{arguments.scenario} ({arguments.backend})' if launch.has_world else None
        place = arguments.domain, arguments.network, launch.namespace
        with claimed_network(holder, *place) as network:
            headline = f'{_summary_of(launch)}, {arguments.backend}, {network.described()}'
            yield Plan(processes, network.environment(), headline, network)


def _summary_of(launch: Launch) -> str:
    scenario, dogs = launch.scenario, launch.scenario.dog.count
    external_dogs = sum(kind == DOG for kind, _ in launch.external.values())
    strategy = 'external' if 0 < external_dogs == dogs else scenario.dog.strategy
    herd = f'{scenario.sheep.count:,} sheep and {counted(dogs, "dog")}'
    return f'{herd} ({strategy}), seed {scenario.seed}'


def _check_plugins(names: Sequence[str]) -> None:
    for name in filter(split_file_name, names):
        with blamed_on('plugins:='):
            if not any(plugins_in(kind, name) for kind in PLUGIN_KEYS):
                raise InputError(f'{name} defines no dog, sheep or sensor')


def _trusted_files(launch: Launch, ros_arguments: Sequence[str]) -> list[str]:
    """List the files that the user named: in the scenario, in plugins:= or as ROS parameters."""
    given = list(launch.arguments.plugin_files)
    for option, word in itertools.pairwise(ros_arguments):
        with suppress(InputError):  # ROS has the last word on its own arguments
            if option == '--params-file':
                given += texts_in(read_yaml(Path(word)).data)
            elif option in ('-p', '--param'):
                given += texts_in(parse_yaml(word.partition(':=')[2], option).data)
    return list(dict.fromkeys([*files_named(launch.scenario.document), *given]))


def _ros_arguments(launch: Launch) -> list[str]:
    arguments = launch.arguments
    words = ['--params-file', str(arguments.params_file)] if arguments.params_file else []
    if arguments.cmd_vel_type == 'twist' and not launch.external:
        say('cmd_vel_type:= has no effect, since no agent is external')
    if arguments.use_sim_time and arguments.backend != 'sim':
        say('use_sim_time:= has no effect, since robots go by the wall clock')
    elif arguments.use_sim_time:
        words += ['-p', 'use_sim_time:=true']
    return words


def _processes(launch: Launch) -> list[Process]:
    arguments = launch.arguments
    if not launch.has_lidars and arguments.only not in (None, 'world', 'agents'):
        raise InputError(
            f'only:={arguments.only} is for a robot with a lidar of its own, and needs the same '
            'scenario:=, backend:= and robots:= as the station; otherwise use only:=agents'
        )
    agents = [] if launch.has_lidars else agent_processes(launch)  # Those run on board.
    if agents and arguments.only == 'agents':
        return agents
    observers = observer_processes(launch) if launch.has_world else []
    world = simulation_processes(launch) if arguments.backend == 'sim' else robot_processes(launch)
    return [*world, *observers, *(() if arguments.only else agents)]
