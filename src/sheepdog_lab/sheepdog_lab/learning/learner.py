"""The dog of the learning environments, whose actions come from outside."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dog_agent.policy import Policy, velocities_for
from sheepdog_core.agents.percepts import Percepts
from sheepdog_core.arrays import Floats, Record, Records


class Learner(Policy):
    """Does what the environment last put in `actions`. The environment has observed already."""

    many_worlds = True
    actions: Floats

    def prepare(self, parameters: Any, scenario: Any) -> Record:
        self._speed: float = parameters.speed  # A record's field is slow to read from Python.
        return super().prepare(parameters, scenario)

    def act(self, observations: NDArray[np.float32]) -> Floats:
        return self.actions

    def decide(self, percepts: Percepts, memory: Records, parameters: Record) -> Floats:
        return velocities_for(self.actions, self._speed)
