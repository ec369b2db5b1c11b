"""The driver of a robot that runs ROS itself, and takes velocities on a topic."""

import math
import os
import re
from pathlib import Path
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState

from hw_bridge.drivers.driver import Connection, DriverStatus, RepeatingDriver
from hw_bridge.motion import Velocity
from hw_bridge.roster import Entry, RobotType, Roster
from sheepdog_core.errors import InputError
from sheepdog_core.scenario import Scenario
from sheepdog_ros.graph.topics import COMMAND

_GRAPH_PERIOD = 0.2  # seconds between two looks at who listens
_MESSAGES = {'geometry_msgs/msg/Twist': 'twist', 'geometry_msgs/msg/TwistStamped': 'twist_stamped'}
# These nodes listen to any topic, and have no wheels.
_OBSERVER = re.compile(r'recorder|rosbag2_recorder|_ros2cli_.*|rviz.*|rqt_.*|foxglove_bridge')
_WATCHDOG = 'cmd_vel_watchdog'
UNTESTED = (
    'it may drive on if our commands cease: pass the stop test of sheepdog doctor --move, with '
    'firmware/cmd_vel_watchdog.py on the robot if it has no timeout of its own'
)
HUMBLE = (
    'its driver gives no type hash, so it runs ROS 2 Humble or older, whose nodes a newer ROS on '
    'the same domain can crash: upgrade it to Iron or newer'
)
_CYCLONE = bytes([0x01, 0x10])  # the DDS vendor's number, with which a GUID begins
CYCLONE = (  # ros2/rmw_cyclonedds#483
    'it uses Cyclone DDS, whose nodes lose each other when the Wi-Fi drops, so its watchdog could '
    'not stop it: start its driver and the watchdog with RMW_IMPLEMENTATION=rmw_fastrtps_cpp'
)


def connect(roster: Roster, _: Scenario, node: Node) -> Connection:
    robots = {name: entry for name, entry in roster.robots.items() if entry.cmd_vel}
    return Connection(
        {name: CmdVelDriver(node, robots[name], roster.type_of(name)) for name in robots}
    )


def battery_topic(entry: Entry) -> str:
    return f'{str(entry.cmd_vel).rpartition("/")[0]}/battery_state'


def refuse_bypass(node: Node, roster: Roster, scenario: Scenario) -> None:
    """A namespace or a remap could give a robot's topic the name of an agent's."""
    agents = {node.resolve_topic_name(f'{name}/{COMMAND}'): name for name in scenario.agent_names}
    for name, entry in roster.robots.items():
        if entry.cmd_vel and (topic := node.resolve_topic_name(entry.cmd_vel)) in agents:
            raise InputError(
                f'robots.{name}.cmd_vel: {topic} is also the topic of the agent {agents[topic]}, '
                "which bypasses the safety checks; remap the robot's"
            )


