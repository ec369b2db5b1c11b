"""Blind zones: which discs an observer sees past the union of the shadows of nearer ones.

A disc of radius R at distance d covers the bearings within asin(min(1, R / d)) of its own. One that
coincides with the observer lies at bearing 0. Discs at the same distance do not hide each other.

A bearing is a 32-bit integer that grows with the angle, so a full turn wraps round by itself and no
trigonometry is needed. That resolves 2 nrad, and shadows that just touch leave no gap of rounding
error. The scan goes once round the horizon, from one change of the nearest disc to the next. Each
move is two loops without branches, over sixteen discs at a time, and nothing is sorted.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy import uint32

from sheepdog_core.arrays import Floats
from sheepdog_core.kernels import kernel, lean_kernel
from sheepdog_core.kernels.lanes import LANES, Words, load, lowest, minimum, repeated, store, where

TURN = 2**32
NOTHING = uint32(TURN - 1)
SECTORS = 32  # into which a crowd's horizon is cut, each of which adds a stretch
# Adding this leaves a float's rounded value in the low bits of its mantissa.
_ROUNDER = 1.5 * 2.0**52


class View(NamedTuple):
    """Working space for one observer. Fill in `x` and `y`, relative to it, before a scan."""

    x: Floats
    y: Floats
    body: Words
    start: Words  # a disc's clockwise edge
    span: Words  # from there to its other edge, which it includes
    depth: Words  # ordered like its distance
    visible: Words
    # The skyline: the last bearing of each stretch of the horizon, and the depth seen there.
    stretch_last: Words
    stretch_depth: Words


@kernel
def make_view(capacity: int) -> View:
    size = 2 * (capacity + LANES) + SECTORS  # `check_discs` copies some to behind the others
    xy, words = np.empty((2, size)), np.empty((7, size), uint32)
    return View(xy[0], xy[1], words[0], words[1], words[2], words[3], words[4], words[5], words[6])


@kernel
def padded(count: int) -> int:
    """Round a number of discs up to whole vectors, for which a view has room.

    Loops run over so many, so that no scalar remainder is left.
    """
    return (count + LANES - 1) // LANES * LANES


@kernel
def _bearing(x: float, y: float) -> uint32:
    quarters = y / (abs(x) + abs(y))
    quarters = quarters if x >= 0.0 else 2.0 - quarters
    return uint32(np.float64(quarters * (TURN / 4) + _ROUNDER).view(np.uint64))


@kernel
def _shadow(x: float, y: float, radius: float) -> tuple[uint32, uint32, uint32]:
    """Return the start, span and depth of a disc."""
    square = x * x + y * y
    x = x if square > 0.0 else radius
    tangent = math.sqrt(max(square - radius * radius, 0.0))
    start = _bearing(x * tangent + y * radius, y * tangent - x * radius)
    end = _bearing(x * tangent - y * radius, y * tangent + x * radius)
    # The bits of positive floats are ordered like the floats.
    return start, uint32(end - start), np.float32(square).view(uint32)


@lean_kernel
def cast_shadows(view: View, count: int, radius: float) -> int:
    """Return the number of discs once they are padded with copies of the first."""
    x, y, _, start, span, depth, visible, _, _ = view
    lanes = padded(count)
    for disc in range(count, lanes):
        x[disc], y[disc] = x[0], y[0]
    for disc in range(lanes):
        start[disc], span[disc], depth[disc] = _shadow(x[disc], y[disc], radius)
        visible[disc] = 0
    return lanes


@lean_kernel
def scan(view: View, count: int, radius: float) -> None:
    """Set `view.visible` for the first `count` discs, and trace the skyline."""
    trace(view, 0, cast_shadows(view, count, radius), 0, TURN, 0)


@lean_kernel
def trace(view: View, first: int, end: int, scanned: int, last: int, stretch: int) -> int:
    """Scan some padded discs between two bearings. Return the skyline's number of stretches."""
    _, _, _, start, span, depth, visible, stretch_last, stretch_depth = view
    one, nothing = repeated(1), repeated(NOTHING)
    for block in range(first, end, LANES):
        store(visible, block, repeated(0))
    while scanned < last:
        bearing, depths, remaining = repeated(scanned), nothing, nothing
        for block in range(first, end, LANES):
            covers = bearing - load(start, block) <= load(span, block)
            depths = where(covers, minimum(depths, load(depth, block)), depths)
        nearest = lowest(depths)
        # The stretch lasts until the disc in front ends, or a nearer one starts.
        for block in range(first, end, LANES):
            inside, width = bearing - load(start, block), load(span, block)
            covers, in_front = inside <= width, load(depth, block) <= repeated(nearest)
            to_edge = where(covers, width, nothing) - inside
            remaining = where(in_front, minimum(remaining, to_edge), remaining)
            store(visible, block, where(covers & in_front, one, load(visible, block)))
        scanned += lowest(remaining) + 1
        stretch_last[stretch], stretch_depth[stretch] = min(scanned, last) - 1, nearest
        stretch += 1
    return stretch


@lean_kernel
def exposed_share(view: View, x: float, y: float, radius: float) -> float:
    """After `scan`, return how much of a disc's width no nearer disc covers, from 0 to 1.

    The disc need not have been among those scanned: the goal is not, since it hides nothing.
    """
    start, span, depth = _shadow(x, y, radius)
    first: Any = np.int64(start)
    last: Any = first + np.int64(span) + 1
    exposed: Any = 0
    begin = stretch = 0
    while begin < TURN:
        end = int(np.int64(view.stretch_last[stretch])) + 1
        if view.stretch_depth[stretch] >= depth:
            exposed += max(0, min(end, last) - max(begin, first))
            exposed += max(0, min(end, last - TURN) - begin)
        begin = end
        stretch += 1
    return float(exposed / (last - first))
