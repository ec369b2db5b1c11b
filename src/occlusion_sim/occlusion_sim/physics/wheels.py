"""A differential drive with stepped motors, a dead band and unequal wheels."""

import numpy as np

from sheepdog_core.arrays import Floats, Record
from sheepdog_core.kernels import kernel
from sheepdog_core.randomness import normal, purpose

_GAIN = purpose('wheel gain')


@kernel
def wheel_gains(seed: int, count: int, spread: float) -> Floats:
    """Draw the true gain of every robot's left and right wheel: shape (count, 2)."""
    gains = np.empty((count, 2))
    for robot in range(count):
        for side in range(2):
            gains[robot, side] = max(0.1, 1.0 + spread * normal(seed, _GAIN, robot, 0, side))
    return gains


@kernel
def roll(left: float, right: float, gains: Floats, wheels: Record) -> tuple[float, float]:
    """Return the speed and turn rate of a robot whose motors stand at these signed steps."""
    speed_per_step = wheels.top_speed / wheels.steps
    left = left * gains[0] * speed_per_step if abs(left) > wheels.dead_band else 0.0
    right = right * gains[1] * speed_per_step if abs(right) > wheels.dead_band else 0.0
    return (left + right) / 2.0, (right - left) / wheels.track


@kernel
def follow_commands(commands: Floats, gains: Floats, wheels: Record) -> Floats:
    """Return the motions that the wheels make of the commands, in the same layout."""
    motions = np.zeros_like(commands)
    for robot in range(len(commands)):
        speed, difference = commands[robot, 0], commands[robot, 2] * wheels.track / 2.0
        # Slowing both wheels alike keeps the curve when one would pass its top speed.
        steps_per_speed = wheels.steps / max(wheels.top_speed, abs(speed) + abs(difference))
        left = np.rint((speed - difference) * steps_per_speed)
        right = np.rint((speed + difference) * steps_per_speed)
        motions[robot, 0], motions[robot, 2] = roll(left, right, gains[robot], wheels)
    return motions
