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
_REST_PER_WORK = 10
_REST_PER_WORK_FLAT_OUT = 60


class Display:
    """Publishes only while somebody subscribes, and no faster than an eye can use."""

    def __init__(self, node: Node) -> None:
        self._markers = node.create_publisher(MarkerArray, topics.MARKERS, 1)
        self._transforms = TFMessage and node.create_publisher(TFMessage, topics.TF, 100)
        self._due = 0.0

    def show(self, state: HerdState, herd: Herd, scenario: Scenario, flat_out: bool) -> None:
        started = time.monotonic()
        if started < self._due:
            return
        if self._markers.get_subscription_count():
            self._markers.publish(MarkerArray(markers=_markers(state, herd, scenario)))
        if self._transforms and self._transforms.get_subscription_count():
            self._transforms.publish(TFMessage(transforms=_transforms(state, herd)))
        rest = _REST_PER_WORK_FLAT_OUT if flat_out else _REST_PER_WORK
        self._due = started + max(_FRAME_INTERVAL, rest * (time.monotonic() - started))


def _markers(state: HerdState, herd: Herd, scenario: Scenario) -> list[Marker]:
    sheep, dogs = np.split(herd.positions, [herd.sheep_count])
    goal, width = np.array([herd.goal]), 2 * scenario.radius
    substitutes = sheep[[dog.substitute for dog in state.dogs if 0 <= dog.substitute < len(sheep)]]
    layers = (
        ('sheep', sheep, palette.SHEEP, width, 1.0),
        ('substitute', substitutes, palette.SUBSTITUTE, 1.2 * width, 1.0),
        ('dogs', dogs, palette.DOG, width, 1.0),
        ('goal', goal, palette.GOAL, width, 1.0),
        (
            'tolerance',
            goal[:0] if goal_polygon(scenario, herd.goal) else goal,
            palette.GOAL,
            max(2 * scenario.goal.tolerance, width),
            0.2,
        ),
    )
    markers = [_spheres(state, *layer) for layer in layers]
    arena, fold = arena_of(scenario, need_ground=False), goal_polygon(scenario, herd.goal)
    for name, colour, shapes in (
        ('arena', _ARENA_COLOUR, (arena.boundary, arena.solids)),
        ('goal_area', palette.GOAL, (fold,)),
    ):
        marker = Marker(header=state.header, ns=name, type=Marker.LINE_LIST, color=_rgba(colour))
        marker.scale.x, marker.points = scenario.radius / 2, _line_ends(*shapes)
        marker.action = Marker.ADD if marker.points else Marker.DELETE
        markers.append(marker)
    return markers


@functools.lru_cache(maxsize=2)
def _line_ends(*shapes: BaseGeometry | None) -> list[Point]:
    return [Point(x=x, y=y) for x, y in segments_of(*shapes).reshape(-1, 2).tolist()]


def _rgba(colour: str, alpha: float = 1.0) -> ColorRGBA:
    red, green, blue = (part / 255 for part in bytes.fromhex(colour[1:]))
    return ColorRGBA(r=red, g=green, b=blue, a=alpha)


def _spheres(
    state: HerdState, name: str, positions: Floats, colour: str, width: float, alpha: float
) -> Marker:
    marker = Marker(header=state.header, ns=name, type=Marker.SPHERE_LIST)
    marker.color = _rgba(colour, alpha)
    marker.scale.x = marker.scale.y = marker.scale.z = width
    known = positions[np.isfinite(positions).all(axis=1)]
    marker.points = [Point(x=x, y=y) for x, y in known.tolist()]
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
