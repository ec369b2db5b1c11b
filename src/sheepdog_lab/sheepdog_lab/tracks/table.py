"""Arrange observations into frames. A position that the file lacks stays unknown."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sheepdog_core.arena.degrees import could_be_degrees, in_metres
from sheepdog_core.arrays import Floats, Integers
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG, GOAL, KIND_NAMES, SHEEP
from sheepdog_core.scenario import Scenario
from sheepdog_core.wording import counted, listed
from sheepdog_lab.labels import natural_order
from sheepdog_lab.tracks.frames import Tracks, Watcher
from sheepdog_lab.tracks.header import FRAMES
from sheepdog_lab.tracks.layout import DEGREES, METRES, SECONDS, Layout
from sheepdog_lab.tracks.rows import MAX_POSITIONS, Observations, read_observations

# A pause of more than this many usual intervals is a gap.
_GAP = 1.75
# Times closer than this share of the usual interval differ only by rounding.
_SAME_INSTANT = 0.01
# Without a steady rate, an interval of this many usual ones is worth a note.
_UNEVEN = 10
_NAMES_SHOWN = 4
_CHUNK_POSITIONS = 2**16


class _Placed(NamedTuple):
    """The time of each frame, and an entry for each known position."""

    time: Floats
    frame: Integers
    body: Integers
    position: Floats


class Table(NamedTuple):
    placed: _Placed  # in the order of the frames, whose time counts from the first
    goal: Floats  # (frames, 2)
    names: list[str]  # of the sheep, then the dogs
    sheep_count: int
    in_metres: bool  # or else in the file's own unit, which nothing names
    notes: list[str]
    complete: bool

    def stream(self, watcher: Watcher) -> None:
        """Pass on a few frames at a time. Where ids come and go, most of each frame is blank."""
        time, frame, body, position = self.placed
        size = max(1, _CHUNK_POSITIONS // len(self.names))
        for first in range(0, len(time), size):
            part = slice(first, first + size)
            own = slice(*np.searchsorted(frame, [first, first + size]))
            points = np.full((len(time[part]), len(self.names), 2), np.nan)
            points[frame[own] - first, body[own]] = position[own]
            chunk = Tracks.blank(len(points), self.sheep_count, len(self.names) - self.sheep_count)
            chunk.time[:], chunk.goal[:] = time[part], self.goal[part]
            chunk.sheep[:], chunk.dogs[:] = np.split(points, [self.sheep_count], axis=1)
            watcher(chunk)


def read_table(path: Path, layout: Layout, scenario: Scenario | None = None) -> Table:
    """Read a file. Where neither it nor `layout` names a unit, the scenario's holds."""
    seen = _sorted(read_observations(path, layout), path)
    seen, known_unit = _in_si(seen, layout, scenario, path)
    kinds = np.array([kind for kind, _ in seen.bodies], np.int64)
    if SHEEP not in kinds:
        raise InputError(f"{path}: has no sheep; say which they are, as in --kind '*=sheep'")
    if np.count_nonzero(kinds == GOAL) > 1:
        raise InputError(f'{path}: has several goals; leave all but one out with --kind ID=ignore')
    if layout.resample:
        time, frame, body, position = _resampled(seen, layout.resample, path)
        seen.notes.append(f'positions were interpolated at every {layout.resample:g} s')
    else:
        time, frame, body, position = _as_sampled(seen, kinds, path)
    names = [name for kind, name in seen.bodies if kind != GOAL]
    goal, of_goal = np.full((len(time), 2), np.nan), body == len(names)
    goal[frame[of_goal]] = position[of_goal]
    places = seen.position[seen.body == len(names)]
    if len(places) and np.all(places == places[0]):
        goal[:] = places[0]  # a goal that never moves need be given only once
    order = np.flatnonzero(~of_goal)[np.argsort(frame[~of_goal], kind='stable')]
    placed = _Placed(time - time[0], frame[order], body[order], position[order])
    gaps, sheep_count = _gap_notes(placed, names), int(np.sum(kinds == SHEEP))
    return Table(placed, goal, names, sheep_count, known_unit, seen.notes + gaps, not gaps)


