"""Make an arena of what was only inferred: mend outlines, place gates, and find the field."""

from collections.abc import Iterator, Sequence
from typing import Any

import shapely

from sheepdog_core.arena.shapes import merged
from sheepdog_core.errors import InputError
from sheepdog_core.loading.arena_files.features import IGNORE, Basis, Feature
from sheepdog_core.loading.arena_files.osm_tags import FIELD, width_in_metres
from sheepdog_core.scenario.arena_schema import polygon_of
from sheepdog_core.scenario.crowding import TOO_CROWDED, is_crowded
from sheepdog_core.scenario.schema import Scenario
from sheepdog_core.wording import counted, listed

GATE_WIDTH = 3.6  # m: a usual field gate, of 12 feet


def mended(features: Sequence[Feature], strict: bool, notes: list[str]) -> Iterator[Feature]:
    """Mend outlines that cross themselves. If `strict`, only those from OpenStreetMap."""
    labels = []
    for feature in features:
        shape, label = feature.geometry, feature.label
        if feature.kind != IGNORE and is_crowded(ring.coords for ring in shapely.get_rings(shape)):
            raise InputError(f'{label}: {TOO_CROWDED}')
        if feature.kind == IGNORE or shape.is_valid:
            yield feature
        elif strict and feature.basis is not Basis.TAGS:
            reason = shapely.is_valid_reason(shape)
            raise InputError(f'{label}: is not a valid {shape.geom_type}: {reason}')
        elif parts := list(merged(shapely.get_parts(shapely.make_valid(shape))).geoms):
            labels.append(label)
            is_single = feature.kind in ('boundary', 'goal')
            kept = [max(parts, key=lambda part: part.area)] if is_single else parts
            yield from map(feature.with_geometry, kept)
        else:
            yield feature.ignored('shape of no size')
    if labels:
        notes.append(f'mended the outline of {listed(labels)}, which crossed itself')


def with_gates_placed(
    features: Sequence[Feature], written: Scenario, notes: list[str]
) -> Iterator[Feature]:
    """Give an inferred gate a width, and move it on to the line that it is meant to open."""
    arena, unit = written.arena, written.units.length
    lines: list[Any] = [shapely.LineString(line) for line in (*arena.walls, *arena.fences)]
    lines += [polygon_of(pen).exterior for pen in arena.pens]
    for feature in features:
        if feature.kind in ('wall', 'fence', 'pen'):
            lines += list(shapely.get_rings(feature.geometry)) or [feature.geometry]
    barriers, assumed = shapely.GeometryCollection(lines), 0
    for feature in features:
        if feature.kind != 'gate' or feature.basis is Basis.STATED:
            yield feature
            continue
        shape = feature.geometry
        given = width_in_metres(feature) / (unit if feature.basis is Basis.TAGS else 1.0)
        width, middle = shape.length or given or GATE_WIDTH / unit, shape.centroid
        if not (lines and middle.distance(barriers) < 0.49 * width):
            yield feature.ignored('gate on no wall or fence')
            continue
        assumed += not (shape.length or given)
        if not shape.length:
            middle = shapely.get_point(shapely.shortest_line(barriers, middle), 0)
        yield feature._replace(geometry=middle, properties={**feature.properties, 'width': width})
    if assumed:
        notes.append(f'took {counted(assumed, "gate")} without a width to be {GATE_WIDTH} m wide')


def with_field(features: Sequence[Feature], has_boundary: bool) -> list[Feature]:
    """Make the fields the boundary, if they are one piece that holds the rest and has no exit."""
    fields = [feature for feature in features if feature.kind == FIELD]
    rest = [feature for feature in features if feature.kind != FIELD]
    ground = merged(feature.geometry for feature in fields).geoms
    if len(ground) == 1 and not has_boundary and all(each.kind != 'boundary' for each in rest):
        outline = shapely.Polygon(ground[0].exterior)
        kept = [each for each in rest if each.kind != IGNORE]
        gates = [feature for feature in rest if feature.kind == 'gate']
        margin = 1e-3 * outline.length
        inside = sum(outline.distance(each.geometry) < margin for each in kept)
        has_exit = any(outline.exterior.distance(gate.geometry) < margin for gate in gates)
        if 2 * inside >= len(kept) and not has_exit:
            field = fields[0] if len(fields) == 1 else Feature('the fields', outline, {})
            return [*rest, field._replace(geometry=outline, kind='boundary', basis=Basis.TAGS)]
    return [*rest, *(each.ignored(f'{each.reason} (open ground)') for each in fields)]
