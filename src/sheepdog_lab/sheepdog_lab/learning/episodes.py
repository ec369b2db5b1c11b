"""Episodes in any number of worlds, in batches on all cores. Every environment is made of this."""

import functools
import math
import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dog_agent.policy import observation_size
from occlusion_sim.sensing.capacity import available_memory
from occlusion_sim.simulation import Simulation, worlds_per_batch
from sheepdog_core.agents.percepts import NEIGHBOUR, Percepts, joined, part_of
from sheepdog_core.arrays import Floats, Integers
from sheepdog_core.errors import InputError, excerpt
from sheepdog_core.herd import DOG, Verdict
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.scenario import Scenario
from sheepdog_core.threads import in_threads, thread_count
from sheepdog_lab.learning.learner import Learner
from sheepdog_lab.learning.objective import Objective
from sheepdog_lab.learning.state import State

Observations: TypeAlias = NDArray[np.float32]
Flags: TypeAlias = NDArray[np.bool_]

# Everything of a body but its neighbours and its observation, and everything of a `Simulation`.
_BYTES_PER_BODY, _BYTES_PER_SIMULATION = 800, 30_000
_LARGEST_REUSED = 30_000_000  # bytes
# Threads must not share Shapely's prepared shapes, among which bodies are placed.
_PLACING = threading.Lock()


class Transition(NamedTuple):
    """The result of one step, with a row for each world."""

    observations: Observations
    rewards: Floats
    terminated: Flags
    truncated: Flags


