"""Take the commands of an agent that somebody else's node drives, with any QoS and any stamp."""

import argparse
import math
import time
from collections.abc import Callable
from typing import Any

import geometry_msgs.msg
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

from sheepdog_core.errors import InputError, blamed_on
from sheepdog_core.herd import DOG
from sheepdog_core.scenario import Scenario
from sheepdog_core.wording import listed, say, warn_once
from sheepdog_msgs.msg import DogStatus, Percept
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.external import COMMAND_TYPES, HOLD, PROVENANCE_KEY, named_agents
from sheepdog_ros.graph.messages import nanoseconds
from sheepdog_ros.graph.names import relative
from sheepdog_ros.runtime.executor import steady_timer
from sheepdog_ros.runtime.qos import LOGGED, STEPPED

Command = tuple[float, float, float]  # forward, leftward and turn rate

_AT_REST = (0.0, 0.0, 0.0)
_LARGEST = 1e6  # m/s or rad/s
_ROUNDING = 1 + 1e-9
_GRAPH_PERIOD = 0.25  # seconds between two looks at who publishes
_REPEAT_AFTER = 2.0  # seconds without an answer, in lock step
_GIVEN_WRONG_TYPE = {f'geometry_msgs/msg/{kind}': name for name, kind in COMMAND_TYPES.items()}


