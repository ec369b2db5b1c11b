"""The whole emulated chain in one process on a virtual clock: repeatable, and fast.

The bridge, the radio, the firmware and the rules are the real ones. ROS and the pseudo-terminal
are left out, and with them the delays of a busy computer.
"""

import math
from collections.abc import Callable

from hw_bridge.bridge import Bridge
from hw_bridge.hardware import Hardware
from hw_bridge.motion import Velocity
from hw_bridge.roster import Roster
from hw_bridge.run import Phase, RobotRun
from sheepdog_core.agents.batch import Agents
from sheepdog_core.errors import InputError, RunError
from sheepdog_core.herd import DOG, SHEEP, Herd
from sheepdog_core.scenario import Scenario
from sheepdog_emulation.robots import EmulatedRobots
from sheepdog_emulation.tracker import Tracker


class Rehearsal:
    """A run on robots that sense by light. Take a part away to see what happens without it."""

    def __init__(self, roster: Roster, scenario: Scenario) -> None:
        self.scenario = scenario
        self.robots = EmulatedRobots(roster, scenario)
        self.log: list[str] = []
        self.tracker = Tracker(roster, scenario, self.robots) if roster.motion_capture else None
        hardware = Hardware(poses=self.tracker, emulated=True)
        self.radios = hardware.add_three_pis(roster, scenario, self.robots.electronics.open_port)
        self.bridge = Bridge(roster, scenario, hardware, self.log.append)
        self.current_run = RobotRun(self.bridge, self)
        self.events: list[tuple[str, str]] = []
        self.bridge_is_alive = True
        self.dead_agents: set[str] = set()
        self.nearest = math.inf  # the true distance from the herd's centre to the goal, at best
        self._agents = {
            kind: Agents(scenario, kind, scenario.species(kind).count) for kind in (SHEEP, DOG)
        }

    @property
    def now(self) -> float:
        return self.robots.now

    def start(self) -> None:
        """Wait for the robots, zero their headings, and arm."""
        if not self.run(10.0, until=lambda: self.bridge.arm_when_ready(self.now)):
            raise RunError(f'the emulated robots are not ready:{self.bridge.unfit(self.now)}')

    def run(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Run for this long, or until something holds. Tell whether it did."""
        end = self.now + seconds
        while self.now < end:
            self.robots.tick()
            if self.bridge_is_alive:
                self.bridge.poll(self.now)
                self.current_run.poll(self.now, self.scenario)
            if until():
                return True
        return False

    def decide(self, step: int) -> dict[str, Velocity]:
        """Return what every agent makes of its percept."""
        if (estimator := self.bridge.estimator) is None:
            raise InputError('a rehearsal needs a 3pi for every agent, and perception.sensor=light')
        sensed = estimator.sense(step, self.now, self._agents[DOG].radio)
        commands = [row for kind, each in self._agents.items() for row in each.act(sensed[kind])]
        velocities = (Velocity(float(forward), float(turn)) for forward, _, turn in commands)
        return dict(zip(self.scenario.agent_names, velocities, strict=True))

    def on_step(self, herd: Herd, now: float) -> None:
        velocities = self.decide(herd.step).items()
        self.current_run.obey(
            {n: each for n, each in velocities if n not in self.dead_agents}, 0.0, now
        )
        self.nearest = min(self.nearest, self.robots.herd.goal_distance)

    def on_event(self, kind: str, detail: str) -> None:
        self.events.append((kind, detail))

    def on_phase(self, phase: Phase, detail: str) -> None:
        pass

    def late_observers(self) -> list[str]:
        return []
