"""A sweep runs trials in batches, and each still has its own result and its own failure."""

import contextlib
import dataclasses
import threading

import pytest

from sheepdog_core.loading import load_scenario
from sheepdog_core.scenario.schema import Units
from sheepdog_lab.experiments.trials import Trial, TrialResult, Variant
from sheepdog_lab.experiments.workers.pool import Pool, batches_of
from sheepdog_lab.experiments.workers.process import Loss, Processes
from sheepdog_lab.trials.trial import run_trial, run_trials

UNLUCKY_DOG = """
import os, time
import numpy as np
import sheepdog as sd

class Unlucky(sd.Behaviour):
    many_worlds = True

    def decide(self, percepts, memory, parameters):
        seeds = percepts.agents['seed']
        if 1 in seeds:
            raise ValueError('no luck')
        if 6 in seeds:
            time.sleep(100)
        if 11 in seeds:
            os._exit(3)
        return np.full((len(memory), 2), 0.01)
"""


def untimed(summary):
    return {key: value for key, value in summary.items() if key != 'steps_per_second'}


@pytest.mark.parametrize(
    ('name', 'keys'),
    [
        ('paper', {'sheep.count': 7, 'goal.velocity': [1, 0], 'measures': ['closest_approach']}),
        ('covone', {'sheep.count': 140, 'steps': 600}),  # several chunks of frames
        ('pen', {'steps': 1}),
    ],
)
def test_a_batch_gives_the_summaries_of_its_trials(name, keys):
    scenario, seeds = load_scenario(name, keys), [4, 9]
    alone = [run_trial(dataclasses.replace(scenario, seed=seed)) for seed in seeds]
    assert list(map(untimed, run_trials(scenario, seeds))) == list(map(untimed, alone))


def test_batches_hold_one_variant_and_get_smaller_towards_the_end():
    variants = [Variant.of(load_scenario('paper', {'sheep.count': count})) for count in (5, 6)]
    trials = [Trial(number, seed, variants[number]) for number in (0, 1) for seed in range(40)]
    batches = list(batches_of(iter(trials), 2))
    assert [trial for batch in batches for trial in batch] == trials
    assert all(batch[0].number == batch[-1].number for batch in batches)
    assert [len(batch) for batch in batches] == [32, 8, 20, 10, 5, 3, 1, 1]


def test_a_pool_tells_once_of_a_slow_start_and_repeats_a_trial_whose_worker_died(monkeypatch):
    said, told, sizes = [], threading.Event(), []

    def run(_, batch, timeout):
        assert told.wait(30)
        sizes.append(len(batch))
        is_lost = batch[-1].seed == 1
        return Loss('Killed') if is_lost else [TrialResult(0, batch[0].seed, {})]

    monkeypatch.setattr(Processes, 'run', run)
    monkeypatch.setattr(f'{Pool.__module__}._NOTICE_DELAY', 0.001)
    monkeypatch.setattr(f'{Pool.__module__}.say', lambda text: (said.append(text), told.set()))
    variant = Variant('{}', (), (), Units(), 1, worlds=2)
    with contextlib.closing(Pool(1)) as pool:
        results = sorted(pool.run(Trial(0, seed, variant) for seed in (0, 1)))
    assert [result.error for result in results] == ['', 'its worker died 3 times: Killed']
    assert sizes == [2, 1, 1, 1, 1]
    assert said == ['waiting for the first trial, which may have to compile the rules']


@pytest.mark.processes
def test_an_error_a_hang_or_a_crash_in_a_batch_fails_only_its_own_trial(tmp_path):
    (tmp_path / 'unlucky.py').write_text(UNLUCKY_DOG)
    keys = {'dog.strategy': str(tmp_path / 'unlucky.py'), 'sheep.count': 2}
    scenario = load_scenario('paper', keys)
    trials = [Trial(seed // 5, seed, Variant.of(scenario)) for seed in range(15)]
    assert [len(batch) for batch in batches_of(iter(trials), 1)] == [5, 5, 5]
    with contextlib.closing(Pool(1, timeout=1.0)) as pool:
        outcomes = sorted(pool.run(trials))
    assert [outcome.seed for outcome in outcomes] == list(range(15))
    errors = {outcome.seed: outcome.error for outcome in outcomes if outcome.error}
    assert errors.keys() == {1, 6, 11}
    assert 'no luck' in errors[1]
    assert 'did not return within 1 s' in errors[6]
    assert 'died 3 times' in errors[11]
    last = run_trial(dataclasses.replace(scenario, seed=14))
    assert untimed(outcomes[-1].summary) == untimed(last)
