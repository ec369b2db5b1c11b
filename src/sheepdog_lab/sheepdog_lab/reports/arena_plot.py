"""The ground, the obstacles and the goal, drawn in the scenario's length unit."""

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Circle, PathPatch
from matplotlib.path import Path
from shapely.geometry.polygon import orient

from sheepdog_core import palette
from sheepdog_core.arena import arena_of
from sheepdog_core.arena.goal import goal_shape
from sheepdog_core.arena.height_map import HeightMap
from sheepdog_core.arrays import Floats
from sheepdog_core.scenario import Scenario

_HEIGHT_COLOURS = LinearSegmentedColormap.from_list('heights', ['#ffffff', '#dccfb4'])
_CLIFF, _OBSTACLE, _FENCE = '#b9a583', '#808080', '#7a5230'
_MOST_GROUND_POINTS = 150  # along a side


def draw_arena(axes: Axes, scenario: Scenario) -> None:
    """Draw what stands still, with the waypoints and any second goal. Higher ground is darker."""
    if not scenario.arena.is_open:
        arena, unit = arena_of(scenario, need_ground=False), scenario.units.length
        if arena.ground:
            _draw_ground(axes, arena.ground, unit)
        draw_shape(axes, arena.cliffs, unit, facecolor=_CLIFF, linewidth=0.0)
        draw_shape(axes, arena.obstacles, unit, facecolor=_OBSTACLE, edgecolor='#555555')
        draw_shape(axes, arena.fences, unit, color=_FENCE)
        draw_shape(axes, arena.boundary, unit, fill=False, edgecolor=_FENCE)
    _draw_task(axes, scenario)


def arena_key(axes: Axes, scenario: Scenario) -> None:
    """Give the legend an entry for each thing that `draw_arena` has drawn."""
    arena = arena_of(scenario, need_ground=False)
    for shape, colour, label in (
        (arena.obstacles, _OBSTACLE, 'obstacle or wall'),
        (arena.cliffs, _CLIFF, 'cliff'),
    ):
        if not shape.is_empty:
            axes.plot([], [], color=colour, linewidth=6, label=label)
    if arena.boundary or not arena.fences.is_empty:
        axes.plot([], [], color=_FENCE, linewidth=1, label='fence or boundary')


def draw_goal_area(axes: Axes, scenario: Scenario, goal: Floats) -> None:
    """Outline the tolerance round a goal, which is in metres, and any area that it stands in."""
    unit = scenario.units.length
    if scenario.goal.keep_out:
        look = {'facecolor': 'none', 'edgecolor': palette.KEEP_OUT, 'hatch': '///', 'alpha': 0.6}
        draw_shape(axes, goal_shape(scenario, goal), unit, label='keep out', **look)
    draw_shape(axes, scenario.goal.polygon_at(goal), unit, color=palette.GOAL, alpha=0.15)
    if tolerance := scenario.goal.tolerance / unit:
        centre = goal[0] / unit, goal[1] / unit
        axes.add_patch(Circle(centre, tolerance, fill=False, linestyle='--', zorder=4))


def _draw_task(axes: Axes, scenario: Scenario) -> None:
    goal, unit = scenario.goal, scenario.units.length
    places = np.divide(goal.places, unit)
    if goal.has_route:
        axes.plot(*places.T, color=palette.GOAL, linestyle='--', linewidth=0.8, label='route')
    for number, (x, y) in enumerate(places if goal.waypoints else ()):
        axes.add_patch(Circle((x, y), goal.tolerance / unit, color=palette.GOAL, alpha=0.12))
        if number < len(goal.waypoints):
            axes.text(x, y, str(number + 1), ha='center', va='center', clip_on=True, zorder=4)
    if goal.second:
        x, y = np.divide(goal.second.position, unit)
        axes.add_patch(Circle((x, y), goal.second_tolerance / unit, fill=False, linestyle='--'))
        axes.plot(x, y, '*', mfc='white', mec='k', ms=11, zorder=5, label='second goal')


def _draw_ground(axes: Axes, ground: HeightMap, unit: float) -> None:
    stride = -(-max(ground.heights.shape) // _MOST_GROUND_POINTS)
    x, y = (axis[::stride] / unit for axis in ground.axes)
    heights = ground.heights[::stride, ::stride]
    if min(heights.shape) < 2 or np.ptp(heights) == 0.0:
        return
    # A height map may reach far beyond the herd, and must not set the view.
    limits = axes.dataLim.frozen()
    axes.contourf(x, y, heights, 10, cmap=_HEIGHT_COLOURS, zorder=0)
    axes.dataLim.set(limits)


def draw_shape(axes: Axes, shape: shapely.Geometry | None, unit: float, **style: Any) -> None:
    polygons = [orient(part) for part in shapely.get_parts(shape) if not part.is_empty]
    if rings := list(shapely.get_rings(polygons) if polygons else ()):
        paths = (Path(shapely.get_coordinates(ring) / unit, closed=True) for ring in rings)
        style = {'linewidth': 0.8, 'zorder': 1} | style
        axes.add_patch(PathPatch(Path.make_compound_path(*paths), **style))
