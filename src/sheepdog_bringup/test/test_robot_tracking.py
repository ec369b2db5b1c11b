"""Real launches under motion capture, against a process that offers only standard topics."""

import csv
import dataclasses
import fcntl
import json
import math
import os
import re
import shutil
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest
from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from hw_bridge.drivers.cmd_vel import CmdVelDriver
from hw_bridge.roster import Entry, MotionCapture, Roster, load_roster, shipped_types
from hw_bridge.tracking.pose_topics import MotionCapturePoses
from sheepdog_bringup.cli import main
from sheepdog_bringup.ros_env.domains import claimed_network
from sheepdog_bringup.ros_env.network import Network
from sheepdog_core.files.shipped import data_directory
from sheepdog_core.loading import load_scenario
from sheepdog_msgs.msg import Event, FleetStatus, HerdState, Interventions, Percept
from sheepdog_msgs.srv import Change, Jog
from sheepdog_ros.runtime.qos import latched
from tf2_msgs.msg import TFMessage

pytestmark = pytest.mark.wall_clock

STARTS = {
    'dog_0': (0.4, -0.3, 2.0),
    'sheep_0': (0.0, 0.2, -1.0),
    'sheep_1': (-0.2, -0.1, 3.0),
    'sheep_2': (0.1, -0.1, 0.5),
}
SHORT_DRIVE = 'set:=steps=2000 units.step=0.1 goal.position=[-400,150]'
# The stand-in's robots, which obey at once.
SMALL = {'radius': 0.05, 'max_speed': 1, 'max_turn_rate': 9, 'stops_by_itself': True}
SMALL |= {'reaction_time': 0.2, 'acceleration': 3, 'margin': 0.1}
TOLERANCE = load_scenario('robots').goal.tolerance


@pytest.fixture
def stand_in(start):
    def stand_in(roster, domain, timeouts=None, starts=STARTS, fault=None):
        robots = [
            {
                'cmd_vel': entry.cmd_vel,
                'pose': roster.pose_topic(name),
                'stamped': entry.message == 'twist_stamped',
                'start': starts[name],
                'timeout': (timeouts or {}).get(name, 0.3),
                'fault': fault,
            }
            for name, entry in roster.robots.items()
        ]
        program = [sys.executable, Path(__file__).with_name('robot_stand_in.py')]
        return start(*map(json.dumps, robots), program=program, env=Network(domain).environment())

    return stand_in


def write_roster(path, names, fence=3, **keys):
    robots = {
        name: {'cmd_vel': f'/robot_{n}/cmd_vel', 'type': 'small', **keys}
        for n, name in enumerate(names, 1)
    }
    tracking = {'fence': [[-fence, -fence], [fence, fence]]}
    roster = {'robots': robots, 'motion_capture': tracking, 'types': {'small': SMALL}}
    path.write_text(json.dumps(roster))
    return path


class Tracker:
    """Gives the stand-in its faults, and knows where its robots really are."""

    def __init__(self, client):
        self._client = client
        self._faults = client.node.create_publisher(String, '/stand_in/faults', latched(1))
        self._truth = client.collect(String, '/stand_in/truth', 100)
        client.until(lambda: self._truth and self._faults.get_subscription_count())

    @property
    def poses(self):
        return json.loads(self._truth[-1].data)

    def go_wrong(self, faults):
        """Return the last true poses from before the faults."""
        self._faults.publish(String(data=json.dumps(faults)))
        self._client.until(lambda: [pose[3] for pose in self.poses] == faults)
        history = (json.loads(message.data) for message in reversed(self._truth))
        return next((poses for poses in history if [pose[3] for pose in poses] != faults), None)


def herd_to_the_goal(client):
    """Arm as soon as the robots are tracked, and return the states up to the arrival."""
    statuses = client.collect(FleetStatus, '/robots/status', latched(1))
    states = client.collect(HerdState, '/herd/state')
    client.until(lambda: statuses and not any(robot.fault for robot in statuses[-1].robots))
    assert states == []
    reply, *warnings = client.insist(Trigger, '/robots/arm').message.splitlines()
    assert reply == 'armed: a run is under way'
    # The first few poses may have come slowly, while the nodes started.
    assert [text for text in warnings if 'poses a second' not in text] == []

    def arrived():
        state, sheep = states[-1], slice(states[-1].sheep_count)
        centre = statistics.fmean(state.x[sheep]), statistics.fmean(state.y[sheep])
        return math.dist(centre, (state.goal.x, state.goal.y)) <= TOLERANCE

    client.until(lambda: states and arrived(), 'the herd to arrive')
    return states


