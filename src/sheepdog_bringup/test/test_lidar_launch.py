"""Launches with a lidar: simulated, and on an emulated robot that runs apart from its station."""

import csv
import math
from collections import Counter

import pytest

from hw_bridge.ros.station import LINK
from sheepdog_bringup.cli import main
from sheepdog_core.loading import load_scenario
from sheepdog_lab.io.bags.reader import Bag
from sheepdog_lab.runs.loading import load
from sheepdog_lab.trials.trial import run_trial
from sheepdog_msgs.msg import Report

LIDAR = 'launch', 'scenario:=lidar', 'view:=false'


@pytest.mark.processes
def test_a_team_with_lidars_gives_its_trial_and_a_bag_of_scans(results, tmp_path):
    keys = {'steps': 20, 'dog.count': 2, 'dog.positions': [[1.8, -1], [1.8, 0]]}
    changes = ' '.join(f'{key}={value}' for key, value in keys.items())
    assert main([*LIDAR, f'set:={changes}', 'rate:=0', f'record:={tmp_path}/bag']) == 0
    assert results(load(tmp_path / 'bag').summary) == results(
        run_trial(load_scenario('lidar', keys))
    )
    with Bag(tmp_path / 'bag') as bag:
        stored = list(bag.stored())
        view = [bag.decoded(t, data) for t, _, data in stored if t.name == '/dog_0/lidar_view'][-1]
    assert Counter(topic.name for topic, _, _ in stored)['/dog_1/scan'] == 11
    sheep = list(zip(view.sheep_x, view.sheep_y, strict=True))
    assert sheep
    assert all(x < 1.3 for x, _ in sheep)  # so the other dog is not among them
    # The roster is that of a real robot, with other topics and an origin.
    assert main(['track', 'lidar', f'--source={tmp_path}/bag', f'--tracks={tmp_path}/t.csv']) == 0
    rows = list(csv.DictReader((tmp_path / 't.csv').read_text().splitlines()))
    assert (float(rows[0]['x']), float(rows[0]['y'])) == pytest.approx((1.8, -1.0))
    assert (float(rows[0]['time']), float(rows[-1]['time'])) == (0, 2)


@pytest.mark.wall_clock
def test_a_dog_on_its_own_computer_herds_and_stops_without_its_station(start, join):
    shared = *LIDAR, 'backend:=emulated', 'set:=sheep.count=2'
    # Unless it is held, a station gives up on a robot that takes long to compile its rule.
    station = start(*shared, 'only:=world', 'arm:=true', 'hold:=true', 'domain:=27')
    robot = start(*shared, 'only:=dog_0', 'domain:=27')
    client = join(27)
    reports = client.collect(Report, '/dog_0/report', LINK)
    client.until(lambda: reports and reports[-1].forward > 0.05, 'the dog to drive')
    assert math.dist((reports[-1].x, reports[-1].y), (1.8, -1.0)) < 1
    station.child('bridge_node').kill()
    robot.wait_for('dog_0 has stopped, and waits for its station')
    client.until(lambda: reports[-1].forward == reports[-1].turn_rate == 0, 'the dog to stop')
