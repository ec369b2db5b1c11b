"""How much room a flock needs. If the goal has less, only its centre can be there.

A herd that can be packed gets smaller as it is driven. One that has travelled twice its size and
kept that size is as small as it will get.
"""

import math

from dog_agent.beliefs.senses import UNKNOWN
from sheepdog_core.arrays import Record, record_type
from sheepdog_core.geometry import capped, length
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.settings import Point

WIDTH = record_type(
    x=float,  # the centre of the sheep that it knows of
    y=float,
    spread=float,  # their size, as their mean distance from the centre, when that last changed much
    from_x=float,  # where the centre was then
    from_y=float,
    farthest=float,  # that the centre has been from the goal
    core=float,  # the radius that it needs, if it has kept a size that fits
    is_too_wide=bool,
)

_CHANGE = 1.25  # the ratio by which a size must grow or shrink to count as another
_PROOF = 2.0  # the way after which a size counts as kept, in sizes
_CORE = 1.3  # the radius that a flock needs, in sizes
_SLACK = 0.5  # the share of the goal that it leaves to a centre, as going round a flock moves that
_RIM = 1.75  # a sheep beyond this many sizes from the centre has left the flock


@lean_kernel
def judge_width(width: Record, herd: Record, goal: Point, rules: Record) -> None:
    count, x, y = 0, 0.0, 0.0
    for track in herd.tracks[: herd.used]:
        if track.status != UNKNOWN:
            count, x, y = count + 1, x + track.x, y + track.y
    if count == 0 or rules.second_share:
        width.is_too_wide = False
        return
    width.x, width.y, size, outside = x / count, y / count, 0.0, 0
    for track in herd.tracks[: herd.used]:
        if track.status != UNKNOWN:
            distance = length(track.x - width.x, track.y - width.y)
            size, outside = size + distance / count, outside + (distance > rules.goal_radius)
    # A flock that has split is still too wide, and its strays must be fetched.
    most = math.inf if width.is_too_wide else width.spread * _CHANGE
    if not width.spread / _CHANGE <= size <= most:
        width.spread, width.from_x, width.from_y, width.is_too_wide = size, width.x, width.y, False
    elif length(width.x - width.from_x, width.y - width.from_y) > _PROOF * size:
        width.is_too_wide |= 2 * outside > count
        width.core = _CORE * size if size < rules.goal_radius else 0.0
    left = length(width.x - goal[0], width.y - goal[1])
    width.farthest = max(width.farthest, left)
    width.is_too_wide |= left < 2.0 * size < width.farthest  # It has brought the herd, as it is.
    width.is_too_wide &= rules.centres and size > rules.goal_radius
    width.core = _SLACK * rules.goal_radius if width.is_too_wide else min(width.core, _CORE * size)


@lean_kernel
def offset_in_flock(width: Record, track: Record) -> Point:
    """Return how far from the goal's middle a sheep belongs: zero, unless the herd is too wide."""
    if not width.is_too_wide:
        return 0.0, 0.0
    return capped(track.x - width.x, track.y - width.y, _RIM * width.spread)
