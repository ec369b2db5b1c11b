"""The statistics of a sweep: estimates for each variant, and its differences from a baseline."""

import bisect
import collections
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sheepdog_core.arrays import Floats, Integers
from sheepdog_core.scenario.schema import Units
from sheepdog_lab.experiments.grid import VariantGrid
from sheepdog_lab.experiments.results import intervals
from sheepdog_lab.experiments.results.intervals import Estimate
from sheepdog_lab.experiments.scores import SUCCESS, cause_of, measures_in, score_of
from sheepdog_lab.experiments.trials import TrialResult
from sheepdog_lab.measures.definitions import (
    HIGHER,
    LENGTHS,
    LOWER,
    SHARES,
    SPEEDS,
    TIMES,
    definition_of,
    is_shipped,
)
from sheepdog_lab.measures.summary import Summary

_MOST_ERRORS_KEPT = 50


class CommonUnits:
    """Converts only what differs: lengths to metres, and steps to those of the first scenario."""

    def __init__(self, units: Sequence[Units]) -> None:
        self.names: dict[str, str] = {}  # the unit of each measure that is converted
        self._factors: dict[str, tuple[float, ...]] = {}
        lengths, steps = tuple(each.length for each in units), [each.step for each in units]
        if len(set(lengths)) > 1:
            self.names |= dict.fromkeys(LENGTHS, 'm') | dict.fromkeys(SPEEDS, 'm/s')
            self._factors |= dict.fromkeys(LENGTHS + SPEEDS, lengths)
        if len(set(steps)) > 1:
            self.names |= dict.fromkeys(TIMES, f'steps of {steps[0]:g} s')
            ratios = tuple(step / steps[0] for step in steps)
            self._factors |= dict.fromkeys([*TIMES, 'steps'], ratios)

    def convert(self, summary: Summary, scenario: int) -> Summary:
        return summary | {
            key: summary[key] * factors[scenario]
            for key, factors in self._factors.items()
            if summary.get(key) is not None
        }


