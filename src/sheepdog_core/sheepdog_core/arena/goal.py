"""The goal: the area that counts as inside it, where it may be put, and how it moves."""

import numpy as np
import shapely

from sheepdog_core.arena.arena_map import arena_of
from sheepdog_core.arrays import Floats
from sheepdog_core.errors import InputError
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.arena_schema import polygon_of
from sheepdog_core.settings import Point
from sheepdog_core.wording import warn_once


def goal_shape(scenario: Scenario, goal: Point | Floats) -> shapely.Polygon:
    """Return the goal's polygon, or its disc as one."""
    disc = max(scenario.goal.tolerance, scenario.radius)
    return scenario.goal.polygon_at(goal) or shapely.Point(goal).buffer(disc)


def check_goal(scenario: Scenario) -> None:
    """Refuse a goal on which no sheep could stand."""
    arena, place = arena_of(scenario, need_ground=False), scenario.goal.position
    if arena.boundary and not shapely.intersects_xy(arena.boundary, *place):
        raise InputError('the goal cannot be outside the fence')
    for shape, name in ((arena.obstacles, 'an obstacle'), (arena.cliffs, 'a cliff')):
        if shapely.intersects_xy(shape, *place):
            raise InputError(f'the goal cannot be on {name}')


def next_goal(scenario: Scenario, goal: Point) -> Point:
    """Return where the goal is one step later. It does not leave the arena."""
    if not any(scenario.goal.velocity):
        return goal
    x, y = next_goals(scenario, np.array([goal]))[0].tolist()
    return x, y


def next_goals(scenario: Scenario, goals: Floats) -> Floats:
    """Do as `next_goal`, for a row of each world."""
    moved = goals + np.multiply(scenario.goal.velocity, scenario.units.step)
    if scenario.arena.boundary:
        field = polygon_of(scenario.arena.boundary)
        leaving = shapely.intersects_xy(field, *goals.T) & ~shapely.intersects_xy(field, *moved.T)
        if leaving.any():
            warn_once('goal.velocity has carried the goal to the boundary, where it stops')
            moved[leaving] = goals[leaving]
    return np.asarray(moved)
