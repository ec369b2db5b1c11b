"""A real launch on TurtleBots in MuJoCo: ROS, the tracker node and the shipped watchdog."""

import math
import time

import pytest
from std_srvs.srv import SetBool

from sheepdog_core.files.shipped import data_directory
from sheepdog_emulation.mujoco_robots.physics import is_moving
from sheepdog_msgs.msg import HerdState
from sheepdog_ros.graph.messages import nanoseconds

pytestmark = pytest.mark.wall_clock

EMULATED = 'launch', 'scenario:=turtlebots', 'backend:=emulated', 'view:=false'
SHIPPED = (data_directory('config') / 'rosters/turtlebots.yaml').read_text()
DOG = 4


def seconds_to_stop(client, truth, cause, bodies):
    """Cause a fault while the dog drives, and watch by the emulator's own stamps."""

    def drives():
        fresh = truth and nanoseconds(truth[-1].header.stamp) > time.time_ns() - 1e8
        return fresh and math.hypot(truth[-1].vx[DOG], truth[-1].vy[DOG]) > 0.05

    client.until(drives, 'the dog to drive')
    cause()
    since = time.time_ns()
    client.until(lambda: time.time_ns() > since + 1.2e9)
    moving = (s for s in truth if any(is_moving(s.vx[b], s.vy[b], s.turn_rate[b]) for b in bodies))
    return (max(nanoseconds(state.header.stamp) for state in moving) - since) / 1e9


def test_a_frozen_camera_and_a_killed_bridge_stop_the_robots(start, join, tmp_path):
    roster = tmp_path / 'lossless.yaml'
    roster.write_text(f'{SHIPPED}emulation: {{packet_loss: 0}}\n')
    launch = start(*EMULATED, 'arm:=true', f'robots:={roster}', 'set:=dog.positions=[[-1.3,0]]')
    client = join(launch.domain)
    truth = client.collect(HerdState, '/emulator/truth', 200)

    def freeze():
        client.call(SetBool, '/emulator/camera/live', data=False)

    assert seconds_to_stop(client, truth, freeze, range(5)) < 0.6
    launch.wait_for('dog_0 is out: the camera is frozen')
    client.call(SetBool, '/emulator/camera/live', data=True)
    assert seconds_to_stop(client, truth, launch.child('bridge_node').kill, range(5)) < 0.6
    assert launch.wait() == 1
    assert 'emulator: all stood still' in launch.output
    assert 'bridge was killed' in launch.output


ODOMETRY = """
robots:
  dog_0: {type: turtlebot3_burger, cmd_vel: /dog/cmd_vel, pose: /dog/odom, origin: [1, -0.5, 180]}
motion_capture: {message: odometry}
"""


def test_a_roster_of_odometry_is_emulated_on_topics_of_its_own(start, join, tmp_path):
    (roster := tmp_path / 'roster.yaml').write_text(ODOMETRY)
    launch = start(*EMULATED, 'arm:=true', f'robots:={roster}', 'set:=steps=2000')
    client = join(launch.domain)
    states = client.collect(HerdState, '/herd/state')
    truth = client.collect(HerdState, '/emulator/truth', 200)
    client.until(lambda: states and truth)
    client.until(lambda: math.dist((states[-1].x[DOG], states[-1].y[DOG]), (1.5, -0.7)) > 0.1)
    assert (states[0].x[DOG], states[0].y[DOG]) == pytest.approx((1.5, -0.7), abs=0.005)
    client.until(lambda: math.dist((truth[-1].x[0], truth[-1].y[0]), (1.5, -0.7)) > 0.08)
    assert client.node.count_publishers('/dog/odom') == 0
