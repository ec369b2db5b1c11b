"""Where the goal is: a Kalman filter in the frame of the dog's odometry.

In that frame the goal seems to move for two reasons: it does move, with time, and the odometry
drifts, with the dog's path. The filter learns both rates, so it can follow a hidden goal, and its
uncertainty tells the dog when to go and look. The two axes share one covariance.
"""

import math
from typing import Any

import numpy as np

from dog_agent.beliefs.senses import is_shaded
from sheepdog_core.agents.percepts import goal_in, to_odometry
from sheepdog_core.arrays import Record, Records, record_type
from sheepdog_core.geometry import capped, length
from sheepdog_core.kernels import kernel

_PLACE, _VELOCITY, _DRIFT = range(3)
GOAL_BELIEF = record_type(
    known=bool,
    x=(float, 3),
    y=(float, 3),
    covariance=(float, (3, 3)),
    stage=np.int64,  # of the task
    stale_until=np.int64,  # before this step, messages may tell of the goal of the stage before
)

# What the filter expects before it has learned, as standard deviations.
_GOAL_SPEED = 0.03  # as a share of the dog's speed
_GOAL_ACCELERATION = 5e-4  # the same, gained in one step
_ODOMETRY_DRIFT = 0.03  # as a share of the path
_ODOMETRY_SLIP = 0.05  # the same, but at random in each step
_BEARING_TRUST = 0.1  # how much a bearing alone counts, beside a full sighting
_JUMP = 6.0  # a sighting this many deviations away means that the goal was moved


@kernel
def deviation(goal: Record) -> float:
    return math.sqrt(goal.covariance[_PLACE, _PLACE])


@kernel
def heed_call(goal: Record, own: Record, rules: Record) -> bool:
    """Forget the goal if the task has called the dogs to another place. Tell whether it has."""
    if own.stage == goal.stage:
        return False
    goal.known, goal.stage, goal.stale_until = False, own.stage, own.step + rules.message_age
    return True


@kernel
def predict(goal: Record, path: float, rules: Record) -> None:
    """Advance the belief by a step in which the dog went `path` metres."""
    period, covariance = rules.period, goal.covariance
    goal.x[_PLACE] += period * goal.x[_VELOCITY] + path * goal.x[_DRIFT]
    goal.y[_PLACE] += period * goal.y[_VELOCITY] + path * goal.y[_DRIFT]
    for k in range(3):
        covariance[_PLACE, k] += period * covariance[_VELOCITY, k] + path * covariance[_DRIFT, k]
    for k in range(3):
        covariance[k, _PLACE] += period * covariance[k, _VELOCITY] + path * covariance[k, _DRIFT]
    covariance[_PLACE, _PLACE] += (_ODOMETRY_SLIP * path) ** 2
    covariance[_VELOCITY, _VELOCITY] += (_GOAL_ACCELERATION * rules.speed) ** 2


@kernel
def observe(goal: Record, x: float, y: float, error: float, rules: Record) -> None:
    """Update the belief with a sighting of this standard deviation."""
    covariance = goal.covariance
    off_x, off_y = x - goal.x[_PLACE], y - goal.y[_PLACE]
    variance = covariance[_PLACE, _PLACE] + error * error
    if not goal.known or length(off_x, off_y) > _JUMP * math.sqrt(variance):
        _start(goal, x, y, error, rules)
        return
    shared = (covariance[_PLACE, _PLACE], covariance[_VELOCITY, _PLACE], covariance[_DRIFT, _PLACE])
    for row in range(3):
        gain = shared[row] / variance
        goal.x[row] += gain * off_x
        goal.y[row] += gain * off_y
        for column in range(3):
            covariance[row, column] -= gain * shared[column]


@kernel
def note_sighting(goal: Record, own: Record, seen: Records, error: float, rules: Record) -> bool:
    """Update the belief with the goal that is among `seen`. Tell whether it is in clear view."""
    sighting = goal_in(seen)
    x, y = to_odometry(own, sighting.x, sighting.y)
    if not is_shaded(sighting, seen, rules):
        observe(goal, x, y, error, rules)
        return True
    if goal.known:
        _observe_bearing(goal, own, x, y, error)
    return False


@kernel
def _observe_bearing(goal: Record, own: Record, x: float, y: float, error: float) -> None:
    """Correct the place, but not its uncertainty, by a sighting whose range may be too long."""
    believed = length(goal.x[_PLACE] - own.x, goal.y[_PLACE] - own.y)
    x, y = capped(x - own.x, y - own.y, believed)
    variance = goal.covariance[_PLACE, _PLACE]
    gain = _BEARING_TRUST * variance / (variance + error * error)
    goal.x[_PLACE] += gain * (own.x + x - goal.x[_PLACE])
    goal.y[_PLACE] += gain * (own.y + y - goal.y[_PLACE])


@kernel
def _start(goal: Record, x: float, y: float, error: float, rules: Record) -> None:
    goal.known = True
    for row in range(3):
        goal.x[row] = goal.y[row] = 0.0
        for column in range(3):
            goal.covariance[row, column] = 0.0
    goal.x[_PLACE], goal.y[_PLACE] = x, y
    goal.covariance[_PLACE, _PLACE] = error * error
    goal.covariance[_VELOCITY, _VELOCITY] = (_GOAL_SPEED * rules.speed) ** 2
    goal.covariance[_DRIFT, _DRIFT] = _ODOMETRY_DRIFT**2


def goal_circle(goal: Record) -> dict[str, Any]:
    """Return where a dog believes the goal to be, within two deviations, for its explanation."""
    centre, variance = (goal['x'][_PLACE], goal['y'][_PLACE]), goal['covariance'][_PLACE, _PLACE]
    return {'goal, as believed': (centre, 2.0 * math.sqrt(abs(variance)))} if goal['known'] else {}


@kernel
def place_after(goal: Record, time: float) -> tuple[float, float]:
    """Return where the goal should be this many seconds from now."""
    return goal.x[_PLACE] + time * goal.x[_VELOCITY], goal.y[_PLACE] + time * goal.y[_VELOCITY]


@kernel
def velocity_of(goal: Record) -> tuple[float, float]:
    return goal.x[_VELOCITY], goal.y[_VELOCITY]