def test_other_labs_robots_bring_the_herd_to_the_goal_and_ctrl_c_stops_them(
    start, join, stand_in, tmp_path
):
    shipped = (data_directory('config') / 'rosters/ros_robots.yaml').read_text()
    roster = tmp_path / 'typed.yaml'
    roster.write_text(
        shipped.replace('{cmd_vel', '{type: small, cmd_vel') + f'types: {{small: {SMALL}}}'
    )
    words = 'scenario:=robots', 'backend:=hardware', f'robots:={roster}', 'view:=false'
    launch = start('launch', *words, SHORT_DRIVE)
    stand_in(load_roster('ros_robots'), launch.domain)
    client = join(launch.domain)
    commands = client.collect(TwistStamped, '/robot_1/cmd_vel', 100)
    cuts = client.collect(Interventions, '/robots/interventions', 100)
    states = herd_to_the_goal(client)
    assert not states[0].estimated
    assert (states[0].x[3], states[0].y[3], states[0].heading[3]) == pytest.approx(STARTS['dog_0'])
    # The dog wants 0.67 m/s. After the limit, the collision filter may slow it further.
    speeds = [c.twist.linear.x for c in commands] + [each for cut in cuts for each in cut.wanted]
    assert max(speeds) == pytest.approx(0.5)

    def is_stop(command):
        return command.twist.linear.x == command.twist.angular.z == 0

    client.until(lambda: not is_stop(commands[-1]))
    launch.process.send_signal(signal.SIGINT)
    client.until(lambda: launch.process.poll() is not None and is_stop(commands[-1]))
    assert 'Traceback' not in launch.output


def test_three_robots_and_four_simulated_sheep_arrive_as_one_herd(start, join, stand_in, tmp_path):
    roster = write_roster(tmp_path / 'three.yaml', ['dog_0', 'sheep_0', 'sheep_1'])
    words = 'scenario:=robots', 'backend:=hardware', f'robots:={roster}', 'view:=false'
    launch = start('launch', *words, f'{SHORT_DRIVE} sheep.count=6')
    stand_in(load_roster(roster), launch.domain)
    first, *_, last = herd_to_the_goal(join(launch.domain))
    assert first.sheep_count == 6
    for sheep in range(6):
        assert math.hypot(last.x[sheep] - last.goal.x, last.y[sheep] - last.goal.y) < 0.5
        assert math.hypot(last.x[sheep] - first.x[sheep], last.y[sheep] - first.y[sheep]) > 0.1


def test_the_doctor_finds_a_wrong_heading_and_only_a_robot_that_it_saw_stop_is_armed(
    sheepdog, start, join, stand_in, tmp_path, monkeypatch
):
    monkeypatch.setenv('XDG_STATE_HOME', str(tmp_path))
    roster = write_roster(tmp_path / 'two.yaml', ['dog_0', 'sheep_0'], type='turtlebot3_burger')
    robots = load_roster(roster)
    with claimed_network('test') as network:
        stand_in(robots, network.domain, dict.fromkeys(robots.robots, 1e9))
        program = [sys.executable, data_directory('firmware') / 'cmd_vel_watchdog.py']
        watchdog = start('/robot_1/cmd_vel', program=program, env=network.environment())
        watchdog.wait_for('watching')
        Tracker(client := join(network.domain)).go_wrong(['turned', None])

    def problem(name, **keys):
        entry = dataclasses.replace(robots.robots[name], **keys)
        driver = CmdVelDriver(client.node, entry, entry.type and robots.type_of(name))
        client.until(lambda: driver.status(time.monotonic()).linked)
        return driver.problem(time.monotonic())

    assert 'cmd_vel_watchdog.py' in problem('dog_0')
    done = sheepdog('doctor', roster, '--domain', network.domain, '--move')
    assert 'dog_0: it stops by itself' in done.stdout
    assert 'fault    dog_0: its heading is off by 90°: add 90' in done.stdout
    assert 'fault    sheep_0: it drives on when commands cease' in done.stdout
    assert done.returncode == 1
    assert float(re.search(r'dog_0: it stops by itself (\S+) s', done.stdout)[1]) < 0.6
    assert (problem('dog_0'), problem('sheep_0', stops_by_itself=True)) == ('', '')
    assert 'it may drive on' in problem('sheep_0')
    assert 'it may drive on' in problem('sheep_0', type=None)
    watchdog.process.send_signal(signal.SIGINT)
    watchdog.wait()
    client.until(lambda: client.node.count_subscribers('/robot_1/cmd_vel') == 1)
    assert 'cmd_vel_watchdog ran during its stop test' in problem('dog_0')
    assert 'Traceback' not in watchdog.output


