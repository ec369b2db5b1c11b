"""Runs on the ROS graph: a state and percepts out at each step, and commands in."""

from collections.abc import Callable
from functools import partial

import numpy as np
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import Header

from hw_bridge import topics as bridge_topics
from hw_bridge.bridge import Bridge, BridgeState
from hw_bridge.clock import Clock
from hw_bridge.herd_state import MakePhysics
from hw_bridge.motion import Velocity
from hw_bridge.run import Phase, Runs
from sheepdog_core.errors import RunError
from sheepdog_core.herd import DOG, Herd
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import (
    DogStatus,
    FlockCommands,
    HerdState,
    Interventions,
    Order,
    RunStatus,
    ScenarioRevision,
)
from sheepdog_msgs.srv import Reset
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.messages import nanoseconds
from sheepdog_ros.graph.names import relative
from sheepdog_ros.runtime.conversions import fill_state, stamp_of
from sheepdog_ros.runtime.director import Director, answer
from sheepdog_ros.runtime.followers import BEFORE_START
from sheepdog_ros.runtime.percept_publishers import PerceptPublishers
from sheepdog_ros.runtime.qos import STEPPED, latched


class GraphRuns(Runs):
    _dogs: list[DogStatus]  # what each last said

    def __init__(
        self, director: Director, bridge: Bridge, clock: Clock, make_physics: MakePhysics | None
    ) -> None:
        super().__init__(bridge, make_physics)
        self._director, self._clock = director, clock
        node, scenario = director.node, director.scenario
        director.ignored_keys = bridge.ignored_keys
        director.place_herd = make_physics or director.place_herd
        self._percepts = (
            PerceptPublishers(node, scenario, director.options) if bridge.estimator else None
        )
        names = bridge.commanded
        self._flock = names[scenario.sheep.first_of_flock : scenario.sheep.count]
        if self._flock:
            node.create_subscription(
                FlockCommands, relative(topics.FLOCK_COMMANDS), self._on_flock, STEPPED
            )
        for name in sorted({*names} - {*self._flock} - director.external.names):
            topic, on_command = f'{name}/{topics.COMMAND}', partial(self._on_command, name)
            node.create_subscription(TwistStamped, topic, on_command, STEPPED)
        for number, robot in enumerate(bridge.agents[scenario.sheep.count :]):
            if robot.name not in director.external.names:
                topic = f'{robot.name}/{topics.DOG_STATUS}'
                node.create_subscription(DogStatus, topic, partial(self._on_dog, number), STEPPED)
        self._interventions = node.create_publisher(
            Interventions, relative(bridge_topics.INTERVENTIONS), 100
        )
        node.create_service(Reset, relative(topics.RESET), self._on_reset)
        self._forget_run()

    def take_trials(self, on_trial: Callable[[], None]) -> None:
        """Leave the scenario to a sweep, which sends the next one whenever a run has finished."""
        director = self._director

        def on_request(request: ScenarioRevision) -> None:
            if self.phase is Phase.FINISHED and request.run == director.status.run + 1:
                self._start_next(director.scenario_in(request.json))
                on_trial()

        director.refusal = 'a sweep decides the scenario; to repeat this trial, disarm the robots'
        topic = relative(bridge_topics.TRIAL)
        director.node.create_subscription(ScenarioRevision, topic, on_request, latched(1))
        on_trial()

    def poll(self, now: float) -> None:
        self.scenario = self._director.scenario
        self._obey_external(now)
        super().poll(now)

    def may_close(self, now: float) -> bool:
        """Tell whether the launch has nothing left to do."""
        if not (self.phase is Phase.FINISHED and self._director.may_close):
            return False
        behind = self._director.followers.behind(self._director.stamp, finished=True)
        if behind and now > self.deadline:
            raise RunError(f'{", ".join(behind)} did not finish with the run')
        return not behind

    def snapshot(self, now: float) -> HerdState:
        director, states = self._director, self.states
        state = HerdState(run=director.status.run, estimated=states.is_estimate)
        state.header.stamp, state.revision = stamp_of(director.stamp), self._revision
        fill_state(state, states.snapshot(now))
        return state

    def news(self, now: float) -> Order:
        """Begin an order, with all that a robot which senses by itself is told of the run."""
        herd = self.snapshot(now)
        herd.dogs = list(self._dogs)
        return Order(herd=herd, revision=herd.revision, stage=self._stage)

    def on_phase(self, phase: Phase, detail: str) -> None:
        self._director.announce(int(phase), detail)

    def on_event(self, kind: str, detail: str) -> None:
        self._director.event(kind, detail)

    def on_step(self, herd: Herd, now: float) -> None:
        director, estimator = self._director, self.bridge.estimator
        director.status.steps_per_second = self.steps_per_second
        for agent in director.external:
            if agent.kind == DOG and herd.step:
                self._dogs[agent.number] = agent.status(director.scenario)
        state = director.publish_state(
            herd, self._clock.stamp(now), self._dogs, estimated=self.states.is_estimate
        )
        self._revision, self._stage = state.revision, herd.progress[0]
        if slowed := self.interventions:
            message = Interventions(header=state.header, run=state.run, step=herd.step)
            message.names = list(slowed)
            message.causes, message.wanted, message.allowed = zip(*slowed.values(), strict=True)
            self._interventions.publish(message)
        if estimator and self._percepts:
            radio = np.array([dog.radio for dog in self._dogs])
            self._percepts.publish(estimator.sense(herd.step, now, radio), state)

    def late_observers(self) -> list[str]:
        return self._director.followers.behind(BEFORE_START)

    def _forget_run(self) -> None:
        self._revision = self._director.revision  # that the run has taken up
        self._stage = 0  # of the task, at the latest step
        self._dogs = [DogStatus(substitute=-1) for _ in range(self._director.scenario.dog.count)]

    def _on_command(self, name: str, message: TwistStamped) -> None:
        twist = message.twist
        self._obey_stamped(message.header, {name: Velocity(twist.linear.x, twist.angular.z)})

    def _on_flock(self, message: FlockCommands) -> None:
        named = zip(self._flock, map(Velocity, message.forward, message.turn_rate), strict=False)
        own = {name: each for name, each in named if name not in self._director.external.names}
        self._obey_stamped(message.header, own)

    def _obey_external(self, now: float) -> None:
        """Repeat each command for as long as it holds. Silence means stop, and is no fault."""
        for agent in self._director.external:
            if self.phase is not Phase.RUNNING or self.bridge.state is not BridgeState.ARMED:
                agent.forget()  # so that no robot sets off on a command from before it was armed
            forward, _, turn = agent.command(self._director.scenario)
            self.obey({agent.name: Velocity(forward, turn)}, 0.0, now)

    def _obey_stamped(self, header: Header, velocities: dict[str, Velocity]) -> None:
        now, stamp = self._clock.now(), nanoseconds(header.stamp)
        age = (self._clock.stamp(now) - stamp) / 1e9
        self.obey(velocities, age, now, latest=stamp == self._director.stamp)

    def _on_dog(self, number: int, message: DogStatus) -> None:
        if self._director.next_step or not self.bridge.commanded:  # A robot's own step 0 is early.
            self._dogs[number] = message

    def _on_reset(self, request: Reset.Request, response: Reset.Response) -> Reset.Response:
        seed = request.seed if request.seed >= 0 else None
        answer(response, lambda: self._start_next(self._director.next_scenario(seed)))
        response.run = self._director.status.run
        return response

    def _start_next(self, scenario: Scenario) -> None:
        now = self._clock.now()
        self.end(now)
        self._director.start_next_run(scenario)
        self.scenario = scenario
        self.prepare_next(now)
        self._forget_run()
        self._director.announce(RunStatus.STARTING, self.bridge.reason)
