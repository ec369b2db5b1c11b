"""Which way each sheep should go, and how far it has left on the roadmap."""

import math

from dog_agent.beliefs.goal import velocity_of
from dog_agent.beliefs.roadmap import MOST_CORNERS, distances_to, end_of, is_open, open_share, way
from dog_agent.beliefs.senses import UNKNOWN
from dog_agent.collie.parameters import Knowledge
from dog_agent.collie.width import WIDTH, judge_width, offset_in_flock
from sheepdog_core.arrays import Floats, Record, record_type
from sheepdog_core.geometry import length, unit
from sheepdog_core.kernels import kernel, lean_kernel
from sheepdog_core.settings import Point

WAYS = record_type(
    x=float,  # the goal
    y=float,
    planned=bool,
    planned_x=float,  # where the goal was when it worked out `remaining`
    planned_y=float,
    remaining=(float, MOST_CORNERS),  # from each corner of the roadmap to the goal
    width=WIDTH,
)

_PLAN_EVERY = 4  # steps between plans for a sheep, where there are obstacles
_FLOCK = 3.0  # the radius of a flock, in flight distances
_MOST_CORE = 0.8  # the largest share of the goal's radius that it leaves to a flock
_MARGIN = 2.0  # round a zone, in flight distances and besides the zone's own radius


@kernel
def aim_at(ways: Record, x: float, y: float, knowledge: Knowledge) -> None:
    ways.x, ways.y = x, y
    moved = length(x - ways.planned_x, y - ways.planned_y)
    if not ways.planned or moved > knowledge.rules[0].radius:
        ways.planned, ways.planned_x, ways.planned_y = True, x, y
        for corner, remaining in enumerate(distances_to(knowledge.roadmap, x, y)):
            ways.remaining[corner] = remaining


@lean_kernel
def plan_ways(dog: Record, part: int, step: int, knowledge: Knowledge) -> None:
    """Give each sheep of a part its way, from where it would coast to.

    Those near the dog's own sheep pass an obstacle on the same side.
    """
    ways, herd, rules, roadmap = dog.ways[part], dog.herd, knowledge.rules[0], knowledge.roadmap
    judge_width(ways.width, herd, (ways.x, ways.y), rules)
    has_corners = len(roadmap.corners) > 0
    near = _FLOCK * dog.flight.reach if math.isnan(rules.flock_radius) else rules.flock_radius
    centre = _centre_near(herd, dog.target if has_corners else -1, near, roadmap.sides)
    left, lead_x, lead_y = way(roadmap, ways.remaining, centre[0], centre[1], ways.x, ways.y)
    beyond = left - length(lead_x - centre[0], lead_y - centre[1])
    for index, track in enumerate(herd.tracks[: herd.used]):
        is_due = not has_corners or (index + step) % _PLAN_EVERY == 0 or math.isnan(track.way_left)
        if track.status == UNKNOWN or track.part != part or not is_due:
            continue
        at_x, at_y = _coasted(track, dog.coasting.time, roadmap.sides)
        left, x, y = way(roadmap, ways.remaining, at_x, at_y, ways.x, ways.y)
        bends = x != ways.x or y != ways.y
        if bends and length(track.x - centre[0], track.y - centre[1]) < near:
            together = beyond + length(lead_x - at_x, lead_y - at_y)
            is_before = rules.radius < beyond < left
            if is_before and is_open(roadmap.sides, at_x, at_y, lead_x, lead_y):
                left, x, y = together, lead_x, lead_y
        # A flock that is too wide goes where its centre must, pushed by the sheep behind that.
        offset_x, offset_y = offset_in_flock(ways.width, track)
        x, y = (x, y) if bends else (x + offset_x, y + offset_y)
        track.way_left = left - length(offset_x, offset_y)
        track.way_x, track.way_y = unit(x - at_x, y - at_y)
        track.edge = _edge(ways, track, knowledge, bends)
        track.core = min(ways.width.core, _MOST_CORE * min(track.edge, rules.goal_radius))


@lean_kernel
def plan_defence(dog: Record, knowledge: Knowledge) -> None:
    """Send each sheep straight out from the zone, to a ring that leaves time to turn it."""
    ways, margin = dog.ways[0], _MARGIN * dog.flight.reach + knowledge.rules[0].goal_radius
    for track in dog.herd.tracks[: dog.herd.used]:
        x, y = _coasted(track, dog.coasting.time, knowledge.roadmap.sides)
        ring = _edge(ways, track, knowledge, True) + margin
        track.way_x, track.way_y = unit(track.x - ways.x, track.y - ways.y)
        track.way_left = ring - (x - ways.x) * track.way_x - (y - ways.y) * track.way_y
        track.edge = 0.0


@lean_kernel
def receding(goal: Record, track: Record) -> float:
    """Return how fast the goal moves along a sheep's way."""
    x, y = velocity_of(goal)
    return float(x * track.way_x + y * track.way_y)


@lean_kernel
def _coasted(track: Record, time: float, sides: Floats) -> Point:
    x, y = track.x, track.y
    return end_of(sides, x, y, time * track.vx, time * track.vy) if time else (x, y)


@lean_kernel
def _centre_near(herd: Record, leader: int, radius: float, sides: Floats) -> Point:
    """Return the centre of the sheep near one, or NaN if there is none."""
    first, count, x, y = herd.tracks[leader], 0.0, 0.0, 0.0
    for track in herd.tracks[: herd.used if leader >= 0 else 0]:
        is_near = length(track.x - first.x, track.y - first.y) < radius
        is_with = is_near and track.part == first.part and track.status != UNKNOWN
        if is_with and is_open(sides, first.x, first.y, track.x, track.y):
            count, x, y = count + 1.0, x + track.x, y + track.y
    return (x / count, y / count) if count else (math.nan, math.nan)


@lean_kernel
def _edge(ways: Record, track: Record, knowledge: Knowledge, bends: bool) -> float:
    """Return how far the goal reaches towards a sheep: without end if a fence closes it there."""
    rules, outline = knowledge.rules[0], knowledge.outline
    x, y = unit(track.x - ways.x, track.y - ways.y)
    edge, far = rules.goal_radius, 1e3 * rules.goal_radius
    if outline.size:
        edge = far * open_share(outline, 0.0, 0.0, far * x, far * y)
    if not bends:
        x, y = (edge + 2.0 * rules.radius) * x, (edge + 2.0 * rules.radius) * y
        if not is_open(knowledge.roadmap.sides, ways.x, ways.y, ways.x + x, ways.y + y):
            return math.inf
    return float(edge)
