"""What runs on a robot with a lidar, without ROS: its gate, its steps, and its side of the link."""

import copy
import math
from collections.abc import Callable

import numpy as np

from hw_bridge.bridge import MAX_COMMAND_AGE, PROMPT_ANSWER, RETURN_LEEWAY, SILENT_AGENT
from hw_bridge.commands import Commands
from hw_bridge.drivers.driver import COMMAND_LIFETIME, LOST_AFTER, REPEAT_PERIOD, RobotDriver
from hw_bridge.drivers.on_board import HERD, JOG, RETURN, STAND, Order, Report
from hw_bridge.motion import AT_REST, Pose, Velocity
from hw_bridge.roster import Roster
from hw_bridge.safety.fence import Fence
from hw_bridge.safety.gate import SafetyGate
from hw_bridge.safety.pose_monitor import PoseMonitor
from hw_bridge.safety.robot import Robot
from hw_bridge.safety.scan_guard import ScanGuard
from hw_bridge.tracking.lidar.source import LidarSource
from sheepdog_core.arrays import Complexes
from sheepdog_core.herd import Herd
from sheepdog_core.scenario import Scenario

POLL_PERIOD = 0.02
STARTING = 'its rule has not answered yet: wait, as the first start compiles it'
NO_STATION = 'waits for its station'