def _sorted(seen: Observations, path: Path) -> Observations:
    """Order by body and time, so that the order of the rows cannot matter, and drop repeats."""
    bodies = sorted(seen.bodies, key=lambda body: (body[0], natural_order(body[1]), body[1]))
    ranks = {body: rank for rank, body in enumerate(bodies)}
    body = np.array([ranks[each] for each in seen.bodies], np.int64)[seen.body]
    order = np.lexsort((seen.time, body))
    again = np.flatnonzero((np.diff(body[order]) == 0) & (np.diff(seen.time[order]) == 0))
    first, second = order[again], order[again + 1]
    differs = (seen.position[first] != seen.position[second]).any(axis=1)
    if differs.any():
        one, other = first[differs][0], second[differs][0]
        raise InputError(
            f'{path}:{seen.line[other]}: puts {bodies[body[one]][1]} in another place than line '
            f'{seen.line[one]} does at the same time; keep one row, and one run to a file'
        )
    order = np.delete(order, again + 1)
    return seen._replace(
        bodies=bodies,
        body=body[order],
        line=seen.line[order],
        time=seen.time[order],
        position=seen.position[order],
    )


def _in_si(
    seen: Observations, layout: Layout, scenario: Scenario | None, path: Path
) -> tuple[Observations, bool]:
    header = seen.header
    place = f'{path}:{header.line}'
    seconds = 1.0 if seen.in_seconds else layout.seconds or SECONDS.get(header.time.unit or 's')
    if seconds is None and header.time.unit == FRAMES and scenario:
        seconds = scenario.units.step
    if seconds is None:
        name = header.cells[header.time.number].strip()
        raise InputError(
            f"{place}: cannot tell the seconds from '{name}'; give --fps or --time-unit"
        )
    metres, position = layout.metres, seen.position
    if metres is None:
        units = {column.unit for body in header.bodies for column in body[1:]} - {''}
        if len(units) > 1:
            raise InputError(
                f'{place}: has positions in {" and ".join(sorted(units))}; use one unit'
            )
        default = scenario.units.length if scenario else None
        unit = units.pop() if units else ''
        metres = math.nan if unit == DEGREES else METRES.get(unit, default)
    if metres is not None and math.isnan(metres):
        if not could_be_degrees(position):
            raise InputError(f'{path}: its positions are not all degrees; give --length-unit')
        longitude, latitude = position[0]
        position, metres = in_metres(position, (longitude, latitude)), 1.0
        seen.notes.append(
            f'x and y are metres east and north of {latitude:.6f} N, {longitude:.6f} E'
        )
    # From the first instant, since nanoseconds since 1970 would lose their digits otherwise.
    start = seen.time.min() if len(seen.time) else 0.0
    converted = seen._replace(
        time=(seen.time - start) * seconds,
        empty_times=(seen.empty_times - start) * seconds,
        position=position * (metres or 1.0),
    )
    return converted, metres is not None


def _as_sampled(seen: Observations, kinds: Integers, path: Path) -> _Placed:
    moves = (np.diff(seen.body) == 0) & (kinds[seen.body[1:]] != GOAL)
    usual = _usual(np.diff(seen.time)[moves]) if moves.any() else 0.0
    instants = np.unique(np.append(seen.time, seen.empty_times))
    instants = instants[np.append(True, np.diff(instants) > _SAME_INSTANT * usual)]
    frame = np.searchsorted(instants, seen.time, 'right') - 1
    for kind in (SHEEP, DOG):
        strides = np.diff(frame)[moves & (kinds[seen.body[1:]] == kind)]
        if len(strides) > 1 and np.mean(strides == 1) < 0.5:
            raise InputError(
                f'{path}: most instants lack a {KIND_NAMES[kind]}, as when each body has its own '
                f'clock or rate; put them on one with --resample {usual:.3g}'
            )
    time = _with_gaps(instants)
    _check_size(len(time), len(kinds), path)
    kept = np.append((np.diff(seen.body) != 0) | (np.diff(frame) != 0), True)
    if len(lines := seen.line[~kept]):
        seen.notes.append(
            f'left out {counted(len(lines), "position")}, the first at line {lines.min()}, since '
            f'the same body has another in that frame; times within {_SAME_INSTANT * usual:.3g} s '
            'of each other count as one, unless you give --resample'
        )
    intervals = np.diff(time)
    if time is instants and len(intervals) and intervals.max() > _UNEVEN * _usual(intervals):
        seen.notes.append(
            f'frames are unevenly spaced, up to {intervals.max():.3g} s apart, and each counts as '
            'one step; check the times, or give --resample'
        )
    frame = np.searchsorted(time, instants)[frame]
    return _Placed(time, frame[kept], seen.body[kept], seen.position[kept])


