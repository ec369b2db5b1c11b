"""Write what a study found: the page, its figures, and its tables as Markdown and CSV."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sheepdog_core.files.outputs import replacing
from sheepdog_core.wording import counted, listed, say
from sheepdog_lab.reports.page import Report
from sheepdog_lab.sweep.results import figures, tables
from sheepdog_lab.sweep.results.statistics import SUCCESS, Tally
from sheepdog_lab.sweep.trials_csv import write_csv

_FEW_TRIALS = 10
_LONGEST_OPEN_TABLE = 24
_LONGEST_TABLE = 500


class About(NamedTuple):
    """What a report says of where its trials came from."""

    title: str
    subtitle: str
    description: str
    facts: Sequence[tuple[str, str]]
    commands: Sequence[tuple[str, str]]  # each below the sentence that introduces it
    warnings: Sequence[str] = ()


def write_report(folder: Path, tally: Tally, measures: Sequence[str], about: About) -> Path:
    """Return the path of the page."""
    report = Report(about.title, about.subtitle)
    if about.description:
        report.paragraph(about.description)
    warnings = [*about.warnings, *_cautions(tally)]
    for warning in warnings:
        say(warning)
        report.warning(warning)
    _add_warnings(report, tally)
    for measure in measures:
        _add_measure(report, tally, measure)
    report.section('All measures')
    _add_table(report, tables.estimates_table(tally, tally.measures), 'Means and 95% intervals')
    if tally.failures:
        _add_failures(report, tally)
    report.section('Method')
    report.paragraph(_method(tally))
    report.table([], about.facts)
    for sentence, command in about.commands:
        report.paragraph(sentence)
        report.code(command)
    _write_tables(folder, tally, measures, warnings)
    return report.write(folder)


def _cautions(tally: Tally) -> Iterator[str]:
    """Say where the numbers are not what a reader would take them for."""
    if (copied := tally.copied.ravel()).any():
        variants = itertools.compress(tally.grid.variants(), copied)
        names = listed(
            f'({name})' if ', ' in name else name for name in map(tally.grid.describe, variants)
        )
        cause = 'do not depend on the seed' if tally.paired else 'all gave the same results'
        yield (
            f'The trials of {counted(copied.sum(), "variant")} {cause}, so they count as one and '
            f'have no interval{names and f": {names}"}.'
        )
    if tally.units:
        yield (
            'The scenarios differ in their units, so the statistics are converted to '
            f"{listed(dict.fromkeys(tally.units.values()))}. trials.csv keeps each scenario's own."
        )


def _add_warnings(report: Report, tally: Tally) -> None:
    if failed := tally.failed.sum():
        report.warning(
            f'{failed:,} of {failed + tally.finished.sum():,} trials failed. They are left out of '
            'every estimate, which flatters a variant whose bad trials are the ones that fail.'
        )
    if 0 < (fewest := tally.finished[tally.finished > 0].min(initial=_FEW_TRIALS)) < _FEW_TRIALS:
        report.warning(
            f'Some variants have only {counted(fewest, "trial")}. With fewer than '
            f'{_FEW_TRIALS}, take the intervals of means as rough.'
        )


def _add_measure(report: Report, tally: Tally, measure: str) -> None:
    unit = tally.units.get(measure)
    grid, name = tally.grid, tables.measure_name(measure, unit)
    estimate = tally.estimate(measure)
    report.section(name.capitalize())
    if np.isnan(estimate.value).all():
        report.paragraph('No trial has a value for this measure.')
        return
    if (estimate.trials.ravel() < tally.finished).any():
        report.paragraph(
            'Only the trials that have a value count here, so compare these means with care: '
            'a herd that never arrives has no arrival step, for example. The table gives their n.'
        )
    what = 'Share of trials in which the herd arrived' if measure == SUCCESS else f'Mean {name}'
    cut = _left_out(figures.panels_left_out(grid))
    figure = figures.interval_figure(grid, estimate, measure, unit=unit)
    report.figure(measure, figure, f'{what}, with 95% confidence intervals.{cut}')
    if _compares(tally):
        figure = figures.interval_figure(
            grid, tally.difference(measure), measure, differences=True, unit=unit
        )
        kind = 'Paired differences, seed by seed' if tally.paired else 'Differences'
        report.figure(f'{measure}_difference', figure, f'{kind}, with 95% intervals.{cut}')
    if heat_map := figures.heat_map(grid, estimate.value, measure, unit):
        cut = _left_out(figures.panels_left_out(grid, heat_map=True))
        report.figure(f'{measure}_map', heat_map, f'{what}. A blank cell has no value.{cut}')
    _add_table(report, _table_of(tally, measure), f'{what} (95% interval)')


def _left_out(count: int) -> str:
    return f' {count:,} more panels are left out; the tables have their numbers.' if count else ''


def _compares(tally: Tally) -> bool:
    return tally.grid.compared is not None and tally.grid.shape[tally.grid.compared] > 1


def _table_of(tally: Tally, measure: str) -> tables.Table:
    if _compares(tally):
        return tables.comparison_table(tally, measure)
    return tables.estimates_table(tally, [measure])


def _add_table(report: Report, table: tables.Table, caption: str) -> None:
    if len(table.rows) > _LONGEST_TABLE:
        caption += f'. These are the first {_LONGEST_TABLE} rows; statistics.csv has all'
    folded_as = f'Table of {len(table.rows):,} rows' * (len(table.rows) > _LONGEST_OPEN_TABLE)
    report.table(table.header, table.rows[:_LONGEST_TABLE], f'{caption}.', folded_as)


def _add_failures(report: Report, tally: Tally) -> None:
    variants = list(tally.grid.variants())
    report.section('Failed trials')
    report.table(
        ['variant', 'trial', 'error'],
        [(tally.grid.describe(variants[number]), *rest) for number, *rest in tally.failures],
        f'{len(tally.failures):,} of the {tally.failed.sum():,} in trials.csv.',
    )


def _method(tally: Tally) -> str:
    differences = (
        "All variants ran with the same seeds, so differences are taken seed by seed: Student's "
        "t for means, and Bonett and Price's interval for success."
        if tally.paired
        else "Runs are taken as independent: differences have Welch's interval for means, and "
        "Newcombe's for success."
    )
    unit = 'metres' if 'm' in tally.units.values() else "the scenario's unit"
    return (
        f"Lengths are in {unit}. A trial succeeds if the herd's centre comes within "
        "the goal's tolerance at any step. Means have Student's t intervals, and success rates "
        f"Wilson's. {differences} Each interval stands alone, with no correction for their number: "
        'where nothing differs, about one difference in twenty will still exclude zero.'
    )


def _write_tables(
    folder: Path, tally: Tally, measures: Sequence[str], warnings: Sequence[str]
) -> None:
    parts = {'All variants': tables.estimates_table(tally, measures)}
    rows = {'statistics.csv': tables.statistics_rows(tally)}
    if _compares(tally):
        parts |= {
            tables.measure_name(each, tally.units.get(each)).capitalize(): _table_of(tally, each)
            for each in measures
        }
        rows['differences.csv'] = tables.differences_rows(tally)
    else:
        (folder / 'differences.csv').unlink(missing_ok=True)  # from another grouping of bags
    for name, lines in rows.items():
        write_csv(folder / name, lines)
    text = ''.join(f'\n{tables.markdown_text(warning)}\n' for warning in warnings)
    text += ''.join(f'\n## {title}\n\n{table.as_markdown()}' for title, table in parts.items())
    with replacing(folder / 'tables.md') as draft:
        draft.write_bytes(
            f'Means, with 95% intervals in brackets.\n{text}'.encode(errors='replace')
        )
