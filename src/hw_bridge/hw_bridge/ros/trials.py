"""Runs trials by the wall clock: a state and percepts out at each step, and commands in."""

import time
from functools import partial

import numpy as np
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import Header

from hw_bridge.bridge import Bridge, RefusedError, State
from hw_bridge.herd_state import HerdStateSource, MakePhysics
from hw_bridge.motion import Velocity
from sheepdog_core.errors import RunError
from sheepdog_core.graph import events, topics
from sheepdog_core.graph.messages import nanoseconds
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.ros.director import Director, answer
from sheepdog_core.ros.followers import BEFORE_START
from sheepdog_core.ros.percept_publishers import PerceptPublishers
from sheepdog_core.ros.qos import STEPPED
from sheepdog_core.wording import listed
from sheepdog_msgs.msg import DogStatus, FlockCommands, RunStatus
from sheepdog_msgs.srv import Reset

PATIENCE = 45.0  # seconds to wait for nodes at the start and the end of a trial


class Clock:
    """Seconds since the bridge started, and the same as wall-clock stamps that never step back."""

    def __init__(self) -> None:
        self._start, self._epoch = time.monotonic(), time.time_ns()

    def now(self) -> float:
        return time.monotonic() - self._start

    def stamp(self, now: float) -> int:
        return self._epoch + round(now * 1e9)


