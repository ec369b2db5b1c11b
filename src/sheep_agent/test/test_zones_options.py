import numpy as np
import pytest

from sheep_agent.zones import Combine, ZoneParameters, Zones
from sheepdog_core.agents.percepts import AGENT, NEIGHBOUR, RADIO_WORDS, Percepts
from sheepdog_core.herd import DOG, SHEEP

NEAR = [(SHEEP, 0, 10, 0, 0, 0), (SHEEP, 1, 0, 20, 0, 0)]
BETWEEN = [(SHEEP, 2 + index, 100, 10 * index, 3, 1) for index in range(3)]
FAR = [(SHEEP, 5 + index, -600, 100 * index, 0, 0) for index in range(4)]
UNSEEN_ZONE_AND_DOGS = [(SHEEP, 9, 6000, 0, 0, 0), (DOG, 0, 0, -200, 0, 0), (DOG, 1, 50, 0, 0, 0)]


def forces(neighbours, combine):
    percepts = Percepts(
        np.zeros(1, AGENT),
        np.array([0, len(neighbours)]),
        np.array(neighbours, NEIGHBOUR),
        np.zeros((0, RADIO_WORDS)),
    )
    return Zones().forces(percepts, None, Zones().prepare(ZoneParameters(combine=combine), None))


def test_a_mean_divides_each_zone_by_its_own_sheep():
    neighbours = NEAR + BETWEEN + FAR + UNSEEN_ZONE_AND_DOGS
    sums, means = forces(neighbours, Combine.SUM), forces(neighbours, Combine.MEAN)
    assert sums['separation'][0] == pytest.approx([-4, -4])
    for name, count in {'separation': 2, 'alignment': 3, 'cohesion': 4, 'escape': 1}.items():
        assert sums[name].any()
        assert means[name] == pytest.approx(sums[name] / count)


def test_the_mean_of_an_empty_zone_is_no_force():
    means = forces(NEAR, Combine.MEAN)
    assert means['alignment'].tolist() == means['cohesion'].tolist() == [[0, 0]]
