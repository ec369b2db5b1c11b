"""The true state of some worlds at one instant, from which rewards are made."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sheepdog_core.arrays import Floats, Integers, Records
from sheepdog_core.herd import Herds
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.scenario import Scenario
from sheepdog_lab.measures.outcome.rule import Judgement, route_left

# NumPy adds so many numbers in pairs. It adds fewer in order, as `_note` does much faster.
_FEWEST_PAIRED = 8


class State:
    """Each array has a row for each world. Lengths are in the scenario's unit."""

    def __init__(self, scenario: Scenario, count: int) -> None:
        """Make room for some worlds, which `note` fills in."""
        self.scenario, self._numbers = scenario, np.empty((4, count), np.int64)
        self.step, self.seed, self.stage, self.verdict = self._numbers
        self._goals, self._centre = np.empty((count, 2)), np.empty((count, 2))  # in metres
        self._sheep = np.empty((count, scenario.sheep.count, 2))
        self._dogs = np.empty((count, scenario.dog.count, 2))

    def note(self, herds: Herds, first_row: int) -> None:
        places = self._sheep, self._dogs, self._goals, self._centre
        _note(herds.bodies, herds.worlds, first_row, self._numbers, *places)
        if herds.sheep_count >= _FEWEST_PAIRED:
            rows = slice(first_row, first_row + len(herds.worlds))
            for axis in range(2):
                sums = self._sheep[rows, :, axis].copy().sum(axis=1)
                self._centre[rows, axis] = sums / herds.sheep_count

    @cached_property
    def sheep(self) -> Floats:
        """Shape (worlds, sheep, 2)."""
        return self._sheep / self.scenario.units.length

    @cached_property
    def dogs(self) -> Floats:
        """Shape (worlds, dogs, 2)."""
        return self._dogs / self.scenario.units.length

    @cached_property
    def goal(self) -> Floats:
        """Shape (worlds, 2)."""
        return self._goals / self.scenario.units.length

    @cached_property
    def inside(self) -> NDArray[np.bool_]:
        """Whether each sheep is inside the goal: shape (worlds, sheep)."""
        return self._judgement.inside

    @cached_property
    def goal_distance(self) -> Floats:
        """From the herd's centre to the goal, by way of any waypoints."""
        return self.goal_metres / self.scenario.units.length

    @cached_property
    def goal_metres(self) -> Floats:
        beyond = route_left(self.scenario.goal, self.stage)
        return np.asarray(np.hypot(*(self._centre - self._goals).T) + beyond)

    @cached_property
    def on_goal(self) -> NDArray[np.bool_]:
        """Whether the herd's centre is within the goal's tolerance."""
        return self.goal_metres <= self.scenario.goal.tolerance

    @cached_property
    def meets_rule(self) -> NDArray[np.bool_]:
        """Whether the rule of success is met at this step, leaving out its `hold`."""
        return self._judgement.met

    @cached_property
    def _judgement(self) -> Judgement:
        return Judgement(
            self.scenario, self._goals, self._sheep, self._centre, self.stage, self.verdict
        )


@lean_kernel
def _note(
    herds: Records,
    worlds: Records,
    first_row: int,
    numbers: Integers,
    sheep: Floats,
    dogs: Floats,
    goals: Floats,
    centres: Floats,
) -> None:
    for index in range(len(worlds)):
        world, row, x, y = worlds[index], np.uint64(first_row + index), 0.0, 0.0
        numbers[0, row], numbers[1, row] = world.step, world.seed
        numbers[2, row], numbers[3, row] = world.stage, world.verdict
        for number in range(sheep.shape[1]):
            body = herds[index, number]
            sheep[row, number, 0], sheep[row, number, 1] = body.x, body.y
            x, y = x + body.x, y + body.y
        for number in range(dogs.shape[1]):
            body = herds[index, sheep.shape[1] + number]
            dogs[row, number, 0], dogs[row, number, 1] = body.x, body.y
        goals[row, 0], goals[row, 1] = world.goal[0], world.goal[1]
        centres[row, 0], centres[row, 1] = x / sheep.shape[1], y / sheep.shape[1]
