"""The figures of a report that have a time axis. Draw them inside `figure_style`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from sheepdog_core import palette
from sheepdog_core.arrays import Floats, Integers
from sheepdog_core.wording import counted
from sheepdog_lab.measures.disturbances import records
from sheepdog_lab.measures.outcome.rule import share_needed
from sheepdog_lab.reports.page import legend_below
from sheepdog_lab.runs.comparison import common_unit
from sheepdog_lab.runs.run import Run

MOST_DOGS = 4

_WIDTH = 8.0
_HIDDEN_COLOUR = '#dddddd'
_STYLES = ('-', '--', ':')
_MOST_LINES = 30
# Each kind of disturbance has a colour, a marker, and a height as a share of the panel's.
_MARKS = {
    records.CHANGED: (palette.SUBSTITUTE, 'v', 1.0),
    records.GOAL_MOVED: (palette.GOAL, '*', 1.0),
    records.EMERGENCY_STOP: ('#c00000', 'X', 1.0),
    records.ENDED_EARLY: ('black', 's', 1.0),
    records.INTERRUPTED: ('#555555', 'd', 0.92),
    records.ROBOT_OUT: ('#cc79a7', '>', 0.84),
    records.UNKNOWN: ('#e69f00', '|', 0.04),
}
# Each measure's name, and what follows its length unit. Polarisation has no unit.
_MEASURES = {
    'goal_distance': ('distance to the goal', ''),
    'cohesion': ('cohesion', ''),
    'polarisation': ('polarisation', None),
    'sheep_speed': ('sheep speed', ' per s'),
    'dog_speed': ('dog speed', ' per s'),
}


def stacked(rows: int, height: float) -> tuple[Figure, list[Axes]]:
    """Make panels that share their time axis."""
    figure = Figure(figsize=(_WIDTH, rows * height + 0.6))
    panels = list(figure.subplots(rows, sharex=True, squeeze=False)[:, 0])
    panels[-1].set_xlabel('time (s)')
    for axes in panels:
        axes.margins(x=0.0)
    return figure, panels


def spans_of(flags: Floats) -> Integers:
    """Return the start and the end of each stretch of frames at which `flags` is 1."""
    return np.flatnonzero(np.diff(flags == 1, prepend=False, append=False)).reshape(-1, 2)


def shade(axes: Axes, time: Floats, where: Floats, label: str) -> None:
    """Shade the whole height, from each frame at which `where` is 1 to the next frame."""
    if spans := [(start, end - start) for start, end in time.take(spans_of(where), mode='clip')]:
        limits = axes.dataLim.frozen()
        place, colour = axes.get_xaxis_transform(), _HIDDEN_COLOUR
        bars = axes.broken_barh(spans, (0, 1), transform=place, color=colour, linewidth=0, zorder=0)
        bars.set_snap(False)  # otherwise a span of one step may not be drawn
        axes.dataLim.set(limits)
        axes.fill([], [], color=colour, label=label)


def mark_disturbances(axes: Axes, run: Run, time: Floats, colour: Any = None) -> None:
    """Draw a line where something happened, and a band along an edge for as long as it lasted.

    Among several runs, the marks take the `colour` of their run's curve.
    """
    place, limits = axes.get_xaxis_transform(), axes.dataLim.frozen()
    for kind, _, steps, spans in (each for each in run.disturbances if each.kind in _MARKS):
        own_colour, marker, level = _MARKS[kind]
        look: dict[str, Any] = {'color': colour or own_colour, 'transform': place}
        at = time.take(np.array([*steps, *(span.start for span in spans)], int), mode='clip')
        axes.plot(at, [level] * len(at), marker, markersize=5, clip_on=False, zorder=4, **look)
        if len(steps) <= _MOST_LINES:
            axes.vlines(at[: len(steps)], 0.0, 1.0, linewidth=0.7, alpha=0.6, **look)
        ends = time.take(np.array([span.stop for span in spans], int), mode='clip')
        axes.hlines([level] * len(ends), at[len(steps) :], ends, linewidth=3, alpha=0.5, **look)
        axes.plot([], [], marker, color='grey' if colour else own_colour, label=kind)
    axes.dataLim.set(limits)
    if run.disturbances:  # the marks may lie where no curve does
        axes.update_datalim([(time[0], 0.0), (time[-1], 0.0)], updatey=False)


def distance_figure(run: Run) -> Figure:
    figure, (axes,) = stacked(1, 2.8)
    series, unit = run.series, run.scenario.units.length
    time, distance = series.time, series.measures['goal_distance'] / unit
    axes.plot(time, distance, color='black')
    nearest = np.nanargmin(distance)
    label = f'guidance distance: {distance[nearest]:.4g}'
    axes.plot(time[nearest], distance[nearest], 'o', color=palette.DOG, label=label, clip_on=False)
    if changes := run.changes.get('goal.tolerance'):
        steps, values = zip(*changes, strict=True)
        edges = time.take([*steps, -1])
        axes.stairs(values, edges, baseline=None, color=palette.GOAL, ls='--', label='tolerance')
    elif tolerance := run.scenario.goal.tolerance / unit:
        axes.axhline(tolerance, color=palette.GOAL, linestyle='--', label='tolerance')
    mark_disturbances(axes, run, time)
    if run.dog_ids:
        label = 'goal hidden' if len(run.dog_ids) == 1 else 'hidden from all dogs'
        shade(axes, time, series.goal_hidden.min(axis=1), label)
    axes.set(ylabel=f'distance to the goal\n({run.axis_unit})', ylim=(0.0, None))
    legend_below(figure, axes)
    return figure


def inside_figure(runs: Sequence[Run], labels: Sequence[str]) -> Figure:
    """Draw the share of each herd that is inside the goal, and where its success began."""
    figure, (axes,) = stacked(1, 2.4)
    for number, (run, label) in enumerate(zip(runs, labels, strict=True)):
        time, share = run.series.time, 100.0 * run.series.inside / run.summary['sheep']
        label_or_none = f' {label}' if label else '_none'
        (curve,) = axes.plot(time, share, lw=1.1, label=label_or_none, **_look_of(number))
        _mark_step(axes, curve, run.summary['success_step'], 'success', marker='o', ms=7)
        mark_disturbances(axes, run, time, curve.get_color() if len(runs) > 1 else None)
        if any(shares := [share_needed(scenario) for _, scenario in run.goals]):
            edges = time.take([*(step for step, _ in run.goals), -1])
            needed = 100.0 * np.array(shares, float)
            axes.stairs(needed, edges, baseline=None, color=palette.GOAL, ls='--', label='needed')
        _mark_step(axes, curve, run.summary.get('task_lost_step'), 'task lost', marker='X', ms=8)
        if len(runs) == 1 and len(calls := np.flatnonzero(np.diff(run.series.stage) > 0) + 1):
            axes.vlines(time[calls], 0.0, 100.0, color='grey', ls=':', label='next place called')
    where = 'either goal' if any(run.scenario.goal.second for run in runs) else 'the goal'
    axes.set(ylabel=f'sheep inside {where} (%)', ylim=(-3.0, 105.0))
    legend_below(figure, axes)
    return figure


def _mark_step(axes: Axes, curve: Line2D, step: int | None, label: str, **look: Any) -> None:
    if step is not None:
        point = np.asarray(curve.get_xydata())[step]
        axes.plot(*point, ls='', color=curve.get_color(), mec='k', zorder=5, **look)
        axes.plot([], [], ls='', color='white', mec='k', label=label, **look)


def sight_figure(run: Run) -> Figure:
    series, dogs = run.series, run.dog_ids[:MOST_DOGS]
    figure, panels = stacked(len(dogs), 2.4)
    for dog, (axes, name) in enumerate(zip(panels, dogs, strict=True)):
        chosen = series.substitute[:, dog] >= 0
        time, sheep = series.time[chosen], series.substitute[chosen, dog]
        label = 'sheep that stood in' if chosen.any() else '_none'
        (marks,) = axes.plot(time, sheep, 's', color=palette.SUBSTITUTE, markersize=2, label=label)
        marks.set_rasterized(len(time) > 5000)
        shade(axes, series.time, series.goal_hidden[:, dog], 'goal hidden')
        axes.set(title=name, ylabel='sheep number', ylim=(-0.8, run.summary['sheep'] - 0.2))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.update_datalim([(series.time[0], 0.0), (series.time[-1], 0.0)])
        mark_disturbances(axes, run, series.time)
        axes.autoscale(axis='x')
    legend_below(figure, *panels)
    return figure


def cycle_figure(run: Run) -> Figure:
    series, dogs = run.series, run.dog_ids[:MOST_DOGS]
    figure, panels = stacked(len(dogs), 2.6)
    for dog, (axes, name) in enumerate(zip(panels, dogs, strict=True)):
        cycle, time = run.cycle(dog), series.time
        degrees = np.degrees(cycle.angle)
        drawn = np.where(np.abs(np.diff(degrees, prepend=degrees[0])) > 180.0, np.nan, degrees)
        label = 'to the goal' if cycle.has_goal else "to the herd's course"
        axes.plot(time, drawn, color='black', linewidth=0.8, label=label)
        if not np.isnan(cycle.substitute_angle).all():
            angles, label = np.degrees(cycle.substitute_angle), 'to the sheep that stood in'
            axes.plot(time, angles, color=palette.SUBSTITUTE, linewidth=0.6, label=label)
        at = cycle.switches
        axes.plot(time[at], degrees[at], 'o', color=palette.DOG, markersize=3, label='switch')
        shade(axes, time, series.goal_hidden[:, dog], 'goal hidden')
        mark_disturbances(axes, run, time)
        axes.set(title=f'{name}: {counted(len(at), "switch", "es")}')
        axes.set_ylabel("angle from the herd's centre\n(degrees to the left)")
    legend_below(figure, *panels)
    return figure


def measures_figure(runs: Sequence[Run], labels: Sequence[str], names: Sequence[str]) -> Figure:
    """Draw a panel for each of the measures that some run has, with a line for each run."""
    unit_name, factors = common_unit(runs)

    def values_of(number: int, name: str) -> Floats:
        values: Floats = runs[number].series.measures[name]
        is_length = _MEASURES[name][1] is not None
        return values * (factors[number] / runs[number].scenario.units.length if is_length else 1.0)

    numbers = range(len(runs))
    drawn = {name: [n for n in numbers if not np.isnan(values_of(n, name)).all()] for name in names}
    names = [name for name in names if drawn[name]]
    figure, panels = stacked(max(1, len(names)), 1.5 if len(names) > 1 else 2.8)
    for axes, name in zip(panels, names, strict=False):
        title, per = _MEASURES[name]
        for number in drawn[name]:
            run, look = runs[number], _look_of(number)
            # A label that starts with an underscore would be left out.
            label = f' {labels[number]}' if len(runs) > 1 else '_none'
            axes.plot(run.series.time, values_of(number, name), linewidth=0.9, label=label, **look)
            mark_disturbances(axes, run, run.series.time, look['color'] if len(runs) > 1 else None)
        axes.set_title(title if per is None else f'{title} ({unit_name}{per})', loc='left')
        axes.set_ylim(0.0, 1.03 if per is None else None)
    legend_below(figure, *panels)
    return figure


def _look_of(number: int) -> dict[str, Any]:
    """Give a run the same line in every chart."""
    turn, colour = divmod(number, len(palette.SERIES))
    return {'color': palette.SERIES[colour], 'linestyle': _STYLES[turn % len(_STYLES)]}
