"""What emulated robots of every kind share: a clock, a tracker, faults, and the truth."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from hw_bridge.drivers.driver import Connection
from hw_bridge.roster import Roster
from hw_bridge.safety.fence import Fence
from hw_bridge.tracking.source import PoseSource
from sheepdog_core.herd import Herd
from sheepdog_core.scenario import Scenario
from sheepdog_emulation.tracker import EmulatedTracker

Switch = Callable[[bool], None]  # false causes a fault, and true ends it

_JUDGED_EVERY_MS = 50


@dataclass
class Verdict:
    """Distances are in metres. They are infinite if some sheep are simulated elsewhere."""

    nearest: float = math.inf  # from the herd's centre to the goal
    last: float = math.inf
    inside: int = 0  # the sheep within the goal's tolerance
    most_inside: int = 0
    contacts: int = 0
    beyond_fence: float | None = None  # the farthest, for a circle round the whole robot

    def describe(self, scenario: Scenario) -> str:
        unit, safety = scenario.units.length, f'contacts {self.contacts}'
        if self.beyond_fence is not None:
            safety += f', beyond the fence {self.beyond_fence / unit:.3g}'
        if self.nearest == math.inf:
            return f'in truth: {safety}'
        if scenario.goal.success.share:
            safety = (
                f'up to {self.most_inside} sheep inside, and {self.inside} at the end, {safety}'
            )
        result = 'arrived' if self.nearest <= scenario.goal.tolerance else 'fell short'
        return (
            f'in truth the herd {result}: guidance distance {self.nearest / unit:.4g}, '
            f'final distance {self.last / unit:.4g}, {safety}'
        )


def real_agents(roster: Roster, scenario: Scenario) -> list[str]:
    simulated = roster.simulated_agents(scenario)
    return [name for name in scenario.agent_names if name not in simulated]


class Room(ABC):
    """The real sheep, then the real dogs, as `names` lists them. They begin at their starts."""

    tick_ms: int
    radii: list[float]

    def __init__(self, roster: Roster, scenario: Scenario) -> None:
        self.roster, self.milliseconds = roster, 0
        self.names = real_agents(roster, scenario)
        self.tracker = EmulatedTracker(roster, scenario) if roster.motion_capture else None
        self.switches: dict[str, Switch] = {}
        if self.tracker:
            for name in self.names:
                self.switches[f'{name}/markers'] = partial(self.tracker.show_markers, name)

    @property
    def now(self) -> float:
        return self.milliseconds / 1000

    @property
    @abstractmethod
    def herd(self) -> Herd:
        """The truth."""

    @abstractmethod
    def move_goal(self, position: tuple[float, float]) -> None: ...

    @abstractmethod
    def connect(self) -> tuple[Connection, PoseSource | None]:
        """Return the robots and their poses for a bridge in this process, with no ROS between."""

    @abstractmethod
    def _place(self, scenario: Scenario) -> None: ...

    @abstractmethod
    def _advance(self) -> None:
        """Catch up with the clock, which has gained a tick."""

    def place_at_start(self, scenario: Scenario) -> None:
        """Carry the robots to their starts, as an operator would."""
        self.scenario, self.verdict = scenario, Verdict()
        self._fence = Fence(self.roster, scenario) if self.roster.tracking else None
        self._place(scenario)
        if self.tracker:
            self.tracker.look_at(self.names, lambda: self.herd)

    def begin_run(self, scenario: Scenario) -> None:
        """Leave the robots where they are, to drive to their starts."""
        self.configure(scenario)
        self.move_goal(scenario.goal.position)

    def configure(self, scenario: Scenario) -> None:
        """Take up a changed scenario."""
        if scenario.goal.position != self.scenario.goal.position:
            self.move_goal(scenario.goal.position)
        self.scenario = scenario

    def tick(self) -> None:
        self.milliseconds += self.tick_ms
        self._advance()
        if self.milliseconds % _JUDGED_EVERY_MS == 0:
            self._judge(self.herd, self.verdict)

    def _judge(self, herd: Herd, verdict: Verdict) -> None:
        verdict.contacts = herd.collisions
        if self._fence:
            for (x, y), radius in zip(herd.positions, self.radii, strict=True):
                beyond = radius - self._fence.clearance(complex(x, y))
                verdict.beyond_fence = max(verdict.beyond_fence or 0.0, beyond)
        if herd.sheep_count == self.scenario.sheep.count:
            verdict.last = herd.goal_distance
            distances = np.hypot(*(herd.positions[: herd.sheep_count] - herd.goal).T)
            verdict.inside = int(np.sum(distances <= self.scenario.goal.tolerance))
            verdict.most_inside = max(verdict.most_inside, verdict.inside)
            verdict.nearest = min(verdict.nearest, verdict.last)
