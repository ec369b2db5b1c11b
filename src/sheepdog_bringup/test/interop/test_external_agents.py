"""Somebody else's nodes drive agents of a real launch."""

import json
import math
import sys
import time

import pytest
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import ListParameters
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import MarkerArray

import sheepdog as sd
from sheepdog_bringup.cli import main
from sheepdog_lab.io.bags.reader import Bag
from sheepdog_lab.runs.counterfactual import counterfactuals
from sheepdog_msgs.msg import FleetStatus, HerdState, Percept, RunStatus
from sheepdog_msgs.srv import Change
from sheepdog_ros.graph.messages import nanoseconds
from sheepdog_ros.runtime.qos import latched
from tf2_msgs.msg import TFMessage

SHARED = {'/clock', '/tf', '/tf_static', '/diagnostics', '/rosout', '/parameter_events'}


def names_outside(client, namespace):
    found = [*client.node.get_topic_names_and_types(), *client.node.get_service_names_and_types()]
    return {n for n, _ in found if not n.startswith((f'{namespace}/', '/test/'))} - SHARED


def drive(client, publisher, message, until):
    def publish():
        publisher.publish(message)
        time.sleep(0.02)
        return until()

    client.until(publish)


def stamped(forward, seconds=0):
    message = TwistStamped()
    message.header.stamp.sec, message.twist.linear.x = seconds, forward
    return message


def check_what_late_subscribers_get(client, last):
    markers = client.collect(MarkerArray, '/lab/a/herd/markers', 1)
    odometry = {n: client.collect(Odometry, f'/lab/a/{n}/odom', 1) for n in ('dog_0', 'sheep_0')}
    percepts = client.collect(Percept, '/lab/a/dog_0/percept')
    trees = client.collect(TFMessage, '/tf', 100)

    def frames():
        return {each.child_frame_id: each for tree in trees for each in tree.transforms}

    client.until(lambda: markers and all(odometry.values()) and len(frames()) == 10)
    client.until(lambda: percepts and percepts[-1].step == last.step)
    frame, body = 'lab/a/dog_0/odom', 'lab/a/dog_0/base_link'

    def are_of_the_last_step():
        newest = markers[-1].markers[0], odometry['dog_0'][-1], frames()[frame], frames()[body]
        return all(each.header.stamp == last.header.stamp for each in newest)

    client.until(are_of_the_last_step)
    odom = odometry['dog_0'][-1]
    assert (odom.header.frame_id, odom.child_frame_id) == (frame, body)
    assert odom.pose.pose.position.x == percepts[-1].x != last.x[-1]
    assert [frames()[child].header.frame_id for child in (frame, body)] == ['map', frame]
    in_map = sum(frames()[child].transform.translation.x for child in (frame, body))
    assert in_map == pytest.approx(last.x[-1])
    listed = client.call(ListParameters, '/lab/a/sheep_0/agent/list_parameters')
    assert 'use_sim_time' in listed.result.names


def command_while_the_recorder_is_busy(launch, client, message):
    taken = client.collect(TwistStamped, '/lab/a/sheep_2/_cmd_vel', latched(1))
    recorder, topic = launch.child('recorder_node'), '/lab/a/sheep_2/cmd_vel'
    recorder.suspend()
    publisher = client.node.create_publisher(TwistStamped, topic, qos_profile_sensor_data)
    drive(client, publisher, message, lambda: message in taken)
    client.node.destroy_publisher(publisher)
    recorder.resume()


def test_any_publisher_drives_an_agent_of_a_herd_in_a_namespace(start, join, tmp_path):
    changes = 'sheep.count=4 sheep.own_nodes=1 perception.odometry_drift=0.1 steps=100000'
    words = 'namespace:=lab/a', 'external:=dog_0,sheep_2', 'view:=false', 'rate:=2'
    launch = start('launch', *words, f'set:={changes}', f'record:={tmp_path}/bag')
    client = join(launch.domain)
    node, sheep, dog = client.node, 2, 4
    states = client.collect(HerdState, '/lab/a/herd/state')
    statuses = client.collect(RunStatus, '/lab/a/herd/status')
    client.until(lambda: states and states[-1].step > 2 and statuses)
    client.until(lambda: statuses[-1].detail == 'dog_0, sheep_2 are not driven yet')
    assert (states[-1].vx[dog], states[-1].vx[sheep]) == (0, 0)
    assert names_outside(client, '/lab/a') == set()

    wrong = node.create_publisher(Twist, '/lab/a/sheep_2/cmd_vel', 10)
    launch.wait_for('sheep_2/cmd_vel gets geometry_msgs/msg/Twist.*cmd_vel_type:=twist')
    node.destroy_publisher(wrong)
    for name, body, qos, seconds in (
        ('dog_0', dog, 10, 0),
        ('sheep_2', sheep, qos_profile_sensor_data, int(time.time())),
    ):
        publisher = node.create_publisher(TwistStamped, f'/lab/a/{name}/cmd_vel', qos)
        drive(client, publisher, stamped(0.25, seconds), lambda b=body: states[-1].vx[b] == 0.25)
        drive(client, publisher, stamped(math.nan), lambda b=body: states[-1].vx[b] == 0)
        drive(client, publisher, stamped(-0.5, 1), lambda b=body: states[-1].vx[b] == -0.5)
        client.until(lambda b=body: states[-1].vx[b] == 0, 'the stop')

    client.call(SetBool, '/lab/a/herd/pause', data=True)
    client.until(lambda: statuses[-1].phase == RunStatus.PAUSED)
    client.until(lambda: states[-1].step == statuses[-1].step)
    last = states[-1]
    check_what_late_subscribers_get(client, last)
    command_while_the_recorder_is_busy(launch, client, brief := stamped(0.0, 77))

    client.call(Change, '/lab/a/herd/change', assignments=[f'steps={last.step + 2}'])
    client.call(SetBool, '/lab/a/herd/pause', data=False)
    assert launch.wait() == 0, launch.output
    run = sd.load(tmp_path / 'bag')
    assert run.complete
    assert 'dog_0 was driven by an external node' in run.notes
    assert not any('gap' in note for note in run.notes)
    recorded = (tmp_path / 'bag/metadata.yaml').read_text()
    assert '/lab/a/sheep_2/cmd_vel' in recorded
    with Bag(tmp_path / 'bag') as bag:
        stored = [data for topic, _, data in bag.messages() if topic.name == '/sheep_2/cmd_vel']
    assert brief in [deserialize_message(bytes(data), TwistStamped) for data in stored]
    assert '/lab/a/sheep_0/odom' not in recorded

    (compared,) = counterfactuals(run, {'dog.strategy': 'center'})
    assert len(compared.decisions) >= run.summary['steps']
    assert {0.25, 0.0, -0.5} <= set(compared.decisions['recorded'][:, 0])

    replay = start('replay', tmp_path / 'bag', '--paused', '--no-view', '--start=3')
    client = join(replay.domain)
    states = client.collect(HerdState, '/lab/a/herd/state', latched(1))
    client.until(lambda: states)
    markers = client.collect(MarkerArray, '/lab/a/herd/markers', 1)
    client.until(lambda: markers and nanoseconds(markers[-1].markers[0].header.stamp) == 3 * 10**8)
    assert names_outside(client, '/lab/a') == set()


