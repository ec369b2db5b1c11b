"""The parameters of `collie`, and what it knows beforehand: its body, its sensor and the map."""

import math
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from dog_agent.beliefs.roadmap import Roadmap, roadmap_of
from dog_agent.beliefs.senses import senses_of
from dog_agent.collie.latency import LONGEST_DELAY
from sheepdog_core.actuators import limits_of
from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.agents.senses import dog_senses
from sheepdog_core.arena import arena_of
from sheepdog_core.arena.edges import sides_of
from sheepdog_core.arrays import Floats, Records, array_of
from sheepdog_core.herd import DOG
from sheepdog_core.kernels import kernel
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.arena_schema import polygon_of
from sheepdog_core.settings import DURATION, LENGTH, SPEED, setting

_WAYPOINT, _SECOND = 1, 2  # their places in `Knowledge.rules`
_SPAN = 16.0  # in radii: the least size that it expects of a scene before it has seen any


@dataclass(frozen=True)
class CollieParameters:
    speed: float | None = setting(None, 'Its top speed; null for that of its body', SPEED, above=0)
    flight_speed: float = setting(
        0.2,
        'A sheep flees if it leaves at this share of that speed; slow herds, below it',
        above=0,
        maximum=1,
    )
    flight_distance: float | None = setting(
        None, 'How near a dog must come for the sheep to flee; null to learn it', LENGTH, above=0
    )
    coasting: float | None = setting(
        None, 'For how long the herd keeps its velocity; null to learn it', DURATION, minimum=0
    )
    max_reach: float | None = setting(None, 'A limit to the flight distance', LENGTH, above=0)
    pressure: float = setting(
        0.33, 'It drives from this share of the flight distance', above=0, maximum=1
    )
    max_standoff: float | None = setting(None, 'The farthest that it drives from', LENGTH, above=0)
    berth: float = setting(1.2, 'It passes sheep at this many flight distances', minimum=0)
    fetch_beyond: float = setting(
        0.75, "It fetches a sheep from beyond this share of the herd's room in the goal", above=0
    )
    leave_within: float = setting(0.45, 'It leaves a sheep within this share of it', minimum=0)
    foresight: float = setting(
        150.0,
        'It looks this far ahead at sheep that drift or coast, and at a moving goal',
        DURATION,
        minimum=0,
    )
    travel_cost: float = setting(
        0.5, "How much of a sheep's way a unit of its own way is worth", minimum=0
    )
    territory: float = setting(
        1.0, 'The same, for each unit by which another dog is nearer to the sheep', minimum=0
    )
    flock_radius: float | None = setting(
        None,
        'Sheep this near its own go the same way round an obstacle; null for 3 flight distances',
        LENGTH,
        minimum=0,
    )
    centres: bool = setting(True, 'Whether it centres a flock that is too wide for the goal')
    remembers: bool = setting(True, 'Whether it keeps track of the sheep that it cannot see')
    shares: bool = setting(True, 'Whether it uses what the other dogs see')
    looks_about: bool = setting(True, 'Whether it steers a narrow camera')


class Knowledge(NamedTuple):
    rules: Records  # with the parameters: for the goal, a waypoint and the second goal
    roadmap: Roadmap
    screens: Floats  # the sides of what blocks the view
    outline: Floats  # the sides of the goal's area, if it has one, about the goal's place


def knowledge_of(parameters: CollieParameters, scenario: Scenario) -> Knowledge:
    """Nothing here is about the sheep, or about where the goal is."""
    arena, perception = arena_of(scenario), scenario.perception
    dog, goal = scenario.dog, scenario.goal
    senses, bearing_noise = dog_senses(scenario), perception.bearing_noise
    has_wheels, period = scenario.drive_of(DOG) == 'differential', scenario.units.step
    speed, disc = _top_speed(parameters, scenario), max(goal.tolerance, scenario.radius)
    span = max(_SPAN * scenario.radius, disc)
    area = polygon_of(goal.outline).simplify(0.02 * disc) if goal.outline else None
    # Wheels must turn first, and a heavy body must brake.
    turning = 2.0 / max(scenario.steering.proportional, 1.0) if has_wheels else 0.0
    braking = speed / (dog.max_acceleration or math.inf)
    solid = 6.0 if perception.sensors[0] == 'light' else 4.0  # A near light saturates the sensors.
    rules = as_record(
        parameters,
        **senses_of(scenario) | limits_of(scenario, DOG) | asdict(scenario.steering),
        differential=has_wheels,
        speed=speed,
        max_speed=speed,
        max_axis_speed=math.inf if dog.max_axis_speed is None else dog.max_axis_speed,
        max_reach=parameters.max_reach or math.inf,
        max_standoff=parameters.max_standoff or math.inf,
        stride=speed * period,
        lag=max(1.5 * period, turning, braking),  # the time in which it wants to close a gap
        delay=min(perception.latency + dog.latency, LONGEST_DELAY),
        clearance=(solid if scenario.contact else 2.0) * scenario.radius,
        span=span,
        # A slow scene needs more steps for a fair mean of how its sheep flee.
        most_samples=max(40.0, 3.0 * span / (speed * period or math.inf)),
        goal_radius=math.sqrt(area.area / math.pi) if area else disc,
        waypoints=goal.stages - 1,
        second_share=goal.second.share if goal.second else 0.0,
        centres=parameters.centres and goal.success.share is None,
        defends=goal.keep_out,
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
    screens = sides_of(arena.obstacles if perception.occlusion else None)
    each = np.repeat(array_of(rules), 3)
    each[_WAYPOINT].goal_radius, each[_WAYPOINT].second_share = disc, 0.0
    each[_SECOND].goal_radius = max(goal.second_tolerance, scenario.radius)
    return Knowledge(each, roadmap_of(arena, scenario.radius), screens, sides_of(area))


def _top_speed(parameters: CollieParameters, scenario: Scenario) -> float:
    dog = scenario.dog
    diagonal = dog.max_axis_speed and math.sqrt(2.0) * dog.max_axis_speed
    limits = [each for each in (parameters.speed, dog.max_speed, diagonal) if each is not None]
    stride = max(scenario.radius, scenario.goal.tolerance / 30.0)  # for a body without a limit
    speed = min(limits, default=stride / scenario.units.step)
    has_wheels = scenario.drive_of(DOG) == 'differential'
    return min(speed, scenario.wheels.top_speed) if has_wheels else speed


@kernel
def for_goal(knowledge: Knowledge, stage: int, part: int) -> Knowledge:
    """Return the knowledge with the size and the outline of the goal of a part of the herd."""
    rules, roadmap, screens, outline = knowledge
    index = _WAYPOINT if stage < rules[0].waypoints else _SECOND * part
    return Knowledge(rules[index:], roadmap, screens, outline[:0] if index else outline)
