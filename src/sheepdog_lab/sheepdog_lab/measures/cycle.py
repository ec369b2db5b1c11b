"""The dog's left-right cycle behind the herd, to which the paper credits its success."""

import math
from typing import NamedTuple

import numpy as np

from sheepdog_core.arrays import Floats, Integers
from sheepdog_lab.measures.series import Series

LEFT, RIGHT = 1, -1
# Within this angle of the line to the goal, a dog does not count as changing sides.
DEAD_BAND = math.radians(3.0)
# Without a goal, the herd's course is taken over this many seconds either side of a frame.
COURSE_SECONDS = 1.0


class Cycle(NamedTuple):
    """Angles are as the dog sees them, from the herd's centre, in radians, positive to the left."""

    angle: Floats  # (frames,): to the goal (equation 17), or without one, to the herd's course
    substitute_angle: Floats  # (frames,): to the sheep that stands in (equation 18)
    side: Integers  # (frames,): LEFT or RIGHT, where the dog last saw the goal; 0 before that
    switches: Integers  # the steps at which `side` changes
    has_goal: bool


def cycle_of(series: Series, dog: int = 0) -> Cycle:
    """Follow one dog. Where its sight is not known, it counts as seeing the goal."""
    centre, position = series.centre, series.dogs[:, dog]
    has_goal = not np.isnan(series.goal).all()
    aim = series.goal - position if has_goal else _course(series.time, centre)
    angle = _angle_between(centre - position, aim)
    clear = (np.abs(angle) > DEAD_BAND) & (np.abs(angle) < math.pi - DEAD_BAND)
    sightings = np.flatnonzero(clear & (series.goal_hidden[:, dog] != 1.0))
    sides = np.where(angle[sightings] > 0.0, LEFT, RIGHT)
    latest = np.searchsorted(sightings, np.arange(len(angle)), 'right')
    return Cycle(
        angle,
        _angle_between(centre - position, series.substitute_position[:, dog] - position),
        np.append(0, sides)[latest],
        sightings[1:][(np.diff(sides) != 0) & (np.diff(series.paused[sightings]) == 0)],
        has_goal,
    )


def _course(time: Floats, centre: Floats) -> Floats:
    frames = np.arange(len(time))
    before = np.minimum(np.searchsorted(time, time - COURSE_SECONDS), frames - 1)
    after = np.maximum(np.searchsorted(time, time + COURSE_SECONDS, 'right') - 1, frames + 1)
    return np.asarray(centre.take(after, 0, mode='clip') - centre.take(before, 0, mode='clip'))


def _angle_between(first: Floats, second: Floats) -> Floats:
    cross = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
    return np.asarray(np.arctan2(cross, (first * second).sum(axis=1)))
