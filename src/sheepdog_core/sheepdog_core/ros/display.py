"""The herd and the arena as RViz markers and, where tf2_msgs is installed, as /tf."""

import functools
import time

import numpy as np
from geometry_msgs.msg import Point, TransformStamped
from rclpy.node import Node
from shapely.geometry.base import BaseGeometry
from std_msgs.msg import ColorRGBA
from transforms3d.euler import euler2quat
from visualization_msgs.msg import Marker, MarkerArray

from sheepdog_core import palette
from sheepdog_core.arena import arena_of
from sheepdog_core.arena.goal_area import goal_polygon
from sheepdog_core.arena.shapes import segments_of
from sheepdog_core.arrays import Floats
from sheepdog_core.graph import topics
from sheepdog_core.herd import Herd, agent_names
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import HerdState

try:
    from tf2_msgs.msg import TFMessage
except ImportError:
    TFMessage = None

_ARENA_COLOUR = '#999999'
_FRAME_INTERVAL = 1 / 30  # seconds
# Each body costs a Python object, so drawing a large herd waits for this many times its cost.
_IDLE_RATIO = 10
_IDLE_RATIO_UNTHROTTLED = 60


class Display:
    """Publishes only while somebody subscribes, and at most 30 times a second."""

    def __init__(self, node: Node) -> None:
        self._markers = node.create_publisher(MarkerArray, topics.MARKERS, 1)
        self._transforms = TFMessage and node.create_publisher(TFMessage, topics.TF, 100)
        self._due = 0.0

    def show(self, state: HerdState, herd: Herd, scenario: Scenario, unthrottled: bool) -> None:
        started = time.monotonic()
        if started < self._due:
            return
        if self._markers.get_subscription_count():
            self._markers.publish(MarkerArray(markers=_markers(state, herd, scenario)))
        if self._transforms and self._transforms.get_subscription_count():
            self._transforms.publish(TFMessage(transforms=_transforms(state, herd)))
        ratio = _IDLE_RATIO_UNTHROTTLED if unthrottled else _IDLE_RATIO
        self._due = started + max(_FRAME_INTERVAL, ratio * (time.monotonic() - started))


def _markers(state: HerdState, herd: Herd, scenario: Scenario) -> list[Marker]:
    sheep, dogs = np.split(herd.positions, [herd.sheep_count])
    goal, width = np.array([herd.goal]), 2 * scenario.radius
    area, tolerance = goal_polygon(scenario, herd.goal), max(2 * scenario.goal.tolerance, width)
    substitutes = sheep[[dog.substitute for dog in state.dogs if 0 <= dog.substitute < len(sheep)]]
    layers = (
        ('sheep', sheep, palette.SHEEP, width, 1.0),
        ('substitute', substitutes, palette.SUBSTITUTE, 1.2 * width, 1.0),
        ('dogs', dogs, palette.DOG, width, 1.0),
        ('goal', goal, palette.GOAL, width, 1.0),
        ('tolerance', goal[:0] if area else goal, palette.GOAL, tolerance, 0.2),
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
    return markers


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


def _transforms(state: HerdState, herd: Herd) -> list[TransformStamped]:
    transforms = []
    names = agent_names(herd.sheep_count, herd.dog_count)
    for name, (x, y, heading, *_) in zip(names, herd.bodies.tolist(), strict=True):
        if np.isfinite(x + y + heading):
            stamped = TransformStamped(header=state.header, child_frame_id=topics.body_frame(name))
            shift, turn = stamped.transform.translation, stamped.transform.rotation
            shift.x, shift.y = x, y
            turn.w, turn.x, turn.y, turn.z = euler2quat(0.0, 0.0, heading).tolist()
            transforms.append(stamped)
    return transforms
