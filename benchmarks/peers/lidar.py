"""Time ir-sim's lidar, for benchmarks/lidar_speed.py. This runs in the peers' Python.

It reads a scene as one line of JSON, and answers each further line with a spell of scans.
"""

import json
import math
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path

import irsim

SCANS = 100


def main() -> None:
    scene = json.loads(input())
    (own, *others), side, beams = scene['bodies'], scene['side'], scene['beams']
    disc = {'name': 'circle', 'radius': scene['radius']}
    sensor = {'name': 'lidar2d', 'number': beams, 'angle_range': math.tau * (1 - 1 / beams)}
    sensor |= {'range_max': scene['range'], 'noise': True, 'std': scene['noise'], 'angle_std': 0}
    corners = [[0, 0], [side, 0], [side, side], [0, side], [0, 0]]
    walls = {'shape': {'name': 'linestring', 'vertices': corners}, 'state': [0, 0, 0]}
    world = {
        'world': {'width': side, 'height': side},
        'robot': [{'shape': disc, 'state': [*own, 0], 'sensors': [sensor]}],
        'obstacle': [walls, *({'shape': disc, 'state': [*place, 0]} for place in others)],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, 'world.yaml')
        path.write_text(json.dumps(world))
        robot = irsim.make(str(path), display=False, disable_all_plot=True, log_level='ERROR').robot
    for _ in sys.stdin:
        started = time.process_time()
        for _ in range(SCANS):
            robot.lidar.step(robot.state)
        seconds, mean = (time.process_time() - started) / SCANS, robot.lidar.range_data.mean()
        answer = {'version': version('ir-sim'), 'seconds': seconds, 'mean': mean}
        print(json.dumps(answer), flush=True)


if __name__ == '__main__':
    main()
