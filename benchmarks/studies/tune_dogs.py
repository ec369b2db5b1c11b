"""Tune every dog of config/studies/dogs.yaml for each sheep model, all with the same effort.

Run it with `./sheepdog exec python benchmarks/studies/tune_dogs.py [HERD[:DOG]]...`. It prints the
study's `adjust` entries. The search is random, with steps that shrink, from each dog's defaults.
"""

import math
import sys
from typing import Any

import numpy as np

from sheepdog_core.agents.plugins import load_plugin
from sheepdog_core.files.shipped import data_directory
from sheepdog_core.files.yaml_reader import read_yaml
from sheepdog_core.herd import DOG
from sheepdog_core.loading import load_scenario
from sheepdog_core.scenario import Scenario
from sheepdog_lab.trials.trial import run_trial

CANDIDATES = 60
# The study itself runs from seed 0.
RUNS = [{'seed': 1000 + run, 'perception.occlusion': run % 2 == 0} for run in range(6)]
LUCK = 0.05  # a candidate may trail the best by this much, and run on
FIRST_STEP, LAST_STEP = math.log(3.0), math.log(1.2)
PAPER_GAINS = ('attraction_gain', 'repulsion_gain', 'goal_gain')
TUNED = {
    'goal_memory': ('pace', 'wrap', 'clearance', 'retreat', 'braking', 'coasting', 'creep'),
    'center': PAPER_GAINS,
    'substitute_goal': PAPER_GAINS,
    'collect_drive': ('herd_radius', 'drive_distance', 'collect_distance', 'stop_distance'),
    'farthest': PAPER_GAINS,
    'arc': ('radius', 'retreat', 'escape_gain', 'braking', 'tracking'),
    'drover': ('standoff', 'berth'),
}
# Without `told`, which knows more than the other dogs do.
HIDDEN_GOAL = ('drop', 'substitute', 'remember')


def cost(scenario: Scenario) -> float:
    """Add the shares of a run that are spent before arrival, and off the goal."""
    summary = run_trial(scenario)
    if summary['arrival_step'] is None:
        missed = summary['guidance_distance'] / scenario.document['goal']['tolerance']
        return float(2.0 + missed / 10.0)
    return float(summary['arrival_step'] / scenario.steps + 1.0 - summary['held_fraction'])


def race(base: str, keys: dict[str, Any], to_beat: list[float]) -> list[float] | None:
    """Return the running total of the costs over `RUNS`, or None once it has fallen behind."""
    totals = [0.0]
    for run, rival in zip(RUNS, to_beat, strict=True):
        totals.append(totals[-1] + cost(load_scenario(base, keys | run)))
        if totals[-1] > rival + LUCK:
            return None
    return totals[1:] if totals[-1] < to_beat[-1] else None


def tune(herd: dict[str, Any], dog: str) -> dict[str, Any]:
    keys = {key: value for key, value in herd.items() if key != 'scenario'} | {'dog.strategy': dog}
    section = load_plugin(DOG, dog).section
    start = load_scenario(herd['scenario'], keys).document['dog'][section]
    best = {name: start[name] for name in (*TUNED[dog], 'hidden_goal') if name in start}

    def judge(values: dict[str, Any], to_beat: list[float]) -> list[float] | None:
        return race(herd['scenario'], keys | {f'dog.{section}': values}, to_beat)

    random, lowest = np.random.default_rng(0), judge(best, [math.inf] * len(RUNS))
    assert lowest
    for step in np.geomspace(FIRST_STEP, LAST_STEP, CANDIDATES):
        candidate = dict(best)
        changes = min(random.integers(1, 4), len(TUNED[dog]))
        for name in random.choice(TUNED[dog], changes, replace=False):
            candidate[name] *= math.exp(step * random.normal())
        candidate |= {name: float(f'{candidate[name]:.3g}') for name in TUNED[dog]}
        if 'wrap' in candidate:
            candidate['wrap'] = min(max(candidate['wrap'], 5.0), 90.0)
        if 'hidden_goal' in candidate and random.random() < 0.2:
            candidate['hidden_goal'] = str(random.choice(HIDDEN_GOAL))
        if found := judge(candidate, lowest):
            best, lowest = candidate, found
    return {f'dog.{section}': best}


def main() -> None:
    herds = read_yaml(data_directory('config') / 'studies' / 'dogs.yaml').data['vary']['herd']
    for wanted in sys.argv[1:] or herds:
        herd, _, only = wanted.partition(':')
        for dog in [only] if only else TUNED:
            if (herd, dog) == ('zones', 'goal_memory'):
                continue  # its defaults were made for these sheep
            print(f'  - when: {{herd: {herd}, dog: {dog}}}\n    set:')
            for section, values in tune(herds[herd], dog).items():
                print(f'      {section}:')
                for name, value in values.items():
                    text = value if isinstance(value, str) else f'{value:.10g}'
                    print(f'        {name}: {text}', flush=True)


if __name__ == '__main__':
    main()
