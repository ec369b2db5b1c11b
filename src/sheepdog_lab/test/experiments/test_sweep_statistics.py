import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from sheepdog_core.scenario.schema import Units
from sheepdog_lab.experiments.grid import Axis, VariantGrid
from sheepdog_lab.experiments.results import figures, intervals, tables
from sheepdog_lab.experiments.results.latex import latex_text
from sheepdog_lab.experiments.results.report import ReportInfo, write_report
from sheepdog_lab.experiments.results.statistics import Statistics
from sheepdog_lab.experiments.running import running
from sheepdog_lab.experiments.scores import SUCCESS
from sheepdog_lab.experiments.study import StudyKeys
from sheepdog_lab.experiments.sweep import run_sweep
from sheepdog_lab.experiments.trials import TrialResult, Variant
from sheepdog_lab.experiments.variants import Design
from sheepdog_lab.experiments.workers.pool import Pool
from sheepdog_lab.measures.outcome.success import OUTCOME_KEYS

KEYS = ('seed', 'guidance_distance', 'arrival_step', 'success')
DOGS = Axis('dog.strategy', ('old', 'new'))
pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')


def summary_of(distance):
    arrival = 7 if distance < 100 else None
    return {'guidance_distance': distance, 'arrival_step': arrival, 'success': bool(arrival)}


def statistics_of(distances, *, paired=True, axes=(DOGS,)):
    """`distances` has a row for each seed, and NaN for a trial that is missing."""
    statistics = Statistics(VariantGrid.of(axes), KEYS, range(len(distances)), paired=paired)
    for (seed, number), value in np.ndenumerate(distances):
        if not np.isnan(value):
            statistics.add(TrialResult(number, seed, summary_of(value)))
    return statistics


@pytest.fixture
def distances():
    random = np.random.default_rng(1)
    return random.normal([120, 95], [5, 15], (30, 2)) + random.normal(0, 20, (30, 1))


def test_intervals_agree_with_scipy(distances):
    old, new = distances.T
    paired, unpaired = statistics_of(distances), statistics_of(distances, paired=False)
    arrived = stats.binomtest(int((new < 100).sum()), len(new))
    for estimate, expected in [
        (paired.estimate('guidance_distance'), stats.ttest_1samp(new, 0).confidence_interval()),
        (paired.estimate(SUCCESS), arrived.proportion_ci(method='wilson')),
        (paired.difference('guidance_distance'), stats.ttest_rel(new, old).confidence_interval()),
        (
            unpaired.difference('guidance_distance'),
            stats.ttest_ind(new, old, equal_var=False).confidence_interval(),
        ),
    ]:
        assert (estimate.low[1], estimate.high[1]) == pytest.approx(tuple(expected))


@pytest.mark.parametrize('shares', [(0.5, 0.5), (0.1, 0.6), (0.9, 1.0)])
def test_differences_of_rates_cover_the_truth(shares):
    random = np.random.default_rng(2)
    luck, other_luck = random.random((2, 30, 4000))
    shared = np.where(random.random(luck.shape) < 0.5, luck, other_luck)
    old = luck < shares[0]
    for estimate in (
        intervals.paired_rate_difference((1.0 * (shared < shares[1]) - old).T),
        intervals.rate_difference(1.0 * (other_luck < shares[1]).T, 1.0 * old.T),
    ):
        truth = shares[1] - shares[0]
        assert np.mean((estimate.low <= truth) & (truth <= estimate.high)) > 0.93
        assert np.mean(estimate.high - estimate.low) < 0.5


@pytest.mark.parametrize('count', [6, 10, 25])
def test_medians_cover_the_truth_though_some_times_are_endless(count):
    old, new = np.random.default_rng(4).exponential(100.0, (2, 2000, count))
    old[old > 250], new[new > 250] = np.inf, np.inf
    assert intervals.median(old).value == pytest.approx(np.median(old, axis=1))
    for estimate, truth in (
        (intervals.median(old), 100 * np.log(2)),
        (intervals.median(intervals.minus(new, old)), 0.0),
        (intervals.median_difference(new, old), 0.0),
    ):
        assert 0.94 < np.mean((estimate.low <= truth) & (truth <= estimate.high)) < 0.99
    assert np.isnan(intervals.median(old[:, :5]).high).all()


def test_a_missing_trial_drops_its_pair_and_nothing_else():
    statistics = statistics_of([[10, 11], [np.nan, 500], [30, 33]])
    assert statistics.estimate('guidance_distance').trials.tolist() == [2, 3]
    assert statistics.estimate('arrival_step').trials.tolist() == [2, 3]
    difference = statistics.difference('guidance_distance').at(1)
    assert (difference.value, difference.trials) == (2, 2)


def test_one_trial_has_no_interval():
    estimate = statistics_of([[10, np.nan]]).estimate('guidance_distance')
    assert estimate.value[0] == 10
    assert np.isnan([estimate.value[1], *estimate.low, *estimate.high]).all()


