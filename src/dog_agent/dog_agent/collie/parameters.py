"""The parameters of `collie`, and what it knows beforehand: its body, its sensor and the map."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from dog_agent.beliefs.roadmap import Roadmap, roadmap_of
from dog_agent.beliefs.senses import senses_of
from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.agents.senses import dog_senses
from sheepdog_core.arena import arena_of
from sheepdog_core.arena.edges import sides_of
from sheepdog_core.arena.shapes import polygon_of
from sheepdog_core.arrays import Floats, Records, array_of
from sheepdog_core.herd import DOG
from sheepdog_core.kernels import accessor
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import DURATION, LENGTH, SPEED, setting


@dataclass(frozen=True)
class CollieParameters:
    speed: float = setting(30.0, "The dog's top speed", SPEED, above=0)
    flight_speed: float = setting(
        0.2, 'A sheep flees if it leaves at this share of that speed', above=0, maximum=1
    )
    flight_distance: float | None = setting(
        None, 'How near a dog must come for the sheep to flee; null to learn it', LENGTH, above=0
    )
    max_reach: float = setting(
        1500.0, 'The longest flight distance that it expects', LENGTH, above=0
    )
    pressure: float = setting(
        0.4, 'It drives from this share of the flight distance', above=0, maximum=1
    )
    max_standoff: float = setting(300.0, 'The farthest that it drives from', LENGTH, above=0)
    berth: float = setting(1.2, 'It passes sheep at this many flight distances', minimum=0)
    fetch_beyond: float = setting(
        0.75, "It fetches a sheep from beyond this share of the goal's radius", above=0
    )
    leave_within: float = setting(0.45, 'It leaves a sheep within this share of it', minimum=0)
    foresight: float = setting(
        150.0, 'It heads off a sheep that will drift out within this time', DURATION, minimum=0
    )
    travel_cost: float = setting(
        0.5, "How much of a sheep's way a unit of its own way is worth", minimum=0
    )
    territory: float = setting(
        1.0, 'The same, for each unit by which another dog is nearer to the sheep', minimum=0
    )
    flock_radius: float = setting(
        1500.0, 'Sheep this near its own go the same way round an obstacle', LENGTH, minimum=0
    )
    centres: bool = setting(True, 'Whether it centres a flock that is too wide for the goal')
    remembers: bool = setting(True, 'Whether it keeps track of the sheep that it cannot see')
    shares: bool = setting(True, 'Whether it uses what the other dogs see')
    looks_about: bool = setting(True, 'Whether it steers a narrow camera')


class Knowledge(NamedTuple):
    rules: Records  # with the parameters: for the goal, and then for a waypoint
    roadmap: Roadmap
    screens: Floats  # the sides of what blocks the view
    outline: Floats  # the sides of the goal's area, about the goal wherever that is
    disc: Floats  # the same for a waypoint


def knowledge_of(parameters: CollieParameters, scenario: Scenario) -> Knowledge:
    """Nothing here is about the sheep, or about where the goal is."""
    arena, perception, dog = arena_of(scenario), scenario.perception, scenario.dog
    axis_speed = math.inf if dog.max_axis_speed is None else dog.max_axis_speed
    limit = math.inf if dog.max_speed is None else dog.max_speed
    speed, period = min(parameters.speed, limit, math.sqrt(2.0) * axis_speed), scenario.units.step
    senses, bearing_noise = dog_senses(scenario), perception.bearing_noise
    has_wheels = scenario.drive_of(DOG) == 'differential'
    area = (
        polygon_of(scenario.goal.outline)
        if scenario.goal.outline
        else shapely.Point(0, 0).buffer(max(scenario.goal.tolerance, scenario.radius))
    ).simplify(0.02 * scenario.goal.tolerance)
    rules = as_record(
        parameters,
        **senses_of(scenario),
        speed=speed,
        axis_speed=axis_speed,
        stride=speed * period,
        # The time in which it wants to close a gap. Wheels must turn first.
        lag=max(1.5 * period, has_wheels * 2.0 / max(scenario.steering.proportional, 1.0)),
        clearance=(4.0 if scenario.contact else 2.0) * scenario.radius,
        goal_radius=math.sqrt(area.area / math.pi),
        waypoints=scenario.goal.stages - 1,
        is_solid=scenario.contact,
        has_range=senses.has_range,
        shares_numbers=senses.numbering == 'kept',
        occlusion=perception.occlusion,
        half_view=math.radians(perception.field_of_view) / 2.0,
        range_noise=perception.noise,
        bearing_noise=perception.noise if bearing_noise is None else math.radians(bearing_noise),
        miss_rate=perception.miss_rate,
        bounds=arena.boundary.bounds if arena.boundary else (math.nan,) * 4,
    )
    outline = area
    screens = sides_of(arena.obstacles if perception.occlusion else None)
    both, radius = np.repeat(array_of(rules), 2), max(scenario.goal.tolerance, scenario.radius)
    both[1].goal_radius, disc = radius, shapely.Point(0.0, 0.0).buffer(radius, quad_segs=4)
    roadmap = roadmap_of(arena, scenario.radius)
    return Knowledge(both, roadmap, screens, sides_of(outline), sides_of(disc))


@accessor
def at_stage(knowledge: Knowledge, stage: int) -> Knowledge:
    """Return the knowledge with the size and the outline of this stage's goal."""
    if stage >= knowledge.rules[0].waypoints:
        return knowledge
    rules, roadmap, screens, _, disc = knowledge
    return Knowledge(rules[1:], roadmap, screens, disc, disc)
