"""Where everybody starts."""

import json
import math

import numpy as np
import shapely
from numpy.typing import NDArray

from occlusion_sim.physics.wheels import wheeled_bodies
from sheepdog_core.arena import arena_of, free_space, reaching
from sheepdog_core.arena.goal import goal_shape
from sheepdog_core.arena.starts import (
    RandomStart,
    dog_positions,
    dogs_start,
    random_headings,
    sheep_extent,
    sheep_starts,
)
from sheepdog_core.arrays import Floats, Integers, Records
from sheepdog_core.errors import InputError
from sheepdog_core.herd import BODY, Herd, positions_of
from sheepdog_core.scenario import Scenario

_MOST_ATTEMPTS = 1000
_MOST_UNSORTED = 2000
# Discs dropped at random jam when they cover 55% of the ground, and are slow to land long before.
_MOST_COVERED = 0.45
# Positions that just touch may come out a little nearer once they are in metres.
_ROUNDING_MARGIN = 1.0 - 1e-9


def place_herd(scenario: Scenario) -> Herd:
    """Return the herd at step 0, at rest. A start that the arena does not allow is refused."""
    bodies = Placement(scenario).bodies(np.array([scenario.seed]))[0]
    return Herd(bodies, scenario.sheep.count, scenario.goal.position)


