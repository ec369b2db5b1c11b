"""Motion capture, or any other node that knows where the robots are, as a source of poses."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from hw_bridge.roster import Roster
from hw_bridge.tracking.motion_capture import MotionCaptureFrame, message_type
from hw_bridge.tracking.pose_messages import READERS, Sighting, TransformTree
from hw_bridge.tracking.source import Measurement
from sheepdog_core.graph.messages import nanoseconds
from sheepdog_core.ros.qos import latched
from sheepdog_core.wording import listed

# Best effort matches reliable and best-effort publishers alike.
LATEST_POSE = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
_TRANSFORMS = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
OWN_FRAME = (
    'its poses are in its own frame, {frame}: give it an origin in the roster, where its odometry '
    'started'
)


class PoseTopics:
    """`clock` gives the time in seconds that the measurements carry."""

    def __init__(
        self,
        node: Node,
        roster: Roster,
        beyond_fence: Callable[[complex], float],
        clock: Callable[[], float],
    ) -> None:
        assert roster.motion_capture is not None
        self._roster, self._clock, self._wall_clock = roster, clock, node.get_clock()
        self._settings = settings = roster.motion_capture
        self._frame = MotionCaptureFrame(roster, beyond_fence)
        self._names = {roster.body_of(name): name for name in roster.robots}
        self._stamps: dict[str, int] = {}
        self._waiting: list[Measurement] = []
        self._other_bodies: set[str] = set()
        self._tree = TransformTree(settings.frame, self._names)
        kind, is_tf = message_type(settings), settings.message == 'tf'
        read = self._tree.read if is_tf else READERS[settings.message]
        for topic, name in {str(roster.pose_topic(name)): name for name in roster.robots}.items():
            on_message = partial(self._on_message, read, name)
            node.create_subscription(kind, topic, on_message, _TRANSFORMS if is_tf else LATEST_POSE)
            if is_tf:
                node.create_subscription(
                    kind, f'{topic}_static', self._tree.read_static, latched(100)
                )

    def take(self, now: float) -> list[Measurement]:
        taken, self._waiting = self._waiting, []
        return taken

    def advice(self, name: str) -> str:
        topic, body = self._roster.pose_topic(name), self._roster.body_of(name)
        if frames := sorted(self._tree.frames):
            return (
                f'{topic} has no transform from {self._settings.frame} to {body}: check its body '
                f'and motion_capture.frame; the child frames are {listed(frames)}'
            )
        if others := sorted(self._other_bodies):
            return f'{topic} has no body {body}: check its markers, or set body to {listed(others)}'
        return f"no pose on {topic}: check the markers, the topic, and ROS's domain and network"

    def _on_message(
        self, read: Callable[[Any], Iterable[Sighting]], owner: str, message: Any
    ) -> None:
        for sighting in read(message):
            if name := owner if sighting.body is None else self._names.get(sighting.body):
                self._note(name, sighting)
            else:
                self._other_bodies.add(str(sighting.body))

    def _note(self, name: str, sighting: Sighting) -> None:
        _, header, position, quaternion = sighting
        stamp, now = nanoseconds(header.stamp), self._clock()
        if stamp and stamp == self._stamps.get(name):
            return  # a tracker that has lost a body may send its last frame again
        self._stamps[name] = stamp
        own_frame = self._settings.message == 'odometry' and header.frame_id.endswith('odom')
        if own_frame and self._roster.robots[name].origin is None:
            problem = OWN_FRAME.format(frame=header.frame_id)
            self._waiting.append(Measurement(name, now, None, problem))
            return
        age = (self._wall_clock.now().nanoseconds - stamp) / 1e9
        if measurement := self._frame.measurement(name, [*position], [*quaternion], age, now):
            self._waiting.append(measurement)
