"""Robots in MuJoCo under the emulated webcam, with the real tracker and bridge, without ROS."""

import dataclasses
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hw_bridge.motion import Velocity
from hw_bridge.roster import Emulation, Entry, MotionCapture, Roster, load_roster
from hw_bridge.tracking.camera.tracker import TagTracker
from sheepdog_core.errors import InputError
from sheepdog_core.files.inputs import shipped
from sheepdog_core.files.shipped import data_directory
from sheepdog_core.loading import load_scenario
from sheepdog_emulation.mujoco_robots.optics import EmulatedLens
from sheepdog_emulation.mujoco_robots.physics import TICK, MujocoPhysics
from sheepdog_emulation.mujoco_robots.room import WATCHDOG_TIMEOUT, MujocoRoom
from sheepdog_emulation.mujoco_robots.wifi import DEPTH, WiFi
from sheepdog_emulation.rehearsal import Rehearsal
from sheepdog_emulation.rosters import (
    TYPICAL_WEBCAM,
    emulated_roster,
    roster_by_wheels,
    unused_keys,
)

SCENARIO, SHIPPED = load_scenario('turtlebots'), load_roster('turtlebots')
LENS = EmulatedLens((1280, 720), (760, 760), (644, 357), TYPICAL_WEBCAM.distortion_coefficients)
# The dog starts near the sheep, so that everybody soon drives.
NEAR = {'sheep.positions': [[0, 0.3], [0, -0.3], [0.4, 0.3], [0.4, -0.3]]}


@pytest.fixture
def roster(tmp_path):
    return emulated_roster(SHIPPED, SCENARIO, tmp_path)


def with_robots(roster, **robots):
    return dataclasses.replace(roster, robots=roster.robots | robots)


def driven(physics, seconds, **commands):
    for name, command in commands.items():
        physics.command(name, Velocity(*command))
    for _ in range(round(seconds / TICK)):
        physics.tick()
    return dict(zip(physics.names, physics.herd.bodies, strict=True))


def under_way(roster):
    lab = Rehearsal(roster, load_scenario('turtlebots', NEAR))
    lab.start()
    assert lab.run(6, until=lambda: lab.bridge.robots['dog_0'].velocity.forward > 0.12)
    lab.run(0.1)
    return lab


def seconds_to_stop(lab, names, watch):
    """Run on, and return how long it took until none of these robots moved again."""
    start = last = lab.now
    while lab.now < start + watch:
        lab.run(1e-6)
        last = lab.now if set(names) & {*lab.room.physics.moving()} else last
    return last - start


def test_a_burger_truncates_commands_clamps_each_wheel_and_keeps_its_last_command():
    bodies = driven(
        MujocoPhysics(SHIPPED, load_scenario('turtlebots', NEAR)),
        1,
        sheep_0=(0.009, 0),
        dog_0=(0.22, 2),
    )
    assert math.hypot(bodies['sheep_0']['vx'], bodies['sheep_0']['vy']) < 1e-4
    dog = bodies['dog_0']
    assert math.hypot(dog['vx'], dog['vy']) == pytest.approx(0.13, abs=0.01)
    assert dog['turn_rate'] == pytest.approx(1, abs=0.1)


def test_the_verdict_counts_contact_with_an_obstacle_and_leaving_the_fence(roster):
    ring = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]]
    changes = {'sheep.positions': [[0, 0]], 'arena.pens': [ring], 'goal.position': [0.1, 0]}
    changes['arena.boundary'] = [[-1.7, -0.9], [1.7, 0.9]]
    two = {name: roster.robots[name] for name in ('sheep_0', 'dog_0')}
    room = MujocoRoom(dataclasses.replace(roster, robots=two), load_scenario('turtlebots', changes))
    room.drive('sheep_0', Velocity(0.2, 0))
    room.drive('dog_0', Velocity(0.2, 0))
    for _ in range(1000):
        room.tick()
    assert np.abs(room.physics.herd.positions[0]).max() < 0.45
    assert room.verdict.contacts >= 1
    assert room.verdict.beyond_fence > 0.05