class Placement:
    """Checks a scenario's starts once, and then draws them for any seeds.

    The arena is that of the scenario's own seed.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, sheep_count = scenario, scenario.sheep.count
        self._flocks, self._team = sheep_starts(scenario), dogs_start(scenario)
        self._given = np.zeros((sheep_count + scenario.dog.count, 2))
        if not self._team:
            self._given[sheep_count:] = np.reshape(dog_positions(scenario), (-1, 2))
        if not self._flocks:
            self._given[:sheep_count] = scenario.sheep.positions
        self._given_rows = slice(
            sheep_count if self._flocks else 0, sheep_count if self._team else None
        )
        is_confined = scenario.contact or not scenario.arena.is_open
        self._allowed = self._checked_ground() if is_confined else {}

    def bodies(self, seeds: Integers) -> Records:
        """Return a row of bodies for each seed."""
        bodies = np.zeros((len(seeds), len(self._given)), BODY)
        positions = positions_of(bodies)
        positions[:] = self._given
        for start in (*self._flocks, *self._team):
            numbers = np.tile(start.bodies, len(seeds))
            drawn = start.draw(np.repeat(seeds, len(start.bodies)), numbers)
            positions[:, start.rows] = drawn.reshape(len(seeds), -1, 2)
        self._make_room(seeds, positions)
        for flock in self._flocks:
            for herd in positions if len(flock.bodies) > _MOST_UNSORTED else ():
                _number_by_place(herd[flock.rows])
        _turn(self.scenario, seeds, bodies['heading'])
        return bodies

    def _checked_ground(self) -> dict[RandomStart, shapely.MultiPolygon]:
        """Check the given positions, and return where the bodies of each random start may land."""
        scenario, rows = self.scenario, self._given_rows
        _check_ground(scenario)
        _check_given(scenario, self._given[: rows.stop], rows.start)
        ground = _reachable_ground(scenario)
        allowed = dict.fromkeys(self._team, free_space(arena_of(scenario), scenario.radius))
        allowed |= dict.fromkeys(self._flocks, ground)
        for start, area in allowed.items():
            _check_room(scenario, start, area)
        if not self._flocks:
            _check_reach(scenario, self._given, ground)
        return allowed

    def _make_room(self, seeds: Integers, positions: Floats) -> None:
        """Draw those again that have landed on something."""
        scenario, settled = self.scenario, np.zeros(positions.shape[:2], bool)
        settled[:, self._given_rows] = True
        for start, area in self._allowed.items():
            if not scenario.contact:
                settled[:, start.rows] = shapely.intersects_xy(area, *positions[:, start.rows].T).T
            for world in np.flatnonzero(~settled[:, start.rows].all(axis=1)):
                _scatter(scenario, start, seeds[world], positions[world], settled[world], area)


def _turn(scenario: Scenario, seeds: Integers, headings: Floats) -> None:
    """Bodies with wheels face anywhere, unless the scenario gives their headings."""
    if wheeled := wheeled_bodies(scenario):
        drawn = random_headings(np.repeat(seeds, len(wheeled)), np.tile(wheeled, len(seeds)))
        headings[:, wheeled.start : wheeled.stop] = drawn.reshape(len(seeds), -1)
    for rows, given in (
        (slice(scenario.sheep.count), scenario.sheep.headings),
        (slice(scenario.sheep.count, None), scenario.dog.headings),
    ):
        if given:
            headings[:, rows] = [math.remainder(math.radians(each), math.tau) for each in given]


def _check_ground(scenario: Scenario) -> None:
    """Beyond its edges a height map is level, so one that lies elsewhere would have no effect."""
    arena, unit = arena_of(scenario), scenario.units.length
    if arena.boundary or not (ground := arena.ground):
        return
    corners = [corner for start in dogs_start(scenario) for corner in start.corners]
    places = [*sheep_extent(scenario), *scenario.dog.positions, scenario.goal.position, *corners]
    if shapely.MultiPoint(places).envelope.disjoint(shapely.box(*ground.bounds)):
        raise InputError(
            f'arena.ground: starts at [{ground.x / unit:.10g}, {ground.y / unit:.10g}], and lies '
            'away from the herd, the dogs and the goal; place it with arena.ground.extent, or '
            'move them on to it'
        )


def _number_by_place(positions: Floats) -> None:
    """Sort sheep strip by strip. Neighbours are then near in memory, which a large herd needs."""
    strips = math.isqrt(len(positions)) // 8
    northwards = np.argsort(np.argsort(positions[:, 1], kind='stable'))
    positions[:] = positions[np.lexsort((positions[:, 0], northwards * strips // len(positions)))]


def _reachable_ground(scenario: Scenario) -> shapely.MultiPolygon:
    """Return the free ground from which a dog could drive a sheep to the goal."""
    arena = arena_of(scenario)
    if scenario.dog.count == 0:
        return free_space(arena, scenario.radius)
    ground = reaching(arena, scenario.radius, goal_shape(scenario, scenario.goal.position))
    if ground.is_empty:
        raise InputError(
            f'goal.position: {_written(scenario, scenario.goal.position)} cannot be reached: it '
            'lies in an obstacle or beyond the boundary; move it'
            + _lacking_kind(scenario, shapely.Point(scenario.goal.position))
        )
    others = {f'goal.waypoints.{at}': place for at, place in enumerate(scenario.goal.waypoints)}
    radii = dict.fromkeys(others, scenario.goal.tolerance)
    if second := scenario.goal.second:
        others['goal.second'], radii['goal.second'] = (
            second.position,
            scenario.goal.second_tolerance,
        )
    for key, place in others.items():
        if not shapely.dwithin(ground, shapely.Point(place), max(radii[key], scenario.radius)):
            raise InputError(f'{key}: no way leads from {_written(scenario, place)} to the goal')
    return ground


def _written(scenario: Scenario, point: Floats | tuple[float, float]) -> str:
    return '[{:.10g}, {:.10g}]'.format(*np.divide(point, scenario.units.length))


def _start_error(scenario: Scenario, positions: Floats, body: int, problem: str) -> InputError:
    name, given = scenario.agent_names[body], len(scenario.dog.positions or ())
    if 0 < given <= body - scenario.sheep.count:
        problem += f'; dog.count is {scenario.dog.count}, and further dogs start beside the first'
    return InputError(
        f'{name.partition("_")[0]}.positions: {name} starts at '
        f'{_written(scenario, positions[body])}, {problem}'
        + _lacking_kind(scenario, shapely.Point(positions[body]))
    )


def _lacking_kind(scenario: Scenario, place: shapely.Geometry) -> str:
    """Say so if a place is in a file's polygon that is an obstacle only by default."""
    written = shapely.transform(place, lambda xy: xy / scenario.units.length)
    for shape in scenario.arena.file_shapes:
        if shape.is_default and shape.kind == 'obstacle' and shape.geometry.intersects(written):
            names = [each.name for each in scenario.arena.file_shapes]
            is_own = shape.name and names.count(shape.name) == 1
            name = json.dumps(shape.name if is_own else shape.label, ensure_ascii=False)
            return (
                f". It is in the file's {shape.label}, which has no kind and so is an obstacle; "
                f'if that is the field, set arena.kinds: [[{name}, boundary]]'
            )
    return ''


