"""The sheep of Strömbom et al. and the ewes, one decision at a time, in metres."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sheep_agent.strombom import nearest_sheep
from sheepdog_core.agents.batch import Agents
from sheepdog_core.agents.percepts import NEIGHBOUR, empty_percepts
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.loading import load_scenario


def neighbours(sheep, dogs=(), moving=0j):
    seen = [
        (kind, number, place.real, place.imag, moving.real, moving.imag)
        for kind, places in ((SHEEP, sheep), (DOG, dogs))
        for number, place in enumerate(places)
    ]
    return np.array(seen, NEIGHBOUR)


def velocities(model, seen, count=1, last_vy=0.0, **parameters):
    """Return the velocities, as complex numbers, of `count` sheep that all see the same."""
    percepts = empty_percepts(count)._replace(neighbours=np.tile(seen, count))
    percepts.offsets[:] = np.arange(count + 1) * len(seen)
    percepts.agents['vy'] = last_vy
    herd = max(count, len(seen) + 1)
    scenario = load_scenario(model, {'sheep.count': herd, f'sheep.{model}': parameters})
    commands = Agents(scenario, SHEEP, count).act(percepts)
    return commands[:, 0] + 1j * commands[:, 1]


def unit(vector):
    return vector / abs(vector)


def test_an_alarmed_sheep_steps_along_the_published_sum():
    seen = neighbours([1, 9j, -80], dogs=[-64j])
    (found,) = velocities('strombom', seen, last_vy=-0.2, neighbours=2, noise=0)
    assert found == pytest.approx(unit(0.5 * -1j + 1.05 * unit(1 + 9j) + 2 * -1 + 1j))


def test_a_sheep_at_peace_grazes_now_and_then():
    speeds = abs(velocities('strombom', neighbours([5], dogs=[66]), count=4000))
    assert set(speeds.round(9)) == {0, 1}
    assert speeds.mean() == pytest.approx(0.05, abs=0.015)


def test_a_sheep_at_peace_still_keeps_clear_of_others():
    assert velocities('strombom', neighbours([1j, 30]), noise=0)[0] == pytest.approx(-1j)


def test_a_ewe_follows_one_of_her_nearest_at_random():
    seen = neighbours([3, 3j, -3, -50j], dogs=[-10], moving=2j)
    found = velocities('ewes', seen, count=300, neighbours=3, companions=1, noise=0)
    expected = [1.3 * unit(1.5 * mate + 1.3j + 1) for mate in (1, 1j, -1)]
    counts = [np.isclose(found, velocity).sum() for velocity in expected]
    assert sum(counts) == 300
    assert min(counts) > 70


def test_a_lone_ewe_runs_straight_from_a_near_dog_only():
    assert velocities('ewes', neighbours([], dogs=[11j]), noise=0)[0] == pytest.approx(-1.3j)
    assert velocities('ewes', neighbours([], dogs=[13j]))[0] == 0


@given(st.lists(st.integers(0, 12), max_size=40), st.integers(1, 45))
def test_nearest_sheep_agrees_with_sorting(distances, most):
    indices = nearest_sheep(neighbours(distances, dogs=[0]), most)
    assert len(set(indices)) == len(indices)
    assert sorted(distances[index] for index in indices) == sorted(distances)[:most]
