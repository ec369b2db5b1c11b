"""Run the trials behind docs/explanation/collie.md, and add them to docs/data/collie/.

A trial that is already there is not run again, so delete the files after a change to the dog.
collie_figures.py makes the page's tables and pictures from them.
"""

import argparse
import itertools
from pathlib import Path
from typing import Any

import pandas as pd
from random_fields import random_field
from task_variants import TASKS, load_task

from sheepdog_core.herd import DOG
from sheepdog_core.loading import load_scenario
from sheepdog_core.scenario import Scenario
from sheepdog_lab.trials.trial import run_trial

DATA = Path(__file__).parents[2] / 'docs/data/collie'
MEASURES = ['success_step', 'inside_goal_fraction', 'settled_inside_fraction']

# The quickest of the other shipped dogs on each task. None succeeds on `lama`.
RIVALS = {
    'paper': 'lama',
    'wall': 'drover',
    'two_flocks': 'drover',
    'pen': 'drover',
    'strombom': 'lama',
    'ewes': 'goal_memory',
    'camera': 'goal_memory',
    'lama': 'lama',
    'li': 'li',
    'covone': 'lama',
}
SLOTS = {'sensor': 'light', 'light': {'adc_bits': 16, 'slot': 0.04}}
# The key that turns each part off, its value, and the tasks on which the part has work to do.
PARTS = [
    ('flight_distance', 750, ['paper', 'covone']),
    ('berth', 0, ['strombom']),
    ('remembers', False, ['camera']),
    ('looks_about', False, ['camera']),
    ('foresight', 0, ['strombom', '2/follow']),
    ('territory', 0, ['li']),
    ('shares', False, ['li']),
    ('flock_radius', 0, ['pen']),
    ('centres', False, ['small_goal']),
    ('coasting', 0, ['2/radio', '2/nalepka']),
]
SUITE = Path(__file__).parents[2] / 'config/suites/herding-2'
HERDS, TEAMS = (10, 25, 50), (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
HELD = 0.95
FIRST_TUNING_SEED = 1000


def load(task: str, keys: dict[str, Any], *, varied: bool = False) -> Scenario:
    if task == 'small_goal':
        return load_scenario('paper', keys)
    if task.startswith('2/'):
        return load_scenario(SUITE / f'{task[2:]}.yaml', keys)
    return random_field(keys) if task == 'field' else load_task(task, keys, varied=varied)


class Trials:
    """A table of trials, which is saved after each new one."""

    def __init__(self, name: str) -> None:
        self._path = DATA / f'{name}.csv'
        self._rows = pd.read_csv(self._path).to_dict('records') if self._path.exists() else []

    def run(self, labels: dict[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
        """Return the row with these labels. Unless it is `whole`, a trial ends at its success."""
        for row in self._rows:
            if labels.items() <= row.items():
                return row
        keys = keys | {'seed': labels['seed'], 'dog.strategy': labels['dog']}
        scenario = load(labels['task'], keys, varied=labels.get('varied', False))
        may_stop = not (labels['whole'] or scenario.goal.success.until_end)
        summary = run_trial(scenario, until_success=may_stop)
        measures = MEASURES if labels['whole'] else MEASURES[:1]
        self._rows.append(labels | {name: summary[name] for name in measures})
        DATA.mkdir(exist_ok=True)
        pd.DataFrame(self._rows).to_csv(self._path, index=False, float_format='%.5g')
        return self._rows[-1]


def tasks(seeds: int, names: list[str]) -> None:
    trials = Trials('tasks')
    for seed in range(seeds):
        for task in names:
            for varied in (False, True):
                labels = {'task': task, 'varied': varied, 'dog': 'collie', 'seed': seed}
                trials.run(labels | {'whole': not varied}, {})


def scales(seeds: int) -> None:
    """Resize the world, its bodies and its sheep. No key of `collie` has a length by default."""
    trials = Trials('scales')
    for seed in range(seeds):
        for path, factor in itertools.product(sorted(SUITE.glob('*.yaml')), (0.01, 100)):
            labels = {'task': f'2/{path.stem}', 'dog': 'collie', 'seed': seed, 'whole': False}
            scenario = load_scenario(path)
            sizes = {'units.length': scenario.units.length}
            if scenario.drive_of(DOG) == 'differential':
                wheels = scenario.wheels
                sizes |= {'wheels.track': wheels.track, 'wheels.top_speed': wheels.top_speed}
            keys = {key: factor * size for key, size in sizes.items()}
            trials.run(labels | {'factor': factor}, keys | {'dog.sealed': True})


def rivals(seeds: int) -> None:
    trials = Trials('rivals')
    for seed in range(seeds):
        for task, dog in RIVALS.items():
            trials.run({'task': task, 'dog': dog, 'seed': seed, 'whole': task == 'lama'}, {})


def fields(seeds: int) -> None:
    trials = Trials('fields')
    for seed in range(seeds):
        for dog in ('collie', 'drover'):
            trials.run({'task': 'field', 'dog': dog, 'seed': seed, 'whole': False}, {})


def slots(seeds: int) -> None:
    trials = Trials('slots')
    for seed in range(seeds):
        labels = {'task': 'paper', 'dog': 'collie', 'seed': seed, 'whole': False}
        trials.run(labels, {'perception': SLOTS})


def ablation(seeds: int) -> None:
    """Use the seeds of the tuning, as this study decides which parts stay."""
    trials = Trials('ablation')
    for seed in range(FIRST_TUNING_SEED, FIRST_TUNING_SEED + seeds):
        for key, value, names in PARTS:
            for task in names:
                whole = task == 'strombom'
                labels = {'task': task, 'dog': 'collie', 'seed': seed, 'whole': whole}
                # Unlike a default, a value that is set does not follow the task's scale.
                scale = load(task, {}).document['units']['scale']
                setting = value * scale if key == 'flight_distance' else value
                trials.run({'without': key} | labels, {f'dog.collie.{key}': setting})
                trials.run({'without': 'nothing'} | labels, {})


def teams(seeds: int) -> None:
    """Try larger and larger teams, until one holds the share `HELD` on average."""
    trials = Trials('teams')
    for dog in ('collie', 'lama'):
        for sheep in HERDS:
            for dogs in TEAMS:
                labels = {'task': 'lama', 'dog': dog, 'sheep': sheep, 'dogs': dogs, 'whole': True}
                spare = seeds * (1.0 - HELD)
                for seed in range(seeds):
                    keys = {'sheep.count': sheep, 'dog.count': dogs}
                    spare -= 1.0 - trials.run(labels | {'seed': seed}, keys)['inside_goal_fraction']
                    if spare < -1e-9:
                        break
                else:
                    break


def main() -> None:
    studies = {study.__name__: study for study in (scales, rivals, fields, slots, ablation, teams)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('study', choices=['tasks', *studies])
    parser.add_argument('--seeds', type=int, required=True, help='how many')
    parser.add_argument('--only', nargs='+', choices=TASKS, default=TASKS, help='for `tasks`')
    options = parser.parse_args()
    if options.study == 'tasks':
        tasks(options.seeds, options.only)
    else:
        studies[options.study](options.seeds)


if __name__ == '__main__':
    main()
