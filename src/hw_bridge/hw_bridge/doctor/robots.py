"""Check over ROS each robot's poses, and that one which takes cmd_vel obeys it and stops."""

import cmath
import math
import time
from collections.abc import Iterator

from hw_bridge.doctor import Finding
from hw_bridge.doctor.lidars import Lidars
from hw_bridge.drivers.cmd_vel import CmdVelDriver
from hw_bridge.drivers.driver import REPEAT_PERIOD
from hw_bridge.motion import AT_REST, Pose, Velocity
from hw_bridge.ros.client import CommandNode
from hw_bridge.roster import GOAL, Roster
from hw_bridge.safety.fence import Fence
from hw_bridge.safety.gate import OUTSIDE, rate_warning
from hw_bridge.safety.limits import robot_limits
from hw_bridge.safety.pose_monitor import heading_error
from hw_bridge.safety.scan_guard import IN_SCAN
from hw_bridge.tracking.pose_topics import MotionCapturePoses
from hw_bridge.tracking.source import Measurement, PoseSource

DISCOVERY_SECONDS = 8.0
TEST_TURN, TEST_DRIVE = Velocity(0.0, 0.6), Velocity(0.1, 0.0)
TEST_SECONDS = 1.0
WATCH_SECONDS = 2.5
GOOD_STOP = 0.6  # the usual timeout of half a second, and time to brake
_SMALL_ROBOT = 0.05  # metres; the radius of a 3pi
_STILL = 0.04  # rad from where it comes to rest
_GOOD_HEADING = math.radians(10)


def check_tracking(
    client: CommandNode, roster: Roster, fence: Fence, *, move: bool
) -> Iterator[Finding]:
    """Check every pose. With `move`, turn and drive each ROS robot a little, and watch it stop."""
    if roster.lidar:
        lidars = Lidars(client, roster, fence)
        yield from lidars.findings(DISCOVERY_SECONDS)
        yield from _Checks(client, roster, fence, lidars).findings(move=move)
        return
    if roster.camera is None:
        source = MotionCapturePoses(client.node, roster, fence.beyond, time.monotonic)
        yield from _Checks(client, roster, fence, source).findings(move=move)
        return
    from hw_bridge.doctor.camera import camera_findings  # these need OpenCV
    from hw_bridge.tracking.camera.topic import tracker_on

    with tracker_on(client.node, roster) as live:
        client.wait(DISCOVERY_SECONDS, lambda: live.feed.count)
        yield from camera_findings(roster, live, client.wait)
        yield from _Checks(client, roster, fence, live).findings(move=move)


