"""Where tracked robots may drive: inside both the lab's fence and the scenario's arena."""

import shapely

from hw_bridge.roster import Camera, Tracking
from sheepdog_core.arena import arena_of
from sheepdog_core.errors import InputError
from sheepdog_core.scenario import Scenario


class Fence:
    def __init__(self, tracking: Tracking, scenario: Scenario) -> None:
        key = 'camera.fence' if isinstance(tracking, Camera) else 'motion_capture.fence'
        floor = tracking.fence and shapely.MultiPoint(tracking.fence).envelope
        limits = [limit for limit in (floor, arena_of(scenario).boundary) if limit is not None]
        if not limits:
            raise InputError(
                f"robots: tracked robots need a fence; set the roster's {key}, "
                "or the scenario's arena.boundary"
            )
        self.inside = shapely.intersection_all(limits)
        if self.inside.area == 0:
            raise InputError(f'robots: {key} encloses no part of the arena; it is in metres')
        self._edge = self.inside.boundary

    def beyond(self, position: complex) -> float:
        """Return how many metres a position is outside, or 0."""
        return max(-self.clearance(position), 0.0)

    def clearance(self, position: complex) -> float:
        """Return the metres from a position to the fence, which are negative outside it."""
        point = shapely.Point(position.real, position.imag)
        return float(self._edge.distance(point) * (1 if self.inside.contains(point) else -1))
