"""Where each sheep is: a track for every one that the dog has seen, or has been told of.

A hidden sheep moves on with those near it. It is forgotten once the dog has a clear view of the
place where it should be, and it is not there.
"""

import math

import numpy as np

from dog_agent.beliefs.roadmap import is_open
from dog_agent.beliefs.senses import HIDDEN, IN_SIGHT, SMOOTHING, UNKNOWN, is_repeat, is_shaded
from dog_agent.collie.bearings import BEARING_FILTER, advance, cross, start
from sheepdog_core.agents.percepts import to_body
from sheepdog_core.arrays import Floats, Record, Records, record_type
from sheepdog_core.geometry import length, rotated
from sheepdog_core.herd import GOAL, SHEEP
from sheepdog_core.kernels import lean_kernel

# In a larger herd sheep share tracks, and the one with the longer way left keeps it.
TRACKS = 512
_HEARSAY = -2  # the number of a sheep that only a dog with other numbers has told of

TRACK = record_type(
    status=np.int64,
    number=np.int64,
    x=float,  # in the frame of the odometry
    y=float,
    vx=float,  # smoothed
    vy=float,
    drift_x=float,  # the velocity again, smoothed over a much longer time
    drift_y=float,
    step_x=float,  # how far it moved in the last step
    step_y=float,
    variance=float,  # of its place
    read_x=float,  # the last reading, as an offset from the dog
    read_y=float,
    unseen=np.int64,  # steps since the last news of it
    doubt=float,  # the evidence that it is not where it should be, from 0 to 1
    part=np.int64,  # 1 if it belongs in the second goal
    saving=float,  # how much nearer that is than the first
    way_left=float,
    way_x=float,  # the direction in which it should go
    way_y=float,
    edge=float,  # the way that it has left when it crosses into the goal
    core=float,  # the part of that which its flock needs for itself
    pinned=float,  # steps for which a wall has kept the dog from getting behind it
    left_until=float,  # the step up to which the dog then prefers other sheep
    berth=float,  # how wide the dog passes it
    bearings=BEARING_FILTER,
)
HERD = record_type(
    used=np.int64,  # the tracks from here on have never held a sheep
    tracks=(TRACK, TRACKS),
)

DRIFT_SMOOTHING = 0.02  # the share of a new velocity that is applied in a step
_WANDER = 0.5  # of a sheep in a step without news, in the dog's strides
_CARRIED = 0.5  # hidden sheep move at this share of the speed of those in sight
_FLOCK = 20.0  # if they are within this many radii of their centre
_SLIP = 0.15  # the error of a reported step, as a share of it
_LIGHT_NOISE, _SHADED_NOISE = 0.15, 1.0  # the errors of a light, as shares of its range
_MISSES = 3.0  # steps in clear view before a sensor that misses nothing gives a sheep up


@lean_kernel
def track_of(herd: Record, number: int) -> Record:
    return herd.tracks[number % TRACKS]


@lean_kernel
def inner_edge(track: Record, share: float) -> float:
    """Return a sheep's way left at a share of the room that its flock has in the goal."""
    return float((1.0 - share) * track.core + share * track.edge)


@lean_kernel
def claim(herd: Record, number: int) -> bool:
    """Give a sheep its track, unless another one that is in sight has it."""
    track = track_of(herd, number)
    if track.number != number:
        is_needed = track.unseen <= 1 and track.way_left > track.edge
        if track.status != UNKNOWN and track.number != _HEARSAY and is_needed:
            return False
        track.status = UNKNOWN
    if track.status == UNKNOWN:
        herd.used = max(herd.used, number % TRACKS + 1)
        track.number, track.variance, track.way_left = number, math.inf, math.nan
        track.vx = track.vy = track.drift_x = track.drift_y = 0.0
    return True


@lean_kernel
def track_at(herd: Record, x: float, y: float, gate: float) -> int:
    """Return the index of the nearest track within `gate`, or else of a new one, or -1."""
    nearest, choice, free = gate, -1, -1
    for index in range(min(herd.used + 1, TRACKS)):
        track = herd.tracks[index]
        distance = length(track.x - x, track.y - y)
        if track.status != UNKNOWN and distance < nearest:
            nearest, choice = distance, index
        if track.status == UNKNOWN and free < 0:
            free = index
    if choice < 0 <= free:
        claim(herd, free)
        herd.tracks[free].number, choice = _HEARSAY, free
    return choice


@lean_kernel
def locate(track: Record, x: float, y: float, error: float) -> None:
    """Correct a track by a sighting of this standard deviation: a Kalman filter's update."""
    gain = 1.0 / (1.0 + error * error / track.variance)
    track.x, track.y = track.x + gain * (x - track.x), track.y + gain * (y - track.y)
    track.variance = gain * error * error
    track.status, track.unseen, track.doubt = max(track.status, HIDDEN), 0, 0.0


