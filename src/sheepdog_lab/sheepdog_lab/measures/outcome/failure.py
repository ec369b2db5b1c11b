"""How a run failed, judged from positions alone, so that a bag or a CSV file gives the same."""

import math

import numpy as np

from sheepdog_core.arrays import Flags, Floats
from sheepdog_core.geometry import length
from sheepdog_core.herd import Verdict
from sheepdog_core.inside import needed_of
from sheepdog_core.kernels import kernel
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.goal_schema import GATHER, ROUTE, Goal
from sheepdog_lab.frames import Tracks
from sheepdog_lab.measures.groups import label_groups
from sheepdog_lab.measures.outcome.rule import Judgement
from sheepdog_lab.thinning import Thinned

NEVER_FOUND = 'never found'
SPLIT = 'split'
OVERSHOT = 'overshot'
STALLED = 'stalled'
OUT_OF_TIME = 'out of time'
BREACHED, LOST, NOT_HELD, NOT_MET = 'breached', 'lost', 'not held', 'not met'

FAILURES = {
    NEVER_FOUND: 'too many sheep never had a dog near them',
    SPLIT: 'the herd ended in separate groups',
    OVERSHOT: 'the herd went through the goal or past it',
    STALLED: 'the herd or its stragglers had stopped coming nearer to the goal',
    OUT_OF_TIME: 'the run was still making progress when it ended',
    BREACHED: 'a sheep entered the goal, which it must keep out of',
    LOST: 'the task could no longer be done',
    NOT_HELD: 'the rule was met, but not up to the end',
    NOT_MET: "the run ended before its task's rule was met",
}

# Progress is judged over the last quarter of a run, but a dog needs time to get behind a herd.
_FEWEST_STEPS_JUDGED = 200
# A distance has improved if its minimum fell by so many radii a step, or the herd's by this share.
_PROGRESS_RADII, _PROGRESS_SHARE = 0.01, 0.05


