"""CPU time of one simulated scan, beside that of ir-sim's lidar in the same room.

Run it with `./sheepdog exec python benchmarks/lidar_speed.py PYTHON`. For the peer:

    python3 -m venv peers && peers/bin/pip install ir-sim
"""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np

from occlusion_sim.physics.placement import place_herd
from occlusion_sim.sensors.lidar import Lidar, cast
from sheepdog_core.loading import load_scenario
from sheepdog_core.scenario.schema import SENSOR

SIDE, RADIUS, RANGE, NOISE = 5.0, 0.1, 8.0, 0.01  # metres; every beam meets a body or a wall
CASES = ((360, 4), (360, 30), (1440, 30))  # beams and sheep
ROUNDS, SCANS = 9, 5000


def compare(python: str, beams: int, sheep: int) -> None:
    corners = [[0, 0], [SIDE, 0], [SIDE, SIDE], [0, SIDE], [0, 0]]
    arena = {'boundary': corners[:4], 'walls': [corners], 'thickness': 0.001}
    keys = {
        'radius': RADIUS,
        'arena': arena | {'obstacles': [], 'rocks': []},
        'sheep': {'count': sheep, 'start': [[0.5, 0.5], [SIDE - 0.5, SIDE - 0.5]]},
        'dog': {'positions': [[2.0, 2.5]], 'strategy': 'center'},
        'goal.position': [1.0, 1.0],
        'perception.lidar': {'beams': beams, 'range': RANGE, 'noise': NOISE, 'target_radius': None},
    }
    scenario = load_scenario('lidar', keys)
    herd, (lidars, walls, _) = (
        place_herd(scenario),
        Lidar().prepare(scenario.parameters[SENSOR], scenario),
    )
    scene = {'side': SIDE, 'radius': RADIUS, 'range': RANGE, 'noise': NOISE, 'beams': beams}
    command = [python, '-I', str(Path(__file__).parent / 'peers/lidar.py')]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:
        assert peer.stdin
        assert peer.stdout
        print(json.dumps(scene | {'bodies': herd.positions[::-1].tolist()}), file=peer.stdin)
        answers, spells = (json.loads(line) for line in peer.stdout if line.startswith('{')), []
        for _ in range(ROUNDS):  # They take turns, so that a change of load meets both alike.
            print(file=peer.stdin, flush=True)
            answer, started = next(answers), time.process_time()
            for step in range(SCANS):
                ranges = cast(herd.bodies, sheep, 0, step, lidars, walls)
            spells.append(((time.process_time() - started) / SCANS, answer['seconds']))
        peer.stdin.close()
    ours, theirs = (1e6 * statistics.median(each) for each in zip(*spells, strict=True))
    ratio = statistics.median(other / own for own, other in spells)
    print(
        f'{beams} beams, {sheep} sheep: {ours:.1f} µs, and ir-sim {answer["version"]} '
        f'{theirs:,.0f} µs, a ratio of {ratio:.0f}; '
        f'the mean ranges are {ranges[np.isfinite(ranges)].mean():.2f} and {answer["mean"]:.2f} m'
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('python', help='a Python that has ir-sim')
    python = parser.parse_args().python
    for beams, sheep in CASES:
        compare(python, beams, sheep)


if __name__ == '__main__':
    main()