def test_robots_of_every_type_are_solid_and_are_tracked_where_they_are(roster):
    types = 'turtlebot3_waffle', 'create3', 'turtlebot4', None
    others = {
        name: dataclasses.replace(roster.robots[name], type=kind, tag_height=height)
        for name, kind, height in zip(SCENARIO.agent_names, types, (0.15, 0.1, 0.35, 0.05))  # noqa: B905
    }
    mixed = with_robots(roster, **others)
    room = MujocoRoom(mixed, load_scenario('turtlebots', {'sheep.start': [[-1, -0.4], [1, 0.4]]}))
    before = room.physics.herd.positions.copy()
    bodies = driven(room.physics, 0.5, **dict.fromkeys(room.physics.names, (0.1, 0)))
    assert np.hypot(*(room.physics.herd.positions - before).T) == pytest.approx(0.045, abs=0.01)
    tracker = TagTracker(mixed)
    seen = [tracker.track(room.webcam.capture(), time / 10) for time in range(3)][-1].measurements
    assert len(seen) == len(bodies)
    for name, _, pose, problem in seen:
        assert problem == ''
        assert abs(pose.position - complex(bodies[name]['x'], bodies[name]['y'])) < 0.01
        assert abs(math.remainder(pose.heading - bodies[name]['heading'], math.tau)) < 0.035


@settings(max_examples=25)
@given(st.integers(2, 1277), st.integers(2, 717))
def test_the_ray_of_a_pixel_leads_back_to_it(column, row):
    pixel = LENS.pixels(LENS.rays[row, column])
    assert pixel == pytest.approx((column, row), abs=0.05)


def test_wifi_delays_what_it_loses_and_keeps_the_last_commands_while_it_is_cut():
    wifi, delays = WiFi(Emulation(packet_loss=0.3), np.random.default_rng(0)), {}
    for tick in range(600):
        if tick % 5 == 0 and tick < 500:
            wifi.send(Velocity(tick), tick * TICK)
        delays |= {each.forward: tick - each.forward for each in wifi.receive(tick * TICK)}
    assert list(delays) == list(range(0, 500, 5))
    assert min(delays.values()) <= 3
    assert max(delays.values()) >= 12
    wifi.connected = False
    for number in range(30):
        wifi.send(Velocity(number), 6)
    assert wifi.receive(7) == []
    wifi.connected = True
    late = [each.forward for now in range(8, 40) for each in wifi.receive(now)]
    assert late == list(range(30 - DEPTH, 30))


@pytest.mark.parametrize(
    ('fault', 'named'),
    [
        ('dog_0/tag', 'tag 10 is not seen'),
        ('dog_0/wifi', 'does not follow its commands'),
        ('camera/live', 'frozen'),
        ('camera/plugged', 'no picture'),
        ('camera/steady', 'moved|bumped'),
    ],
)
def test_each_fault_stops_the_robots_concerned_in_time_and_is_named(roster, fault, named):
    lab = under_way(roster)
    lab.room.switches[fault](False)
    concerned = ['dog_0'] if 'dog' in fault else lab.room.physics.names
    assert 0 < seconds_to_stop(lab, concerned, watch=1.0) < 0.6
    assert lab.run(2.5, until=lambda: any(re.search(named, line) for line in lab.log)), lab.log
    if 'dog' in fault:
        assert [robot.name for robot in lab.bridge.agents if robot.fault] == ['dog_0']


@pytest.mark.parametrize('watchdog', [True, False])
def test_only_the_watchdog_stops_a_burger_whose_bridge_has_died(roster, watchdog):
    lab = under_way(dataclasses.replace(roster, emulation=Emulation(watchdog=watchdog)))
    lab.bridge_is_alive = False
    seconds = seconds_to_stop(lab, lab.room.physics.names, watch=3)
    assert 0.3 < seconds < 0.6 if watchdog else seconds >= 3


def test_the_rehearsal_s_watchdog_is_no_quicker_than_the_shipped_one():
    source = (data_directory('firmware') / 'cmd_vel_watchdog.py').read_text()
    assert 0 < WATCHDOG_TIMEOUT - float(re.search(r'\nTIMEOUT = ([\d.]+)', source)[1]) < 0.03