class Statistics:
    """Takes all trials, in any order, and then gives arrays with an estimate for each variant."""

    def __init__(
        self,
        grid: VariantGrid,
        summary_keys: Sequence[str],
        seeds: range,
        *,
        paired: bool = True,
        units: Mapping[str, str] | None = None,
    ) -> None:
        """Unless they are `paired`, the seeds only number the trials of each variant.

        `units` names the unit of each measure that is not in the scenario's own.
        """
        self.grid, self.seeds, self.paired, self.units = grid, seeds, paired, units or {}
        self.measures = measures_in(summary_keys)
        self.ran = np.zeros((len(grid), len(seeds)), bool)
        self.raised = np.zeros_like(self.ran)  # whether each trial ended with an error
        self.first_errors: list[TrialResult] = []
        self.failures = [collections.Counter[str]() for _ in range(len(grid))]  # by their cause
        self._scores = np.full((len(self.measures), *self.ran.shape), np.nan)
        self._keys = [{SUCCESS} for _ in range(len(grid))]
        self._longest = np.zeros(len(grid))  # in steps

    def add(self, result: TrialResult) -> None:
        """Take a trial, whose summary has a key for all that its scenario measures."""
        number, seed, summary, error = result
        at = number, self.seeds.index(seed)
        self.ran[at], self.raised[at] = True, bool(error)
        self._scores[(..., *at)] = [score_of(result, measure) for measure in self.measures]
        self._keys[number].update(summary)
        self._longest[number] = max(self._longest[number], summary.get('steps') or 0)
        if cause := cause_of(result):
            self.failures[number][cause] += 1
        if error:
            bisect.insort(self.first_errors, result, key=lambda each: (each.seed, each.number))
            del self.first_errors[_MOST_ERRORS_KEPT:]

    @property
    def trials(self) -> Integers:
        return np.asarray(self.ran.sum(axis=1))

    @property
    def errors(self) -> Integers:
        return np.asarray(self.raised.sum(axis=1))

    def errors_text(self) -> str:
        return (
            f'{self.errors.sum():,} of {self.trials.sum():,} trials failed, and their rows have '
            f'the errors; the first: {self.first_errors[0].error}'
        )

    def measured(self, measure: str) -> NDArray[np.bool_]:
        """Tell which variants ran, with a scenario that asks for a measure."""
        return np.asarray([measure in keys for keys in self._keys] & (self.trials > 0))

    def sample(self, measure: str) -> Floats:
        """Return the scores, with a row for each variant and a column for each seed."""
        return np.asarray(self._scores[self.measures.index(measure)])

    @functools.cached_property
    def copied(self) -> NDArray[np.bool_]:
        """Tell which variants have several trials that all agree, on more than their success."""
        first = self._scores[..., :1]
        alike = (self._scores == first) | (np.isnan(self._scores) & np.isnan(first)) | ~self.ran
        has_more = np.isfinite(first[1:]).any(axis=(0, 2))
        return np.asarray(alike.all(axis=(0, 2)) & has_more & (self.trials > 1))

    def estimate(self, measure: str, *, as_mean: bool = False) -> Estimate:
        """Give a rate, a median of times, or a mean. A mean of times covers those that came."""
        estimate = method_for(measure, as_mean).alone(self.sample(measure))
        missing = np.where(self.measured(measure), self.trials, 0) - estimate.trials
        estimate = estimate._replace(missing=missing).within(*self._limits(measure, as_mean))
        return estimate.without_interval(self.copied)

    def difference(self, measure: str, *, as_mean: bool = False) -> Estimate:
        """Estimate each variant minus its baseline.

        If either misses a trial, there is no interval, as the missing trials may be its worst.
        """
        sample, baselines = self.sample(measure), self.grid.baselines
        if as_mean:
            sample = np.where(np.isinf(sample), np.nan, sample)
        method = method_for(measure, as_mean)
        if self.paired:
            difference = method.paired(intervals.minus(sample, sample[baselines]))
        else:
            difference = method.independent(sample, sample[baselines])
        # Two times that never came are not 0 apart.
        has_any = np.asarray(np.isfinite(sample).any(axis=1))
        value = np.where(has_any | has_any[baselines], difference.value, np.nan)
        missing = self.estimate(measure, as_mean=as_mean).missing
        missing = np.maximum(missing, missing[baselines])
        in_doubt = (missing > 0) | np.isnan(value) | (self.copied & self.copied[baselines])
        lowest, highest = self._limits(measure, as_mean)
        span = np.max(highest) - lowest
        difference = difference._replace(value=value, missing=missing)
        return difference.within(-span, span).without_interval(in_doubt)

    def best(self, measure: str, groups: Integers) -> NDArray[np.bool_]:
        """Mark the best of the variants in each row of `groups`, unless all of them are equal."""
        sign = {LOWER: 1.0, HIGHER: -1.0}.get(definition_of(measure).better, np.nan)
        cost, best = sign * self.estimate(measure).ranked[groups], np.zeros(len(self.grid), bool)
        lowest, highest = (each.reduce(cost, 1, keepdims=True) for each in (np.fmin, np.fmax))
        best[groups] = (cost == lowest) & (lowest < highest)
        return best

    def _limits(self, measure: str, as_mean: bool) -> tuple[float, float | Floats]:
        if not is_shipped(measure):  # then only its values can tell
            sample = self.sample(measure)
            if (sample < 0.0).any():
                return -np.inf, np.inf
            return 0.0, np.inf if (sample > 1.0).any() else 1.0
        if measure in TIMES and as_mean:
            return 0.0, self._longest
        return 0.0, 1.0 if measure in SHARES else np.inf


class Method(NamedTuple):
    """The intervals for one kind of measure: of a variant, and of a difference between two."""

    alone: Callable[[Floats], Estimate]
    paired: Callable[[Floats], Estimate]
    independent: Callable[[Floats, Floats], Estimate]


def method_for(measure: str, as_mean: bool = False) -> Method:
    if measure == SUCCESS:
        return Method(intervals.rate, intervals.paired_rate_difference, intervals.rate_difference)
    if measure in TIMES and not as_mean:
        return Method(intervals.median, intervals.median, intervals.median_difference)
    return Method(intervals.mean, intervals.mean, intervals.mean_difference)
