"""Shortest ways across the arena, by a visibility graph of the corners that stick out."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.polygon import orient

from sheepdog_core.arena import ArenaMap
from sheepdog_core.arena.edges import clear_share, is_clear, sides_of
from sheepdog_core.arena.shapes import MANY_SHAPES, grown, merged
from sheepdog_core.arrays import Floats
from sheepdog_core.geometry import length
from sheepdog_core.kernels import kernel
from sheepdog_core.settings import Point

# Past this many corners the outlines are coarsened, which may close the narrowest passages.
MOST_CORNERS = 600


class Roadmap(NamedTuple):
    sides: Floats  # that the centre of a body never crosses, laid out like `Edges.sides`
    corners: Floats  # (corners, 2), where ways bend
    distances: Floats  # (corners, corners): the length of the shortest way, or infinity


@functools.lru_cache(maxsize=4)
def roadmap_of(arena: ArenaMap, radius: float) -> Roadmap:
    sides = sides_of(_barriers(arena, 0.85 * radius).simplify(0.1 * radius))
    tolerance = _finest_tolerance(arena, radius)
    while True:
        corners = _outer_corners(_barriers(arena, radius + 2.0 * tolerance).simplify(tolerance))
        if arena.boundary:
            corners = corners[shapely.contains_xy(arena.boundary, *corners.T)]
        if len(corners) <= MOST_CORNERS:
            break
        tolerance *= 2.0
    if len(corners) == 0:
        return Roadmap(sides, corners, np.empty((0, 0)))
    from scipy.sparse.csgraph import shortest_path  # slow to load

    distances = shortest_path(_straight_distances(sides, corners), directed=False)
    return Roadmap(sides, corners, np.ascontiguousarray(distances))


def _finest_tolerance(arena: ArenaMap, radius: float) -> float:
    """Skip the tolerances at which the solids that still stand alone have too many corners."""
    tolerance, solids = 0.1 * radius, shapely.get_parts(arena.solids)
    if len(solids) > MANY_SHAPES:
        (solid, _), gaps = shapely.STRtree(solids).query_nearest(
            solids, return_distance=True, exclusive=True, all_matches=False
        )
        if arena.boundary:
            gaps = np.minimum(gaps, shapely.distance(solids[solid], arena.boundary.exterior))
            gaps = gaps[shapely.intersects(arena.boundary, solids[solid])]
        while 3 * np.sum(gaps > 4.0 * (radius + 2.0 * tolerance)) > MOST_CORNERS:
            tolerance *= 2.0
    return tolerance


def _barriers(arena: ArenaMap, clearance: float) -> shapely.MultiPolygon:
    style: dict[str, Any] = {'join_style': 'mitre', 'mitre_limit': 1.5}
    edge = [arena.boundary.exterior.buffer(clearance, **style)] if arena.boundary else []
    return merged([grown(arena.solids, clearance, **style), *edge])


def _outer_corners(barriers: shapely.Geometry) -> Floats:
    found = [np.empty((0, 2))]
    for ring in shapely.get_rings([orient(part) for part in shapely.get_parts(barriers)]):
        points = shapely.get_coordinates(ring)[:-1]
        before, after = points - np.roll(points, 1, 0), np.roll(points, -1, 0) - points
        found.append(points[before[:, 0] * after[:, 1] > before[:, 1] * after[:, 0]])
    return np.concatenate(found)


@kernel
def open_share(sides: Floats, x: float, y: float, to_x: float, to_y: float) -> float:
    """Return the share of a straight way that lies before the first side."""
    return clear_share(sides, (0, sides.shape[1]), x, y, to_x - x, to_y - y)


@kernel
def is_open(sides: Floats, x: float, y: float, to_x: float, to_y: float) -> bool:
    return is_clear(sides, (0, sides.shape[1]), x, y, to_x - x, to_y - y)


@kernel
def end_of(sides: Floats, x: float, y: float, run_x: float, run_y: float) -> tuple[float, float]:
    """Return where a straight run ends, which is just short of its length or of the first side."""
    share = 0.98 * open_share(sides, x, y, x + run_x, y + run_y)
    return x + share * run_x, y + share * run_y


@kernel
def _straight_distances(sides: Floats, corners: Floats) -> Floats:
    distances = np.empty((len(corners), len(corners)))
    for one in range(len(corners)):
        for other in range(one + 1):
            x, y = corners[one, 0], corners[one, 1]
            to_x, to_y = corners[other, 0], corners[other, 1]
            distance = length(to_x - x, to_y - y) if is_open(sides, x, y, to_x, to_y) else math.inf
            distances[one, other] = distances[other, one] = distance
    return distances


@kernel
def distances_to(roadmap: Roadmap, x: float, y: float) -> Floats:
    """Return the length of the shortest way from each corner to a point."""
    sides, corners, distances = roadmap
    remaining = np.empty(len(corners))
    for corner in range(len(corners)):
        remaining[corner] = math.inf
    for last in range(len(corners)):
        stretch = length(corners[last, 0] - x, corners[last, 1] - y)
        if is_open(sides, x, y, corners[last, 0], corners[last, 1]):
            for corner in range(len(corners)):
                remaining[corner] = min(remaining[corner], distances[last, corner] + stretch)
    return remaining


@kernel
def way(
    roadmap: Roadmap, remaining: Floats, x: float, y: float, to_x: float, to_y: float
) -> tuple[float, float, float]:
    """Return the length of the shortest way, which may be infinite, and the point to head for.

    `remaining` is what `distances_to` gives for the way's end.
    """
    sides, corners, _ = roadmap
    if is_open(sides, x, y, to_x, to_y):
        return length(to_x - x, to_y - y), to_x, to_y
    shortest, next_x, next_y = math.inf, to_x, to_y
    for corner in range(len(corners)):
        corner_x, corner_y = corners[corner, 0], corners[corner, 1]
        stretch = length(corner_x - x, corner_y - y)
        total = stretch + remaining[corner]
        if stretch > 0.0 and total < shortest and is_open(sides, x, y, corner_x, corner_y):
            shortest, next_x, next_y = total, corner_x, corner_y
    return shortest, next_x, next_y


@kernel
def shortest_way(
    roadmap: Roadmap, x: float, y: float, to_x: float, to_y: float
) -> tuple[float, float, float]:
    """Like `way`, for an end whose distances have not been worked out."""
    if is_open(roadmap.sides, x, y, to_x, to_y):
        return length(to_x - x, to_y - y), to_x, to_y
    return way(roadmap, distances_to(roadmap, to_x, to_y), x, y, to_x, to_y)


def route(roadmap: Roadmap, start: Point, end: Point) -> list[Point]:
    """Return the corners of the shortest way, with its two ends, for display."""
    corners = [start]
    while len(corners) == 1 or (corners[-1] != end and len(corners) <= len(roadmap.corners) + 1):
        corners.append(shortest_way(roadmap, *corners[-1], *end)[1:])
    return corners
