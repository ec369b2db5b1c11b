"""Steps per second of large herds: by size, by threads, by time slicing, and beside other tools.

Run it with `./sheepdog exec python benchmarks/scale.py [--peers PYTHON]`. For the peers:

    python3 -m venv peers && peers/bin/pip install 'mesa>=3.5' networkx ir-sim
"""

import argparse
import json
import math
import multiprocessing
import resource
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np

from occlusion_sim.simulation import Simulation
from sheepdog_core.loading import load_scenario
from sheepdog_core.scenario import Scenario
from sheepdog_core.threads import available_cores, use_threads

DENSITY = 1000 / 120**2  # sheep per m², as at the start of `pasture`
PLOT = 60.0  # m: each square this wide has a rock and a wall
MARGIN = 20.0  # m round the herd
ROUNDS, SECONDS = 5, 0.4  # a figure is the median of so many spells


def herd_of(count: int, *, extras: bool = True, **keys: Any) -> Scenario:
    """Scale `pasture` at equal density. The extras are all but the boids' three rules."""
    side = math.sqrt(count / DENSITY)
    base = load_scenario('pasture').document
    arena: dict[str, Any] = {'boundary': None, 'obstacles': [], 'rocks': [], 'walls': []}
    arena['ground.hills.height'] = base['arena']['ground']['hills']['height'] * extras
    if extras:
        plots = [(x, y) for x in np.arange(0, side, PLOT) for y in np.arange(0, side, PLOT)]
        arena['boundary'] = [[-MARGIN, -MARGIN], [side + PLOT, side + PLOT]]
        arena['rocks'] = [[x + 15, y + 40, 2.5] for x, y in plots]
        arena['walls'] = [[[x + 30, y + 10], [x + 50, y + 18]] for x, y in plots]
    overrides = {
        'arena': arena,
        'contact': extras,
        'perception.occlusion': extras,
        'sheep': {'count': count, 'start': [[0, 0], [side, side]]},
        'dog': {'count': base['dog']['count'] * extras, 'positions': [[-MARGIN / 2, side / 2]]},
        'goal': {'position': [side + PLOT / 2, side / 2], 'tolerance': 10},
    }
    return load_scenario('pasture', overrides | keys)


def rates(runs: list[tuple[Scenario, int]]) -> list[float]:
    """Time (scenario, threads) pairs in turns, so that a change of load meets them all alike."""
    simulations = [Simulation(scenario) for scenario, _ in runs]
    spells: list[list[float]] = [[] for _ in runs]
    for _ in range(ROUNDS + 1):
        for simulation, (_, threads), found in zip(simulations, runs, spells, strict=True):
            use_threads(threads)
            started, steps = time.perf_counter(), 0
            # The cap keeps the herd near its first density.
            while (elapsed := time.perf_counter() - started) < SECONDS and steps < 60:
                simulation.step()
                steps += 1
            found.append(steps / elapsed)
    return [statistics.median(found[1:]) for found in spells]


def by_size(cores: int) -> None:
    print(
        f'With hills, obstacles, contact, occlusion and 6 dogs. Steps/s on 1 and {cores} threads:'
    )
    for count in (1_000, 10_000, 100_000):
        scenario = herd_of(count)
        one, every = rates([(scenario, 1), (scenario, cores)])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f'{count:9,} sheep {one:8.1f} {every:8.1f}  × {every / one:.2f}  peak {peak:.2f} GB')


def _alone(_: int) -> float:
    return rates([(herd_of(10_000), 1)])[0]


def machine_limit(cores: int) -> None:
    """Cores that are two halves of one, or that share a cache, bound what threads can gain."""
    with multiprocessing.get_context('spawn').Pool(cores) as pool:
        together, alone = sum(pool.map(_alone, range(cores), 1)), pool.apply(_alone, [0])
    print(f'{cores} separate processes of 10,000 do {together / alone:.2f} times the work of one.')


def by_slicing(cores: int) -> None:
    print('10,000 sheep that decide every k-th step (for the cost: the study `time_slicing`):')
    slices = (1, 2, 4, 8)
    found = rates([(herd_of(10_000, **{'sheep.decide_every': k}), cores) for k in slices])
    for k, rate in zip(slices, found, strict=True):
        print(f'    k = {k} {rate:8.1f} steps/s  × {rate / found[0]:.2f}')


def beside_peers(cores: int, python: str | None) -> None:
    print('1,000 boids without the extras:')
    scenario = herd_of(1000, extras=False)
    one, every = rates([(scenario, 1), (scenario, cores)])
    print(f'    sheepdog {one:8.1f} steps/s on 1 thread, {every:.1f} on {cores}')
    work = ('1000', str(math.sqrt(1000 / DENSITY)), str(scenario.perception.range))
    for name in ('mesa', 'ir-sim') if python else ():
        command = [str(python), '-I', str(Path(__file__).parent / 'peers/boids.py'), name, *work]
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        peer = json.loads(output.splitlines()[-1])
        rate = peer['rate']
        print(
            f'    {name} {peer["version"]} {rate:8.2f} steps/s: sheepdog is '
            f'{one / rate:.0f} times that on 1 thread, {every / rate:.0f} on {cores}'
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument('--peers', metavar='PYTHON', help='a Python that has Mesa and ir-sim')
    peers, cores = parser.parse_args().peers, available_cores()
    by_size(cores)
    machine_limit(cores)
    by_slicing(cores)
    beside_peers(cores, peers)


if __name__ == '__main__':
    main()
