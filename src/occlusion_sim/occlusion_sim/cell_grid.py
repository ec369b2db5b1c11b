"""Exact neighbour finding in a grid of square cells, at a cost that grows only with the herd.

Cells are hashed, row after row, into a table with about two places for each body. So a sheep far
from the herd costs nothing. Cells that share a place only add candidates, which are too far away.
"""

import math
from typing import NamedTuple

import numpy as np

from sheepdog_core.arrays import Floats, Integers, Records
from sheepdog_core.kernels import accessor, kernel, lean_kernel
from sheepdog_core.kernels.lanes import LANES, Words, count_of, load, numbered, pack, repeated

# Cells are a little wider than the reach, so that rounding cannot put a neighbour two cells away.
_SLACK = 1.001
_LAST_CELL = 2.0**38


class Places(NamedTuple):
    """A list of bodies, with their positions or their offsets from somebody."""

    x: Floats
    y: Floats
    body: Words


@accessor
def make_places(capacity: int) -> Places:
    size = capacity + LANES
    return Places(np.empty(size), np.empty(size), np.empty(size, np.uint32))


class CellGrid(NamedTuple):
    slots: Places  # the bodies, sorted by their cell's place in the table
    starts: Integers  # the first slot of each place, running on for three places past the end
    cells_per_metre: float
    row: int  # places from one row of cells to the next


@kernel
def _cell(coordinate: float, cells_per_metre: float) -> int:
    cell = coordinate * cells_per_metre
    return math.floor(min(cell, _LAST_CELL) if cell > -_LAST_CELL else -_LAST_CELL)


@accessor
def empty_grid(bodies: int, reach: float) -> CellGrid:
    """Make a grid for searches that go no farther than `reach`."""
    size = 16
    while size < 2 * bodies:
        size *= 2
    starts, row = np.empty(size + 3, np.int64), int(math.sqrt(size)) | 1
    return CellGrid(make_places(bodies), starts, 1.0 / (reach * _SLACK), row)


@lean_kernel
def fill_grid(grid: CellGrid, bodies: Records) -> None:
    (xs, ys, body_in), starts, _, _ = grid
    size, total = len(starts) - 3, 0
    for place in range(size):
        starts[place] = 0
    for body in range(len(bodies)):
        starts[_place(grid, bodies[body].x, bodies[body].y) & (size - 1)] += 1
    for place in range(size):
        starts[place] = total = total + starts[place]
    for body in range(len(bodies) - 1, -1, -1):
        x, y = bodies[body].x, bodies[body].y
        place = _place(grid, x, y) & (size - 1)
        slot = starts[place] = starts[place] - 1
        xs[slot], ys[slot], body_in[slot] = x, y, body
    for place in range(3):
        starts[size + place] = len(bodies) + starts[place]


@lean_kernel
def _place(grid: CellGrid, x: float, y: float) -> int:
    return _cell(x, grid.cells_per_metre) + _cell(y, grid.cells_per_metre) * grid.row


@lean_kernel
def find_near(grid: CellGrid, body: int, x: float, y: float, reach: float, found: Places) -> int:
    """List the others within `reach` of a body at (x, y), with their offsets. Return how many."""
    slots, starts, _, row = grid
    count, bodies, middle = 0, len(slots.x) - LANES, _place(grid, x, y)
    for rows in range(-1, 2):
        place = (middle + rows * row - 1) & (len(starts) - 4)
        first, end = starts[place], starts[place + 3]
        while first < end:
            count = add_near(slots, first, min(end, bodies), body, x, y, reach, found, count)
            first, end = 0, end - bodies  # The end of the table runs on into its start.
    return count


@lean_kernel
def add_near(
    among: Places,
    first: int,
    end: int,
    body: int,
    x: float,
    y: float,
    reach: float,
    found: Places,
    count: int,
) -> int:
    """Do as `find_near` among a part of a list, after the `count` that are found already."""
    (xs, ys, bodies), (found_x, found_y, found_body) = among, found
    while first < end:
        to_x, to_y = load(xs, first) - repeated(x), load(ys, first) - repeated(y)
        others, is_near = load(bodies, first), to_x * to_x + to_y * to_y <= repeated(reach * reach)
        chosen = is_near & (others != repeated(body)) & (numbered(first) < repeated(end))
        pack(found_x, count, to_x, chosen)
        pack(found_y, count, to_y, chosen)
        pack(found_body, count, others, chosen)
        first, count = first + LANES, count + count_of(chosen)
    return count