@lean_kernel
def follow_herd(herd: Record, own: Record, seen: Records, screens: Floats, rules: Record) -> None:
    """Update the tracks with what the dog sees at this step."""
    for track in herd.tracks[: herd.used]:
        track.status, track.unseen = min(track.status, HIDDEN), track.unseen + 1
        if not rules.has_range and track.status != UNKNOWN:
            advance(track, rules)
    cos, sin = math.cos(own.heading), math.sin(own.heading)
    for other in seen:
        if other.kind == SHEEP and claim(herd, other.number):
            track = track_of(herd, other.number)
            x, y = rotated(other.x, other.y, cos, sin)
            if rules.has_range:
                _move(track, rotated(other.vx, other.vy, cos, sin), rules)
                _read(track, own, x, y, _noise_of(other, seen, rules), rules)
            else:
                if track.status == UNKNOWN:
                    start(track, own, x, y, rules)
                cross(track, own.x, own.y, math.atan2(y, x), rules)
            track.status, track.unseen, track.doubt = IN_SIGHT, 0, 0.0
    if rules.has_range:
        _carry_hidden(herd, rules)
    for track in herd.tracks[: herd.used]:
        track.drift_x += DRIFT_SMOOTHING * (track.vx - track.drift_x)
        track.drift_y += DRIFT_SMOOTHING * (track.vy - track.drift_y)
        if track.status == HIDDEN and _is_in_view(track, own, seen, screens, rules):
            track.doubt += (1.0 - rules.miss_rate) ** 2 / _MISSES
            track.status = UNKNOWN if track.doubt >= 1.0 else HIDDEN
        if track.status == HIDDEN and not rules.remembers:
            track.status = UNKNOWN


@lean_kernel
def _move(track: Record, velocity: tuple[float, float], rules: Record) -> None:
    """Move a track by the velocity that its sheep reports."""
    track.step_x, track.step_y = velocity[0] * rules.period, velocity[1] * rules.period
    track.x, track.y = track.x + track.step_x, track.y + track.step_y
    track.variance += (_SLIP * (length(track.step_x, track.step_y) + 0.1 * rules.stride)) ** 2
    track.vx += SMOOTHING * (velocity[0] - track.vx)
    track.vy += SMOOTHING * (velocity[1] - track.vy)


@lean_kernel
def _noise_of(other: Record, seen: Records, rules: Record) -> float:
    if rules.by_light:
        return _SHADED_NOISE if is_shaded(other, seen, rules) else _LIGHT_NOISE
    return float(max(rules.range_noise, rules.bearing_noise))


@lean_kernel
def _read(track: Record, own: Record, x: float, y: float, noise: float, rules: Record) -> None:
    if not is_repeat(track, x, y, rules) or track.status == UNKNOWN:
        locate(track, own.x + x, own.y + y, noise * length(x, y) + 1e-3 * rules.radius)


@lean_kernel
def _carry_hidden(herd: Record, rules: Record) -> None:
    """Move the hidden sheep that are near those in sight with them, and let the others stop."""
    count, x, y, vx, vy, near = 0, 0.0, 0.0, 0.0, 0.0, _FLOCK * rules.radius
    for track in herd.tracks[: herd.used]:
        if track.status == IN_SIGHT:
            count, x, y, vx, vy = count + 1, x + track.x, y + track.y, vx + track.vx, vy + track.vy
    for track in herd.tracks[: herd.used]:
        if track.status == HIDDEN:
            is_near = count > 0 and length(track.x - x / count, track.y - y / count) < near
            share = _CARRIED / count if is_near and rules.occlusion else 0.0
            track.vx += SMOOTHING * (share * vx - track.vx)
            track.vy += SMOOTHING * (share * vy - track.vy)
            track.x, track.y = track.x + track.vx * rules.period, track.y + track.vy * rules.period
            track.variance += (_WANDER * rules.stride) ** 2


@lean_kernel
def _is_in_view(track: Record, own: Record, seen: Records, screens: Floats, rules: Record) -> bool:
    return can_see(own, track.x, track.y, screens, rules) and not is_behind_body(
        own, track.x, track.y, seen, rules
    )


@lean_kernel
def can_see(own: Record, x: float, y: float, screens: Floats, rules: Record) -> bool:
    """Tell whether a place is well within the sensor's range and angle, and behind no wall."""
    if length(x - own.x, y - own.y) > rules.clear_sight:
        return False
    if rules.half_view < math.pi:
        ahead, left = to_body(own, x, y)
        if abs(math.atan2(left, ahead)) > 0.8 * rules.half_view:
            return False
    return is_open(screens, own.x, own.y, x, y)


@lean_kernel
def is_behind_body(own: Record, x: float, y: float, seen: Records, rules: Record) -> bool:
    if rules.occlusion:
        x, y = to_body(own, x, y)
        distance = length(x, y)
        for body in seen:
            along, across = body.x * x + body.y * y, abs(body.x * y - body.y * x)
            is_before = 0.0 < along < distance * distance
            if body.kind != GOAL and is_before and across < 1.5 * rules.radius * distance:
                return True
    return False
