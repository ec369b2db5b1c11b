"""A robot's own node: scans, odometry and orders in, and percepts, commands and reports out."""

import time
from collections import deque
from collections.abc import Callable
from typing import Protocol

import numpy as np
from geometry_msgs.msg import TwistStamped

from hw_bridge import topics as bridge_topics
from hw_bridge.advice import tell
from hw_bridge.assignment import check_assignment
from hw_bridge.clock import Clock
from hw_bridge.drivers.cmd_vel import CmdVelDriver, refuse_bypass
from hw_bridge.drivers.driver import SHUTDOWN_SECONDS
from hw_bridge.motion import AT_REST, Velocity
from hw_bridge.on_board import POLL_PERIOD, OnBoard
from hw_bridge.ros.lidar_topics import LidarTopics
from hw_bridge.ros.station import LINK, order_in, report_message
from hw_bridge.roster import load_roster
from sheepdog_core.agents.percepts import Percepts
from sheepdog_core.arrays import Complexes, Floats
from sheepdog_core.herd import Herd, Verdict
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.schema import SENSOR
from sheepdog_msgs.msg import LidarView, Order, Percept, Report, TaskState
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.messages import herd_from_message, nanoseconds, radio_in
from sheepdog_ros.graph.task_states import WithTask
from sheepdog_ros.runtime.conversions import fill_percepts, stamp_of, task_message
from sheepdog_ros.runtime.lidar import lidar_view
from sheepdog_ros.runtime.process import NodeProcess
from sheepdog_ros.runtime.qos import LOGGED, NEWEST, STEPPED
from sheepdog_ros.runtime.scenario_feed import PerRun, ScenarioFeed

_VIEW_PERIOD = 0.3  # seconds, while it takes no steps
_PERCEPTS_KEPT = 32


class Senses(Protocol):
    """What makes a percept. This package may not import the simulator, which has the sensors."""

    def configure(self, scenario: Scenario) -> None: ...
    def sense_one(self, body: int, found: Complexes, herd: Herd, radio: Floats) -> Percepts: ...


class OnBoardNode:
    def __init__(self, process: NodeProcess, make_senses: Callable[[Scenario], Senses]) -> None:
        options, self._clock = process.arguments, Clock()
        self._name, self._has_rule = options.name, not options.external
        self._roster = roster = load_roster(options.robots)
        self.node = node = process.node(f'{self._name}_on_board', robots=True)
        driver = CmdVelDriver(node, roster.robots[self._name], roster.type_of(self._name))
        self._parts = driver, LidarTopics(node, roster, self._name, self._clock.now)
        self._senses = PerRun(make_senses)
        self._robot: OnBoard | None = None
        self._polled_at = self._shown_at = 0.0
        self._asked: deque[tuple[int, float]] = deque(maxlen=_PERCEPTS_KEPT)  # stamps and times

        def own(topic: str) -> str:
            return f'{self._name}/{topic}'

        self._percept = Percept()
        self._percept.header.frame_id = topics.body_frame(self._name, process.namespace)
        self._percepts = node.create_publisher(Percept, own(topics.PERCEPT), STEPPED)
        self._tasks = node.create_publisher(TaskState, own(topics.DOG_TASK), LOGGED)
        self._views = node.create_publisher(LidarView, own(topics.LIDAR_VIEW), STEPPED)
        self._reports = node.create_publisher(Report, own(bridge_topics.REPORT), LINK)
        feed = ScenarioFeed(node, process.namespace, plugins=[SENSOR], files=options.plugin)
        node.create_subscription(Order, own(bridge_topics.ORDER), feed.paired(self._on_order), LINK)
        if self._has_rule:
            node.create_subscription(TwistStamped, own(topics.COMMAND), self._on_command, NEWEST)

    def poll(self) -> float:
        now, robot = self._clock.now(), self._robot
        if robot is None or (left := self._polled_at + POLL_PERIOD - now) > 0:
            return left if robot else POLL_PERIOD
        self._polled_at = now
        robot.poll(now)
        if report := robot.report(now):
            self._reports.publish(report_message(report))
        if herd := robot.next_state(now):
            self._sense(robot, herd, now)
        if herd or now - self._shown_at > _VIEW_PERIOD:
            self._shown_at = now
            self._views.publish(lidar_view(self._percept.header, *robot.seen(now)))
        return POLL_PERIOD

    def shut_down(self) -> None:
        """Stop the robot, before anything else is shut down."""
        end = self._clock.now() + SHUTDOWN_SECONDS
        while (now := self._clock.now()) < end:
            self._parts[0].send(AT_REST, now, now)
            time.sleep(POLL_PERIOD)

    def _on_order(self, message: Order, scenario: Scenario) -> None:
        if self._robot is None:
            check_assignment(self._roster, scenario)
            refuse_bypass(self.node, self._roster, scenario)
            self._robot = OnBoard(
                self._roster, scenario, self._name, self._parts, tell, has_rule=self._has_rule
            )
            self._order = message
        if message.station != self._order.station:
            return
        if message.herd.run != self._order.herd.run:
            self._robot.begin_run(scenario)
        elif scenario is not self._robot.scenario:
            self._robot.configure(scenario)
        if message.task != self._order.task:
            self._polled_at = 0.0  # a stop must not wait
        self._order = message
        herd = herd_from_message(WithTask(message.herd, (message.stage, Verdict.UNMET)))
        self._robot.follow(order_in(message), herd)

    def _sense(self, robot: OnBoard, herd: Herd, now: float) -> None:
        state, percept = self._order.herd, self._percept
        senses = self._senses.at(state.run, robot.scenario)
        sensed = senses.sense_one(robot.body, robot.seen(now)[1], herd, radio_in(state))
        fill_percepts([percept], sensed, np.zeros(1, np.int64))
        # Viewers and bags pair it with the station's state, by the stamp. No two may be the same.
        stamp = max(nanoseconds(state.header.stamp), nanoseconds(percept.header.stamp) + 1)
        percept.header.stamp, percept.run, percept.revision = (
            stamp_of(stamp),
            state.run,
            state.revision,
        )
        self._asked.append((stamp, now))
        if robot.scenario.goal.is_judged:
            self._tasks.publish(task_message(percept, sensed.agents[0].stage))
        self._percepts.publish(percept)

    def _on_command(self, message: TwistStamped) -> None:
        now, twist = self._clock.now(), message.twist
        asked_at = dict(self._asked).get(nanoseconds(message.header.stamp))
        if self._robot and asked_at is not None:
            self._robot.obey(Velocity(twist.linear.x, twist.angular.z), now - asked_at, now)
            self._polled_at = 0.0
