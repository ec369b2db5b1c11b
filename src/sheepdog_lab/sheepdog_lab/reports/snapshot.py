"""The herd at one instant, for snapshots and the animation."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection

from sheepdog_core import palette
from sheepdog_core.arrays import Floats
from sheepdog_core.scenario import Scenario
from sheepdog_lab.frames import Tracks
from sheepdog_lab.reports.arena_plot import draw_arena, draw_goal_area
from sheepdog_lab.reports.track_plot import GOAL_MARK, broken_at, herd_parts, mark_size, scatter
from sheepdog_lab.runs.run import Run

_MOST_SHADOWS = 200
# Bodies are drawn to scale while the view is no wider than this many radii.
_WIDEST_TO_SCALE = 240


def view_of(
    tracks: Tracks, scenario: Scenario, widest: float = 1.0, margin: float = 0.08
) -> Floats:
    """Return the corners of a view of all the positions and the goal, in the length unit.

    It is between a square and `widest` times as wide as high.
    """
    goal, reach = tracks.goal, scenario.goal.tolerance
    area = np.array(scenario.goal.area or (), float)
    parts = [tracks.sheep, tracks.dogs, goal - reach, goal + reach, area]
    if scenario.goal.waypoints:
        parts += [np.add(scenario.goal.places, side * reach) for side in (-1, 1)]
    if second := scenario.goal.second:
        parts += [
            np.add(second.position, side * scenario.goal.second_tolerance) for side in (-1, 1)
        ]
    points = np.concatenate([part.reshape(-1, 2) for part in parts]) / scenario.units.length
    if np.isnan(points).all():
        points = np.zeros((1, 2))
    low, high = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
    width = (high - low).max() or 2.0
    half = (0.5 + margin) * np.array([width, max(high[1] - low[1], width / widest)])
    return np.array([(low + high) / 2 - half, (low + high) / 2 + half])


class Snapshot:
    """Draws the arena and the herd's path once. `show` adds a frame."""

    def __init__(self, axes: Axes, run: Run, view: Floats) -> None:
        self._axes, self._run, self._unit = axes, run, run.scenario.units.length
        self._width = float(view[1, 0] - view[0, 0])
        self._radius = run.scenario.radius / self._unit
        draw_arena(axes, run.scenario)
        axes.set(xlim=view[:, 0], ylim=view[:, 1], aspect='equal')
        axes.grid(visible=False)
        for spine in axes.spines.values():
            spine.set(visible=True, color='#bbbbbb')
        axes.tick_params(labelsize='small', color='#bbbbbb')
        axes.locator_params(nbins=4)

    def show(self, frame: Tracks) -> list[Artist]:
        """Draw the first of some frames, and return what was added."""
        axes, unit, scenario = self._axes, self._unit, self._run.scenario
        before = set(axes.get_children())
        sheep, dogs, goal = frame.sheep[0] / unit, frame.dogs[0] / unit, frame.goal[:1] / unit
        series = self._run.series
        path = series.centre[: np.searchsorted(series.time, frame.time[0], 'right')] / unit
        path = broken_at(np.flatnonzero(np.diff(series.paused[: len(path)])) + 1, path)
        axes.plot(*path.T, color='black', linewidth=0.7, alpha=0.6, label="herd's centre")
        occluded = self._run.has_scenario and scenario.perception.occlusion
        if occluded and len(dogs) == 1 and len(sheep) <= _MOST_SHADOWS:
            self._draw_shadows(dogs[0], sheep)
        standing_in = sheep[np.intersect1d(frame.substitute[0], np.arange(len(sheep)))]
        for part, label, colour, _ in herd_parts(scenario, len(sheep)):
            self._draw_bodies(sheep[part], colour, label, mark_size(len(sheep)) / 2)
        self._draw_bodies(standing_in, palette.SUBSTITUTE, 'stands in for the goal', 30.0)
        self._draw_bodies(dogs, palette.DOG, 'dog', 36.0)
        if not np.isnan(goal).any():
            scatter(axes, goal, s=130, linewidths=0.5, **GOAL_MARK)
            draw_goal_area(axes, scenario, frame.goal[0])
            lines = [(dog, goal[0]) for dog in dogs[frame.goal_hidden[0] == 0.0]]
            if lines and not scenario.perception.goal_always_seen:
                label = 'sees the goal'
                axes.add_collection(LineCollection(lines, colors=palette.GOAL, label=label))
        return [artist for artist in axes.get_children() if artist not in before]

    def _draw_bodies(self, points: Floats, colour: str, label: str, size: float) -> None:
        if not len(points):
            return
        if self._run.has_scenario and self._width <= _WIDEST_TO_SCALE * self._radius:
            width, place = 2 * self._radius, self._axes.transData
            discs = EllipseCollection(width, width, 0, units='xy', offset_transform=place)
            discs.set(offsets=points, color=colour, linewidth=0.0, zorder=3)
            self._axes.add_collection(discs, autolim=False)
            points = points[:0]  # a legend has no entry for discs
        scatter(self._axes, points, s=size, color=colour, linewidths=0, zorder=3, label=label)

    def _draw_shadows(self, eye: Floats, sheep: Floats) -> None:
        offsets = sheep - eye
        offsets = offsets[np.hypot(*offsets.T) > self._radius]
        distance, bearing = np.hypot(*offsets.T), np.arctan2(offsets[:, 1], offsets[:, 0])
        # A fan from each tangent to beyond the view.
        angles = bearing[:, None] + np.arcsin(self._radius / distance)[:, None] * (-1, -1, 0, 1, 1)
        reach = np.full(angles.shape, 3.0 * self._width)
        reach[:, 0] = reach[:, -1] = np.sqrt(distance**2 - self._radius**2)
        fans = eye + reach[..., None] * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
        shadows = PolyCollection(list(fans), color='#e6e6e6', linewidths=0.3, zorder=0.5)
        self._axes.add_collection(shadows, autolim=False)
        self._axes.fill([], [], color='#e6e6e6', label='hidden by sheep')
