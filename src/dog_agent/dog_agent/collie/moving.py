"""How to get to a station without turning sheep back."""

import math

from dog_agent.beliefs.roadmap import is_open, open_share
from dog_agent.beliefs.senses import UNKNOWN
from dog_agent.collie.radio import PEER_X, PEER_Y
from dog_agent.collie.split import is_at_seam
from sheepdog_core.arrays import Floats, Record
from sheepdog_core.geometry import length, rotated, unit
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.settings import Point

_TURN, _TURNS = math.radians(15.0), 9  # it tries headings this far apart, this many to each side
_INTRUSION = 6.0  # the cost of running straight at a sheep; a right angle off its way costs 1
_WARY = 0.1  # below this cosine between its push and its sheep's way, it starts to keep its berth
_SEAM = 0.5  # it cuts a flock whose two parts are within this many flight distances
_STEADINESS = 0.3  # the cost of a right angle off its last heading


@lean_kernel
def _intrusion(x: float, y: float, radius: float, heading: Point, run: float) -> float:
    """Return how deep a run cuts into a circle round (x, y), as a share of its radius."""
    distance, along = length(x, y), x * heading[0] + y * heading[1]
    ahead = min(max(along, 0.0), run)
    closest = length(x - ahead * heading[0], y - ahead * heading[1])
    inside = max(radius - distance, 0.0) * (1.0 + along / distance) / 2.0 if distance > 0.0 else 0.0
    return (max(min(radius, distance) - closest, 0.0) + inside) / radius


@lean_kernel
def _give_berths(dog: Record, own: Record, berth: float, run: float, rules: Record) -> None:
    """Set how wide to pass each sheep, or 0 if it is too far off to matter.

    Once the dog pushes a sheep the right way, it may come as near as it will be at its station.
    """
    spacing = dog.spacing if dog.target >= 0 else 1.0
    if dog.target >= 0 and rules.second_share and is_at_seam(dog, _SEAM * dog.flight.reach):
        berth = 0.0
    for track in dog.herd.tracks[: dog.herd.used]:
        x, y, track.berth = track.x - own.x, track.y - own.y, 0.0
        if track.status != UNKNOWN and length(x, y) < run + max(berth, rules.clearance):
            at_end = min(0.9 * length(track.x - dog.station_x, track.y - dog.station_y), berth)
            push = (x * dog.push_x + y * dog.push_y) / length(x, y)
            wrong = min(max((_WARY - push) / 0.5, 0.0), 1.0) if dog.target >= 0 else 0.0
            track.berth = max(at_end + wrong * (berth - at_end), 0.8 * rules.clearance) * spacing


@lean_kernel
def heading_for(
    dog: Record, own: Record, peers: Floats, via: Point, sides: Floats, rules: Record
) -> Point:
    """Return the direction nearest to that of `via` which keeps clear of sheep, dogs and walls."""
    berth, run = rules.berth * dog.flight.reach, length(via[0] - own.x, via[1] - own.y)
    straight, best, choice = unit(via[0] - own.x, via[1] - own.y), math.inf, (0.0, 0.0)
    run = min(run, 2.0 * berth + rules.stride)
    _give_berths(dog, own, berth, run, rules)
    feel = min(run, 3.0 * rules.stride + rules.radius)
    for attempt in range(2 * _TURNS + 1):
        turn = _TURN * ((attempt + 1) // 2) * (-1.0) ** attempt
        x, y = heading = rotated(straight[0], straight[1], math.cos(turn), math.sin(turn))
        cost = abs(turn) / (math.pi / 2.0)
        if cost >= best:
            break
        cost += _STEADINESS * (1.0 - x * dog.heading_x - y * dog.heading_y) * (attempt > 0)
        if attempt > 0 and not is_open(sides, own.x, own.y, own.x + feel * x, own.y + feel * y):
            continue
        deepest = 0.0
        for track in dog.herd.tracks[: dog.herd.used]:
            if track.berth > 0.0:
                depth = _intrusion(track.x - own.x, track.y - own.y, track.berth, heading, run)
                deepest = max(deepest, depth)
        for peer in range(len(peers) if rules.is_solid else 0):
            to_x, to_y = peers[peer, PEER_X] - own.x, peers[peer, PEER_Y] - own.y
            if not math.isnan(to_x):
                deepest = max(deepest, _intrusion(to_x, to_y, rules.clearance, heading, feel))
        if cost + _INTRUSION * deepest < best:
            best, choice = cost + _INTRUSION * deepest, heading
    return choice


@lean_kernel
def round_blockage(dog: Record, own: Record, heading: Point, sides: Floats, rules: Record) -> Point:
    """Step to the more open side if a safety gate holds the wheels, as near a corner it may."""
    is_still = abs(own.vx) < 0.05 * rules.speed and abs(own.turn_rate) * rules.lag < 0.1
    is_held = rules.differential and is_still and dog.speed > 0.3 * rules.speed
    dog.blocked = dog.blocked + rules.period if is_held else 0.0
    dog.aside -= rules.period
    if dog.blocked > 2.0 * rules.lag + rules.delay * rules.period:
        x, y = -rules.clearance * heading[1], rules.clearance * heading[0]
        left = open_share(sides, own.x, own.y, own.x + x, own.y + y)
        right = open_share(sides, own.x, own.y, own.x - x, own.y - y)
        dog.side = (-dog.side or 1.0) if left == right else math.copysign(1.0, left - right)
        dog.blocked, dog.aside = 0.0, 2.0 * rules.lag
    return (-dog.side * heading[1], dog.side * heading[0]) if dog.aside > 0.0 else heading
