"""Any scenario as a Gymnasium environment. It needs the extra `gym`."""

# ruff: noqa: E402
from sheepdog_core.extras import require_extra

require_extra('gym', 'gymnasium', 'an environment for learning')

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from sheepdog_core.agents.plugins.copying import Copyable
from sheepdog_core.errors import InputError
from sheepdog_core.settings import without_numpy
from sheepdog_lab.learning.episodes import Episodes
from sheepdog_lab.learning.objective import Objective, learning_scenario, with_options
from sheepdog_lab.learning.rendering import RENDER_MODES, check_render_mode, is_rendering, render
from sheepdog_lab.learning.spaces import episode_seed, spaces_of
from sheepdog_lab.learning.state import State

Observation: TypeAlias = NDArray[np.float32]

_GOING_ON, _NO_SEED = np.zeros(1, bool), np.zeros(1, np.int64)


class HerdingEnv(Copyable, gymnasium.Env[Observation, ArrayLike]):
    """The dogs of a scenario, on the percepts that any strategy gets.

    Observations and actions are those of `dog_agent.policy`; with several dogs, a row for each.
    `options` are the fields of `Objective`. An episode is truncated after the scenario's steps.
    """

    metadata = {'render_modes': RENDER_MODES, 'render_fps': 30}  # noqa: RUF012

    def __init__(
        self,
        scenario: str | Path = 'paper',
        overrides: Mapping[str, Any] | None = None,
        *,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.render_mode = check_render_mode(render_mode)
        self._objective = Objective.of(options)
        self.scenario = learning_scenario(scenario, overrides, self._objective)
        dogs = self.scenario.dog.count
        spaces = spaces_of(self.scenario, self._objective, (dogs,) if dogs > 1 else ())
        self.observation_space, self.action_space = spaces
        self._shape = spaces[0].shape
        self._begun: Episodes | None = None

    @property
    def _episodes(self) -> Episodes:
        if self._begun is None:
            raise InputError('no episode has begun; call reset first')
        return self._begun

    @property
    def state(self) -> State:
        """The true one, after the latest step."""
        return self._episodes.state

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start the run that `sheepdog trial --seed` would. `options` are scenario keys for it."""
        super().reset(seed=without_numpy(seed))
        self._begun = Episodes(with_options(self.scenario, options), self._objective, 1)
        observations = self._episodes.reset(np.array([episode_seed(seed, self.np_random)]))
        return observations.reshape(self._shape), self._info()

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        result = self._episodes.step(action, _GOING_ON, _NO_SEED)
        ends = bool(result.terminated[0]), bool(result.truncated[0])
        return (
            result.observations.reshape(self._shape),
            float(result.rewards[0]),
            *ends,
            self._info(),
        )

    def render(self) -> Any:
        return render(self.state, 0) if is_rendering(self.render_mode) else None

    def _info(self) -> dict[str, Any]:
        return {key: values.item() for key, values in self._episodes.info().items()}


gymnasium.register(
    'sheepdog/Herding-v0',
    entry_point=f'{__name__}:{HerdingEnv.__name__}',
    vector_entry_point='sheepdog_lab.learning.vector_environment:HerdingVectorEnv',
)
