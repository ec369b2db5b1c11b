"""A dog that follows a learned policy: a function from a fixed-size observation to an action.

`sheepdog_lab.learning` trains on exactly what this computes.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sheepdog_core.agents.behaviour import Behaviour, as_record
from sheepdog_core.agents.percepts import (
    Percepts,
    second_goal_in,
    sees_goal,
    sees_second_goal,
    sheep_centre,
    to_body,
    to_odometry,
)
from sheepdog_core.arrays import Floats, Record, Records, array_of, record_type
from sheepdog_core.geometry import clipped, length
from sheepdog_core.kernels import kernel, lean_kernel
from sheepdog_core.kernels.calls import Call
from sheepdog_core.kernels.lanes import (
    LANES,
    Words,
    count_of,
    load,
    minimum,
    numbered,
    pack,
    repeated,
    store,
    where,
)
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import LENGTH, SPEED, setting

Observations: TypeAlias = NDArray[np.float32]

LIMIT = 10.0  # observations are clipped to ± this

# Where each part of an observation starts. Vectors are in the body frame.
GOAL = 0  # x and y, by odometry while hidden; 1 if in sight; 1 if ever seen
CENTRE = 4  # x and y of the sheep in sight, and the logarithm of 1 + their number
MOTION = 7  # the dog's own vx and vy
NEIGHBOURS = 9  # the nearest sheep, then the nearest dogs, each as: 1 if there, x, y, vx, vy
_NEIGHBOUR_SIZE = 5
_GOAL_SIZE = 4  # a second goal comes last, laid out like the first


@dataclass(frozen=True)
class PolicyParameters:
    speed: float = setting(30.0, 'The speed of an action of length 1', SPEED, above=0)
    length: float = setting(1000.0, 'The distance that is observed as 1', LENGTH, above=0)
    sheep: int = setting(8, 'How many of the nearest sheep are observed', minimum=0, maximum=1000)
    dogs: int = setting(2, 'How many of the nearest dogs are observed', minimum=0, maximum=100)


def observation_size(parameters: PolicyParameters, scenario: Scenario) -> int:
    size = NEIGHBOURS + _NEIGHBOUR_SIZE * (parameters.sheep + parameters.dogs)
    return size + _GOAL_SIZE if scenario.goal.second else size


class _Space(NamedTuple):
    """Working space for one dog."""

    row: Floats  # its observation, in SI units
    units: Floats  # of each part of that
    distances: Floats
    places: Words
    ranks: Words


@lean_kernel
def _rank(keys: Floats, count: int, ranks: Words) -> None:
    """Count the keys that sort before each. Equal ones keep their order."""
    if count <= LANES // 2:
        for place in range(count):
            ranks[place] = place
            for earlier in range(place):
                passes = keys[place] < keys[earlier]
                ranks[place] -= passes
                ranks[earlier] += passes
        return
    for block in range(0, count, LANES):
        own, rank = load(keys, block), repeated(0)
        for other in range(count):
            key, is_earlier = repeated(keys[other]), repeated(other) < numbered(block)
            rank = where((key < own) | (is_earlier & (key == own)), rank + repeated(1), rank)
        store(ranks, block, rank)


@lean_kernel
def _shortlist(count: int, most: int, space: _Space) -> int:
    """Keep a few of the distances, with the `most` shortest among them. Return their number.

    They are dealt into piles. Each pile's shortest is a bound on one of those that are wanted.
    """
    _, _, distances, places, ranks = space
    bound, piles = math.inf, (most // LANES + 1) * LANES
    store(distances, count, repeated(math.inf))
    shortest = distances[count + LANES :]
    for pile in range(0, piles, LANES):
        lowest = repeated(math.inf)
        for block in range(pile, count, piles):
            lowest = minimum(load(distances, block), lowest)
        store(shortest, pile, lowest)
    _rank(shortest, piles, ranks)
    for pile in range(piles):
        bound = shortest[pile] if ranks[pile] == most - 1 else bound
    kept = 0
    for block in range(0, count, LANES):
        own = load(distances, block)
        is_kept = (own <= repeated(bound)) & (numbered(block) < repeated(count))
        pack(distances, kept, own, is_kept)
        pack(places, kept, numbered(block), is_kept)
        kept += count_of(is_kept)
    return kept


@lean_kernel
def _note_nearest(among: Records, most: int, start: int, space: _Space) -> None:
    row, _, distances, places, ranks = space
    for index in range(len(among)):
        distances[index], places[index] = length(among[index].x, among[index].y), index
    count = _shortlist(len(among), most, space) if 0 < most < len(among) - LANES else len(among)
    _rank(distances, count if most else 0, ranks)
    for index in range(count if most else 0):
        if ranks[index] < most:
            other, slot = among[places[index]], row[start + _NEIGHBOUR_SIZE * ranks[index] :]
            slot[0], slot[1], slot[2], slot[3], slot[4] = 1.0, other.x, other.y, other.vx, other.vy


@lean_kernel
def _observe_one(own: Record, seen: Records, dog: Record, scales: Record, space: _Space) -> None:
    row = space.row
    if own.stage != dog.stage:
        dog.stage, dog.has_seen_goal = own.stage, False
    if sees_goal(seen):
        dog.goal_x, dog.goal_y = to_odometry(own, seen[-1].x, seen[-1].y)
        dog.has_seen_goal, row[GOAL + 2] = True, 1.0
    if dog.has_seen_goal:
        row[GOAL], row[GOAL + 1] = to_body(own, dog.goal_x, dog.goal_y)
        row[GOAL + 3] = 1.0
    bodies = len(seen) - sees_goal(seen)
    if scales.has_second_goal:
        if sees_second_goal(seen):
            second, bodies = second_goal_in(seen), bodies - 1
            dog.second_x, dog.second_y = to_odometry(own, second.x, second.y)
            dog.has_seen_second, row[-2] = True, 1.0
        if dog.has_seen_second:
            row[-4], row[-3] = to_body(own, dog.second_x, dog.second_y)
            row[-1] = 1.0
    row[CENTRE], row[CENTRE + 1], count = sheep_centre(seen)
    row[CENTRE + 2], row[MOTION], row[MOTION + 1] = math.log(1.0 + count), own.vx, own.vy
    _note_nearest(seen[:count], scales.sheep, NEIGHBOURS, space)
    _note_nearest(
        seen[count:bodies], scales.dogs, NEIGHBOURS + _NEIGHBOUR_SIZE * scales.sheep, space
    )


@kernel
def observe_into(rows: Observations, percepts: Percepts, memory: Records, of_all: Records) -> None:
    scales = of_all[0]
    size, units = LANES, np.ones(scales.columns)
    for index in range(len(memory)):
        size = max(size, 2 * (percepts.offsets[index + 1] - percepts.offsets[index] + LANES))
    for axis in range(2):
        units[GOAL + axis] = units[CENTRE + axis] = scales.length
        units[MOTION + axis] = scales.speed
        for start in range(NEIGHBOURS, len(units) - _GOAL_SIZE, _NEIGHBOUR_SIZE):
            units[start + 1 + axis], units[start + 3 + axis] = scales.length, scales.speed
        if scales.has_second_goal:
            units[axis - _GOAL_SIZE] = scales.length
    words = np.empty((2, size), np.uint32)
    space = _Space(np.zeros(len(units)), units, np.empty(size), words[0], words[1])
    _observe_all(percepts, memory, scales, rows, space)


@lean_kernel
def _observe_all(
    percepts: Percepts, memory: Records, scales: Record, rows: Observations, space: _Space
) -> None:
    row, units = space.row, space.units
    for index in range(len(memory)):
        # A lean kernel cannot call `seen_by`, which returns an array.
        seen = percepts.neighbours[percepts.offsets[index] : percepts.offsets[index + 1]]
        _observe_one(percepts.agents[index], seen, memory[index], scales, space)
        for column in range(len(row)):
            rows[index, column], row[column] = clipped(row[column] / units[column], LIMIT), 0.0


@lean_kernel
def follow_actions(actions: Floats, speed: float, velocities: Floats) -> None:
    """Clip each action's parts to ±1, shorten it to the length 1, and multiply by the speed."""
    for row in range(len(actions)):
        x, y = clipped(actions[row, 0], 1.0), clipped(actions[row, 1], 1.0)
        size = max(length(x, y), 1.0)
        velocities[row, 0], velocities[row, 1] = speed * x / size, speed * y / size


