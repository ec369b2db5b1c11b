"""Where to stand: behind a sheep, or out of the way."""

import math

from dog_agent.beliefs.roadmap import end_of, is_open
from dog_agent.beliefs.senses import UNKNOWN
from dog_agent.collie.radio import PEER_X, PEER_Y
from dog_agent.collie.tracks import inner_edge
from dog_agent.collie.ways import receding
from sheepdog_core.arrays import Floats, Record
from sheepdog_core.geometry import length, rotated, unit
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.settings import Point

_LEAST_ROOM = 0.6  # behind a sheep, as a share of the standoff
_INTERCEPT = 0.4  # it runs to where its station will be, up to this share of the coasting time
# In flight distances:
_GENTLEST = 0.9  # the longest standoff
_PATIENCE = 15.0  # how far it could run while it tries to get a sheep off a wall
_REST_INSIDE, _REST_OUTSIDE = 1.3, 2.5  # an idle dog's distance from sheep at the goal, and others


@lean_kernel
def driving_station(dog: Record, own: Record, sides: Floats, rules: Record) -> Point:
    """Return the place behind its sheep that is a standoff from it and from its neighbours.

    The standoff grows as the sheep arrives, and shrinks while a wall holds it.
    """
    target, reach = dog.herd.tracks[dog.target], dog.flight.reach
    left = target.way_left + rules.foresight * max(receding(dog.goal, target), 0.0)
    easing = _GENTLEST * reach - max(left - inner_edge(target, rules.leave_within), 0.0)
    standoff = max(min(rules.pressure * reach, rules.max_standoff), easing, rules.clearance)
    turn = _turn_from_wall(own, target, _LEAST_ROOM * standoff, sides)
    dog.push_x, dog.push_y = rotated(target.way_x, target.way_y, math.cos(turn), math.sin(turn))
    patience = _PATIENCE * reach / rules.stride
    target.pinned = target.pinned + 1.0 if turn else max(target.pinned - 3.0, 0.0)
    if target.pinned > patience:
        target.pinned, target.left_until = 0.0, own.step + patience
    dog.spacing = max(1.0 - target.pinned / patience, 0.1) if turn else 1.0
    back = standoff = standoff * dog.spacing
    for track in dog.herd.tracks[: dog.herd.used]:
        along, across = rotated(target.x - track.x, target.y - track.y, dog.push_x, -dog.push_y)
        is_with = track.status != UNKNOWN and track.part == target.part
        if is_with and abs(across) < standoff and along < 2.0 * standoff:
            back = max(back, along + math.sqrt(standoff * standoff - across * across))
    x, y = end_of(sides, target.x, target.y, -back * dog.push_x, -back * dog.push_y)
    time = min(_INTERCEPT * dog.coasting.time, length(x - own.x, y - own.y) / rules.speed)
    return end_of(sides, x, y, time * target.vx, time * target.vy) if time else (x, y)


@lean_kernel
def _turn_from_wall(own: Record, sheep: Record, room: float, sides: Floats) -> float:
    """Return the least angle off a sheep's way at which there is room behind it.

    The dog prefers its own side, and keeps to it once it has begun.
    """
    side = math.copysign(1.0, (own.x - sheep.x) * sheep.way_y - (own.y - sheep.y) * sheep.way_x)
    turn = 0.0
    for sixteenths in (0, 1, 2, -1, 3, -2, 4, -3, 5, 6, -4, 7, -5, -6, -7):
        changes_side = sheep.pinned > 0.0 and -5 < sixteenths < 0
        if not changes_side and _has_room(sheep, side * sixteenths * math.tau / 16.0, room, sides):
            turn = side * sixteenths * math.tau / 16.0
            break
    # Only a dog that is right at the wall pushes a sheep off it.
    for halving in range(5 if turn else 0):
        less = turn - math.copysign(math.tau / 32.0, turn) / 2.0**halving
        turn = less if _has_room(sheep, less, room, sides) else turn
    return turn


@lean_kernel
def _has_room(sheep: Record, turn: float, room: float, sides: Floats) -> bool:
    x, y = rotated(room * sheep.way_x, room * sheep.way_y, math.cos(turn), math.sin(turn))
    return is_open(sides, sheep.x, sheep.y, sheep.x - x, sheep.y - y)


@lean_kernel
def resting_station(
    dog: Record, own: Record, peers: Floats, centre: Point, sides: Floats, rules: Record
) -> Point:
    """Return a place as near to `centre` as the sheep allow, and round it from the other dogs."""
    x = y = round_by = 0.0
    run, reach = -length(own.x - centre[0], own.y - centre[1]), dog.flight.reach
    for track in dog.herd.tracks[: dog.herd.used]:
        if track.status != UNKNOWN:
            is_outside = track.way_left > track.edge + reach or dog.ways[0].width.is_too_wide
            berth = (_REST_OUTSIDE if is_outside else _REST_INSIDE) * reach
            depth = min(berth, rules.clear_sight) - length(track.x - own.x, track.y - own.y)
            away_x, away_y = unit(own.x - track.x, own.y - track.y)
            x, y = x + max(depth, 0.0) * away_x, y + max(depth, 0.0) * away_y
            run = max(run, depth)
    out_x, out_y = unit(own.x - centre[0], own.y - centre[1])
    x, y = unit(x, y) if run > 0.0 else (out_x, out_y)
    for peer in range(len(peers)):
        offset = peers[peer, PEER_X] - centre[0], peers[peer, PEER_Y] - centre[1]
        along, across = rotated(offset[0], offset[1], out_x, -out_y)
        crowding = 1.0 - abs(math.atan2(across, along)) * len(peers) / math.tau
        if crowding > 0.0:
            round_by -= math.copysign(crowding * reach, across)
    x, y = run * x - round_by * out_y, run * y + round_by * out_x
    station = end_of(sides, own.x, own.y, x, y)
    if run > 0.0 and not is_open(sides, own.x, own.y, own.x + x, own.y + y):
        for turn in (0.8, -0.8, 1.6, -1.6):  # It backs away along a wall.
            more_x, more_y = rotated(x, y, math.cos(turn), math.sin(turn))
            place = end_of(sides, own.x, own.y, more_x, more_y)
            farthest = length(station[0] - centre[0], station[1] - centre[1])
            if length(place[0] - centre[0], place[1] - centre[1]) > farthest:
                station = place
    return station
