"""What the bridge needs from a kind of robot."""

import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from hw_bridge.motion import AT_REST, Pose, Velocity
from sheepdog_core.scenario import Scenario

if TYPE_CHECKING:
    from hw_bridge.drivers.three_pi.light_estimator import LightEstimator

COMMAND_LIFETIME = 0.38  # leaves time to brake, within the half second in which a robot must stop
LOST_AFTER = 2.0  # seconds of silence
REPEAT_PERIOD = 0.05
SHUTDOWN_SECONDS = 0.2  # long enough to send a stop twice
REPEAT_STOP_FOR = 1.0  # seconds; then the topic is left free, for a joystick say


class DriverStatus(NamedTuple):
    """What a driver knows of its robot. NaN stands for a value that this kind cannot tell."""

    linked: bool
    delivery: float = math.nan  # the share of recent commands that arrived
    battery: float = math.nan  # volts
    imu_ready: bool | None = None  # None if it has no IMU
    heading_zeroed: bool = True
    timeouts: int = 0  # commands that expired on the robot while it drove
    connecting: bool = False  # it is heard, but cannot be commanded yet


class RobotDriver:
    """Carries velocities to one robot. It decides nothing, and times are in seconds.

    All but `send` is optional. The defaults are those of a robot that never answers.
    """

    counts_timeouts = False  # whether the robot tells how often a command expired

    def send(self, velocity: Velocity, until: float, now: float) -> Velocity:
        """Have the robot move at a velocity until a time. Return what its wheels make of that."""
        raise NotImplementedError

    def stop(self, now: float) -> None:
        """Send a stop at once, before anything else that waits."""
        self.send(AT_REST, now, now)

    def configure(self, scenario: Scenario) -> None:
        """Take up a changed scenario."""

    def zero_heading(self) -> None:
        """Have the robot's IMU take its present heading as zero."""

    def is_late(self, now: float) -> bool:
        """Tell whether the robot should wait, because we have not heard from it."""
        return False

    def is_receiving(self, now: float) -> bool:
        """Tell whether commands reach the robot, as far as we can know."""
        return True

    def problem(self, now: float) -> str:
        """Say why the robot cannot even be jogged, or return an empty string."""
        return ''

    def run_problem(self, *, arming: bool) -> str:
        """Say what else keeps it out of a run, or return an empty string."""
        return ''

    def warnings(self) -> list[str]:
        """List what may spoil a run, but does not keep the robot out."""
        return []

    def status(self, now: float) -> DriverStatus:
        return DriverStatus(linked=not self.problem(now))


class RepeatingDriver(RobotDriver):
    """Repeats each velocity through `publish`, since it cannot tell whether the robot heard it."""

    def __init__(self, publish: Callable[[Velocity, float], None]) -> None:
        self._publish, self._velocity = publish, AT_REST
        self._sent_at = self._moved_at = -math.inf

    def send(self, velocity: Velocity, until: float, now: float) -> Velocity:
        if velocity != AT_REST:
            self._moved_at = now
        repeat = now - self._sent_at >= REPEAT_PERIOD and now - self._moved_at < REPEAT_STOP_FOR
        if repeat or velocity != self._velocity:
            self._velocity, self._sent_at = velocity, now
            self._publish(velocity, now)
        return velocity


class Connection:
    """The drivers of one kind of robot, by name. A subclass has what they share, like a radio."""

    estimator: 'LightEstimator | None' = None  # if the robots' own sensors give the percepts
    #: Given a name and the time, it says where those sensors place a body that nothing tracks.
    locate: Callable[[str, float], Pose | None] | None = None

    def __init__(self, drivers: Mapping[str, RobotDriver]) -> None:
        self.drivers = drivers

    def read(self, now: float) -> None:
        """Take in what the robots have sent."""

    def transmit(self, now: float) -> None:
        """Send what the drivers have been given, as far as it is due."""

    def problem(self) -> str:
        """Say why the connection is lost, or return an empty string."""
        return ''

    def warnings(self) -> list[tuple[str, str]]:
        """List subjects, each with a warning."""
        return []

    def close(self) -> None:
        """Let go of any port."""
