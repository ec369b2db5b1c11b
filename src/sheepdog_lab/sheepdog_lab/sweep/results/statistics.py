"""The statistics of a sweep, gathered in memory that does not depend on the number of trials."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sheepdog_core.arrays import Floats
from sheepdog_core.errors import InputError, excerpt, suggest
from sheepdog_lab.measures.summary import Summary
from sheepdog_lab.sweep.grid import VariantGrid
from sheepdog_lab.sweep.results import intervals
from sheepdog_lab.sweep.results.intervals import Estimate, Moments

# The share of trials in which the herd's centre came within the goal's tolerance.
SUCCESS = 'success_rate'
DEFAULT_MEASURES = ('guidance_distance', SUCCESS, 'final_distance', 'arrival_step')
MOST_FAILURES_KEPT = 50

_NOT_MEASURES = ('format_version', 'steps', 'sheep', 'dogs', 'seed', 'steps_per_second')


class Failure(NamedTuple):
    """A trial that gave no summary."""

    number: int  # of its variant
    trial: str
    error: str


def measures_in(summary_keys: Iterable[str]) -> list[str]:
    return [SUCCESS, *(key for key in summary_keys if key not in _NOT_MEASURES)]


def chosen_measures(wanted: Sequence[str], summary_keys: Iterable[str]) -> list[str]:
    """Check the measures that a user asks for. None at all means the usual ones."""
    known = measures_in(summary_keys)
    for name in wanted:
        if name not in known:
            raise InputError(f'measures: {excerpt(name)} is unknown; {suggest(name, known)}')
    return list(dict.fromkeys(wanted or DEFAULT_MEASURES))


class Statistics:
    """Gives estimates in arrays of the grid's shape. A failed trial counts towards none."""

    def __init__(
        self,
        grid: VariantGrid,
        summary_keys: Iterable[str],
        *,
        paired: bool,
        units: Mapping[str, str] | None = None,
    ) -> None:
        """`paired` says that the summaries of one call to `add` share a seed.

        `units` names the unit of each measure that is not in the scenario's own.
        """
        self.grid, self.paired, self.units = grid, paired, units or {}
        self.measures = measures_in(summary_keys)
        self.finished = np.zeros(len(grid), np.int64)
        self.failed = np.zeros(len(grid), np.int64)
        self.failures: list[Failure] = []  # the first few
        self._samples = Moments.empty((*grid.shape, len(self.measures)))
        self._differences = Moments.empty((*grid.shape, len(self.measures)))

    def add(self, summaries: Mapping[int, Summary]) -> None:
        """Take at most one summary for each variant, by the variant's number."""
        rows = np.full((len(self.grid), len(self.measures)), np.nan)
        for number, summary in summaries.items():
            measurable = summary.get('guidance_distance') is not None
            success = summary.get('arrival_step') is not None if measurable else None
            rows[number] = np.array([success, *map(summary.get, self.measures[1:])], float)
            self.finished[number] += 1
        values = rows.reshape(self._samples.mean.shape)
        self._samples.add(values)
        if self.paired and self.grid.compared is not None:
            self._differences.add(values - values[self._baseline])

    def add_failure(self, number: int, trial: str, error: str) -> None:
        self.failed[number] += 1
        if len(self.failures) < MOST_FAILURES_KEPT:
            self.failures.append(Failure(number, trial, error))

    @property
    def copied(self) -> NDArray[np.bool_]:
        """Tell which variants have several trials that all agree on every measure."""
        trials, _, squares = self._samples
        finished = self.finished.reshape(self.grid.shape)
        alike = (squares == 0.0) & ((trials == 0) | (trials == finished[..., None]))
        return np.asarray((finished > 1) & alike.all(axis=-1) & trials.any(axis=-1))

    def estimate(self, measure: str) -> Estimate:
        sample = self._samples.at((..., self.measures.index(measure)))
        if measure == SUCCESS:
            return _without_interval(intervals.rate(sample), self.copied)
        value, low, high, trials = _without_interval(intervals.mean(sample), self.copied)
        # No measure is negative, so cutting the interval to the possible values loses no coverage.
        most = 1.0 if measure.endswith('_fraction') else np.inf
        return Estimate(value, np.maximum(low, 0.0), np.minimum(high, most), trials)

    def deviation(self, measure: str) -> Floats:
        return np.sqrt(self._samples.at((..., self.measures.index(measure))).variance)

    def difference(self, measure: str) -> Estimate:
        """Estimate each variant minus the one that has the compared axis's first value."""
        column = (..., self.measures.index(measure))
        copied = self.copied & self.copied[self._baseline]
        if self.paired:
            paired = intervals.paired_rate_difference if measure == SUCCESS else intervals.mean
            return _without_interval(paired(self._differences.at(column)), copied)
        sample = self._samples.at(column)
        unpaired = intervals.rate_difference if measure == SUCCESS else intervals.mean_difference
        return _without_interval(unpaired(sample, sample.at(self._baseline)), copied)

    @property
    def _baseline(self) -> tuple[slice, ...]:
        assert self.grid.compared is not None
        return (*[slice(None)] * self.grid.compared, slice(1))


def _without_interval(estimate: Estimate, where: NDArray[np.bool_]) -> Estimate:
    low, high = (np.where(where, np.nan, end) for end in (estimate.low, estimate.high))
    return estimate._replace(low=low, high=high)