def test_figures_show_each_variant_in_its_place():
    axes = (DOGS, Axis('sheep.count', (30, 10, 20)))
    statistics = statistics_of([[3, 1, 2, 6, 4, 5]], axes=axes)
    estimate = statistics.estimate('guidance_distance')
    (axes,) = figures.interval_figure(statistics.grid, estimate, 'guidance_distance').axes
    old, new = axes.lines[:2]
    assert old.get_xdata() == pytest.approx([10, 20, 30], abs=0.5)
    assert (old.get_ydata().tolist(), new.get_ydata().tolist()) == ([1, 2, 3], [4, 5, 6])
    cells = figures.heat_map(statistics.grid, estimate.value, 'guidance_distance').axes[0]
    assert [label.get_text() for label in cells.get_xticklabels()] == ['30', '10', '20']
    assert cells.images[0].get_array().tolist() == [[3, 1, 2], [6, 4, 5]]


@pytest.mark.parametrize(
    'axes',
    [
        (),
        (Axis('sheep.count', (5,)), Axis('tags.note', ('_a', r'$\x{$', '<i>|', '=1'))),
        (Axis('range', (None, 5)), DOGS, Axis('sheep.count', tuple(range(1, 14)))),
    ],
    ids=['nothing varied', 'awkward labels', 'three axes'],
)
def test_any_grid_gets_a_report(tmp_path, axes):
    distances = np.random.default_rng(3).uniform(0, 200, (3, len(VariantGrid.of(axes))))
    distances[:, 1:2] = np.nan
    statistics = statistics_of(distances, axes=axes)
    page = write_report(tmp_path, statistics, [SUCCESS], ReportInfo('title')).read_text()
    assert page.count('<img') == max(1, len(axes))
    assert '<i>' not in page
    lines = (tmp_path / 'statistics.csv').read_text().splitlines()
    assert len(lines) == 1 + 3 * len(statistics.grid)
    assert not any(',=' in line for line in lines)


def test_a_trial_takes_little_more_memory_than_its_numbers(tmp_path, monkeypatch):
    def run_here(_, trials):
        for trial in trials:
            yield TrialResult(trial.number, trial.seed, summary_of(float(trial.seed)))

    def peak(seeds):
        grid = VariantGrid.of([Axis('sheep.count', tuple(range(20)))])
        variant = Variant('{}', (), KEYS, Units(), 10)
        design = Design(StudyKeys(), grid, (variant,) * 20, range(seeds), KEYS)
        tracemalloc.start()
        try:
            for _ in ('run', 'resume'):
                with running(tmp_path / str(seeds), design, Pool()) as runner:
                    assert run_sweep(design, runner).trials.sum() == 20 * seeds
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    monkeypatch.setattr(Pool, 'run', run_here)
    peak(1)  # imports and caches
    assert peak(250) - peak(10) < 100 * 20 * 240  # a summary's dictionary alone takes 184 bytes


def test_success_follows_the_rule_and_failures_are_counted_by_cause():
    keys = (*KEYS, *OUTCOME_KEYS, 'drift')
    statistics = Statistics(VariantGrid.of([DOGS]), keys, range(3))
    arrived = {'guidance_distance': 1.0, 'arrival_step': 3}
    for seed, cause in enumerate(['split', 'split', None]):
        old = arrived | {'success': False, 'failure': cause, 'drift': -5.0 - seed}
        new = arrived | {'success': True, 'success_step': 9}
        statistics.add(TrialResult(0, seed, old))
        statistics.add(TrialResult(1, seed, new) if seed < 2 else TrialResult(1, seed, {}, 'ouch'))
    assert statistics.estimate(SUCCESS).value.tolist() == [0.0, 2 / 3]
    assert statistics.estimate('drift').low[0] < -6.0
    assert tables.failures_table(statistics)[:2] == (
        ['dog.strategy', 'trials', 'split', 'error', 'not recorded'],
        [['old', '3', '2', '0', '1'], ['new', '3', '0', '1', '0']],
    )


@pytest.mark.parametrize(
    ('paths', 'titles'),
    [
        (('/home/me/a.py', 'center'), ['a.py', 'center']),
        (('/home/me/v1/a.py', '/home/me/v2/a.py', 'arc'), ['v1/a.py', 'v2/a.py', 'arc']),
    ],
)
def test_titles_hold_no_absolute_path(paths, titles):
    assert Axis('dog.strategy', paths).titles == titles


@given(st.text('\\{}$&#^_%~[]*-\n aλ', max_size=12))
def test_text_never_becomes_latex(text):
    ours = r'\\text[a-z]+ |\\space |\\[#$%&_{}]|\{[][*]?\}|\$\\lambda\$'
    assert re.fullmatch(rf'(?:{ours}|[a ]|-(?!-))*', latex_text(text))
