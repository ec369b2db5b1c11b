"""Boid sheep (after Reynolds, 1987) that graze until a dog, or a running neighbour, alarms them.

Every term is a mean or is capped, so a herd of any size behaves alike.
"""

import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from sheepdog_core.agents.behaviour import CompiledBehaviour, as_record
from sheepdog_core.agents.percepts import FEELERS, Percepts, feeler_direction
from sheepdog_core.arena.height_map import speed_factor
from sheepdog_core.arrays import Floats, Record, Records, array_of, record_type
from sheepdog_core.geometry import capped, cos_sin, length, rotated, unit
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.kernels import kernel
from sheepdog_core.randomness import direction, purpose, uniform
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import DURATION, LENGTH, SPEED, Point, SettingError, setting

Terms: TypeAlias = tuple[Point, Point, Point, Point, Point, Point]

_TERM_NAMES = ('alignment', 'separation', 'cohesion', 'escape', 'avoidance', 'grazing')
_GRAZING = purpose('grazing')
# The share of its cohesion and alignment that a calm sheep keeps.
_CALM_COHESION, _CALM_ALIGNMENT = 0.1, 0.5
# The share of its time for which a calm sheep stands and eats.
_EATING = 0.6


@dataclass(frozen=True)
class BoidParameters:
    spacing: float = setting(150.0, 'Distance within which sheep push apart', LENGTH, above=0)
    separation: float = setting(20.0, 'Push from a sheep at no distance', SPEED, minimum=0)
    alignment: float = setting(
        0.98, "Share of its neighbours' velocity that an alarmed sheep takes", minimum=0, maximum=1
    )
    cohesion: float = setting(4.0, 'Pull to its neighbours when alarmed', SPEED, minimum=0)
    flight_distance: float = setting(750.0, 'Distance at which a dog alarms', LENGTH, above=0)
    escape: float = setting(22.0, 'Push from a dog at no distance', SPEED, minimum=0)
    avoidance: float = setting(8.0, 'Push from an obstacle at no distance', SPEED, minimum=0)
    contouring: float = setting(
        2.0, 'Share of a climb that a sheep gives up, per unit of slope', minimum=0
    )
    run_speed: float = setting(20.0, 'Speed limit', SPEED, above=0)
    graze_speed: float = setting(1.0, 'Walking speed while grazing', SPEED, minimum=0)
    graze_time: float = setting(50.0, 'Length of a bout of walking or eating', DURATION, above=0)
    inertia: float = setting(4.0, 'Time to reach a new velocity', DURATION, minimum=0)
    calming_time: float = setting(100.0, 'Time in which alarm fades to 37%', DURATION, above=0)

    def check(self) -> None:
        if self.graze_speed > self.run_speed:
            raise SettingError('graze_speed', f'must be at most run_speed ({self.run_speed:g})')


@kernel
def _terms(
    sheep: Record, neighbours: Records, first: int, end: int, alarm: float, gains: Record
) -> tuple[Terms, float]:
    """Return the terms of the wanted velocity, and the alarm, from 0 to 1, that they follow."""
    apart_x = apart_y = along_x = along_y = gather_x = gather_y = flee_x = flee_y = 0.0
    flock = 0
    for index in range(first, end):
        other = neighbours[np.uint64(index)]
        distance = length(other.x, other.y)
        scale = 1.0 / distance if distance > 0.0 else 0.0
        if other.kind == SHEEP:
            push = max(scale - gains.per_spacing, 0.0)
            apart_x, apart_y = apart_x - push * other.x, apart_y - push * other.y
            along_x, along_y = along_x + other.vx, along_y + other.vy
            gather_x, gather_y = gather_x + scale * other.x, gather_y + scale * other.y
            flock += 1
        elif other.kind == DOG and distance < gains.flight_distance:
            threat = 1.0 - distance / gains.flight_distance
            flee_x, flee_y = flee_x - threat * scale * other.x, flee_y - threat * scale * other.y
            alarm = max(alarm, min(3.0 * threat, 1.0))
    share = 1.0 / max(flock, 1)
    along_x, along_y = along_x * share, along_y * share
    # Neighbours that go one way faster than they graze pass their alarm on.
    speed = length(along_x, along_y)
    alarm = max(alarm, min(speed * gains.per_alarm_speed - 1.0, 1.0))
    gather = (_CALM_COHESION + (1.0 - _CALM_COHESION) * alarm) * gains.cohesion * share
    align = (_CALM_ALIGNMENT + (1.0 - _CALM_ALIGNMENT) * alarm) * gains.alignment
    # It aligns less with fast neighbours than with slow ones, and more on a slope, to keep up.
    align /= length(1.0, speed / gains.run_speed)
    align /= max(speed_factor(sheep.slope_x, sheep.slope_y, along_x, along_y, gains.slowing), 0.01)
    apart_x, apart_y = capped(apart_x, apart_y, 1.0)
    terms = (
        (align * along_x, align * along_y),
        (gains.separation * apart_x, gains.separation * apart_y),
        (gather * gather_x, gather * gather_y),
        (gains.escape * flee_x, gains.escape * flee_y),
        _avoidance(sheep, gains),
        _grazing(sheep, 1.0 - alarm, gains),
    )
    return terms, alarm


