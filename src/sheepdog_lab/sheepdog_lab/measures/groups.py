"""How many groups a herd is in: sheep belong together if a chain of short gaps joins them.

Sheep are hashed into square cells so small that all in a cell belong together. Cells are then
joined by union-find, so the cost grows with the number of sheep and not with its square.
"""

import math
from typing import NamedTuple

import numpy as np

from sheepdog_core.arrays import Floats, Integers
from sheepdog_core.kernels import lean_kernel

# Half of the cells that can hold a sheep within the gap; symmetry covers the other half. The
# cells that touch come first, since they usually make the others unnecessary.
_TOUCHING = ((1, 0), (0, 1), (1, 1), (1, -1))
_BEYOND = ((2, 0), (0, 2), (2, 1), (2, -1), (1, 2), (1, -2), (2, 2), (2, -2))
_OFFSETS = np.array(_TOUCHING + _BEYOND)
_FARTHEST_CELL = 2.0**30


class _HashedCells(NamedTuple):
    table: Integers  # by hash: a cell, or -1
    places: Integers  # by cell: its column and row
    boxes: Floats  # by cell: the least x and y of its sheep, then the greatest
    first: Integers  # by cell: one of its sheep
    following: Integers  # by sheep: the next in its cell, or -1
    parents: Integers  # by cell: another of its group, or itself


def count_groups(sheep: Floats, gap: float) -> Integers:
    """Return the number of groups in each frame of (frames, sheep, 2). NaN is left out."""
    return _grouped(sheep, gap)[0]


def label_groups(positions: Floats, gap: float) -> Integers:
    """Return a number for each sheep, which those of one group share. NaN gets -1."""
    return _grouped(positions[None], gap)[1]


def _grouped(sheep: Floats, gap: float) -> tuple[Integers, Integers]:
    count = sheep.shape[1]
    table, places = np.empty(4 << count.bit_length(), np.int64), np.empty((count, 2), np.int64)
    grid = _HashedCells(table, places, np.empty((count, 4)), *np.empty((3, count), np.int64))
    groups, labels = np.empty(len(sheep), np.int64), np.full(count, -1)
    _group(grid, sheep, gap, groups, labels)
    return groups, labels


@lean_kernel
def _group(
    grid: _HashedCells, sheep: Floats, gap: float, groups: Integers, labels: Integers
) -> None:
    """Count the groups of each frame, and label the sheep of the last."""
    cells = 0
    for frame in range(len(sheep)):
        cells = _fill(grid, sheep[frame], gap / math.sqrt(2.0))
        groups[frame] = _join(grid, cells, sheep[frame], gap)
    for cell in range(cells):
        member = grid.first[cell]
        while member >= 0:
            labels[member], member = _root(grid.parents, cell), grid.following[member]


@lean_kernel
def _slot(table: Integers, places: Integers, column: int, row: int) -> int:
    """Return where in the table a cell is, or would go."""
    mask = len(table) - 1
    slot = ((column * 0x9E3779B1 + row * 0x7FEB352D) >> 11) & mask
    while table[slot] >= 0 and (places[table[slot], 0] != column or places[table[slot], 1] != row):
        slot = (slot + 1) & mask
    return slot


@lean_kernel
def _fill(grid: _HashedCells, positions: Floats, side: float) -> int:
    """Sort the sheep into cells, and return the number of those."""
    table, places, boxes, first, following, parents = grid
    for slot in range(len(table)):
        table[slot] = -1
    cells = 0
    for sheep in range(len(positions)):
        x, y = positions[sheep, 0], positions[sheep, 1]
        if math.isnan(x + y):
            continue
        column = math.floor(min(max(x / side, -_FARTHEST_CELL), _FARTHEST_CELL))
        row = math.floor(min(max(y / side, -_FARTHEST_CELL), _FARTHEST_CELL))
        slot = _slot(table, places, column, row)
        if table[slot] < 0:
            table[slot] = parents[cells] = cells
            places[cells, 0], places[cells, 1], first[cells] = column, row, -1
            boxes[cells, 0], boxes[cells, 1], boxes[cells, 2], boxes[cells, 3] = x, y, x, y
            cells += 1
        cell = table[slot]
        following[sheep], first[cell] = first[cell], sheep
        boxes[cell, 0], boxes[cell, 1] = min(boxes[cell, 0], x), min(boxes[cell, 1], y)
        boxes[cell, 2], boxes[cell, 3] = max(boxes[cell, 2], x), max(boxes[cell, 3], y)
    return cells


@lean_kernel
def _join(grid: _HashedCells, cells: int, positions: Floats, gap: float) -> int:
    """Join the cells that have sheep within the gap, and return the number of groups left."""
    table, places, parents = grid.table, grid.places, grid.parents
    groups = cells
    for offset in range(len(_OFFSETS)):
        if groups <= 1:
            break
        for cell in range(cells):
            column = places[cell, 0] + _OFFSETS[offset, 0]
            row = places[cell, 1] + _OFFSETS[offset, 1]
            other = table[_slot(table, places, column, row)]
            if other >= 0:
                root, other_root = _root(parents, cell), _root(parents, other)
                if root != other_root and _within_gap(grid, cell, other, positions, gap):
                    parents[root] = other_root
                    groups -= 1
    return groups


@lean_kernel
def _root(parents: Integers, cell: int) -> int:
    while parents[cell] != cell:
        parents[cell] = parents[parents[cell]]
        cell = parents[cell]
    return cell


@lean_kernel
def _within_gap(grid: _HashedCells, cell: int, other: int, positions: Floats, gap: float) -> bool:
    boxes, following = grid.boxes, grid.following
    sheep = grid.first[cell]
    while sheep >= 0:
        x, y = positions[sheep, 0], positions[sheep, 1]
        # The box avoids comparing every pair in two dense cells that are just too far apart.
        beside = x - min(max(x, boxes[other, 0]), boxes[other, 2])
        above = y - min(max(y, boxes[other, 1]), boxes[other, 3])
        neighbour = grid.first[other] if beside * beside + above * above <= gap * gap else -1
        while neighbour >= 0:
            to_x, to_y = positions[neighbour, 0] - x, positions[neighbour, 1] - y
            if to_x * to_x + to_y * to_y <= gap * gap:
                return True
            neighbour = following[neighbour]
        sheep = following[sheep]
    return False
