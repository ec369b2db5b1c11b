"""How far away things are, for a sensor that gives only directions.

Each sheep has an extended Kalman filter of its place and velocity. The range comes from lines of
sight that cross: the dog's own as it moves, and those that the other dogs send.
"""

import math

from dog_agent.beliefs.goal import observe
from sheepdog_core.arrays import Record, record_type
from sheepdog_core.geometry import capped, length, wrapped
from sheepdog_core.kernels import lean_kernel

# The state is x, y, and how far the sheep moves along each in a step.
BEARING_FILTER = record_type(covariance=(float, (4, 4)))
# The earlier line of sight to the goal, which the next one must cross.
BASELINE = record_type(known=bool, x=float, y=float, bearing=float)

# As standard deviations, in the dog's strides.
_SPEED, _ACCELERATION, _JITTER = 0.2, 0.03, 0.05
_KEPT = 0.98  # the share of its velocity that a sheep is expected to keep in a step
_LEAST_NOISE = 0.005  # of a bearing, in radians
_PARALLAX = 0.03  # the angle in radians at which two lines of sight to the goal cross well enough


@lean_kernel
def start(track: Record, own: Record, x: float, y: float, rules: Record) -> None:
    """Place a new sheep in the direction (x, y), at a range that is only a guess."""
    guess = min(3.0 * rules.span, rules.clear_sight)
    track.x, track.y, track.variance = own.x + guess * x, own.y + guess * y, guess * guess
    track.step_x = track.step_y = 0.0
    covariance = track.bearings.covariance
    for row in range(4):
        for column in range(4):
            covariance[row, column] = 0.0
        covariance[row, row] = guess * guess if row < 2 else (_SPEED * rules.stride) ** 2


@lean_kernel
def advance(track: Record, rules: Record) -> None:
    """Predict a step."""
    track.x, track.y = track.x + track.step_x, track.y + track.step_y
    track.step_x, track.step_y = _KEPT * track.step_x, _KEPT * track.step_y
    covariance = track.bearings.covariance
    for axis in range(2):
        for k in range(4):
            covariance[axis, k] += covariance[axis + 2, k]
            covariance[axis + 2, k] *= _KEPT
    for axis in range(2):
        for k in range(4):
            covariance[k, axis] += covariance[k, axis + 2]
            covariance[k, axis + 2] *= _KEPT
        covariance[axis, axis] += (_JITTER * rules.stride) ** 2
        covariance[axis + 2, axis + 2] += (_ACCELERATION * rules.stride) ** 2


@lean_kernel
def cross(track: Record, x: float, y: float, bearing: float, rules: Record) -> None:
    """Correct a track by the line of sight from (x, y)."""
    along_x, along_y, covariance = math.cos(bearing), math.sin(bearing), track.bearings.covariance
    distance = (track.x - x) * along_x + (track.y - y) * along_y
    if distance < rules.radius:  # The filter has put it behind the observer.
        distance = 0.3 * rules.span
        track.x, track.y = x + distance * along_x, y + distance * along_y
        covariance[0, 0] += distance * distance
        covariance[1, 1] += distance * distance
    shared = (
        covariance[0, 1] * along_x - covariance[0, 0] * along_y,
        covariance[1, 1] * along_x - covariance[1, 0] * along_y,
        covariance[2, 1] * along_x - covariance[2, 0] * along_y,
        covariance[3, 1] * along_x - covariance[3, 0] * along_y,
    )
    error = distance * (rules.bearing_noise + _LEAST_NOISE)
    variance = shared[1] * along_x - shared[0] * along_y + error * error
    gain = ((track.x - x) * along_y - (track.y - y) * along_x) / variance
    track.x, track.y = track.x + gain * shared[0], track.y + gain * shared[1]
    track.step_x, track.step_y = capped(
        track.step_x + gain * shared[2], track.step_y + gain * shared[3], rules.stride
    )
    track.vx, track.vy = track.step_x / rules.period, track.step_y / rules.period
    for row in range(4):
        for column in range(4):
            covariance[row, column] -= shared[row] * shared[column] / variance
    track.variance = covariance[0, 0] + covariance[1, 1]


@lean_kernel
def triangulate(goal: Record, baseline: Record, own: Record, bearing: float, rules: Record) -> None:
    """Observe the goal where this line of sight crosses an earlier one."""
    parallax = wrapped(bearing - baseline.bearing)
    if baseline.known:
        if abs(math.sin(parallax)) < _PARALLAX + 4.0 * rules.bearing_noise:
            return
        x, y = own.x - baseline.x, own.y - baseline.y
        across = x * math.sin(baseline.bearing) - y * math.cos(baseline.bearing)
        distance = across / math.sin(parallax)
        error = (distance + length(x, y)) * (rules.bearing_noise + _LEAST_NOISE)
        if distance > 0.0:
            x, y = own.x + distance * math.cos(bearing), own.y + distance * math.sin(bearing)
            observe(goal, x, y, error / abs(math.sin(parallax)), rules)
    baseline.known, baseline.x, baseline.y, baseline.bearing = True, own.x, own.y, bearing
