"""Where a light is, from four outward sensors: one estimator for simulation and robots."""

import math

from sheepdog_core.arrays import Floats
from sheepdog_core.geometry import length
from sheepdog_core.kernels import kernel

# The axes of the sensors in the body frame: front, left, back, right.
SENSOR_AXES = ((1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0))


@kernel
def locate_light(readings: Floats, k: float, threshold: float) -> tuple[float, float, bool]:
    """Return x and y in the body frame, in metres, and whether the light is seen at all.

    `readings` are in counts, less the dark level and divided by the sensors' calibrated gains;
    `k` is in counts·m².
    """
    x, y = readings[0] - readings[2], readings[1] - readings[3]  # equation 15
    strength = length(x, y)
    if not strength >= threshold:
        return 0.0, 0.0, False
    scale = math.sqrt(k / strength) / strength  # equation 16
    return x * scale, y * scale, True
