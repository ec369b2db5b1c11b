"""The collision filter and each robot's limits, with the bridge on a virtual clock."""

import cmath
import math
import random

import pytest
from floor import RADII, Floor, stand, straight_on
from hypothesis import given, settings
from hypothesis import strategies as st
from wheeled_body import QUICK, SLUGGISH

from hw_bridge.motion import Velocity
from hw_bridge.roster import Entry, RobotType, Roster, Safety
from hw_bridge.safety.barriers import Stopping
from hw_bridge.safety.limits import robot_limits
from sheepdog_core.errors import InputError

HEAD_ON = [('turtlebot3_burger', -1.2 - 1j, 0.0), ('turtlebot3_waffle', 0.6 - 1j, math.pi)]


@pytest.mark.parametrize('body', [QUICK, SLUGGISH])
def test_robots_that_drive_at_each_other_stop_close_but_apart(body):
    floor = Floor(HEAD_ON, straight_on, body).run(7)
    assert 0.03 < floor.gaps['robots'] < 0.25
    assert floor.bridge.robots['dog_0'].waits_for == 'is blocked by sheep_0'
    assert floor.events == []
    assert Floor(HEAD_ON, straight_on, body, avoid_collisions=False).run(7).gaps['robots'] < 0


def test_a_frozen_pose_does_not_drive_a_robot_into_its_neighbour():
    floor = Floor(HEAD_ON, straight_on).run(2.4)
    floor.frozen = {name: floor.pose(name) for name in floor.bodies}
    assert floor.run(3).gaps['robots'] > 0


def test_a_robot_stops_in_an_obstacles_inner_corner():
    robots = [('create3', -0.2 - 0.3j, 0.75), (None, -1 - 1j, 0.0)]
    assert 0 < Floor(robots, straight_on).run(6).gaps['obstacle'] < 0.15


def test_a_safe_command_is_not_changed_and_each_cut_is_recorded():
    side_by_side = [('turtlebot3_burger', -1.2 - y * 1j, 0.0) for y in (0.9, 1.2)]
    floor = Floor(side_by_side, lambda *_: Velocity(0.2, 0.0), steps=80).run(1.5)
    floor.cuts.clear()  # until a heading is confirmed, a neighbour may be in the way
    assert floor.run(5).cuts == []
    assert floor.bodies['dog_0'].speeds == pytest.approx([0.2, 0])
    floor.run(11)
    assert dict(floor.cuts)['dog_0'] == ('the fence', 0.2, 0.0)
    ((kind, detail),) = floor.events
    assert (kind, detail.count(' steps')) == ('slowed', 2)


@settings(max_examples=12)
@given(
    st.lists(st.sampled_from(list(RADII)), min_size=4, max_size=4),
    st.sampled_from([QUICK, SLUGGISH]),
    st.integers(0, 999),
)
def test_robots_of_any_size_that_chase_each_other_never_touch_anything(kinds, body, seed):
    draw = random.Random(seed)

    def chase(floor, name):
        if draw.random() < 0.3:
            return Velocity(draw.uniform(-0.5, 0.5), draw.uniform(-4, 4))
        own, names = floor.bodies[name], list(floor.bodies)
        target = floor.bodies[names[names.index(name) - 1]].place if name != 'dog_0' else 2 + 1j
        return Velocity(
            0.5, 3 * math.remainder(cmath.phase(target - own.place) - own.heading, math.tau)
        )

    places = (0.3 + 0.1j, -0.3 + 0.1j, -0.3 - 0.5j, 0.3 - 0.5j)
    robots = [(kind, at, draw.uniform(-3, 3)) for kind, at in zip(kinds, places, strict=True)]
    floor = Floor(robots, chase, body).run(10)
    assert min(floor.gaps.values()) > 0
    assert floor.events == []
    assert floor.cuts


