"""The summary of a run: the same from a trial, a launch and a bag, to the last bit."""

import dataclasses
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from sheepdog_core.arrays import Floats, Integers, Records
from sheepdog_core.herd import Verdict
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.goal_schema import GATHER, ROUTE, SPLIT, Goal
from sheepdog_lab.frames import Tracks
from sheepdog_lab.measures.definitions import OF_EACH_GROUP, USUAL, group_key
from sheepdog_lab.measures.disturbances.records import SUMMARY_KEY
from sheepdog_lab.measures.groups import count_groups
from sheepdog_lab.measures.outcome.rule import Judgement, judged, route_left
from sheepdog_lab.measures.outcome.success import Outcome
from sheepdog_lab.measures.per_frame import FORWARD, measure
from sheepdog_lab.measures.plugins.running import Measures

FORMAT_VERSION = 1

Summary: TypeAlias = dict[str, Any]

# What a plug-in may not name a value: a summary's own keys, and the columns that tables add.
RESERVED_KEYS = (
    *(*USUAL, 'format_version', SUMMARY_KEY),
    *('error', 'scenario', 'input', 'bag', 'run', 'notes'),
)
_OF_ARRIVAL = tuple(key for key in USUAL if key.endswith(('arrival_step', 'held_fraction')))


def idle_keys(goal: Goal) -> tuple[str, ...]:
    """List the keys that are null, if a task does not want the herd's centre at the goal."""
    return _OF_ARRIVAL if goal.second or goal.keep_out else ()


class _Mean:
    """A running mean that skips NaN, and is the same however the values are chunked."""

    def __init__(self) -> None:
        self.total = 0.0
        self.count = 0

    def add(self, values: Floats) -> None:
        known = values[~np.isnan(values)]
        # Unlike `sum`, `cumsum` adds strictly in order.
        self.total = float(np.cumsum(np.append(self.total, known))[-1])
        self.count += len(known)

    @property
    def value(self) -> float:
        return self.total / self.count if self.count else math.nan


class _Part:
    """The results that the whole herd has, and each of its groups too."""

    def __init__(self, sheep: slice = slice(None)) -> None:
        self.sheep = sheep
        self._cohesion, self._held = _Mean(), _Mean()
        self._nearest = self._latest = math.nan
        self._arrival_step: int | None = None

    def add(self, first: int, measures: Records, stage: Integers, goal: Goal) -> None:
        """Take the measures of the frames from step `first` on."""
        self._cohesion.add(measures['cohesion'])
        distances = measures['goal_distance'] + route_left(goal, stage)
        held = distances <= goal.tolerance
        self._held.add(np.where(np.isnan(distances), np.nan, held))
        if self._arrival_step is None and len(arrived := np.flatnonzero(held)):
            self._arrival_step = first + int(arrived[0])
        if len(known := distances[~np.isnan(distances)]):
            self._nearest = float(np.fmin(self._nearest, known.min()))  # equation 25
            self._latest = float(known[-1])

    def summary(self, last: Tracks, judgement: Judgement, unit: float) -> Summary:
        """`judgement` ends with the `last` frame."""
        known = ~np.isnan(last.sheep[0, self.sheep, 0] + last.goal[0, 0])
        inside, in_second = (
            float(flags[-1, self.sheep][known].mean()) if known.any() else None
            for flags in (judgement.inside, judgement.in_second)
        )
        return {
            'guidance_distance': self._nearest / unit,
            'final_distance': self._latest / unit,
            'arrival_step': self._arrival_step,
            'held_fraction': self._held.value,
            'inside_goal_fraction': inside,
            'second_goal_fraction': in_second,
            'cohesion': self._cohesion.value / unit,
        }


