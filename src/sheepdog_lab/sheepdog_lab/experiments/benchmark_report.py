"""A benchmark's tables and figures, each with a row for a dog and a column or panel for a task."""

import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from sheepdog_core import palette
from sheepdog_core.arrays import Integers
from sheepdog_core.loading import scenario_from_json
from sheepdog_core.wording import counted, listed
from sheepdog_lab.experiments.benchmark import UNABLE, Benchmark
from sheepdog_lab.experiments.grid import Axis, VariantGrid
from sheepdog_lab.experiments.results import figures, tables
from sheepdog_lab.experiments.results.csv_files import write_statistics
from sheepdog_lab.experiments.results.findings import no_arrival
from sheepdog_lab.experiments.results.report import ResultsPage, info_of
from sheepdog_lab.experiments.results.statistics import Statistics
from sheepdog_lab.experiments.results.tables import TextTable, estimate_name, interval_text
from sheepdog_lab.experiments.scores import ERROR, SUCCESS, plugin_measures
from sheepdog_lab.experiments.trials import TrialResult
from sheepdog_lab.measures.definitions import SHARES, TIMES
from sheepdog_lab.measures.outcome.rule import rule_of_all_seeds
from sheepdog_lab.reports.page import figure_style

NOT_APPLICABLE = 'n/a'

_DOGS = 1  # the number of their axis
_ALL_TAKEN = 'all it can take'
_PANELS_IN_A_ROW = 5


def write_benchmark_report(
    folder: Path, benchmark: Benchmark, stats: Statistics, command: str
) -> str:
    """Write all files, and return the table of success and the path of the page as text."""
    design, suite = benchmark.design, f'the suite {benchmark.suite.title}'
    changed = f'The tasks are changed by {listed(benchmark.changed_keys)}, so these are not results'
    warnings = [f'{changed} of {suite}.'] if benchmark.changed_keys else []
    suite = f'a part of {suite}' if benchmark.is_partial else suite
    suite = f'{suite}, changed' if benchmark.changed_keys else suite
    (tasks, dogs), seeds = (axis.titles for axis in design.grid.axes), design.seeds
    trials = f'{counted(len(seeds), "trial")} each, seeds {seeds[0]} to {seeds[-1]}'
    extent = f'{counted(len(dogs), "dog")} on {counted(len(tasks), "simulated task")}'
    info = info_of(design, folder, command)._replace(
        title=f'{listed(dogs[: benchmark.tested])} on {suite}',
        subtitle=f'{extent}; {trials}',
        warnings=warnings,
    )
    pooled = _pooled(stats)
    page = ResultsPage(info, stats, ' '.join(_findings(benchmark.tested, stats, pooled)))
    page.warn_of_few_trials()
    for measure in dict.fromkeys([*design.measures, *plugin_measures(design.summary_keys)]):
        if page.introduce(measure):
            what = f'{page.caption_of(measure)}, on {suite} ({trials}), with 95% intervals'
            _add_figure(page, benchmark.tested, measure, what)
            _add_tables(page, pooled if measure == SUCCESS else [], measure, what)
    page.add_failures()
    page.section('The tasks')
    page.show(_tasks_table(benchmark), f'The tasks of {suite}')
    write_statistics(folder, stats, *pooled)
    return f'{_table([stats, *pooled], SUCCESS).as_text(brief=True)}\n{page.finish(folder)}\n'


def _pooled(stats: Statistics) -> list[Statistics]:
    """Pool the successes of several tasks. The last has all, with those not taken as failed."""
    (tasks, dogs), successes = stats.grid.axes, stats.sample(SUCCESS)
    if len(tasks.values) == 1:
        return []

    def pool(name: str, untaken: float) -> Statistics:
        grid = VariantGrid((Axis(tasks.name, (name,)), dogs), stats.grid.compared)
        pooled = Statistics(grid, (), range(len(tasks.values) * len(stats.seeds)))
        for dog, numbers in enumerate(stats.grid.arranged(_DOGS).T):
            scores = np.nan_to_num(successes[numbers], nan=untaken).ravel()
            raised = stats.raised[numbers].ravel()
            for at in np.flatnonzero(~np.isnan(scores)).tolist():
                pooled.add(
                    TrialResult(dog, at, {'success': scores[at]}, ERROR if raised[at] else '')
                )
        return pooled

    whole = pool('all tasks' if 'all' in tasks.values else 'all', 0.0)
    return [whole] if stats.ran.all() else [pool(_ALL_TAKEN, np.nan), whole]


