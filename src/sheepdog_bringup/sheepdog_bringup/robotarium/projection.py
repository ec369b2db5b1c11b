"""What is projected onto the floor: the arena, the goal, and each robot's role."""

import dataclasses

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Patch

from sheepdog_core import palette
from sheepdog_core.arrays import Floats
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import Point
from sheepdog_lab.reports.arena_plot import draw_arena, draw_goal_area

_RING = 0.1  # m, which shows round a robot


class Projection:
    def __init__(self, axes: Axes, scenario: Scenario) -> None:
        metres = dataclasses.replace(scenario.units, length=1.0)
        self._axes, self._scenario = axes, dataclasses.replace(scenario, units=metres)
        draw_arena(axes, self._scenario)
        groups = (scenario.sheep.group_of(number) or 0 for number in range(scenario.sheep.count))
        colours = [palette.GROUPS[group % len(palette.GROUPS)] for group in groups]
        self._rings = [Circle((0, 0), _RING, fill=False, color=each, lw=4) for each in colours]
        self._rings += [Circle((0, 0), _RING, color=palette.DOG) for _ in range(scenario.dog.count)]
        for ring in self._rings:
            axes.add_patch(ring)
        (self._star,) = axes.plot([], [], '*', color=palette.GOAL, markersize=30, zorder=1)
        self._goal: Point | None = None
        self._area: list[Patch] = []

    def show(self, poses: Floats, goal: Point) -> None:
        for ring, (x, y) in zip(self._rings, poses[:2].T, strict=True):
            ring.set_center((x, y))
        if goal != self._goal:
            for patch in self._area:
                patch.remove()
            others = len(self._axes.patches)
            draw_goal_area(self._axes, self._scenario, np.array(goal))
            self._goal, self._area = goal, list(self._axes.patches[others:])
            self._star.set_data([goal[0]], [goal[1]])