class Episodes:
    """Observations have the shape (worlds, dogs, ...), and actions (worlds, dogs, 2)."""

    state: State
    _observed: list[Observations]  # the latest, of each batch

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
        self.batches: dict[int, Simulation] = {}  # made at the first reset
        self._percepts: dict[int, Percepts] = {}  # the latest of each batch's dogs
        self._held, self._success = np.zeros(count, np.int64), np.zeros(count, bool)
        # Until it has freed so large a block, glibc maps fresh pages for each step's results.
        np.empty(_LARGEST_REUSED, np.uint8)

    def reset(self, seeds: Integers, mask: Flags | None = None) -> Observations:
        """Start the run with each seed. The worlds that a `mask` leaves out stay as they are."""
        return self._advance(None, np.ones(self._count, bool) if mask is None else mask, seeds)

    def step(self, actions: ArrayLike, restarting: Flags, seeds: Integers) -> Transition:
        """Act in every world, but start those that are `restarting` again, with their `seeds`."""
        before, shape = self.state, (self._count, self.scenario.dog.count, 2)
        wanted = np.asarray(actions, np.float64)
        # With the worlds on another axis, the dogs would get each other's actions.
        is_in_order = self._count == 1 or wanted.shape in (shape, (shape[0] * shape[1], 2))
        fits = is_in_order and wanted.size == math.prod(shape)
        if not fits or np.isnan(wanted).any():
            found = 'NaN' if fits else f'shape {wanted.shape}'
            raise InputError(f'actions: expected 2 numbers for each dog, {shape}, found {found}')
        observations = self._advance(wanted.reshape(shape), restarting, seeds)
        objective, after = self._objective, self.state
        rewards = np.array(objective.reward(before, after), np.float64)
        if rewards.shape != (self._count,):
            raise InputError(
                f'reward: must return a number for each world, {shape[:1]}, not {rewards.shape}'
            )
        rewards[restarting] = 0.0
        if np.isnan(rewards).any():
            raise InputError('reward: must return a number for each world, not NaN')
        terminated = after.on_goal & objective.stop_on_arrival
        if objective.stop_on_success:
            terminated |= self._success | (after.verdict == Verdict.LOST)
        terminated[restarting] = False
        return Transition(observations, rewards, terminated, after.step >= self.scenario.steps)

    def info(self) -> dict[str, Any]:
        state, success = self.state, self._success.copy()
        return {'goal_distance': state.goal_distance, 'on_goal': state.on_goal, 'success': success}

    def _advance(self, actions: Floats | None, restarting: Flags, seeds: Integers) -> Observations:
        state, restarts = State(self.scenario, self._count), restarting.any()

        def advance(index: int) -> Observations:
            rows = self._rows[index]
            if actions is not None:
                self._act(index, actions[rows])
            if restarts and restarting[rows].any():
                self._restart(index, np.flatnonzero(restarting[rows]), seeds[rows])
            state.note(self.batches[index].herds, rows.start)
            if actions is None and not restarting[rows].all():
                return self._observe_restarted(index, restarting[rows])
            return self._observe(index)

        tasks: list[Callable[[], Observations]] = [
            functools.partial(advance, index) for index in range(len(self._rows))
        ]
        parts = in_threads(tasks, spins=False) if self._is_threaded else [task() for task in tasks]
        self.state, self._observed = state, parts
        rule = self.scenario.goal.success
        earliest = self.scenario.steps if rule.until_end else 0
        judged = state.meets_rule, state.verdict, state.step, restarting, actions is not None
        _hold(self._held, self._success, *judged, rule.hold, earliest)
        return np.concatenate(parts).reshape(self._count, -1, *parts[0].shape[1:])

    def _act(self, index: int, actions: Floats) -> None:
        batch = self.batches[index]
        _learner_of(batch).actions = actions.reshape(-1, 2)
        batch.dogs.decide(self._percepts[index])
        batch.move()

    def _restart(self, index: int, worlds: Integers, seeds: Integers) -> None:
        with _PLACING:
            # A world that is alone may have ground or plug-ins that depend on its seed.
            if len(seeds) == 1 or index not in self.batches:
                self.batches[index] = Simulation(self.scenario, seeds.tolist())
            else:
                self.batches[index].restart(worlds, seeds[worlds])

    def _observe_restarted(self, index: int, restarted: Flags) -> Observations:
        """The other worlds have sensed this step already, so undo their second time."""
        batch, dogs = self.batches[index], self.scenario.dog.count
        rows = self._observed[index].copy()
        if not restarted.any():
            return rows
        before = Percepts._make(part.copy() for part in self._percepts[index])
        kept = [memory[~restarted] for memory in batch.memories]
        rows[np.repeat(restarted, dogs)] = self._observe(index)[np.repeat(restarted, dogs)]
        for memory, values in zip(batch.memories, kept, strict=True):
            memory[~restarted] = values
        sources = (self._percepts[index] if is_new else before for is_new in restarted)
        teams = [part_of(source, at * dogs, (at + 1) * dogs) for at, source in enumerate(sources)]
        self._percepts[index] = joined(teams)
        return rows

    def _observe(self, index: int) -> Observations:
        batch = self.batches[index]
        dogs, percepts = batch.dogs, batch.decide(dogs=False)
        self._percepts[index] = percepts
        observe = self._objective.observation or _learner_of(batch).observe
        rows = np.asarray(observe(percepts, dogs.memory, dogs.parameters), np.float32)
        if rows.ndim < 2 or len(rows) != len(dogs.memory):
            raise InputError(
                f'observation: must return a row for each of the {len(dogs.memory)} dogs in its '
                f'percepts, not the shape {rows.shape}'
            )
        return rows


@lean_kernel
def _hold(
    held: Integers,
    success: Flags,
    met: Flags,
    verdicts: Integers,
    steps: Integers,
    restarting: Flags,
    has_stepped: bool,
    hold: int,
    earliest: int,
) -> None:
    """Count the steps in a row that have met the rule, and note who has succeeded."""
    for world in range(len(held)):
        held[world] = (1 if restarting[world] else held[world] + has_stepped) * met[world]
        success[world] &= not restarting[world]
        success[world] |= held[world] >= hold and steps[world] >= earliest
        success[world] |= verdicts[world] == Verdict.WON.value


def _learner_of(batch: Simulation) -> Learner:
    return cast('Learner', batch.dogs.plugin)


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
