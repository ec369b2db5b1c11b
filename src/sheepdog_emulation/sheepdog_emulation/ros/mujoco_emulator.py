"""Robots in MuJoCo take cmd_vel on their topics, and the webcam publishes its pictures."""

import array
import runpy
from functools import partial
from typing import Any

import cv2
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState, Image, LaserScan

from hw_bridge.drivers.cmd_vel import battery_topic
from hw_bridge.motion import Velocity
from hw_bridge.roster import Roster
from sheepdog_core.files.shipped import data_directory
from sheepdog_core.scenario import Scenario
from sheepdog_core.wording import listed
from sheepdog_emulation.mujoco_robots.lidar import BEAMS, LONGEST, PERIOD, SHORTEST
from sheepdog_emulation.mujoco_robots.room import MujocoRoom
from sheepdog_emulation.mujoco_robots.webcam import Shot
from sheepdog_emulation.mujoco_robots.wifi import DEPTH
from sheepdog_emulation.ros.emulator import Emulator, tell
from sheepdog_ros.runtime.conversions import stamp_of
from sheepdog_ros.runtime.lidar import laser_scan
from sheepdog_ros.runtime.odometry import turned_by
from sheepdog_ros.runtime.process import NodeProcess, take_messages

LINGER = 1.0  # seconds for which moving robots outlive the launch; Ctrl-C allows 1.5


class MujocoEmulator(Emulator):
    room: MujocoRoom

    def __init__(self, node: Node, roster: Roster, scenario: Scenario, files: list[str]) -> None:
        cv2.setNumThreads(1)  # the tracker needs the other cores more
        self.room, self._commanded_at = MujocoRoom(roster, scenario), 0.0
        if roster.camera:
            self._images = node.create_publisher(Image, str(roster.camera.source), 1)
        self._on_board: dict[str, Any] = {}
        for name in self.room.wifi:
            self._connect(node, name)
        self._command_subscriptions = list(node.subscriptions)
        self.room.on_board = self._pass_on
        self._sensors = {
            name: (
                node.create_publisher(LaserScan, roster.robots[name].scan, qos_profile_sensor_data),
                node.create_publisher(Odometry, roster.robots[name].odom, DEPTH),
            )
            for name in self.room.sensors
        }
        super().__init__(node, self.room, files)

    def after_tick(self) -> None:
        if self._until_tick() <= 0:
            self._take_commands()
        for name, (scans, poses) in self._sensors.items():
            sensors = self.room.sensors[name]
            if sensors.odometry:
                message = Odometry(header=self._header(f'{name}/odom'))
                message.child_frame_id, pose = f'{name}/base_footprint', message.pose.pose
                at, heading = sensors.odometry
                pose.position.x, pose.position.y = at.real, at.imag
                pose.orientation = turned_by(heading)
                poses.publish(message)
            if sensors.scan is not None:
                scan = laser_scan(
                    self._header(f'{name}/base_scan'), sensors.scan, SHORTEST, LONGEST
                )
                scan.time_increment = PERIOD / BEAMS
                scans.publish(scan)

    def catch_up(self) -> None:
        """A busy computer loses pictures, but the robots go on."""
        self._take_commands()
        super().catch_up()
        if self.room.webcam and (shot := self.room.webcam.poll(self.room.now)):
            self._publish_picture(shot)

    def finish(self, process: NodeProcess) -> None:
        """Real robots do not end with the launch, so show what these do without it."""
        end = self.room.now + LINGER
        if not self._moving():
            return
        while (moving := self._moving()) and self.room.now < end:
            process.spin_once(self.poll())
        silence = f'{self.room.now - self._commanded_at:.2f} s after the last command'
        tell(f'{listed(moving)} still drove {silence}' if moving else f'all stood still {silence}')

    def _take_commands(self) -> None:
        """Spinning takes one message a round, so commands would wait while the room is behind."""
        for subscription in self._command_subscriptions:
            for message, _ in take_messages(subscription):
                subscription.callback(message)

    def _moving(self) -> list[str]:
        return [name for name in self.room.physics.moving() if name in self.room.wifi]

    def _connect(self, node: Node, name: str) -> None:
        """Behind the Wi-Fi, the motors and the watchdog share a topic, as they do on a robot."""
        roster = self.room.roster
        entry, topic = roster.robots[name], f'emulator/{name}/on_board/cmd_vel'
        kind = TwistStamped if entry.message == 'twist_stamped' else Twist
        node.create_subscription(kind, entry.cmd_vel, partial(self._on_command, name), DEPTH)
        node.create_subscription(
            Twist, topic, lambda twist: self.room.drive(name, _velocity(twist)), DEPTH
        )
        self._on_board[name] = node.create_publisher(Twist, topic, DEPTH)
        if robot_type := roster.type_of(name):
            _add_battery(node, self.room, name, robot_type.low_battery)
        if roster.emulation.watchdog:
            shipped = runpy.run_path(str(data_directory('firmware') / 'cmd_vel_watchdog.py'))
            shipped['Watchdog'](node, topic, stamped=False)

    def _on_command(self, name: str, message: Twist | TwistStamped) -> None:
        self._commanded_at = self.clock.now()
        self.room.wifi[name].send(_velocity(getattr(message, 'twist', message)), self._commanded_at)

    def _pass_on(self, name: str, command: Velocity) -> None:
        twist = Twist()
        twist.linear.x, twist.angular.z = command
        self._on_board[name].publish(twist)

    def _publish_picture(self, shot: Shot) -> None:
        height, width = shot.picture.shape
        image = Image(height=height, width=width, step=width, encoding='mono8')
        image.header.stamp, image.header.frame_id = stamp_of(self.clock.stamp(shot.time)), 'camera'
        image.data = array.array('B', shot.picture.tobytes())
        self._images.publish(image)


def _add_battery(node: Node, room: MujocoRoom, name: str, low_volts: float) -> None:
    def charge(is_full: bool) -> None:
        state.voltage = low_volts * (1.1 if is_full else 0.98)

    state, room.switches[f'{name}/battery'] = BatteryState(present=True), charge
    charge(True)
    publisher = node.create_publisher(BatteryState, battery_topic(room.roster.robots[name]), 1)
    node.create_timer(1.0, lambda: publisher.publish(state))


def _velocity(twist: Twist) -> Velocity:
    return Velocity(twist.linear.x, twist.angular.z)
