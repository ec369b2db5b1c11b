"""The bridge without ROS: who may move, and when. The caller supplies the time, in seconds."""

import contextlib
import math
from collections.abc import Callable, Sequence
from enum import Enum
from typing import NamedTuple

from hw_bridge.drivers.driver import COMMAND_LIFETIME, LOST_AFTER, Connection
from hw_bridge.drivers.on_board import HERD, JOG, RETURN, STAND, OnBoardDriver
from hw_bridge.homing.coordination import Homing, is_at
from hw_bridge.ignored_keys import ignored_keys
from hw_bridge.motion import AT_REST, Pose, Velocity
from hw_bridge.roster import GOAL, Roster
from hw_bridge.safety.fence import Fence
from hw_bridge.safety.gate import SafetyGate, rate_warning
from hw_bridge.safety.limits import limit_warnings, robot_limits
from hw_bridge.safety.pose_monitor import PoseMonitor
from hw_bridge.safety.robot import Intervention, Robot
from hw_bridge.tracking.source import PoseSource
from sheepdog_core.arena import arena_of
from sheepdog_core.errors import RunError, suggest
from sheepdog_core.scenario import Scenario
from sheepdog_ros.graph import events

MAX_COMMAND_AGE = 0.25  # from a percept's leaving to the answer's coming
PROMPT_ANSWER = 0.04  # a slower one lives that much less, so a dead agent's robot stops in time
MAX_JOG = 3.0
_SAME_START = 0.1  # metres; a run that begins this near the last start keeps it, so it cannot creep
RETURN_LEEWAY = 0.3  # metres beyond the fence from which a robot may still drive home
_SETTING_OUT = 1.0  # seconds in which the emulator puts its robots at the next start
ALL_OUT = 'every robot was out'
SILENT_AGENT = 'its agent node sends no usable commands'
NO_WAY = 'it finds no way: clear its start, or carry it back'
HOME = 'back at the start'
BUT_NOT = '\n  but not'
LEFT_OUT = '; left out:'
NO_FENCE = 'there is no fence: stay ready to stop the robots'


class BridgeState(Enum):
    """The values are those of sheepdog_msgs/FleetStatus."""

    DISARMED = 'disarmed'
    ARMED = 'armed'
    RETURNING = 'returning'
    STOPPED = 'stopped'


class RefusedError(RunError):
    """The bridge will not do that now."""


class _Jog(NamedTuple):
    robot: Robot
    velocity: Velocity
    until: float
    unfenced: bool  # it has no pose, or is outside the fence


