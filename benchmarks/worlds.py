"""Steps of single worlds per CPU-second in the vector environment, beside JAX and VMAS.

Run it with `./sheepdog exec python benchmarks/worlds.py [--peers PYTHON]`. For the peers:

    python3 -m venv peers && peers/bin/pip install jax vmas
"""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

import gymnasium

from sheepdog_core.threads import use_threads

WORLDS = 1024
# Herders, targets, and the steps to time. Each run includes one reset of every world.
CASES = ((2, 5, 1000), (10, 100, 100))
SHORT_HOLD = {'goal.success.hold': 50}  # which even the shorter run could reach
ROUNDS = 9


def own_rates(herders: int, targets: int, steps: int, threads: int) -> tuple[float, float]:
    """Return the steps per CPU-second and per second, with random actions."""
    use_threads(threads)
    environment = gymnasium.make_vec(
        'sheepdog_lab.environment:sheepdog/Herding-v0',
        WORLDS,
        'vector_entry_point',
        scenario='covone',
        overrides={'dog.count': herders, 'sheep.count': targets, 'steps': steps - 1} | SHORT_HOLD,
    )
    environment.reset(seed=0)
    environment.step(environment.action_space.sample())  # loads the kernels
    random, shape = environment.np_random, environment.action_space.shape
    cpu, wall = time.process_time(), time.perf_counter()
    for _ in range(steps):
        environment.step(random.uniform(-1.0, 1.0, shape))
    total = WORLDS * steps
    return total / (time.process_time() - cpu), total / (time.perf_counter() - wall)


def peer_rate(python: str, name: str, herders: int, targets: int) -> tuple[str, float]:
    script, work = Path(__file__).parent / 'peers/herding.py', (WORLDS, herders, targets)
    command = [python, '-I', str(script), name, *map(str, work)]
    peer = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    return f'{name} {peer["version"]}', peer['rate']


def report(name: str, figures: list[float], form: str = ',.0f') -> None:
    low, middle, high = min(figures), statistics.median(figures), max(figures)
    print(f'    {name}: {middle:{form}} ({low:{form}} to {high:{form}})', flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--peers', metavar='PYTHON', help='a Python that has JAX and VMAS')
    python = parser.parse_args().peers
    for herders, targets, steps in CASES:
        print(f'{herders} herders, {targets} targets')
        one, two, jax = [], [], []
        for _ in range(ROUNDS):  # They take turns, so that a change of load meets them all alike.
            one.append(own_rates(herders, targets, steps, 1))
            two.append(own_rates(herders, targets, steps, 2))
            jax += [peer_rate(python, 'jax', herders, targets)] if python else []
        report('one thread', [cpu for cpu, _ in one])
        report('two threads', [cpu for cpu, _ in two])
        gains = [b[1] / a[1] for a, b in zip(one, two, strict=True)]
        report('two threads to one, by the wall clock', gains, '.2f')
        if python:
            report(jax[0][0], [rate for _, rate in jax])
            report('one thread to JAX', [a[0] / b[1] for a, b in zip(one, jax, strict=True)], '.2f')
            name, rate = peer_rate(python, 'vmas', herders, targets)
            print(f'    {name}: {rate:,.0f}')


if __name__ == '__main__':
    main()
