"""Turn a GeoJSON file into arena keys, so that the resolved scenario needs no file beside it."""

import dataclasses
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from sheepdog_core.arena.degrees import ask_for_origin, could_be_degrees, in_metres
from sheepdog_core.errors import InputError, blamed_on, excerpt, suggest
from sheepdog_core.files.inputs import read_text
from sheepdog_core.scenario.arena_schema import Circle, Line
from sheepdog_core.scenario.crowding import TOO_CROWDED, is_crowded
from sheepdog_core.scenario.schema import Scenario
from sheepdog_core.settings.validation import MAX_MAGNITUDE

# The geometries that each kind of feature may have.
KINDS = {
    'boundary': ('Polygon',),
    'goal': ('Polygon', 'Point'),
    'obstacle': ('Polygon',),
    'pen': ('Polygon',),
    'rock': ('Point', 'Polygon'),
    'wall': ('LineString', 'Polygon'),
    'fence': ('LineString', 'Polygon'),
    'gate': ('Point', 'LineString'),
}
_DEFAULT_KINDS = {'Polygon': 'obstacle', 'LineString': 'wall', 'Point': 'rock'}
# No field is this many degrees across, and no arena is only this many length units across.
_DEGREE_SPAN = 0.5


def with_geojson(written: Scenario) -> Scenario:
    """Move the features of `arena.geojson` into a scenario that is still in its own units."""
    path = written.arena.geojson
    assert path is not None
    features = _read_features(path)
    corners = shapely.get_coordinates([geometry for _, geometry, _ in features])
    origin = written.arena.origin
    if origin and not could_be_degrees(corners):
        raise InputError(f'{path}: is not in longitude and latitude; remove arena.origin')
    span = np.ptp(corners, axis=0).max()
    if not origin and could_be_degrees(corners) and 0 < span < min(_DEGREE_SPAN, written.radius):
        raise InputError(f'{path}: {ask_for_origin(corners)}')
    found: dict[str, list[Any]] = {}
    for number, given, properties in features:
        geometry = given
        if origin:
            geometry = shapely.transform(
                given, lambda xy: in_metres(xy, origin) / written.units.length
            )
        with blamed_on(f'{path}: feature {number}'):
            for key, value in _keys_of(geometry, properties):
                found.setdefault(key, []).append(value)
    single = {key: found.pop(key) for key in ('boundary', 'area', 'position') if key in found}
    if any(len(values) > 1 for values in single.values()):
        raise InputError(f'{path}: has more than one boundary or goal; keep one')
    changes = {key: (*getattr(written.arena, key), *values) for key, values in found.items()}
    boundary = single.pop('boundary', [written.arena.boundary])[0]
    arena = dataclasses.replace(written.arena, geojson=None, boundary=boundary, **changes)  # type: ignore[arg-type]
    goal = dataclasses.replace(written.goal, **{key: values[0] for key, values in single.items()})
    return dataclasses.replace(written, arena=arena, goal=goal)


def _read_features(path: Path) -> list[tuple[int, BaseGeometry, dict[str, Any]]]:
    """Return the single points, lines and polygons, each with its feature's number from 1."""
    try:
        with blamed_on('arena.geojson'):
            data = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f'{path}: is not valid JSON: {error}') from None
    listed = data.get('features', [data]) if isinstance(data, dict) else data
    features = []
    for number, feature in enumerate(listed if isinstance(listed, list) else [], 1):
        try:
            properties = {
                name.strip().lower(): value
                for name, value in (feature.get('properties') or {}).items()
            }
            given = feature.get('geometry', feature)
            with np.errstate(invalid='ignore'):
                parts = shapely.get_parts(shapely.get_parts(given and shape(given)))
            if not np.all(np.abs(shapely.get_coordinates(parts)) < MAX_MAGNITUDE):
                raise ValueError('a coordinate is not finite')
        except Exception as error:  # noqa: BLE001  # Shapely raises many kinds for a wrong shape
            raise InputError(f'{path}: feature {number}: is not valid GeoJSON: {error}') from None
        features += [(number, shapely.force_2d(p), properties) for p in parts if not p.is_empty]
    if not features:
        raise InputError(f'{path}: holds no point, line or polygon')
    return features


def _keys_of(geometry: Any, properties: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    form = geometry.geom_type
    kind = str(properties.get('kind') or _DEFAULT_KINDS.get(form)).strip().lower()
    if kind not in KINDS:
        raise InputError(f'the kind {excerpt(kind)} is unknown; {suggest(kind, KINDS)}')
    if form not in KINDS[kind]:
        raise InputError(f'a {kind} must be a {" or a ".join(KINDS[kind])}, not a {form}')
    if form == 'Polygon' and is_crowded(ring.coords for ring in shapely.get_rings(geometry)):
        raise InputError(TOO_CROWDED)
    if not geometry.is_valid:
        raise InputError(f'is not a valid {form}: {shapely.is_valid_reason(geometry)}')
    if kind == 'goal':
        yield ('position', geometry.coords[0]) if form == 'Point' else ('area', _outline(geometry))
    elif form == 'Point':
        yield f'{kind}s', _circle(geometry, properties, 'radius' if kind == 'rock' else 'width')
    elif kind == 'gate':
        yield 'gates', (*geometry.centroid.coords[0], geometry.length)
    elif kind in ('wall', 'fence'):
        for line in shapely.get_rings(geometry) if form == 'Polygon' else [geometry]:
            yield f'{kind}s', tuple(line.coords)
    elif kind == 'pen':
        yield 'pens', _outline(geometry)
    elif kind == 'boundary':
        yield 'boundary', _outline(geometry)
        for hole in geometry.interiors:
            yield 'obstacles', tuple(hole.coords[:-1])
    else:
        for piece in _without_holes(geometry):
            yield 'obstacles', _outline(piece)


def _outline(polygon: shapely.Polygon) -> Line:
    return tuple((x, y) for x, y in polygon.exterior.coords[:-1])


def _circle(point: shapely.Point, properties: dict[str, Any], name: str) -> Circle:
    try:
        size = float(properties[name])
    except (KeyError, TypeError, ValueError, OverflowError):
        size = 0.0
    if not 0.0 < size < MAX_MAGNITUDE:
        raise InputError(f"this point needs a property '{name}' above 0")
    return point.x, point.y, size


def _without_holes(polygon: shapely.Polygon) -> Iterator[shapely.Polygon]:
    """Cut a polygon into upright strips through its holes."""
    west, south, east, north = polygon.bounds
    cuts = [west, *sorted({hole.centroid.x for hole in polygon.interiors}), east]
    for left, right in itertools.pairwise(cuts):
        pieces = shapely.get_parts(polygon.intersection(shapely.box(left, south, right, north)))
        yield from (piece for piece in pieces if piece.area > 0.0)
