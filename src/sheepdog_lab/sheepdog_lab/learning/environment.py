"""Any scenario as a Gymnasium environment. It needs the extra: `pip install sheepdog[gym]`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias, cast

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from dog_agent.policy import LIMIT, observation_size
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG
from sheepdog_core.loading import load_scenario, scenario_from_document
from sheepdog_core.loading.layers import flatten
from sheepdog_core.loading.unused import warn_of_unused
from sheepdog_core.scenario.schema import STRATEGY_KEY
from sheepdog_core.settings import without_numpy
from sheepdog_lab.learning import learner
from sheepdog_lab.trials.simulation import Simulation

Observation: TypeAlias = NDArray[np.float32]

_HOLDING_REWARD = 0.01  # for each step that ends with the herd on the goal


class HerdingEnv(gymnasium.Env[Observation, ArrayLike]):
    """The dogs of a scenario, on the percepts that any strategy gets.

    Observations and actions are those of `dog_agent.policy`; with several dogs, a row for each.
    The reward is the herd's progress to the goal, in `dog.policy.length`s, and a little for each
    step on it. An episode is truncated after the scenario's steps.
    """

    def __init__(
        self,
        scenario: str | Path = 'paper',
        overrides: Mapping[str, Any] | None = None,
        *,
        stop_on_arrival: bool = False,
    ) -> None:
        strategy = {STRATEGY_KEY: f'{learner.__file__}:Learner'}
        _warn_of_replaced(overrides, STRATEGY_KEY, 'the actions steer the dogs')
        _warn_of_replaced(overrides, 'seed', 'reset(seed=...) chooses the seed')
        self.scenario = load_scenario(scenario, {**(overrides or {}), **strategy})
        self._stop_on_arrival = stop_on_arrival
        dogs = self.scenario.dog.count
        if dogs == 0:
            raise InputError('dog.count: is 0, so there is no dog to train')
        rows = (dogs,) if dogs > 1 else ()
        self._shape = (*rows, observation_size(self.scenario.parameters[DOG]))
        self.observation_space = gymnasium.spaces.Box(-LIMIT, LIMIT, self._shape, np.float32)
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (*rows, 2), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start the run that `sheepdog trial --seed` would. `options` are scenario keys for it."""
        super().reset(seed=without_numpy(seed))
        _warn_of_replaced(options, 'seed', 'reset(seed=...) chooses the seed')
        seed = int(self.np_random.integers(2**53) if seed is None else seed)
        self._episode = scenario_from_document(
            self.scenario.document, {**(options or {}), 'seed': seed}
        )
        if (self._episode.dog.count, self._episode.parameters[DOG]) != (
            self.scenario.dog.count,
            self.scenario.parameters[DOG],
        ):
            raise InputError('options cannot change the dogs; make a new environment instead')
        self.simulation = Simulation(self._episode)
        self._dog = cast('learner.Learner', self.simulation.dogs.behaviour)
        return self._sense()

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._dog.actions = np.reshape(action, (-1, 2))
        self.simulation.act(*self._percepts)
        before = self._distance
        observation, info = self._sense()
        progress = (before - self._distance) / self._episode.parameters[DOG].length
        reward = progress + _HOLDING_REWARD * info['on_goal']
        terminated = self._stop_on_arrival and info['on_goal']
        truncated = self.simulation.herd.step >= self._episode.steps
        return observation, reward, terminated, truncated, info

    def _sense(self) -> tuple[Observation, dict[str, Any]]:
        herd, dogs = self.simulation.herd, self.simulation.dogs
        self._percepts = self.simulation.sense()
        observations = self._dog.observe(self._percepts[1], dogs.memory, dogs.parameters)
        self._distance = herd.goal_distance
        info = {
            'goal_distance': self._distance / self._episode.units.length,
            'on_goal': self._distance <= self._episode.goal.tolerance,
        }
        return observations.reshape(self._shape), info


def _warn_of_replaced(keys: Mapping[str, Any] | None, key: str, reason: str) -> None:
    if key in dict(flatten(keys or {})):
        warn_of_unused({key: reason})


gymnasium.register('sheepdog/Herding-v0', f'{__name__}:{HerdingEnv.__name__}')
