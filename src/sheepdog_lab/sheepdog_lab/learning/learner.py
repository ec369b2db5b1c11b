"""The dog of the learning environments, whose actions come from outside."""

import numpy as np

from dog_agent.policy import Observations, Policy
from sheepdog_core.arrays import Floats


class Learner(Policy):
    """Gives the scenario its `dog.policy` keys, and each dog its memory. The environment steers."""

    many_worlds = True

    def act(self, observations: Observations) -> Floats:
        return np.zeros((len(observations), 2))


class PlainLearner(Learner):
    """One with the default observation, which has no feelers."""

    many_worlds = ignores_feelers = True
