"""The true state of some worlds at one instant, from which rewards are made."""

import math
from functools import cached_property

import numpy as np

from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.arrays import Flags, Floats, Integers, Records, array_of, record_type
from sheepdog_core.herd import Herds, Verdict
from sheepdog_core.inside import corners_of, has_reached
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.kernels.calls import Call
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.goal_schema import GATHER
from sheepdog_lab.measures.outcome.rule import Judgement, route_left

# Of each world: the step since which it has met the rule, and whether it has succeeded.
_PROGRESS = record_type(since=np.int64, success=bool)


class State:
    """Each array has a row for each world. Lengths are in the scenario's unit."""

    def __init__(self, scenario: Scenario, count: int) -> None:
        """Make room for some worlds, which a `Judge` fills in."""
        self.scenario = scenario
        self.arrays = numbers, flags, self.goal_metres, self._goals, self._sheep, self._dogs = (
            np.empty((4, count), np.int64),
            np.empty((3, count), bool),
            np.empty(count),  # from the herd's centre to the goal, by way of any waypoints
            np.empty((count, 2)),
            np.empty((count, scenario.sheep.count, 2)),
            np.empty((count, scenario.dog.count, 2)),
        )
        self.step, self.seed = numbers[0], numbers[1]
        self.stage, self.verdict = numbers[2], numbers[3]
        # `on_goal` is of the herd's centre, and `meets_rule` leaves out the rule's `hold`.
        self.on_goal, self.meets_rule, self.success = flags[0], flags[1], flags[2]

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
    def inside(self) -> Flags:
        """Whether each sheep is inside the goal: shape (worlds, sheep)."""
        places = self._goals, self._sheep, self._sheep.mean(axis=1)
        return Judgement(self.scenario, *places, self.stage, self.verdict).inside

    @property
    def goal_distance(self) -> Floats:
        return self.goal_metres / self.scenario.units.length


@lean_kernel
def _pairwise_sum(places: Floats, axis: int) -> float:
    """Add in NumPy's order, so that a user who averages `State.sheep` gets the same centre."""
    count = len(places)
    if count > 128:
        half = count // 16 * 8
        return _pairwise_sum(places[:half], axis) + _pairwise_sum(places[half:], axis)
    a = b = c = d = e = f = g = h = 0.0
    for at in range(0, count - 7, 8):
        a, b = a + places[at, axis], b + places[at + 1, axis]
        c, d = c + places[at + 2, axis], d + places[at + 3, axis]
        e, f = e + places[at + 4, axis], f + places[at + 5, axis]
        g, h = g + places[at + 6, axis], h + places[at + 7, axis]
    total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    for at in range(count // 8 * 8, count):
        total += places[at, axis]
    return total


@lean_kernel
def _note(
    state: tuple[Integers, Flags, Floats, Floats, Floats, Floats],
    herds: Records,
    worlds: Records,
    progress: Records,
    rules: Records,
    corners: Floats,
    beyond: Floats,
) -> None:
    """Fill in some rows of a `State`'s arrays. It may be repeated for a step."""
    numbers, flags, distances, goals, sheep, dogs = state
    rule, count = rules[0], sheep.shape[1]
    for index, world in enumerate(worlds):
        row, herd, past = np.uint64(rule.first_row + index), herds[index], progress[index]
        numbers[0, row], numbers[1, row] = world.step, world.seed
        numbers[2, row], numbers[3, row] = world.stage, world.verdict
        goals[row, 0], goals[row, 1] = world.goal[0], world.goal[1]
        for number in range(count):
            sheep[row, number, 0], sheep[row, number, 1] = herd[number].x, herd[number].y
        for number, body in enumerate(herd[count:]):
            dogs[row, number, 0], dogs[row, number, 1] = body.x, body.y
        x, y = _pairwise_sum(sheep[row], 0) / count, _pairwise_sum(sheep[row], 1) / count
        later = beyond[min(max(world.stage, 0), len(beyond) - 1)]
        distances[row] = math.hypot(x - world.goal[0], y - world.goal[1]) + later
        is_met = world.verdict >= Verdict.MET.value
        if rule.is_plain:
            is_met = has_reached(herd[:count], world.goal, rule.tolerance, corners, rule.share)
        if world.step == 0:
            past.since, past.success = 0, False
        past.since = past.since if is_met else world.step + 1
        past.success |= world.step + 1 - past.since >= rule.hold and world.step >= rule.earliest
        past.success |= world.verdict == Verdict.WON.value
        flags[0, row], flags[1, row] = distances[row] <= rule.tolerance, is_met
        flags[2, row] = past.success


class Judge:
    """Follows the worlds in some rows, and writes them into states."""

    def __init__(self, scenario: Scenario, rows: slice) -> None:
        goal = scenario.goal
        rules = as_record(
            first_row=rows.start,
            is_plain=goal.kind == GATHER,
            tolerance=goal.tolerance,
            share=goal.success.share,
            hold=goal.success.hold,
            earliest=scenario.steps if goal.success.until_end else 0,
        )
        progress, stages = np.zeros(rows.stop - rows.start, _PROGRESS), np.arange(len(goal.places))
        beyond = np.zeros(len(stages)) + route_left(goal, stages)
        self._arrays = progress, array_of(rules), corners_of(scenario), beyond

    def noting(self, herds: Herds) -> Call:
        """Return the call that does so. Rebind it to the `arrays` of each state."""
        return Call(_note, None, herds.bodies, herds.worlds, *self._arrays)
