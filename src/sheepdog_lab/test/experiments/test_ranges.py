"""`ranges`: each seed draws its own values."""

import json

import pandas as pd
import pytest

import sheepdog as sd
from sheepdog_core.errors import InputError
from sheepdog_core.loading import load_scenario, scenario_from_json
from sheepdog_core.loading.changes import seeded
from sheepdog_lab.learning.objective import Objective, learning_scenario

RANGES = {
    'ranges.sheep.count': [3, 9],
    'ranges.goal.position': [[0, -50], [10, -40]],
    'ranges.sheep.zones.escape_gain': [1, 2],
}
COUNTING = """
from dataclasses import dataclass
import sheepdog as sd

class Counting(sd.Behaviour):
    @dataclass(frozen=True)
    class Parameters:
        CHECKED = []
        gain: float = sd.setting(1.0, '')

        def check(self):
            self.CHECKED.append(self.gain)

    def decide(self, percepts, memory, parameters): ...
"""


def drawn(scenario):
    keys = scenario.document
    return keys['sheep']['count'], *keys['goal']['position'], keys['sheep']['zones']['escape_gain']


def test_each_seed_draws_within_the_ranges_and_a_stored_scenario_keeps_its_draws():
    scenarios = [load_scenario('paper', RANGES | {'seed': seed}) for seed in range(20)]
    counts, xs, ys, gains = zip(*map(drawn, scenarios), strict=True)
    for values, low, high in ((counts, 3, 9), (xs, 0, 10), (ys, -50, -40), (gains, 1, 2)):
        assert low <= min(values) < max(values) <= high
        assert len(set(values)) > 3
    assert drawn(load_scenario('paper', RANGES | {'seed': 7.0})) == drawn(scenarios[7])
    assert scenario_from_json(scenarios[7].to_json()).document == scenarios[7].document


def test_a_later_value_or_a_null_ends_a_range(tmp_path):
    (path := tmp_path / 'mine.yaml').write_text('ranges: {sheep.count: [3, 9], radius: [20, 25]}')
    scenario = load_scenario(path, {'sheep.count': 50, 'ranges.radius': None})
    again = sd.Simulation(scenario, [5]).scenario
    assert (again.sheep.count, again.document['radius'], again.ranges) == (50, 30, {})


def test_a_sweep_runs_what_a_trial_with_that_seed_does(trials_run):
    keys = RANGES | {'steps': 5}
    table = sd.sweep('paper', overrides=keys, trials=4)
    alone = [sd.trial('paper', keys, seed=seed).summary for seed in range(4)]
    assert table['sheep'].nunique() > 1
    for key in ('sheep', 'final_distance'):
        assert table[key].tolist() == pytest.approx([summary[key] for summary in alone])


def test_a_row_has_its_draws_and_a_folder_without_them_resumes(tmp_path, trials_run, monkeypatch):
    monkeypatch.setattr('sheepdog_lab.experiments.results.report.write_report', lambda *_: None)
    keys, vary = RANGES | {'steps': 1}, {'herd': {'drawn': {}, 'five': {'sheep.count': 5}}}
    (path := tmp_path / 'varied.yaml').write_text(json.dumps(keys | {'extends': 'paper'}))
    table = sd.sweep(path, vary, trials=3, out=tmp_path / 'out')
    columns = [f'drawn.{key.removeprefix("ranges.")}' for key in RANGES]
    for seed, (count, goal, gain) in enumerate(table[columns].to_numpy()[:3]):
        assert (count, *goal, gain) == drawn(load_scenario(path, {'seed': seed}))
    assert table['drawn.sheep.count'].isna().tolist() == [False] * 3 + [True] * 3

    stored = pd.read_csv(tmp_path / 'out/trials.csv', dtype=str)
    stored.drop(columns=columns)[:-1].to_csv(tmp_path / 'out/trials.csv', index=False)
    trials_run.clear()
    resumed = sd.sweep(path, vary, trials=3, out=tmp_path / 'out')
    assert len(trials_run) == 1
    assert resumed['cohesion'].tolist() == table['cohesion'].tolist()


@pytest.mark.parametrize(
    ('ranges', 'message'),
    [
        (5, "ranges: expected 'key: \\[low, high\\]' lines"),
        ({'sheep.count': 5}, r'ranges.sheep.count: expected \[low, high\]'),
        ({'goal.position': [[0, 0], 5]}, 'two lists of one shape'),
        ({'goal.position': [[30, 50], [-30, 30]]}, 'has 30 in its low end, and -30'),
        ({'sheep.model': ['zones', 'boids']}, 'expected two numbers'),
        ({'sheep.cuont': [1, 2]}, 'ranges: sheep.cuont: unknown key'),
        ({'sheep.count': [-5, 9000]}, 'ranges: sheep.count: must be at least 1, found -5'),
        ({'units.step': [1, 2]}, 'cannot be drawn'),
    ],
)
def test_a_bad_range_is_refused(ranges, message):
    with pytest.raises(InputError, match=message):
        load_scenario('paper', {'ranges': ranges})


def test_the_ends_are_checked_after_a_change_but_not_for_each_seed(tmp_path):
    (path := tmp_path / 'counting.py').write_text(COUNTING)
    scenario = load_scenario('paper', {'dog.strategy': path, 'ranges.dog.counting.gain': [1, 2]})
    checked = type(scenario.parameters[sd.DOG]).CHECKED
    checked.clear()
    gain = seeded(scenario, 5).parameters[sd.DOG].gain
    assert checked == [gain]
    with pytest.raises(InputError, match=r'sheep\.count: must be at least 1, found 0'):
        sd.trial(scenario, {'ranges.sheep.count': [0, 900]})


def test_an_environment_refuses_ranges_since_its_episodes_would_ignore_them():
    with pytest.raises(InputError, match='an environment draws no values'):
        learning_scenario('paper', RANGES, Objective())