class Attempt:
    """Follows a run that has not succeeded yet."""

    def __init__(self, sheep_count: int) -> None:
        self._found = np.zeros(sheep_count, bool)  # whether a dog has been near each sheep
        self._sheep = np.full((sheep_count, 2), np.nan)  # where each was last known
        self._inside = np.zeros(sheep_count, bool)  # and whether that was inside the goal
        self._goal: Goal | None = None
        self._stage, self._was_met, self._is_lost = 0, False, False

    def add(self, tracks: Tracks, scenario: Scenario, judgement: Judgement) -> None:
        self._scenario, inside, centres = scenario, judgement.inside, judgement.centres
        sheep, dogs, goal = map(np.ascontiguousarray, (tracks.sheep, tracks.dogs, tracks.goal))
        state = self._found, self._sheep, self._inside
        distances = _follow(sheep, dogs, goal, centres, inside, scenario.sheep.split_gap, *state)
        first, known = 0, ~np.isnan(centres[:, 0] + goal[:, 0])
        self._was_met |= bool(judgement.met.any())
        self._is_lost |= Verdict.LOST in tracks.verdict
        frames = np.flatnonzero(known)
        calls = frames[np.diff(tracks.stage[frames], prepend=self._stage) != 0]
        # Progress towards an earlier goal does not count.
        if scenario.goal != self._goal or len(calls):
            if not len(frames):
                return
            first = int(calls[-1] if len(calls) else frames[0])
            self._goal, self._approach = scenario.goal, _Approach()
            self._stage = int(tracks.stage[first])
        offsets = centres[first:] - goal[first:]
        if scenario.goal.success.share is None:
            distances[first:, 0] = _lengths(offsets)
        self._approach.add(distances[first:], offsets, judgement.centred[first:], goal[first:])

    def failure(self, *, holding: bool) -> str | None:
        """Return the first way that applies. `holding` says that the last step met the rule."""
        if self._goal is None:
            return None  # no frame had both a sheep and the goal
        if self._is_lost:
            return BREACHED if self._goal.keep_out else LOST
        if holding:
            return OUT_OF_TIME
        if self._was_met and self._goal.success.until_end:
            return NOT_HELD
        return self._failure_to_arrive() if self._goal.kind in (GATHER, ROUTE) else NOT_MET

    def _failure_to_arrive(self) -> str:
        scenario, known = self._scenario, ~np.isnan(self._sheep[:, 0])
        herd_gains, dogs_gain = self._approach.progress(scenario.radius)
        groups = label_groups(self._sheep[known], scenario.sheep.split_gap)
        groups[np.isin(groups, groups[self._inside[known]])] = -1  # those at the goal are one
        unfound = np.count_nonzero(~np.isin(groups, [-1, *groups[self._found[known]]]))
        apart = len(groups) - np.unique(groups, return_counts=True)[1].max()
        share, count = scenario.goal.success.share, len(known)
        spare = 0 if share is None else count - needed_of(share, count)
        if unfound > ((count - 1) // 2 if share is None else spare):
            if not dogs_gain:
                return NEVER_FOUND
            if not self._found.any():
                return OUT_OF_TIME
        if apart > spare:
            return SPLIT
        if self._approach.overshot() and 2 * np.count_nonzero(self._inside) < count:
            return OVERSHOT
        return OUT_OF_TIME if herd_gains or dogs_gain else STALLED


class _Approach:
    """How near the herd has come to one goal, and the dogs to the herd."""

    def __init__(self) -> None:
        self._lowest = Thinned[Floats](np.concatenate)  # each distance's lowest so far
        self._first: Floats | None = None  # from the goal to the herd's centre
        self._nearest = math.inf
        self._entered = False
        self._goal: Floats | None = None  # where it was last known
        self._retreat = 0.0  # how far its own motion has taken the goal from the herd
        self._trails = False  # whether the goal was moving away from the herd when it last moved

    def add(self, distances: Floats, offsets: Floats, centred: Flags, goal: Floats) -> None:
        distances[:, 0] -= self._retreats(offsets, goal)
        before = self._lowest.last if self._lowest.steps else np.nan
        self._lowest.extend(np.fmin(before, np.fmin.accumulate(distances)))
        if len(known := np.flatnonzero(~np.isnan(offsets[:, 0]))):
            if self._first is None:
                self._first, self._began_inside = offsets[known[0]].copy(), centred[known[0]]
            self._last, self._ends_inside = offsets[known[-1]].copy(), centred[known[-1]]
            self._nearest = min(self._nearest, np.fmin.reduce(_lengths(offsets)))
            self._entered |= bool(centred.any())

    def _retreats(self, offsets: Floats, goal: Floats) -> Floats:
        """A herd gains nothing when the goal comes to it, and loses nothing when it moves away."""
        moves = np.diff(goal, axis=0, prepend=goal[:1] if self._goal is None else self._goal)
        self._goal = goal[-1:].copy()
        if not moves.any():
            return np.full(len(goal), self._retreat)
        steps = np.nan_to_num(_lengths(offsets) - _lengths(offsets + moves))
        retreats = np.cumsum(np.append(self._retreat, steps))[1:]
        self._retreat = retreats[-1]
        if steps.any():
            self._trails = steps[np.flatnonzero(steps)[-1]] > 0.0
        return retreats

    def progress(self, radius: float) -> Flags:
        """Tell whether the last steps brought the herd nearer than ever, and the dogs."""
        last = self._lowest.steps - 1
        steps = min(last, max(last // 4, _FEWEST_STEPS_JUDGED))
        before = self._lowest.at(last - steps)
        distance = max(before[0] + self._retreat, 0.0)
        enough = np.minimum([_PROGRESS_SHARE * distance, radius], _PROGRESS_RADII * radius * steps)
        return np.asarray(before - self._lowest.last[0] > enough)

    def overshot(self) -> bool:
        if self._first is None or self._began_inside or self._ends_inside or self._trails:
            return False
        beyond = self._first @ self._last < 0.0
        return self._entered or bool(beyond and self._nearest < math.hypot(*self._first) / 2)


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(vectors[:, 0] ** 2 + vectors[:, 1] ** 2)


@kernel
def _follow(
    sheep: Floats,
    dogs: Floats,
    goal: Floats,
    centres: Floats,
    inside: Flags,
    gap: float,
    found: Flags,
    last_position: Floats,
    last_inside: Flags,
) -> Floats:
    """Update the last three arguments, and return two distances for each frame.

    They are the sheep's mean distance to the goal, with 0 for a sheep inside it, and the nearest
    dog's distance to the herd's centre.
    """
    distances = np.empty((len(sheep), 2))
    for frame in range(len(sheep)):
        total, known = 0.0, 0
        for body in range(sheep.shape[1]):
            x, y = sheep[frame, body, 0], sheep[frame, body, 1]
            if math.isnan(x + goal[frame, 0]):
                continue
            known += 1
            last_position[body, 0], last_position[body, 1] = x, y
            last_inside[body] = inside[frame, body]
            if not inside[frame, body]:
                total += length(x - goal[frame, 0], y - goal[frame, 1])
            for dog in range(0 if found[body] else dogs.shape[1]):
                to_x, to_y = dogs[frame, dog, 0] - x, dogs[frame, dog, 1] - y
                if to_x * to_x + to_y * to_y <= gap * gap:
                    found[body] = True
        nearest = math.nan
        for dog in range(dogs.shape[1]):
            x, y = dogs[frame, dog, 0] - centres[frame, 0], dogs[frame, dog, 1] - centres[frame, 1]
            if math.isnan(nearest) or length(x, y) < nearest:
                nearest = length(x, y)
        distances[frame, 0], distances[frame, 1] = total / known if known else math.nan, nearest
    return distances
