"""What a plan is made of."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from sheepdog_bringup.plan.arguments import LaunchArguments
from sheepdog_core.scenario import Scenario


class Process(NamedTuple):
    """An executable to start. It is also the module `package.executable`."""

    name: str  # for messages; a follower's is the name of its node
    package: str
    executable: str
    arguments: tuple[str, ...] = ()
    leads: bool = False  # its clean exit ends the launch; any other exit fails it
    follows: bool = False  # the run waits for its acknowledgements
    saves: bool = False  # it has a file to close, so Ctrl-C gives it more time
    expendable: bool = False  # the launch goes on without it


class Plan(NamedTuple):
    """Processes are started, and asked to stop, in this order."""

    processes: list[Process]
    environment: dict[str, str]  # the whole of it
    headline: str


@dataclass(frozen=True)
class Launch:
    """What each part of the planner is given."""

    arguments: LaunchArguments
    scenario: Scenario
    folder: Path  # for files that last as long as the launch
    followers: list[str] = field(default_factory=list)

    def director_arguments(self) -> tuple[str, ...]:
        """Return the options for the process that has the `Director`."""
        scenario_file = self.folder / 'scenario.json'
        scenario_file.write_text(self.scenario.to_json(), encoding='utf-8')
        followers = (f'--follower={name}' for name in self.followers)
        return (f'--scenario={scenario_file}', *followers, *(['--hold'] * self.arguments.hold))
