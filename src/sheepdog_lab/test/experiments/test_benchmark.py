import copy
import csv
import dataclasses
import operator
from pathlib import Path

import pytest

import sheepdog as sd
from sheepdog_bringup.cli import main
from sheepdog_core.arena import arena_of
from sheepdog_core.scenario.sealed import WithheldError, sealed
from sheepdog_lab.experiments.benchmark import load_suite, plan_benchmark
from sheepdog_lab.experiments.benchmark_report import _tasks_table

EXAMPLES = Path(__file__).resolve().parents[4] / 'examples'
FRAGILE = """
from dog_agent.center import Center

class Fragile(Center):
    def prepare(self, parameters, scenario):
        assert not scenario.arena.walls
        return super().prepare(parameters, scenario)
"""


def benchmark(out, *words):
    return main(['benchmark', *map(str, words), '--trials=2', '--set=steps=5', '--out', str(out)])


def test_a_dog_and_a_measure_give_a_table_and_a_figure(tmp_path, trials_run, capsys):
    words = [EXAMPLES / 'my_dog.py', '--measure', EXAMPLES / 'my_measure.py', '--task=paper']
    words += ['--task=li', '--baseline=center', '--baseline=li', '--set=dog.my_dog.behind=200']
    assert benchmark(tmp_path, *words) == 0
    trials = sd.load_sweep(tmp_path)
    assert trials.groupby(['task', 'dog'], sort=False)['seed'].agg(list).to_dict() == {
        pair: [0, 1]
        for pair in [('paper', 'my_dog'), ('paper', 'center'), ('paper', 'li'), ('li', 'li')]
    }
    assert (
        sd.load_scenario(tmp_path / 'scenarios/0.json').document['dog']['my_dog']['behind'] == 200
    )
    assert 'No dog succeeded in any trial' in (tmp_path / 'report.html').read_text()
    latex = (tmp_path / 'tables.tex').read_text()
    assert 'Mean widest herd, on a part of the suite herding-1, changed' in latex
    assert (latex.count(r'my\_dog & '), ' & n/a' in latex) == (4, True)
    for name in ('success_rate', 'widest_herd'):
        assert (tmp_path / f'figures/{name}.pdf').read_bytes().startswith(b'%PDF')
        assert str(EXAMPLES) not in (tmp_path / f'figures/{name}.svg').read_text() + latex
    assert 'my_measure.py sha256:' in (tmp_path / 'study.json').read_text()
    assert 'changed by steps, so these are not results' in capsys.readouterr().err


def test_a_crash_fails_one_task_and_it_resumes(tmp_path, trials_run, blank_figures):
    (dog := tmp_path / 'fragile.py').write_text(FRAGILE)
    words = [dog, '--task=wall', '--task=paper', '--baseline=center', '--set=goal.tolerance=1e4']
    for _ in ('run', 'resume'):
        assert benchmark(tmp_path / 'out', *words, '--set=goal.success.hold=1') == 1
    assert len(trials_run) == 8
    with (tmp_path / 'out/statistics.csv').open() as file:
        rates = [row['mean'] for row in csv.DictReader(file) if row['measure'] == 'success_rate']
    assert rates == ['1.0', '1.0', '0.0', '1.0', '0.5', '1.0']
    tables = (tmp_path / 'out/tables.md').read_text()
    assert '| fragile | 100% (34 to 100) | 0% (0 to 66) | 50% (15 to 85) |' in tables
    assert '| center | 0% (−69 to 69) | 100% (−35 to 100) | 50% (−26 to 93) |' in tables


