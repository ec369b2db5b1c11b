"""Steers a tracked robot back to where its run began, round the others."""

import cmath
import math
from collections.abc import Iterable

from hw_bridge.motion import AT_REST, Pose, Velocity

SPEED = 0.15
TURN_RATE = 2.0
HOME_RADIUS = 0.04
HEADING_TOLERANCE = 0.15
_TURN_GAIN = 2.5


def steer_home(pose: Pose, home: Pose, others: Iterable[complex], radius: float) -> Velocity:
    """Return the velocity to drive at, which is `AT_REST` once the robot is home."""
    way = home.position - pose.position
    if abs(way) < HOME_RADIUS:
        error = math.remainder(home.heading - pose.heading, math.tau)
        if abs(error) < HEADING_TOLERANCE:
            return AT_REST
        return Velocity(0.0, math.copysign(max(abs(_turn(error)), 0.8), error))

    direction = way / abs(way)
    for other in others:
        towards = other - pose.position
        # Only a body that is nearer than home, and ahead, is in the way.
        if 0 < abs(towards) < min(5 * radius, abs(way) + radius) and (towards / way).real > 0:
            nearness = (5 * radius - abs(towards)) / (2 * radius)
            aside = -1j if (towards / way).imag >= 0 else 1j
            direction += nearness * (aside - 0.5) * towards / abs(towards)
    error = math.remainder(cmath.phase(direction) - pose.heading, math.tau)
    return Velocity(min(SPEED, 0.03 + abs(way)) * max(math.cos(error), 0) ** 3, _turn(error))


def _turn(error: float) -> float:
    return min(max(_TURN_GAIN * error, -TURN_RATE), TURN_RATE)
