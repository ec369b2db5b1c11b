"""The velocity and the pose of a robot on two wheels."""

import cmath
import math
from typing import NamedTuple


class Velocity(NamedTuple):
    """In m/s and rad/s."""

    forward: float = 0.0
    turn: float = 0.0


AT_REST = Velocity()


class Pose(NamedTuple):
    """The position is x + yj, in metres."""

    position: complex
    heading: float

    def after(self, velocity: Velocity, seconds: float) -> 'Pose':
        """Return the pose at the end of an arc."""
        half_turn = velocity.turn * seconds / 2
        chord = velocity.forward * seconds * (math.sin(half_turn) / half_turn if half_turn else 1)
        return Pose(
            self.position + cmath.rect(chord, self.heading + half_turn),
            math.remainder(self.heading + 2 * half_turn, math.tau),
        )
