"""What counts as a collision, in simulation and on robots alike."""

import numpy as np

from sheepdog_core.arrays import Floats

# In radii: bodies touch while the gap is below this. A touch counts when it begins, so a pair that
# stays together counts once.
TOUCH = 0.1

_NOISE = 0.004  # metres; a measured touch ends only when the gap is wider by this


class CollisionCounter:
    """Counts the touches that begin between one set of measured positions and the next."""

    def __init__(self) -> None:
        from scipy.spatial import KDTree  # slow to load, and a simulation does without it

        self.count = 0
        self._tree = KDTree
        self._touching: set[tuple[int, int]] | None = None

    def add(self, positions: Floats, radius: float) -> None:
        """Take positions, with NaN for those that are unknown. Their touches stay as they were."""
        known = np.flatnonzero(~np.isnan(positions[:, 0]))
        tree, reach = self._tree(positions[known]), (2.0 + TOUCH) * radius
        touching, near = (
            {(known[one], known[other]) for one, other in tree.query_pairs(distance)}
            for distance in (reach, reach + _NOISE)
        )
        before = touching if self._touching is None else self._touching
        self.count += len(touching - before)
        self._touching = touching | {
            pair for pair in before if pair in near or np.isnan(positions[pair, 0]).any()
        }
