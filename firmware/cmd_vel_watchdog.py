#!/usr/bin/env python3
"""Stop a robot when its velocity commands cease. Run this file on the robot itself.

A TurtleBot3 keeps its last command for ever, so it drives on if the Wi-Fi or the host fails. This
node listens to the robot's cmd_vel topic, and publishes a stop there when the commands cease. It
needs only rclpy and geometry_msgs. No physical robot has run it.
"""

import argparse
import contextlib
import math
import sys
import time

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.utilities import remove_ros_args

TIMEOUT = 0.25  # seconds; it leaves time to brake within 0.6 s
_PERIOD = 0.02
_REPEAT_FOR = 0.5  # seconds for which the stop is repeated, in case the driver misses one


class Watchdog:
    def __init__(self, node: Node, topic: str, stamped: bool, timeout: float = TIMEOUT) -> None:
        self._kind, self._timeout = TwistStamped if stamped else Twist, timeout
        self._moved_at = -math.inf
        # A best-effort subscription hears every publisher, and a reliable publisher reaches all.
        node.create_subscription(self._kind, topic, self._on_command, qos_profile_sensor_data)
        self._publisher = node.create_publisher(self._kind, topic, 1)
        node.create_timer(_PERIOD, self._check)

    def _on_command(self, message: Twist | TwistStamped) -> None:
        # Stamps are not used, since the host's clock may differ from the robot's.
        if getattr(message, 'twist', message) != Twist():
            self._moved_at = time.monotonic()

    def _check(self) -> None:
        if 0 <= time.monotonic() - self._moved_at - self._timeout < _REPEAT_FOR:
            self._publisher.publish(self._kind())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('topic', help="the robot's cmd_vel topic, such as /dog/cmd_vel")
    parser.add_argument('--twist', action='store_true', help='it takes Twist, not TwistStamped')
    parser.add_argument('--timeout', type=float, default=TIMEOUT, help='in s (default: 0.25)')
    arguments = parser.parse_args(remove_ros_args(sys.argv)[1:])
    if not 0.1 <= arguments.timeout <= 2:
        parser.error('--timeout must be from 0.1 to 2')
    rclpy.init()
    try:
        namespace = arguments.topic.rpartition('/')[0]
        node = rclpy.create_node('cmd_vel_watchdog', namespace=namespace)
        Watchdog(node, '/' + arguments.topic.lstrip('/'), not arguments.twist, arguments.timeout)
    except rclpy.exceptions.NameValidationException:
        parser.error(f'{arguments.topic!r} is not a topic; write it like /dog/cmd_vel')
    print(f'watching {arguments.topic}', flush=True)
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == '__main__':
    main()
