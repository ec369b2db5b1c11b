"""The station's side of robots that sense, decide and guard themselves, as those with a lidar do.

The station only says what each may do. An order holds for less than half a second from the report
that it answers, so a robot stops if either way of the link fails, whatever the two clocks say.
"""

import math
import secrets
from collections.abc import Callable
from typing import NamedTuple

from hw_bridge.drivers.driver import (
    LOST_AFTER,
    REPEAT_PERIOD,
    Connection,
    DriverStatus,
    RobotDriver,
)
from hw_bridge.motion import AT_REST, Pose, Velocity
from hw_bridge.roster import Roster
from hw_bridge.tracking.sheep_estimates import SheepEstimates
from hw_bridge.tracking.source import Measurement
from sheepdog_core.scenario import Scenario

# What a robot may do. The values are those of sheepdog_msgs/Order.
STAND, HERD, RETURN, JOG = range(4)


class Order(NamedTuple):
    station: int  # a number that differs from launch to launch
    heard: float  # the `time` of the latest report
    task: int
    velocity: Velocity  # unless its own rule herds


class Report(NamedTuple):
    time: float  # by the robot's clock
    pose: Pose | None = None
    velocity: Velocity = AT_REST
    sheep: tuple[complex, ...] = ()  # the places of all the bodies that it finds
    fault: str = ''  # why it cannot even be jogged
    problem: str = ''  # why it cannot herd just now
    waits_for: str = ''
    slowed_by: str = ''  # what has cut its speed since the last report
    wanted_speed: float = 0.0  # before that cut
    allowed_speed: float = 0.0
    pauses: int = 0
    warnings: tuple[str, ...] = ()


class OnBoardDriver(RobotDriver):
    def __init__(self, name: str, station: int, publish: Callable[[str, Order], None]) -> None:
        self._name, self._publish = name, publish
        self.report = Report(-math.inf)
        self._order = Order(station, -math.inf, STAND, AT_REST)
        self._sent_at = self._heard_at = self._fit_at = -math.inf

    def hear(self, report: Report, now: float) -> None:
        self.report, self._heard_at = report, now
        self._fit_at = self._fit_at if report.problem else now

    def order(self, task: int, velocity: Velocity, now: float) -> None:
        """Each report is answered at once, and so is an order that has changed."""
        order = Order(self._order.station, self.report.time, task, velocity)
        if order != self._order or now - self._sent_at >= REPEAT_PERIOD:
            self._order, self._sent_at = order, now
            self._publish(self._name, order)

    def send(self, velocity: Velocity, until: float, now: float) -> Velocity:
        """Only an `order` can let the robot move."""
        self.order(STAND, AT_REST, now)
        return AT_REST

    def problem(self, now: float) -> str:
        if now - self._heard_at > LOST_AFTER:
            fix = f'check the network, and that a launch with only:={self._name} runs on it'
            return f'its own computer is silent: {fix}'
        return self.report.fault

    def run_problem(self, *, arming: bool) -> str:
        return self.report.problem if arming or self._heard_at - self._fit_at > LOST_AFTER else ''

    def warnings(self) -> list[str]:
        return list(self.report.warnings)

    def status(self, now: float) -> DriverStatus:
        return DriverStatus(now - self._heard_at <= LOST_AFTER, timeouts=self.report.pauses)


class Station(Connection):
    """The link to all such robots. It is also the `PoseSource`, since their reports have poses."""

    drivers: dict[str, OnBoardDriver]

    def __init__(
        self, roster: Roster, scenario: Scenario, publish: Callable[[str, Order], None]
    ) -> None:
        number = secrets.randbits(63)
        super().__init__({name: OnBoardDriver(name, number, publish) for name in roster.robots})
        self._sheep = SheepEstimates(roster, scenario)
        self.locate = self._sheep.pose_of
        self._waiting: list[Measurement] = []

    def hear(self, name: str, report: Report, now: float) -> None:
        self.drivers[name].hear(report, now)
        self._waiting.append(
            Measurement(name, now, report.pose, '' if report.pose else report.problem)
        )
        robots = [each.report.pose.position for each in self.drivers.values() if each.report.pose]
        self._sheep.note(report.sheep, robots, now)

    def take(self, now: float) -> list[Measurement]:
        taken, self._waiting = self._waiting, []
        return taken

    def advice(self, name: str) -> str:
        return self.drivers[name].report.problem or 'it reports no pose'
