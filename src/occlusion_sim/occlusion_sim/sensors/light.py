"""The light sensor: robots flash in turn, and each observer estimates where they are.

A cycle has a slot for each dog, each sheep and the goal, in the paper's order, then a dark one.
An observer keeps an estimate until that robot's next slot.
"""

import math

import numpy as np
from numpy.typing import NDArray

from occlusion_sim.sensing.horizon import Relief
from occlusion_sim.sensing.shadows import make_view
from occlusion_sim.sensing.sight import identify, lamp_as_seen, look_around
from occlusion_sim.sensors.photometry import SENSOR_GAIN, convert, illuminance, light_record
from occlusion_sim.sensors.physical import PhysicalSensor, Scene
from sheepdog_core.agents.light_estimate import SENSOR_AXES, locate_light
from sheepdog_core.agents.percepts import Percepts
from sheepdog_core.arena.edges import Edges
from sheepdog_core.arrays import Floats, Record, Records, array_of, record_type
from sheepdog_core.geometry import rotated
from sheepdog_core.herd import DOG, GOAL, SHEEP
from sheepdog_core.kernels import kernel, lean_kernel
from sheepdog_core.randomness import normal, purpose, random_gain
from sheepdog_core.scenario import Scenario

_NOISE = purpose('light sensor noise')
_SENSORS = len(SENSOR_AXES)


class LightSensor(PhysicalSensor):
    """Locates the others' lamps with four light sensors, as the paper's robots do."""

    kinds = (SHEEP, DOG)
    many_worlds = True

    def prepare(self, parameters: object, scenario: Scenario) -> Records:
        # For each body and the goal: its offset along the map's axes, as the compass allows,
        # and 1 if it is seen.
        lamps = scenario.sheep.count + scenario.dog.count + 1
        self.Memory = record_type(estimates=(float, (lamps, 3)))
        return array_of(light_record(scenario.perception.light, period=scenario.units.step))

    def look(self, scene: Scene, memory: Records, parameters: Records) -> int:
        (bodies, worlds, _), first, optics, walls, hills, percepts = scene
        estimates = memory.view(np.float64).reshape(len(memory), -1, 3)
        return _look(bodies, worlds, first, optics, walls, hills, percepts, parameters, estimates)


@kernel
def illuminate(
    bodies: Records,
    first: int,
    goal: tuple[float, float],
    optics: Record,
    walls: Edges | None,
    hills: Relief | None,
    light: Record,
    lit: NDArray[np.bool_],
    lux: Floats,
) -> None:
    """Fill `lux` by observer, lamp and sensor, for the observers from `first` and the `lit` lamps.

    The goal's lamp comes after the bodies'.
    """
    view = make_view(len(bodies))
    for observer in range(first, first + len(lux)):
        look_around(view, bodies, observer, optics)
        for lamp in range(len(lit)):
            if lamp != observer and lit[lamp]:
                place = (bodies[lamp].x, bodies[lamp].y) if lamp < len(bodies) else goal
                x, y, share = lamp_as_seen(view, bodies[observer], place, optics, walls, hills)
                for sensor in range(_SENSORS):
                    lux[observer - first, lamp, sensor] = share * illuminance(x, y, sensor, light)


@kernel
def _look(
    herds: Records,
    worlds: Records,
    first: int,
    optics: Records,
    walls: Edges | None,
    hills: Relief | None,
    percepts: Percepts,
    lights: Records,
    estimates: Floats,
) -> int:
    count, light, lamps = len(estimates) // len(worlds), lights[0], estimates.shape[1]
    lux, lit = np.empty((1, lamps, _SENSORS)), np.empty(lamps, np.bool_)
    total = 0
    for index, world in enumerate(worlds):
        bodies, goal = herds[index], (world.goal[0], world.goal[1])
        _find_flashing(world.step, optics[0].sheep_count, light, lit)
        for place in range(count):
            observer, row = first + place, index * count + place
            illuminate(bodies, observer, goal, optics[0], walls, hills, light, lit, lux)
            is_dog = observer >= optics[0].sheep_count
            # Only dogs look for the goal.
            own = estimates[row, : len(bodies) + is_dog]
            _read_flashes(bodies[observer], observer, world, light, lit, lux[0], own)
            total = _list_estimates(bodies, observer, optics[0], own, percepts.neighbours, total)
            percepts.offsets[row + 1] = total
    return total


@lean_kernel
def _find_flashing(step: int, sheep_count: int, light: Record, lit: NDArray[np.bool_]) -> None:
    """Mark the lamps whose slots have ended since the step before."""
    if light.slot == 0.0:
        lit[:] = True
        return
    bodies, cycle, slots_per_step = len(lit) - 1, len(lit) + 1, light.period / light.slot
    done_before = math.floor(max(step - 1, 0) * slots_per_step + 1e-9)
    done = math.floor(step * slots_per_step + 1e-9)
    for lamp in range(len(lit)):
        slot = (lamp - sheep_count) % bodies if lamp < bodies else bodies
        lit[lamp] = (slot - done_before) % cycle < done - done_before


@kernel
def _read_flashes(
    own: Record,
    observer: int,
    world: Record,
    light: Record,
    lit: NDArray[np.bool_],
    lux: Floats,
    estimates: Floats,
) -> None:
    gains, dark, readings = np.empty(_SENSORS), np.empty(_SENSORS), np.empty(_SENSORS)
    cos, sin = math.cos(own.heading), math.sin(own.heading)
    for sensor in range(_SENSORS):
        gains[sensor] = random_gain(SENSOR_GAIN, world.seed, observer, sensor, light.gain_spread)
        dark[sensor] = convert(0.0, gains[sensor], _noise(world, observer, len(lit), sensor), light)
    for lamp in range(len(estimates)):
        if lamp == observer or not lit[lamp]:
            continue
        for sensor in range(_SENSORS):
            noise = _noise(world, observer, lamp, sensor)
            level = convert(lux[lamp, sensor], gains[sensor], noise, light)
            readings[sensor] = level - dark[sensor]
        x, y, estimates[lamp, 2] = locate_light(readings, light.k, light.threshold)
        estimates[lamp, 0], estimates[lamp, 1] = rotated(x, y, cos, sin)


@lean_kernel
def _noise(world: Record, observer: int, slot: int, sensor: int) -> float:
    return normal(world.seed, _NOISE, observer, world.step, slot * _SENSORS + sensor)


@lean_kernel
def _list_estimates(
    bodies: Records, observer: int, optics: Record, estimates: Floats, seen: Records, total: int
) -> int:
    """Add the lamps that an observer sees to the `total` neighbours so far. Return their number."""
    cos, sin = math.cos(bodies[observer].heading), -math.sin(bodies[observer].heading)
    for lamp in range(len(estimates)):
        if not estimates[lamp, 2]:
            continue
        neighbour = seen[total]
        neighbour.x, neighbour.y = rotated(estimates[lamp, 0], estimates[lamp, 1], cos, sin)
        if lamp < len(bodies):
            identify(neighbour, lamp, optics.sheep_count)
            neighbour.vx, neighbour.vy = rotated(bodies[lamp].vx, bodies[lamp].vy, cos, sin)
        else:
            neighbour.kind, neighbour.number, neighbour.vx, neighbour.vy = GOAL, 0, 0.0, 0.0
        total += 1
    return total
