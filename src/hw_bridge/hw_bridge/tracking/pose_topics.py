"""Motion capture as a source of poses: a PoseStamped topic for each body."""

from collections.abc import Callable
from functools import partial

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from hw_bridge.roster import Roster
from hw_bridge.tracking.motion_capture import MotionCaptureFrame
from hw_bridge.tracking.source import Measurement
from sheepdog_core.graph.messages import nanoseconds

# Best effort matches reliable and best-effort publishers alike.
LATEST_POSE = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class PoseTopics:
    """`clock` gives the time in seconds that the measurements carry."""

    def __init__(
        self,
        node: Node,
        roster: Roster,
        beyond_fence: Callable[[complex], float],
        clock: Callable[[], float],
    ) -> None:
        self._roster, self._clock, self._wall_clock = roster, clock, node.get_clock()
        self._frame = MotionCaptureFrame(roster, beyond_fence)
        self._stamps: dict[str, int] = {}
        self._waiting: list[Measurement] = []
        for name in roster.robots:
            on_pose = partial(self._on_pose, name)
            node.create_subscription(PoseStamped, roster.pose_topic(name), on_pose, LATEST_POSE)

    def take(self, now: float) -> list[Measurement]:
        taken, self._waiting = self._waiting, []
        return taken

    def advice(self, name: str) -> str:
        topic = self._roster.pose_topic(name)
        return f"no pose on {topic}: check the markers, the topic, and ROS's domain and network"

    def _on_pose(self, name: str, message: PoseStamped) -> None:
        stamp = nanoseconds(message.header.stamp)
        if stamp and stamp == self._stamps.get(name):
            return  # a tracker that has lost a body may send its last frame again
        self._stamps[name] = stamp
        age = (self._wall_clock.now().nanoseconds - stamp) / 1e9
        at, turn = message.pose.position, message.pose.orientation
        position, quaternion = (at.x, at.y, at.z), (turn.w, turn.x, turn.y, turn.z)
        if measurement := self._frame.measurement(name, position, quaternion, age, self._clock()):
            self._waiting.append(measurement)