def test_the_first_suite_stays_as_it_is():
    def essentials(task):
        keys = sd.load_scenario(task.scenario).document
        sheep, dog, goal = keys['sheep'], keys['dog'], keys['goal']
        assert not goal['success']['until_end']
        speed = dog['max_speed'] or dog['max_axis_speed']
        return (
            keys['steps'],
            sheep['count'],
            dog['count'],
            speed,
            goal['tolerance'],
            goal['success']['share'],
            goal['success']['hold'],
        )

    assert {task.name: essentials(task) for task in load_suite().tasks} == {
        'paper': (3000, 30, 1, 30, 450, 0.95, 100),
        'wall': (6000, 30, 1, 30, 450, 0.95, 100),
        'two_flocks': (9000, 30, 1, 30, 450, 0.95, 100),
        'pen': (5000, 100, 3, 0.4, 8, 0.95, 100),
        'strombom': (3000, 100, 1, 1.5, 25, 0.95, 100),
        'ewes': (1000, 14, 1, 0.75, 10, 0.95, 100),
        'camera': (3000, 30, 1, 30, 450, 0.95, 100),
        'lama': (10000, 25, 10, 0.24, 10, 0.99, 1),
        'li': (3000, 110, 3, 2, 100, 1, 1),
        'covone': (2000, 5, 2, 0.4, 5, 1, 200),
    }


@pytest.mark.parametrize(
    ('words', 'message'),
    [
        ('centre', "did you mean 'center'?"),
        ('arc --task wal', "did you mean 'wall'?"),
        ('arc --task li --baseline none', 'no dog can take these tasks'),
        ('arc --task ewes --measure cohesian', "did you mean 'cohesion'?"),
        ('arc --set dog.ark.radius=1', "did you mean 'arc'?"),
        ('arc --set dog.strategy=li', 'give it as STRATEGY'),
        ('arc --seed -1', 'must be at least 0'),
        ('arc --suite hurding-1', "did you mean 'herding-1'?"),
    ],
)
def test_bad_input_is_refused_before_any_work(tmp_path, words, message, capsys):
    assert benchmark(tmp_path / 'out', *words.split()) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / 'out').exists()


def test_a_sealed_suite_leaves_out_a_dog_that_asks_too_much(
    tmp_path, trials_run, blank_figures, capsys
):
    words = ['drover', '--suite=herding-2', '--task=follow', '--task=defend', '--baseline=arc']
    assert benchmark(tmp_path, *words) == 0
    trials = sd.load_sweep(tmp_path)
    assert set(trials['dog']) == {'arc'}
    assert 'drover is left out: the dog asks for goal.' in capsys.readouterr().err
    assert trials[trials['task'] == 'follow']['sheep'].nunique() == 2
    assert 'drover can take none of the tasks' in (tmp_path / 'report.html').read_text()
    assert sd.load_scenario(tmp_path / trials['scenario'][0]).dog.sealed


def test_the_list_of_tasks_does_not_pass_off_one_seeds_draws_as_the_task():
    suite = dataclasses.replace(load_suite('herding-2'), baselines=(), sealed=False)
    planned = plan_benchmark(suite, ['arc'], {'ranges.dog.count': [2, 4]}, ['radio', 'split'])
    radio, split = _tasks_table(planned).rows
    assert radio[2].startswith('95% of the sheep inside')
    assert radio[3] == '2 to 4'
    assert split[2].endswith('with the goal.second.share of seed 0')
    assert planned.design.rules == (radio[2], split[2])


def sealed_view(name):
    return sealed(sd.load_scenario(name))


@pytest.mark.parametrize(
    'asked',
    [
        *('sheep', 'document', 'ranges', 'tags', 'as_loaded', 'group_parameters', 'plugins'),
        *('goal.position', 'goal.area', 'goal.velocity', 'goal.places', 'goal.task'),
        *('goal.second.position', 'dog.positions', 'dog.breakdowns', 'perception.sheep_range'),
    ],
)
def test_a_sealed_scenario_withholds(asked):
    with pytest.raises(WithheldError, match='which a robot cannot know'):
        operator.attrgetter(asked)(sealed_view('split'))


def test_a_sealed_scenario_tells_of_the_body_the_map_and_the_goals_shape():
    pen = copy.deepcopy(sealed_view('pen'))
    assert (pen.radius, pen.perception.range_of(sd.DOG), pen.dog.count) == (0.4, 120, 3)
    assert pen.goal.outline == ((-13, -14), (13, 14))
    assert arena_of(pen).boundary.bounds == (0, 0, 155, 80)
    assert sd.SHEEP not in pen.parameters
    assert (sealed_view('nalepka').goal.kind, sealed_view('split').goal.kind) == ('gather', 'split')
