"""Motion capture of emulated robots, with the faults of the usual driver, vrpn_mocap."""

import math

import numpy as np
from transforms3d.euler import euler2mat
from transforms3d.quaternions import mat2quat

from hw_bridge.roster import METRES_PER_UNIT, Roster
from hw_bridge.safety.fence import Fence
from hw_bridge.tracking.motion_capture import Y_TO_Z, MotionCaptureFrame
from hw_bridge.tracking.source import Measurement
from sheepdog_core.arrays import Floats
from sheepdog_core.scenario import Scenario
from sheepdog_emulation.robots import EmulatedRobots

POSE_PERIOD = 1 / 30

_NOISE = 0.0005, 0.0005, 0.005  # m, m and rad
_MARKER_HEIGHT = 0.05  # metres


class Tracker:
    """A body whose markers are `covered` keeps its last pose, which still arrives on time."""

    def __init__(self, roster: Roster, scenario: Scenario, robots: EmulatedRobots) -> None:
        assert roster.motion_capture is not None
        self.covered: set[str] = set()
        self.silent: set[str] = set()  # of these, nothing arrives
        self._roster, self._settings, self._robots = roster, roster.motion_capture, robots
        self._frame = MotionCaptureFrame(roster, Fence(self._settings, scenario).beyond)
        self._random = np.random.default_rng(scenario.seed)
        self._latest: dict[str, tuple[Floats, Floats]] = {}
        self._due = 0.0

    def capture(self) -> dict[str, tuple[Floats, Floats]]:
        """Return positions and quaternions (w, x, y, z), in the roster's convention."""
        for name, body in zip(self._robots.names, self._robots.herd.bodies, strict=True):
            if name not in self.covered:
                x, y, heading = self._random.normal((body.x, body.y, body.heading), _NOISE)
                offset = math.radians(self._roster.robots[name].heading_offset)
                place, axes = np.array([x, y, _MARKER_HEIGHT]), euler2mat(0, 0, heading - offset)
                if self._settings.up_axis == 'y':
                    place, axes = Y_TO_Z.T @ place, Y_TO_Z.T @ axes @ Y_TO_Z
                unit = METRES_PER_UNIT[self._settings.length_unit or 'm']
                self._latest[name] = place / unit, mat2quat(axes)
        return {
            name: pose
            for name, pose in self._latest.items()
            if name not in self.silent and self._random.random() >= self._roster.emulation.pose_loss
        }

    def take(self, now: float) -> list[Measurement]:
        """Serve as a `PoseSource`, for a run without ROS."""
        if now < self._due:
            return []
        self._due = now + POSE_PERIOD
        measurements = (
            self._frame.measurement(name, position.tolist(), quaternion.tolist(), 0.0, now)
            for name, (position, quaternion) in self.capture().items()
        )
        return list(filter(None, measurements))

    def advice(self, name: str) -> str:
        return 'no pose from the emulated tracker'
