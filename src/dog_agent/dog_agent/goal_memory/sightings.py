"""How far a dog can trust what it sees."""

import math

from sheepdog_core.arrays import Record, Records
from sheepdog_core.geometry import length
from sheepdog_core.herd import GOAL
from sheepdog_core.kernels import kernel

# How wrong the bearing of a light can be, in radians: when bright, and more at the limit of sight.
_BRIGHT_BEARING_ERROR, _DIM_BEARING_ERROR = 0.1, 0.5
# Errors as shares of the range. The light's is wide, as much of it does not average out.
_EXACT_ERROR, _LIGHT_ERROR = 0.01, 0.15


@kernel
def error_of(other: Record, rules: Record) -> float:
    """Return the standard deviation of a sighting in clear view."""
    share = _LIGHT_ERROR if rules.by_light else _EXACT_ERROR
    return share * (length(other.x, other.y) + float(rules.radius))


@kernel
def shadow_range(other: Record, seen: Records, rules: Record) -> float:
    """Return the range of the nearest body that may shade a light, or infinity if none does.

    A shaded light has the right bearing, but too long a range.
    """
    shade = math.inf
    if rules.shadows_mislead:
        distance = length(other.x, other.y)
        bearing_error = _BRIGHT_BEARING_ERROR + _DIM_BEARING_ERROR * (distance / rules.sight) ** 2
        for body in seen:
            nearer = length(body.x, body.y)
            ahead = body.x * other.x + body.y * other.y > 0.0
            if body.kind != GOAL and ahead and nearer < min(distance, shade):
                apart = abs(body.x * other.y - body.y * other.x) / (nearer * distance)
                if apart < 2.0 * rules.radius / nearer + bearing_error:
                    shade = nearer
    return shade


@kernel
def is_shaded(other: Record, seen: Records, rules: Record) -> bool:
    return shadow_range(other, seen, rules) < math.inf
