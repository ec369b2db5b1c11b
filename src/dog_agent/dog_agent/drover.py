"""A dog with a map. Each dog of a team drives the sheep that has the longest way left to the goal.

The dogs tell each other which sheep they drive, so they spread along the back of the herd.
A dog with nothing to drive helps another, or searches the arena.
"""

import dataclasses
import itertools
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from dog_agent.beliefs.roadmap import (
    Roadmap,
    distances_to,
    end_of,
    is_open,
    roadmap_of,
    route,
    shortest_way,
    way,
)
from sheepdog_core.agents.behaviour import CompiledBehaviour, as_record
from sheepdog_core.agents.explanation import Explanation
from sheepdog_core.agents.percepts import RADIO_WORDS, Percepts, radio_of, seen_by, to_odometry
from sheepdog_core.arena import arena_of, reaching
from sheepdog_core.arena.edges import sides_of
from sheepdog_core.arena.goal import goal_shape
from sheepdog_core.arena.starts import sheep_extent
from sheepdog_core.arrays import Floats, Record, Records, array_of, record_type
from sheepdog_core.geometry import capped, length, rotated, unit
from sheepdog_core.herd import SHEEP
from sheepdog_core.kernels import accessor, kernel
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import LENGTH, SPEED, Point, setting

# What a dog is doing. Its message also says where it is, its aim, and how far its sheep must go.
_IDLE, _DRIVING, _SEARCHING = 0, 1, 2
_TASK, _X, _Y, _AIM_X, _AIM_Y, _WAY_LEFT = range(6)

_SEARCH_POINTS_ACROSS = 8
# A dog plans again every few steps, from a sample of the sheep in sight.
_PLAN_EVERY, _SAMPLE = 5, 32
# Metres of a sheep's way that a metre of the dog's own way is worth.
_TRAVEL_COST = 0.5
# A sheep is ahead of another within this cosine of its way, and this many `spread`s.
_AHEAD, _BLOCKING = 0.6, 4.0


@dataclass(frozen=True)
class DroverParameters:
    speed: float = setting(30.0, 'Running speed', SPEED, above=0)
    standoff: float = setting(300.0, 'How far behind its sheep a dog stays', LENGTH, above=0)
    berth: float = setting(750.0, 'How wide it passes sheep on its way round', LENGTH, above=0)
    spread: float = setting(1000.0, "How far it keeps from other dogs' sheep", LENGTH, minimum=0)


class _Plan(NamedTuple):
    gains: Records
    roadmap: Roadmap
    to_goal: Floats  # from each corner of the roadmap
    goal_area: Floats  # the sides of the goal's area
    search_points: Floats


class _Plans(NamedTuple):
    """Those of all the task's stages. Each stage's gains say which sides and points are its own."""

    gains: Records
    roadmap: Roadmap
    to_goal: Floats
    goal_areas: Floats  # flattened
    search_points: Floats


@accessor
def _plan_at(plans: _Plans, stage: int) -> _Plan:
    stage = min(stage, len(plans.gains) - 1)
    gains = plans.gains[stage]
    area = plans.goal_areas[gains.area[0] : gains.area[1]].reshape(4, -1)
    points = plans.search_points[gains.points[0] : gains.points[1]]
    return _Plan(plans.gains[stage:], plans.roadmap, plans.to_goal[stage], area, points)


@kernel
def _priority(dog: Record, x: float, y: float, radio: Floats, plan: _Plan) -> float:
    """Rate a sheep as this dog's next: minus infinity if it has arrived, cannot, or is taken."""
    gains = plan.gains[0]
    if is_open(plan.goal_area, gains.goal_x, gains.goal_y, x, y):
        return -math.inf
    way_left = way(plan.roadmap, plan.to_goal, x, y, gains.goal_x, gains.goal_y)[0]
    if way_left == math.inf:
        return -math.inf
    priority = way_left
    for other in range(len(radio)):
        if other != dog.number and radio[other, _TASK] == _DRIVING:
            apart = length(radio[other, _AIM_X] - x, radio[other, _AIM_Y] - y)
            # Behind a sheep that is ahead of another dog's, this dog would block the way.
            ahead = radio[other, _WAY_LEFT] - way_left > _AHEAD * apart
            if apart <= gains.spread * (_BLOCKING if ahead else 0.5):
                return -math.inf
            priority -= gains.spread * max(gains.spread / apart - 1.0, 0.0)
    return float(priority - _TRAVEL_COST * length(x - dog.x, y - dog.y))


