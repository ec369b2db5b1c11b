"""The report of a sweep on robots, which sets each trial beside simulations from its starts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sheepdog_core.arrays import Floats
from sheepdog_core.files.outputs import replacing
from sheepdog_core.loading import scenario_from_json
from sheepdog_core.wording import counted, listed, say
from sheepdog_lab.experiments.attempts import ATTEMPTS_NAME, Attempts, starting_from
from sheepdog_lab.experiments.grid import Axis, VariantGrid
from sheepdog_lab.experiments.results import figures, tables
from sheepdog_lab.experiments.results.csv_files import write_statistics
from sheepdog_lab.experiments.results.findings import finding_of
from sheepdog_lab.experiments.results.intervals import Estimate, minus
from sheepdog_lab.experiments.results.report import ReportInfo, ResultsPage
from sheepdog_lab.experiments.results.statistics import Statistics, method_for
from sheepdog_lab.experiments.running import TrialSource
from sheepdog_lab.experiments.scores import SUCCESS, score_of
from sheepdog_lab.experiments.trials import Trial, Variant
from sheepdog_lab.experiments.trials_csv import write_csv
from sheepdog_lab.frames import length_unit_name
from sheepdog_lab.measures.definitions import LENGTHS, SPEEDS

SIMULATIONS = 20  # beside each trial

_METHOD = (
    f'Each trial was simulated with {SIMULATIONS} seeds, from the places and headings at which its '
    'robots started. Its gap is its own value minus the mean of those, or their median for a time.'
)
_RANGE = (
    f'A line spans the {SIMULATIONS} simulated trials. If simulation were exact, about one robot '
    'trial in ten would lie beyond its line.'
)


def write_robot_report(
    attempts: Attempts, stats: Statistics, pool: TrialSource, info: ReportInfo, backend: str
) -> Path:
    """Write all the results of a finished sweep on robots, and return the path of the page."""
    gap, measures = Gap(attempts, stats, pool), attempts.design.measures
    robots = 'real robots' if backend == 'hardware' else 'emulated robots, not real ones'
    info = info._replace(
        subtitle=info.subtitle.replace('simulated trials', f'trials on {robots}'),
        commands=[('This command ran the trials:', info.commands[0][1])],
        warnings=[*gap.warnings()],
    )
    page = ResultsPage(info, stats, f'{finding_of(stats, measures)} {gap.finding()}')
    page.add_statistics(measures, lambda: gap.show(page))
    write_statistics(attempts.folder, stats)
    write_csv(attempts.folder / 'gap.csv', gap.rows())
    return page.finish(attempts.folder)


def _alone(values: Floats) -> Estimate:
    """Make estimates that have no interval."""
    nothing = np.full_like(values, np.nan)
    return Estimate.of(values, nothing, nothing, np.ones_like(values))


class Gap:
    """Arrays have a row for each variant, and a column for each seed."""

    def __init__(self, attempts: Attempts, stats: Statistics, pool: TrialSource) -> None:
        self._attempts, self._stats, design = attempts, stats, attempts.design
        self._measures = list(dict.fromkeys([SUCCESS, *design.measures, *SPEEDS]))
        unit = length_unit_name(scenario_from_json(design.variants[0].scenario))
        self._units = dict.fromkeys(LENGTHS, unit) | dict.fromkeys(SPEEDS, f'{unit}/s')
        self._trials = [(number, seed) for number in range(len(stats.grid)) for seed in stats.seeds]
        self._counted = [attempts.counted(*trial) for trial in self._trials]
        self._errors: dict[str, None] = {}
        scores = np.full((len(stats.measures), len(self._trials), SIMULATIONS), np.nan)
        say(f'simulating each trial {SIMULATIONS} times, from its measured starts')
        for result in pool.run(self._simulations()):
            if result.error:
                self._errors[result.error] = None
            else:
                number, seed = self._trials[result.number]
                own = result._replace(summary=design.variants[number].measured(result.summary))
                at = result.number, result.seed - seed
                scores[(..., *at)] = [score_of(own, measure) for measure in stats.measures]
        by_variant = scores.reshape(len(scores), *stats.ran.shape, SIMULATIONS)
        self._scores: dict[str, Floats] = dict(zip(stats.measures, by_variant, strict=True))
        self._sizes = {measure: self._size(measure) for measure in self._measures}

    def simulated(self, measure: str) -> Estimate:
        """Return the middle, the least and the most of each trial's simulations."""
        sample = self._scores[measure]
        low, high = (extreme.reduce(sample, axis=-1) for extreme in (np.fmin, np.fmax))
        return method_for(measure).alone(sample)._replace(low=low, high=high)

    def gaps(self, measure: str) -> Floats:
        return minus(self._stats.sample(measure), self.simulated(measure).value)

    def estimate(self, measure: str) -> Estimate:
        """Return the gap of each variant."""
        gap = method_for(measure).paired(self.gaps(measure))
        return gap.within(-1.0, 1.0) if measure == SUCCESS else gap

    def finding(self) -> str:
        grid = self._stats.grid
        clear = [
            f'the {tables.measure_name(measure)}'
            + (f' with {grid.describe(number)}' if len(grid) > 1 else '')
            for measure in self._measures
            for number in np.flatnonzero(self.estimate(measure).excludes_zero).tolist()
        ]
        beyond = '; '.join(text for measure in self._measures for text in self._beyond(measure))
        finding = (
            f'Some trials lie beyond the simulated range: {beyond}. Chance explains one in ten.'
            if beyond
            else 'No trial lies beyond the simulated range, in the measures that are drawn.'
        )
        return finding + (f' The gap is clear in {listed(clear, 3)}.' if clear else '')

    def warnings(self) -> Iterator[str]:
        if repeated := sum(not each.counts for each in self._attempts.all):
            yield (
                f'Disturbed and repeated: {counted(repeated, "trial")}. Only the repeats count, '
                f'and {ATTEMPTS_NAME} tells what happened.'
            )
        if lost := self._counted.count(None):
            yield f'Not simulated, for lack of a bag: {counted(lost, "trial")}.'
        if guessed := sum(each.start_error is None for each in filter(None, self._counted)):
            yield (
                f'Positions are estimated or missing in {counted(guessed, "trial")}, so simulation '
                'begins at the starts that were asked for.'
            )
        if self._errors:
            yield f'Some simulations failed, and are left out: {listed(self._errors, 2)}.'

    def show(self, page: ResultsPage) -> None:
        stats = self._stats
        page.section('Robots and simulation')
        page.paragraph(_METHOD)
        rows = []
        for measure in self._measures:
            robots, gap = stats.estimate(measure), self.estimate(measure)
            name = tables.estimate_name(measure, self._units.get(measure))
            simulated = _alone(method_for(measure).alone(self.simulated(measure).value).value)
            for number, titles in enumerate(stats.grid.titles):
                mark = '†' if gap.excludes_zero[number] else ''
                cells = [self._text(e.at(number), measure) for e in (robots, simulated)]
                is_endless = np.isinf([robots.value[number], simulated.value[number]]).all()
                cells.append('–' if is_endless else self._text(gap.at(number), measure, mark))
                rows.append([name, *titles, *cells])
        header = ['measure', *stats.grid.names, 'robots', 'simulation', 'gap']
        table = tables.TextTable(header, rows, len(header) - 3)
        page.show(table, 'Robots and simulation, with 95% intervals')
        for measure in self._measures[1:]:
            self._draw(page, measure)
        page.show(self._trials_table(), 'Each trial: on robots | in simulation')

    def rows(self) -> Iterator[list[Any]]:
        """Yield gap.csv."""
        stats, values = self._stats, list(self._stats.grid.variants())
        yield [*stats.grid.names, 'seed', 'measure', 'robots', 'simulation', 'least', 'most', 'gap']
        for measure in stats.measures:
            columns = stats.sample(measure), *self.simulated(measure)[:3], self.gaps(measure)
            cells = np.reshape(columns, (len(columns), -1)).T.tolist()
            for (number, seed), row in zip(self._trials, cells, strict=True):
                yield [*values[number], seed, measure, *row]

    def _beyond(self, measure: str) -> Iterator[str]:
        """Count the trials on each side of the simulated range, with their gaps in per cent."""
        robots, (middle, least, most) = self._stats.sample(measure), self.simulated(measure)[:3]
        for side, where in (('higher', robots > most), ('lower', robots < least)):
            if where.any():
                with np.errstate(all='ignore'):
                    shares = np.abs(robots[where] / middle[where] - 1)
                ends = dict.fromkeys(f'{each:.0%}' for each in (shares.min(), shares.max()))
                is_told = np.isfinite([shares, middle[where]]).all() and measure != SUCCESS
                by = f' (by {" to ".join(ends)})' if is_told else ''
                count = f'{where.sum()} of {np.sum(~np.isnan(self.gaps(measure)))}'
                yield f'the {tables.measure_name(measure)} is {side} in {count}{by}'

    def _name(self, measure: str) -> str:
        return tables.measure_name(measure, self._units.get(measure))

    def _text(self, estimate: Estimate, measure: str, mark: str = '') -> str:
        return tables.interval_text(estimate, measure, mark, size=self._sizes[measure])

    def _size(self, measure: str) -> float:
        """All numbers of a measure are rounded alike, so that its largest gap shows."""
        sizes = np.abs([self.gaps(measure), self._stats.sample(measure) / 100])
        return float(sizes[np.isfinite(sizes)].max(initial=0.0))

    def _simulations(self) -> Iterator[Trial]:
        for index, attempt in enumerate(self._counted):
            if attempt:
                number, seed = attempt.result[:2]
                variant = self._attempts.design.variants[number]
                scenario = starting_from(variant, attempt.starts, attempt.keys)
                with replacing(self._attempts.folder / f'starts/{attempt.bag.name}.json') as draft:
                    draft.write_text(scenario.to_json(), 'utf-8')
                variant = Variant.of(scenario, variant.keys)
                yield from (Trial(index, seed + more, variant) for more in range(SIMULATIONS))

    def _draw(self, page: ResultsPage, measure: str) -> None:
        axes = self._stats.grid.axes
        seeds = Axis('seed', tuple(map(str, self._stats.seeds)))
        grid = VariantGrid((*axes, seeds, Axis('', ('simulation', 'robots'))), len(axes) + 1)
        pairs = zip(self.simulated(measure), _alone(self._stats.sample(measure)), strict=True)
        both = Estimate(*(np.stack(pair, axis=-1).ravel() for pair in pairs))
        if np.isfinite(both.value).any():
            middle = np.repeat(self.simulated(measure).value, 2)
            both = Estimate._make([*(minus(each, middle) for each in both[:3]), *both[3:]])
            name = f'{self._name(measure)}\ngap from simulation'
            figure = figures.interval_figure(grid, both, measure, name=name, along=len(axes))
            caption = f'The gap in {self._name(measure)}. {_RANGE}{figures.key_to(both)}'
            page.figure(f'{measure}_gap', figure, caption)

    def _trials_table(self) -> tables.TextTable:
        grid, rows = self._stats.grid, []
        columns = {m: (self._stats.sample(m), self.simulated(m).value) for m in self._measures}
        for (number, seed), attempt in zip(self._trials, self._counted, strict=True):
            at, error = (number, self._stats.seeds.index(seed)), attempt and attempt.start_error
            cells = [' | '.join(self._text(_alone(e[at]), m) for e in columns[m]) for m in columns]
            start = '–' if error is None else f'{100 * error:.1f}'
            rows.append([*grid.titles[number], str(seed), *cells, start])
        header = [*grid.names, 'seed', *map(self._name, columns), 'start error (cm)']
        return tables.TextTable(header, rows, len(grid.axes) + 1)