class _Checks:
    def __init__(
        self, client: CommandNode, roster: Roster, fence: Fence, source: PoseSource
    ) -> None:
        self._client, self._roster, self._fence, self._source = client, roster, fence, source
        self._tracks: dict[str, list[Measurement]] = {name: [] for name in roster.robots}
        self._lidars = source if isinstance(source, Lidars) else None
        client.node.create_timer(0.02, self._collect)  # a picture that waits goes stale

    def findings(self, *, move: bool) -> Iterator[Finding]:
        names = [name for name in self._roster.robots if name != GOAL]
        self._client.wait(DISCOVERY_SECONDS, lambda: all(self._tracks[name] for name in names))
        for name in names:
            self._tracks[name].clear()
        self._client.wait(1.0)
        for pose in [self._check_pose(name) for name in names]:
            yield pose
            if self._roster.robots[pose.subject].cmd_vel:
                yield from self._check_robot(pose.subject, pose, move=move)

    def _collect(self) -> None:
        for measurement in self._source.take(time.monotonic()):
            self._tracks[measurement.name].append(measurement)

    def _latest(self, name: str) -> Pose:
        return next(each.pose for each in reversed(self._tracks[name]) if each.pose)

    def _check_pose(self, name: str) -> Finding:
        if not (track := self._tracks[name]):
            return Finding('fault', name, self._source.advice(name))
        if (pose := track[-1].pose) is None:
            return Finding('fault', name, track[-1].problem)
        place = f'at ({pose.position.real:.2f}, {pose.position.imag:.2f}) m'
        if self._fence.beyond(pose.position) > 0:
            return Finding('fault', name, f'{place}, {OUTSIDE}')
        if warning := rate_warning(len(track)):
            return Finding('warning', name, warning)
        return Finding('ok', name, f'{len(track)} poses a second, {place}')

    def _check_robot(self, name: str, pose: Finding, *, move: bool) -> Iterator[Finding]:
        client, roster = self._client, self._roster
        driver = CmdVelDriver(client.node, roster.robots[name], roster.type_of(name))
        if not client.wait(DISCOVERY_SECONDS, lambda: not driver.link_problem(time.monotonic())):
            yield Finding('fault', name, driver.link_problem(time.monotonic()))
            return
        yield from (Finding('warning', name, text) for text in driver.warnings())
        if move:
            if pose.level == 'fault':
                return
            yield (stop := self._check_stop(name, driver))
            driver.note_stop_test(passed=stop.level != 'fault')
            if stop.level == 'fault':
                return
        if unsafe := driver.stop_problem():
            yield Finding('fault', name, unsafe)
        elif not move:
            yield Finding('warning', name, 'its heading and its stop were not tested: pass --move')
        elif near := self._too_near(name):
            yield Finding('warning', name, f'its heading was not tested: move it away from {near}')
        else:
            yield from self._check_heading(name, driver)

    def _drive(self, driver: CmdVelDriver, velocity: Velocity, silence: float = 0.0) -> float:
        """Move for `TEST_SECONDS`, be silent, then send a stop. Return when the commands ceased."""
        try:
            for _ in range(round(TEST_SECONDS / REPEAT_PERIOD)):
                driver.publish(velocity)
                ceased = time.monotonic()
                self._client.wait(REPEAT_PERIOD)
            self._client.wait(silence)
        finally:
            driver.publish(AT_REST)
            self._client.wait(REPEAT_PERIOD)
        return ceased

    def _check_stop(self, name: str, driver: CmdVelDriver) -> Finding:
        before, began = self._latest(name).heading, time.monotonic()
        ceased = self._drive(driver, TEST_TURN, WATCH_SECONDS)
        if problem := self._tracks[name][-1].problem:
            return Finding('fault', name, problem)
        poses = ((each.time, each.pose) for each in self._tracks[name] if each.pose)
        turns = [(at, math.remainder(pose.heading - before, math.tau)) for at, pose in poses]
        asked, rest = TEST_TURN.turn * TEST_SECONDS, turns[-1][1]
        if [turn for at, turn in turns if at <= ceased][-1] < 0.25 * asked:
            if rest > 0.5 * asked:
                return Finding('fault', name, 'its pose lags its commands: the poses are late')
            fix = 'enable its motors, and check that the pose is its own and is not frozen'
            return Finding('fault', name, f'it did not turn left when told to: {fix}')
        moving = (at for at, turn in turns if abs(math.remainder(turn - rest, math.tau)) > _STILL)
        delay = max(max(moving, default=ceased) - ceased, 0.0)
        fix = "set its driver's command timeout to 0.4 s, or run firmware/cmd_vel_watchdog.py on it"
        if delay > WATCH_SECONDS - 0.5:
            return Finding('fault', name, f'it drives on when commands cease: {fix}')
        first_turn = min(at for at, turn in turns if at > began and abs(turn) > _STILL)
        reaction = first_turn - began - _STILL / TEST_TURN.turn
        stops = f'it stops by itself {delay:.1f} s after commands cease'
        stops += f', and reacts in {reaction:.1f} s'
        if reaction > self._roster.response_of(name).reaction_time:
            fix = 'shorten the delay, or raise safety.reaction_time'
        elif delay <= GOOD_STOP:
            return Finding('ok', name, stops)
        return Finding('warning', name, f'{stops}: {fix}')

    def _too_near(self, name: str) -> str:
        """Name what is in the way of the test drive, which does not pass the collision filter."""
        own, distance = self._latest(name).position, TEST_DRIVE.forward * TEST_SECONDS
        for other in self._roster.robots.keys() - {name, GOAL}:
            radii = sum(robot_limits(self._roster, n, _SMALL_ROBOT).radius for n in (name, other))
            is_seen = any(each.pose for each in self._tracks[other])
            if is_seen and abs(self._latest(other).position - own) - radii < 1.5 * distance:
                return other
        radius = robot_limits(self._roster, name, _SMALL_ROBOT).radius
        if self._lidars and self._lidars.is_in_way(name, radius, 2 * distance):
            return IN_SCAN
        return 'the fence' if self._fence.clearance(own) < 2 * distance else ''

    def _check_heading(self, name: str, driver: CmdVelDriver) -> Iterator[Finding]:
        view = self._lidars and self._lidars.view(name)
        before, distance = self._latest(name), TEST_DRIVE.forward * TEST_SECONDS
        self._drive(driver, TEST_DRIVE)
        self._client.wait(GOOD_STOP)
        travel = (self._latest(name).position - before.position) * cmath.rect(1, -before.heading)
        mount = self._lidars and view and self._lidars.check_mount(name, view)
        self._drive(driver, Velocity(-TEST_DRIVE.forward, 0.0))
        if not 0.25 * distance < abs(travel) < 2 * distance:
            went = f'its pose moved {abs(travel):.2f} m when it was told to go {distance:g} m'
            yield Finding('fault', name, f'{went}: clear its way, and check the length unit')
        elif abs(cmath.phase(travel)) > _GOOD_HEADING:
            yield Finding('fault', name, heading_error(travel))
        else:
            yield Finding('ok', name, 'it drives the way that its pose faces')
            yield from filter(None, [mount])
