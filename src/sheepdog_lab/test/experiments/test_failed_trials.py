"""A trial that failed, or that measured nothing, never makes a dog look better than it is."""

import csv
import html
import json

import pytest

from sheepdog_bringup.cli import main
from sheepdog_lab.experiments.trials import run_batch
from sheepdog_lab.experiments.workers.pool import Pool

pytestmark = pytest.mark.usefixtures('trials_run', 'blank_figures')

CRASH = 'crash'
SHORT = ['--set=steps=1', '--set=sheep.count=2']


@pytest.fixture
def script(monkeypatch):
    """`script(ending)` lets `ending(scenario, seed)` give each trial's results, or CRASH."""

    def use(ending):
        def run_here(_, trials):
            for trial in trials:
                if (results := ending(json.loads(trial.variant.scenario), trial.seed)) == CRASH:
                    yield trial.failed('it crashed')
                else:
                    (outcome,) = run_batch([trial])
                    yield outcome._replace(summary=outcome.summary | {'steps': 1000} | results)

        monkeypatch.setattr(Pool, 'run', run_here)

    return use


def won(step, **more):
    return {'success': True, 'success_step': step, 'arrival_step': step, 'failure': None, **more}


def rows_of(path, measure):
    with path.open(encoding='utf-8') as file:
        return [row for row in csv.DictReader(file) if row['measure'] == measure]


def finding_in(folder):
    page = (folder / 'report.html').read_text()
    return html.unescape(page.partition('class="finding">')[2].partition('</p>')[0])


def sweep(out, *measures):
    words = ['sweep', 'paper', '--vary=dog.strategy=center,arc', '--trials=10', '--seed=0', *SHORT]
    return main([*words, *(f'--measure={each}' for each in measures), '--out', str(out)])


def test_an_error_is_a_failure_in_a_sweep(script, tmp_path):
    def ending(scenario, seed):
        if scenario['dog']['strategy'] == 'center':
            return won(500 + seed)
        return CRASH if seed % 2 else won(100 + seed)

    script(ending)
    for _ in ('run', 'resume'):
        assert sweep(tmp_path, 'success_step', 'success_rate') == 1
        rates = rows_of(tmp_path / 'statistics.csv', 'success_rate')
        assert [(row['mean'], row['n']) for row in rates] == [('1.0', '10'), ('0.5', '10')]
        times = rows_of(tmp_path / 'statistics.csv', 'success_step')
        assert [row['median'] for row in times] == ['504.5', 'inf']
        finding = finding_in(tmp_path)
        assert finding.startswith('15 of 20 trials succeeded, and 5 ended with an error.')
        assert 'best with dog.strategy=center' in finding
        assert 'better' not in finding


@pytest.mark.parametrize('measure', ['success_step', 'final_distance'])
def test_a_mean_over_survivors_is_never_ranked(script, tmp_path, measure):
    """Both succeed six times in ten. One is quick and near in those, and crashes in the rest."""

    def ending(scenario, seed):
        if scenario['dog']['strategy'] == 'arc':
            return won(10 * seed, final_distance=1.0 + seed) if seed < 6 else CRASH
        return {'final_distance': 50.0 + seed} | (won(400 + seed) if seed < 6 else {})

    script(ending)
    assert sweep(tmp_path, measure) == 1
    assert 'clearly better' not in finding_in(tmp_path)
    if measure == 'final_distance':
        assert 'best with dog.strategy=arc' not in finding_in(tmp_path)
    else:
        (row,) = rows_of(tmp_path / 'differences.csv', measure)
        assert (row['median'], row['median_high']) == ('-359.5', '0.0')


def test_a_dog_that_wins_only_the_easy_seeds_is_not_the_quickest(script, tmp_path):
    def ending(scenario, seed):
        if scenario['dog']['strategy'] == 'center':
            return won(300 + 10 * seed)
        return won(20) if seed == 0 else {}

    script(ending)
    assert sweep(tmp_path, 'success_step') == 0
    assert 'median success step was best with dog.strategy=center, at 345' in finding_in(tmp_path)
    assert '| **345 (310 to 380)** | ∞ | ∞† |' in (tmp_path / 'tables.md').read_text()


def test_tuned_keys_that_crash_in_the_test_are_not_clearly_better(script, tmp_path):
    pytest.importorskip('optuna', reason='needs the extra tune')

    def ending(scenario, seed):
        if scenario['dog']['strategy'] != 'arc':
            return {'final_distance': 90.0 + seed % 3}
        return CRASH if seed > 1005 else {'final_distance': 1.0 + seed % 2}

    script(ending)
    words = ['tune', 'paper', '--key=dog.strategy=arc,farthest', '--minimise=final_distance']
    words += ['--candidates=4', '--trials=1', '--test-trials=10', *SHORT]
    assert main([*words, '--out', str(tmp_path)]) == 1
    assert finding_in(tmp_path).startswith('The tuned keys are not clearly better')
    assert '5 of the 20 trials of the test ended with an error' in finding_in(tmp_path)