class Policy(Behaviour):
    """Subclass this with an `act` method. Extend `PolicyParameters` for keys of your own."""

    section = 'policy'
    Parameters = PolicyParameters
    Memory = record_type(
        goal_x=float,
        goal_y=float,
        second_x=float,
        second_y=float,
        stage=np.int64,
        has_seen_goal=bool,
        has_seen_second=bool,
    )

    @abstractmethod
    def act(self, observations: Observations) -> ArrayLike:
        """Return an action (forward, leftward) for each row of observations, one row a dog."""

    def prepare(self, parameters: Any, scenario: Any) -> Record:
        return as_record(
            speed=parameters.speed,
            length=parameters.length,
            sheep=parameters.sheep,
            dogs=parameters.dogs,
            columns=observation_size(parameters, scenario),
            has_second_goal=scenario.goal.second is not None,
        )

    def observe(self, percepts: Percepts, memory: Records, scales: Record) -> Observations:
        rows = np.empty((len(memory), scales['columns']), np.float32)
        Call(observe_into, rows, percepts, memory, array_of(scales))()
        return rows

    def decide(self, percepts: Percepts, memory: Records, parameters: Record) -> Floats:
        actions = np.array(self.act(self.observe(percepts, memory, parameters)), float, order='C')
        if actions.shape[1:] == (2,):  # The host refuses any other shape.
            follow_actions(actions, parameters['speed'], actions)
        return actions
