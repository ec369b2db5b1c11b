"""The herd and the arena as RViz markers."""

import functools
from collections.abc import Mapping

import numpy as np
from geometry_msgs.msg import Point
from rclpy.node import Node
from rclpy.subscription import Subscription
from shapely.geometry.base import BaseGeometry
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from sheepdog_core import palette
from sheepdog_core.arena import arena_of
from sheepdog_core.arena.shapes import segments_of
from sheepdog_core.arrays import Floats, Record
from sheepdog_core.herd import DOG, agent_name
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import Explanation, HerdState
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.messages import explanation_from_message, herd_from_message
from sheepdog_ros.graph.names import relative
from sheepdog_ros.runtime.executor import steady_timer
from sheepdog_ros.runtime.on_demand import POLL_PERIOD, OnDemand
from sheepdog_ros.runtime.qos import NEWEST

_ARENA_COLOUR = '#999999'


def marker_publisher(node: Node) -> OnDemand:
    return OnDemand(node, node.create_publisher(MarkerArray, relative(topics.MARKERS), 1))


class HerdDisplay(OnDemand):
    """Draws a live herd. It asks the dogs for their explanations only while somebody watches."""

    def __init__(self, node: Node) -> None:
        super().__init__(node, node.create_publisher(MarkerArray, relative(topics.MARKERS), 1))
        self._node, self._dog_count = node, 0
        self._explanations: dict[int, Explanation] = {}
        self._subscriptions: list[Subscription] = []
        steady_timer(node, POLL_PERIOD, self._follow_dogs)

    def show_state(self, state: HerdState, scenario: Scenario) -> None:
        self._dog_count = scenario.dog.count
        self.show(functools.partial(markers_of, state, scenario, self._explanations))

    def _follow_dogs(self) -> None:
        wanted = self._dog_count if self._publisher.get_subscription_count() else 0
        while len(self._subscriptions) > wanted:
            self._node.destroy_subscription(self._subscriptions.pop())
        for dog in range(len(self._subscriptions), wanted):
            topic = f'{agent_name(DOG, dog)}/{topics.EXPLANATION}'
            keep = functools.partial(self._keep, dog)
            subscription = self._node.create_subscription(Explanation, topic, keep, NEWEST)
            self._subscriptions.append(subscription)

    def _keep(self, dog: int, message: Explanation) -> None:
        self._explanations[dog], self._unsent = message, True


def markers_of(
    state: HerdState, scenario: Scenario, explanations: Mapping[int, Explanation]
) -> MarkerArray:
    """Draw a state, with the explanations of some of its dogs."""
    herd = herd_from_message(state)
    sheep, dogs = np.split(herd.positions, [herd.sheep_count])
    goal, width = np.array([herd.goal]), 2 * scenario.radius
    area, tolerance = scenario.goal.polygon_at(herd.goal), max(2 * scenario.goal.tolerance, width)
    substitutes = sheep[[dog.substitute for dog in state.dogs if 0 <= dog.substitute < len(sheep)]]
    waypoints = np.reshape(scenario.goal.waypoints, (-1, 2))
    second = np.reshape(scenario.goal.second.position if scenario.goal.second else (), (-1, 2))
    layers = (
        ('sheep', sheep, palette.SHEEP, width, 1.0),
        ('substitute', substitutes, palette.SUBSTITUTE, 1.2 * width, 1.0),
        ('dogs', dogs, palette.DOG, width, 1.0),
        ('goal', goal, palette.GOAL, width, 1.0),
        ('tolerance', goal[:0] if area else goal, palette.GOAL, tolerance, 0.2),
        ('waypoints', waypoints, palette.GOAL, max(2 * scenario.goal.tolerance, width), 0.1),
        ('second_goal', second, palette.GOAL, max(2 * scenario.goal.second_tolerance, width), 0.2),
    )
    markers = [
        _marker(state, name, Marker.SPHERE_LIST, _points(centres), _rgba(colour, alpha), size)
        for name, centres, colour, size, alpha in layers
    ]
    arena = arena_of(scenario, need_ground=False)
    for name, colour, shapes in (
        ('arena', _ARENA_COLOUR, (arena.boundary, arena.solids)),
        ('goal_area', palette.GOAL, (area,)),
    ):
        ends, size = _line_ends(*shapes), scenario.radius / 2
        markers.append(_marker(state, name, Marker.LINE_LIST, ends, _rgba(colour), size))
    for dog, message in explanations.items():
        pose, name = herd.bodies[herd.sheep_count + dog], agent_name(DOG, dog)
        markers += _explanation_markers(state, name, message, pose, scenario.radius)
    return MarkerArray(markers=markers)


def _explanation_markers(
    state: HerdState, dog: str, message: Explanation, pose: Record, radius: float
) -> list[Marker]:
    told, colour = explanation_from_message(message, pose), _rgba(palette.DOG)
    rim = np.exp(2j * np.pi * np.linspace(0.0, 1.0, 49)).view(float).reshape(-1, 2)
    paths = [*told.lines.values(), *(centre + size * rim for centre, size in told.circles.values())]
    ends = np.concatenate([rim[:0], *(np.repeat(path, 2, axis=0)[1:-1] for path in paths)])
    points = np.reshape(list(told.points.values()), (-1, 2))
    text = _marker(state, f'{dog}/activity', Marker.TEXT_VIEW_FACING, [], colour, 0.0)
    if told.activity and np.isfinite(pose['x']):
        text.action, text.text, text.scale.z = Marker.ADD, told.activity, 3.0 * radius
        text.pose.position = Point(x=pose['x'], y=pose['y'] + 3.0 * radius, z=2.0 * radius)
    return [
        _marker(state, f'{dog}/points', Marker.SPHERE_LIST, _points(points), colour, radius),
        _marker(state, f'{dog}/lines', Marker.LINE_LIST, _points(ends), colour, radius / 4),
        text,
    ]


@functools.lru_cache(maxsize=2)
def _line_ends(*shapes: BaseGeometry | None) -> list[Point]:
    return _points(segments_of(*shapes).reshape(-1, 2))


def _points(positions: Floats) -> list[Point]:
    return [Point(x=x, y=y) for x, y in positions[np.isfinite(positions).all(axis=1)].tolist()]


def _rgba(colour: str, alpha: float = 1.0) -> ColorRGBA:
    red, green, blue = (part / 255 for part in bytes.fromhex(colour[1:]))
    return ColorRGBA(r=red, g=green, b=blue, a=alpha)


def _marker(
    state: HerdState, name: str, kind: int, points: list[Point], colour: ColorRGBA, size: float
) -> Marker:
    marker = Marker(header=state.header, ns=name, type=kind, color=colour, points=points)
    marker.scale.x = size
    marker.scale.y = marker.scale.z = size if kind == Marker.SPHERE_LIST else 0.0
    marker.action = Marker.ADD if marker.points else Marker.DELETE
    return marker
