"""Time Mesa's boids or ir-sim's crowd, for benchmarks/scale.py. This runs in the peers' Python."""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

SECONDS = 3.0


def mesa_step(count: int, side: float, reach: float) -> Callable[[], object]:
    """Mesa's own example: cohesion, separation and alignment within a range."""
    from mesa.examples.basic.boid_flockers.model import BoidFlockers, BoidsScenario

    keys = {'population_size': count, 'width': side, 'height': side, 'vision': reach}
    return BoidFlockers(BoidsScenario(**keys, speed=0.1, separation=2, rng=0)).step


def irsim_step(count: int, side: float, reach: float) -> Callable[[], object]:
    """It has no boids. The nearest is its vectorised social-force crowd, without collisions."""
    import irsim

    robots = {
        'number': count,
        'kinematics': {'name': 'omni'},
        'shape': {'name': 'circle', 'radius': 0.4},
        'distribution': {'name': 'random', 'range_low': [0, 0, 0], 'range_high': [side, side, 0]},
        'group_behavior': {'name': 'sfm', 'neighbor_threshold': reach},
    }
    world = {'width': side, 'height': side, 'step_time': 0.1, 'collision_mode': 'unobstructed'}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, 'world.yaml')
        path.write_text(json.dumps({'world': world, 'robot': [robots]}))
        return irsim.make(str(path), display=False, disable_all_plot=True, log_level='ERROR').step


def main() -> None:
    name, count, side, reach = sys.argv[1:]
    step = {'mesa': mesa_step, 'ir-sim': irsim_step}[name](int(count), float(side), float(reach))
    step()
    started, steps = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < SECONDS:
        step()
        steps += 1
    print(json.dumps({'version': version(name), 'rate': steps / elapsed}))


if __name__ == '__main__':
    main()
