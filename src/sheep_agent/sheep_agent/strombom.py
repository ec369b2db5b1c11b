"""The sheep of Strömbom et al. (2014), which bunch and flee at one speed while a dog is near.

The defaults are the published ones at 20 length units to the metre.
"""

from dataclasses import dataclass

import numpy as np

from sheep_agent.separation import Separating
from sheepdog_core.agents.behaviour import CompiledBehaviour, as_record
from sheepdog_core.agents.percepts import Percepts, seen_by
from sheepdog_core.arrays import Floats, Integers, Record, Records
from sheepdog_core.geometry import length, unit
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.kernels import kernel
from sheepdog_core.randomness import direction, purpose, uniform
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import LENGTH, SPEED, Point, setting

_NOISE, _GRAZING = purpose('sheep noise'), purpose('sheep grazing')


@dataclass(frozen=True)
class StrombomParameters(Separating):
    speed: float = setting(20.0, 'δ: the speed of a sheep that moves', SPEED, minimum=0)
    flight_radius: float = setting(1300.0, 'r_s: it flees a dog this near', LENGTH, minimum=0)
    separation_radius: float = setting(40.0, 'r_a: it avoids a sheep this near', LENGTH, minimum=0)
    neighbours: int | None = setting(
        None, 'n: how many of the nearest sheep attract it; null for all in sight', minimum=1
    )
    inertia: float = setting(0.5, 'h: weight of its last heading', minimum=0)
    attraction: float = setting(1.05, "c: weight of its neighbours' centre", minimum=0)
    separation: float = setting(2.0, 'ρ_a: weight of the sheep that are too near', minimum=0)
    escape: float = setting(1.0, 'ρ_s: weight of the dogs', minimum=0)
    noise: float = setting(0.3, 'e: weight of a random direction', minimum=0)
    grazing: float = setting(0.05, 'p: chance of a random step when calm', minimum=0, maximum=1)


@kernel
def away_from(seen: Records, kind: int, radius: float) -> tuple[float, float, bool]:
    """Return the direction away from the bodies of a kind within a radius, and if there are any."""
    x = y = 0.0
    found = False
    for other in seen:
        if other.kind == kind and other.x * other.x + other.y * other.y < radius * radius:
            towards_x, towards_y = unit(other.x, other.y)
            x, y, found = x - towards_x, y - towards_y, True
    x, y = unit(x, y)
    return x, y, found


@kernel
def nearest_sheep(seen: Records, most: int) -> Integers:
    """Return the indices in `seen` of the nearest sheep, in no order. Sheep come first there."""
    count = 0
    distances, indices = np.empty(len(seen)), np.empty(len(seen), np.int64)
    while count < len(seen) and seen[count].kind == SHEEP:
        distances[count], indices[count] = length(seen[count].x, seen[count].y), count
        count += 1
    # Quickselect, which compiles in a fraction of the time of NumPy's partition.
    low, high = 0, count
    while low < most < high:
        pivot, nearer = distances[indices[high - 1]], low
        for place in range(low, high):
            if distances[indices[place]] < pivot or place == high - 1:
                indices[place], indices[nearer] = indices[nearer], indices[place]
                nearer += 1
        low, high = (nearer, high) if nearer <= most else (low, nearer - 1)
    return indices[: min(most, count)]


@kernel
def _towards_flock(seen: Records, most: int) -> Point:
    x = y = 0.0
    if most < len(seen) and seen[most].kind == SHEEP:
        for index in nearest_sheep(seen, most):
            x, y = x + seen[index].x, y + seen[index].y
    else:
        for other in seen:
            if other.kind == SHEEP:
                x, y = x + other.x, y + other.y
    return unit(x, y)


@kernel
def velocity_of(sheep: Record, seen: Records, pull: Point, alarmed: bool, rules: Record) -> Point:
    """Return the velocity of a sheep: `pull` plus what all of this family of models share."""
    apart_x, apart_y, crowded = away_from(seen, SHEEP, rules.separation_radius)
    grazes = uniform(sheep.seed, _GRAZING, sheep.number, sheep.step, 0) < rules.grazing
    if not (alarmed or crowded or grazes):
        return 0.0, 0.0
    last_x, last_y = unit(sheep.vx, sheep.vy)
    noise_x, noise_y = direction(sheep.seed, _NOISE, sheep.number, sheep.step, 0)
    x, y = noise_x, noise_y
    if alarmed or crowded:
        x = pull[0] + rules.inertia * last_x + rules.separation * apart_x + rules.noise * noise_x
        y = pull[1] + rules.inertia * last_y + rules.separation * apart_y + rules.noise * noise_y
    x, y = unit(x, y)
    return rules.speed * x, rules.speed * y


@kernel
def _decide(percepts: Percepts, _memory: Records, rules: Record) -> Floats:
    velocities = np.empty((len(percepts.agents), 2))
    for index in range(len(percepts.agents)):
        seen = seen_by(percepts, index)
        flee_x, flee_y, alarmed = away_from(seen, DOG, rules.flight_radius)
        x = y = 0.0
        if alarmed:
            x, y = _towards_flock(seen, rules.neighbours)
        pull = (
            rules.attraction * x + rules.escape * flee_x,
            rules.attraction * y + rules.escape * flee_y,
        )
        velocities[index, 0], velocities[index, 1] = velocity_of(
            percepts.agents[index], seen, pull, alarmed, rules
        )
    return velocities


class Strombom(CompiledBehaviour):
    """Grazes until a dog comes near, then runs from it and towards its nearest neighbours."""

    Parameters = StrombomParameters
    many_worlds = True
    rule = staticmethod(_decide)

    def prepare(self, parameters: StrombomParameters, scenario: Scenario) -> Record:
        everyone = scenario.sheep.count
        return as_record(parameters, neighbours=min(parameters.neighbours or everyone, everyone))