def _findings(tested: int, stats: Statistics, pooled: Sequence[Statistics]) -> Iterator[str]:
    tasks, dogs = (axis.titles for axis in stats.grid.axes)
    numbers = stats.grid.arranged(_DOGS)
    wins, trials = np.nansum(stats.sample(SUCCESS), 1)[numbers], stats.trials[numbers]
    if errors := stats.errors.sum():
        yield f'{errors:,} of {counted(trials.sum(), "trial")} ended with an error, and so failed.'
    if not wins.any():
        yield f'No dog succeeded in any trial{no_arrival(stats)}.'
        return
    whole, totals = pooled[-1] if pooled else stats, wins.sum(axis=0)

    def rate(dog: int) -> str:
        return interval_text(whole.estimate(SUCCESS).at(dog), SUCCESS)

    for dog in range(tested):
        if not (count := trials[:, dog].sum()):
            yield f'The dog {dogs[dog]} can take none of the tasks: it {UNABLE}.'
            continue
        share = f'{totals[dog]:,.0f} of the {counted(count, "trial")}'
        text = f'The dog {dogs[dog]} succeeded in {share}'
        if untaken := listed(itertools.compress(tasks, trials[:, dog] == 0), 10):
            yield f'{text} that it could take. In {untaken}, it {UNABLE}.'
            text = f'With that counted as failed, it has {rate(dog)}'
        else:
            text += f', which is {rate(dog)}'
        verb = 'shares' if np.sum(totals == totals[dog]) > 1 else 'takes'
        place = f', and {verb} place {1 + np.sum(totals > totals[dog])} of {len(dogs)}'
        yield f'{text}{place if len(dogs) > 1 else ""}.'
    if len(dogs) > tested:
        best = tested + int(totals[tested:].argmax())
        yield f'The best baseline, {dogs[best]}, has {rate(best)}.'
    difference = whole.difference(SUCCESS)
    for word, where in (('higher', difference.high < 0.0), ('lower', difference.low > 0.0)):
        if others := listed(itertools.compress(dogs, where), 10):
            yield f'The share of {dogs[0]} is clearly {word} than that of {others}.'
    if unsolved := listed(itertools.compress(tasks, trials.any(axis=1) & ~wins.any(axis=1)), 10):
        yield f'No dog ever succeeded in {unsolved}.'


def _tasks_with(stats: Statistics, measure: str) -> dict[str, Integers]:
    """Return the tasks that have a measure, each with the numbers of its variants."""
    pairs = zip(stats.grid.axes[0].titles, stats.grid.arranged(_DOGS), strict=True)
    measured = stats.measured(measure)
    return {task: numbers for task, numbers in pairs if measured[numbers].any()}


def _add_tables(page: ResultsPage, pooled: Sequence[Statistics], measure: str, what: str) -> None:
    stats, notes = page.stats, ''
    if pooled:
        notes = f'. The column “{pooled[-1].grid.axes[0].values[0]}” pools the trials of all tasks'
    if len(pooled) > 1:
        notes += ', and counts a task that a dog cannot take as failed'
        notes += f'; “{_ALL_TAKEN}” leaves such a task out'
    if not all(stats.trials[numbers].all() for numbers in _tasks_with(stats, measure).values()):
        notes += f'. {NOT_APPLICABLE}: the dog {UNABLE}'
    page.show(_table([stats, *pooled], measure), what + notes)
    if stats.grid.compared is not None:
        name, first = tables.measure_name(measure), stats.grid.axes[_DOGS].titles[0]
        kind = ', as a median, with a failure as endless' if measure in TIMES else ''
        what = f"Each dog's {name} minus that of {first}, seed by seed{kind}, with 95% intervals"
        page.show(_table([stats, *pooled], measure, differences=True), what + notes)