class CmdVelDriver(RepeatingDriver):
    def __init__(self, node: Node, entry: Entry, robot_type: RobotType | None = None) -> None:
        super().__init__(lambda velocity, _: self.publish(velocity))
        self._entry, self._robot_type = entry, robot_type
        self._node, self._topic, self._message = node, str(entry.cmd_vel), entry.message
        kind = TwistStamped if entry.message == 'twist_stamped' else Twist
        self._publisher = node.create_publisher(kind, entry.cmd_vel, 1)
        self._volts = math.nan
        node.create_subscription(
            BatteryState, battery_topic(entry), self._on_battery, qos_profile_sensor_data
        )
        self._checked_at = -math.inf
        self._problem = ''
        self._listeners: dict[str, Any] = {}  # the subscription of each node that is no observer
        # It names the nodes that listened when the robot passed its stop test, one on each line.
        self._record = record = _stop_test_file(node.context.get_domain_id(), self._topic)
        self._tested_with = set(
            record.read_text(errors='replace').split() if record.is_file() else ()
        )

    def publish(self, velocity: Velocity) -> None:
        message = TwistStamped()
        # ros2_control drops a command that is old by the robot's clock, but takes zero for now.
        if self._entry.stamp_commands:
            message.header.stamp = self._node.get_clock().now().to_msg()
        message.header.frame_id = 'base_link'
        message.twist.linear.x, message.twist.angular.z = map(float, velocity)
        self._publisher.publish(message if self._message == 'twist_stamped' else message.twist)

    def problem(self, now: float) -> str:
        return self.link_problem(now) or self.stop_problem()

    def run_problem(self, *, arming: bool) -> str:
        """The limit leaves enough for a run, so a battery that sags does not end one."""
        is_low = arming and self._robot_type and 0 < self._volts < self._robot_type.low_battery
        return f'its battery is low ({self._volts:.1f} V): change or charge it' if is_low else ''

    def status(self, now: float) -> DriverStatus:
        return DriverStatus(linked=not self.link_problem(now), battery=self._volts)

    def link_problem(self, now: float) -> str:
        """Say why commands cannot reach the robot, or return an empty string."""
        if now - self._checked_at >= _GRAPH_PERIOD:
            self._checked_at, self._problem = now, self._listener_problem()
        return self._problem

    def stop_problem(self) -> str:
        """Say why the robot might drive on if our commands ceased, or return an empty string."""
        stops = self._entry.stops_by_itself
        if stops or (stops is None and self._robot_type and self._robot_type.stops_by_itself):
            return ''
        listeners = self._listeners.values()
        if any(each.node_name == _WATCHDOG for each in listeners) and any(
            bytes(each.endpoint_gid[:2]) == _CYCLONE for each in listeners
        ):
            return CYCLONE
        if missing := sorted(self._tested_with - self._listeners.keys()):
            fix = 'start it, or pass sheepdog doctor --move again'
            return f'{missing[0]} ran during its stop test, and does not run now: {fix}'
        return '' if self._tested_with else UNTESTED

    def note_stop_test(self, *, passed: bool) -> None:
        self._listener_problem()
        self._tested_with = set(self._listeners if passed else ())
        try:
            self._record.parent.mkdir(parents=True, exist_ok=True)
            self._record.write_text(''.join(f'{node}\n' for node in sorted(self._tested_with)))
        except OSError as error:
            raise InputError(f'{self._record}: cannot be written: {error.strerror}') from None

    def warnings(self) -> list[str]:
        # Type hashes came with Iron.
        is_old = any(each.topic_type_hash.version < 1 for each in self._listeners.values())
        return [HUMBLE] if is_old else []

    def _on_battery(self, state: BatteryState) -> None:
        self._volts = state.voltage  # A TurtleBot3's `percentage` is not on the message's scale.

    def _listener_problem(self) -> str:
        taken: dict[str, set[str]] = {}
        self._listeners = {}
        for listener in self._node.get_subscriptions_info_by_topic(self._topic):
            if _OBSERVER.fullmatch(listener.node_name):
                continue
            name = f'{listener.node_namespace.rstrip("/")}/{listener.node_name}'
            message = _MESSAGES.get(listener.topic_type, listener.topic_type)
            if message == self._message:
                self._listeners[name] = listener
            if listener.node_name != _WATCHDOG:
                taken.setdefault(name, set()).add(message)
        if wrong := [min(each) for each in taken.values() if self._message not in each]:
            fix = f'set message: {wrong[0]}' if wrong[0] in _MESSAGES.values() else 'check cmd_vel'
            return f'it takes {wrong[0]} on {self._topic}, not {self._message}: {fix} in the roster'
        if taken and self._publisher.get_subscription_count():
            return ''
        fix = "start the robot's driver, and check the roster's cmd_vel and message"
        return f'nothing takes {self._message} on {self._topic}: {fix}'


def _stop_test_file(domain: int, topic: str) -> Path:
    state = Path(os.environ.get('XDG_STATE_HOME') or Path.home() / '.local/state')
    return state / 'sheepdog/stop_tests' / f'{domain}{topic.replace("/", ".")}.txt'