def test_our_own_dog_started_by_hand_equals_a_trial_in_lock_step(start, join, results, tmp_path):
    changes, summary = {'sheep.count': 3, 'steps': 120, 'sheep.max_speed': 9}, tmp_path / 'summary'
    parameters = tmp_path / 'parameters.yaml'
    parameters.write_text('/**/sheep: {ros__parameters: {max_speed: 9}}')
    words = 'external:=dog_0', 'lock_step:=true', 'namespace:=b', 'rate:=0', 'view:=false'
    words += 'set:=sheep.count=3', f'params_file:={parameters}', 'use_sim_time:=true'
    remaps = '-r', '/b/dog_0/cmd_vel:=/go', '-r', '/b/herd/state:=/poses'
    outputs = f'summary:={summary}', f'record:={tmp_path}/bag'
    launch = start('launch', *words, *outputs, '--ros-args', '-p', 'steps:=120', *remaps)
    client = join(launch.domain)
    launch.wait_for('dog_0 is not driven yet: publish geometry_msgs/msg/TwistStamped on /go')
    # A volatile subscriber that comes late still gets the first percept.
    client.until(lambda: client.node.count_publishers('/b/dog_0/percept'))
    percepts = client.collect(Percept, '/b/dog_0/percept', 10)
    unstamped = client.node.create_publisher(TwistStamped, '/go', 10)
    advice = "lock step waits for a message on /go with the percept's stamp"
    drive(client, unstamped, stamped(1.0, 77), lambda: percepts and advice in launch.output)
    client.node.destroy_publisher(unstamped)

    ros_arguments = '--ros-args', '-r', '__ns:=/b', '-r', 'cmd_vel:=/go', '-p', 'strategy:=arc'
    dog = start(*ros_arguments, program=[sys.executable, '-m', 'dog_agent.dog_node'])
    assert launch.wait() == 0, launch.output
    assert 'the parameter strategy is unknown here' in dog.output
    expected = results(json.loads(json.dumps(sd.trial('paper', changes).summary)))
    assert results(summary) == expected == results(sd.load(tmp_path / 'bag').summary)


@pytest.mark.wall_clock
def test_a_twist_moves_a_robot_only_through_the_safety_gate(start, join):
    words = 'scenario:=robots', 'backend:=emulated', 'view:=false', 'set:=sheep.count=1'
    launch = start('launch', *words, 'external:=dog_0', 'cmd_vel_type:=twist', 'namespace:=a')
    client = join(launch.domain)
    truth = client.collect(HerdState, '/a/emulator/truth', 1)
    fleets = client.collect(FleetStatus, '/a/robots/status', latched(1))
    odometry = client.collect(Odometry, '/a/dog_0/odom', 1)
    publisher, twist = client.node.create_publisher(Twist, '/a/dog_0/cmd_vel', 10), Twist()
    twist.linear.x = 0.15

    def speed():
        return math.hypot(truth[-1].vx[1], truth[-1].vy[1])

    drive(client, publisher, twist, lambda: 'dog_0 is driven' in launch.output and len(fleets) > 5)
    drive(client, publisher, twist, lambda: len(truth) > 5)
    assert max(math.hypot(state.vx[1], state.vy[1]) for state in truth) == 0
    client.insist(Trigger, '/a/robots/zero')
    client.insist(Trigger, '/a/robots/arm')
    drive(client, publisher, twist, lambda: speed() > 0.1 and odometry)
    assert names_outside(client, '/a') == set()
    client.until(lambda: speed() == 0)
    silent_since = len(fleets)
    client.until(lambda: len(fleets) > silent_since + 12)  # an agent of ours would be out by now
    assert [robot.fault for robot in fleets[-1].robots if robot.name == 'dog_0'] == ['']

    drive(client, publisher, twist, lambda: speed() > 0.1)
    assert main(['robots', 'stop', f'--domain={launch.domain}']) == 0
    drive(client, publisher, twist, lambda: speed() == 0)
    client.until(lambda: fleets[-1].state == 'stopped')