def _check_given(scenario: Scenario, positions: Floats, first: int) -> None:
    arena, radius = arena_of(scenario), scenario.radius * _ROUNDING_MARGIN
    points = shapely.points(positions[first:])
    faults = {
        f'in or against {name}': shapely.dwithin(shape, points, radius)
        for name, shape in (
            ('a rock, wall or obstacle', arena.obstacles),
            ('a fence', arena.fences),
            ('a cliff', arena.cliffs),
        )
    }
    if arena.boundary:
        touching = shapely.dwithin(arena.boundary.exterior, points, radius)
        faults['on or beyond arena.boundary'] = touching | ~shapely.contains(arena.boundary, points)
    for fault, bodies in faults.items():
        if bodies.any():
            problem = f'{fault}; give it a position at least one radius clear'
            raise _start_error(scenario, positions, first + int(bodies.argmax()), problem)
    if scenario.contact and len(pairs := _overlaps(positions[first:], radius)):
        one, other = min(map(tuple, pairs + first))
        name = scenario.agent_names[one]
        problem = f'on top of {name}; with contact, keep them two radii apart'
        raise _start_error(scenario, positions, other, problem)


def _check_reach(scenario: Scenario, positions: Floats, ground: shapely.MultiPolygon) -> None:
    sheep = shapely.points(positions[: scenario.sheep.count])
    if (cut_off := ~shapely.dwithin(ground, sheep, scenario.radius / 10.0)).any():
        problem = 'from where the goal cannot be reached; open a gate wider than a body'
        raise _start_error(scenario, positions, int(cut_off.argmax()), problem)


def _overlaps(positions: Floats, radius: float) -> Integers:
    """Return the pairs of discs that overlap, each with its lower index first."""
    from scipy.spatial import KDTree  # slow to load

    return np.asarray(KDTree(positions).query_pairs(2.0 * radius, output_type='ndarray'))


def _scatter(
    scenario: Scenario,
    start: RandomStart,
    seed: int,
    positions: Floats,
    settled: NDArray[np.bool_],
    ground: shapely.MultiPolygon,
) -> None:
    """Draw the bodies of a start again that have landed on something, until none has."""
    bodies = np.array(start.bodies)
    for attempt in range(_MOST_ATTEMPTS):
        if len(waiting := bodies[~settled[bodies]]) == 0:
            return
        positions[waiting] = start.draw(seed, waiting, attempt)
        landed = waiting[shapely.intersects_xy(ground, *positions[waiting].T)]
        order = np.concatenate([np.flatnonzero(settled), landed])
        settled[landed] = True
        if scenario.contact and len(landed):
            later = order[_overlaps(positions[order], scenario.radius)[:, 1]]
            settled[np.intersect1d(later, landed)] = False
    raise InputError(f'{start.key}: has too little free ground for the herd; move or enlarge it')


def _check_room(scenario: Scenario, start: RandomStart, ground: shapely.MultiPolygon) -> None:
    radius, count, key = scenario.radius, len(start.bodies), start.key
    area = start.shape(radius / 100.0)
    usable = area.intersection(ground)
    if usable.is_empty and area.intersects(free_space(arena_of(scenario), radius)):
        raise InputError(
            f'goal.position: cannot be reached from {key}; open a gate wider than a body'
        )
    if usable.is_empty:
        raise InputError(
            f'{key}: lies in an obstacle or beyond the boundary; move it'
            + _lacking_kind(scenario, area)
        )
    most = max(1, int(_MOST_COVERED * usable.buffer(radius).area / (math.pi * radius**2)))
    if scenario.contact and count > most:
        species = key.partition('.')[0]
        raise InputError(
            f'{key}: has room for {most:,} solid {"dogs" if species == "dog" else species}, '
            f'not {count:,}; enlarge it, or give {species}.positions'
        )
