"""The height of the ground: a grid, read between its points by bilinear interpolation."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
import shapely

from sheepdog_core.arena.shapes import merged
from sheepdog_core.arrays import Floats
from sheepdog_core.errors import InputError
from sheepdog_core.geometry import unit
from sheepdog_core.kernels import kernel

# The least x and y, then the greatest.
Bounds: TypeAlias = tuple[float, float, float, float]

_HILL_WAVES = 24
_HILL_POINTS_PER_WIDTH = 24
_MOST_HILL_POINTS = 1024
_MOST_CLIFF_EDGES = 200_000


class HeightMap(NamedTuple):
    """`heights[row, column]` lies at (x + column × dx, y + row × dy). Its edges go on for ever."""

    heights: Floats
    x: float
    y: float
    dx: float
    dy: float

    @property
    def axes(self) -> tuple[Floats, Floats]:
        """The x of each column, and the y of each row."""
        rows, columns = self.heights.shape
        return self.x + self.dx * np.arange(columns), self.y + self.dy * np.arange(rows)

    @property
    def bounds(self) -> Bounds:
        x, y = self.axes
        return self.x, self.y, float(x[-1]), float(y[-1])


@kernel
def _between(place: float, points: int) -> tuple[np.uint64, np.uint64, float]:
    """Return the grid points on both sides of a place, and how far it lies towards the second."""
    place = min(place, points - 1.0) if place > 0.0 else 0.0
    before = min(int(place), points - 2)
    return np.uint64(before), np.uint64(before + 1), place - before


@kernel
def height_at(heights: Floats, column: float, row: float) -> float:
    """Return the height at a place that is given in columns and rows of the grid."""
    west, east, right = _between(column, heights.shape[1])
    south, north, up = _between(row, heights.shape[0])
    below = heights[south, west] + right * (heights[south, east] - heights[south, west])
    above = heights[north, west] + right * (heights[north, east] - heights[north, west])
    return float(below + up * (above - below))


@kernel
def slope_at(ground: HeightMap, x: float, y: float) -> tuple[float, float]:
    """Return the rise per metre along x and along y."""
    heights, origin_x, origin_y, dx, dy = ground
    column, row = (x - origin_x) / dx, (y - origin_y) / dy
    west, east, right = _between(column, heights.shape[1])
    south, north, up = _between(row, heights.shape[0])
    rise_x = heights[south, east] - heights[south, west]
    rise_y = heights[north, west] - heights[south, west]
    twist = heights[north, east] - heights[north, west] - rise_x
    on_x = (column >= 0.0) & (column <= heights.shape[1] - 1)
    on_y = (row >= 0.0) & (row <= heights.shape[0] - 1)
    return on_x * (rise_x + up * twist) / dx, on_y * (rise_y + right * twist) / dy


@kernel
def speed_factor(slope_x: float, slope_y: float, vx: float, vy: float, slowing: float) -> float:
    """Return the share of its speed that a body keeps. Downhill, a third of the slope counts."""
    along_x, along_y = unit(vx, vy)
    rise = slope_x * along_x + slope_y * along_y
    return math.exp(-slowing * max(rise, -rise / 3.0))


def generated_hills(bounds: Bounds, height: float, width: float, seed: int) -> HeightMap:
    """Sum plane waves of random direction and phase, the shorter ones lower."""
    west, south, east, north = bounds
    x, y = (
        np.linspace(low, high, _hill_points((high - low) / width))
        for low, high in ((west, east), (south, north))
    )
    # Unlike a Generator's methods, the raw stream is the same in every NumPy.
    draws = (np.random.PCG64(seed).random_raw((_HILL_WAVES, 3)) >> np.uint64(11)) * 2.0**-53
    heights = np.zeros((len(y), len(x)))
    for size, bearing, phase in draws:
        wavelength = width * 2.0 ** (0.5 - 2.0 * size)
        along = np.cos(np.pi * bearing) * x + np.sin(np.pi * bearing) * y[:, None]
        heights += wavelength**2 * np.sin(2.0 * np.pi * (along / wavelength + phase))
    heights -= heights.min()
    heights *= height / (heights.max() or 1.0)
    return HeightMap(heights, west, south, float(x[1] - x[0]), float(y[1] - y[0]))


def _hill_points(widths: float) -> int:
    return int(min(widths * _HILL_POINTS_PER_WIDTH, _MOST_HILL_POINTS)) + 2


def cliffs_of(ground: HeightMap, slope: float) -> shapely.MultiPolygon:
    """Outline the ground that is steeper than `slope`."""
    rise_x, rise_y = np.diff(ground.heights, axis=1), np.diff(ground.heights, axis=0)
    steepness = np.hypot(
        (rise_x[1:] + rise_x[:-1]) / (2.0 * ground.dx),
        (rise_y[:, 1:] + rise_y[:, :-1]) / (2.0 * ground.dy),
    )
    steep = steepness > slope
    if not steep.any():
        return shapely.MultiPolygon()
    if np.diff(steep, axis=0).sum() + np.diff(steep, axis=1).sum() > _MOST_CLIFF_EDGES:
        raise InputError(
            f'arena.ground: its cliffs have more than the limit of {_MOST_CLIFF_EDGES:,} edges; '
            'smooth or crop the map, or raise cliff_slope'
        )
    from contourpy import contour_generator

    # Steepness belongs to the middles of the cells. Padding carries a cliff to the map's edge.
    x, y = (np.concatenate([a[:1], (a[1:] + a[:-1]) / 2.0, a[-1:]]) for a in ground.axes)
    steepness = np.pad(np.minimum(steepness, 2.0 * slope), 1, 'edge')
    contours = contour_generator(x, y, steepness, fill_type='OuterOffset')
    rings = (
        np.split(np.asarray(points), np.asarray(offsets)[1:-1])
        for points, offsets in zip(*contours.filled(slope, 3.0 * slope), strict=True)
    )
    cliffs = merged(shapely.Polygon(outer, holes).buffer(0) for outer, *holes in rings)
    return merged([cliffs.simplify(min(ground.dx, ground.dy) / 8.0)])
