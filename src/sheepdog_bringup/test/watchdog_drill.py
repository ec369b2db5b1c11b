"""The two ends of a lossy link to some TurtleBot3s. It knows nothing of sheepdog.

`robots N` runs N drivers that subscribe as turtlebot3_node does, and keep their last command.
`host N TRIES` drives them, loses 70% of the packets for 0.2 s, and then cuts the link `cable`.
Each prints lines of JSON, with times by the monotonic clock that network namespaces share.
"""

import json
import subprocess
import sys
import time

import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.duration import Duration

DEAD_FOR = 1.0  # seconds
# A packet that is dropped on its way out fails to send, so the loss is at the robots' end.
RULES = """
add table netdev loss
delete table netdev loss
table netdev loss {
    chain input {
        type filter hook ingress device cable priority 0;
        %s
    }
}
"""


def say(*values):
    print(json.dumps(values), flush=True)


def robots(node, count):
    speeds, unheard = [0.0] * count, set(range(count))

    def on_command(number, speed):
        if unheard == {number}:
            print('every watchdog is heard', flush=True)
        unheard.discard(number)
        if speed != speeds[number]:
            speeds[number] = speed
            say(number, time.monotonic(), speed)

    for number in range(count):
        node.create_subscription(
            TwistStamped,
            f'/robot_{number}/cmd_vel',
            lambda message, number=number: on_command(number, message.twist.linear.x),
            10,
        )
    rclpy.spin(node)


def host(node, count, tries, namespace):
    publishers = [
        node.create_publisher(TwistStamped, f'/robot_{n}/cmd_vel', 1) for n in range(count)
    ]

    def lose(rule):
        command = ['ip', 'netns', 'exec', namespace, 'nft', '-f', '-']
        subprocess.run(command, input=RULES % rule, text=True, check=True, timeout=30)

    def send(speed, seconds):
        message = TwistStamped()
        message.twist.linear.x = speed
        for _ in range(round(seconds / 0.05)):
            for publisher in publishers:
                publisher.publish(message)
            time.sleep(0.05)

    for _ in range(tries):
        lose('accept')
        while any(publisher.get_subscription_count() < 2 for publisher in publishers):
            time.sleep(0.05)
        send(0.0, 0.1)
        for publisher in publishers:  # or what was lost before would hold up the new commands
            publisher.wait_for_all_acked(Duration(seconds=10))
        lose('numgen random mod 100 < 70 drop')
        began = time.monotonic()
        send(0.2, 0.2)
        died = time.monotonic()
        lose('drop')
        send(0.2, DEAD_FOR)
        say(began, died, time.monotonic())
        send(0.0, 0.05)


def stopping_times(robots_output, host_output):
    """Return, for each time that a robot set off, how long after the link died it stood."""
    changes = [json.loads(line) for line in robots_output.splitlines() if line.startswith('[')]
    times = []
    for line in (line for line in host_output.splitlines() if line.startswith('[')):
        began, died, ended = json.loads(line)
        last = {robot: (at, speed) for robot, at, speed in changes if began < at < ended}
        times += [float('inf') if speed else max(at - died, 0.0) for at, speed in last.values()]
    return times


if __name__ == '__main__':
    rclpy.init()
    role, count, *rest = sys.argv[1:]
    own_node = rclpy.create_node(role, start_parameter_services=False)
    if role == 'robots':
        robots(own_node, int(count))
    else:
        host(own_node, int(count), int(rest[0]), rest[1])
