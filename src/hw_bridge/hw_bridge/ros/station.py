"""The link between the station and the robots with lidars, as messages."""

import math
from collections.abc import Callable
from functools import partial

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from hw_bridge import topics
from hw_bridge.drivers.on_board import Order, Report, Station
from hw_bridge.motion import Pose, Velocity
from hw_bridge.roster import Roster
from hw_bridge.tracking.pose_topics import Now
from sheepdog_core.scenario import Scenario
from sheepdog_msgs import msg

# Each message replaces the last, so sending a lost one again would only delay the next.
LINK = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_AS_THEY_ARE = Report._fields[Report._fields.index('fault') :]


class GraphStation(Station):
    news: Callable[[float], msg.Order]  # which the runs give

    def __init__(self, node: Node, roster: Roster, scenario: Scenario, clock: Now) -> None:
        super().__init__(roster, scenario, self._publish)
        self._clock, self._orders = clock, {}
        for name in roster.robots:
            self._orders[name] = node.create_publisher(msg.Order, f'{name}/{topics.ORDER}', LINK)
            hear = partial(self._on_report, name)
            node.create_subscription(msg.Report, f'{name}/{topics.REPORT}', hear, LINK)

    def _publish(self, name: str, order: Order) -> None:
        message = self.news(self._clock())
        message.station, message.heard, message.task = order.station, order.heard, order.task
        message.forward, message.turn_rate = map(float, order.velocity)
        self._orders[name].publish(message)

    def _on_report(self, name: str, message: msg.Report) -> None:
        pose = Pose(complex(message.x, message.y), message.heading)
        report = Report(
            message.time,
            pose if math.isfinite(message.x + message.y + message.heading) else None,
            Velocity(message.forward, message.turn_rate),
            tuple(map(complex, message.sheep_x, message.sheep_y)),
            *(getattr(message, field) for field in _AS_THEY_ARE),
        )
        self.hear(name, report, self._clock())


def order_in(message: msg.Order) -> Order:
    velocity = Velocity(message.forward, message.turn_rate)
    return Order(message.station, message.heard, message.task, velocity)


def report_message(report: Report) -> msg.Report:
    message = msg.Report(time=report.time, **{key: getattr(report, key) for key in _AS_THEY_ARE})
    at, message.heading = report.pose or (complex(math.nan, math.nan), math.nan)
    message.x, message.y = at.real, at.imag
    message.forward, message.turn_rate = map(float, report.velocity)
    message.sheep_x = [place.real for place in report.sheep]
    message.sheep_y = [place.imag for place in report.sheep]
    return message
