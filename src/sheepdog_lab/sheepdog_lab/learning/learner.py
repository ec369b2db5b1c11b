"""The dog of the Gymnasium environment, whose actions come from outside."""

import numpy as np
from numpy.typing import NDArray

from dog_agent.policy import Policy
from sheepdog_core.arrays import Floats


class Learner(Policy):
    """Does what the environment last put in `actions`."""

    actions: Floats

    def act(self, observations: NDArray[np.float32]) -> Floats:
        return self.actions
