"""Many worlds of a scenario as one Gymnasium vector environment."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from dog_agent.policy import Observations
from sheepdog_core.agents.plugins.copying import Copyable
from sheepdog_core.arrays import Flags
from sheepdog_core.errors import InputError, excerpt
from sheepdog_core.settings import without_numpy
from sheepdog_lab.learning.episodes import Episodes
from sheepdog_lab.learning.objective import Objective, learning_scenario, with_options
from sheepdog_lab.learning.rendering import RENDER_MODES, check_render_mode, is_rendering, render
from sheepdog_lab.learning.spaces import episode_seed, spaces_of

Info = dict[str, Any]


class HerdingVectorEnv(Copyable, VectorEnv[Observations, ArrayLike, NDArray[Any]]):
    """Gives what `SyncVectorEnv` gives with as many `HerdingEnv`s, seed for seed.

    A world whose episode has ended starts a new one at the next step, and ignores that action.
    """

    metadata = {  # noqa: RUF012
        'render_modes': RENDER_MODES,
        'render_fps': 30,
        'autoreset_mode': AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        scenario: str | Path = 'paper',
        overrides: Mapping[str, Any] | None = None,
        *,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        self._objective = Objective.of(options)
        self.scenario = learning_scenario(scenario, overrides, self._objective)
        self._episodes = Episodes(self.scenario, self._objective, num_envs)
        self.num_envs, dogs = int(num_envs), self.scenario.dog.count
        spaces = spaces_of(self.scenario, self._objective, (dogs,) if dogs > 1 else ())
        self.single_observation_space, self.single_action_space = spaces
        self.observation_space, self.action_space = (batch_space(s, self.num_envs) for s in spaces)
        self._shape, self._most_steps = (self.num_envs, *spaces[0].shape), max_episode_steps
        self._everyone = np.ones(self.num_envs, bool)
        self._ended: NDArray[np.bool_] | None = None
        # Making a generator takes as long as ten steps, so each is made from its seed when needed.
        self._sources: list[np.random.Generator | int | None] = [None] * self.num_envs

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Start world i as the trial with `seed + i`. `options` are keys until the next reset.

        With the option `reset_mask`, only the worlds that it marks start again.
        """
        given, options = self._seeds_in(without_numpy(seed)), dict(options or {})
        if 'reset_mask' in options and not (mask := self._mask(options.pop('reset_mask'))).all():
            if options:
                raise InputError(
                    'reset_mask: all worlds share one scenario, so give no keys with it'
                )
            return self._reset_some(mask, given)
        super().reset(seed=without_numpy(seed) if np.isscalar(seed) else None)
        if (scenario := with_options(self.scenario, options)) is not self._episodes.scenario:
            self._episodes = Episodes(scenario, self._objective, self.num_envs)
        self._seeds = np.array([self._next_seed(*each) for each in enumerate(given)])
        self._ended = np.zeros(self.num_envs, bool)
        return self._episodes.reset(self._seeds).reshape(self._shape), self._info()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observations, NDArray[Any], NDArray[Any], NDArray[Any], Info]:
        if self._ended is None:
            raise InputError('step: call reset first')
        for world in self._ended.nonzero()[0]:
            self._seeds[world] = self._next_seed(int(world), None)
        observations, rewards, terminated, truncated = self._episodes.step(
            actions, self._ended, self._seeds
        )
        if self._most_steps:
            truncated |= self._episodes.state.step >= self._most_steps
        self._ended = terminated | truncated
        return observations.reshape(self._shape), rewards, terminated, truncated, self._info()

    def render(self) -> Any:
        worlds = range(self.num_envs)
        return tuple(map(self.render_world, worlds)) if is_rendering(self.render_mode) else None

    def render_world(self, world: int) -> NDArray[np.uint8]:
        """Draw one world, whatever the `render_mode`."""
        if self._ended is None:
            raise InputError('render: call reset first')
        if world not in range(self.num_envs):
            raise InputError(f'world: expected 0 to {self.num_envs - 1:,}, not {excerpt(world)}')
        return render(self._episodes.state, world)

    def _mask(self, given: Any) -> Flags:
        mask = np.array(given)
        if mask.dtype != bool or mask.shape != (self.num_envs,) or not mask.any():
            raise InputError(
                f'reset_mask: expected {self.num_envs:,} truth values, at least one of them true'
            )
        return mask

    def _reset_some(self, mask: Flags, given: Sequence[int | None]) -> tuple[Observations, Info]:
        if self._ended is None:
            raise InputError('reset_mask: reset all the worlds first')
        for world in np.flatnonzero(mask).tolist():
            self._seeds[world] = self._next_seed(world, given[world])
        self._ended &= ~mask
        observations = self._episodes.reset(self._seeds, mask).reshape(self._shape)
        return observations, {key: values * mask for key, values in self._info().items()}

    def _seeds_in(self, seed: Any) -> Sequence[int | None]:
        if seed is None or isinstance(seed, int):
            return [None] * self.num_envs if seed is None else range(seed, seed + self.num_envs)
        if len(seed) != self.num_envs:
            raise InputError(f'seed: expected one, or {self.num_envs:,}, not {len(seed):,}')
        return list(map(without_numpy, seed))

    def _next_seed(self, world: int, given: int | None) -> int:
        if given is not None:
            self._sources[world] = given
            return episode_seed(given, self.np_random)
        self._sources[world] = random = np.random.default_rng(self._sources[world])
        return episode_seed(None, random)

    def _info(self) -> Info:
        info = self._episodes.info()
        return info | {f'_{key}': self._everyone.copy() for key in info}
