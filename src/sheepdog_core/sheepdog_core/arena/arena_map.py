"""A scenario's arena, prepared as Shapely geometry and a height map. Metres, in the map frame."""

import dataclasses
import functools
from dataclasses import dataclass

import shapely
from shapely.geometry.base import BaseGeometry

from sheepdog_core.arena.height_files import read_height_map
from sheepdog_core.arena.height_map import HeightMap, cliffs_of, generated_hills
from sheepdog_core.arena.shapes import grown, merged
from sheepdog_core.errors import InputError
from sheepdog_core.extras import MissingExtraError
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.arena_schema import Arena, polygon_of
from sheepdog_core.wording import say_once, warn_once

_ROCK_SIDES = 16
# An arena with no boundary is taken to reach this many radii of a body.
_FAR = 1e9
_SLOW_SHAPES = 2000  # which take over a second


@dataclass(frozen=True, eq=False)
class ArenaMap:
    """Nobody can leave the boundary, or enter an obstacle, a fence or a cliff."""

    boundary: shapely.Polygon | None
    obstacles: shapely.MultiPolygon  # with rocks and walls: all that blocks the view
    fences: shapely.MultiPolygon  # with pens
    cliffs: shapely.MultiPolygon
    ground: HeightMap | None

    @functools.cached_property
    def solids(self) -> shapely.MultiPolygon:
        return merged([self.obstacles, self.fences, self.cliffs])


def arena_of(scenario: Scenario, *, need_ground: bool = True) -> ArenaMap:
    """Prepare the arena, once for any number of calls. For the goal, see `goal`.

    With `need_ground=False`, a height map that this machine cannot read is left out.
    """
    arena = scenario.arena
    seed = arena.ground.hills.seed
    if seed is None:
        seed = scenario.seed if arena.ground.hills.height else 0
    try:
        return _prepare(arena, seed, scenario.units.length)
    except InputError as error:
        if need_ground or arena.ground.file is None:
            raise
        if isinstance(error, MissingExtraError):
            warn_once(f'the ground is drawn flat: {error}')
    flat = dataclasses.replace(arena, ground=dataclasses.replace(arena.ground, file=None))
    return _prepare(flat, seed, scenario.units.length)


@functools.lru_cache(maxsize=4)
def free_space(arena: ArenaMap, radius: float) -> shapely.MultiPolygon:
    """Return where the centre of a body can be. Each of its polygons is cut off from the others."""
    far = _FAR * radius
    field = arena.boundary.buffer(-radius) if arena.boundary else shapely.box(-far, -far, far, far)
    # The chords of a rounded corner must stay outside its arc.
    free = merged([field.difference(grown(arena.solids, 1.02 * radius, quad_segs=4))])
    shapely.prepare(free)
    return free


def floor_for_sheep(inside: BaseGeometry | None, scenario: Scenario) -> BaseGeometry:
    """Return where a body that a lidar finds can be a sheep. That allows for some drift."""
    radius, far = scenario.radius, _FAR * scenario.radius
    floor = inside.buffer(radius) if inside else shapely.box(-far, -far, far, far)
    return floor.difference(grown(arena_of(scenario).solids, radius / 2.0))


def reaching(arena: ArenaMap, radius: float, target: BaseGeometry) -> shapely.MultiPolygon:
    """Return the free space from which a body can get to some part of `target`."""
    parts = merged(part for part in free_space(arena, radius).geoms if part.intersects(target))
    shapely.prepare(parts)
    return parts


@functools.lru_cache(maxsize=4)
def _prepare(arena: Arena, seed: int, unit: float) -> ArenaMap:
    if (count := len(arena.obstacles) + len(arena.walls) + len(arena.fences)) > _SLOW_SHAPES:
        say_once(f'preparing an arena of {count:,} shapes')
    boundary = polygon_of(arena.boundary) if arena.boundary else None
    walls = [shapely.LineString(line) for line in arena.walls]
    fences = [shapely.LineString(line) for line in arena.fences]
    fences += [shapely.LineString(polygon_of(pen).exterior) for pen in arena.pens]
    gates = [shapely.Point(x, y).buffer(width / 2.0) for x, y, width in arena.gates]
    for index, gate in enumerate(gates):
        if not any(gate.intersects(line) for line in (*walls, *fences)):
            raise InputError(
                f'arena.gates.{index}: lies on no wall, fence or pen; move it on to one'
            )
    openings = merged(gates)

    def built(lines: list[shapely.LineString]) -> list[BaseGeometry]:
        standing = (shapely.line_merge(line.difference(openings)) for line in lines)
        return [
            line.buffer(arena.thickness / 2.0, cap_style='flat', join_style='mitre', mitre_limit=2)
            for line in standing
        ]

    rocks = [shapely.Point(x, y).buffer(size, _ROCK_SIDES // 4) for x, y, size in arena.rocks]
    obstacles = merged([*map(polygon_of, arena.obstacles), *rocks, *built(walls)])
    ground = _ground(arena, boundary, seed, unit)
    cliffs = cliffs_of(ground, arena.ground.cliff_slope) if ground else shapely.MultiPolygon()
    return ArenaMap(boundary, obstacles, merged(built(fences)), cliffs, ground)


def _ground(
    arena: Arena, boundary: shapely.Polygon | None, seed: int, unit: float
) -> HeightMap | None:
    ground = arena.ground
    if ground.is_flat:
        return None
    if ground.file:
        return read_height_map(arena, boundary.bounds if boundary else None, unit)
    covered = polygon_of(ground.extent) if ground.extent else boundary
    if covered is None:
        raise InputError('arena.ground.hills: need a place; give arena.boundary or ground.extent')
    return generated_hills(covered.bounds, ground.hills.height, ground.hills.width, seed)
