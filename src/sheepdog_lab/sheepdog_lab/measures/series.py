"""What is known of each frame of a run, without the sheep's own positions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sheepdog_core.arrays import Floats, Integers, Records
from sheepdog_lab.measures.per_frame import measure
from sheepdog_lab.tracks.frames import Tracks, Watcher


class Series(NamedTuple):
    """In metres and seconds. What is not known is NaN."""

    time: Floats  # (frames,)
    measures: Records  # (frames,) of MEASURES
    goal: Floats  # (frames, 2)
    dogs: Floats  # (frames, dogs, 2)
    goal_hidden: Floats  # (frames, dogs)
    substitute: Integers  # (frames, dogs)
    substitute_position: Floats  # (frames, dogs, 2)
    paused: Floats  # (frames,)

    @property
    def centre(self) -> Floats:
        return np.column_stack([self.measures['centre_x'], self.measures['centre_y']])


def series_of(stream: Callable[[Watcher], object]) -> Series:
    """Measure a run chunk by chunk, so that a large herd is never in memory for all its steps."""
    parts: list[Series] = []
    last: list[Tracks] = []

    def add(tracks: Tracks) -> None:
        measures = measure(Tracks.joined([*last, tracks]))
        if last:
            parts[-1].measures[-1] = measures[0]  # now with its forward differences
        last[:] = [Tracks.joined([tracks[-1:]])]
        stands_in = (tracks.substitute >= 0) & (tracks.substitute < tracks.sheep.shape[1])
        frames = np.arange(len(tracks))[:, None]
        positions = tracks.sheep[frames, np.where(stands_in, tracks.substitute, 0)]
        positions[~stands_in] = np.nan
        own = (tracks.goal, tracks.dogs, tracks.goal_hidden, tracks.substitute)
        parts.append(Series(tracks.time, measures[-len(tracks) :], *own, positions, tracks.paused))

    stream(add)
    return Series(*(np.concatenate(column) for column in zip(*parts, strict=True)))
