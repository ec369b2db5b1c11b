"""Which sheep to fetch back to the herd."""

import numpy as np

from dog_agent.goal_memory.herd import SMOOTHING, UNKNOWN, from_centre, packed_radius
from sheepdog_core.arrays import Record, record_type
from sheepdog_core.kernels import kernel

STRAY = record_type(active=bool, track=np.int64, x=float, y=float, vx=float, vy=float)

_RETURNED = 0.6  # a stray is back once it is within this share of `stray_distance`


@kernel
def choose_stray(stray: Record, herd: Record, rules: Record) -> None:
    """Follow one stray until it is back, then take the farthest one, if there is any."""
    packed = packed_radius(herd, rules)
    away = from_centre(herd, stray.track) > packed + _RETURNED * rules.stray_distance
    if stray.active and away and herd.status[stray.track] != UNKNOWN:
        x, y = herd.sheep_x[stray.track], herd.sheep_y[stray.track]
        stray.vx += SMOOTHING * ((x - stray.x) / rules.period - stray.vx)
        stray.vy += SMOOTHING * ((y - stray.y) / rules.period - stray.vy)
        stray.x, stray.y = x, y
        return
    stray.active, stray.vx, stray.vy = False, 0.0, 0.0
    farthest = packed + rules.stray_distance
    for track in range(herd.used):
        if herd.status[track] != UNKNOWN and from_centre(herd, track) > farthest:
            farthest = from_centre(herd, track)
            stray.active, stray.track = True, track
            stray.x, stray.y = herd.sheep_x[track], herd.sheep_y[track]
