"""The safety gate: the only way from a wanted velocity to a robot's driver."""

import math
from collections.abc import Mapping

from hw_bridge.drivers.driver import COMMAND_LIFETIME, LOST_AFTER
from hw_bridge.motion import AT_REST, Pose, Velocity
from hw_bridge.roster import GOAL, Roster
from hw_bridge.safety.barriers import FENCE, OBSTACLE
from hw_bridge.safety.collision_filter import CollisionFilter
from hw_bridge.safety.fence import Fence
from hw_bridge.safety.limits import robot_limits
from hw_bridge.safety.pose_monitor import PoseMonitor
from hw_bridge.safety.robot import Intervention, Robot
from hw_bridge.safety.scan_guard import IN_SCAN
from hw_bridge.tracking.source import PoseSource
from sheepdog_core.scenario import Scenario

OUTSIDE = 'it is outside the fence: jog or carry it back'
NO_POSE = 'waits for a pose that can be trusted'

NO_SCAN = 'waits for a new scan'
_FILTER_PERIOD = 0.05  # seconds
_SETTLING = 0.5  # seconds after its last command for which a robot's pose is still checked


def rate_warning(rate: float) -> str:
    """Warn of a source that gives so many poses a second, or return an empty string."""
    return f'{rate:.0f} poses a second: raise the rate to 30 or more' if rate < 10 else ''