def test_odometry_needs_an_origin_and_a_create_3_that_takes_twist_is_not_called_humble(join):
    entry = Entry(cmd_vel='/tb/cmd_vel', message='twist', type='create3', pose='/tb/odom')
    with claimed_network('test') as network:
        node = (client := join(network.domain)).node
    publisher, odometry = node.create_publisher(Odometry, '/tb/odom', 1), Odometry()
    odometry.header.frame_id, odometry.pose.pose.position.x = 'tb/odom', 0.5

    def first_measurement(origin):
        robots = {'dog_0': dataclasses.replace(entry, origin=origin)}
        roster = Roster(robots=robots, motion_capture=MotionCapture(message='odometry'))
        source = MotionCapturePoses(node, roster, lambda _: 0.0, time.monotonic)
        return client.until(lambda: publisher.publish(odometry) or source.take(0.0))[0]

    assert 'give it an origin' in first_measurement(None).problem
    assert first_measurement((1.0, 0.0, 180.0)).pose.position == pytest.approx(0.5)
    node.create_subscription(Twist, '/tb/cmd_vel', print, 1)
    driver = CmdVelDriver(node, entry, shipped_types()['create3'])
    client.until(lambda: not driver.problem(time.monotonic()))
    assert driver.warnings() == []


def test_robots_that_localise_themselves_with_nav2_give_their_poses(join):
    with claimed_network('test') as network:
        node = (client := join(network.domain)).node
    robots = {name: Entry(cmd_vel=f'/a/{name}') for name in ('dog_0', 'sheep_0')}

    def places(publish, **keys):
        roster = Roster(robots=robots, motion_capture=MotionCapture(**keys))
        roster.check()
        source, seen = MotionCapturePoses(node, roster, lambda _: 0.0, time.monotonic), {}

        def all_seen():
            for number, name in enumerate(robots):
                publish(name, float(number), node.get_clock().now().to_msg())
            seen.update({m.name: m.pose.position for m in source.take(0.0) if m.pose})
            return len(seen) == 2

        client.until(all_seen)
        return seen

    trees = {name: node.create_publisher(TFMessage, f'/{name}/tf', 10) for name in robots}

    def transforms(name, x, stamp):
        for parent, child, shift in (('map', 'odom', x), ('odom', 'base_link', 0.5)):
            link = TransformStamped(
                header=Header(stamp=stamp, frame_id=parent), child_frame_id=child
            )
            link.transform.translation.x = shift
            trees[name].publish(TFMessage(transforms=[link]))

    keys = {'message': 'tf', 'topic': '/{name}/tf', 'frame': 'map'}
    assert places(transforms, **keys) == {'dog_0': 0.5, 'sheep_0': 1.5}

    fixes = {
        n: node.create_publisher(PoseWithCovarianceStamped, f'/{n}/amcl_pose', 1) for n in robots
    }

    def fix(name, x, stamp):
        message = PoseWithCovarianceStamped(header=Header(stamp=stamp, frame_id='map'))
        message.pose.pose.position.x = x
        fixes[name].publish(message)

    assert places(fix, message='pose_with_covariance') == {'dog_0': 0, 'sheep_0': 1}


FAULTY_BRIDGE = """
from hw_bridge import bridge, bridge_node

def fail(*_):
    bridge.Bridge.poll = bridge.Bridge.stop = fail
    raise ZeroDivisionError('a fault of ours')

bridge.Bridge.clear = fail
bridge_node.main()
"""


