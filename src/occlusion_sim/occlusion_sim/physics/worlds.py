"""Simulated worlds of one scenario, whose bodies move as they are commanded."""

from collections.abc import Sequence

import numpy as np

from occlusion_sim.physics.contact import Solids
from occlusion_sim.physics.motion import slow_on_slopes, travel, turn
from occlusion_sim.physics.placement import Placement
from occlusion_sim.physics.wheels import follow_commands, wheel_gains, wheeled_bodies
from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.arena import arena_of
from sheepdog_core.arena.goal import next_goals
from sheepdog_core.arena.height_map import HeightMap
from sheepdog_core.arrays import Floats, Integers, Records
from sheepdog_core.herd import BODY, WORLD, Herds
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.kernels.calls import Call, Stage, copy_rows
from sheepdog_core.scenario import Scenario
from sheepdog_core.tasks.host import TaskHost


class Worlds:
    """A world for each seed, or else one with the scenario's seed. `herd` is that of the first.

    Worlds that only lend their physics to robots do not run the task.
    """

    def __init__(
        self, scenario: Scenario, seeds: Sequence[int] = (), *, with_task: bool = True
    ) -> None:
        count, sheep_count = len(seeds) or 1, scenario.sheep.count
        bodies = np.zeros((count, sheep_count + scenario.dog.count), BODY)
        self.herds = Herds(bodies, np.zeros(count, WORLD), sheep_count)
        self.herd = self.herds.herd(0)
        self._scenario, self._wheeled = scenario, wheeled_bodies(scenario)
        self._gains = np.ones((count, len(self._wheeled), 2))
        self.task = TaskHost.of(scenario, count) if with_task else None
        self._placement = Placement(scenario)
        self.restart(np.arange(count), np.array(seeds or [scenario.seed]))
        self.configure(scenario)

    def restart(self, worlds: Integers, seeds: Integers) -> None:
        """Put some worlds at the start of the runs with these seeds."""
        if self._placement.scenario is not self._scenario:
            self._placement = Placement(self._scenario)
        self.herds.bodies[worlds] = self._placement.bodies(seeds)
        self.herds.worlds[worlds] = 0, 0, self._scenario.goal.position, 0, 0, 0
        self.herds.worlds['seed'][worlds] = seeds
        self._draw_gains(worlds)
        if self.task:
            self.task.restart(self.herds, worlds)

    def configure(self, scenario: Scenario) -> None:
        """Apply a changed scenario."""
        if scenario.goal.position != self._scenario.goal.position:
            self.herds.worlds['goal'] = scenario.goal.position
        if scenario.seed != self._scenario.seed:
            self.herds.worlds['seed'] = scenario.seed
        if self.task and scenario is not self._scenario:
            self.task.configure(scenario)
            self.task.hold_waypoints(self.herds.worlds)
        self._scenario = scenario
        self._ground, self._slowing = arena_of(scenario).ground, scenario.arena.ground.slowing
        self._solids = Solids(scenario) if scenario.contact or not scenario.arena.is_open else None
        self._wheels = as_record(scenario.wheels)
        self._draw_gains(np.arange(len(self._gains)))

    def step(self, commands: Floats) -> None:
        """Run one step, with a row of (forward, leftward, turn rate) for each body."""
        for stage in self.stages(commands):
            stage()

    def stages(self, commands: Floats) -> list[Stage]:
        """Return the stages that `step`, with whatever this array then holds."""
        scenario, stages = self._scenario, list[Stage]()
        if self._wheeled:
            motions = np.empty((*self.herds.bodies.shape, 3))
            stages.append(Call(copy_rows, motions.reshape(-1, 3), commands))
            stages += [
                Call(follow_commands, motions, self._wheeled.start, self._gains, self._wheels)
            ]
            commands = motions.reshape(-1, 3)
        stages += self._moving(commands, scenario.units.step, 1)
        if scenario.goal.velocity != (0.0, 0.0):
            stages.append(self._move_goals)
        return stages + (self.task.stages(self.herds) if self.task else [])

    def move(self, motions: Floats, duration: float) -> None:
        """Move the bodies for any time, at velocities that their wheels already have."""
        for stage in self._moving(motions, duration, 0):
            stage()

    def _moving(self, motions: Floats, duration: float, steps: int) -> list[Stage]:
        bodies, worlds, _ = self.herds
        ground = self._ground, self._slowing, self._solids is None
        move = Call(_move, bodies, worlds, motions, duration, steps, *ground)
        return [move, self._solids.stage(self.herds, duration)] if self._solids else [move]

    def _move_goals(self) -> None:
        self.herds.worlds['goal'] = next_goals(self._scenario, self.herds.worlds['goal'])

    def _draw_gains(self, worlds: Integers) -> None:
        wheeled, seeds = self._wheeled, self.herds.worlds['seed']
        for world in worlds if wheeled else ():
            gains = wheel_gains(int(seeds[world]), wheeled.stop, self._scenario.wheels.spread)
            self._gains[world] = gains[wheeled.start :]


def ready_world(scenario: Scenario) -> Worlds:
    """Return a world whose kernels are loaded. Those for contact load only once a body moves."""
    spare = Worlds(scenario, with_task=False)
    spare.step(np.tile([0.1, 0.0, 0.0], (len(spare.herd.bodies), 1)))
    return Worlds(scenario, with_task=False)


@lean_kernel
def _move(
    herds: Records,
    worlds: Records,
    motions: Floats,
    duration: float,
    steps: int,
    ground: HeightMap | None,
    slowing: float,
    is_free: bool,
) -> None:
    """Give the bodies their velocities. They travel here only if nothing can stop them."""
    for index in range(len(herds)):
        bodies = herds[index]
        turn(bodies, motions[index * len(bodies) :], duration)
        if ground is not None:
            slow_on_slopes(bodies, ground, slowing)
        if is_free:
            travel(bodies, duration)
        worlds[index].step += steps