class Bridge:
    """Nothing moves unless this lets it. `announce` is told of every change worth a log line."""

    def __init__(
        self,
        roster: Roster,
        scenario: Scenario,
        connections: Sequence[Connection],
        poses: PoseSource | None,
        announce: Callable[[str], None] = lambda _: None,
        *,
        emulated: bool = False,
    ) -> None:
        self.roster, self.scenario, self.connections = roster, scenario, connections
        self.estimator = next((each.estimator for each in connections if each.estimator), None)
        self.locate = next((each.locate for each in connections if each.locate), None)
        self._drivers = {n: driver for each in connections for n, driver in each.drivers.items()}
        tracked = roster.robots if roster.tracking else {}
        self.robots = {
            name: Robot(
                name,
                self._drivers.get(name),
                PoseMonitor(roster.response_of(name)) if name in tracked else None,
            )
            for name in (*scenario.agent_names, GOAL)
        }
        self.agents = [robot for robot in self.robots.values() if robot.name != GOAL]
        #: The agents that send their commands here. A robot with its own gate hears its own agent.
        self.commanded = [] if roster.lidar else scenario.agent_names
        self.gate = SafetyGate(roster, scenario, self.robots, poses)
        self.state, self.reason = BridgeState.DISARMED, 'waiting to be armed'
        self.run_begun = self.is_stepping = False
        self.events: list[tuple[str, str]] = []  # what disturbed the run; the caller takes them
        self.disarmed_itself = False  # because of a fault, and not by the operator
        self.homes: dict[str, Pose] = {}  # where the tracked robots start
        self._real = [robot for robot in self.agents if robot.driver]
        self._simulated = [self.robots[name] for name in roster.simulated_agents(scenario)]
        self._launched, self._emulated = scenario, emulated
        self._announce = announce
        self._out: set[str] = set()  # of the run
        self._since = 0.0  # when the state was entered
        self._homing: Homing | None = None
        self._jog: _Jog | None = None
        self._steered_at = -math.inf
        self._step_number = 0

    @property
    def jogging(self) -> str:
        """The name of the robot that is being jogged, or an empty string."""
        return self._jog.robot.name if self._jog else ''

    @property
    def away(self) -> list[str]:
        """The tracked robots that are not where the run began."""
        poses = ((name, self.robots[name].pose) for name in self.homes)
        return [name for name, pose in poses if not (pose and is_at(pose, self.homes[name]))]

    def configure(self, scenario: Scenario) -> None:
        """Take up a changed scenario."""
        self.scenario = scenario
        for part in filter(None, (self.gate, self.estimator, *self._drivers.values())):
            part.configure(scenario)

    def ignored_keys(self) -> dict[str, str]:
        """Return each scenario key that these robots cannot follow, with the reason."""
        tracked = self.robots[GOAL].pose is not None
        return ignored_keys(
            self.roster, self._launched, emulated=self._emulated, goal_is_tracked=tracked
        )

    def poll(self, now: float) -> None:
        """Read from the robots and the tracker, check everything, and send what is due."""
        for connection in self.connections:
            connection.read(now)
        self.gate.read_poses(now)
        step_is_over = now - self._steered_at >= self.scenario.units.step
        if self.state in (BridgeState.ARMED, BridgeState.RETURNING):
            simulated = self._simulated if step_is_over else []
            self._watch([*self._real, self.robots[GOAL], *simulated], now)
        if self._jog and (now >= self._jog.until or _driver_problem(self._jog.robot, now)):
            self._jog = None
        if step_is_over:
            self._steer(now)
        self._act(now)
        for connection in self.connections:
            connection.transmit(now)

    def keep_still(self, now: float) -> None:
        """Repeat a stop to every robot. A part that fails must not keep it from the others."""
        for connection in self.connections:
            with contextlib.suppress(Exception):
                connection.read(now)
            for driver in connection.drivers.values():
                with contextlib.suppress(Exception):
                    driver.send(AT_REST, now, now)
            with contextlib.suppress(Exception):
                connection.transmit(now)

    def drive_simulated(self, now: float) -> None:
        """Settle the velocities of the simulated agents, which are needed only once a step."""
        for robot in self._simulated:
            self.gate.drive(robot, now, allowed=self.may_move(robot))

    def command(self, name: str, velocity: Velocity, age: float, now: float) -> None:
        """Take an agent's answer to the percept that left `age` seconds ago."""
        if self.state is not BridgeState.ARMED or not 0 <= age <= now - self._since:
            return
        robot = self.robots[name]
        robot.answer_delay = age if age > MAX_COMMAND_AGE else 0.0
        if not robot.answer_delay:
            self.gate.want(robot, velocity, now - max(age - PROMPT_ANSWER, 0))

    def hold(self, now: float) -> None:
        """Neither obey the agents nor blame them for their silence, up to this instant."""
        self._since = now

    def problem(self, robot: Robot, now: float, *, patient: bool = False) -> str:
        """Say what keeps a robot out of a run, or return an empty string.

        If `patient`, as during a run, a bad pose or a restarted radio gets time to recover.
        """
        if robot.driver is None:
            return ''
        return (
            robot.driver.problem(now)
            or robot.driver.run_problem(arming=not patient)
            or self.gate.pose_problem(robot, now, patient=patient)
        )

    def unfit(self, now: float) -> str:
        """List the robots' problems, each on a line of its own."""
        problems = ((name, self.problem(robot, now)) for name, robot in self.robots.items())
        return ''.join(f'\n  {name}: {problem}' for name, problem in problems if problem)

    def warnings(self) -> str:
        """List what `doctor` would warn of, each on a line of its own."""
        warnings = [each for c in self.connections for each in c.warnings()]
        for name, robot in self.robots.items():
            warnings += [(name, text) for text in robot.driver.warnings()] if robot.driver else []
            warnings += [(name, rate_warning(robot.monitor.rate))] if robot.monitor else []
        for robot in self._real:
            texts = limit_warnings(self.roster, self.scenario, robot.name)
            warnings += [(robot.name, text) for text in texts]
        return ''.join(f'\n  warning: {name}: {text}' for name, text in warnings if text)

    def step_is_due(self, now: float) -> bool:
        """Return true once in each step of the scenario, armed or not."""
        number = math.floor(now / self.scenario.units.step)
        due, self._step_number = number != self._step_number, number
        return due

    def may_move(self, robot: Robot) -> bool:
        if self.state is BridgeState.RETURNING:
            return robot.name in self.homes and not robot.fault
        return self.state is BridgeState.ARMED and robot.name != GOAL and not robot.fault

    def arm(self, now: float) -> str:
        """Start a run if every robot is fit, or go on with one with those that are."""
        if self.state is not BridgeState.ARMED:
            self.require_disarmed()
        problems = {name: self.problem(robot, now) for name, robot in self.robots.items()}
        unfit = self.unfit(now)
        if unfit and not (self.run_begun and self._any_fit(problems)):
            raise RefusedError(f'not armed:{unfit}')
        if not self.run_begun:
            self._begin_run(now)
        elif self.state is not BridgeState.ARMED:
            self._note(events.RESUME)
        for robot in self.robots.values():
            self._set_fault(robot, problems[robot.name])
        self._jog = None
        self._act(now)  # so that no jog lasts into the run
        self._enter(
            BridgeState.ARMED, 'a run is under way' if self.gate.has_fence else NO_FENCE, now
        )
        return f'armed: {self.reason}' + (LEFT_OUT + unfit if unfit else '')

    def arm_when_ready(self, now: float) -> bool:
        """Stand in for the operator of emulated robots. Tell whether the run has begun."""
        is_due = self.disarmed_itself or not self.run_begun
        if self.state is BridgeState.DISARMED and is_due and self.get_ready(now):
            self.arm(now)
        return self.run_begun

    def get_ready(self, now: float) -> bool:
        """Zero the headings of emulated robots before a run. Tell whether they can be armed."""
        for driver in () if self.run_begun else self._drivers.values():
            if (status := driver.status(now)).imu_ready and not status.heading_zeroed:
                driver.zero_heading()
        return now - self._since > _SETTING_OUT and not self.unfit(now)

    def disarm(self, now: float, reason: str = 'disarmed by the operator') -> str:
        if self.state is BridgeState.ARMED:
            self._note(events.PAUSE, reason)
        if self.state is not BridgeState.STOPPED:
            self._halt(BridgeState.DISARMED, reason, now)
        return f'{self.state.value}: {self.reason}'

    def stop(self, now: float, reason: str = 'emergency stop') -> str:
        """Stop everything, until `clear` is called."""
        if self.state is not BridgeState.STOPPED:
            self._note(events.EMERGENCY_STOP, reason)
        self._halt(BridgeState.STOPPED, reason, now)
        return 'stopped; nothing moves until the stop is cleared'

    def clear(self, now: float) -> str:
        if self.state is not BridgeState.STOPPED:
            return 'there was no stop to clear'
        self._enter(BridgeState.DISARMED, 'the stop was cleared; waiting to be armed', now)
        return self.reason

    def zero_headings(self, now: float) -> str:
        """Take the way that each robot with an IMU faces as the x axis."""
        self.require_disarmed()
        statuses = {name: driver.status(now) for name, driver in self._drivers.items()}
        imus = {
            name: s.linked and s.imu_ready
            for name, s in statuses.items()
            if s.imu_ready is not None
        }
        if not_ready := [name for name, ready in imus.items() if not ready]:
            raise RefusedError(f'not zeroed: no heading yet from {", ".join(not_ready)}')
        for name in imus:
            self._drivers[name].zero_heading()
        return f'zeroing the headings of {len(imus)} robots'

    def jog(self, name: str, velocity: Velocity, seconds: float, now: float) -> str:
        """Move one robot briefly. The operator is watching it, so it may go without a pose."""
        self.require_disarmed()
        real = [robot.name for robot in self._real]
        if name not in real:
            raise RefusedError(f'there is no robot {name!r}; {suggest(name, real)}')
        if not (0 < seconds <= MAX_JOG and all(map(math.isfinite, velocity))):
            raise RefusedError(f'a jog needs finite speeds, and lasts up to {MAX_JOG:g} s')
        robot = self.robots[name]
        if problem := _driver_problem(robot, now):
            raise RefusedError(f'{name}: {problem}')
        self.gate.trust_again(robot)  # the jog shows whether the pose follows now
        unfenced = not self.gate.can_hold(robot, now)
        self._jog = _Jog(robot, velocity, now + seconds, unfenced)
        self._note(events.JOG, name)
        self._steer(now)
        warning = '; the fence cannot hold it' if unfenced and robot.monitor else ''
        return f'jogging {name} for {seconds:g} s{warning}'

    def return_to_start(self, now: float) -> str:
        """Drive the robots back to where they stood when the last run was first armed."""
        self.require_disarmed()
        if self.roster.tracking is None:
            raise RefusedError('returning needs motion capture or a camera; carry the robots back')
        if not self.homes:
            raise RefusedError('no run has been armed yet, so there is no start to return to')
        for robot in self.robots.values():
            robot.fault = ''
        radii = {n: robot_limits(self.roster, n, self.scenario.radius).radius for n in self.homes}
        floor = Fence(self.roster, self.scenario).inside.difference(arena_of(self.scenario).solids)
        self._homing = Homing(self.homes, radii, floor)
        self._note(events.RETURN)
        self._enter(BridgeState.RETURNING, 'driving back to the start', now)
        return self.reason

    def next_run(self, now: float) -> None:
        """End this run. The next begins when it is armed."""
        self.disarm(now, 'waiting for the next run to be armed')
        self.run_begun, self.events = False, []
        for robot in self._real:
            robot.allowed_at = -math.inf  # so that it may be carried to the next start at once
        if self.estimator:
            self.estimator.restart(self.scenario)

    def _begin_run(self, now: float) -> None:
        self.run_begun, self._out = True, set()
        poses = {robot.name: robot.pose for robot in self._real if robot.pose}
        for name, pose in poses.items():
            if name not in self.homes or not is_at(pose, self.homes[name], _SAME_START):
                self.homes[name] = pose
        for robot in self.robots.values():
            robot.pauses -= robot.false_stops(now)
        if self.estimator:
            for name, pose in poses.items():
                self.estimator.place(name, pose.position, now)

    def _note(self, kind: str, detail: str = '') -> None:
        if self.run_begun:
            self.events.append((kind, detail))

    def _set_fault(self, robot: Robot, fault: str) -> None:
        """Take a robot out of the run, or with no fault, back in."""
        robot.fault = fault
        if fault and robot.name not in self._out:
            self._out.add(robot.name)
            self._note(events.ROBOT_OUT, f'{robot.name}: {fault}')
        elif not fault and robot.name in self._out:
            self._out.remove(robot.name)
            self._note(events.ROBOT_BACK, robot.name)

    def _any_fit(self, problems: dict[str, str]) -> bool:
        return any(not problems[robot.name] for robot in self._real)

    def require_disarmed(self) -> None:
        if self.state is BridgeState.STOPPED:
            raise RefusedError('the emergency stop is latched; run sheepdog robots clear')
        if self.state is not BridgeState.DISARMED:
            raise RefusedError(f'the robots are {self.state.value}; run sheepdog robots disarm')

    def _enter(self, state: BridgeState, reason: str, now: float) -> None:
        self.state, self.reason, self._since, self._jog = state, reason, now, None
        self.disarmed_itself, self.gate.parking = False, state is BridgeState.RETURNING
        self._announce(f'{state.value}: {reason}')

    def _halt(self, state: BridgeState, reason: str, now: float) -> None:
        for driver in self._drivers.values():
            driver.stop(now)
        self._enter(state, reason, now)
        self._act(now)

    def _watch(self, robots: list[Robot], now: float) -> None:
        armed = self.state is BridgeState.ARMED
        if lost := [text for each in self.connections if (text := each.problem())]:
            self.disarm(now, lost[0])
            self.disarmed_itself = armed
            return
        for robot in (robot for robot in robots if not robot.fault):
            if armed:
                problem = self.problem(robot, now, patient=True)
                self._set_fault(robot, problem or self._agent_problem(robot, now))
            else:
                robot.fault = _driver_problem(robot, now) or self.gate.pose_problem(
                    robot, now, patient=True, leeway=RETURN_LEEWAY
                )
            if robot.fault:
                self._announce(f'{robot.name} is out: {robot.fault}')
        if all(robot.fault for robot in self._real):
            causes = dict.fromkeys(robot.fault for robot in self._real)
            self.disarm(now, f'{ALL_OUT}, because {", or ".join(list(causes)[:2])}')
            # Arming cannot tell whether a dead agent is back, so it would only fail again.
            self.disarmed_itself = armed and not any(map(is_agents_fault, causes))

    def _agent_problem(self, robot: Robot, now: float) -> str:
        silence = now - max(robot.commanded_at, self._since)
        if silence <= LOST_AFTER or robot.name not in self.commanded:
            return ''
        if not robot.answer_delay:
            return SILENT_AGENT
        return (
            f'its agent answers after {robot.answer_delay:.2f} s, and the limit is '
            f'{MAX_COMMAND_AGE:g} s: make its rule faster, or launch with processes:=each'
        )

    def _steer(self, now: float) -> None:
        """Give the commands that no agent gives, as often as an agent would."""
        self._steered_at = now
        if self._jog:
            self.gate.want(self._jog.robot, self._jog.velocity, now)
        if self.state is BridgeState.RETURNING and self._homing:
            self._steer_home(self._homing, now)

    def _steer_home(self, homing: Homing, now: float) -> None:
        poses = {robot.name: robot.pose for robot in self._real if robot.pose}
        velocities = {robot.name: robot.velocity for robot in self._real if self.may_move(robot)}
        commands = homing.steer(poses, velocities, now)
        for name in velocities:
            self.gate.want(self.robots[name], commands.get(name, AT_REST), now)
        if homing.is_done:
            faults = dict.fromkeys(sorted(homing.stranded), NO_WAY)
            faults |= {robot.name: robot.fault for robot in self._real if robot.fault}
            self.disarm(now, HOME + ''.join(f'{BUT_NOT} {n}: {why}' for n, why in faults.items()))

    def _act(self, now: float) -> None:
        for robot in self._real:
            jog = self._jog if self._jog and self._jog.robot is robot else None
            allowed = jog is not None or self.may_move(robot)
            if isinstance(robot.driver, OnBoardDriver):
                self._order(robot, robot.driver, self._task(jog) if allowed else STAND, now)
                continue
            self.gate.drive(robot, now, allowed=allowed, unfenced=bool(jog and jog.unfenced))
            if self.estimator:
                self.estimator.note_velocity(robot.name, robot.velocity, now)

    def _task(self, jog: _Jog | None) -> int:
        if self.state is BridgeState.ARMED:
            return HERD if self.is_stepping else STAND
        return JOG if jog else RETURN

    def _order(self, robot: Robot, driver: OnBoardDriver, task: int, now: float) -> None:
        """Tell a robot that has its own gate what it may do, and note what it has done."""
        if task == STAND or now >= robot.commanded_at + COMMAND_LIFETIME:
            robot.wanted = AT_REST
        driver.order(task, robot.wanted, now)
        report = driver.report
        robot.velocity, robot.waits_for = report.velocity, report.waits_for if task else ''
        if task and report.slowed_by:
            speeds = report.wanted_speed, report.allowed_speed
            robot.note_intervention(Intervention(report.slowed_by, *speeds))


def is_agents_fault(fault: str) -> bool:
    """Tell whether a fault is one that no check of the robot can find, or find mended."""
    return fault.startswith('its agent ')


def _driver_problem(robot: Robot, now: float) -> str:
    return robot.driver.problem(now) if robot.driver else ''