class Trials:
    """A trial's steps count only while the robots are armed."""

    def __init__(
        self, director: Director, bridge: Bridge, clock: Clock, make_physics: MakePhysics | None
    ) -> None:
        self._director, self._bridge, self._clock = director, bridge, clock
        self._make_states = partial(HerdStateSource, bridge, make_physics)
        node, scenario = director.node, director.scenario
        director.ignored_keys = bridge.ignored_keys
        self._percepts = PerceptPublishers(node, scenario) if bridge.senses else None
        names = scenario.agent_names
        self._flock = names[scenario.sheep.first_of_flock : scenario.sheep.count]
        if self._flock:
            node.create_subscription(FlockCommands, topics.FLOCK_COMMANDS, self._on_flock, STEPPED)
        for name in sorted({*names} - {*self._flock}):
            topic, on_command = f'/{name}/{topics.COMMAND}', partial(self._on_command, name)
            node.create_subscription(TwistStamped, topic, on_command, STEPPED)
        for number, robot in enumerate(bridge.agents[scenario.sheep.count :]):
            topic = f'/{robot.name}/{topics.DOG_STATUS}'
            node.create_subscription(DogStatus, topic, partial(self._on_dog, number), STEPPED)
        node.create_service(Reset, topics.RESET, self._on_reset)
        self._prepare()

    @property
    def has_finished(self) -> bool:
        return bool(self._director.status.phase == RunStatus.FINISHED)

    def arm(self, now: float) -> str:
        if self.has_finished:
            raise RefusedError('this trial has finished; run sheepdog robots next')
        warnings = self._bridge.warnings()
        return self._bridge.arm(now) + warnings

    def poll(self, now: float) -> None:
        bridge, director = self._bridge, self._director
        self._publish_events()
        due = bridge.step_is_due(now)
        if bridge.scenario is not director.scenario and (due or director.next_step == 0):
            bridge.configure(director.scenario)
        if self.has_finished:
            return
        if bridge.state is not State.ARMED:
            self._interrupted = True
            begun = director.next_step > 1
            self._enter(RunStatus.PAUSED if begun else RunStatus.STARTING, bridge.reason)
        elif director.next_step == 0:
            self._deadline = now + PATIENCE
            self._publish_step(now)
        elif director.next_step == 1 and now < self._deadline and (late := self._late_nodes()):
            # An agent loads its rule at its first percept, and nobody may get a head start.
            bridge.hold(now)
            self._enter(RunStatus.STARTING, f'waiting for {listed(late)}')
        elif due:
            self._enter(RunStatus.RUNNING)
            self._publish_step(now)
            if director.status.step >= director.scenario.steps:
                self._finish(now)

    def may_close(self, now: float) -> bool:
        """Tell whether the launch has nothing left to do."""
        if not (self.has_finished and self._director.may_close):
            return False
        behind = self._director.followers.behind(self._director.stamp, finished=True)
        if behind and now > self._deadline:
            raise RunError(f'{", ".join(behind)} did not finish with the trial')
        return not behind

    def _prepare(self) -> None:
        self._states = self._make_states()
        self._dogs = [DogStatus(substitute=-1) for _ in range(self._director.scenario.dog.count)]
        self._unheard = {robot.name for robot in self._bridge.agents}
        self._interrupted = False
        self._deadline = self._stepped_at = self._running_seconds = 0.0

    def _publish_events(self) -> None:
        """Record what disturbs a trial that is under way."""
        happened, self._bridge.events = self._bridge.events, []
        for kind, detail in () if self.has_finished else happened:
            self._director.event(kind, detail)

    def _late_nodes(self) -> list[str]:
        return [*sorted(self._unheard), *self._director.followers.behind(BEFORE_START)]

    def _enter(self, phase: int, detail: str = '') -> None:
        status = self._director.status
        if (status.phase, status.detail) != (phase, detail):
            if phase != RunStatus.RUNNING:
                self._stepped_at = 0.0
            self._director.announce(phase, detail)

    def _publish_step(self, now: float) -> None:
        director, senses = self._director, self._bridge.senses
        herd = self._states.next_step(now, resumed=self._interrupted)
        self._interrupted = False
        state = director.publish_state(
            herd, self._clock.stamp(now), self._dogs, estimated=self._states.is_estimate
        )
        if senses and self._percepts:
            radio = np.array([dog.radio for dog in self._dogs])
            sensed = [senses.percepts(kind, herd.step, now, radio) for kind in (SHEEP, DOG)]
            self._percepts.publish(sensed, state)
        if herd.step > 0:
            period = now - self._stepped_at if self._stepped_at else director.scenario.units.step
            self._running_seconds += period
            self._stepped_at = now
            director.status.steps_per_second = herd.step / self._running_seconds

    def _finish(self, now: float) -> None:
        stops = sum(robot.false_stops(now) for robot in self._bridge.agents)
        out = ''.join(f'; {r.name} was out' for r in self._bridge.robots.values() if r.fault)
        self._publish_events()
        self._bridge.disarm(now, f'the trial has finished, with {stops} false stops{out}')
        self._bridge.events.clear()
        self._deadline = now + PATIENCE
        self._enter(RunStatus.FINISHED)

    def _on_command(self, name: str, message: TwistStamped) -> None:
        twist = message.twist
        self._obey(message.header, {name: Velocity(twist.linear.x, twist.angular.z)})

    def _on_flock(self, message: FlockCommands) -> None:
        velocities = map(Velocity, message.forward, message.turn_rate)
        self._obey(message.header, dict(zip(self._flock, velocities, strict=False)))

    def _obey(self, header: Header, velocities: dict[str, Velocity]) -> None:
        now, stamp = self._clock.now(), nanoseconds(header.stamp)
        if self._director.next_step and stamp == self._director.stamp:
            self._unheard -= velocities.keys()
        for name, velocity in velocities.items():
            self._bridge.command(name, velocity, (self._clock.stamp(now) - stamp) / 1e9, now)

    def _on_dog(self, number: int, message: DogStatus) -> None:
        if self._director.next_step:
            self._dogs[number] = message

    def _on_reset(self, request: Reset.Request, response: Reset.Response) -> Reset.Response:
        director, now = self._director, self._clock.now()

        def reset() -> None:
            if director.next_step and not self.has_finished:
                director.event(events.ENDED_EARLY)
                self._finish(now)
            director.start_next_run(request.seed if request.seed >= 0 else None)
            self._bridge.configure(director.scenario)
            self._bridge.next_trial(now)
            self._bridge.events.clear()
            self._prepare()
            director.announce(RunStatus.STARTING, self._bridge.reason)

        answer(response, reset)
        response.run = director.status.run
        return response
