"""The statistics of a sweep, gathered in memory that does not depend on the number of trials."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from sheepdog_core.arrays import Floats
from sheepdog_core.errors import InputError, excerpt, suggest
from sheepdog_lab.measures.summary import Summary
from sheepdog_lab.sweep.grid import VariantGrid
from sheepdog_lab.sweep.results import intervals
from sheepdog_lab.sweep.results.intervals import Estimate, Moments
from sheepdog_lab.sweep.workers.worker import Outcome

# The share of trials in which the herd's centre came within the goal's tolerance.
SUCCESS = 'success_rate'
DEFAULT_MEASURES = ('guidance_distance', SUCCESS, 'final_distance', 'arrival_step')
MOST_FAILURES_KEPT = 50

_NOT_MEASURES = ('format_version', 'steps', 'sheep', 'dogs', 'seed', 'steps_per_second')
_LENGTHS = ('guidance_distance', 'final_distance', 'cohesion', 'dog_path_length')
_SPEEDS = ('sheep_speed', 'dog_speed')
_STEPS = ('arrival_step',)


def measures_in(summary_keys: Iterable[str]) -> list[str]:
    return [SUCCESS, *(key for key in summary_keys if key not in _NOT_MEASURES)]


def chosen_measures(wanted: Sequence[str], summary_keys: Iterable[str]) -> list[str]:
    """Check the measures that a user asks for. None at all means the usual ones."""
    known = measures_in(summary_keys)
    for name in wanted:
        if name not in known:
            raise InputError(f'measures: {excerpt(name)} is unknown; {suggest(name, known)}')
    return list(dict.fromkeys(wanted or DEFAULT_MEASURES))


class CommonUnits:
    """Converts only what differs: lengths to metres, and steps to those of the first scenario."""

    def __init__(self, units: Sequence[Mapping[str, float]]) -> None:
        """Take each scenario's section `units`."""
        self.names: dict[str, str] = {}  # the unit of each measure that is converted
        self._factors: dict[str, tuple[float, ...]] = {}
        lengths, steps = (tuple(each.get(key, 1.0) for each in units) for key in ('length', 'step'))
        if len(set(lengths)) > 1:
            self.names |= dict.fromkeys(_LENGTHS, 'm') | dict.fromkeys(_SPEEDS, 'm/s')
            self._factors |= dict.fromkeys(_LENGTHS + _SPEEDS, lengths)
        if len(set(steps)) > 1:
            self.names |= dict.fromkeys(_STEPS, f'steps of {steps[0]:g} s')
            self._factors |= dict.fromkeys(_STEPS, tuple(step / steps[0] for step in steps))

    def convert(self, summary: Summary, scenario: int) -> Summary:
        return summary | {
            key: summary[key] * factors[scenario]
            for key, factors in self._factors.items()
            if summary.get(key) is not None
        }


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
        self.failures: list[Outcome] = []  # the first few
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

    def add_failure(self, outcome: Outcome) -> None:
        self.failed[outcome.number] += 1
        if len(self.failures) < MOST_FAILURES_KEPT:
            self.failures.append(outcome)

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
