"""CPU time of whole commands, beside that of another checkout, and whether their results differ.

Run it with `./sheepdog exec python benchmarks/whole_runs.py OTHER [CASE...]`, where OTHER is a
clone at the commit to compare with. All the cases together take about twenty minutes.
"""

import argparse
import csv
import json
from pathlib import Path
from typing import Any

from start_up import side_by_side

from sheepdog_lab.experiments.benchmark import load_suite

# `collie` has a case of its own, since its results differ between releases.
DOGS = [dog for dog in load_suite('herding-1').baselines if dog != 'collie']
BENCHMARK = '--suite herding-1 --baseline none --out out'
CASES = {
    'paper': 'trial paper --json --set sheep.count=10 --set steps=1000000',
    'pasture': 'trial pasture --json',
    'herding-1': f'benchmark {" ".join(DOGS)} {BENCHMARK}',
    'collie': f'benchmark collie {BENCHMARK}',
    'figure13': 'sweep paper_figure13 --trials 50 --out out',
}


def results_in(output: bytes) -> list[dict[str, Any]]:
    """Return a trial's summary, or those of an experiment in a fixed order."""
    if output.startswith(b'{'):
        return [json.loads(output)]
    rows = csv.DictReader(output.decode('utf-8-sig').splitlines())
    return sorted(rows, key=lambda row: (row['seed'], row['cohesion']))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('other', type=Path)
    parser.add_argument('cases', nargs='*', default=CASES, help=', '.join(CASES))
    arguments = parser.parse_args()
    print('CPU seconds     ours   other    gain')
    for name in arguments.cases:
        words = CASES[name].split()
        side_by_side(arguments.other, [*words, '--set', 'steps=2'])  # this compiles the kernels
        ours, theirs = side_by_side(arguments.other, words)
        pairs = zip(results_in(ours.output), results_in(theirs.output), strict=True)
        keys = {key for own, its in pairs for key in own.keys() & its if own[key] != its[key]}
        differing = ', '.join(sorted(keys - {'steps_per_second'}))
        note = f'  they differ in {differing}' if differing else ''
        print(
            f'{name:<12}{ours.cpu:8.1f}{theirs.cpu:8.1f}{theirs.cpu / ours.cpu:8.2f}{note}',
            flush=True,
        )


if __name__ == '__main__':
    main()
