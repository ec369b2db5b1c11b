"""The scenario's keys for the arena: what stands in the way, and the shape of the ground."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from sheepdog_core.settings import LENGTH, Point, SettingError, setting

if TYPE_CHECKING:
    from shapely import Polygon

MAX_CORNERS = 50_000

# The corners of a polygon in order, or two opposite corners of a rectangle.
Outline: TypeAlias = tuple[Point, ...]
Line: TypeAlias = tuple[Point, ...]
Circle: TypeAlias = tuple[float, float, float]
Kind: TypeAlias = Literal[
    'boundary', 'goal', 'obstacle', 'pen', 'rock', 'wall', 'fence', 'gate', 'ignore'
]


class FileShape(NamedTuple):
    """What was made of one shape in a file."""

    label: str
    name: str
    kind: str
    is_default: bool  # nothing told its kind
    geometry: Any  # in the scenario's unit


def polygon_of(outline: Outline) -> 'Polygon':
    import shapely  # slow to load, and many scenarios have no shapes

    if len(outline) == 2:
        (west, east), (south, north) = map(sorted, zip(*outline, strict=True))
        return shapely.box(west, south, east, north)
    return shapely.Polygon(outline)


def check_outline(key: str, outline: Outline) -> None:
    """Refuse corners that make no simple polygon."""
    import shapely

    from sheepdog_core.scenario.crowding import TOO_CROWDED, is_crowded

    if len(outline) == 2 and outline[0][0] != outline[1][0] and outline[0][1] != outline[1][1]:
        return
    if len(set(outline)) < 3 or shapely.LineString(outline).convex_hull.area == 0.0:
        raise SettingError(
            key, 'encloses no area; give three corners or more, or two opposite ones of a rectangle'
        )
    if is_crowded([outline]):
        raise SettingError(key, TOO_CROWDED)
    reason = shapely.is_valid_reason(shapely.Polygon(outline))
    if reason != 'Valid Geometry':
        place = reason.partition('[')[2].rstrip(']').replace(' ', ', ')
        raise SettingError(
            key, f'crosses itself at [{place}]; list the corners in order round the outline'
        )


@dataclass(frozen=True)
class Hills:
    height: float = setting(0.0, 'From the lowest ground to the highest', LENGTH, minimum=0)
    width: float = setting(6000.0, 'Typical distance from one top to the next', LENGTH, above=0)
    seed: int | None = setting(
        None, "The seed of the hills; null takes the run's seed", minimum=0, maximum=2**53
    )


@dataclass(frozen=True)
class Ground:
    file: Path | None = setting(None, 'A height map: PNG, GeoTIFF or Esri ASCII grid')
    extent: tuple[Point, Point] | None = setting(
        None, "Opposite corners of the map; by default the file's own, or the boundary's", LENGTH
    )
    relief: float | None = setting(None, 'Height of white above black in a PNG', LENGTH, above=0)
    hills: Hills = setting(Hills(), 'Generated ground, instead of a file')
    cliff_slope: float = setting(
        1.0, 'Slope (rise per distance) above which nobody can pass', above=0
    )
    slowing: float = setting(
        3.5, 'Speed on a climb is multiplied by exp(-slowing × slope)', minimum=0, maximum=100
    )
    eye_height: float = setting(
        60.0, 'How high above the ground a body sees, and is seen', LENGTH, above=0
    )

    @property
    def is_flat(self) -> bool:
        return self.file is None and self.hills.height == 0.0

    def check(self) -> None:
        if self.file and self.hills.height:
            raise SettingError(
                'file', 'cannot be used together with generated hills; set hills.height to 0'
            )
        if self.extent:
            check_outline('extent', self.extent)


@dataclass(frozen=True)
class Arena:
    boundary: Outline | None = setting(
        None, 'The outer fence: a polygon, or two opposite corners of a rectangle', LENGTH
    )
    obstacles: tuple[Outline, ...] = setting((), 'Polygons that block the way and the view', LENGTH)
    rocks: tuple[Circle, ...] = setting((), 'Round obstacles, each [x, y, radius]', LENGTH)
    walls: tuple[Line, ...] = setting((), 'Lines that block the way and the view', LENGTH)
    fences: tuple[Line, ...] = setting((), 'Lines that block the way, but not the view', LENGTH)
    pens: tuple[Outline, ...] = setting((), 'Polygons with a fence all round', LENGTH)
    gates: tuple[Circle, ...] = setting(
        (), 'Openings in walls, fences and pens, each [x, y, width]', LENGTH
    )
    thickness: float = setting(10.0, 'Thickness of walls and fences', LENGTH, above=0)
    geojson: Path | None = setting(None, 'A second name for file')
    origin: Point | None = setting(
        None, 'Longitude and latitude of [0, 0], for files that have a place on the earth'
    )
    ground: Ground = setting(Ground(), 'The height of the ground')
    file: Path | None = setting(
        None, 'A vector file whose shapes are added to these, such as GeoJSON, KML or a GeoPackage'
    )
    kinds: tuple[tuple[str, Kind], ...] = setting(
        (), 'What shapes of that file are, each [name, kind]; the first match wins'
    )
    map: Path | None = setting(None, "A Nav2 map's YAML file, which gives boundary and obstacles")
    # For messages and for the preview. A scenario that was rebuilt from its document has none.
    file_shapes: tuple[FileShape, ...] = field(default=(), repr=False, compare=False)

    @property
    def is_open(self) -> bool:
        """Whether this is an endless, empty plane, as in the paper."""
        things = (self.boundary, self.obstacles, self.rocks, self.walls, self.fences, self.pens)
        return not any(things) and self.ground.is_flat

    def check_crowding(self, radius: float) -> None:
        """Refuse shapes whose margins, for a body and for a wall, would take gigabytes to draw."""
        if self.is_open:
            return
        from sheepdog_core.scenario.crowding import TOO_CROWDED, is_crowded

        kinds = {key: getattr(self, key) for key in ('obstacles', 'walls', 'fences', 'pens')}
        kinds['boundary'] = [self.boundary] if self.boundary else []
        lines = [line for each in kinds.values() for line in each]
        has_lines = self.walls or self.fences or self.pens
        for margin in (radius, self.thickness / 2.0) if has_lines else (radius,):
            if is_crowded(lines, margin):
                key = max(kinds, key=lambda key: sum(map(len, kinds[key])))
                raise SettingError(f'arena.{key}', TOO_CROWDED)

    def check(self) -> None:
        shapes = (self.boundary or (), *self.obstacles, *self.walls, *self.fences, *self.pens)
        if sum(map(len, shapes)) + 16 * len(self.rocks) > MAX_CORNERS:
            raise SettingError('', f'has more than the limit of {MAX_CORNERS:,} corners')
        if self.boundary is not None:
            check_outline('boundary', self.boundary)
        for key in ('obstacles', 'pens'):
            for index, outline in enumerate(getattr(self, key)):
                check_outline(f'{key}.{index}', outline)
        for key in ('walls', 'fences'):
            for index, line in enumerate(getattr(self, key)):
                if len(set(line)) < 2:
                    raise SettingError(f'{key}.{index}', 'needs two different points or more')
        for key, size in (('rocks', 'radius'), ('gates', 'width')):
            for index, circle in enumerate(getattr(self, key)):
                if circle[2] <= 0.0:
                    raise SettingError(f'{key}.{index}', f'its {size} must be above 0')
        if self.origin and not (abs(self.origin[0]) <= 180.0 and abs(self.origin[1]) <= 85.0):
            raise SettingError('origin', 'expected [longitude, latitude], within ±180 and ±85')
