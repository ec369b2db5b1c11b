"""For how long the herd coasts when no dog drives it.

Its mean velocity is taken to decay, with random changes (an Ornstein-Uhlenbeck process). The rate
of decay follows from the slowing, or from the size of those changes.
"""

import math

from dog_agent.beliefs.senses import IN_SIGHT
from dog_agent.collie.radio import PEER_X, PEER_Y
from dog_agent.collie.tracks import DRIFT_SMOOTHING
from sheepdog_core.arrays import Floats, Record, record_type
from sheepdog_core.geometry import length
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.settings import Point

COASTING = record_type(
    time=float,  # for which the herd keeps its velocity
    calm=float,  # the share of the recent steps in which no dog alarmed it
    pace=float,  # the size of its recent steps
    restlessness=float,  # the size of its step by chance alone
    step_x=float,  # its last step, or zero if it was driven
    step_y=float,
    samples=float,
    motion=float,  # the sum of its squared steps
    slowing=float,  # that of each step times what it then lost
    jitter=float,  # half that of the squared changes
)

_FADING = 0.998  # the share of the sums that it keeps at a new sample
_DOUBT = 10.0  # it trusts the time by half after this many samples
_FLEEING = 0.25  # the least cosine between a herd's course and the way from a dog that drives it
_FAR, _NEAR = 1.6, 0.45  # in flight distances: no dog drives from beyond, and all do from within


@lean_kernel
def learn_coasting(dog: Record, before: Point, peers: Floats, rules: Record) -> None:
    count, x, y, nearest, away = 0, 0.0, 0.0, math.inf, (0.0, 0.0)
    for track in dog.herd.tracks[: dog.herd.used]:
        if track.status == IN_SIGHT:
            count, x, y = count + 1, x + track.step_x, y + track.step_y
            for peer in range(-1, len(peers)):
                place = before if peer < 0 else (peers[peer, PEER_X], peers[peer, PEER_Y])
                offset = track.x - place[0], track.y - place[1]
                if length(*offset) < nearest:
                    nearest, away = length(*offset), offset
    coasting = dog.coasting
    coasting.calm += DRIFT_SMOOTHING * ((nearest >= dog.flight.reach) - coasting.calm)
    coasting.pace += DRIFT_SMOOTHING * (length(x, y) / max(count, 1) - coasting.pace)
    flees = x * away[0] + y * away[1] >= _FLEEING * nearest * length(x, y)
    is_free = count > 0 and nearest >= (_FAR if flees else _NEAR) * dog.flight.reach
    x, y = (x / count, y / count) if is_free else (0.0, 0.0)
    if is_free and length(coasting.step_x, coasting.step_y) > 0.5 * dog.flight.pace:
        _fit(coasting, x - coasting.step_x, y - coasting.step_y, rules)
    coasting.step_x, coasting.step_y = x, y
    if not math.isnan(rules.coasting):
        coasting.time = rules.coasting


@lean_kernel
def _fit(coasting: Record, change_x: float, change_y: float, rules: Record) -> None:
    x, y = coasting.step_x, coasting.step_y
    coasting.samples = _FADING * coasting.samples + 1.0
    coasting.motion = _FADING * coasting.motion + x * x + y * y
    coasting.slowing = _FADING * coasting.slowing - x * change_x - y * change_y
    coasting.jitter = _FADING * coasting.jitter + (change_x**2 + change_y**2) / 2.0
    steps = max(coasting.motion / max(coasting.slowing, coasting.jitter) - 1.0, 0.0)
    steps = min(steps, rules.foresight / rules.period)
    steps *= coasting.samples / (coasting.samples + _DOUBT)
    coasting.time = steps * rules.period
    coasting.restlessness = math.sqrt(steps * coasting.jitter / coasting.samples)
