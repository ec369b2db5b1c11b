"""Whole launches, on real rclpy over real DDS."""

import json
import os
import shlex
import signal
import sys
from pathlib import Path

import psutil
from std_msgs.msg import Empty

from sheepdog_bringup.cli import main
from sheepdog_bringup.ros_env.domains import claimed_network
from sheepdog_core.loading import load_scenario, parse_overrides
from sheepdog_lab.trials.trial import run_trial
from sheepdog_msgs.msg import RunStatus
from sheepdog_ros.graph import topics
from sheepdog_ros.runtime import heartbeat

MEASURE = Path(__file__).parents[3] / 'examples' / 'my_measure.py'
SMALL = 'set:=sheep.count=3 steps=40'
ROBOT_LIKE = (
    'sheep.count=2 dog.count=2 steps=60 drive=differential perception.sensor=light '
    'perception.light.slot=0.03 perception.odometry_drift=0.02'
)


def trial_of(assignments, seed):
    overrides = parse_overrides(assignments.split()) | {'seed': seed}
    return run_trial(load_scenario('paper', overrides))


def test_two_launches_at_once_each_equal_their_trial(start, results, tmp_path):
    cases = {
        1: (f'steps=150 measures=[closest_approach,{MEASURE}]', ['rate:=0']),
        2: (
            ROBOT_LIKE,
            ['rate:=5', 'processes:=each'],
        ),
    }
    # An inherited domain may be the robots', and would also put both launches on one.
    environment = {**os.environ, 'ROS_DOMAIN_ID': '40'}
    launches = {
        seed: start(
            'launch',
            f'set:={assignments}',
            f'seed:={seed}',
            f'summary:={tmp_path}/{seed}.json',
            'view:=false',
            *words,
            env=environment,
        )
        for seed, (assignments, words) in cases.items()
    }
    for seed, running in launches.items():
        assert running.wait() == 0, running.output
        assert running.domain != 40
        assert results(tmp_path / f'{seed}.json') == results(trial_of(cases[seed][0], seed))
    assert json.loads((tmp_path / '2.json').read_text())['steps_per_second'] < 55


def test_a_launch_stays_on_loopback_and_ctrl_c_ends_it_quietly(start, capsys):
    running = start('launch', SMALL, 'rate:=0', 'hold:=true')
    running.wait_for('guidance distance')
    children = running.process.children(recursive=True)
    pids = {child.pid for child in children}
    addresses = {s.laddr.ip for s in psutil.net_connections('inet') if s.pid in pids}
    assert addresses == {'127.0.0.1'}
    assert main(['env', f'--domain={running.domain}']) == 0
    assert f'ROS_DOMAIN_ID={running.domain}' in shlex.split(capsys.readouterr().out)
    assert main(['launch', SMALL, f'domain:={running.domain}']) == 2
    assert 'in use' in capsys.readouterr().err

    running.process.send_signal(signal.SIGINT)
    assert running.wait() == 130
    assert 'Traceback' not in running.output
    assert not any(child.is_running() for child in children)


def test_a_node_that_dies_is_named(start):
    running = start('launch', SMALL, 'hold:=true', 'view:=false')
    running.child('dog_node').kill()
    assert running.wait() == 1
    assert 'dog_0 was killed' in running.output
    assert 'Traceback' not in running.output


def test_nodes_end_when_the_supervisor_is_killed(start):
    running = start('launch', SMALL, 'hold:=true', 'view:=false')
    running.child('dog_node')
    children = running.process.children()
    running.process.kill()
    running.wait_for_end_of(children)


def test_nodes_that_never_come_up_are_named(start):
    with claimed_network('test') as network:
        world = [sys.executable, '-m', 'occlusion_sim.world_node']
        options = ('--start-timeout=1', '--follower=recorder')
        running = start(*options, program=world, env=network.environment())
        assert running.wait() == 1
    assert 'recorder did not come up within 1 s' in running.output


def test_a_suspended_world_is_named_and_ends_the_launch(start, join):
    launch = start('launch', 'view:=false', 'hold:=true', 'set:=sheep.count=2')
    client = join(launch.domain)
    # A node misses only a heartbeat that it has heard, so all must be up first.
    statuses = client.collect(RunStatus, topics.STATUS)
    client.until(lambda: any(status.phase == RunStatus.RUNNING for status in statuses))
    beats = client.collect(Empty, heartbeat.TOPIC, 10)
    client.until(lambda: len(beats) > 2)
    launch.child('world_node').suspend()
    assert launch.wait() == 1
    assert 'world is suspended' in launch.output
    assert 'world did not answer within 15 s' in launch.output
