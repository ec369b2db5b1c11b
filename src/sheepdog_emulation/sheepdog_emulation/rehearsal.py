"""The whole emulated chain in one process on a virtual clock: repeatable, and fast.

The bridge, the radio, the firmware and the rules are the real ones. ROS and the pseudo-terminal
are left out, and with them the delays of a busy computer.
"""

import math
from collections.abc import Callable

from hw_bridge.bridge import Bridge, State
from hw_bridge.motion import Velocity
from hw_bridge.roster import Roster
from sheepdog_core.agents.batch import Agents
from sheepdog_core.errors import InputError, RunError
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.scenario import Scenario
from sheepdog_emulation.robots import EmulatedRobots
from sheepdog_emulation.tracker import Tracker


class Rehearsal:
    """A trial on robots that sense by light. Take a part away to see what happens without it."""

    def __init__(self, roster: Roster, scenario: Scenario) -> None:
        self.scenario = scenario
        self.robots = EmulatedRobots(roster, scenario)
        self.log: list[str] = []
        self.tracker = Tracker(roster, scenario, self.robots) if roster.motion_capture else None
        open_port, log = self.robots.electronics.open_port, self.log.append
        self.bridge = Bridge(roster, scenario, open_port, log, poses=self.tracker, emulated=True)
        self.bridge_is_alive = True
        self.dead_agents: set[str] = set()
        self.step = 0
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
                self._serve_bridge()
            if until():
                return True
        return False

    def decide(self) -> dict[str, Velocity]:
        """Return what every agent makes of its percept."""
        senses = self.bridge.senses
        if senses is None:
            raise InputError('a rehearsal needs a 3pi for every agent, and perception.sensor=light')
        velocities = {}
        for kind, agents in self._agents.items():
            commands = agents.act(senses.percepts(kind, self.step, self.now, agents.radio)).tolist()
            for name, (forward, _, turn) in zip(senses.names[kind], commands, strict=True):
                velocities[name] = Velocity(forward, turn)
        return velocities

    def _serve_bridge(self) -> None:
        bridge, now = self.bridge, self.now
        if bridge.step_is_due(now) and bridge.state is State.ARMED:
            for name, velocity in self.decide().items():
                if name not in self.dead_agents:
                    bridge.command(name, velocity, 0.0, now)
            self.step += 1
            self.nearest = min(self.nearest, self.robots.herd.goal_distance)
        bridge.poll(now)
