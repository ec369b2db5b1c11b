"""Real launches on emulated robots: ROS, the pseudo-terminal, the radio and the firmware."""

import json
import math
import statistics
import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float64
from std_srvs.srv import SetBool, Trigger

from sheepdog_bringup.cli import main
from sheepdog_core.loading import load_scenario
from sheepdog_msgs.msg import FleetStatus, HerdState, LightReadings
from sheepdog_msgs.srv import Change
from sheepdog_ros.graph.messages import nanoseconds
from sheepdog_ros.runtime.qos import latched

pytestmark = pytest.mark.wall_clock

EMULATED = 'launch', 'scenario:=robots', 'backend:=emulated', 'view:=false'
FAULTS = 'perception.light.noise=0.05', 'perception.light.gain_spread=0.15'
TOLERANCE = load_scenario('robots').goal.tolerance
DOG = 3


@pytest.fixture(scope='module')
def roster(sheepdog, tmp_path_factory):
    """The paper's robots, which have no motion capture, after `calibrate`."""
    path = tmp_path_factory.mktemp('roster') / 'calibrated.yaml'
    done = sheepdog('calibrate', 'paper', '--emulated', '--out', path, '--set', FAULTS[1])
    assert (done.returncode, 'Warning' in done.stderr) == (0, False), done.stderr
    return path


def distance_to_goal(state):
    centre = statistics.fmean(state.x[:DOG]), statistics.fmean(state.y[:DOG])
    return math.dist(centre, (state.goal.x, state.goal.y))


def test_the_herd_arrives_without_ground_truth_and_its_bag_analyses(
    roster, start, join, results, tmp_path, capsys
):
    bag, summary = tmp_path / 'bag', tmp_path / 'summary.json'
    outputs = f'record:={bag}', f'summary:={summary}'
    changes = f'set:={" ".join(FAULTS)} goal.position=[-300,100]'  # rehearsals go the whole way
    launch = start(*EMULATED, 'arm:=true', f'robots:={roster}', changes, *outputs)
    client = join(launch.domain)
    states = client.collect(HerdState, '/herd/state')
    truth = client.collect(HerdState, '/emulator/truth', 1)
    light = client.collect(LightReadings, '/dog_0/light', 10)
    headings = client.collect(Float64, '/dog_0/heading', 10)
    batteries = client.collect(BatteryState, '/dog_0/battery', 10)
    diagnostics = client.collect(DiagnosticArray, '/diagnostics', 10)

    def arrived():
        assert launch.process.poll() is None, launch.output
        return truth and distance_to_goal(truth[-1]) < 0.9 * TOLERANCE

    client.until(lambda: arrived() and states and light and headings and batteries and diagnostics)
    refused = client.call(Change, '/herd/change', assignments=['perception.sensor=ideal'])
    assert (refused.success, 'own light sensors' in refused.message) == (False, True)
    ending = ['perception.sensor=ideal', f'steps={states[-1].step + 5}']
    assert 'was not changed' in client.call(Change, '/herd/change', assignments=ending).message
    assert launch.wait() == 0, launch.output
    assert 'no fence' in launch.output
    assert 'Warning' not in launch.output
    assert 'in truth the herd arrived' in launch.output
    assert all(state.estimated for state in states)
    assert {lamp for message in light for lamp in message.lamps} >= {'dark', 'sheep_0', 'goal'}
    assert max(abs(heading.data) for heading in headings) > 1
    assert batteries[-1].voltage == 5
    assert 'hw_bridge: sheep_2' in [status.name for status in diagnostics[-1].status]

    assert main(['analyze', str(bag), '--json']) == 0
    assert results(json.loads(capsys.readouterr().out)) == results(summary)
    assert f'false stops {results(summary)["false_stops"]} ' in ' '.join(launch.output.split())


class Drill:
    """Watches the emulated wheels, by the emulator's own stamps."""

    def __init__(self, client):
        self.client = client
        self.truth = client.collect(HerdState, '/emulator/truth', 200)
        self.statuses = client.collect(FleetStatus, '/robots/status', latched(20))

    def status_is(self, holds):
        since = time.time_ns()

        def is_new():
            return self.statuses and nanoseconds(self.statuses[-1].header.stamp) > since

        self.client.until(lambda: is_new() and holds(self.statuses[-1]), 'a status')

    def arm(self, bodies=(DOG,)):
        self.status_is(lambda s: s.state == s.DISARMED and not any(r.fault for r in s.robots))
        self.client.insist(Trigger, '/robots/arm')
        self.until_moving(bodies)

    def until_moving(self, bodies):
        since = time.time_ns()
        self.client.until(lambda: self.last_motion(bodies) > max(since, time.time_ns() - 1e8))

    def last_motion(self, bodies):
        for state in reversed(self.truth):
            if any(state.vx[body] or state.turn_rate[body] for body in bodies):
                return nanoseconds(state.header.stamp)
        return 0

    def assert_stops(self, fault, bodies=range(4)):
        since = time.time_ns()
        self.client.until(lambda: nanoseconds(self.truth[-1].header.stamp) > since + 1e9)
        seconds = (self.last_motion(bodies) - since) / 1e9
        print(f'{fault}: the wheels stood after {seconds:.2f} s')
        assert seconds < 0.5, fault

    def switch(self, part, *, on):
        assert self.client.call(SetBool, f'/emulator/{part}', data=on).success


def test_the_wheels_stop_within_half_a_second_of_each_fault(
    roster, start, join, sheepdog, tmp_path
):
    lossless = tmp_path / 'lossless.yaml'
    lossless.write_text(roster.read_text().replace('packet_loss: 0.1', 'packet_loss: 0'))
    launch = start(*EMULATED, 'hold:=true', f'robots:={lossless}', f'set:=steps=5000 {FAULTS[1]}')
    drill = Drill(client := join(launch.domain))

    def robots(*words):
        return sheepdog('robots', *words, '--domain', launch.domain)

    drill.status_is(lambda s: all(r.linked for r in s.robots) and 'zero' in s.robots[DOG].fault)
    refusal = robots('arm')
    assert (refusal.returncode, 'sheepdog robots zero' in refusal.stderr) == (1, True)
    assert drill.last_motion(range(4)) == 0
    client.until(lambda: robots('zero').returncode == 0)

    drill.arm()
    client.call(Trigger, '/robots/stop')
    drill.assert_stops('emergency stop')
    # Had no stop been sent, the robot would have counted the command that expired afterwards.
    drill.status_is(lambda status: status.state == status.STOPPED)
    stopped = (status for status in drill.statuses if status.state == status.STOPPED)
    assert len({status.robots[DOG].false_stops for status in stopped}) == 1
    assert 'latched' in client.call(Trigger, '/robots/arm').message
    assert robots('status').stdout.startswith('stopped: emergency stop')
    client.call(Trigger, '/robots/clear')

    drill.arm()
    drill.switch('port', on=False)
    drill.assert_stops('the port vanishing')
    drill.switch('port', on=True)

    drill.arm()
    drill.switch('radio', on=False)
    drill.assert_stops('radio silence')
    drill.switch('radio', on=True)
    assert 'run 1 is next' in robots('next').stdout

    drill.arm()
    launch.child('dog_node').kill()
    drill.assert_stops('a dead agent node', [DOG])
    launch.wait_for('dog_0 is out: its agent node')

    drill.until_moving(range(3))
    launch.process.suspend()  # or it would end the emulator too, and we could not watch
    launch.child('bridge_node').kill()
    drill.assert_stops('kill -9 of the bridge')
