"""Tell quickly whether some lines are so tangled that Shapely would take gigabytes for them."""

from collections.abc import Iterable

import numpy as np
import shapely
from numpy.typing import ArrayLike

from sheepdog_core.arrays import Floats

# Each pair of sides that overlap takes up to a kilobyte. A rough line has about three per corner.
MAX_OVERLAPS = 300_000
TOO_CROWDED = (
    f'has sides so close together that they overlap more than the limit of {MAX_OVERLAPS:,} times; '
    'smooth it, or use fewer corners'
)
# Shapely ignores detail below this share of a margin.
_DETAIL = 0.01
# Simplifying a zigzag takes the square of its corners, so a long line goes piece by piece.
_PIECE = 64


def is_crowded(lines: Iterable[ArrayLike], margin: float = 0.0) -> bool:
    """Tell whether too many sides overlap, once the lines are moved to one side by a margin."""
    corners = [np.asarray(line, float) for line in lines]
    if (2 * sum(map(len, corners))) ** 2 <= 2 * MAX_OVERLAPS:
        return False
    pieces = [
        shapely.LineString(line[first : first + _PIECE + 1])
        for line in corners
        for first in range(0, len(line) - 1, _PIECE)
    ]
    plain = shapely.simplify(pieces, _DETAIL * margin, preserve_topology=False)
    points, piece = shapely.get_coordinates(plain, return_index=True)
    real = (piece[:-1] == piece[1:]) & np.any(points[:-1] != points[1:], axis=1)
    sides, piece = np.stack([points[:-1], points[1:]], axis=1)[real], piece[1:][real]
    if not margin:
        return _overlap_too_much(sides)
    runs = sides[:, 1] - sides[:, 0]
    shift = (margin * runs[:, ::-1] * (1, -1) / np.hypot(*runs.T)[:, None])[:, None]
    for moved in (sides + shift, sides - shift):
        joints = np.stack([moved[:-1, 1], moved[1:, 0]], axis=1)[piece[:-1] == piece[1:]]
        if _overlap_too_much(np.concatenate([moved, joints])):
            return True
    return False


def _overlap_too_much(sides: Floats) -> bool:
    """Count the pairs whose bounding boxes overlap, a few at a time, and stop at the limit."""
    lines = np.asarray(shapely.linestrings(sides))
    tree, overlaps = shapely.STRtree(lines), 0
    for first in range(0, len(lines), _PIECE):
        some = lines[first : first + _PIECE]
        overlaps += (tree.query(some).shape[1] - len(some)) // 2
        if overlaps > MAX_OVERLAPS:
            return True
    return False
