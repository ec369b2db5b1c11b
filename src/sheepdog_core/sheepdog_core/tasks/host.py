"""Run a scenario's task on the true state of some worlds."""

import contextlib
import functools
import sys
from typing import Any

import numpy as np

from sheepdog_core.agents.host import Host
from sheepdog_core.agents.task import Situation, Task
from sheepdog_core.arrays import Floats, Integers, Record, Records
from sheepdog_core.errors import RunError, excerpt
from sheepdog_core.herd import BODY, WORLD, Herds, Verdict, positions_of
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.kernels.calls import Call, Stage
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.schema import TASK
from sheepdog_core.tasks.shipped import ShippedTask


class TaskHost(Host[Task]):
    """Writes each world's stage, goal and verdict. Give it every step, from step 0 on."""

    def __init__(self, scenario: Scenario, worlds: int = 1) -> None:
        self._worlds = worlds
        self.configure(scenario)

    @classmethod
    def of(cls, scenario: Scenario, worlds: int = 1) -> 'TaskHost | None':
        """The steps of the plain task are only judged afterwards."""
        return cls(scenario, worlds) if scenario.goal.is_judged else None

    def configure(self, scenario: Scenario) -> None:
        """Apply a changed scenario."""
        self.load(TASK, scenario.goal.kind, scenario, self._worlds)
        self._scenario, self._places = scenario, np.array(scenario.goal.places)

    def hold_waypoints(self, worlds: Records) -> None:
        """A waypoint stays where it is. Only the last of the places follows the goal's keys."""
        Call(_hold_waypoints, worlds, self._places)()

    def judge(self, herds: Herds) -> None:
        self._judge(herds, self.memory)

    def stages(self, herds: Herds) -> list[Stage]:
        """Return the stages that `judge`, with whatever these arrays then hold."""
        if not isinstance(self.plugin, ShippedTask) or type(self.plugin).judge != ShippedTask.judge:
            return [functools.partial(self.judge, herds)]
        judging = Call(self.plugin.rule, *herds, self.memory, self.parameters)
        return [Call(_hold_waypoints, herds.worlds, self._places), judging]

    def warm_up(self) -> None:
        """Load the kernels, so that no robot waits for them. The worlds are not touched."""
        count = self._scenario.sheep.count
        spare = Herds(np.zeros((1, count), BODY), np.zeros(1, WORLD), count)
        self.hold_waypoints(spare.worlds)
        if self.plugin.in_batches:
            self.call(self.plugin.judge, spare, np.zeros(1, self.memory.dtype))
        else:
            sheep, goal = np.zeros((count, 2)), np.zeros(2)
            now = Situation(0, sheep, sheep, self._places, self._scenario, 0, goal)
            now.inside(), now.has_reached()

    def restart(self, herds: Herds, worlds: Integers) -> None:
        """Judge the first step of some of the worlds."""
        part = Herds(herds.bodies[worlds], herds.worlds[worlds], herds.sheep_count)
        self._judge(part, memory := np.zeros(len(worlds), self.memory.dtype))
        herds.worlds[worlds], self.memory[worlds] = part.worlds, memory

    def _judge(self, herds: Herds, memory: Records) -> None:
        self.hold_waypoints(herds.worlds)
        if self.plugin.in_batches:
            self.call(self.plugin.judge, herds, memory)
            return
        for bodies, world, own in zip(herds.bodies, herds.worlds, memory, strict=True):
            if world.verdict not in (Verdict.LOST, Verdict.WON):
                sheep, dogs = np.split(positions_of(bodies).copy(), [herds.sheep_count])
                given = sheep, dogs, self._places.copy(), self._scenario
                now = Situation(int(world.step), *given, int(world.stage), world.goal.copy())
                with contextlib.redirect_stdout(sys.stderr):  # which may be for JSON alone
                    self._take(self.call(self.plugin.judge, now, own), now, world)

    def _take(self, verdict: Any, now: Situation, world: Record) -> None:
        """Check what a task has answered, and put it into its world."""
        problem, goal = '', np.asarray(now.goal)
        is_place = goal.shape == (2,) and goal.dtype.kind in 'if'
        if not isinstance(verdict, (bool, np.bool_, Verdict)):
            problem = f'must return True, False or a Verdict, but gave {excerpt(verdict)}'
        elif not (isinstance(now.stage, (int, np.integer)) and 0 <= now.stage < len(self._places)):
            problem = (
                f'set stage to {excerpt(now.stage)}, but goal.waypoints and goal.position give '
                f'only the places 0 to {len(self._places) - 1}'
            )
        elif not (is_place and (np.isfinite(goal) | np.isnan(world.goal)).all()):
            problem = f'set goal to {excerpt(now.goal)}, and not to a finite x and y'
        if problem:
            raise RunError(f'{self.name} {problem}, at step {world.step}')
        world.goal = goal if now.stage == world.stage else self._places[now.stage]
        world.stage, world.verdict = now.stage, int(verdict)


@lean_kernel
def _hold_waypoints(worlds: Records, places: Floats) -> None:
    for world in worlds:
        if world.stage < len(places) - 1:
            world.goal[0], world.goal[1] = places[world.stage, 0], places[world.stage, 1]