def test_an_exception_in_the_bridge_is_answered_and_stops_the_robots(
    start, join, stand_in, tmp_path
):
    roster = write_roster(tmp_path / 'two.yaml', ['dog_0', 'sheep_0'])
    (scenario := tmp_path / 'one.yaml').write_text('extends: mixed\nsheep: {count: 1}')
    with claimed_network('test') as network:
        program, words = [sys.executable, '-c', FAULTY_BRIDGE], (f'--scenario={scenario}',)
        bridge = start(*words, f'--robots={roster}', program=program, env=network.environment())
        stand_in(load_roster(roster), network.domain)
        client = join(network.domain)
        commands = client.collect(TwistStamped, '/robot_1/cmd_vel', 100)
        client.insist(Jog, '/robots/jog', name='dog_0', angular=1.0, seconds=3.0)
        client.until(lambda: commands and commands[-1].twist.angular.z)
        reply = client.call(Trigger, '/robots/clear')
        assert (reply.success, 'a fault of ours' in reply.message) == (False, True)
        client.until(lambda: commands[-1].twist == Twist())
        assert bridge.wait() == 1


SLOW_DOG = """
import time
import sheepdog as sd

class Slow(sd.Behaviour):
    def decide(self, percepts, memory, parameters):
        time.sleep(0.08)
        return [(0.0, 0.0)] * len(percepts.agents)
"""


def test_two_dogs_that_cannot_answer_every_step_answer_the_newest(start, join, stand_in, tmp_path):
    roster = write_roster(tmp_path / 'dogs.yaml', ['dog_0', 'dog_1'])
    (rule := tmp_path / 'slow.py').write_text(SLOW_DOG)
    words = 'scenario:=mixed', 'backend:=hardware', f'robots:={roster}', 'view:=false'
    keys = f'steps=50 units.step=0.1 sheep.count=1 dog.count=2 dog.strategy={rule}'
    launch = start('launch', *words, f'set:={keys}')
    stand_in(load_roster(roster), launch.domain, starts={'dog_0': (1, 0, 0), 'dog_1': (1, 1, 0)})
    client = join(launch.domain)
    client.insist(Trigger, '/robots/arm')
    assert launch.wait_for('is out.*|the run has finished')[0] == 'the run has finished'


STRAIGHT_ON = """
import sheepdog as sd

class StraightOn(sd.Behaviour):
    def decide(self, percepts, memory, parameters):
        return [(0.4, 0.0)] * len(percepts.agents)
"""
NAMED = {
    None: '',
    'frozen': 'frozen',
    'jittering': 'frozen',
    'origin': 'origin',
    'swapped': 'swapped',
    'late': 'late',
    'late by its stamps': '1.5 s late',
    'y up': 'up_axis: y',
}


