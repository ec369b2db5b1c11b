"""The gate's last step: slow a tracked robot just enough that it can stop before any barrier."""

import cmath
import math
from collections.abc import Collection, Mapping

from hw_bridge.motion import Pose, Velocity
from hw_bridge.roster import GOAL, Roster
from hw_bridge.safety.barriers import FENCE, OBSTACLE, Barrier, Stopping, Walls, safe_speed, swept
from hw_bridge.safety.expected_motion import DEAD_BAND
from hw_bridge.safety.fence import Fence
from hw_bridge.safety.limits import robot_limits
from hw_bridge.safety.pose_monitor import PoseMonitor
from sheepdog_core.arena import arena_of
from sheepdog_core.scenario import Scenario

PARKING_SPEED = 1.25 * DEAD_BAND.forward  # slow enough to be harmless, fast enough to check
_MOST_CREEP = 0.1  # metres of commands too slow to check, while the pose stands still
_UNNOTICED = 0.02  # metres that a healthy pose always moves before its monitor counts them
_TOUCHING = 0.2  # the widest gap to what a body may be touching, in radii
_AHEAD = 0.3  # the cosine of the widest angle at which a body is in the way


class CollisionFilter:
    def __init__(self, roster: Roster, scenario: Scenario, fence: Fence) -> None:
        self._avoids_collisions = roster.safety.avoid_collisions
        self._responses = {
            name: (roster.response_of(name), roster.response_of(name, near_bodies=True))
            for name in roster.robots
        }
        self._radii = {
            name: robot_limits(roster, name, scenario.radius).radius for name in roster.robots
        }
        self._walls = (
            Walls(fence.inside, FENCE, inside=True),
            Walls(arena_of(scenario).solids, OBSTACLE, inside=False),
        )

    def filtered(
        self,
        name: str,
        monitor: PoseMonitor,
        velocity: Velocity,
        poses: Mapping[str, Pose],
        standing: Collection[str],
    ) -> tuple[Velocity, str]:
        """Return the nearest safe velocity, and what slowed the robot, if anything did.

        It may park close to what is `standing`: robots by name, FENCE and OBSTACLE.
        """
        (safety, own), speed = self._responses[name], abs(velocity.forward)
        unseen = max(monitor.unconfirmed - _UNNOTICED, 0.0)
        stopping = Stopping(
            max(safety.reaction_time, monitor.seen_delay), safety.acceleration, monitor.unconfirmed
        )
        near_bodies = Stopping(max(own.reaction_time, monitor.seen_delay), own.acceleration, unseen)
        radius = self._radii[name]
        barriers = self._barriers(name, poses, stopping.distance(speed) + safety.margin * radius)
        direction = poses[name].heading + math.pi * (velocity.forward < 0)
        touched = self._note_contact(name, monitor, barriers, direction)
        if not speed:
            return velocity, ''
        if monitor.blocked:
            return velocity._replace(forward=0.0), touched
        if speed < DEAD_BAND.forward and monitor.unconfirmed > _MOST_CREEP:
            return velocity._replace(forward=0.0), ''
        direction, spread = swept(poses[name].heading, monitor.expected.command, velocity, stopping)
        limit, cause = speed, ''
        for each in barriers:
            if not self._avoids_collisions and each.cause != FENCE:
                continue
            braking, keys = (stopping, safety) if each.cause == FENCE else (near_bodies, own)
            barrier = each._replace(room=each.room - keys.margin * radius)
            safe = safe_speed(barrier, braking, direction, spread)
            if not monitor.heading_confirmed:  # the robot may really go in any direction
                safe = min(safe, max(braking.speed(barrier.room), PARKING_SPEED))
            if each.cause in standing:
                # That takes none of the gap, and a start may lie within the margin.
                whole = each._replace(room=each.room * (2 if each.cause in poses else 1))
                exact = braking._replace(unseen=monitor.unseen)
                safe = max(safe, min(safe_speed(whole, exact, direction, spread), PARKING_SPEED))
            if safe < limit:
                limit, cause = safe * (safe >= DEAD_BAND.forward), barrier.cause
        return velocity._replace(forward=math.copysign(limit, velocity.forward) + 0.0), cause

    def _barriers(self, name: str, poses: Mapping[str, Pose], reach: float) -> list[Barrier]:
        centre, radius = poses[name].position, self._radii[name]
        reach = max(reach, _TOUCHING * radius)
        barriers = [each for walls in self._walls for each in walls.barriers(centre, radius, reach)]
        for other in poses.keys() - {name, GOAL}:
            way = poses[other].position - centre
            # Each of two robots may use half of the gap, so neither relies on the other's plans.
            if (room := (abs(way) - radius - self._radii[other]) / 2) < reach:
                barriers.append(Barrier(other, way, room))
        return sorted(barriers, key=lambda barrier: (barrier.room, barrier.cause))

    def _note_contact(
        self, name: str, monitor: PoseMonitor, barriers: list[Barrier], direction: float
    ) -> str:
        """Tell the monitor of a body that may explain a stall. Name the one that is in the way."""
        gap = _TOUCHING * self._radii[name]
        touching = [each for each in barriers if each.cause != FENCE and each.room < gap]
        ahead = [each for each in touching if math.cos(cmath.phase(each.way) - direction) > _AHEAD]
        if touching:
            monitor.touched_at = monitor.time
        if not ahead:
            monitor.blocked = False
            return ''
        monitor.touched_ahead_at = monitor.time
        return ahead[0].cause
