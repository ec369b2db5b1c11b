"""Episodes in any number of worlds, in batches on all cores. Every environment is made of this."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dog_agent.policy import Observations, observation_size
from occlusion_sim.sensing.capacity import available_memory
from occlusion_sim.simulation import Simulation, worlds_per_batch
from sheepdog_core.agents.percepts import NEIGHBOUR
from sheepdog_core.arrays import Flags, Floats, Integers
from sheepdog_core.errors import InputError, excerpt
from sheepdog_core.herd import DOG, Verdict
from sheepdog_core.kernels.calls import Loop, Stage
from sheepdog_core.scenario import Scenario
from sheepdog_core.sharing import side_by_side
from sheepdog_core.threads import thread_count
from sheepdog_lab.learning.batch import Batch
from sheepdog_lab.learning.objective import Objective
from sheepdog_lab.learning.state import State

# Everything of a body but its neighbours and its observation, and everything of a `Simulation`.
_BYTES_PER_BODY, _BYTES_PER_SIMULATION = 800, 30_000
_LARGEST_REUSED = 30_000_000  # bytes


class Transition(NamedTuple):
    """The result of one step, with a row for each world."""

    observations: Observations
    rewards: Floats
    terminated: Flags
    truncated: Flags


class Episodes:
    """Observations have the shape (worlds, dogs, ...), and actions (worlds, dogs, 2)."""

    state: State
    _is_whole = True  # An error in a step may leave some worlds a step ahead of others.

    def __init__(self, scenario: Scenario, objective: Objective, count: int) -> None:
        most = worlds_per_batch(scenario)
        _check_count(scenario, count, most)
        self.scenario, self._objective, self._count = scenario, objective, count
        # A plug-in that takes one world at a time may not expect several threads.
        self._is_threaded = most > 1
        batches = -(-count // most)
        if self._is_threaded and 2 * count > most:
            batches = min(batches + -batches % thread_count(), count)
        self._rows = [
            slice(count * i // batches, count * (i + 1) // batches) for i in range(batches)
        ]
        self._batches: dict[int, Batch] = {}  # made at the first reset
        self._stages: dict[tuple[str, ...], Stage] = {}  # of all the batches, by what they do
        dogs, columns = scenario.dog.count, observation_size(scenario.parameters[DOG], scenario)
        self._actions, self._shape = np.zeros((count, dogs, 2)), (count, dogs, columns)
        # Until it has freed so large a block, glibc maps fresh pages for each step's results.
        np.empty(_LARGEST_REUSED, np.uint8)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {'_stages': {}}  # They hold addresses.

    def reset(self, seeds: Integers, mask: Flags | None = None) -> Observations:
        """Start the run with each seed. The worlds that a `mask` leaves out stay as they are."""
        self._begin(goes_on=mask is not None)
        self._restart(np.ones(self._count, bool) if mask is None else mask, seeds)
        observations = self._observe() if mask is None else self._observe_restarted(mask)
        self._is_whole = True
        return observations

    def step(self, actions: ArrayLike, restarting: Flags, seeds: Integers) -> Transition:
        """Act in every world, but start those that are `restarting` again, with their `seeds`."""
        before, restarts = self.state, np.count_nonzero(restarting)
        self._take(actions)
        self._begin(goes_on=True)
        if restarts:
            self._run('acting')
            self._restart(restarting, seeds)
        observations = self._observe(acts=not restarts)
        objective, after = self._objective, self.state
        rewards = np.array(objective.reward(before, after), np.float64)
        if rewards.shape != (self._count,):
            raise InputError(
                f'reward: must return a number for each world, {restarting.shape}, '
                f'not {rewards.shape}'
            )
        terminated = after.on_goal & objective.stop_on_arrival
        if objective.stop_on_success:
            terminated |= after.success | (after.verdict == Verdict.LOST.value)
        if restarts:
            rewards[restarting], terminated[restarting] = 0.0, False
        if np.count_nonzero(np.isnan(rewards)):
            raise InputError('reward: must return a number for each world, not NaN')
        self._is_whole = True
        return Transition(observations, rewards, terminated, after.step >= self.scenario.steps)

    def info(self) -> dict[str, Any]:
        state = self.state
        flags = {'on_goal': state.on_goal, 'success': state.success}
        return {'goal_distance': state.goal_distance, **flags}

    def _begin(self, *, goes_on: bool) -> None:
        if goes_on and not self._is_whole:
            raise InputError('the last step did not finish, so reset all the worlds first')
        self._is_whole = False

    def _take(self, actions: ArrayLike) -> None:
        try:
            wanted, shape = np.asarray(actions, np.float64), self._actions.shape
        except (TypeError, ValueError):
            raise InputError(f'actions: expected numbers, not {excerpt(actions)}') from None
        # With the worlds on another axis, the dogs would get each other's actions.
        is_in_order = self._count == 1 or wanted.shape in (shape, (shape[0] * shape[1], 2))
        fits = is_in_order and wanted.size == math.prod(shape)
        if not fits or np.count_nonzero(np.isnan(wanted)):
            found = 'NaN' if fits else f'shape {wanted.shape}'
            raise InputError(f'actions: expected 2 numbers for each dog, {shape}, found {found}')
        self._actions[...] = wanted.reshape(shape)

    def _restart(self, restarting: Flags, seeds: Integers) -> None:
        for index, rows in enumerate(self._rows):
            if len(worlds := np.flatnonzero(restarting[rows])) == 0:
                continue
            # A world that is alone may have ground or plug-ins that depend on its seed.
            if len(seeds[rows]) == 1 or index not in self._batches:
                simulation = Simulation(self.scenario, seeds[rows].tolist())
                observe = self._objective.observation
                self._batches[index] = Batch(simulation, rows, self._actions, observe)
                self._stages = {}
            else:
                self._batches[index].simulation.restart(worlds, seeds[rows][worlds])

    def _make_room(self) -> Observations:
        """Each step's results are new arrays, since the user may keep them."""
        self.state, rows = State(self.scenario, self._count), np.empty(self._shape, np.float32)
        for batch in self._batches.values():
            batch.report_to(self.state, rows)
        return rows

    def _observe(self, *, acts: bool = False) -> Observations:
        rows = self._make_room()
        self._run(*['acting'] if acts else [], 'sensing', 'observing')
        return self._joined() if self._objective.observation else rows

    def _observe_restarted(self, restarted: Flags) -> Observations:
        self._make_room()
        for batch in self._batches.values():
            batch.observe_restarted(restarted[batch.rows])
        return self._joined()

    def _joined(self) -> Observations:
        rows = np.concatenate([batch.observations for batch in self._batches.values()])
        return rows.reshape(*self._shape[:2], *rows.shape[1:])

    def _run(self, *names: str) -> None:
        """Run the stages with these names, of every batch."""
        if names not in self._stages:
            parts = [
                [stage for name in names for stage in getattr(batch, name)]
                for batch in self._batches.values()
            ]
            in_turn = Loop(stage for part in parts for stage in part).run
            self._stages[names] = side_by_side(parts) if self._is_threaded else in_turn
        self._stages[names]()


def _check_count(scenario: Scenario, count: int, per_batch: int) -> None:
    if isinstance(count, bool) or not isinstance(count, (int, np.integer)) or count < 1:
        raise InputError(f'num_envs: expected a whole number above 0, not {excerpt(count)}')
    if count == 1:
        return  # `Perception` knows better what one world needs.
    bodies = scenario.sheep.count + scenario.dog.count
    neighbours = min(bodies, 200) * NEIGHBOUR.itemsize
    observations = 8 * scenario.dog.count * observation_size(scenario.parameters[DOG], scenario)
    size = bodies * (_BYTES_PER_BODY + neighbours) + observations
    size += _BYTES_PER_SIMULATION * (per_batch == 1)
    if int(count) * size > (free := available_memory()):
        raise InputError(
            f'num_envs: {count:,} worlds need about {int(count) * size / 1e9:,.1f} GB, and '
            f'{free / 1e9:,.1f} GB are free; ask for at most {free // size:,}'
        )
