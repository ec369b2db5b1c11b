"""The steps of a run on robots, which count only while the robots are armed."""

from collections import Counter
from collections.abc import Mapping
from enum import IntEnum

from hw_bridge.advice import TO_GO_ON, next_actions
from hw_bridge.bridge import Bridge, BridgeState, RefusedError
from hw_bridge.commands import Commands
from hw_bridge.herd_state import HerdStateSource, MakePhysics
from hw_bridge.motion import Velocity
from hw_bridge.safety.robot import Intervention
from sheepdog_core.herd import Herd
from sheepdog_core.wording import counted, listed
from sheepdog_ros.graph import events

NODE_TIMEOUT = 45.0  # seconds to wait for nodes at the start and the end of a run


class Phase(IntEnum):
    """The values are those of sheepdog_msgs/RunStatus."""

    STARTING, RUNNING, PAUSED, FINISHED = range(4)


class Runs:
    """One run after another. A subclass, for a ROS graph or a rehearsal, connects the agents."""

    _commands: Commands

    def __init__(self, bridge: Bridge, make_physics: MakePhysics | None = None) -> None:
        self.bridge, self._make_physics = bridge, make_physics
        self.scenario = bridge.scenario  # a changed one holds from the next step
        self._reset()

    def on_step(self, herd: Herd, now: float) -> None:
        """Take a state, and have the agents answer it through `obey`."""

    def on_phase(self, phase: Phase, detail: str) -> None:
        """Hear that the run has entered a phase, or why it is still in one."""

    def on_event(self, kind: str, detail: str) -> None:
        """Hear of something that disturbed the run."""

    def late_observers(self) -> list[str]:
        """Name those that the first step should wait for."""
        return []

    def arm(self, now: float) -> str:
        if self.phase is Phase.FINISHED:
            raise RefusedError(f'this run has finished; {TO_GO_ON}{self._advice(now)}')
        warnings = self.bridge.warnings()
        return self.bridge.arm(now) + warnings

    def situation(self, now: float) -> str:
        """Say why the bridge is in its state, who waits, and what the operator should do next."""
        bridge, advice = self.bridge, self._advice(now)
        parts = [bridge.reason, *(f'{r.name} {r.waits_for}' for r in bridge.agents if r.waits_for)]
        return '; '.join([*parts, TO_GO_ON + advice] if advice else parts)

    def poll(self, now: float) -> None:
        bridge, scenario = self.bridge, self.scenario
        self._pass_on_events()
        due = bridge.step_is_due(now)
        if bridge.scenario is not scenario and (due or self.next_step == 0):
            bridge.configure(scenario)
            self._commands.configure(scenario)
        if self.phase is Phase.FINISHED:
            return
        if bridge.state is not BridgeState.ARMED:
            self._interrupted = True
            self._commands.stop()
            self._enter(Phase.PAUSED if self.next_step > 1 else Phase.STARTING, bridge.reason)
        elif self.next_step == 0:
            self.deadline = now + NODE_TIMEOUT
            self._step(now)
        elif self.next_step == 1 and now < self.deadline and (late := self._late_nodes()):
            # An agent loads its rule at its first percept, and nobody may get a head start.
            bridge.hold(now)
            self._enter(Phase.STARTING, f'waiting for {listed(late)}')
        elif due:
            self._enter(Phase.RUNNING)
            self._step(now)
            if self.next_step > scenario.steps:
                self._finish(now)

    def obey(
        self, velocities: Mapping[str, Velocity], age: float, now: float, *, latest: bool = True
    ) -> None:
        """Take agents' answers to a state that is `age` seconds old, and may be the `latest`."""
        if latest and self.next_step:
            self._unheard -= velocities.keys()
        for name, velocity in self._commands.follow(velocities, self.next_step - 1).items():
            self.bridge.command(name, velocity, age, now)

    def end(self, now: float) -> None:
        """End the run before its last step, if it is under way."""
        if self.next_step and self.phase is not Phase.FINISHED:
            self.on_event(events.ENDED_EARLY, '')
            self._finish(now)

    def prepare_next(self, now: float) -> None:
        """After `end`, get ready for a run of `scenario`, which begins when it is armed."""
        self.bridge.configure(self.scenario)
        self.bridge.next_run(now)
        self._reset()

    def _reset(self) -> None:
        self.phase, self._detail = Phase.STARTING, ''
        self.next_step = 0
        self.steps_per_second = 0.0
        self.deadline = 0.0  # for the nodes that the start or the end waits for
        self.states = HerdStateSource(self.bridge, self._make_physics)
        self.interventions: dict[str, Intervention] = {}  # on the way to the latest step
        self._slowed_steps: Counter[str] = Counter()
        self._unheard = set(self.bridge.commanded)
        self._commands = Commands(self.bridge.scenario)
        self._interrupted = False
        self._stepped_at = self._running_seconds = 0.0

    def _advice(self, now: float) -> str:
        return next_actions(self.bridge, now, finished=self.phase is Phase.FINISHED)

    def _late_nodes(self) -> list[str]:
        return [*sorted(self._unheard), *self.late_observers()]

    def _pass_on_events(self) -> None:
        happened, self.bridge.events = self.bridge.events, []
        for kind, detail in () if self.phase is Phase.FINISHED else happened:
            self.on_event(kind, detail)

    def _enter(self, phase: Phase, detail: str = '') -> None:
        self.bridge.is_stepping = phase is Phase.RUNNING
        if (self.phase, self._detail) != (phase, detail):
            self.phase, self._detail = phase, detail
            if phase is not Phase.RUNNING:
                self._stepped_at = 0.0
            self.on_phase(phase, detail)

    def _step(self, now: float) -> None:
        self._commands.follow({}, self.next_step - 1)
        herd = self.states.next_step(now, resumed=self._interrupted)
        self._interrupted, self.next_step = False, herd.step + 1
        self._take_interventions(counts=herd.step > 0)
        if herd.step > 0:
            usual = self.bridge.scenario.units.step
            self._running_seconds += now - self._stepped_at if self._stepped_at else usual
            self._stepped_at = now
            self.steps_per_second = herd.step / self._running_seconds
        self.on_step(herd, now)

    def _take_interventions(self, *, counts: bool) -> None:
        self.interventions = {}
        for robot in self.bridge.agents:
            if robot.intervention and counts:
                self.interventions[robot.name] = robot.intervention
            robot.intervention = None
        self._slowed_steps.update(self.interventions.keys())

    def _finish(self, now: float) -> None:
        stops = sum(robot.false_stops(now) for robot in self.bridge.agents)
        out = ''.join(f'; {r.name} was out' for r in self.bridge.robots.values() if r.fault)
        self._pass_on_events()
        if slowed := sorted(self._slowed_steps.items()):
            counts = ', '.join(f'{name} in {counted(steps, "step")}' for name, steps in slowed)
            self.on_event(events.SLOWED, counts)
        self.bridge.disarm(now, f'the run has finished, with {counted(stops, "false stop")}{out}')
        self.deadline = now + NODE_TIMEOUT
        self._enter(Phase.FINISHED)
