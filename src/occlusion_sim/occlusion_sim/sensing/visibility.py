"""Which discs show past the nearer ones, faster than by a scan of them all.

The first bearing at which a disc shows is its own clockwise edge, or the bearing just past a nearer
disc. So it is enough to know the nearest depth at those bearings. That compares every pair of
discs, but sixteen at a time and with no branch. In a crowd, most discs are left out first: those
that the nearest ones hide by themselves.
"""

import numpy as np

from occlusion_sim.sensing.shadows import NOTHING, SECTORS, TURN, View, cast_shadows, padded, trace
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.kernels.lanes import (
    LANES,
    Lanes,
    Mask,
    count_of,
    load,
    minimum,
    numbered,
    pack,
    repeated,
    store,
    where,
)

CROWD = 48
# Among more candidates than this, it is faster to scan the horizon sector by sector.
_MOST_AT_ONCE = 192
# Adding this to a depth makes the distance about 1.7 times as long.
_FARTHER = 3 << 22


@lean_kernel
def check_discs(view: View, count: int, radius: float, with_skyline: bool, crowd: object) -> None:
    """Set `view.visible` for the first `count` discs, exactly as `scan` does.

    With a `crowd` of None, Numba leaves out all that pays only for over `CROWD` discs.
    """
    lanes, first, end = cast_shadows(view, count, radius), 0, count
    if crowd is not None:  # noqa: SIM102  # Numba drops only a lone test for None
        if count > CROWD:
            first, end = lanes, _list_candidates(view, count)
            if end - first > _MOST_AT_ONCE:
                _trace_by_sector(view, count)
                return
            _pad(view, first, end)
    if with_skyline:
        trace(view, first, end, 0, TURN, 0)
    else:
        _compare_pairs(view, first, end)
    if crowd is not None:
        _pass_back(view, lanes, end)


@lean_kernel
def _trace_by_sector(view: View, count: int) -> None:
    """Scan each sector of the horizon over only the discs that reach into it."""
    lanes, stretch, size = padded(count), 0, TURN // SECTORS
    for bearing in range(0, TURN, size):
        opens, end = repeated(bearing), lanes
        for block in range(0, lanes, LANES):
            edge, width = load(view.start, block), load(view.span, block)
            end = _copy(view, block, count, _reaches(edge, width, opens, repeated(size)), end)
        _pad(view, lanes, end)
        stretch = trace(view, lanes, end, bearing, bearing + size, stretch)
        _pass_back(view, lanes, end)


@lean_kernel
def _reaches(edge: Lanes, width: Lanes, opens: Lanes, gap_width: Lanes) -> Mask:
    return (opens - edge <= width) | (edge - opens < gap_width)


@lean_kernel
def _pad(view: View, first: int, end: int) -> None:
    for column in (view.start, view.span, view.depth):
        store(column, end, repeated(column[first]))


@lean_kernel
def _pass_back(view: View, first: int, end: int) -> None:
    """Mark the discs whose copies are visible."""
    for each in range(first, end):
        slot = np.uint64(each)  # unsigned, so that Numba does not allow for a negative index
        view.visible[view.body[slot]] |= view.visible[slot]


@lean_kernel
def _compare_pairs(view: View, first: int, end: int) -> None:
    _, _, _, start, span, depth, visible, bearings, depths = view
    one, zero, nothing, count = repeated(1), repeated(0), repeated(NOTHING), 0
    for block in range(first, end, LANES):
        edge, own = load(start, block), load(depth, block)
        past, at_edge, at_past = edge + load(span, block) + one, nothing, nothing
        for other in range(first, end):
            disc = np.uint64(other)
            begins, width, far = repeated(start[disc]), repeated(span[disc]), repeated(depth[disc])
            at_edge = where(edge - begins <= width, minimum(at_edge, far), at_edge)
            at_past = where(past - begins <= width, minimum(at_past, far), at_past)
        store(visible, block, where(at_edge == own, one, zero))
        reveals = (own < at_past) & (at_past < nothing) & (numbered(block) < repeated(end))
        pack(bearings, count, past, reveals)
        pack(depths, count, at_past, reveals)
        count += count_of(reveals)
    for block in range(first, end, LANES):
        edge, width, own = load(start, block), load(span, block), load(depth, block)
        shows = load(visible, block)
        for each in range(count):
            covers = repeated(bearings[each]) - edge <= width
            shows = where(covers & (repeated(depths[each]) == own), one, shows)
        store(visible, block, shows)


@lean_kernel
def _list_candidates(view: View, count: int) -> int:
    """Copy the near discs, and those that reach into a gap between them, to behind all the discs.

    Return where the copies end. There, `view.body` tells which disc each one is.
    """
    _, _, _, start, span, depth, _, gap_starts, gap_widths = view
    end = lanes = padded(count)
    limit = repeated(_near_limit(view, lanes))
    for block in range(0, lanes, LANES):
        end = _copy(view, block, count, load(depth, block) <= limit, end)
    gaps = _find_gaps(view, lanes, end)
    for block in range(0, lanes, LANES):
        edge, width, reaches = load(start, block), load(span, block), limit < repeated(0)
        for gap in range(gaps):
            opens, gap_width = repeated(gap_starts[gap]), repeated(gap_widths[gap])
            reaches = reaches | _reaches(edge, width, opens, gap_width)
        end = _copy(view, block, count, reaches & (limit < load(depth, block)), end)
    return end


@lean_kernel
def _copy(view: View, block: int, count: int, chosen: Mask, end: int) -> int:
    _, _, origin, start, span, depth, _, _, _ = view
    chosen = chosen & (numbered(block) < repeated(count))
    pack(origin, end, numbered(block), chosen)
    pack(start, end, load(start, block), chosen)
    pack(span, end, load(span, block), chosen)
    pack(depth, end, load(depth, block), chosen)
    return end + count_of(chosen)


@lean_kernel
def _find_gaps(view: View, first: int, end: int) -> int:
    """List the gaps between some discs, in the skyline's arrays. Return their number."""
    (_, _, _, start, span, _, _, gap_starts, gap_widths), count = view, 0
    for block in range(first, end, LANES):
        past, free = load(start, block) + load(span, block) + repeated(1), repeated(NOTHING)
        for other in range(first, end):
            disc = np.uint64(other)
            begins, width = repeated(start[disc]), repeated(span[disc])
            free = where(past - begins <= width, repeated(0), minimum(free, begins - past))
        is_gap = (repeated(0) < free) & (numbered(block) < repeated(end))
        pack(gap_starts, count, past, is_gap)
        pack(gap_widths, count, free, is_gap)
        count += count_of(is_gap)
    return count


@lean_kernel
def _near_limit(view: View, lanes: int) -> int:
    """Return a depth within which about 25 discs lie, and at least one, without sorting them."""
    nearest = repeated(NOTHING)
    for block in range(0, lanes, LANES):
        nearest = minimum(nearest, load(view.depth, block))
    store(view.stretch_depth, 0, nearest)
    total = 0
    for lane in range(LANES):
        total += int(view.stretch_depth[lane])
    return total // LANES + _FARTHER