class OnBoard:
    """One robot. If it `has_rule`, it herds by its own agent's commands, and not the station's."""

    def __init__(
        self,
        roster: Roster,
        scenario: Scenario,
        name: str,
        parts: tuple[RobotDriver, LidarSource],
        announce: Callable[[str], None] = lambda _: None,
        *,
        has_rule: bool = True,
    ) -> None:
        self._roster, self._announce, self._has_rule = roster, announce, has_rule
        self._driver, self.source = parts
        self.robot = Robot(name, self._driver, PoseMonitor(roster.response_of(name)))
        self._gate = SafetyGate(roster, scenario, {name: self.robot}, self.source)
        self._order: Order | None = None
        self._task = STAND
        self._reported_at, self._scanned_at = 0.0, -math.inf
        self.begin_run(scenario)

    def begin_run(self, scenario: Scenario) -> None:
        self.step = -1  # of the latest percept
        self.robot.pauses, self.robot.allowed_at = 0, -math.inf  # so that it may be carried at once
        self._commands = Commands(scenario)
        self.body = scenario.agent_names.index(self.robot.name)
        self._asked_at = math.inf  # when the oldest percept left that has no answer
        self._stepped = 0.0, Pose(0j, 0.0)
        self.configure(scenario)

    def configure(self, scenario: Scenario) -> None:
        """Take up a changed scenario."""
        self.scenario, self._fence = scenario, Fence(self._roster, scenario)
        self.robot.guard = ScanGuard(self._roster, scenario, self.robot.name, self.source)
        self._gate.configure(scenario)
        self._commands.configure(scenario)

    def follow(self, order: Order, herd: Herd) -> None:
        """Take an order, with where the station believes that everybody is."""
        self._order, self._herd = order, herd
        for name, body in zip(self.scenario.agent_names, herd.bodies, strict=True):
            if (
                name in self._roster.robots
                and name != self.robot.name
                and not math.isnan(body['x'])
            ):
                self._gate.note_other(name, Pose(complex(body['x'], body['y']), body['heading']))

    def poll(self, now: float) -> None:
        robot, gate, order = self.robot, self._gate, self._order
        gate.read_poses(now)
        is_held = order is not None and 0 <= now - order.heard <= COMMAND_LIFETIME
        task = order.task if order and is_held and not self._driver.problem(now) else STAND
        if task != self._task:
            self._take_task(task, now, is_held=is_held)
        if order and task != STAND and not (task == HERD and self._has_rule):
            gate.want(robot, order.velocity, now)
        gate.parking = task == RETURN
        gate.drive(robot, now, allowed=task != STAND, unfenced=task == JOG and self._is_unfenced)
        if not self.source.scan_problem(now):
            self._scanned_at = now

    def next_state(self, now: float) -> Herd | None:
        """Return the state to sense in, if a step is due. Step 0 comes before it is armed."""
        pose, period = self._gate.known_pose(self.robot, now), self.scenario.units.step
        if not (self._order and pose) or self.source.scan_problem(now):
            return None
        time, before = self._stepped
        if self.step >= 0 and (self._task != HERD or now // period == time // period):
            return None
        self.step, self._stepped = self.step + 1, (now, pose)
        self._asked_at = min(self._asked_at, now) if self._has_rule else math.inf
        self._commands.follow({}, self.step)
        elapsed = max(now - time, period) if self.step and now - time < LOST_AFTER else math.inf
        at, velocity = pose.position, (pose.position - before.position) / elapsed
        turn_rate = math.remainder(pose.heading - before.heading, math.tau) / elapsed
        herd = copy.deepcopy(self._herd)
        herd.step = self.step
        body = at.real, at.imag, pose.heading, velocity.real, velocity.imag, turn_rate
        herd.bodies[self.body] = body
        return herd

    def obey(self, velocity: Velocity, age: float, now: float) -> None:
        """Take its agent's answer to the percept that left `age` seconds ago."""
        self._asked_at = math.inf
        if self._task == HERD and 0 <= age <= min(MAX_COMMAND_AGE, now - self._since):
            (followed,) = self._commands.follow({self.robot.name: velocity}, self.step).values()
            self._gate.want(self.robot, followed, now - max(age - PROMPT_ANSWER, 0))

    def seen(self, now: float) -> tuple[Complexes, Complexes]:
        """Return the last scan's returns and its bodies on the floor, in the scenario's frame."""
        if self.source.scan_problem(now) or not self.source.odometry:
            return np.zeros(0, complex), np.zeros(0, complex)
        view, frame = self.source.views[-1], self.source.odometry.frame
        bodies = frame.outward(view.bodies)
        return frame.outward(view.returns), bodies[self._fence.may_hold_sheep(bodies)]

    def report(self, now: float) -> Report | None:
        """Return what to tell the station, if that is due."""
        if now // REPEAT_PERIOD == self._reported_at // REPEAT_PERIOD:
            return None
        robot, scan_problem, self._reported_at = self.robot, self.source.scan_problem(now), now
        pose, is_blind = self._gate.known_pose(robot, now), now - self._scanned_at > LOST_AFTER
        leeway = RETURN_LEEWAY if self._task == RETURN else 0.0
        problem = self._gate.pose_problem(robot, now, patient=False, leeway=leeway)
        problem = problem or self._driver.run_problem(arming=self._task == STAND)
        slowed, robot.intervention = robot.intervention or ('', 0.0, 0.0), None
        return Report(
            now,
            pose,
            robot.velocity,
            tuple(self.seen(now)[1].tolist()) if pose else (),
            self._driver.problem(now) or (scan_problem if is_blind else ''),
            problem or scan_problem or self._rule_problem(now),
            robot.waits_for,
            *slowed,
            robot.pauses,
            tuple(self._driver.warnings()),
        )

    def _take_task(self, task: int, now: float, *, is_held: bool) -> None:
        if not is_held:
            self.robot.pauses += 1
            self._announce(f'{self.robot.name} has stopped, and {NO_STATION}')
        if task == JOG:
            self._gate.trust_again(self.robot)  # the jog shows whether the pose follows now
            self._is_unfenced = not self._gate.can_hold(self.robot, now)
        self._task, self._since, self.robot.wanted = task, now, AT_REST
        self._commands.stop()

    def _rule_problem(self, now: float) -> str:
        if self.step < 0 or (self.step == 0 and self._asked_at < math.inf):
            return STARTING
        return SILENT_AGENT if now - self._asked_at > COMMAND_LIFETIME else ''
