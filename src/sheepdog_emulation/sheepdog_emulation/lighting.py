"""The light that every lamp would throw on every sensor. The firmware decides when each is lit."""

import numpy as np

from occlusion_sim.sensing.horizon import Hills
from occlusion_sim.sensing.light import illuminance
from occlusion_sim.sensing.shadows import make_view
from occlusion_sim.sensing.sight import lamp_as_seen, look_around
from sheepdog_core.arena.edges import Edges
from sheepdog_core.arrays import Floats, Record, Records
from sheepdog_core.kernels import kernel


@kernel
def shine(
    bodies: Records,
    goal: tuple[float, float],
    optics: Record,
    walls: Edges | None,
    hills: Hills | None,
    light: Record,
    gains: Floats,
    counts: Floats,
) -> None:
    """Fill `counts` by observer, lamp and sensor. The goal comes after the bodies."""
    count = len(bodies)
    view, who = make_view(count), np.empty(count, np.int64)
    for observer in range(count):
        look_around(view, who, bodies, observer, optics)
        for lamp in range(counts.shape[1]):
            if lamp == observer:
                continue
            place = (bodies[lamp].x, bodies[lamp].y) if lamp < count else goal
            x, y, share = lamp_as_seen(view, bodies[observer], place, optics, walls, hills)
            for sensor in range(counts.shape[2]):
                lux = share * illuminance(x, y, sensor, light)
                sensitivity = gains[observer, sensor] * light.counts_per_lux
                counts[observer, lamp, sensor] = lux * sensitivity
