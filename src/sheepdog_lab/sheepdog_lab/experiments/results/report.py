"""The page on which every experiment reports, and the report of a sweep."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sheepdog_core.files.fingerprints import own_commit
from sheepdog_core.files.outputs import replacing
from sheepdog_core.wording import counted, listed, say
from sheepdog_lab.experiments.results import figures, tables
from sheepdog_lab.experiments.results.csv_files import write_statistics
from sheepdog_lab.experiments.results.findings import finding_of
from sheepdog_lab.experiments.results.latex import latex_file
from sheepdog_lab.experiments.results.statistics import Statistics
from sheepdog_lab.experiments.scores import ERROR, NOT_RECORDED, SUCCESS
from sheepdog_lab.experiments.trials_csv import scenario_name
from sheepdog_lab.experiments.variants import Design
from sheepdog_lab.measures.definitions import TIMES, definition_of
from sheepdog_lab.measures.summary_text import CAUSES
from sheepdog_lab.reports.page import Page

_FEW_TRIALS = 10
_LONGEST_OPEN_TABLE = 24
_LONGEST_TABLE = 500
_CAUSES = CAUSES | {
    ERROR: 'the trial could not be run to its end',
    NOT_RECORDED: 'the trial was run by a release that did not tell how it failed',
}


class ReportInfo(NamedTuple):
    """What a report says of where its trials came from."""

    title: str
    subtitle: str = ''
    description: str = ''
    facts: Sequence[tuple[str, str]] = ()
    commands: Sequence[tuple[str, str]] = ()  # each below the sentence that introduces it
    warnings: Sequence[str] = ()


def info_of(design: Design, folder: Path, command: str = '') -> ReportInfo:
    """Describe an experiment on simulated trials, which `command` repeats."""
    seeds, scenario = design.seeds, folder / scenario_name(0, len(design.variants))
    trial = shlex.join(['sheepdog', 'trial', str(scenario), '--seed', str(seeds[0])])
    launch = shlex.join(['sheepdog', 'launch', f'scenario:={scenario}', f'seed:={seeds[0]}'])
    commands = [
        ('This command gives the same results:', command),
        ('To run a row of trials.csv again, give its scenario and seed:', f'{trial}\n{launch}'),
    ]
    facts = [
        ('success', '; or '.join(design.rules)),
        ('versions', ', '.join(design.versions)),
        ('commit', own_commit() or 'unknown'),
    ]
    subtitle = (
        f'{len(design):,} simulated trials: {len(design.variants):,} variants, '
        f'each with seeds {seeds[0]} to {seeds[-1]}'
    )
    title, description = design.settings.title, design.settings.description
    return ReportInfo(title, subtitle, description, facts, commands if command else commands[1:])


def write_report(
    folder: Path, stats: Statistics, measures: Sequence[str], info: ReportInfo
) -> Path:
    """Write all the results of a sweep, and return the path of the page."""
    page = ResultsPage(info, stats, finding_of(stats, measures))
    page.add_statistics(measures)
    write_statistics(folder, stats)
    return page.finish(folder)


class ResultsPage(Page):
    """A page whose warnings and main tables also go into tables.md and tables.tex."""

    def __init__(self, info: ReportInfo, stats: Statistics, finding: str) -> None:
        super().__init__(info.title, info.subtitle, finding)
        self.stats, self._info = stats, info
        self._tables: dict[str, tables.TextTable] = {}  # by caption
        self._warnings = list(info.warnings)
        for warning in info.warnings:
            say(warning)
        if errors := stats.errors.sum():  # of which the command tells at its end
            self._warnings.append(
                f'{errors:,} of {stats.trials.sum():,} trials failed with an error, and count as '
                'failures.'
            )
        if info.description:
            self.paragraph(info.description)
        for warning in self._warnings:
            self.warning(warning)

    def show(self, table: tables.TextTable, caption: str, *, saved: bool = True) -> None:
        caption = self._save(table, caption) if saved else f'{caption}.{table.key()}'
        if (count := len(table.rows)) > _LONGEST_TABLE:
            caption += f' These are the first {_LONGEST_TABLE} rows; the CSV files have all.'
        folded_as = f'Table of {count:,} rows' if count > _LONGEST_OPEN_TABLE else ''
        self.table(table.header, table.rows[:_LONGEST_TABLE], caption, folded_as, table.labels)

    def add_statistics(
        self, measures: Sequence[str], opening: Callable[[], None] = lambda: None
    ) -> None:
        """Add any `opening`, and sections for some measures, the failures, and all measures."""
        stats = self.stats
        for warning in _caveats(stats):
            say(warning)
            self.warning(warning)
            self._warnings.append(warning)
        self.warn_of_few_trials()
        overview = tables.estimates_table(stats, [SUCCESS, *measures])
        self._save(overview, 'All variants, with 95% intervals in brackets')
        opening()
        for measure in measures:
            if self.introduce(measure):
                self._add_measure(measure)
        self.add_failures()
        self.section('All measures')
        everything = tables.estimates_table(stats, stats.measures)
        self.show(everything, 'Estimates and 95% intervals', saved=False)
        self.definitions(stats.measures)

    def warn_of_few_trials(self) -> None:
        trials = self.stats.trials
        if (fewest := trials[trials > 0].min(initial=_FEW_TRIALS)) < _FEW_TRIALS:
            self.warning(
                f'Some variants have only {counted(fewest, "trial")}. With fewer than '
                f'{_FEW_TRIALS}, take the intervals of means as rough. A median needs six for one.'
            )

    def introduce(self, measure: str) -> bool:
        """Begin the section of a measure, and tell whether any trial has a value to show."""
        stats, definition = self.stats, definition_of(measure)
        self.section(tables.measure_name(measure, stats.units.get(measure)).capitalize())
        self.paragraph(definition.text)
        has_value = np.isfinite(stats.sample(measure)).any(axis=1)
        # Only these variants can tell why they have none.
        tried = stats.measured(measure) & (stats.errors < stats.trials)
        cause = definition.lacking if tried.any() else ''
        if not has_value.any():
            self.paragraph(f'{f"{cause}, so no" if cause else "No"} trial has a value for this.')
        elif cause and (empty := np.sum(tried & ~has_value)):
            self.paragraph(
                f'{cause} in {empty:,} of the {tried.sum():,} variants that measured it.'
            )
        return bool(has_value.any())

    def caption_of(self, measure: str) -> str:
        if measure == SUCCESS:
            errors = ', with an error counted as a failure' if self.stats.first_errors else ''
            return f'Share of trials that succeeded{errors}'
        name = tables.estimate_name(measure, self.stats.units.get(measure)).capitalize()
        return (
            f'{name}, with a time that never came counted as endless' if measure in TIMES else name
        )

    def add_failures(self) -> None:
        stats = self.stats
        if not any(stats.failures):
            return
        self.section('How trials failed')
        self.show(table := tables.failures_table(stats), 'Number of trials that failed in each way')
        self.table(
            [], [item for item in _CAUSES.items() if item[0] in table.header[table.labels :]]
        )
        if errors := stats.first_errors:
            rows = [
                (stats.grid.describe(one.number), f'seed {one.seed}', one.error) for one in errors
            ]
            caption = f'{len(errors):,} of the {stats.errors.sum():,} errors in trials.csv.'
            self.table(['variant', 'trial', 'error'], rows, caption)

    def finish(self, folder: Path, method: str = '') -> Path:
        """Add the method, by default that of a sweep. Write the page, and return its path."""
        self.section('Method')
        self.paragraph(method or method_of(self.stats))
        self.table([], self._info.facts)
        for sentence, command in self._info.commands:
            self.paragraph(sentence)
            self.code(command)
        parts = [*map(tables.markdown_text, self._warnings)]
        for caption, table in self._tables.items():
            parts += [f'## {tables.markdown_text(caption[:-1])}', table.as_markdown()]
        texts = {'md': '\n\n'.join(parts) + '\n', 'tex': latex_file(self._tables, self._warnings)}
        for suffix, text in texts.items():
            with replacing(folder / f'tables.{suffix}') as draft:
                draft.write_text(text, 'utf-8', 'replace')
        return self.write(folder)

    def _save(self, table: tables.TextTable, caption: str) -> str:
        """Keep a table for the files, and return its whole caption."""
        self._tables[caption := f'{caption}.{table.key()}'] = table
        return caption

    def _add_measure(self, measure: str) -> None:
        stats, grid, what = self.stats, self.stats.grid, self.caption_of(measure)
        unit, estimate = stats.units.get(measure), stats.estimate(measure)
        compares, cut = grid.compared is not None, figures.panels_left_out(grid)
        figure = figures.interval_figure(grid, estimate, measure, unit=unit)
        self.figure(measure, figure, f'{what}, with 95% intervals.{figures.key_to(estimate)}{cut}')
        if compares and (difference := stats.difference(measure)).trials.any():
            figure = figures.interval_figure(grid, difference, measure, differences=True, unit=unit)
            kind = 'Median differences' if measure in TIMES else 'Differences'
            caption = f'{kind}{", seed by seed" if stats.paired else ""}, with 95% intervals.'
            self.figure(f'{measure}_difference', figure, caption + figures.key_to(difference) + cut)
        if heat_map := figures.heat_map(grid, estimate.ranked, measure, unit):
            why = 'its median is endless' if measure in TIMES else 'any of its trials has no value'
            blanks = '' if np.isfinite(estimate.ranked).all() else f' A cell is blank if {why}.'
            cut = figures.panels_left_out(grid, heat_map=True)
            self.figure(f'{measure}_map', heat_map, f'{what}.{blanks}{cut}')
        if compares:
            self.show(tables.comparison_table(stats, measure), f'{what} (95% interval)')
        else:
            self.show(
                tables.estimates_table(stats, [measure]), f'{what} (95% interval)', saved=False
            )


def _caveats(stats: Statistics) -> Iterator[str]:
    """Say where the numbers are not what a reader would take them for."""
    if copied := [*map(stats.grid.describe, np.flatnonzero(stats.copied).tolist())]:
        names = listed(f'({name})' if ', ' in name else name for name in copied)
        cause = 'do not depend on the seed' if stats.paired else 'all gave the same results'
        yield (
            f'The trials of {counted(len(copied), "variant")} {cause}, so they count as one and '
            f'have no interval{names and f": {names}"}.'
        )
    if stats.units:
        yield (
            'The scenarios differ in their units, so the statistics are converted to '
            f"{listed(dict.fromkeys(stats.units.values()))}. trials.csv keeps each scenario's own, "
            "and so does a plug-in's measure."
        )


def method_of(stats: Statistics) -> str:
    differences = (
        "All variants ran with the same seeds, so differences are taken seed by seed: Student's "
        "t for means, the sign test for times, and Bonett and Price's interval for success."
        if stats.paired
        else "Runs are taken as independent: differences have Welch's interval for means, Mann and "
        "Whitney's for times, and Newcombe's for success."
    )
    unit = 'metres' if 'm' in stats.units.values() else "each scenario's unit"
    return (
        f"Lengths are in {unit}. A trial with an error has failed. Means have Student's t "
        "intervals, and success rates Wilson's. Times are medians, in which one that never came "
        f"is endless, with the sign test's intervals. {differences} No interval is corrected for "
        'multiple comparisons: where nothing differs, about one difference in twenty will still '
        'exclude zero.'
    )