def _table(parts: Sequence[Statistics], measure: str, *, differences: bool = False) -> TextTable:
    columns = {}
    for stats in parts:
        ran = stats.trials > 0
        if differences:
            cells = tables.difference_cells(stats, measure, '\n')
            ran &= ran[stats.grid.baselines]
        else:
            cells = tables.estimate_cells(stats, measure, stats.grid.arranged(_DOGS), '\n')
        if stats.grid.axes[0].values == (_ALL_TAKEN,):
            cells = [*map(str, cells)]  # not bold, since dogs that took other tasks have no rank
        for task, numbers in _tasks_with(stats, measure).items():
            columns[task] = [cells[at] if ran[at] else NOT_APPLICABLE for at in numbers]
    rows = [*map(list, zip(parts[0].grid.axes[_DOGS].titles, *columns.values(), strict=True))]
    return TextTable(['dog', *columns], rows[1:] if differences else rows)


def _tasks_table(benchmark: Benchmark) -> TextTable:
    design, rows = benchmark.design, []
    for task, (number, *_) in zip(benchmark.suite.tasks, design.grid.arranged(_DOGS), strict=True):
        each = scenario_from_json(design.variants[number].scenario, plugins=False)
        rule = rule_of_all_seeds(each, counted_out=True)
        dogs = ' to '.join(f'{end:,}' for end in each.ranges.get('dog.count', [each.dog.count]))
        rows.append([task.name, task.description, rule, dogs, f'{each.steps:,}'])
    return TextTable(['task', 'description', 'success', 'dogs', 'steps'], rows, 3)


@figure_style()
def _add_figure(page: ResultsPage, tested: int, measure: str, what: str) -> None:
    """Draw at the width of a journal's page."""
    stats, dogs = page.stats, page.stats.grid.axes[_DOGS].titles
    if len(shown := _tasks_with(stats, measure)) < len(_tasks_with(stats, SUCCESS)):
        page.paragraph(f'It was measured only on {listed(shown, 10)}.')
    estimate, best = stats.estimate(measure), stats.best(measure, stats.grid.arranged(_DOGS))
    rows = math.ceil(len(shown) / _PANELS_IN_A_ROW)
    columns = math.ceil(len(shown) / rows)
    figure = Figure(figsize=(min(7.2, 2.0 + 1.6 * columns), 0.3 + rows * (0.6 + 0.18 * len(dogs))))
    figure.supxlabel(estimate_name(measure), fontsize='medium')
    places = np.arange(len(dogs), dtype=float)
    colours = [(slice(tested), palette.DOG), (slice(tested, None), palette.SERIES[0])]
    for panel, (task, numbers) in enumerate(shown.items()):
        axes = figure.add_subplot(rows, columns, panel + 1, title=figures.short_text(task, 18))
        points = estimate.at(numbers)
        view = (-0.08, 1.08) if measure in SHARES else figures.view_of(points)
        for part, colour in colours:
            style = {'color': colour, 'marker': 'o', 'linestyle': ''}
            figures.draw_estimates(axes, places[part], points.at(part), view, style, sideways=True)
        ring = points.value[best[numbers]], places[best[numbers]]
        axes.scatter(*ring, s=70, facecolors='none', edgecolors='black', clip_on=False)
        for dog in places[stats.trials[numbers] == 0]:
            middle = axes.get_yaxis_transform()
            axes.text(0.5, dog, NOT_APPLICABLE, transform=middle, ha='center', va='center', size=8)
        axes.set_yticks(places, [figures.short_text(dog, 24) for dog in dogs])
        axes.set(xlim=view, ylim=(len(dogs) - 0.4, -0.6))
        axes.tick_params(labelleft=panel % columns == 0, labelsize=8)
        if measure in SHARES:
            axes.set_xticks((0.0, 0.5, 1.0))
            axes.xaxis.set_major_formatter(PercentFormatter(1.0))
        else:
            has_scale = np.isfinite(points[:3]).any()
            axes.xaxis.set_major_locator(MaxNLocator(3) if has_scale else NullLocator())
    key = figures.key_to(estimate) + (' A ring marks the best dog.' if best.any() else '')
    page.figure(measure, figure, f'{what}.{key}')