def _usual(intervals: Floats) -> float:
    """The median, but never the mean of a short interval and a long one."""
    return float(np.quantile(intervals, 0.5, method='lower'))


def _with_gaps(instants: Floats) -> Floats:
    """Add the frames that a steady sampling lacks, so that no velocity spans them."""
    intervals = np.diff(instants)
    usual = np.median(intervals) if len(intervals) else 1.0
    if not len(intervals) or np.mean(np.abs(intervals / usual - 1.0) < 0.25) < 0.75:
        return instants
    gaps = np.flatnonzero(intervals > _GAP * usual)
    counts = np.round(intervals[gaps] / usual) - 1
    if counts.sum() > 10 * len(instants):
        counts[:] = 1  # such as a night between two days
    added = (
        np.linspace(instants[gap], instants[gap + 1], int(count) + 2)[1:-1]
        for gap, count in zip(gaps, counts, strict=True)
    )
    return np.sort(np.concatenate([instants, *added]))


def _resampled(seen: Observations, interval: float, path: Path) -> _Placed:
    count = int(seen.time.max() / interval + 1e-9) + 1
    _check_size(count, len(seen.bodies), path)
    time, margin = np.arange(count, dtype=np.float64) * interval, 1e-6 * interval
    starts = np.flatnonzero(np.diff(seen.body)) + 1
    tracks = zip(np.split(seen.time, starts), np.split(seen.position, starts), strict=True)
    parts = []
    for body, (times, places) in enumerate(tracks):
        longest = max(_GAP * _usual(np.diff(times)), interval) if len(times) > 1 else 0.0
        frames = np.arange(*np.searchsorted(time, [times[0] - interval, times[-1] + interval]))
        padded = np.concatenate([[-np.inf], times, [np.inf]])
        before = padded[np.searchsorted(padded, time[frames] + margin) - 1]
        after = padded[np.searchsorted(padded, time[frames] - margin)]
        frames = frames[after - before <= longest]
        position = np.column_stack([np.interp(time[frames], times, axis) for axis in places.T])
        parts.append((frames, np.full(len(frames), body), position))
    return _Placed(time, *map(np.concatenate, zip(*parts, strict=True)))


def _check_size(frames: int, bodies: int, path: Path) -> None:
    if frames * bodies > MAX_POSITIONS:
        raise InputError(
            f'{path}: {frames:,} frames of {bodies:,} bodies are over the limit of '
            f'{MAX_POSITIONS:,} positions; give each animal one id throughout, split the file by '
            'time, or --resample more coarsely'
        )


def _gap_notes(placed: _Placed, names: list[str]) -> list[str]:
    blank = np.bincount(placed.frame, minlength=len(placed.time)) == 0
    notes = []
    if blank.any():
        notes.append(
            f'gap: {blank.sum()} of {len(blank)} frames are missing, the first at '
            f'{placed.time[blank.argmax()]:g} s; no measure spans a gap'
        )
    unknown = np.sum(~blank) - np.bincount(placed.body, minlength=len(names))
    counts = zip(names, unknown, strict=True)
    if absent := [f'{name} for {counted(count, "frame")}' for name, count in counts if count]:
        notes.append(
            f'gap: no position of {listed(absent, _NAMES_SHOWN)}; '
            'each frame is measured on those present'
        )
    return notes
