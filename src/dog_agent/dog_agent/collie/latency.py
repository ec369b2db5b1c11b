"""Where the dog will be when its next command takes effect: a Smith predictor.

Its percept shows an earlier pose, and its last commands are still under way. Wheels that steer by
the old heading would swing from side to side.
"""

import math

from sheepdog_core.actuators import limit_change
from sheepdog_core.agents.percepts import AGENT
from sheepdog_core.agents.steering import command_for
from sheepdog_core.arrays import Record, record_type
from sheepdog_core.geometry import rotated
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.settings import Point

LONGEST_DELAY = 64  # steps
PREDICTOR = record_type(
    pose=(AGENT, (1,)),
    commands=(float, (LONGEST_DELAY, 3)),  # by step
    followed=(float, (2, 3)),  # what the body does at a step, and at the one before
)


@lean_kernel
def predict_pose(predictor: Record, own: Record, rules: Record) -> None:
    predictor.pose[0] = own
    pose, now, before = predictor.pose[0], predictor.followed[0], predictor.followed[1]
    now[0], now[1], now[2] = own.vx, own.vy, own.turn_rate
    for step in range(max(own.step - rules.delay, 0), own.step):
        for part in range(3):
            before[part], now[part] = now[part], predictor.commands[step % LONGEST_DELAY, part]
        limit_change(now, before, 0, rules)
        midway = pose.heading + now[2] * rules.period / 2.0
        x, y = rotated(now[0], now[1], math.cos(midway), math.sin(midway))
        pose.x, pose.y = pose.x + x * rules.period, pose.y + y * rules.period
        pose.heading += now[2] * rules.period


@lean_kernel
def note_command(predictor: Record, own: Record, velocity: Point, rules: Record) -> None:
    command = predictor.commands[own.step % LONGEST_DELAY]
    command[0], command[1], command[2] = command_for(velocity[0], velocity[1], own.turn_rate, rules)
