"""Any scenario as a PettingZoo parallel environment, with an agent for each dog."""

# ruff: noqa: E402
from sheepdog_core.extras import require_extra

require_extra('gym', 'pettingzoo', 'a parallel environment')

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from sheepdog_core.agents.plugins.copying import Copyable
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG, agent_name
from sheepdog_core.wording import listed, warn_once
from sheepdog_lab.learning.environment import HerdingEnv, Observation

ByDog = dict[str, Any]


class HerdingParallelEnv(Copyable, ParallelEnv[str, Observation, ArrayLike]):
    """Each dog observes and acts by itself. All get the same reward, and end together."""

    metadata = {**HerdingEnv.metadata, 'name': 'sheepdog_herding_v0'}  # noqa: RUF012

    def __init__(self, team: HerdingEnv) -> None:
        self._team, self.render_mode, self.scenario = team, team.render_mode, team.scenario
        count = team.scenario.dog.count
        self.possible_agents = [agent_name(DOG, number) for number in range(count)]
        self.agents: list[str] = []
        self.observation_spaces = self._by_dog(team.observation_space)
        self.action_spaces = self._by_dog(team.action_space)
        self.state_space = Box(-np.inf, np.inf, (2 * (team.scenario.sheep.count + count + 1),))

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: ByDog | None = None) -> tuple[ByDog, ByDog]:
        """Start the run that `sheepdog trial --seed` would. `options['overrides']` are its keys."""
        unused = dict(options or {})
        observations, info = self._team.reset(seed=seed, options=unused.pop('overrides', None))
        if unused:  # PettingZoo's checker gives an option of its own, so this is no error.
            warn_once(f"reset takes only the option 'overrides', and ignores {listed(unused)}")
        self.agents = list(self.possible_agents)
        return self._split(observations), {agent: dict(info) for agent in self.agents}

    def step(self, actions: Mapping[str, ArrayLike]) -> tuple[ByDog, ByDog, ByDog, ByDog, ByDog]:
        if not self.agents or actions.keys() != set(self.agents):
            wanted = f'one for each of {listed(self.agents)}' if self.agents else 'a reset first'
            raise InputError(f'actions: expected {wanted}')
        rows = np.concatenate([np.ravel(actions[agent]) for agent in self.agents])
        observations, *shared, info = self._team.step(rows)
        rewards, terminated, truncated = (dict.fromkeys(self.agents, value) for value in shared)
        infos = {agent: dict(info) for agent in self.agents}
        self.agents = [] if any(shared[1:]) else self.agents
        return self._split(observations), rewards, terminated, truncated, infos

    def state(self) -> Observation:
        """Return x and y of the sheep, the dogs and the goal, in the scenario's unit."""
        state = self._team.state
        return np.concatenate([state.sheep, state.dogs, state.goal], axis=None, dtype=np.float32)

    def render(self) -> Any:
        return self._team.render()

    def _by_dog(self, space: Any) -> dict[str, Box]:
        rows = slice(None) if len(self.possible_agents) == 1 else 0
        return {agent: Box(space.low[rows], space.high[rows]) for agent in self.possible_agents}

    def _split(self, observations: Observation) -> ByDog:
        rows = [observations] if len(self.possible_agents) == 1 else observations
        return dict(zip(self.possible_agents, rows, strict=True))


def parallel_env(
    scenario: str | Path = 'paper', overrides: Mapping[str, Any] | None = None, **options: Any
) -> HerdingParallelEnv:
    """Make a PettingZoo environment. It takes the same options as the Gymnasium one."""
    return HerdingParallelEnv(HerdingEnv(scenario, overrides, **options))
