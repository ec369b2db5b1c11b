"""Write what a sweep found: the page, its figures, and its tables as Markdown and CSV."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sheepdog_core.files.outputs import replacing
from sheepdog_core.wording import counted, listed, say
from sheepdog_lab.reports.page import Report
from sheepdog_lab.sweep.results import figures, tables
from sheepdog_lab.sweep.results.statistics import SUCCESS, Statistics
from sheepdog_lab.sweep.trials_csv import write_csv

_FEW_TRIALS = 10
_LONGEST_OPEN_TABLE = 24
_LONGEST_TABLE = 500


class ReportInfo(NamedTuple):
    """What a report says of where its trials came from."""

    title: str
    subtitle: str
    description: str
    facts: Sequence[tuple[str, str]]
    commands: Sequence[tuple[str, str]]  # each below the sentence that introduces it
    warnings: Sequence[str] = ()


def write_report(
    folder: Path, stats: Statistics, measures: Sequence[str], info: ReportInfo
) -> Path:
    """Return the path of the page."""
    report = Report(info.title, info.subtitle)
    if info.description:
        report.paragraph(info.description)
    warnings = [*info.warnings, *_caveats(stats)]
    for warning in warnings:
        say(warning)
        report.warning(warning)
    _add_warnings(report, stats)
    for measure in measures:
        _add_measure(report, stats, measure)
    report.section('All measures')
    _add_table(report, tables.estimates_table(stats, stats.measures), 'Means and 95% intervals')
    if stats.failures:
        _add_failures(report, stats)
    report.section('Method')
    report.paragraph(_method(stats))
    report.table([], info.facts)
    for sentence, command in info.commands:
        report.paragraph(sentence)
        report.code(command)
    _write_tables(folder, stats, measures, warnings)
    return report.write(folder)


def _caveats(stats: Statistics) -> Iterator[str]:
    """Say where the numbers are not what a reader would take them for."""
    if (copied := stats.copied.ravel()).any():
        variants = itertools.compress(stats.grid.variants(), copied)
        names = listed(
            f'({name})' if ', ' in name else name for name in map(stats.grid.describe, variants)
        )
        cause = 'do not depend on the seed' if stats.paired else 'all gave the same results'
        yield (
            f'The trials of {counted(copied.sum(), "variant")} {cause}, so they count as one and '
            f'have no interval{names and f": {names}"}.'
        )
    if stats.units:
        yield (
            'The scenarios differ in their units, so the statistics are converted to '
            f"{listed(dict.fromkeys(stats.units.values()))}. trials.csv keeps each scenario's own."
        )


def _add_warnings(report: Report, stats: Statistics) -> None:
    if failed := stats.failed.sum():
        report.warning(
            f'{failed:,} of {failed + stats.finished.sum():,} trials failed. They are left out of '
            'every estimate, so a variant looks too good if its bad trials are the ones that fail.'
        )
    if (fewest := stats.finished[stats.finished > 0].min(initial=_FEW_TRIALS)) < _FEW_TRIALS:
        report.warning(
            f'Some variants have only {counted(fewest, "trial")}. With fewer than '
            f'{_FEW_TRIALS}, take the intervals of means as rough.'
        )


def _add_measure(report: Report, stats: Statistics, measure: str) -> None:
    unit = stats.units.get(measure)
    grid, name = stats.grid, tables.measure_name(measure, unit)
    estimate = stats.estimate(measure)
    report.section(name.capitalize())
    if np.isnan(estimate.value).all():
        report.paragraph('No trial has a value for this measure.')
        return
    if (estimate.trials.ravel() < stats.finished).any():
        report.paragraph(
            'Only the trials that have a value count here, so compare these means with care: '
            'a herd that never arrives has no arrival step, for example. The table gives their n.'
        )
    what = 'Share of trials in which the herd arrived' if measure == SUCCESS else f'Mean {name}'
    cut = figures.panels_left_out(grid)
    figure = figures.interval_figure(grid, estimate, measure, unit=unit)
    report.figure(measure, figure, f'{what}, with 95% confidence intervals.{cut}')
    if _compares(stats):
        difference = stats.difference(measure)
        figure = figures.interval_figure(grid, difference, measure, differences=True, unit=unit)
        kind = 'Paired differences, seed by seed' if stats.paired else 'Differences'
        report.figure(f'{measure}_difference', figure, f'{kind}, with 95% intervals.{cut}')
    if heat_map := figures.heat_map(grid, estimate.value, measure, unit):
        cut = figures.panels_left_out(grid, heat_map=True)
        report.figure(f'{measure}_map', heat_map, f'{what}. A blank cell has no value.{cut}')
    _add_table(report, _table_of(stats, measure), f'{what} (95% interval)')


def _compares(stats: Statistics) -> bool:
    return stats.grid.compared is not None and stats.grid.shape[stats.grid.compared] > 1


def _table_of(stats: Statistics, measure: str) -> tables.Table:
    if _compares(stats):
        return tables.comparison_table(stats, measure)
    return tables.estimates_table(stats, [measure])


def _add_table(report: Report, table: tables.Table, caption: str) -> None:
    if len(table.rows) > _LONGEST_TABLE:
        caption += f'. These are the first {_LONGEST_TABLE} rows; statistics.csv has all'
    folded_as = f'Table of {len(table.rows):,} rows' * (len(table.rows) > _LONGEST_OPEN_TABLE)
    report.table(table.header, table.rows[:_LONGEST_TABLE], f'{caption}.', folded_as)


def _add_failures(report: Report, stats: Statistics) -> None:
    names = list(map(stats.grid.describe, stats.grid.variants()))
    report.section('Failed trials')
    report.table(
        ['variant', 'trial', 'error'],
        [(names[each.number], f'seed {each.seed}', each.error) for each in stats.failures],
        f'{len(stats.failures):,} of the {stats.failed.sum():,} in trials.csv.',
    )


def _method(stats: Statistics) -> str:
    differences = (
        "All variants ran with the same seeds, so differences are taken seed by seed: Student's "
        "t for means, and Bonett and Price's interval for success."
        if stats.paired
        else "Runs are taken as independent: differences have Welch's interval for means, and "
        "Newcombe's for success."
    )
    unit = 'metres' if 'm' in stats.units.values() else "the scenario's unit"
    return (
        f"Lengths are in {unit}. A trial succeeds if the herd's centre comes within "
        "the goal's tolerance at any step. Means have Student's t intervals, and success rates "
        f"Wilson's. {differences} No interval is corrected for multiple comparisons: "
        'where nothing differs, about one difference in twenty will still exclude zero.'
    )


def _write_tables(
    folder: Path, stats: Statistics, measures: Sequence[str], warnings: Sequence[str]
) -> None:
    parts = {'All variants': tables.estimates_table(stats, measures)}
    write_csv(folder / 'statistics.csv', tables.statistics_rows(stats))
    if _compares(stats):
        parts |= {
            tables.measure_name(each, stats.units.get(each)).capitalize(): _table_of(stats, each)
            for each in measures
        }
        write_csv(folder / 'differences.csv', tables.differences_rows(stats))
    else:
        (folder / 'differences.csv').unlink(missing_ok=True)  # from another grouping of bags
    text = 'Means, with 95% intervals in brackets.\n'
    text += ''.join(f'\n{tables.markdown_text(warning)}\n' for warning in warnings)
    text += ''.join(f'\n## {title}\n\n{table.as_markdown()}' for title, table in parts.items())
    with replacing(folder / 'tables.md') as draft:
        draft.write_text(text, 'utf-8', 'replace')
