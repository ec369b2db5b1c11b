"""From the velocity that a rule wants to a command that the body can follow."""

import math

from sheepdog_core.agents.percepts import Percepts, seen_by, sheep_centre
from sheepdog_core.arrays import Floats, Record, Records
from sheepdog_core.geometry import capped, clipped, length, rotated, wrapped
from sheepdog_core.kernels import kernel, lean_kernel


@lean_kernel
def steer(velocities: Floats, agents: Records, controls: Records, commands: Floats) -> int:
    """Fill `commands` with (forward, leftward, turn rate).

    Return 0, or -1 minus the index of the first agent whose velocity is not finite.
    """
    control = controls[0]
    for index in range(len(agents)):
        x, y = velocities[index, 0], velocities[index, 1]
        if not math.isfinite(x * x + y * y):
            return -1 - index
        command = command_for(x, y, agents[index].turn_rate, control)
        commands[index, 0], commands[index, 1], commands[index, 2] = command
    return 0


@lean_kernel
def command_for(
    x: float, y: float, turn_rate: float, control: Record
) -> tuple[float, float, float]:
    x, y = clipped(x, control.max_axis_speed), clipped(y, control.max_axis_speed)
    x, y = capped(x, y, control.max_speed)
    if not (control.differential and length(x, y) > 0.0):
        return x, y, 0.0
    turn = control.proportional * math.atan2(y, x) - control.derivative * turn_rate
    # Drive only the part that lies ahead, so a robot turns on the spot before it sets off.
    return max(x, 0.0), 0.0, clipped(turn, control.max_turn_rate)


@kernel
def aim(gazes: Floats, percepts: Percepts, controls: Records, commands: Floats) -> None:
    """Turn steered bodies towards their gazes, as a camera is fixed to its body.

    A gaze of NaN looks where the body goes, or else at the sheep, or else round about.
    """
    control = controls[0]
    for index in range(len(commands)):
        x, y, gaze = commands[index, 0], commands[index, 1], gazes[index]
        moves = x != 0.0 or y != 0.0 or commands[index, 2] != 0.0
        if control.differential and moves:
            continue  # Wheels face the way that they go.
        if not math.isfinite(gaze):
            towards_x, towards_y, count = sheep_centre(seen_by(percepts, index))
            gaze = math.atan2(y, x) if moves else math.atan2(towards_y, towards_x)
            gaze = gaze if moves or count else control.field_of_view / 2.0
        gain = control.proportional if control.differential else 1.0 / control.period
        turn = clipped(gain * wrapped(gaze), control.max_turn_rate)
        # A turning body moves along its heading at the middle of the step.
        midway = turn * control.period / 2.0
        commands[index, 0], commands[index, 1] = rotated(x, y, math.cos(midway), -math.sin(midway))
        commands[index, 2] = turn
