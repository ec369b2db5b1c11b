"""From the velocity that a rule wants to a command that the body can follow."""

import math

from sheepdog_core.arrays import Floats, Records
from sheepdog_core.geometry import capped, length
from sheepdog_core.kernels import kernel


@kernel
def steer(velocities: Floats, agents: Records, controls: Records, commands: Floats) -> int:
    """Fill `commands` with (forward, leftward, turn rate).

    Return the index of the first agent whose velocity is not finite, or -1.
    """
    control = controls[0]
    for index in range(len(agents)):
        x, y = velocities[index, 0], velocities[index, 1]
        if not math.isfinite(x * x + y * y):
            return index
        x, y = capped(x, y, control.max_speed)
        turn = 0.0
        if control.differential and length(x, y) > 0.0:
            turn = control.proportional * math.atan2(y, x)
            turn -= control.derivative * agents[index].turn_rate
            turn = min(max(turn, -control.max_turn_rate), control.max_turn_rate)
            # Drive only the part that lies ahead, so a robot turns on the spot before it sets off.
            x, y = max(x, 0.0), 0.0
        commands[index, 0], commands[index, 1], commands[index, 2] = x, y, turn
    return -1
