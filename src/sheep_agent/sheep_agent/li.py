"""The sheep of Li, Ogura and Wakamiya (2025), which keep going when they lose sight of others.

The defaults are the published values, with lengths × 10.
"""

from dataclasses import dataclass

import numpy as np

from sheepdog_core.agents.behaviour import CompiledBehaviour
from sheepdog_core.agents.percepts import Percepts
from sheepdog_core.arrays import Floats, Record, Records, record_type
from sheepdog_core.geometry import cos_sin, length, rotated, unit
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.kernels import kernel
from sheepdog_core.randomness import purpose, uniform
from sheepdog_core.settings import INVERSE_SQUARE, LENGTH, SPEED, setting

_NOISE = purpose('sheep noise')


@dataclass(frozen=True)
class LiSheepParameters:
    sight: float = setting(600.0, 'It reacts to sheep and dogs this near', LENGTH, minimum=0)
    nearest: float = setting(30.0, 'A body that is nearer counts as this far', LENGTH, above=0)
    cohesion_gain: float = setting(2.0, 'Mean pull to the sheep', SPEED, minimum=0)
    separation_gain: float = setting(2e5, 'Mean push from the sheep', INVERSE_SQUARE, minimum=0)
    alignment_gain: float = setting(2.0, "Mean pull along the sheep's headings", SPEED, minimum=0)
    escape_gain: float = setting(1e6, 'Mean push from the dogs', INVERSE_SQUARE, minimum=0)
    noise: float = setting(1.0, 'The largest random velocity', SPEED, minimum=0)


@kernel
def _effects(seen: Records, rules: Record) -> Floats:
    """Return rows with what each neighbour adds: alignment, pull, and 1 if it is near enough.

    The divisions take most of the time, and a loop over all the neighbours vectorises them.
    """
    effects = np.empty((5, len(seen)))
    sight, nearest, escape = rules.sight, rules.nearest, rules.escape_gain
    cohesion, separation, alignment = (
        rules.cohesion_gain,
        rules.separation_gain,
        rules.alignment_gain,
    )
    for index in range(len(seen)):
        other = seen[index]
        distance, is_sheep = length(other.x, other.y), other.kind == SHEEP
        push = (separation if is_sheep else escape) / max(distance, nearest) ** 2
        pull, is_near = cohesion - push if is_sheep else -push, 0.0 < distance < sight
        along_x, along_y = unit(other.vx, other.vy)
        effects[0, index], effects[1, index] = alignment * along_x, alignment * along_y
        effects[2, index], effects[3, index] = pull * other.x / distance, pull * other.y / distance
        effects[4, index] = is_near
    return effects


@kernel
def _mean_term(
    seen: Records, effects: Floats, first: int, end: int, kind: int
) -> tuple[float, float, int]:
    """Return the velocity that the bodies of one kind cause, and how many are near enough."""
    x = y = 0.0
    count = 0
    for index in range(np.uint64(first), np.uint64(end)):
        if seen[index].kind == kind and effects[4, index]:
            if kind == SHEEP:
                x, y = x + effects[0, index], y + effects[1, index]
            x, y, count = x + effects[2, index], y + effects[3, index], count + 1
    return x / max(count, 1), y / max(count, 1), count


@kernel
def flock_velocities(percepts: Percepts, memory: Records, rules: Record) -> Floats:
    agents, offsets, seen, _ = percepts
    velocities, effects = np.empty((len(memory), 2)), _effects(seen[: offsets[-1]], rules)
    for index, sheep in enumerate(agents):
        terms, (cos, sin) = memory[index].terms, cos_sin(sheep.heading)
        for kind in (SHEEP, DOG):
            x, y, count = _mean_term(seen, effects, offsets[index], offsets[index + 1], kind)
            if count:
                terms[kind, 0], terms[kind, 1] = rotated(x, y, cos, sin)
        # The authors' noise lies along a direction of the first quadrant, either way.
        size = rules.noise * (2.0 * uniform(sheep.seed, _NOISE, sheep.number, sheep.step, 0) - 1.0)
        x, y = unit(
            uniform(sheep.seed, _NOISE, sheep.number, sheep.step, 1),
            uniform(sheep.seed, _NOISE, sheep.number, sheep.step, 2),
        )
        x, y = (
            size * x + terms[SHEEP, 0] + terms[DOG, 0],
            size * y + terms[SHEEP, 1] + terms[DOG, 1],
        )
        velocities[index, 0], velocities[index, 1] = rotated(x, y, cos, -sin)
    return velocities


class LiSheep(CompiledBehaviour):
    """Flocks with near sheep, and flees dogs. A term stays as it was while none is near."""

    Parameters = LiSheepParameters
    many_worlds = True
    rule = staticmethod(flock_velocities)
    Memory = record_type(terms=(float, (2, 2)))  # by kind, in the frame of the odometry
