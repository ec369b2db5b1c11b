"""The shipped watchdog on robots behind a link that fails. Each end is a network namespace."""

import os
import signal
import sys
from pathlib import Path

import pytest
from geometry_msgs.msg import TwistStamped
from watchdog_drill import stopping_times

from sheepdog_bringup.ros_env.domains import claimed_network
from sheepdog_core.files.shipped import data_directory

pytestmark = pytest.mark.wall_clock

DRILL = [sys.executable, Path(__file__).with_name('watchdog_drill.py')]
WATCHDOG = [sys.executable, data_directory('firmware') / 'cmd_vel_watchdog.py']
ROBOTS, ROUNDS = 5, int(os.environ.get('WATCHDOG_ROUNDS', '3'))


def test_a_robot_stops_whichever_commands_its_watchdog_missed(namespaces, start):
    station, on_board = (['ip', 'netns', 'exec', host] for host in namespaces)
    lan = os.environ | {'ROS_AUTOMATIC_DISCOVERY_RANGE': 'SUBNET'}
    robots = start('robots', ROBOTS, program=DRILL, inside=on_board, env=lan)
    for number in range(ROBOTS):
        start(f'/robot_{number}/cmd_vel', program=WATCHDOG, inside=on_board, env=lan)
    robots.wait_for('every watchdog is heard')
    # The namespaces share their memory, which two computers do not.
    by_cable = lan | {'FASTDDS_BUILTIN_TRANSPORTS': 'UDPv4'}
    host = start('host', ROBOTS, ROUNDS, namespaces[1], program=DRILL, inside=station, env=by_cable)
    assert host.wait() == 0, host.output
    times = stopping_times(robots.output, host.output)
    stopped = [time for time in times if time < float('inf')]
    print(f'{len(stopped)} of {len(times)} stopped, at worst after {max(stopped):.2f} s')
    assert len(times) >= ROBOTS
    assert max(times) < 0.6


def test_the_watchdog_stops_a_robot_that_it_never_heard_start_and_outlives_its_terminal(
    start, join
):
    with claimed_network('test') as network:
        watchdog = start('/dog/cmd_vel', program=WATCHDOG, env=network.environment())
        commands = (client := join(network.domain)).collect(TwistStamped, '/dog/cmd_vel', 10)
        client.until(lambda: commands)
        watchdog.process.send_signal(signal.SIGHUP)
        client.until(lambda: len(commands) > 8)
        assert all(command == TwistStamped() for command in commands)
        watchdog.process.terminate()
        assert watchdog.wait() == 0
