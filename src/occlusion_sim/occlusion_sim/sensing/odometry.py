"""What an agent senses of its own pose and motion."""

import math

from sheepdog_core.arrays import Floats, Record, Records
from sheepdog_core.geometry import cos_sin, length, rotated, wrapped
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.randomness import direction, purpose, uniform

_DRIFT, _HEADING_DRIFT = purpose('odometry drift'), purpose('heading drift')


@lean_kernel
def _slip(body: Record, index: int, seed: int, drift: float) -> tuple[float, float]:
    """Return the error of a body's sensed velocity.

    It has one fixed random direction for each body: the worst case, as it never cancels.
    """
    along_x, along_y = direction(seed, _DRIFT, index, 0, 0)
    speed = drift * length(body.vx, body.vy)
    return speed * along_x, speed * along_y


@lean_kernel
def add_drift(herds: Records, worlds: Records, drift: float, period: float, errors: Floats) -> None:
    """Add the drift of the last step to the `errors` of each body's position."""
    for world in range(len(worlds)):
        for index, body in enumerate(herds[world]):
            slip_x, slip_y = _slip(body, index, worlds[world].seed, drift)
            errors[world, index, 0] += slip_x * period
            errors[world, index, 1] += slip_y * period


@lean_kernel
def add_heading_drift(
    herds: Records, worlds: Records, first: int, turn: float, period: float, errors: Floats
) -> None:
    """Turn each dog's odometry a little, always the same way, as a gyroscope's bias does."""
    for index, world in enumerate(worlds):
        for dog in range(first, herds.shape[1] if world.step > 0 else first):
            body, error = herds[index, dog], errors[index, dog]
            is_leftward = uniform(world.seed, _HEADING_DRIFT, dog - first, 0, 0) < 0.5
            error[2] += turn if is_leftward else -turn
            # It believes that it went along its wrong heading.
            vx, vy = rotated(body.vx, body.vy, math.cos(error[2]), math.sin(error[2]))
            error[0] += (vx - body.vx) * period
            error[1] += (vy - body.vy) * period


@lean_kernel
def sense_motion(
    bodies: Records, world: Record, first: int, optics: Record, errors: Floats, agents: Records
) -> None:
    """Fill in `agents` for the bodies from `first` on."""
    for index in range(first, first + len(agents)):
        body, agent = bodies[index], agents[index - first]
        agent.number = index if index < optics.sheep_count else index - optics.sheep_count
        agent.seed, agent.step = world.seed, world.step
        agent.stage = 0 if index < optics.sheep_count else world.stage
        agent.x, agent.y = body.x + errors[index, 0], body.y + errors[index, 1]
        agent.heading, agent.turn_rate = body.heading, body.turn_rate
        if errors[index, 2] != 0.0:
            agent.heading = wrapped(body.heading + errors[index, 2])
        cos, sin = cos_sin(body.heading)
        agent.vx, agent.vy = rotated(body.vx, body.vy, cos, -sin)
    for index in range(first, first + len(agents) if optics.drift > 0.0 else first):
        body, agent = bodies[index], agents[index - first]
        slip_x, slip_y = _slip(body, index, world.seed, optics.drift)
        cos, sin = cos_sin(body.heading)
        agent.vx, agent.vy = rotated(body.vx + slip_x, body.vy + slip_y, cos, -sin)
