"""Write down each step of a simulation as frames."""

from collections.abc import Iterator, Sequence
from typing import Any

from occlusion_sim.simulation import Simulation
from sheepdog_core.agents.percepts import Percepts, sees_goal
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
    herds, herd, count = simulation.herds, simulation.herd, len(steps)
    worlds = range(len(herds.worlds))
    if not steps:
        return [Tracks.of_herd(herds.herd(at), simulation.scenario.units.step) for at in worlds]
    frames = Tracks.blank(len(worlds) * count, herd.sheep_count, herd.dog_count)
    arguments = _arguments(simulation, frames, 0)
    simulation.repeat(count, lambda seen: [Call(_note, seen.offsets, seen.neighbours, *arguments)])
    return [frames[at * count : (at + 1) * count] for at in worlds]


def note_frame(simulation: Simulation, percepts: Percepts, frames: Tracks, frame: int) -> None:
    """Write down one world as it is before a move, with the percepts on which its dogs acted."""
    _note(percepts.offsets, percepts.neighbours, *_arguments(simulation, frames, frame))


def _arguments(simulation: Simulation, frames: Tracks, frame: int) -> Sequence[Any]:
    """With these, `_note` fills a frame now, and after each step the next."""
    bodies, worlds, _ = simulation.herds
    first_step, period = int(worlds['step'][0]) - frame, simulation.scenario.units.step
    of_bodies = frames.sheep, frames.dogs, frames.goal_hidden, frames.substitute
    of_world = frames.time, frames.goal, frames.stage, frames.verdict
    return bodies, worlds, first_step, period, simulation.dogs.substitutes, of_bodies, of_world


@lean_kernel
def _note(
    offsets: Integers,
    seen: Records,
    herds: Records,
    worlds: Records,
    first_step: int,
    period: float,
    substitutes: Integers,
    of_bodies: tuple[Floats, Floats, Floats, Integers],
    of_world: tuple[Floats, Floats, Integers, Integers],
) -> None:
    """Each world has an equal share of the frames, one world after the other."""
    sheep, dogs, hidden, substitute = of_bodies
    time, goal, stage, verdict = of_world
    sheep_count, dog_count = sheep.shape[1], dogs.shape[1]
    for index in range(len(worlds)):
        world, frame = worlds[index], index * len(time) // len(worlds) + worlds[0].step - first_step
        time[frame], stage[frame], verdict[frame] = world.step * period, world.stage, world.verdict
        goal[frame, 0], goal[frame, 1] = world.goal[0], world.goal[1]
        for number in range(sheep_count):
            body = herds[index, number]
            sheep[frame, number, 0], sheep[frame, number, 1] = body.x, body.y
        for number in range(dog_count):
            body, row = herds[index, sheep_count + number], index * dog_count + number
            dogs[frame, number, 0], dogs[frame, number, 1] = body.x, body.y
            if row + 1 < len(offsets):  # `act` may have been given too few percepts
                hidden[frame, number] = not sees_goal(seen[offsets[row] : offsets[row + 1]])
                substitute[frame, number] = substitutes[row]
