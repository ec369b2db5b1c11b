"""The tasks that come with sheepdog. Each is one kernel over all the worlds of a batch."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.agents.task import Task
from sheepdog_core.arrays import Floats, Record, Records, array_of, record_type
from sheepdog_core.errors import InputError
from sheepdog_core.herd import Herds, Verdict
from sheepdog_core.inside import (
    area_at,
    corners_of,
    has_reached,
    is_inside,
    needed_of,
    sheep_inside,
    split_counts,
)
from sheepdog_core.kernels import kernel
from sheepdog_core.kernels.calls import Call
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import setting


class Course(NamedTuple):
    rules: Records  # one record, with the task's parameters
    places: Floats
    corners: Floats  # of goal.area


class ShippedTask(Task):
    in_batches = True
    rule: Callable[[Records, Records, int, Records, Course], None]

    def judge(self, now: Herds, memory: Records, parameters: Course) -> None:
        Call(self.rule, *now, memory, parameters)()

    def prepare(self, parameters: Any, scenario: Scenario) -> Course:
        goal = scenario.goal
        rules = as_record(
            parameters,
            steps=scenario.steps,
            tolerance=goal.tolerance,
            share=goal.success.share,
            second=goal.second.position if goal.second else (math.nan, math.nan),
            second_tolerance=goal.second_tolerance,
            second_share=goal.second and goal.second.share,
        )
        return Course(array_of(rules), np.array(goal.places), corners_of(scenario))


@kernel
def _has_reached(sheep: Records, world: Record, rules: Record, corners: Floats) -> bool:
    return has_reached(sheep, world.goal, rules.tolerance, corners, rules.share)


@kernel
def _follow_route(sheep: Records, world: Record, course: Course) -> bool:
    """Call the next place for each waypoint that is reached. Tell whether none is left."""
    while world.stage < len(course.places) - 1:
        if not _has_reached(sheep, world, course.rules[0], course.corners[:0]):
            return False
        world.stage += 1
        world.goal[0], world.goal[1] = course.places[world.stage, 0], course.places[world.stage, 1]
    return True


@kernel
def _route(bodies: Records, worlds: Records, count: int, _: Records, course: Course) -> None:
    for index, world in enumerate(worlds):
        sheep = bodies[index, :count]
        is_last = _follow_route(sheep, world, course)
        world.verdict = is_last and _has_reached(sheep, world, course.rules[0], course.corners)


class Route(ShippedTask):
    """The herd reaches any waypoints in order, and then the goal."""

    many_worlds = True
    rule = staticmethod(_route)


@kernel
def _is_split(sheep: Records, goal: Floats, rules: Record, area: Floats) -> bool:
    """Where the goals overlap, a sheep counts for only one of them."""
    first = second = either = 0
    for body in sheep:
        in_first = is_inside(body.x, body.y, goal, rules.tolerance, area)
        in_second = is_inside(body.x, body.y, rules.second, rules.second_tolerance, area[:0])
        first, second = first + in_first, second + in_second
        either += in_first or in_second
    share = 1.0 if math.isnan(rules.share) else rules.share
    needed = split_counts(rules.second_share, share, len(sheep))
    return first >= needed[0] and second >= needed[1] and either >= needed[0] + needed[1]


@kernel
def _split(bodies: Records, worlds: Records, count: int, _: Records, course: Course) -> None:
    for index, world in enumerate(worlds):
        sheep = bodies[index, :count]
        world.verdict = _follow_route(sheep, world, course) and _is_split(
            sheep, world.goal, course.rules[0], area_at(course.corners, world.goal)
        )


class Split(ShippedTask):
    """After any waypoints, some sheep are in the second goal, and the rest in the first."""

    many_worlds = True
    rule = staticmethod(_split)


@kernel
def _defend(bodies: Records, worlds: Records, count: int, _: Records, course: Course) -> None:
    rules = course.rules[0]
    for index, world in enumerate(worlds):
        if world.verdict == Verdict.UNMET:
            area = area_at(course.corners, world.goal)
            if sheep_inside(bodies[index, :count], world.goal, rules.tolerance, area):
                world.verdict = Verdict.LOST
            elif world.step >= rules.steps:
                world.verdict = Verdict.WON


class Defend(ShippedTask):
    """No sheep enters the goal, up to the last step."""

    many_worlds = True
    rule = staticmethod(_defend)


@dataclass(frozen=True)
class ContainParameters:
    judged: float = setting(0.75, 'The last share of the run, which is judged', above=0, maximum=1)
    contained: float = setting(
        0.7, 'The share of that time for which the herd must be inside', above=0, maximum=1
    )


@kernel
def _contain(bodies: Records, worlds: Records, count: int, memory: Records, course: Course) -> None:
    rules = course.rules[0]
    judged = needed_of(rules.judged, rules.steps)
    needed = needed_of(rules.contained, judged)
    for index, world in enumerate(worlds):
        if world.verdict == Verdict.UNMET and world.step > rules.steps - judged:
            memory[index].inside += _has_reached(
                bodies[index, :count], world, rules, course.corners
            )
            if memory[index].inside >= needed:
                world.verdict = Verdict.WON
            elif memory[index].inside + rules.steps - world.step < needed:
                world.verdict = Verdict.LOST


class Contain(ShippedTask):
    """The herd is inside the goal for most of the last part of the run (Nalepka et al.)."""

    Parameters = ContainParameters
    many_worlds = True
    rule = staticmethod(_contain)
    Memory = record_type(inside=np.int64)  # steps

    def prepare(self, parameters: ContainParameters, scenario: Scenario) -> Course:
        if scenario.goal.waypoints or scenario.goal.second or scenario.goal.keep_out:
            raise InputError('goal.task: nalepka takes no waypoints, second or keep_out')
        return super().prepare(parameters, scenario)
