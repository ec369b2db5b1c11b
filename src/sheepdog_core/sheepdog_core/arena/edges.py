"""The sides of the arena's polygons, indexed so that one look-up gives all those near a point."""

import functools
import math
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from sheepdog_core.arena.shapes import segments_of
from sheepdog_core.arrays import Floats, Integers
from sheepdog_core.kernels import kernel

_MOST_CELLS_ACROSS = 256
_MOST_LISTED = 4_000_000  # sides in all the cells together, about 300 MB while they are sorted
_CORNER = 1e-12


class Edges(NamedTuple):
    """Cell `c` lists `sides[:, starts[c] : starts[c + 1]]`: all within reach of any point in it."""

    sides: Floats  # a column for each: x, y, run along x, run along y
    starts: Integers
    x: float
    y: float
    cells_per_metre: float
    columns: int
    rows: int


def sides_of(*areas: BaseGeometry | None) -> Floats:
    """Return the sides of some polygons, laid out like `Edges.sides`."""
    sides = segments_of(*areas)
    sides[:, 2:] -= sides[:, :2]
    return np.ascontiguousarray(sides.T)


@functools.lru_cache(maxsize=8)
def index_edges(reach: float, *areas: BaseGeometry | None, is_small: bool = False) -> Edges | None:
    """Index the sides of some polygons, or return None if they have none.

    An index that `is_small` lists more sides that are out of reach, but stays in the cache.
    """
    sides = sides_of(*areas)
    if sides.size == 0:
        return None
    corners = segments_of(*areas).reshape(-1, 2)
    extent = np.ptp(corners, axis=0)
    if reach >= extent.max():
        return Edges(sides, np.array([0, sides.shape[1]]), 0.0, 0.0, 0.0, 1, 1)
    # A point beyond the cells is out of reach of every side, so the nearest cell will do for it.
    origin = corners.min(axis=0) - reach
    across = min(12.0 * math.sqrt(sides.shape[1]) if is_small else math.inf, _MOST_CELLS_ACROSS)
    cell = max(reach / 2.0, (extent.max() + 2.0 * reach) / across)
    while _listed(sides, reach, cell) > max(_MOST_LISTED, 4 * sides.shape[1]):
        cell *= 2.0
    columns, rows = (int(cells) + 1 for cells in (extent + 2.0 * reach) / cell)
    row, column = np.divmod(np.arange(rows * columns), columns)
    middles = shapely.points(origin + cell * (np.column_stack([column, row]) + 0.5))
    tree = shapely.STRtree(np.asarray(shapely.linestrings(corners.reshape(-1, 2, 2))))
    cells, near = tree.query(middles, 'dwithin', reach + cell * math.sqrt(0.501))
    starts = np.searchsorted(cells, np.arange(rows * columns + 1))
    listed = np.ascontiguousarray(sides[:, near[np.lexsort((near, cells))]])
    return Edges(listed, starts, origin[0], origin[1], 1.0 / cell, columns, rows)


def _listed(sides: Floats, reach: float, cell: float) -> float:
    """Estimate how many cells list each side, in sum. Long sides pass through many."""
    width = 2.0 * reach / cell + math.sqrt(2.0)
    return float(np.sum((np.hypot(sides[2], sides[3]) / cell + width) * width))


@kernel
def sides_near(edges: Edges, x: float, y: float) -> tuple[int, int]:
    """Return the first and the end of the sides that may be in reach of a point."""
    column, row = (x - edges.x) * edges.cells_per_metre, (y - edges.y) * edges.cells_per_metre
    cell = int(min(column, edges.columns - 1)) if column > 0.0 else 0
    cell += edges.columns * (int(min(row, edges.rows - 1)) if row > 0.0 else 0)
    return edges.starts[cell], edges.starts[cell + 1]


@kernel
def towards_side(sides: Floats, side: int, x: float, y: float) -> tuple[float, float]:
    """Return the vector from a point to the nearest point of a side."""
    start_x, start_y = sides[0, side] - x, sides[1, side] - y
    run_x, run_y = sides[2, side], sides[3, side]
    along = -(start_x * run_x + start_y * run_y) / (run_x * run_x + run_y * run_y)
    along = min(max(along, 0.0), 1.0)
    return start_x + along * run_x, start_y + along * run_y


@kernel
def crosses(
    start_x: float, start_y: float, run_x: float, run_y: float, ray_x: float, ray_y: float
) -> bool:
    """Tell whether a side crosses a ray from the origin. Having no branch, it vectorises."""
    before, turn = start_x * ray_y - start_y * ray_x, ray_x * run_y - ray_y * run_x
    along = start_x * run_y - start_y * run_x
    # A ray through a corner must meet one of its sides, however the products round.
    straddles = before * (before - turn) <= _CORNER * turn * turn
    return straddles & (along * turn >= 0.0) & (abs(along) < abs(turn))


@kernel
def is_clear(
    sides: Floats, near: tuple[int, int], x: float, y: float, ray_x: float, ray_y: float
) -> bool:
    """Tell whether a ray from (x, y) crosses none of the `near` sides."""
    crossings = 0
    for side in range(np.uint64(near[0]), np.uint64(near[1])):
        start_x, start_y = sides[0, side] - x, sides[1, side] - y
        crossings += crosses(start_x, start_y, sides[2, side], sides[3, side], ray_x, ray_y)
    return crossings == 0


@kernel
def clear_share(
    sides: Floats, near: tuple[int, int], x: float, y: float, ray_x: float, ray_y: float
) -> float:
    """Return the share of a ray from (x, y) that lies before the first of the `near` sides."""
    clear = 1.0
    for side in range(near[0], near[1]):
        start_x, start_y = sides[0, side] - x, sides[1, side] - y
        run_x, run_y = sides[2, side], sides[3, side]
        if crosses(start_x, start_y, run_x, run_y, ray_x, ray_y):
            clear = min(
                clear, (start_x * run_y - start_y * run_x) / (ray_x * run_y - ray_y * run_x)
            )
    return clear
