"""Estimates as tables for people."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sheepdog_core.arrays import Integers
from sheepdog_core.wording import counted
from sheepdog_lab.experiments.results.intervals import Estimate
from sheepdog_lab.experiments.results.statistics import Statistics
from sheepdog_lab.experiments.scores import SUCCESS
from sheepdog_lab.measures.definitions import TIMES
from sheepdog_lab.measures.outcome.failure import FAILURES
from sheepdog_lab.measures.summary_text import in_columns
from sheepdog_lab.reports.page import Bold

_MARKS = {
    '∞': '∞ stands for a time that never came',
    '†': '† marks a clear difference, whose interval excludes zero',
    'n = ': 'A cell with n covers only the n trials that have a value, and is not ranked',
}


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # how many columns come before the numbers

    def as_text(self, *, brief: bool = False) -> str:
        """Align the columns, for a terminal. If `brief`, a cell has only its first line."""

        def text(cell: str) -> str:
            words = (cell.partition('\n')[0] if brief else cell).split()
            return ' '.join([*words, 'best'] if isinstance(cell, Bold) else words)

        return in_columns([[*map(text, row)] for row in [self.header, *self.rows]])

    def as_markdown(self) -> str:
        def text(cell: str) -> str:
            return f'**{markdown_text(cell)}**' if isinstance(cell, Bold) else markdown_text(cell)

        rows = [self.header, ['---'] * len(self.header), *self.rows]
        return '\n'.join(f'| {" | ".join(map(text, row))} |' for row in rows)

    def key(self) -> str:
        """Explain the marks that the table has, in sentences for its caption."""
        cells = [cell for row in self.rows for cell in row[self.labels :]]
        notes = [text for mark, text in _MARKS.items() if any(mark in cell for cell in cells)]
        if any(isinstance(cell, Bold) for cell in cells):
            notes.insert(0, 'The best estimates are bold')
        return ''.join(f' {note}.' for note in notes)


def markdown_text(text: str) -> str:
    return re.sub(r'[\\|<>`*\[\]&$]', r'\\\g<0>', ' '.join(text.split()))


def measure_name(measure: str, unit: str | None = None) -> str:
    return measure.replace('_', ' ') + (f' ({unit})' if unit else '')


def estimate_name(measure: str, unit: str | None = None) -> str:
    """Name what `Statistics.estimate` gives, as in `median success step`."""
    kind = '' if measure == SUCCESS else 'median ' if measure in TIMES else 'mean '
    return kind + measure_name(measure, unit)


def interval_text(
    estimate: Estimate, measure: str, mark: str = '', gap: str = ' ', size: float = 0.0
) -> str:
    """Write one estimate as `59 (47 to 71)`, and say so if not all trials had a value."""
    value, low, high, trials, missing = map(float, estimate)
    if math.isnan(value):
        return '–'
    scale, unit = (100, '%') if measure == SUCCESS else (1, '')
    # Round to two significant digits of `size` or the interval's width, since more mean nothing.
    size = size or (high - low if 0.0 < high - low < math.inf else abs(value) / 10)
    is_whole = measure in (SUCCESS, *TIMES) or not size
    decimals = 0 if is_whole else min(6, max(0, 1 - math.floor(math.log10(size))))

    def number(amount: float) -> str:
        text = f'{round(amount * scale, decimals) + 0.0:,.{decimals}f}'
        return text.replace('-', '−').replace('inf', '∞')

    has_interval = not math.isnan(low) and not (math.isinf(low) and low == high)
    notes = [f'{number(low)} to {number(high)}'] if has_interval else []
    notes += [f'n = {trials:.0f}'] if missing else []
    return number(value) + unit + mark + (f'{gap}({"; ".join(notes)})' if notes else '')


def estimate_cells(stats: Statistics, measure: str, groups: Integers, gap: str = ' ') -> list[str]:
    """Write each variant's estimate. The best in each row of `groups` are bold."""
    estimate, best = stats.estimate(measure), stats.best(measure, groups)
    texts = (interval_text(estimate.at(number), measure, gap=gap) for number in range(len(best)))
    return [Bold(text) if is_best else text for text, is_best in zip(texts, best, strict=True)]


def difference_cells(stats: Statistics, measure: str, gap: str = ' ') -> list[str]:
    """Write each variant's difference from its baseline, and mark those that are clear."""
    differences = map(stats.difference(measure).at, range(len(stats.grid)))
    return [
        interval_text(each, measure, '†' if each.excludes_zero else '', gap) for each in differences
    ]


def variants_table(
    stats: Statistics, columns: Mapping[str, Sequence[str] | Mapping[int, str]]
) -> TextTable:
    """A row for each variant that has any trial. A column has the cells by variant."""
    grid = stats.grid
    rows = [
        [*grid.titles[number], *(cells[number] for cells in columns.values())]
        for number in np.flatnonzero(stats.trials).tolist()
    ]
    return TextTable([*grid.names, *columns], rows, len(grid.axes))


def estimates_table(stats: Statistics, measures: Iterable[str]) -> TextTable:
    counts = [
        f'{trials} ({counted(errors, "error")})' if errors else f'{trials}'
        for trials, errors in zip(stats.trials, stats.errors, strict=True)
    ]
    columns, all_variants = {'trials': counts}, np.arange(len(stats.grid))[None]
    for measure in measures:
        name = estimate_name(measure, stats.units.get(measure))
        columns[name] = estimate_cells(stats, measure, all_variants)
    return variants_table(stats, columns)


def failure_counts(stats: Statistics) -> dict[str, list[int]]:
    """Count each variant's trials, and those that failed in each way."""
    causes = [*FAILURES, *sorted(set().union(*stats.failures))]
    counts = {cause: [each[cause] for each in stats.failures] for cause in causes}
    return {'trials': stats.trials.tolist(), **counts}


def failures_table(stats: Statistics) -> TextTable:
    counts = failure_counts(stats).items()
    return variants_table(stats, {name: [*map(str, each)] for name, each in counts if any(each)})


def comparison_table(stats: Statistics, measure: str) -> TextTable:
    """One measure, with a column for each compared value, then for each difference."""
    grid, compared = stats.grid, stats.grid.compared
    assert compared is not None
    first, *others = labels = grid.axes[compared].titles
    rest, groups = grid.without(compared), grid.arranged(compared)
    estimates, differences = (
        estimate_cells(stats, measure, groups),
        difference_cells(stats, measure),
    )
    rows = [
        [*titles, *(estimates[at] for at in numbers), *(differences[at] for at in numbers[1:])]
        for titles, numbers in zip(rest.titles, groups, strict=True)
    ]
    header = [*rest.names, *labels, *(f'{label} − {first}' for label in others)]
    return TextTable(header, rows, len(rest.axes))