def test_the_dog_brings_the_herd_to_the_goal(roster):
    scenario = load_scenario('turtlebots')
    lab = Rehearsal(dataclasses.replace(roster, emulation=Emulation(frame_rate=10)), scenario)
    lab.start()
    assert lab.run(60, until=lambda: lab.room.verdict.nearest < scenario.goal.tolerance)
    assert re.search(
        'arrived.*contacts 0, beyond the fence 0$', lab.room.verdict.describe(scenario)
    )


def test_simulated_sheep_flee_from_a_robot_that_is_tracked_without_a_camera(tmp_path):
    dog = Entry(type='turtlebot3_burger', cmd_vel='/dog/cmd_vel')
    lab = Roster(robots={'dog_0': dog}, motion_capture=MotionCapture())
    rehearsal = Rehearsal(emulated_roster(lab, SCENARIO, tmp_path), SCENARIO)
    rehearsal.start()
    before = rehearsal.states.snapshot(rehearsal.now).goal_distance
    rehearsal.run(8)
    assert rehearsal.states.snapshot(rehearsal.now).goal_distance < before - 0.1
    assert rehearsal.room.verdict.describe(SCENARIO) == 'in truth: contacts 0, beyond the fence 0'


def test_only_a_scenario_with_a_type_s_wheels_gets_that_type():
    chosen = {name for name in shipped('') if roster_by_wheels(load_scenario(name))}
    assert chosen == {'lidar', 'turtlebots'}
    assert (
        roster_by_wheels(load_scenario('robots', {'radius': 60, 'perception.sensor': 'ideal'}))
        is None
    )
    larger = roster_by_wheels(load_scenario('turtlebots', {'sheep.count': 6, 'dog.count': 2}))
    assert (len(larger.tags), larger.robots['sheep_5'].type) == (8, 'turtlebot3_burger')


def test_an_emulated_roster_names_no_real_topic_and_keeps_the_lab_s_calibration(roster, tmp_path):
    topics = [str(roster.camera.source), *(entry.cmd_vel for entry in roster.robots.values())]
    assert all(topic.startswith('/emulator/') for topic in topics)
    assert roster.robots['dog_0'].stops_by_itself

    own = tmp_path / 'own.yaml'
    own.write_text(dataclasses.replace(TYPICAL_WEBCAM, image_height=800).as_yaml())
    camera = dataclasses.replace(SHIPPED.camera, calibration=own)
    lab = dataclasses.replace(SHIPPED, camera=camera, emulation=Emulation(watchdog=False))
    vouched_for = dataclasses.replace(lab.robots['sheep_0'], stops_by_itself=True)
    emulated = emulated_roster(with_robots(lab, sheep_0=vouched_for), SCENARIO, tmp_path)
    assert MujocoRoom(emulated, SCENARIO).webcam.capture().shape == (800, 1280)
    assert [name for name, entry in emulated.robots.items() if entry.stops_by_itself] == ['sheep_0']


def test_what_cannot_be_emulated_is_refused_or_warned_of(roster, tmp_path):
    three_pi = Entry(id=1, address='0013A20041000001', tag=10, tag_height=0.05)
    with pytest.raises(InputError, match='dog_0 has an address'):
        emulated_roster(with_robots(SHIPPED, dog_0=three_pi), SCENARIO, tmp_path)
    flat = dataclasses.replace(SHIPPED.robots['dog_0'], tag_height=0.0)
    with pytest.raises(InputError, match='dog_0 is too small'):
        emulated_roster(with_robots(SHIPPED, dog_0=flat), SCENARIO, tmp_path)
    with pytest.raises(InputError, match=r'raise camera\.tag_size'):
        MujocoRoom(roster, load_scenario('turtlebots', {'arena.boundary': [[-9, -9], [9, 9]]}))

    keys = Emulation(flicker=0, jitter=0, watchdog=False)
    for lab, unused in ((SHIPPED, 'flicker'), (load_roster('paper'), 'watchdog')):
        warned = unused_keys(dataclasses.replace(lab, emulation=keys), SCENARIO)
        assert list(warned) == [f'emulation.{unused}']
