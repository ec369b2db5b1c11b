"""A study's estimates as tables: for people, for Markdown, and at full precision as CSV."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sheepdog_lab.sweep.grid import VariantGrid
from sheepdog_lab.sweep.results.intervals import Estimate
from sheepdog_lab.sweep.results.statistics import SUCCESS, Tally


class Table(NamedTuple):
    """Cells of text."""

    header: list[str]
    rows: list[list[str]]

    def as_markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return f'| {" | ".join(map(markdown_text, cells))} |\n'

        return ''.join(map(line, [self.header, ['---'] * len(self.header), *self.rows]))


def markdown_text(text: str) -> str:
    return re.sub(r'[\\|<>`*\[\]&$]', r'\\\g<0>', ' '.join(text.split()))


def measure_name(measure: str, unit: str | None = None) -> str:
    return measure.replace('_', ' ') + (f' ({unit})' if unit else '')


def interval_text(estimate: Estimate, measure: str, finished: int) -> str:
    """Write one estimate as `59 (47 to 71)`, and say so if not all trials had a value."""
    value, low, high, trials = map(float, estimate)
    if math.isnan(value):
        return '–'
    scale, unit = (100, '%') if measure == SUCCESS else (1, '')
    # Two digits of the interval's width are all that it can vouch for.
    size = (high - low if high > low else abs(value) / 10) * scale
    decimals = min(6, max(0, 1 - math.floor(math.log10(size)))) if size > 0 and not unit else 0

    def number(amount: float) -> str:
        return f'{round(amount * scale, decimals) + 0.0:,.{decimals}f}'.replace('-', '−')

    notes = [] if math.isnan(low) else [f'{number(low)} to {number(high)}']
    notes += [] if trials == finished else [f'n = {trials:.0f}']
    return number(value) + unit + (f' ({"; ".join(notes)})' if notes else '')


def estimates_table(tally: Tally, measures: Sequence[str]) -> Table:
    """A row for each variant that has any trial, and a column for each measure."""
    estimates = [tally.estimate(measure) for measure in measures]
    rows = []
    for number, index, labels in _variants(tally.grid):
        finished, failed = tally.finished[number], tally.failed[number]
        cells = (
            interval_text(estimate.at(index), measure, finished)
            for measure, estimate in zip(measures, estimates, strict=True)
        )
        if finished or failed:
            rows.append(
                [*labels, f'{finished} + {failed} failed' if failed else f'{finished}', *cells]
            )
    names = (measure_name(measure, tally.units.get(measure)) for measure in measures)
    return Table([*tally.grid.names, 'trials', *names], rows)


def comparison_table(tally: Tally, measure: str) -> Table:
    """One measure, with a column for each compared value, then for each difference."""
    grid, compared = tally.grid, tally.grid.compared
    assert compared is not None
    first, *others = labels = grid.axes[compared].labels
    rest = VariantGrid(grid.axes[:compared] + grid.axes[compared + 1 :], None)
    finished = tally.finished.reshape(grid.shape)
    parts = [(tally.estimate(measure), 0), (tally.difference(measure), 1)]
    rows = []
    for _, index, cells in _variants(rest):
        for estimate, start in parts:
            for level in range(start, len(labels)):
                at = (*index[:compared], level, *index[compared:])
                cells.append(interval_text(estimate.at(at), measure, finished[at]))
        rows.append(cells)
    return Table([*rest.names, *labels, *(f'{label} − {first}' for label in others)], rows)


def statistics_rows(tally: Tally) -> Iterator[list[Any]]:
    """Yield statistics.csv: a row for each measure of each variant."""
    yield [
        *tally.grid.names,
        'measure',
        'n',
        'failed',
        'mean',
        'low',
        'high',
        'deviation',
        *_unit(tally),
    ]
    for measure in tally.measures:
        estimate, deviation = tally.estimate(measure), tally.deviation(measure)
        for (number, index, _), values in zip(
            _variants(tally.grid), tally.grid.variants(), strict=True
        ):
            *interval, trials = map(float, estimate.at(index))
            counts = int(trials), int(tally.failed[number])
            yield [
                *values,
                measure,
                *counts,
                *interval,
                float(deviation[index]),
                *_unit(tally, measure),
            ]


def differences_rows(tally: Tally) -> Iterator[list[Any]]:
    """Yield differences.csv: a row for each measure of each variant but the baselines."""
    grid = tally.grid
    assert grid.compared is not None
    baseline = grid.axes[grid.compared].values[0]
    yield [*grid.names, 'baseline', 'measure', 'n', 'difference', 'low', 'high', *_unit(tally)]
    for measure in tally.measures:
        difference = tally.difference(measure)
        for index, values in zip(np.ndindex(grid.shape), grid.variants(), strict=True):
            if index[grid.compared]:
                *interval, trials = map(float, difference.at(index))
                yield [*values, baseline, measure, int(trials), *interval, *_unit(tally, measure)]


def _unit(tally: Tally, measure: str = '') -> list[str]:
    """Return the cell, or the heading, of a column that only converted measures need."""
    return [tally.units.get(measure, '') if measure else 'unit'] if tally.units else []


def _variants(grid: VariantGrid) -> Iterator[tuple[int, tuple[int, ...], list[str]]]:
    """Yield each variant's number, index and labels."""
    labels = [axis.labels for axis in grid.axes]
    for number, index in enumerate(np.ndindex(grid.shape)):
        yield number, index, [each[level] for each, level in zip(labels, index, strict=True)]
