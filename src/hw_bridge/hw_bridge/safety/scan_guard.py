"""Slow a robot just enough that it can stop before anything that its lidar has lately seen."""

import math

import numpy as np

from hw_bridge.motion import Velocity
from hw_bridge.roster import Roster
from hw_bridge.safety.barriers import Barrier, Stopping, safe_speed, swept
from hw_bridge.safety.expected_motion import DEAD_BAND
from hw_bridge.safety.limits import robot_limits
from hw_bridge.safety.pose_monitor import PoseMonitor
from hw_bridge.tracking.lidar.source import LidarSource
from sheepdog_core.scenario import Scenario

IN_SCAN = 'something in its scan'
_OWN_BODY = 0.9  # the share of its radius within which a return is from a part of the robot
_SECTORS = 72  # of which each has one barrier


class ScanGuard:
    """It works in the frame of the odometry, so it holds wherever the robot is believed to be."""

    def __init__(self, roster: Roster, scenario: Scenario, name: str, source: LidarSource) -> None:
        self.source, self._response = source, roster.response_of(name)
        self._radius = robot_limits(roster, name, scenario.radius).radius
        # A sheep may be wider below the beams, as a TurtleBot is.
        self._sheep_radius = max(scenario.radius, source.settings.target_radius)

    def filtered(self, monitor: PoseMonitor, velocity: Velocity) -> Velocity:
        speed, response = abs(velocity.forward), self._response
        if not speed:
            return velocity
        assert self.source.odometry
        pose = self.source.odometry.pose
        delay = max(response.reaction_time, monitor.seen_delay)
        stopping = Stopping(delay, response.acceleration, monitor.unseen)
        course = swept(pose.heading, monitor.expected.command, velocity, stopping)
        barriers = self._barriers(pose.position, stopping.distance(speed))
        limit = min((safe_speed(each, stopping, *course) for each in barriers), default=speed)
        if limit >= speed:
            return velocity
        limit = limit if limit >= DEAD_BAND.forward else 0.0
        return velocity._replace(forward=math.copysign(limit, velocity.forward) + 0.0)

    def _barriers(self, centre: complex, reach: float) -> list[Barrier]:
        views, scan = self.source.views, self.source.scan
        assert scan
        returns = np.concatenate([view.returns for view in views]) - centre
        returns = returns[np.abs(returns) > _OWN_BODY * self._radius]
        bodies = np.concatenate([view.bodies for view in views]) - centre
        ways = np.append(returns, bodies)
        own = self._radius * (1 + self._response.margin)
        rooms = np.append(np.abs(returns), np.abs(bodies) - self._sheep_radius) - own
        # Nothing may come so near that the lidar loses it.
        rooms = np.minimum(rooms, np.abs(ways - self._lidar_offset()) - scan.shortest)
        near = np.flatnonzero(rooms < reach)
        near = near[np.argsort(rooms[near])]
        sectors = np.floor(np.angle(ways[near]) * _SECTORS / math.tau)
        nearest = near[np.unique(sectors, return_index=True)[1]]
        return [Barrier(IN_SCAN, complex(ways[each]), float(rooms[each])) for each in nearest]

    def _lidar_offset(self) -> complex:
        assert self.source.odometry
        assert self.source.scan
        return complex(self.source.scan.mount.position * np.exp(1j * self.source.odometry.pose[1]))
