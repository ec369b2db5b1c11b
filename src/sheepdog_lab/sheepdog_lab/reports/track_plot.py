"""The tracks of a run, drawn like Figure 7 of the paper that the scenario `paper` follows."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure

from sheepdog_core import palette
from sheepdog_core.arrays import Floats, Integers
from sheepdog_core.scenario import Scenario
from sheepdog_lab.frames import Tracks
from sheepdog_lab.labels import axis_unit, title_of
from sheepdog_lab.measures.per_frame import measure
from sheepdog_lab.reports.arena_plot import draw_arena, draw_goal_area
from sheepdog_lab.reports.page import figure_style, legend_below

GOAL_MARK = {'color': palette.GOAL, 'marker': '*', 'edgecolors': 'k', 'zorder': 5, 'label': 'goal'}

_MOST_SHEEP_TRACKS = 200


@figure_style()
def track_figure(tracks: Tracks, scenario: Scenario) -> Figure:
    """Draw a whole figure. It belongs to no window, so it needs no display."""
    figure = Figure(figsize=(7.0, 7.0), dpi=150, layout='constrained')
    axes = figure.subplots()
    draw_tracks(axes, tracks, scenario, axis_unit(scenario.units.length))
    title = (
        f'{scenario.sheep.count:,} sheep, {title_of(scenario.dog.strategy)}, seed {scenario.seed}'
    )
    axes.set_title(title, parse_math=False)
    legend_below(figure, axes, grow=False)
    return figure


def draw_tracks(axes: Axes, tracks: Tracks, scenario: Scenario, unit_name: str) -> None:
    """Draw in the scenario's length unit. Hollow marks are starts, and filled ones are ends."""
    unit = scenario.units.length
    draw_arena(axes, scenario)

    def line(values: Floats) -> Floats:
        return broken_at(tracks.resumptions, values / unit)

    for part, *look in herd_parts(scenario, tracks.sheep.shape[1]):
        _draw_bodies(axes, line(tracks.sheep[:, part]), *look)
    _draw_bodies(axes, line(tracks.dogs), 'dog', palette.DOG, 'o')
    measures = measure(tracks)
    centre = line(measures['centre_x']), line(measures['centre_y'])
    axes.plot(*centre, color='black', linewidth=1.2, label="herd's centre")
    goal, stages = (each[~np.isnan(tracks.goal[:, 0])] for each in (tracks.goal, tracks.stage))
    if len(goal):
        if np.ptp(moving := goal[stages == stages[-1]], axis=0).any():
            axes.plot(*moving.T / unit, color=palette.GOAL, linestyle=':', label="goal's path")
        scatter(axes, goal[-1:] / unit, s=260, **GOAL_MARK)
        draw_goal_area(axes, scenario, goal[-1])
    axes.scatter([], [], 30, facecolors='none', edgecolors='grey', label='hollow: start')
    axes.set(xlabel=f'x ({unit_name})', ylabel=f'y ({unit_name})')
    axes.set_aspect('equal', adjustable='datalim')
    axes.grid(alpha=0.2)


def herd_parts(scenario: Scenario, count: int) -> list[tuple[slice, str, str, str]]:
    """Return the sheep of each group, with a label, a colour and a marker for them."""
    groups = scenario.sheep.group_numbers
    if len(groups) < 2 or count != scenario.sheep.count:  # a table may have another herd
        return [(slice(None), 'sheep', palette.SHEEP, '^')]
    looks = itertools.cycle(zip(palette.GROUPS, '^svDP', strict=True))
    named = len(groups) <= len(palette.GROUPS)
    return [
        (slice(group.start, group.stop), f'group {index}' if named else 'sheep', *next(looks))
        for index, group in enumerate(groups)
    ]


def broken_at(frames: Integers, values: Floats) -> Floats:
    """Put a gap before some frames, so that no line joins them to the frame before."""
    return np.insert(values, frames, np.nan, axis=0)


def scatter(axes: Axes, points: Floats, **style: Any) -> PathCollection:
    return axes.scatter(points[:, 0], points[:, 1], **style)


def mark_size(count: int) -> float:
    """Return the area in square points at which the marks of so many bodies stay apart."""
    return min(45.0, 4000.0 / max(count, 1) + 1.0)


def _draw_bodies(axes: Axes, positions: Floats, label: str, colour: str, marker: str) -> None:
    count = positions.shape[1]
    if count == 0:
        return
    drawn = positions[:, :: -(-count // _MOST_SHEEP_TRACKS)].swapaxes(0, 1)
    alpha = max(0.12, 0.6 / count**0.5)
    lines = LineCollection(list(drawn), colors=colour, linewidths=0.6, alpha=alpha)
    # As vectors, many long tracks make an SVG that is too large to open.
    lines.set_rasterized(drawn.size > 400_000)
    axes.add_collection(lines)
    # A body may be unknown at either end of the run.
    known, bodies = ~np.isnan(positions[:, :, 0]), np.arange(count)
    starts = positions[known.argmax(axis=0), bodies]
    ends = positions[-1 - known[::-1].argmax(axis=0), bodies]
    style = {'s': mark_size(count), 'marker': marker}
    scatter(axes, starts, facecolors='none', edgecolors=colour, **style)
    scatter(axes, ends, color=colour, zorder=3, label=label, **style)
