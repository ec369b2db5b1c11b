"""The state of the whole herd at each step: tracked, estimated, or partly simulated."""

import cmath
import math
from collections.abc import Callable
from typing import Protocol

import numpy as np

from hw_bridge.bridge import Bridge
from hw_bridge.motion import Pose
from hw_bridge.roster import GOAL
from hw_bridge.safety.robot import Robot
from sheepdog_core.arena.collisions import CollisionCounter
from sheepdog_core.arena.goal import next_goal
from sheepdog_core.arrays import Floats, Record
from sheepdog_core.herd import BODY, Herd, Herds
from sheepdog_core.scenario import Scenario
from sheepdog_core.tasks.host import TaskHost
from sheepdog_ros.graph.messages import BODY_FIELDS

_UNKNOWN: tuple[float, ...] = (math.nan,) * len(BODY_FIELDS)


class Physics(Protocol):
    """What moves the simulated agents. This package may not import the simulator itself."""

    herd: Herd

    def configure(self, scenario: Scenario) -> None: ...

    def step(self, commands: Floats) -> None: ...


MakePhysics = Callable[[Scenario], Physics]


class HerdStateSource:
    """Follows one run. A body whose pose is not known is NaN."""

    def __init__(self, bridge: Bridge, make_physics: MakePhysics | None) -> None:
        self._bridge, self._scenario = bridge, bridge.scenario
        self._physics = make_physics(bridge.scenario) if make_physics else None
        self._herd = Herd(
            np.zeros(len(bridge.agents), BODY), bridge.scenario.sheep.count, (0.0, 0.0), step=-1
        )
        self._goal = complex(*bridge.scenario.goal.places[0])  # unless it is measured
        self._task = TaskHost.of(bridge.scenario)
        if self._task:
            self._task.warm_up()
        self._collisions = CollisionCounter()
        self._measured_at = 0.0

    @property
    def is_estimate(self) -> bool:
        return self._bridge.locate is not None

    def next_step(self, now: float, *, resumed: bool = False) -> Herd:
        """Return the next state. If it is `resumed`, robots may have been moved since the last."""
        herd = self._herd
        herd.step += 1
        self._follow_scenario()
        if self._physics:
            self._simulate(self._physics, now)
        elapsed = math.nan if resumed else max(now - self._measured_at, self._scenario.units.step)
        self._measured_at = now
        for index, robot in enumerate(self._bridge.agents):
            if robot.driver or not self._physics:
                herd.bodies[index] = self._measured(robot, herd.bodies[index], now, elapsed)
        goal = self._goal_at(now)
        herd.goal = goal.real, goal.imag
        if self._task:
            herd.world['seed'] = self._scenario.seed
            self._task.judge(Herds(herd.bodies[None], herd.world, herd.sheep_count))
            self._goal = self._goal if math.isnan(herd.goal[0]) else complex(*herd.goal)
        self._collisions.add(herd.positions, self._scenario.radius)
        herd.collisions = self._collisions.count
        return herd

    def snapshot(self, now: float) -> Herd:
        """Return where everybody is now. The run does not count this as a step."""
        herd, goal = self._herd, self._goal_at(now)
        bodies = np.zeros(len(herd.bodies), BODY)
        for index, robot in enumerate(self._bridge.agents):
            if robot.driver is None and self._physics:
                bodies[index] = self._physics.herd.bodies[index]
            elif pose := self._pose_of(robot, now):
                bodies[index] = pose.position.real, pose.position.imag, pose.heading, 0, 0, 0
            else:
                bodies[index] = _UNKNOWN
        step = max(herd.step, 0)
        snapshot = Herd(bodies, herd.sheep_count, (goal.real, goal.imag), step, herd.collisions)
        snapshot.progress = herd.progress
        if self._task:
            self._task.hold_waypoints(snapshot.world)
        return snapshot

    def _follow_scenario(self) -> None:
        """Move the goal by its velocity, then take up any change, in a simulation's order."""
        before, self._scenario = self._scenario, self._bridge.scenario
        if self._herd.step > 0 and 'goal.velocity' not in self._bridge.ignored_keys():
            self._goal = complex(*next_goal(before, (self._goal.real, self._goal.imag)))
        if self._scenario.goal.position != before.goal.position:
            self._goal = complex(*self._scenario.goal.position)
        for part in (self._physics, self._task) if self._scenario is not before else ():
            if part:
                part.configure(self._scenario)

    def _measured(
        self, robot: Robot, before: Record, now: float, elapsed: float
    ) -> tuple[float, ...]:
        if (pose := self._pose_of(robot, now)) is None:
            return _UNKNOWN
        velocity, turn_rate = 0j, 0.0
        if robot.driver and not robot.monitor:  # differences of its estimates are mostly noise
            velocity = cmath.rect(robot.velocity.forward, pose.heading)
            turn_rate = robot.velocity.turn
        elif self._herd.step > 0:
            velocity = (pose.position - complex(before.x, before.y)) / elapsed
            turn_rate = math.remainder(pose.heading - before.heading, math.tau) / elapsed
        position = pose.position
        return position.real, position.imag, pose.heading, velocity.real, velocity.imag, turn_rate

    def _pose_of(self, robot: Robot, now: float) -> Pose | None:
        if self._bridge.locate and not robot.monitor:
            return self._bridge.locate(robot.name, now)
        return self._bridge.gate.known_pose(robot, now)

    def _goal_at(self, now: float) -> complex:
        goal = self._bridge.robots[GOAL]
        if pose := self._pose_of(goal, now):
            return pose.position
        return complex(math.nan, math.nan) if goal.pose else self._goal

    def _simulate(self, physics: Physics, now: float) -> None:
        """Move the simulated agents among the real ones, who stay where they were last seen."""
        bodies, robots = self._herd.bodies, self._bridge.agents
        simulated = np.array([robot.driver is None for robot in robots])
        if self._herd.step > 0:
            known = ~np.isnan(bodies['x'])
            physics.herd.bodies[known] = bodies[known]
            self._bridge.drive_simulated(now)
            commands = np.array([(r.velocity.forward, 0.0, r.velocity.turn) for r in robots])
            physics.step(commands * simulated[:, None])
        bodies[simulated] = physics.herd.bodies[simulated]