@given(st.floats(0.01, 2), st.floats(0.05, 1), st.floats(0.05, 50), st.floats(0, 0.5))
def test_the_safe_speed_is_the_one_that_stops_in_the_distance(speed, delay, deceleration, unseen):
    stopping = Stopping(delay, deceleration, unseen)
    assert stopping.speed(stopping.distance(speed)) == pytest.approx(speed)


@given(st.floats(-1, 1), st.floats(-9, 9))
def test_limits_keep_the_curvature_and_each_wheel_within_its_speed(forward, turn):
    roster = Roster(robots={'dog_0': Entry(type='turtlebot3_burger')})
    limited = robot_limits(roster, 'dog_0', 0.05).within(Velocity(forward, turn))
    assert limited.forward * turn == pytest.approx(forward * limited.turn)
    wheel = abs(limited.forward) + abs(limited.turn) * 0.08
    shares = abs(limited.forward) / 0.211, abs(limited.turn) / 2.64, wheel / 0.2112
    assert max(shares) < 1 + 1e-9
    assert limited == (forward, turn) or max(shares) == pytest.approx(1)


def test_a_robots_own_keys_come_before_its_type_and_the_labs_limit_holds_for_all():
    entry = Entry(type='own', radius=0.3, max_turn_rate=1.0)
    roster = Roster(robots={'dog_0': entry}, types={'own': RobotType(0.2, 0.9, 3.0)})
    assert robot_limits(roster, 'dog_0', 0.05)[:3] == (0.3, 0.5, 1.0)
    assert robot_limits(roster, 'sheep_7', 0.05)[:3] == (0.05, 0.5, 4.0)


def test_arming_warns_where_the_scenario_describes_another_robot():
    said = Floor(HEAD_ON, straight_on).armed
    assert 'dog_0: it is held to 0.211 m/s, but dog.max_speed is 0.333 m/s' in said
    assert 'sheep_0: its radius is 0.22 m, but the agents take it for 0.05 m' in said


def test_a_written_figure_is_obeyed_even_if_it_is_the_default():
    robots = {'dog_0': Entry(id=1, address=2**40), 'sheep_0': Entry(cmd_vel='/b', type='slow')}
    types = {'slow': RobotType(0.1, 0.2, 1.0, reaction_time=0.6)}

    def reaction_times(**safety):
        roster = Roster(robots=robots, types=types, safety=Safety(**safety))
        near = (True, False)
        return [roster.response_of(n, near_bodies=b).reaction_time for n in robots for b in near]

    assert reaction_times() == [0.2, 0.3, 0.6, 0.6]
    assert reaction_times(reaction_time=0.3) == [0.3] * 4


def test_a_robot_of_unknown_type_is_taken_to_be_as_large_and_as_slow_to_stop_as_any():
    floor = Floor([(None, place, heading) for _, place, heading in HEAD_ON], straight_on).run(7)
    assert floor.gaps['robots'] > 0.1
    assert 'dog_0: its size is unknown' in floor.armed
    roster = floor.bridge.roster
    assert roster.response_of('dog_0', near_bodies=True) == roster.response_of('dog_0')


def test_robots_are_armed_when_the_scenario_sets_no_highest_speed():
    keys = {'dog.max_speed': None, 'sheep.max_speed': None}
    assert Floor(HEAD_ON, stand, keys=keys).armed.startswith('armed')


def test_tracked_robots_go_without_a_fence_only_if_the_roster_says_so():
    with pytest.raises(InputError, match=r'need a fence.*safety\.require_fence: false'):
        Floor(HEAD_ON, stand, fence=None)
    apart = [(kind, place, math.pi - heading) for kind, place, heading in HEAD_ON]
    floor = Floor(apart, straight_on, fence=None, require_fence=False).run(6)
    assert 'no fence' in floor.armed
    assert (floor.gaps['fence'] < 0, floor.events) == (True, [])
    assert Floor(apart, straight_on, require_fence=False).run(6).gaps['fence'] > 0