def test_no_false_pose_takes_a_robot_half_a_metre_on_or_through_the_fence(
    start, join, stand_in, tmp_path, capsys
):
    faults = [*NAMED, 'swapped']
    names = ['dog_0', *(f'sheep_{number}' for number in range(len(faults) - 1))]
    starts = {name: (-1.2, 0.28 * lane - 1.2, 0.0) for lane, name in enumerate(names)}
    starts['sheep_6'] = (-1.2, 1.3, 0.2 - math.pi / 8)
    roster = write_roster(tmp_path / 'lanes.yaml', names, fence=1.5)
    (rule := tmp_path / 'straight_on.py').write_text(STRAIGHT_ON)
    changes = (
        f'set:=steps=2000 sheep.count=8 sheep.model={rule} dog.strategy={rule} sheep.max_speed=null'
        ' dog.max_speed=null arena.boundary=null perception.sensor=ideal'
    )
    words = 'scenario:=robots', 'backend:=hardware', f'robots:={roster}', 'view:=false'
    launch = start('launch', *words, changes, f'record:={tmp_path / "bag"}')
    stand_in(load_roster(roster), launch.domain, dict.fromkeys(names, 1e9), starts, 'y up')
    tracker = Tracker(client := join(launch.domain))
    statuses = client.collect(FleetStatus, '/robots/status', latched(1))
    states = client.collect(HerdState, '/herd/state')
    events = client.collect(Event, '/herd/events')
    percepts = client.collect(Percept, '/dog_0/percept')
    cuts = client.collect(Interventions, '/robots/interventions', 100)

    def causes():
        return {robot.name: robot.fault for robot in statuses[-1].robots} if statuses else {}

    for fault in ('y up', 'late by its stamps', None):
        tracker.go_wrong([fault] * len(names))
        client.until(
            lambda fault=fault: (
                causes()
                and all(NAMED[fault] in each if fault else not each for each in causes().values())
            )
        )
        assert fault is None or not client.call(Trigger, '/robots/arm').success

    client.insist(Trigger, '/robots/arm')
    client.until(lambda: min(pose[0] for pose in tracker.poses) > -0.5)
    before = tracker.go_wrong(faults)
    client.until(lambda: sum(map(bool, causes().values())) == len(names) - 1)
    client.until(lambda: 'dog_0 is held at the fence' in statuses[-1].reason)
    for name, fault, then, now in zip(names, faults, before, tracker.poses, strict=True):
        print(f'{fault}: went {math.dist(then[:2], now[:2]):.2f} m on, to x = {now[0]:.2f}')
        assert NAMED[fault] in causes()[name], causes()
        assert math.dist(then[:2], now[:2]) < 0.5 if fault else 1.3 < now[0] < 1.5
    client.until(lambda: states and [*map(math.isnan, states[-1].x)] == [True] * 8 + [False])
    client.until(lambda: cuts and (cuts[-1].names, cuts[-1].causes) == (['dog_0'], ['the fence']))
    assert cuts[-1].allowed[0] < cuts[-1].wanted[0]
    client.until(lambda: percepts and list(percepts[-1].seen_kind) == [2])  # no sheep that is lost
    client.until(lambda: sum(event.kind == 'robot_out' for event in events) >= len(names) - 1)
    assert sorted(e.detail.split(':')[0] for e in events if e.kind == 'robot_out') == names[1:]

    launch.process.send_signal(signal.SIGINT)
    launch.wait()
    main(['analyze', str(tmp_path / 'bag')])
    assert re.search(r'sheep_0(, .* each)? was out', capsys.readouterr().err)


def test_only_a_robot_that_takes_its_commands_and_is_known_to_stop_is_armed(
    start, join, stand_in, tmp_path, monkeypatch
):
    monkeypatch.setenv('XDG_STATE_HOME', str(tmp_path))
    roster = write_roster(tmp_path / 'roster.yaml', STARTS, type='turtlebot3_burger')
    data = json.loads(roster.read_text())
    data['robots']['sheep_2']['stops_by_itself'] = True
    roster.write_text(json.dumps(data))
    words = 'scenario:=robots', 'backend:=hardware', f'robots:={roster}', 'view:=false'
    launch = start('launch', *words, f'record:={tmp_path / "bag"}')
    real = load_roster(roster)
    real.robots['dog_0'] = dataclasses.replace(real.robots['dog_0'], message='twist')
    del real.robots['sheep_0']
    stand_in(real, launch.domain)
    client = join(launch.domain)
    client.until(lambda: client.node.count_subscribers('/robot_2/cmd_vel'), 'the recorder')
    faults = (
        'dog_0: it takes twist on /robot_1/cmd_vel, not twist_stamped: set message: twist',
        'sheep_0: nothing takes twist_stamped on /robot_2/cmd_vel',
        'sheep_1: it may drive on',
    )

    def names_them_all():
        """The bridge finds the drivers one by one, and learns a listener's name only later."""
        reply = client.call(Trigger, '/robots/arm')
        assert not reply.success
        return all(fault in reply.message for fault in faults) and 'sheep_2' not in reply.message

    client.until(names_them_all)


