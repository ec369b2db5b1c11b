"""The published dogs, one decision at a time. Lengths are metres and a step is a second."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dog_agent.arc import spread_for
from sheepdog_core.agents.batch import Agents
from sheepdog_core.agents.percepts import NEIGHBOUR, empty_percepts
from sheepdog_core.herd import DOG, GOAL, SHEEP
from sheepdog_core.loading import load_scenario

FIELD_DOGS = ('collect_drive', 'farthest', 'arc')


def make_dog(strategy, keys=None, **parameters):
    overrides = {'dog.strategy': strategy, f'dog.{strategy}': parameters, 'dog.max_speed': None}
    return Agents(load_scenario('strombom', overrides | (keys or {})), DOG, 1)


def velocity(dog, sheep, goal=None, dogs=(), at=0j, heading=0.0):
    """Return the dog's velocity on the map. Places are complex numbers, on the map too."""
    turn = np.exp(1j * heading)
    seen = [
        (kind, number, ((place - at) / turn).real, ((place - at) / turn).imag, 0.0, 0.0)
        for kind, places in ((SHEEP, sheep), (DOG, dogs), (GOAL, [] if goal is None else [goal]))
        for number, place in enumerate(places)
    ]
    percepts = empty_percepts(1, 1)._replace(neighbours=np.array(seen, NEIGHBOUR))
    percepts.offsets[1] = len(seen)
    for name, value in {'x': at.real, 'y': at.imag, 'heading': heading}.items():
        percepts.agents[name] = value
    return complex(*dog.act(percepts)[0, :2]) * turn


def towards(place, speed=1.5):
    return pytest.approx(speed * place / abs(place))


def test_collect_drive_drives_a_close_herd_from_behind():
    sheep = [20 + 1j, 20 - 1j, 21, 19]
    assert velocity(make_dog('collect_drive', noise=0), sheep, 20 + 50j) == towards(20 - 4j)


def test_collect_drive_goes_beyond_a_stray():
    sheep = [20, 20, 20, 20 + 40j]
    assert velocity(make_dog('collect_drive', noise=0), sheep, 20 + 90j) == towards(20 + 42j)


def test_collect_drive_waits_beside_a_sheep():
    assert velocity(make_dog('collect_drive'), [5.9, 20], 50) == 0


def test_farthest_sums_its_four_terms():
    gains = {'attraction_gain': 10, 'repulsion_gain': 200, 'goal_gain': 8, 'dog_gain': 3000}
    dog = make_dog('farthest', speed=1000, **gains)
    found = velocity(dog, [5 + 20j, 10], goal=50j, dogs=[-20, -10j])
    assert found == pytest.approx(10 - 200 / 100 - 8j + 3000 * (1 / 400 + 1j / 100) / 2)


@given(st.integers(2, 12), st.floats(0.01, 0.99))
def test_dogs_on_the_arc_push_as_hard_as_asked(dogs, share):
    angles = spread_for(share * dogs, dogs) * np.linspace(-0.5, 0.5, dogs)
    assert np.cos(angles).sum() == pytest.approx(share * dogs, abs=1e-5)


@pytest.mark.parametrize(('left', 'radius'), [(500, 10), (2.5, 20), (0.001, 40)])
def test_one_dog_on_the_arc_sets_the_pace_by_its_radius(left, radius):
    dog = make_dog('arc', radius=10, retreat=30, escape_gain=100, braking=10)
    assert velocity(dog, [radius], goal=radius + left) == pytest.approx(0, abs=1e-9)
    assert velocity(dog, [radius + 1], goal=radius + 1 + left).real > 0.1


@pytest.mark.parametrize('strategy', FIELD_DOGS)
def test_what_stands_in_for_a_hidden_goal(strategy):
    sheep, goal = [30 + 1j, 31 - 1j, 33 + 2j], 60 + 25j
    later = {'at': 3 - 2j, 'heading': 2.0}

    def once_hidden(choice, keys=None):
        dog = make_dog(strategy, keys, hidden_goal=choice)
        if choice != 'told':
            velocity(dog, sheep, goal, heading=-1.0)
        return velocity(dog, sheep, **later)

    def seeing(place):
        return pytest.approx(velocity(make_dog(strategy), sheep, place, **later))

    assert once_hidden('remember') == seeing(goal)
    assert once_hidden('told', {'goal.position': [60, 25]}) == seeing(goal)
    assert once_hidden('substitute') == seeing(33 + 2j)
    assert once_hidden('drop') == velocity(make_dog(strategy), sheep, **later) != seeing(goal)


def test_a_dog_that_is_told_follows_a_moving_goal():
    dog = make_dog('arc', {'goal.velocity': [1, 2]}, hidden_goal='told')
    for _ in range(4):
        velocity(dog, [30])
    assert (dog.memory[0].goal_x, dog.memory[0].goal_y) == (3, 6)


@pytest.mark.parametrize('strategy', FIELD_DOGS)
@pytest.mark.parametrize('sheep', [[], [0j], [0j, 0j]])
def test_nothing_to_see_or_no_room_gives_a_finite_velocity(strategy, sheep):
    for goal in (None, 0j):
        assert math.isfinite(abs(velocity(make_dog(strategy), sheep, goal, dogs=[0j])))