def benchmark(out, *tasks):
    words = ['benchmark', 'arc', '--baseline=li', '--trials=10', '--set=steps=1']
    return main([*words, *(f'--task={task}' for task in tasks), '--out', str(out)])


def test_a_benchmark_tells_what_a_dog_could_not_take_and_marks_the_best(script, tmp_path):
    script(lambda scenario, seed: won(5 + seed) if scenario['dog']['strategy'] == 'arc' else {})
    assert benchmark(tmp_path, 'ewes', 'li') == 0
    finding = finding_in(tmp_path)
    assert 'arc succeeded in 10 of the 10 trials that it could take' in finding
    assert 'In li, it needs another sensor' in finding
    rates = rows_of(tmp_path / 'statistics.csv', 'success_rate')
    pooled = {row['task']: (row['n'], row['mean']) for row in rates if row['dog'] == 'arc'}
    assert (pooled['all'], pooled['all it can take']) == (('20', '0.5'), ('10', '1.0'))
    assert rows_of(tmp_path / 'differences.csv', 'success_rate')[-1]['difference'] == '-0.5'
    latex = (tmp_path / 'tables.tex').read_text()
    assert 'counts a task that a dog cannot take as failed' in latex.partition('\\toprule')[0]
    assert r'arc & \textbf{\begin{tabular}[t]{@{}r@{}}100\%' in latex
    assert r'$-$100\%\dag{}' in latex
    assert '<strong><span class="parts"><span>100%' in (tmp_path / 'report.html').read_text()


def test_a_benchmark_says_nothing_of_what_a_task_does_not_measure(script, tmp_path):
    def ending(scenario, seed):
        return {'settling_step': 2 + 300 * (seed == 0)} if scenario['measures'] else {}

    script(ending)
    for _ in ('run', 'resume'):
        assert benchmark(tmp_path, 'ewes', 'covone') == 0
        page = (tmp_path / 'report.html').read_text()
        assert 'No herd settled' not in page
        assert 'It was measured only on covone.' in page
    assert rows_of(tmp_path / 'differences.csv', 'success_step')[0]['median'] == ''  # none came
    *_, row = rows_of(tmp_path / 'statistics.csv', 'settling_step')
    assert (row['mean'], row['low'], row['median']) == ('32.0', '0.0', '2.0')


@pytest.mark.parametrize('measure', ['peak_inside_fraction', 'polarisation', 'widest_herd'])
def test_no_interval_leaves_the_possible_values(script, tmp_path, measure, request):
    def ending(scenario, seed):
        return {measure: float((seed == 0) == (scenario['dog']['strategy'] == 'arc'))}

    script(ending)
    own = request.config.rootpath / 'examples/my_measure.py'
    words = ['sweep', 'paper', '--vary=dog.strategy=center,arc', '--trials=3', '--seed=0', *SHORT]
    words += [f'--set=measures=[peak_inside_fraction, {own}]', '--measure=success_rate']
    assert main([*words, '--out', str(tmp_path)]) == 0
    for name, least in (('statistics.csv', '0.0'), ('differences.csv', '-1.0')):
        assert {(row['low'], row['high']) for row in rows_of(tmp_path / name, measure)} == {
            (least, '1.0')
        }


def test_a_resumed_sweep_over_steps_keeps_the_intervals_of_its_times(script, tmp_path):
    script(lambda scenario, seed: won(2 + seed, steps=scenario['steps']))
    words = ['sweep', 'paper', '--vary=steps=8,9', '--set=sheep.count=2', '--trials=3', '--seed=0']
    for _ in ('run', 'resume'):
        assert main([*words, '--measure=success_rate', '--out', str(tmp_path)]) == 0
        rows = rows_of(tmp_path / 'statistics.csv', 'success_step')
        assert [float(row['high']) for row in rows] == pytest.approx([5.484] * 2, abs=1e-3)


def test_a_search_counts_an_error_as_a_failure_and_lists_it(script, tmp_path):
    script(lambda scenario, seed: CRASH if scenario['dog']['count'] == 1 else won(0))
    words = ['sweep', 'paper', '--least=dog.count=1..2', '--trials=3', '--seed=0', *SHORT]
    assert main([*words, '--out', str(tmp_path)]) == 1
    assert 'is 2 (bracket: 2 or more)' in finding_in(tmp_path)
    assert (tmp_path / 'report.html').read_text().count('it crashed') == 3
