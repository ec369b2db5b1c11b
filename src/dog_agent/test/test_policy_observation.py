"""A policy observes the nearest sheep, however many it sees."""

import numpy as np
import pytest

from dog_agent.policy import NEIGHBOURS, Policy
from sheepdog_core.agents.percepts import empty_percepts, with_ghosts
from sheepdog_core.herd import DOG
from sheepdog_core.loading import load_scenario


class Still(Policy):
    def act(self, observations):
        return np.zeros((len(observations), 2))


@pytest.mark.parametrize('most', [0, 1, 8, 16, 40])
def test_the_nearest_come_in_order_and_equally_near_ones_as_they_are_listed(most):
    scenario = load_scenario(
        'covone', {'dog.strategy': Still, 'dog.policy': {'sheep': most, 'length': 1}}
    )
    policy, random = Still(), np.random.default_rng(most)
    scales = policy.prepare(scenario.parameters[DOG], scenario)
    for count in range(0, 150, 3):
        places = random.integers(-4, 5, (count, 2))
        percepts = with_ghosts(empty_percepts(1), np.zeros(count, int), places)
        row = policy.observe(percepts, np.zeros(1, Policy.Memory), scales)[0]
        slots = row[NEIGHBOURS:][: 5 * most].reshape(most, 5)
        nearest = places[np.argsort((places**2).sum(axis=1), kind='stable')[:most]]
        assert slots[slots[:, 0] == 1, 1:3].tolist() == nearest.tolist()
