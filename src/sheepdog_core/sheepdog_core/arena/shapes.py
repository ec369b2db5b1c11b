"""From a scenario's lists of points to Shapely's geometry, and on to arrays."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sheepdog_core.arrays import Floats
from sheepdog_core.scenario.arena_schema import Outline, polygon_of
from sheepdog_core.settings import Point

# Shapely's time for many shapes at once grows faster than their number, so more go group by group.
MANY_SHAPES = 250


def point_in(outline: Outline, preferred: Point) -> Point:
    """Return `preferred` if it lies in a polygon, or else a point in the polygon's middle."""
    polygon = polygon_of(outline)
    points = (shapely.Point(preferred), polygon.centroid, polygon.representative_point())
    return next((point.x, point.y) for point in points if polygon.intersects(point))


def merged(shapes: Iterable[BaseGeometry]) -> shapely.MultiPolygon:
    """Return the union of some areas."""
    shapes = list(shapes)
    if len(pieces := shapely.get_parts(shapes)) > MANY_SHAPES:
        shapes = _unions_by_group(pieces)
    else:
        shapes = [shapely.union_all(shapes)]
    parts = shapely.get_parts(shapes)
    return shapely.MultiPolygon([part for part in parts if isinstance(part, shapely.Polygon)])


def _unions_by_group(pieces: Any) -> list[BaseGeometry]:
    from scipy.sparse import coo_array, csgraph  # slow to load

    pairs = shapely.STRtree(pieces).query(pieces, 'intersects')
    touching = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (len(pieces), len(pieces)))
    _, group = csgraph.connected_components(touching, directed=False)
    order = np.argsort(group, kind='stable')
    groups = np.split(pieces[order], np.flatnonzero(np.diff(group[order])) + 1)
    return [each[0] if len(each) == 1 else shapely.union_all(each) for each in groups]


def grown(area: shapely.MultiPolygon, distance: float, **style: Any) -> BaseGeometry:
    """Return an area with a margin. The options are those of Shapely's `buffer`."""
    if len(area.geoms) <= MANY_SHAPES:
        return area.buffer(distance, **style)
    return merged(shapely.buffer(shapely.get_parts(area), distance, **style))


def segments_of(*areas: BaseGeometry | None) -> Floats:
    """Return the sides of some polygons and of their holes, as rows of (x1, y1, x2, y2)."""
    rings = shapely.get_rings(shapely.get_parts(np.array(areas, dtype=object)))
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    sides = np.hstack([corners[:-1], corners[1:]])[ring[:-1] == ring[1:]]
    return np.ascontiguousarray(sides[np.any(sides[:, :2] != sides[:, 2:], axis=1)])
