"""What a plan is made of."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hw_bridge.roster import Roster, load_roster
from sheepdog_bringup.plan.arguments import LaunchArguments
from sheepdog_bringup.ros_env.network import Network
from sheepdog_core.errors import blamed_on
from sheepdog_core.scenario import Scenario
from sheepdog_ros.graph.external import NamedAgents, named_agents
from sheepdog_ros.graph.names import as_namespace


def options(**values: object) -> tuple[str, ...]:
    """Write a command line's options. A list repeats its option, and None, False or '' omits it."""
    words = []
    for name, value in values.items():
        option = f'--{name.replace("_", "-")}'
        for each in value if isinstance(value, list) else [value]:
            if each is True:
                words.append(option)
            elif each is not None and each is not False and each != '':
                words.append(f'{option}={each}')
    return tuple(words)


class Process(NamedTuple):
    """An executable to start. It is also the module `package.executable`."""

    name: str  # for messages
    package: str
    executable: str
    arguments: tuple[str, ...] = ()
    leads: bool = False  # its clean exit ends the launch; any other exit fails it
    saves: bool = False  # it has a file to close, so Ctrl-C gives it more time
    expendable: bool = False  # the launch goes on without it

    def planned(
        self, namespace: str, ros_arguments: Sequence[str] = (), files: Sequence[str] = ()
    ) -> 'Process':
        """Add what every process of a launch is given. `files` are all that a change may name."""
        words = [*self.arguments, *options(in_launch=True, plugin=list(files))]
        if namespace:
            ros_arguments = ['-r', f'__ns:={namespace}', *ros_arguments]
        if ros_arguments:
            words += ['--ros-args', *ros_arguments]
        return self._replace(arguments=tuple(words))


class Plan(NamedTuple):
    """Processes are started, and asked to stop, in this order."""

    processes: list[Process]
    environment: dict[str, str]  # the whole of it
    headline: str
    network: Network | None = None


@dataclass(frozen=True)
class Launch:
    """What each part of the planner is given."""

    arguments: LaunchArguments
    scenario: Scenario
    folder: Path  # for files that last as long as the launch
    is_series: bool = False  # a sweep hands it the trials, and takes the monitor's place

    @functools.cached_property
    def external(self) -> NamedAgents:
        """The agents that get no node."""
        with blamed_on('external:='):
            return named_agents(self.arguments.external, self.scenario)

    @functools.cached_property
    def given_roster(self) -> Roster | None:
        return load_roster(self.arguments.robots) if self.arguments.robots else None

    @property
    def real_roster(self) -> Roster | None:
        return self.given_roster if self.arguments.backend == 'hardware' else None

    @property
    def has_lidars(self) -> bool:
        """Whether its robots, real or emulated, have their own lidars."""
        if self.given_roster:
            return self.given_roster.lidar is not None
        return self.arguments.backend != 'sim' and self.scenario.perception.by_lidar

    @property
    def has_world(self) -> bool:
        """Whether it starts the world or the bridge, and not only a part that joins one."""
        return self.arguments.only in (None, 'world')

    @property
    def can_lose_agents(self) -> bool:
        """The bridge stops a robot whose agent has died. The others go on, but a sweep cannot."""
        return self.arguments.backend != 'sim' and not self.is_series

    @property
    def namespace(self) -> str:
        return as_namespace(self.arguments.namespace)

    @functools.cached_property
    def scenario_file(self) -> Path:
        (file := self.folder / 'scenario.json').write_text(
            self.scenario.to_json(), encoding='utf-8'
        )
        return file

    def director_arguments(self) -> tuple[str, ...]:
        """Return the options for the process that has the `Director`."""
        followers = {'monitor': not self.is_series, 'recorder': self.arguments.record}
        return options(
            scenario=self.scenario_file,
            follower=[name for name, is_started in followers.items() if is_started],
            hold=self.arguments.hold,
            external=','.join(self.external),
            cmd_vel_type=self.arguments.cmd_vel_type if self.external else None,
        )
