"""Write down each step of a simulation as frames."""

from collections.abc import Iterator

import numpy as np

from occlusion_sim.simulation import Simulation
from sheepdog_core.agents.percepts import sees_goal
from sheepdog_core.arrays import Floats, Integers, Records
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.kernels.calls import Call
from sheepdog_core.scenario import Scenario
from sheepdog_lab.frames import Tracks

# Positions per chunk of frames: enough to make the cost per chunk vanish, and only 1 MB.
_CHUNK_POSITIONS = 2**16


def chunk_steps(scenario: Scenario) -> Iterator[range]:
    """Yield the steps of each chunk. The first chunk is one step, and the last is none."""
    size = max(1, _CHUNK_POSITIONS // (scenario.sheep.count + scenario.dog.count))
    yield range(1)
    for first in range(1, scenario.steps, size):
        yield range(first, min(first + size, scenario.steps))
    yield range(0)


def record(simulation: Simulation, steps: range) -> list[Tracks]:
    """Run some steps, and return the frames of each world. No steps give the present frame."""
    herds, period = simulation.herds, simulation.scenario.units.step
    bodies, worlds, sheep_count = herds
    if not steps:
        return [Tracks.of_herd(herds.herd(world), period) for world in range(len(worlds))]
    dog_count, substitutes = bodies.shape[1] - sheep_count, simulation.dogs.substitutes
    shapes = (sheep_count, 2), (dog_count, 2), (2,), (dog_count,)
    sheep, dogs, goal, hidden = (np.empty((len(worlds), len(steps), *shape)) for shape in shapes)
    substitute = np.empty(hidden.shape, np.int64)
    stage, verdict = np.empty((2, len(worlds), len(steps)), np.int64)
    state = bodies, worlds, substitutes, int(worlds['step'][0])
    frames = sheep, dogs, goal, hidden, substitute, stage, verdict
    simulation.repeat(len(steps), lambda seen: Call(_note, *seen[1:3], *state, *frames))
    times, unpaused = np.array(steps, np.float64) * period, np.zeros(len(steps))
    return [
        Tracks(times, sheep[at], dogs[at], goal[at], hidden[at], substitute[at], unpaused, *task)
        for at, task in enumerate(zip(stage, verdict, strict=True))
    ]


@lean_kernel
def _note(  # noqa: PLR0913, PLR0917
    offsets: Integers,
    seen: Records,
    herds: Records,
    worlds: Records,
    substitutes: Integers,
    first_step: int,
    sheep: Floats,
    dogs: Floats,
    goal: Floats,
    hidden: Floats,
    substitute: Integers,
    stage: Integers,
    verdict: Integers,
) -> None:
    """The arrays from `sheep` on are by world, and then by frame."""
    frame, sheep_count, dog_count = worlds[0].step - first_step, sheep.shape[2], dogs.shape[2]
    for index in range(len(worlds)):
        world = worlds[index]
        goal[index, frame, 0], goal[index, frame, 1] = world.goal[0], world.goal[1]
        stage[index, frame], verdict[index, frame] = world.stage, world.verdict
        for number in range(sheep_count):
            body = herds[index, number]
            sheep[index, frame, number, 0], sheep[index, frame, number, 1] = body.x, body.y
        for number in range(dog_count):
            body, row = herds[index, sheep_count + number], index * dog_count + number
            dogs[index, frame, number, 0], dogs[index, frame, number, 1] = body.x, body.y
            hidden[index, frame, number] = not sees_goal(seen[offsets[row] : offsets[row + 1]])
            substitute[index, frame, number] = substitutes[row]
