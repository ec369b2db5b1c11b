"""Measure what the order of updates changes in `li`, for docs/explanation/tasks.md.

sheepdog moves all bodies at once. The authors' program moves each dog by the velocity of the step
before, and then one sheep after the other. This runs the same rules in that order.
Run it with `./sheepdog exec python benchmarks/studies/li_order.py [DOGS] [TRIALS]`.
"""

import sys

import numpy as np

import sheepdog as sd
from occlusion_sim.sensing.shadows import make_view
from occlusion_sim.sensing.sight import optics_of, see
from sheep_agent.li import flock_velocities
from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.agents.percepts import NEIGHBOUR, empty_percepts
from sheepdog_core.arrays import Record, Records


@sd.kernel
def move_in_turn(
    bodies: Records, sheep: sd.Percepts, memory: Records, optics: Record, rules: Record
) -> None:
    """Each sheep moves by its last velocity and finds its next, with the earlier ones moved."""
    offsets, seen = np.zeros(2, np.int64), np.empty(len(bodies), NEIGHBOUR)
    view = make_view(len(bodies))
    for number, body in enumerate(bodies[: len(memory)]):
        body.x, body.y = body.x + body.vx, body.y + body.vy
        see(view, None, bodies, number, (0.0, 0.0), optics, None, None, None, offsets, seen)
        own = sd.Percepts(sheep.agents[number : number + 1], offsets, seen, sheep.radio)
        velocities = flock_velocities(own, memory[number : number + 1], rules)
        body.vx, body.vy = velocities[0, 0], velocities[0, 1]


def success_step(dogs: int, seed: int) -> int | None:
    scenario = sd.load_scenario('li', {'dog.count': dogs, 'seed': seed})
    simulation, count = sd.Simulation(scenario), scenario.sheep.count
    herd, sheep, velocities = simulation.herd, empty_percepts(count), np.zeros((dogs, 2))
    memory = np.zeros(count, simulation.sheep.groups[0].memory.dtype)
    optics, rules = optics_of(scenario), as_record(scenario.parameters[sd.SHEEP])
    sheep.agents['seed'] = seed
    for step in range(scenario.steps + 1):
        if np.hypot(*herd.positions[:count].T).max() <= scenario.goal.tolerance:
            return step
        herd.step = sheep.agents['step'] = step
        simulation.perception.begin(simulation.herds)
        percepts = simulation.perception.of_dogs(simulation.dogs.radio.copy())
        herd.positions[count:] += velocities
        velocities = simulation.dogs.act(percepts)[:, :2].copy()
        move_in_turn(herd.bodies, sheep, memory, optics, rules)
    return None


if __name__ == '__main__':
    dogs, trials = map(int, [*sys.argv[1:], *['3', '100'][len(sys.argv) - 1 :]])
    steps = [step for seed in range(trials) if (step := success_step(dogs, seed)) is not None]
    print(f'{dogs} dogs: {len(steps)} of {trials} succeed, in {np.mean(steps):.0f} steps')
