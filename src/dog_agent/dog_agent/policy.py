"""A dog that follows a learned policy: a function from a fixed-size observation to an action.

`sheepdog_lab.learning.environment` trains on exactly what this computes.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sheepdog_core.agents.behaviour import Behaviour, as_record
from sheepdog_core.agents.percepts import (
    Percepts,
    goal_in,
    seen_by,
    sees_goal,
    sheep_centre,
    to_body,
    to_odometry,
)
from sheepdog_core.arrays import Floats, Record, Records, record_type
from sheepdog_core.geometry import length
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.kernels import kernel
from sheepdog_core.settings import LENGTH, SPEED, setting

LIMIT = 10.0  # observations are clipped to ± this

# Where each part of an observation starts. Vectors are in the body frame.
GOAL = 0  # x and y, by odometry while hidden; 1 if in sight; 1 if ever seen
CENTRE = 4  # x and y of the sheep in sight, and the logarithm of 1 + their number
MOTION = 7  # the dog's own vx and vy
NEIGHBOURS = 9  # the nearest sheep, then the nearest dogs, each as: 1 if there, x, y, vx, vy
_NEIGHBOUR_SIZE = 5


@dataclass(frozen=True)
class PolicyParameters:
    speed: float = setting(30.0, 'The speed of an action of length 1', SPEED, above=0)
    length: float = setting(1000.0, 'The distance that is observed as 1', LENGTH, above=0)
    sheep: int = setting(8, 'How many of the nearest sheep are observed', minimum=0, maximum=1000)
    dogs: int = setting(2, 'How many of the nearest dogs are observed', minimum=0, maximum=100)


def observation_size(parameters: PolicyParameters) -> int:
    return NEIGHBOURS + _NEIGHBOUR_SIZE * (parameters.sheep + parameters.dogs)


@kernel
def _list_nearest(seen: Records, kind: int, slots: Floats, scales: Record) -> None:
    distances = np.empty(len(seen))
    for index, other in enumerate(seen):
        distances[index] = length(other.x, other.y) if other.kind == kind else math.inf
    for start in range(0, len(slots), _NEIGHBOUR_SIZE):
        if len(seen) == 0 or distances.min() == math.inf:
            return
        nearest = distances.argmin()
        other, distances[nearest] = seen[nearest], math.inf
        slots[start] = 1.0
        slots[start + 1], slots[start + 2] = other.x / scales.length, other.y / scales.length
        slots[start + 3], slots[start + 4] = other.vx / scales.speed, other.vy / scales.speed


@kernel
def _observe(percepts: Percepts, memory: Records, scales: Record, observations: Floats) -> None:
    for index in range(len(memory)):
        dog, own, row = memory[index], percepts.agents[index], observations[index]
        seen = seen_by(percepts, index)
        if sees_goal(seen):
            dog.goal_x, dog.goal_y = to_odometry(own, goal_in(seen).x, goal_in(seen).y)
            dog.has_seen_goal, row[GOAL + 2] = True, 1.0
        if dog.has_seen_goal:
            x, y = to_body(own, dog.goal_x, dog.goal_y)
            row[GOAL], row[GOAL + 1], row[GOAL + 3] = x / scales.length, y / scales.length, 1.0
        x, y, count = sheep_centre(seen)
        row[CENTRE], row[CENTRE + 1] = x / scales.length, y / scales.length
        row[CENTRE + 2] = math.log(1.0 + count)
        row[MOTION], row[MOTION + 1] = own.vx / scales.speed, own.vy / scales.speed
        first_dog = NEIGHBOURS + _NEIGHBOUR_SIZE * scales.sheep
        _list_nearest(seen, SHEEP, row[NEIGHBOURS:first_dog], scales)
        _list_nearest(seen, DOG, row[first_dog:], scales)


class Policy(Behaviour):
    """Subclass this with an `act` method. Extend `PolicyParameters` for keys of your own."""

    section = 'policy'
    Parameters = PolicyParameters
    Memory = record_type(goal_x=float, goal_y=float, has_seen_goal=bool)

    @abstractmethod
    def act(self, observations: NDArray[np.float32]) -> ArrayLike:
        """Return an action (forward, leftward) for each row of observations, one row a dog."""

    def prepare(self, parameters: Any, scenario: Any) -> Record:
        return as_record(
            speed=parameters.speed,
            length=parameters.length,
            sheep=parameters.sheep,
            size=observation_size(parameters),
        )

    def observe(self, percepts: Percepts, memory: Records, scales: Record) -> NDArray[np.float32]:
        observations = np.zeros((len(memory), scales['size']))
        _observe(percepts, memory, scales, observations)
        return observations.clip(-LIMIT, LIMIT).astype(np.float32)

    def decide(self, percepts: Percepts, memory: Records, parameters: Record) -> Floats:
        actions = np.asarray(self.act(self.observe(percepts, memory, parameters)), np.float64)
        actions = actions.clip(-1.0, 1.0)
        sizes = np.maximum(np.linalg.norm(actions, axis=-1, keepdims=True), 1.0)
        return np.asarray(parameters['speed'] * actions / sizes)