@kernel
def _avoidance(sheep: Record, gains: Record) -> Point:
    x = y = 0.0
    for feeler in range(FEELERS):
        if sheep.feelers[feeler] > 0.0:
            along_x, along_y = feeler_direction(sheep, feeler)
            push = gains.avoidance * sheep.feelers[feeler] ** 2
            x, y = x - push * along_x, y - push * along_y
    return capped(x, y, gains.avoidance)


@kernel
def _grazing(sheep: Record, calm: float, gains: Record) -> Point:
    """Walk or eat, bout by bout. Each sheep's bouts start at a time of its own."""
    start = (sheep.number * 0.618033988749895) % 1.0
    bout = int(sheep.step * gains.bouts_per_step + start)
    if calm == 0.0 or uniform(sheep.seed, _GRAZING, sheep.number, bout, 0) < _EATING:
        return 0.0, 0.0
    x, y = direction(sheep.seed, _GRAZING, sheep.number, bout, 1)
    speed = calm * gains.graze_speed
    cos, sin = cos_sin(sheep.heading)
    return rotated(speed * x, speed * y, cos, -sin)


@kernel
def _contoured(x: float, y: float, sheep: Record, contouring: float) -> Point:
    """Give up part of the way that leads uphill, which turns a sheep along the slope."""
    up_x, up_y = unit(sheep.slope_x, sheep.slope_y)
    avoided = min(contouring * length(sheep.slope_x, sheep.slope_y), 0.75)
    climb = avoided * max(x * up_x + y * up_y, 0.0)
    return x - climb * up_x, y - climb * up_y


@kernel
def _decide(percepts: Percepts, memory: Records, boxed_gains: Records) -> Floats:
    agents, offsets, neighbours, _ = percepts
    velocities, gains = np.empty((len(agents), 2)), boxed_gains[0]
    for index in range(len(agents)):
        sheep, state = agents[index], memory[index]
        terms, state.alarm = _terms(
            sheep, neighbours, offsets[index], offsets[index + 1], state.alarm * gains.fading, gains
        )
        x = y = 0.0
        for term in terms[1:]:
            x, y = x + term[0], y + term[1]
        x, y = _contoured(x, y, sheep, gains.contouring)
        x, y = capped(x + terms[0][0], y + terms[0][1], gains.run_speed)
        # Momentum lies along the map's axes, however the body turns.
        cos, sin = cos_sin(sheep.heading)
        x, y = rotated(x, y, cos, sin)
        state.vx += gains.agility * (x - state.vx)
        state.vy += gains.agility * (y - state.vy)
        velocities[index, 0], velocities[index, 1] = rotated(state.vx, state.vy, cos, -sin)
    return velocities


class Boids(CompiledBehaviour):
    """Grazes when calm; when alarmed, closes up, runs with its neighbours and flees dogs."""

    Parameters = BoidParameters
    many_worlds = True
    rule = staticmethod(_decide)
    Memory = record_type(vx=float, vy=float, alarm=float)

    def prepare(self, parameters: BoidParameters, scenario: Scenario) -> Records:
        interval = scenario.units.step * scenario.sheep.decide_every
        gains = as_record(
            parameters,
            per_spacing=1.0 / parameters.spacing,
            per_alarm_speed=1.0 / max(parameters.graze_speed, parameters.run_speed / 20.0),
            slowing=scenario.arena.ground.slowing,
            bouts_per_step=min(scenario.units.step / parameters.graze_time, 1.0),
            fading=math.exp(-interval / parameters.calming_time),
            agility=-math.expm1(-interval / parameters.inertia) if parameters.inertia else 1.0,
        )
        return array_of(gains)

    def forces(self, percepts: Percepts, memory: Records, parameters: Records) -> dict[str, Floats]:
        agents, offsets, neighbours, _ = percepts
        terms = [
            _terms(sheep, neighbours, offsets[index], offsets[index + 1], alarm, parameters[0])[0]
            for index, (sheep, alarm) in enumerate(zip(agents, memory['alarm'], strict=True))
        ]
        return dict(zip(_TERM_NAMES, np.swapaxes(terms, 0, 1), strict=True))