@kernel
def _choose_sheep(dog: Record, state: Record, seen: Records, radio: Floats, plan: _Plan) -> None:
    gains, best = plan.gains[0], -math.inf
    if state.task == _DRIVING:
        best = _priority(dog, state.aim_x, state.aim_y, radio, plan) + gains.standoff / 2.0
    stride = len(seen) // _SAMPLE + 1
    for index in range(dog.step // _PLAN_EVERY % stride, len(seen), stride):
        if seen[index].kind == SHEEP:
            x, y = to_odometry(dog, seen[index].x, seen[index].y)
            priority = _priority(dog, x, y, radio, plan)
            if priority > best:
                best, state.sheep, state.aim_x, state.aim_y = priority, seen[index].number, x, y
                state.task = _DRIVING
    if best == -math.inf and state.task == _DRIVING:
        state.task = _IDLE


@kernel
def _choose_search_point(dog: Record, state: Record, radio: Floats, plan: _Plan) -> None:
    """Head for where no dog has looked for longest, or for a dog that has work."""
    gains, best = plan.gains[0], -math.inf
    for point in range(len(plan.search_points)):
        x, y = plan.search_points[point, 0], plan.search_points[point, 1]
        unwatched = (dog.step - state.looked[point]) * gains.stride
        score = unwatched - 3.0 * length(x - dog.x, y - dog.y)
        for other in range(len(radio)):
            taken = radio[other, _AIM_X] == x and radio[other, _AIM_Y] == y
            score = -math.inf if taken and other != dog.number else score
        if score > best:
            best, state.task, state.aim_x, state.aim_y = score, _SEARCHING, x, y
    # Every second dog stands by near one that has work, in case there is more.
    for other in range(len(radio) if dog.number % 2 == 0 else 0):
        if other != dog.number and radio[other, _TASK] == _DRIVING:
            x, y = radio[other, _X], radio[other, _Y]
            if length(x - dog.x, y - dog.y) < 2.0 * gains.berth:
                x, y = dog.x, dog.y
            state.task, state.aim_x, state.aim_y = _SEARCHING, x, y


@kernel
def _note_visits(dog: Record, state: Record, radio: Floats, plan: _Plan) -> None:
    for point in range(len(plan.search_points)):
        x, y = plan.search_points[point, 0], plan.search_points[point, 1]
        nearest = length(x - dog.x, y - dog.y)
        for other in range(len(radio)):
            if radio[other, _TASK] != _IDLE:
                nearest = min(nearest, length(x - radio[other, _X], y - radio[other, _Y]))
        if nearest < 1.5 * plan.gains[0].berth:
            state.looked[point] = dog.step


@kernel
def _follow_sheep(dog: Record, state: Record, seen: Records, gains: Record) -> None:
    """Track the dog's sheep, and give it up if it is no longer where it was last seen."""
    for other in seen:
        if other.kind == SHEEP and other.number == state.sheep:
            state.aim_x, state.aim_y = to_odometry(dog, other.x, other.y)
            return
    if length(state.aim_x - dog.x, state.aim_y - dog.y) < gains.berth + gains.standoff:
        state.task = _IDLE


@kernel
def _avoid_sheep(
    dog: Record, seen: Records, x: float, y: float, drive: Point, berth: float, gains: Record
) -> Point:
    """Bend a velocity round the near sheep, the wider the more the dog would turn them back."""
    away_x = away_y = pressure = 0.0
    close = 0.6 * gains.standoff
    cos, sin = math.cos(dog.heading), math.sin(dog.heading)
    for other in seen:
        distance = length(other.x, other.y)
        if other.kind == SHEEP and 0.0 < distance < max(berth, close):
            to_x, to_y = rotated(other.x / distance, other.y / distance, cos, sin)
            wrong = min(max(0.3 - to_x * drive[0] - to_y * drive[1], 0.0) / 0.3, 1.0)
            depth = max(1.0 - distance / (close + wrong * max(berth - close, 0.0)), 0.0)
            away_x, away_y = away_x - depth * to_x, away_y - depth * to_y
            pressure = max(pressure, depth)
    away_x, away_y = unit(away_x, away_y)
    if x * away_x + y * away_y < 0.0:
        speed, turned = length(x, y), min(6.0 * pressure, 1.0)
        side = math.copysign(speed, y * away_x - x * away_y)
        x, y = x + turned * (-away_y * side - x), y + turned * (away_x * side - y)
    push = gains.speed * pressure
    return capped(x + push * away_x, y + push * away_y, gains.speed)


@kernel
def _velocity(dog: Record, state: Record, seen: Records, plan: _Plan) -> Point:
    gains, roadmap = plan.gains[0], plan.roadmap
    x, y, drive = state.aim_x, state.aim_y, (0.0, 0.0)
    if state.task == _DRIVING:
        way_left, next_x, next_y = way(roadmap, plan.to_goal, x, y, gains.goal_x, gains.goal_y)
        state.radio[_WAY_LEFT] = way_left
        drive = unit(next_x - x, next_y - y)
        x, y = end_of(roadmap.sides, x, y, -gains.standoff * drive[0], -gains.standoff * drive[1])
    left, next_x, next_y = shortest_way(roadmap, dog.x, dog.y, x, y)
    berth = min(gains.berth, left - gains.standoff) if state.task == _DRIVING else gains.berth
    speed = min(gains.speed, left * gains.speed / gains.standoff)
    x, y = unit(next_x - dog.x, next_y - dog.y)
    x, y = _avoid_sheep(dog, seen, speed * x, speed * y, drive, berth, gains)
    return rotated(x, y, math.cos(dog.heading), -math.sin(dog.heading))


@kernel
def _decide(percepts: Percepts, memory: Records, plans: _Plans) -> Floats:
    velocities = np.zeros((len(memory), 2))
    for index in range(len(memory)):
        dog, state, seen = percepts.agents[index], memory[index], seen_by(percepts, index)
        plan, radio = _plan_at(plans, dog.stage), radio_of(percepts, index)
        if state.task == _DRIVING:
            _follow_sheep(dog, state, seen, plan.gains[0])
        # In turn, so that two dogs do not give way to each other at once.
        if (dog.step + dog.number) % _PLAN_EVERY == 0 or state.task == _IDLE:
            _note_visits(dog, state, radio, plan)
            _choose_sheep(dog, state, seen, radio, plan)
            if state.task != _DRIVING:
                _choose_search_point(dog, state, radio, plan)
        if state.task != _IDLE:
            velocities[index, 0], velocities[index, 1] = _velocity(dog, state, seen, plan)
        message = state.radio
        message[_TASK], message[_X], message[_Y] = state.task, dog.x, dog.y
        message[_AIM_X], message[_AIM_Y] = state.aim_x, state.aim_y
    return velocities


def _nearest(area: BaseGeometry, point: Point) -> Point:
    """Move a goal that stands on a rock, or against a fence, to where a sheep can be."""
    if area.is_empty:
        return point
    x, y = shapely.shortest_line(area, shapely.Point(point)).coords[0]
    return x, y


def _search_points(
    scenario: Scenario, ground: shapely.MultiPolygon, goal_area: shapely.Polygon, berth: float
) -> Floats:
    """Spread points over the ground that leads to the goal, but none near the goal itself."""
    arena = arena_of(scenario)
    starts = shapely.MultiPoint(sheep_extent(scenario))
    west, south, east, north = (arena.boundary or starts.union(goal_area)).bounds
    shares = (np.arange(_SEARCH_POINTS_ACROSS) + 0.5) / _SEARCH_POINTS_ACROSS
    x, y = np.meshgrid(west + shares * (east - west), south + shares * (north - south))
    points = shapely.points(np.column_stack([x.ravel(), y.ravel()]))
    usable = shapely.contains(ground, points)
    return shapely.get_coordinates(
        np.asarray(points)[usable & ~shapely.dwithin(goal_area, points, berth)]
    )


def _plan_for(stage: int, parameters: DroverParameters, scenario: Scenario) -> _Plan:
    roadmap, place = roadmap_of(arena_of(scenario), scenario.radius), scenario.goal.places[stage]
    if stage < len(scenario.goal.waypoints):
        scenario = dataclasses.replace(scenario, goal=dataclasses.replace(scenario.goal, area=None))
    goal_area = goal_shape(scenario, place)
    ground = reaching(arena_of(scenario), scenario.radius, goal_area)
    x, y = _nearest(ground.intersection(goal_area), place)
    stride = parameters.speed * scenario.units.step
    gains = array_of(
        as_record(parameters, goal_x=x, goal_y=y, stride=stride, area=(0, 0), points=(0, 0))
    )
    points = _search_points(scenario, ground, goal_area, parameters.berth)
    return _Plan(gains, roadmap, distances_to(roadmap, x, y), sides_of(goal_area), points)


class Drover(CompiledBehaviour):
    """Reads the map, and drives the hindmost sheep round obstacles and through gates."""

    Parameters = DroverParameters
    many_worlds = True
    rule = staticmethod(_decide)
    needs_identities = True
    Memory = record_type(
        task=np.int64,
        sheep=np.int64,
        aim_x=float,
        aim_y=float,
        looked=(np.int64, _SEARCH_POINTS_ACROSS**2),
        radio=(float, RADIO_WORDS),
    )

    def prepare(self, parameters: DroverParameters, scenario: Scenario) -> _Plans:
        plans = [_plan_for(stage, parameters, scenario) for stage in range(scenario.goal.stages)]
        gains, roadmaps, to_goal, areas, points = zip(*plans, strict=True)
        every = np.array([each[0] for each in gains], gains[0].dtype)
        for name, sizes in (('area', map(np.size, areas)), ('points', map(len, points))):
            every[name] = list(itertools.pairwise(np.cumsum([0, *sizes])))
        flat = np.concatenate(areas, axis=None)
        return _Plans(every, roadmaps[0], np.array(to_goal), flat, np.concatenate(points))

    def explain(self, percepts: Percepts, memory: Records, parameters: _Plans) -> Explanation:
        state, own = memory[0], percepts.agents[0]
        plan = _plan_at(parameters, own.stage)
        gains, here, aim = plan.gains[0], (own.x, own.y), (state.aim_x, state.aim_y)
        if state.task == _DRIVING:
            lines = {"sheep's way": route(plan.roadmap, aim, (gains.goal_x, gains.goal_y))}
            return Explanation(
                'driving', {'sheep': aim}, lines, {'standoff': (aim, gains.standoff)}
            )
        lines = {'way': route(plan.roadmap, here, here if state.task == _IDLE else aim)}
        if state.task == _IDLE or aim == here:
            return Explanation('standing by')
        return Explanation('searching', {'aim': aim}, lines)