class _Input:
    """A subscription that every publisher of its type matches."""

    def __init__(
        self, node: Node, kind: Any, topic: str, callback: Callable[..., None], *, lock_step: bool
    ) -> None:
        self._node, self._kind, self._topic, self._callback = node, kind, topic, callback
        self._wants_history = lock_step
        qos = QoSProfile(depth=10 if lock_step else 1, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._subscription = node.create_subscription(kind, topic, callback, qos)
        self.name: str = self._subscription.topic_name
        self.type = f'{kind.__module__.partition(".")[0]}/msg/{kind.__name__}'

    @property
    def is_published(self) -> bool:
        return bool(self._subscription.get_publisher_count())

    def check_publishers(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        for wrong in {each.topic_type for each in publishers} - {self.type}:
            fix = f'publish {self.type}'
            if wrong in _GIVEN_WRONG_TYPE and self.type in _GIVEN_WRONG_TYPE:
                fix += f', or launch with cmd_vel_type:={_GIVEN_WRONG_TYPE[wrong]}'
            warn_once(f'{self.name} gets {wrong}, which is ignored; {fix}')
        offers = [each.qos_profile for each in publishers if each.topic_type == self.type]
        if len(offers) > 1:
            warn_once(f'{self.name} has several publishers, whose messages replace each other')
        # The first answer may have been sent before its publisher had found us.
        if self._wants_history and any(map(_keeps_history, offers)):
            self._wants_history = False
            self._node.create_subscription(self._kind, self._topic, self._callback, STEPPED)


class ExternalAgent:
    def __init__(
        self, node: Node, name: str, kind: int, number: int, options: argparse.Namespace
    ) -> None:
        self.name, self.kind, self.number = name, kind, number
        self.driven = False  # whether it has ever been commanded
        self._lock_step: bool = options.lock_step
        message = getattr(geometry_msgs.msg, COMMAND_TYPES[options.cmd_vel_type])
        self.commands = self._input(node, message, topics.COMMAND, self._on_command)
        self._taken = node.create_publisher(message, f'{name}/{topics.TAKEN_COMMAND}', LOGGED)
        self.inputs = [self.commands]
        if kind == DOG:
            self.inputs.append(self._input(node, DogStatus, topics.DOG_STATUS, self._on_status))
        node.create_subscription(Percept, f'{name}/{topics.PERCEPT}', self._on_percept, STEPPED)
        self._stamp: int | None = None  # of the latest state
        self._percept: Percept | None = None
        self._answered = False
        self._wrong_stamps = 0  # since the latest state
        self._waiting_since = 0.0
        self.forget()

    def forget(self) -> None:
        """Drop what it has been told so far."""
        self._status: DogStatus | None = None
        self._command = _AT_REST
        self._commanded_at, self._commanded_in = -math.inf, -math.inf

    def expect(self, stamp: int) -> None:
        """Note that a simulation has published a state."""
        self._stamp, self._answered, self._wrong_stamps = stamp, False, 0
        self._waiting_since = time.monotonic()

    @property
    def is_ready(self) -> bool:
        """Whether a simulation may go on from its latest state."""
        if self._stamp is None:
            return True
        if not self._is_current(self._percept):
            return False
        owes_status = self.kind == DOG and not self._is_current(self._status)
        return not self._lock_step or (
            self._answered and not (owes_status and self.inputs[-1].is_published)
        )

    def needs_repeat(self) -> bool:
        """Tell, now and then, that a node which is there may have missed its percept."""
        now = time.monotonic()
        waits = self._lock_step and not self.is_ready and self.commands.is_published
        due = waits and now - self._waiting_since >= _REPEAT_AFTER
        if due or not waits:
            self._waiting_since = now
        if due and (self._answered or self._wrong_stamps):
            topic = self.inputs[-1 if self._answered else 0].name
            warn_once(f"lock step waits for a message on {topic} with the percept's stamp")
        return due

    def command(self, scenario: Scenario) -> Command:
        """Return the command that holds now, within the scenario's speed limit.

        In a simulation it lasts by both clocks, so that it suits a node that goes by either.
        """
        simulated = math.inf if self._stamp is None else (self._stamp - self._commanded_in) / 1e9
        if min(time.monotonic() - self._commanded_at, simulated) >= HOLD:
            return _AT_REST
        forward, leftward, turn = self._command
        if leftward and scenario.drive_of(self.kind) == 'differential':
            warn_once(f'{self.name} has a differential drive, so linear.y has no effect')
            leftward = 0.0
        if self.kind == DOG and (most := scenario.dog.max_axis_speed) is not None:
            forward, leftward = (min(max(part, -most), most) for part in (forward, leftward))
        speed = math.hypot(forward, leftward)
        limit = scenario.of_agent(self.kind, self.number).species(self.kind).max_speed
        if limit is not None and speed > limit * _ROUNDING:
            warn_once(f'{self.name} is held to its max_speed, which is {limit:.3g} m/s')
            forward, leftward = forward * limit / speed, leftward * limit / speed
        return forward, leftward, turn

    def status(self, scenario: Scenario) -> DogStatus:
        """Return a dog's status. Its node need not publish one, since the percept tells enough."""
        status = DogStatus()
        if percept := self._percept:
            status.header, status.step = percept.header, percept.step
            status.sees_goal = (Percept.GOAL, 0) in zip(
                percept.seen_kind[-1:], percept.seen_number[-1:], strict=True
            )
        if given := self._status:
            status.radio = given.radio
            if 0 <= given.substitute < scenario.sheep.count:
                status.substitute = given.substitute
        return status

    def _input(self, node: Node, kind: Any, topic: str, callback: Callable[..., None]) -> _Input:
        return _Input(node, kind, f'{self.name}/{topic}', callback, lock_step=self._lock_step)

    def _is_current(self, message: Any) -> bool:
        return message is not None and nanoseconds(message.header.stamp) == self._stamp

    def _on_percept(self, percept: Percept) -> None:
        self._percept = percept

    def _on_status(self, status: DogStatus) -> None:
        if not self._lock_step or (self._is_current(status) and not self._is_current(self._status)):
            self._status = status

    def _on_command(self, message: Any, times: dict[str, int]) -> None:
        if self._lock_step and (self._answered or not self._is_current(message)):
            self._wrong_stamps += not self._answered
            return
        self._taken.publish(message)
        twist = getattr(message, 'twist', message)
        self._command = twist.linear.x, twist.linear.y, twist.angular.z
        if not all(abs(value) <= _LARGEST for value in self._command):
            warn_once(f'{self.name} stops at a command that is not finite, or is over {_LARGEST:g}')
            self._command = _AT_REST
        # A busy process reads a message late, which must not make it last longer.
        queued = max(time.time_ns() - times['received_timestamp'], 0) / 1e9
        self._commanded_at, self._answered = time.monotonic() - queued, True
        self._commanded_in = -math.inf if self._stamp is None else self._stamp
        if not self.driven:
            self.driven = True
            say(f'{self.name} is driven now')


class ExternalAgents(list[ExternalAgent]):
    """Those that the options of a `Director` name."""

    def __init__(self, node: Node, scenario: Scenario, options: argparse.Namespace) -> None:
        if options.lock_step and options.cmd_vel_type == 'twist':
            raise InputError('--lock-step needs stamps, which a Twist does not have')
        with blamed_on('--external'):
            agents = named_agents(options.external, scenario)
        super().__init__(ExternalAgent(node, name, *agents[name], options) for name in agents)
        self.names = set(agents)
        self.provenance = {PROVENANCE_KEY: list(agents)} if agents else {}
        if agents:
            self._repeats = node.create_publisher(String, relative(topics.REPEAT), len(agents))
            steady_timer(node, _GRAPH_PERIOD, self._check)
            where = listed(agent.commands.name for agent in self)
            say(f'{self.undriven()}: publish {self[0].commands.type} on {where}')

    def undriven(self) -> str:
        """Say who has had no command yet, or return an empty string."""
        names = [agent.name for agent in self if not agent.driven]
        return f'{listed(names)} {"are" if names[1:] else "is"} not driven yet' if names else ''

    def _check(self) -> None:
        for agent in self:
            for each in agent.inputs:
                each.check_publishers()
            if agent.needs_repeat():
                self._repeats.publish(String(data=agent.name))


def _keeps_history(offer: QoSProfile) -> bool:
    return bool(
        offer.durability == DurabilityPolicy.TRANSIENT_LOCAL
        and offer.reliability == ReliabilityPolicy.RELIABLE
    )