class Summariser:
    """Takes a run in chunks of frames, in bounded memory.

    `scenario` gives the length unit and the goal's size, and may be replaced as a run goes on.
    The plug-ins in `measures` are imported and run. By default, they are the scenario's.
    """

    def __init__(self, scenario: Scenario, measures: Iterable[str] | None = None) -> None:
        self.scenario = scenario
        self._steps = 0
        self._last: Tracks | None = None
        self._herd, numbers = _Part(), scenario.sheep.group_numbers
        self._parts = [_Part(slice(each.start, each.stop)) for each in numbers if len(numbers) > 1]
        self._stage = 0
        self._lost_step: int | None = None
        self._groups = np.zeros(0, np.int64)  # in the latest frame that had any sheep
        self._paused = np.zeros(0)  # in that frame
        self._splits = 0
        self._means: dict[str, _Mean] = defaultdict(_Mean)
        self._outcome = Outcome()
        self._plugins = Measures(scenario.measures if measures is None else measures, RESERVED_KEYS)

    @property
    def success_step(self) -> int | None:
        """Where the first stretch that met the rule began, once no later step can undo it."""
        hold = self._outcome.hold
        return hold.success_step if hold.is_final else None

    def add(self, tracks: Tracks) -> None:
        """Take the frames that follow those already added."""
        # The last frame comes again, for its forward difference.
        repeated = 0 if self._last is None else 1
        measures = measure(tracks if self._last is None else Tracks.joined([self._last, tracks]))
        for name in FORWARD:
            self._means[name].add(measures[name])
        self._means['goal_hidden'].add(tracks.goal_hidden)
        self._add_groups(tracks)
        judgement = judged(self.scenario, tracks, measures[repeated:])
        self._outcome.add(tracks, self.scenario, judgement)
        self._plugins.add(tracks, self.scenario, judgement.inside)

        first, goal = self._steps + repeated, self.scenario.goal
        self._herd.add(first, measures[repeated:], tracks.stage, goal)
        if tracks.sheep.shape[1] == self.scenario.sheep.count:  # a table may have another herd
            for part in self._parts:
                own = dataclasses.replace(tracks, sheep=tracks.sheep[:, part.sheep])
                part.add(first, measure(own), tracks.stage, goal)
        self._stage = max(self._stage, int(tracks.stage.max()))
        if self._lost_step is None and Verdict.LOST in tracks.verdict:
            self._lost_step = first + int(np.argmax(tracks.verdict == Verdict.LOST))
        self._steps += len(measures) - 1
        self._last = Tracks.joined([tracks[-1:]])

    def _add_groups(self, tracks: Tracks) -> None:
        groups = count_groups(np.ascontiguousarray(tracks.sheep), self.scenario.sheep.split_gap)
        groups, paused = groups[groups > 0], tracks.paused[groups > 0]
        self._means['split'].add((groups > 1).astype(float))
        groups, paused = np.append(self._groups, groups), np.append(self._paused, paused)
        self._splits += int(np.diff(groups)[np.diff(paused) == 0].clip(min=0).sum())
        self._groups, self._paused = groups[-1:], paused[-1:]

    def summary(self, steps_per_second: float | None = None, collisions: int = 0) -> Summary:
        """Return the summary so far, in the scenario's length unit. Add a frame first."""
        assert self._last is not None
        unit = self.scenario.units.length
        last = judged(self.scenario, self._last, measure(self._last))
        herd = self._herd.summary(self._last, last, unit)
        dog_path = self._means['dog_path']
        summary = {
            'format_version': FORMAT_VERSION,
            'steps': self._steps,
            'sheep': self._last.sheep.shape[1],
            'dogs': self._last.dogs.shape[1],
            'seed': self.scenario.seed,
            **{key: herd[key] for key in ('guidance_distance', 'final_distance', 'arrival_step')},
            'held_fraction': herd['held_fraction'],
            'goal_lost_fraction': self._means['goal_hidden'].value,
            'inside_goal_fraction': herd['inside_goal_fraction'],
            'cohesion': herd['cohesion'],
            'splits': self._splits if len(self._groups) else None,
            'split_fraction': self._means['split'].value,
            'polarisation': self._means['polarisation'].value,
            'sheep_speed': self._means['sheep_speed'].value / unit,
            'dog_speed': self._means['dog_speed'].value / unit,
            'dog_path_length': dog_path.total / unit if dog_path.count else None,
            'collisions': collisions if self.scenario.contact else None,
            'steps_per_second': steps_per_second,
            **self._outcome.summary(),
            **self._task_summary(herd),
            **self._groups_summary(self._last, last),
            **self._plugins.summary(),
        }
        summary |= {key: None for key in idle_keys(self.scenario.goal) if key in summary}
        return {
            key: None if isinstance(value, float) and not math.isfinite(value) else value
            for key, value in summary.items()
        }

    def _task_summary(self, herd: Summary) -> Summary:
        goal, summary = self.scenario.goal, dict[str, Any]()
        if goal.has_route:
            summary['waypoints_reached'] = self._stage
        if goal.second:
            summary['second_goal_fraction'] = herd['second_goal_fraction']
        if goal.kind not in (GATHER, ROUTE, SPLIT):
            summary['task_lost_step'] = self._lost_step
        return summary

    def _groups_summary(self, last: Tracks, judgement: Judgement) -> Summary:
        scenario, summary = self.scenario, dict[str, Any]()
        is_same_herd = last.sheep.shape[1] == scenario.sheep.count
        for index, part in enumerate(self._parts):
            own = part.summary(last, judgement, scenario.units.length)
            for key in OF_EACH_GROUP:
                if scenario.goal.second or key != 'second_goal_fraction':
                    summary[group_key(index, key)] = own[key] if is_same_herd else None
        return summary
