"""The safety gate: the only way from a wanted velocity to a robot's driver."""

import cmath
import math
from collections.abc import Mapping

import shapely

from hw_bridge.drivers.driver import COMMAND_LIFETIME, LOST_AFTER
from hw_bridge.motion import AT_REST, Pose, Velocity
from hw_bridge.roster import GOAL, Roster
from hw_bridge.safety.expected_motion import DEAD_BAND
from hw_bridge.safety.fence import Fence
from hw_bridge.safety.pose_monitor import PoseMonitor
from hw_bridge.safety.robot import Robot
from hw_bridge.tracking.source import PoseSource
from sheepdog_core.arena import arena_of
from sheepdog_core.scenario import Scenario

OUTSIDE = 'it is outside the fence: jog or carry it back'
AT_FENCE = 'is held at the fence'
BLOCKED = 'is blocked by another body'
NO_POSE = 'waits for a pose that can be trusted'

_SLOWING = 0.8  # the speed is cut by this factor until the robot can stop inside the fence
_TRYING_SPEED = DEAD_BAND.forward / _SLOWING  # the slowest that the slowing is sure to reach
_MOST_CREEP = 0.1  # metres of commands too slow to check, while the pose stands still
_TOUCHING = 1.2  # radii from a body's centre to what it may be touching
_AHEAD = 0.3  # the cosine of the widest angle at which a body is in the way
_LIMIT_PERIOD = 0.05  # seconds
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
        self._roster, self._safety, self._source = roster, roster.safety, source
        self._tracked = {name: robot.monitor for name, robot in robots.items() if robot.monitor}
        self._poses: dict[str, Pose] = {}  # the last trusted ones
        self._limits: dict[str, tuple[object, tuple[Velocity, str]]] = {}
        self.configure(scenario)

    def configure(self, scenario: Scenario) -> None:
        self._radius, self._solids = scenario.radius, arena_of(scenario).solids
        if tracking := self._roster.tracking:
            self._fence, self._timeout = Fence(tracking, scenario), tracking.timeout
            self._clearances = {
                n: self._fence.clearance(p.position) for n, p in self._poses.items()
            }

    def read_poses(self, now: float) -> None:
        for measurement in self._source.take(now) if self._source else ():
            name, monitor = measurement.name, self._tracked[measurement.name]
            others = {other: pose for other, pose in self._poses.items() if other != name}
            monitor.note(measurement, others)
            self._take_pose(name, monitor)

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
        speed, turn = self._safety.max_speed, self._safety.max_turn_rate
        robot.wanted = Velocity(
            min(max(velocity.forward, -speed), speed), min(max(velocity.turn, -turn), turn)
        )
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
        late = blind or (driver is not None and driver.is_late(now))
        # A robot that tells of its own timeouts has counted an expired command already.
        uncounted = now >= until and not (driver and driver.counts_timeouts)
        if allowed and robot.velocity != AT_REST and (uncounted or (late and now < until)):
            robot.pauses += 1
        velocity, robot.waits_for = AT_REST if late or now >= until else robot.wanted, ''
        if blind:
            robot.waits_for = NO_POSE
        elif guarded:
            # The fence's geometry is too slow for every poll, and matters only when these change.
            inputs = velocity, guarded.time, now // _LIMIT_PERIOD
            if self._limits.get(robot.name, (None,))[0] != inputs:
                self._limits[robot.name] = inputs, self._limited(robot.name, guarded, velocity)
            velocity, robot.waits_for = self._limits[robot.name][1]
        robot.velocity = driver.send(velocity, until, now) if driver else velocity
        if monitor and driver:
            monitor.set_driven(driven=now - robot.allowed_at < _SETTLING)
            received = driver.is_receiving(now)
            monitor.expected.note_command(robot.velocity, until, now, received=received)

    def _take_pose(self, name: str, monitor: PoseMonitor) -> None:
        if monitor.pose and monitor.pose is not self._poses.get(name):
            self._poses[name] = monitor.pose
            self._clearances[name] = self._fence.clearance(monitor.pose.position)

    def _limited(self, name: str, monitor: PoseMonitor, velocity: Velocity) -> tuple[Velocity, str]:
        """Cut the forward speed, and say why if nothing is left. Turning is always allowed."""
        pose, turning = self._poses[name], velocity._replace(forward=0.0)
        if touching := self._touching(name, pose):
            monitor.touched_at = monitor.time
        way = cmath.rect(-1.0 if velocity.forward < 0 else 1.0, pose.heading)
        if any((towards / way).real > _AHEAD * abs(towards) for towards in touching):
            monitor.touched_ahead_at = monitor.time
        else:
            monitor.blocked = False
        if not velocity.forward:
            return velocity, ''
        if monitor.blocked:
            return turning, BLOCKED
        if abs(velocity.forward) < DEAD_BAND.forward and monitor.unconfirmed > _MOST_CREEP:
            return turning, ''
        while not self._can_stop(name, monitor, velocity):
            velocity = velocity._replace(forward=_SLOWING * velocity.forward)
            if abs(velocity.forward) < DEAD_BAND.forward:
                return turning, AT_FENCE
        return velocity, ''

    def _can_stop(self, name: str, monitor: PoseMonitor, velocity: Velocity) -> bool:
        speed, safety = abs(velocity.forward), self._safety
        distance = speed * monitor.delay + speed**2 / (2 * safety.acceleration)
        # If the pose has just frozen, the robot is this much farther on.
        distance += monitor.unconfirmed
        clearance = self._clearances[name]
        # Until its heading is confirmed, the robot may really go in any direction.
        unsure = not monitor.heading_confirmed and speed > _TRYING_SPEED
        if unsure and distance > clearance - self._radius:
            return False
        return self._fence.allows(self._poses[name], clearance, velocity, distance)

    def _touching(self, name: str, pose: Pose) -> list[complex]:
        """Return the way to each robot and obstacle that a body may be touching."""
        reach = _TOUCHING * self._radius
        ways = (other.position - pose.position for n, other in self._poses.items() if n != name)
        touching = [way for way in ways if abs(way) < 2 * reach]
        if not self._solids.is_empty:
            centre = shapely.Point(pose.position.real, pose.position.imag)
            line = shapely.shortest_line(centre, self._solids)
            touching += [complex(*line.coords[1]) - pose.position] * (line.length < reach)
        return touching
