"""The distance to the goal over a run of any length, in constant memory."""

from typing import Any, NamedTuple

import numpy as np

BINS = 2048


class Cursor(NamedTuple):
    """How much of a history a reader has received."""

    generation: int = -1
    writes: int = 0


class History:
    """Steps may come in any order. Once they overflow the bins, each bin takes twice as many."""

    def __init__(self) -> None:
        self._generation = self._writes = 0
        self.clear()

    def clear(self) -> None:
        self._generation += 1
        self._stride = 1
        self._distance = np.full(BINS, np.nan)
        self._hidden = np.zeros(BINS)  # summed over a bin's steps
        self._steps = np.zeros(BINS)
        self._written = np.zeros(BINS, np.int64)

    def add(self, step: int, distance: float, hidden: float) -> None:
        """Add a step, with the share of the dogs from which the goal is hidden."""
        while step >= BINS * self._stride:
            self._halve()
        index = step // self._stride
        self._writes += 1
        self._distance[index], self._written[index] = distance, self._writes
        self._hidden[index] += hidden
        self._steps[index] += 1

    def since(self, cursor: Cursor) -> tuple[dict[str, Any] | None, Cursor]:
        """Return what a reader lacks, if anything, and its next cursor."""
        now, whole = Cursor(self._generation, self._writes), cursor.generation != self._generation
        if cursor == now:
            return None, now
        bins = np.flatnonzero(self._written > (0 if whole else cursor.writes))
        update = {
            'whole': whole,
            'stride': self._stride,
            'bins': bins,
            'distance': self._distance[bins],
            'hidden': self._hidden[bins] / self._steps[bins],
        }
        return update, now

    def _halve(self) -> None:
        for values, merge, empty in (
            (self._distance, np.fmin, np.nan),
            (self._hidden, np.add, 0),
            (self._steps, np.add, 0),
            (self._written, np.maximum, 0),
        ):
            values[: BINS // 2], values[BINS // 2 :] = merge(values[::2], values[1::2]), empty
        self._stride *= 2
        self._generation += 1
