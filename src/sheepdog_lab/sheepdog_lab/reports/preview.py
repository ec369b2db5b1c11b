"""A scenario before it runs: its arena, its starts, its goal, and what a file had besides."""

from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from sheepdog_core import palette
from sheepdog_core.arena.starts import dog_positions, dogs_start, sheep_starts
from sheepdog_core.scenario import Scenario
from sheepdog_lab.labels import axis_unit
from sheepdog_lab.reports.arena_plot import arena_key, draw_arena, draw_goal_area, draw_shape
from sheepdog_lab.reports.page import figure_style, legend_below
from sheepdog_lab.reports.track_plot import GOAL_MARK, mark_size, scatter

_MOST_NAMES, _LONGEST_NAME = 80, 24
_LEFT_OUT = '#b07aa1'
_NAME_STYLE: dict[str, Any] = {
    'textcoords': 'offset points',
    'ha': 'center',
    'size': 7,
    'in_layout': False,
    'bbox': {'facecolor': 'white', 'alpha': 0.7, 'linewidth': 0, 'pad': 1},
}


@figure_style()
def preview_figure(scenario: Scenario) -> Figure:
    unit, unit_name = scenario.units.length, axis_unit(scenario.units.length)
    figure = Figure(figsize=(7.0, 7.0), dpi=150, layout='constrained')
    axes = figure.add_subplot(xlabel=f'x ({unit_name})', ylabel=f'y ({unit_name})')
    draw_arena(axes, scenario)
    arena_key(axes, scenario)
    if scenario.arena.gates:
        gates = np.array(scenario.arena.gates) / unit
        scatter(axes, gates, s=70, facecolors='none', edgecolors='k', zorder=4, label='gate')
    _draw_file_shapes(axes, scenario)
    for name, colour, marker, starts, given in (
        ('sheep', palette.SHEEP, '^', sheep_starts(scenario), scenario.sheep.positions),
        ('dogs', palette.DOG, 'o', dogs_start(scenario), dog_positions(scenario)),
    ):
        look: dict[str, Any] = {'color': colour, 'zorder': 3, 'label': f'{name} start'}
        for start in starts:
            draw_shape(axes, start.shape(scenario.radius), unit, alpha=0.3, **look)
        if given and not starts:
            scatter(axes, np.divide(given, unit), s=mark_size(len(given)), marker=marker, **look)
    goal = np.array(scenario.goal.position)
    scatter(axes, goal[None] / unit, s=260, **GOAL_MARK)
    draw_goal_area(axes, scenario, goal)
    axes.set_aspect('equal', adjustable='datalim')
    legend_below(figure, axes, grow=False)
    return figure


def _draw_file_shapes(axes: Axes, scenario: Scenario) -> None:
    """Show what was left out, and the names. A long road must not set the view."""
    shapes = scenario.arena.file_shapes
    limits = axes.dataLim.frozen()
    left_out = [shape.geometry for shape in shapes if shape.kind == 'ignore']
    lines = [
        shapely.get_coordinates(line)
        for geometry in left_out
        for line in list(shapely.get_rings(geometry)) or [geometry]
    ]
    if long := [line for line in lines if len(line) > 1]:
        look: dict[str, Any] = {'linewidths': 0.8, 'linestyles': ':', 'label': 'left out'}
        axes.add_collection(LineCollection(long, colors=_LEFT_OUT, zorder=0.8, **look))
    if points := [line[0] for line in lines if len(line) == 1]:
        scatter(axes, np.array(points), s=12, color=_LEFT_OUT, marker='x', label='point left out')
    if not scenario.arena.is_open:
        axes.dataLim.set(limits)
    named = [shape for shape in shapes if shape.name]
    for shape in named if len(named) <= _MOST_NAMES else ():
        # A gate often stands in the middle of a line, and other things in that of a field.
        line = shape.geometry.exterior if shape.kind == 'boundary' else shape.geometry
        is_line = line.geom_type in ('LineString', 'LinearRing')
        place = line.interpolate(0.1, normalized=True) if is_line else line.representative_point()
        axes.annotate(shape.name[:_LONGEST_NAME], place.coords[0], (0, 7), **_NAME_STYLE)