def test_a_flock_among_robots_gets_percepts_and_follows_changes_and_the_stop_waits_for_nothing(
    start, join, stand_in, tmp_path
):
    roster = write_roster(tmp_path / 'two.yaml', ['dog_0', 'sheep_0'])
    words = 'scenario:=mixed', 'backend:=hardware', f'robots:={roster}', 'view:=false'
    changes = 'sheep.count=120 sheep.start=[[-1300,-1000],[-200,1000]] goal.velocity=[1,0]'
    launch = start('launch', *words, f'set:=steps=2000 {changes}')
    stand_in(load_roster(roster), launch.domain, {'dog_0': 1e9, 'sheep_0': 1e9})
    tracker = Tracker(client := join(launch.domain))
    states = client.collect(HerdState, '/herd/state')
    commands = client.collect(TwistStamped, '/robot_1/cmd_vel', 1)
    client.insist(Trigger, '/robots/arm')
    client.until(lambda: len(states) > 12)
    first, last, unit = states[0], states[-1], load_scenario('mixed').units.length
    assert sum(a != b for a, b in zip(first.x, last.x, strict=True)) > 110
    client.until(lambda: math.dist(tracker.poses[1][:2], STARTS['sheep_0'][:2]) > 0)
    assert last.goal.x - first.goal.x == pytest.approx(last.step * unit)

    reply = client.call(Change, '/herd/change', assignments=['goal.position=[0,60]'])
    client.until(lambda: states[-1].step > reply.step)
    assert states[-1].goal.y == pytest.approx(60 * unit)

    # A copy of the checkout that has never been set up, and whose lock somebody holds.
    checkout, root = tmp_path / 'checkout', Path(__file__).resolve().parents[3]
    (checkout / '.sheepdog').mkdir(parents=True)
    for name in ('src', 'requirements'):
        (checkout / name).symlink_to(root / name)
    shutil.copytree(root / 'tools/bootstrap', checkout / 'tools/bootstrap')
    command = [sys.executable, shutil.copy(root / 'sheepdog', checkout), 'robots', 'stop']
    commands.clear()
    client.until(lambda: commands and commands[-1].twist != Twist(), 'the dog to drive')
    with (checkout / '.sheepdog/lock').open('w') as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = subprocess.run(
            [*command, f'--domain={launch.domain}'], capture_output=True, timeout=60, check=True
        )
    assert (done.stdout[:7], done.stderr) == (b'stopped', b'')
    client.until(lambda: commands[-1].twist == Twist())
    assert 'latched' in client.call(Trigger, '/robots/arm').message


def test_a_sweep_waits_for_its_arming_and_a_kill_leaves_nothing_driving(
    start, join, stand_in, tmp_path
):
    roster = write_roster(tmp_path / 'lab.yaml', ['dog_0'])
    roster.write_text(roster.read_text().replace('"radius"', '"low_battery": 11, "radius"'))
    keys = 'steps=5', 'units.step=0.1', 'perception.sensor=ideal', 'dog.headings=[0]'
    words = ['--backend=hardware', f'--robots={roster}', *(f'--set={key}' for key in keys)]
    places = '--vary=dog.positions=[[450,-350]],[[750,-350]]'
    sweep = start('sweep', 'robots', places, *words, f'--out={tmp_path}', stdin=subprocess.PIPE)
    stand_in(load_roster(roster), sweep.domain, starts={'dog_0': (0.65, -350 / 600, 0)})
    client = join(sweep.domain)
    tracker, statuses = Tracker(client), client.collect(FleetStatus, '/robots/status', latched(1))
    battery = client.node.create_publisher(BatteryState, '/robot_1/battery_state', 1)

    def has_fault_at(volts):
        battery.publish(BatteryState(voltage=volts))
        return statuses[-1].robots[0].fault if statuses else 'no status'

    client.until(lambda: 'its battery is low (10.5 V)' in has_fault_at(10.5))
    client.until(lambda: not has_fault_at(12.0))
    sweep.wait_for('(?s)every robot is ready.*press Enter')
    refusal = client.call(Change, '/herd/change', assignments=['steps=9']).message
    assert refusal.startswith('a sweep decides')
    assert tracker.poses[0][0] == 0.65

    def arms():
        """That prompt may be from before the battery was low, and then it takes no answer."""
        os.write(sweep.process.stdin.fileno(), b'\n')
        return 'armed for every trial' in sweep.output

    client.until(arms)
    sweep.process.stdin.close()
    sweep.wait_for(r'(?s), in \S+/launch1\S*\n.*returning')  # a busy computer may need two tries
    nodes, before = sweep.process.children(recursive=True), tracker.poses
    client.until(lambda: tracker.poses != before)
    sweep.process.kill()
    client.until(lambda: statuses[-1].state == FleetStatus.STOPPED)
    sweep.wait_for_end_of(nodes)
    attempts = csv.DictReader((tmp_path / 'attempts.csv').read_text().splitlines())
    (attempt,) = (row for row in attempts if row['counts'] == 'true')
    assert float(attempt['start_error_m']) < 0.03
