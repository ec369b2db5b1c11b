"""From the commands that agents give to those that their bodies follow."""

import math
from typing import Any

import numpy as np

from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.arrays import Floats, Integers, Record, Records, array_of
from sheepdog_core.geometry import capped, rotated
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.kernels.calls import Call, copy_rows
from sheepdog_core.scenario import Scenario


class Actuators:
    """Those of all the bodies in some worlds, simulated or real: latency, inertia and breakdowns.

    They keep their past by step. So a step may be repeated with newer commands, but not left out.
    """

    def __init__(self, scenario: Scenario, worlds: int = 1) -> None:
        bodies = scenario.sheep.count + scenario.dog.count
        self._followed = np.zeros((worlds, 2, bodies, 3))  # at this step and the one before
        self._given = np.zeros((worlds, 1, scenario.dog.count, 3))  # by the dogs, lately
        self.configure(scenario)

    def configure(self, scenario: Scenario) -> None:
        """Apply a changed scenario. With another latency, the commands under way are lost."""
        dog, sheep = scenario.dog, scenario.sheep
        if self._given.shape[1] != dog.latency + 1:
            self._given = np.zeros((len(self._given), dog.latency + 1, dog.count, 3))
        self._last_steps = np.array(dog.breakdown_steps, np.float64)
        self._limits = array_of(as_record(**limits_of(scenario, SHEEP, DOG)))
        is_limited = sheep.max_acceleration or dog.max_acceleration
        self._are_ideal = not (dog.latency or dog.breakdowns or is_limited)
        if self._are_ideal:
            self.stop()

    @property
    def memories(self) -> list[Floats]:
        return [] if self._are_ideal else [self._followed, self._given]

    def stop(self) -> None:
        """Note that everybody stands, and forget the commands under way."""
        self._followed[...] = self._given[...] = 0.0

    def follow(self, commands: Floats, steps: Integers) -> Floats:
        """Take (forward, leftward, turn rate) for each body, world after world, at their steps."""
        stages, followed = self.stages(commands, steps)
        for stage in stages:
            stage()
        return followed

    def stages(self, commands: Floats, steps: Integers) -> tuple[list[Call], Floats]:
        """Return the stages that `follow` these arrays, and the array of their result."""
        if self._are_ideal:
            return [], commands
        followed = np.empty((len(steps), len(commands) // len(steps), 3))
        past = self._given, self._followed, self._last_steps, self._limits
        rows = followed.reshape(-1, 3)
        return [Call(copy_rows, rows, commands), Call(_follow, followed, steps, *past)], rows


def limits_of(scenario: Scenario, *kinds: int) -> dict[str, Any]:
    """Return the fields that `limit_change` reads, with an entry for each of some kinds."""
    period = scenario.units.step
    return {
        'change': [
            (scenario.species(kind).max_acceleration or math.inf) * period for kind in kinds
        ],
        'has_wheels': [int(scenario.drive_of(kind) == 'differential') for kind in kinds],
        'half_track': scenario.wheels.track / 2.0,
        'period': period,
    }


@lean_kernel
def _follow(
    commands: Floats, steps: Integers, given: Floats, past: Floats, ends: Floats, limits: Records
) -> None:
    slots, sheep_count = given.shape[1], commands.shape[1] - given.shape[2]
    for world, step in enumerate(steps):
        for body, command in enumerate(commands[world]):
            dog, before = body - sheep_count, past[world, (step + 1) % 2, body]
            for part in range(3 if dog >= 0 else 0):
                given[world, step % slots, dog, part] = command[part]
                command[part] = given[world, (step + 1) % slots, dog, part]
            limit_change(command, before, DOG if dog >= 0 else SHEEP, limits[0])
            for part in range(3):
                if dog >= 0 and step >= ends[dog]:
                    command[part] = 0.0
                past[world, step % 2, body, part] = command[part]


@lean_kernel
def limit_change(command: Floats, before: Floats, kind: int, limits: Record) -> None:
    """Bring a command within the acceleration that can follow the one before."""
    most = limits.change[kind]
    if most == math.inf:
        return
    if limits.has_wheels[kind]:
        # Scaling both changes alike holds the wheel that changes most to the limit.
        faster, sharper = command[0] - before[0], command[2] - before[2]
        change = abs(faster) + abs(sharper) * limits.half_track
        if change > most:
            command[0] = before[0] + faster * most / change
            command[2] = before[2] + sharper * most / change
    else:
        # A command is in the frame that its body has at the middle of the step.
        turned = (before[2] + command[2]) * limits.period / 2.0
        x, y = rotated(before[0], before[1], math.cos(turned), -math.sin(turned))
        more_x, more_y = capped(command[0] - x, command[1] - y, most)
        command[0], command[1] = x + more_x, y + more_y