class SafetyGate:
    """Limits each command, and stops a robot whose command, link or pose cannot be trusted."""

    def __init__(
        self,
        roster: Roster,
        scenario: Scenario,
        robots: Mapping[str, Robot],
        source: PoseSource | None,
    ) -> None:
        self._roster, self._robots, self._source = roster, robots, source
        self.parking = False  # whether robots may creep close to what stands still
        self._tracked = {name: robot.monitor for name, robot in robots.items() if robot.monitor}
        self._poses: dict[str, Pose] = {}  # the last trusted ones
        self._filtered: dict[str, tuple[object, tuple[Velocity, str]]] = {}
        self.configure(scenario)

    def configure(self, scenario: Scenario) -> None:
        self._limits = {
            name: robot_limits(self._roster, name, scenario.radius) for name in scenario.agent_names
        }
        if tracking := self._roster.tracking:
            self._fence, self._timeout = Fence(self._roster, scenario), tracking.timeout
            self._filter = CollisionFilter(self._roster, scenario, self._fence)
            self._clearances = {
                n: self._fence.clearance(p.position) for n, p in self._poses.items()
            }

    @property
    def has_fence(self) -> bool:
        return self._roster.tracking is not None and self._fence.exists

    def read_poses(self, now: float) -> None:
        for measurement in self._source.take(now) if self._source else ():
            name, monitor = measurement.name, self._tracked[measurement.name]
            others = {other: pose for other, pose in self._poses.items() if other != name}
            monitor.note(measurement, others)
            self._take_pose(name, monitor)

    def note_other(self, name: str, pose: Pose) -> None:
        """Take the pose of a robot that has a gate of its own."""
        self._poses[name] = pose

    def trust_again(self, robot: Robot) -> None:
        """Trust a robot's poses again, until they next fail to follow its commands."""
        if robot.monitor:
            robot.monitor.trust_again()
            self._take_pose(robot.name, robot.monitor)

    def known_pose(self, robot: Robot, now: float) -> Pose | None:
        """Return where a robot is, or None if its pose is old or not trusted."""
        monitor = robot.monitor
        fresh = monitor and not monitor.problem and now - monitor.time <= self._timeout
        return robot.pose if fresh else None

    def can_hold(self, robot: Robot, now: float) -> bool:
        """Tell whether a robot is known to be inside the fence."""
        return self.known_pose(robot, now) is not None and self._clearances[robot.name] >= 0

    def pose_problem(self, robot: Robot, now: float, *, patient: bool, leeway: float = 0.0) -> str:
        """Say why its pose keeps a robot out. If `patient`, a bad pose gets time to recover."""
        monitor = robot.monitor
        if monitor is None or self._source is None or robot.name == GOAL:
            return ''
        lost = now - monitor.time > LOST_AFTER
        if monitor.problem and (lost or not patient):
            return monitor.problem
        if lost:
            return self._source.advice(robot.name)
        return OUTSIDE if -self._clearances[robot.name] > leeway else ''

    def want(self, robot: Robot, velocity: Velocity, now: float) -> None:
        """Take a command, within the speed limits. One that is not finite means stop."""
        if not all(map(math.isfinite, velocity)):
            robot.wanted = AT_REST
            return
        robot.wanted = self._limits[robot.name].within(velocity)
        robot.commanded_at = now

    def drive(self, robot: Robot, now: float, *, allowed: bool, unfenced: bool = False) -> None:
        """Settle a robot's velocity, and send it. If it is `unfenced`, it needs no pose."""
        driver, monitor = robot.driver, robot.monitor
        until = robot.commanded_at + COMMAND_LIFETIME
        if allowed:
            robot.allowed_at = now
        else:
            robot.wanted = AT_REST
        guarded = monitor if allowed and not unfenced else None
        blind = guarded is not None and not self.known_pose(robot, now)
        unscanned = robot.guard.source.scan_problem(now) if robot.guard and allowed else ''
        late = blind or bool(unscanned) or (driver is not None and driver.is_late(now))
        # A robot that tells of its own timeouts has counted an expired command already.
        uncounted = now >= until and not (driver and driver.counts_timeouts)
        if allowed and robot.velocity != AT_REST and (uncounted or (late and now < until)):
            robot.pauses += 1
        velocity, robot.waits_for = AT_REST if late or now >= until else robot.wanted, ''
        if blind or unscanned:
            robot.waits_for = NO_POSE if blind else NO_SCAN
        elif guarded:
            velocity = self._avoid_collisions(robot, guarded, velocity, now)
        if robot.guard and monitor and velocity.forward:
            velocity = _slowed(robot, velocity, robot.guard.filtered(monitor, velocity), IN_SCAN)
        robot.velocity = driver.send(velocity, until, now) if driver else velocity
        if robot.velocity.forward:
            robot.drove_at = now
        if monitor and driver:
            monitor.set_driven(driven=now - robot.allowed_at < _SETTLING)
            if not (received := driver.is_receiving(now)):
                monitor.excuse(now - COMMAND_LIFETIME)
            monitor.expected.note_command(robot.velocity, until, now, received=received)

    def _avoid_collisions(
        self, robot: Robot, monitor: PoseMonitor, wanted: Velocity, now: float
    ) -> Velocity:
        # The geometry is too slow for every poll, and matters only when these change.
        name, inputs = robot.name, (wanted, monitor.time, now // _FILTER_PERIOD)
        if self._filtered.get(name, (None,))[0] != inputs:
            standing = self._standing(now) if self.parking else ()
            safe = self._filter.filtered(name, monitor, wanted, self._poses, standing)
            self._filtered[name] = inputs, safe
        return _slowed(robot, wanted, *self._filtered[name][1])

    def _standing(self, now: float) -> set[str]:
        still = (robot for robot in self._robots.values() if now - robot.drove_at > _SETTLING)
        return {FENCE, OBSTACLE, *(robot.name for robot in still if self.known_pose(robot, now))}

    def _take_pose(self, name: str, monitor: PoseMonitor) -> None:
        if monitor.pose and monitor.pose is not self._poses.get(name):
            self._poses[name] = monitor.pose
            self._clearances[name] = self._fence.clearance(monitor.pose.position)


def _slowed(robot: Robot, wanted: Velocity, safe: Velocity, cause: str) -> Velocity:
    """Note what has slowed a robot, if anything has, and return the safe velocity."""
    if cause and safe != wanted:
        robot.note_intervention(Intervention(cause, wanted.forward, safe.forward))
        if not safe.forward:
            robot.waits_for = f'is {"held at" if cause == FENCE else "blocked by"} {cause}'
    return safe
