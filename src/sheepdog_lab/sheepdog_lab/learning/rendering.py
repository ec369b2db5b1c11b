"""A picture of one world, for an environment's `render`."""

import dataclasses

import numpy as np
from numpy.typing import NDArray

from sheepdog_core import palette
from sheepdog_core.arena.starts import dogs_start, sheep_extent
from sheepdog_core.errors import InputError, excerpt
from sheepdog_core.wording import warn_once
from sheepdog_lab.learning.state import State

RENDER_MODES = ['rgb_array']
_PIXELS, _DPI = 480, 100


def check_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise InputError(f"render_mode: expected 'rgb_array' or None, not {excerpt(mode)}")
    return mode


def is_rendering(mode: str | None) -> bool:
    if mode is None:
        warn_once("render: draws nothing; make the environment with render_mode='rgb_array'")
    return mode is not None


def render(state: State, world: int) -> NDArray[np.uint8]:
    """Return a square of RGB pixels. The view holds the starts, and grows if a body leaves it."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg  # slow to load
    from matplotlib.figure import Figure

    from sheepdog_lab.reports.arena_plot import draw_arena, draw_goal_area

    scenario = dataclasses.replace(state.scenario, seed=int(state.seed[world]))
    unit, goal = scenario.units.length, state.goal[world]
    figure = Figure(figsize=(_PIXELS / _DPI,) * 2, dpi=_DPI)
    axes = figure.add_axes((0.0, 0.0, 1.0, 1.0), frame_on=False, xticks=[], yticks=[])
    draw_arena(axes, scenario)
    draw_goal_area(axes, scenario, goal * unit)
    for corners in (sheep_extent(scenario), *(start.corners for start in dogs_start(scenario))):
        axes.update_datalim(corners / unit)
    axes.plot(*goal, '*', color=palette.GOAL, markersize=12)
    size = np.clip(60.0 / scenario.sheep.count**0.5, 1.0, 7.0)
    axes.plot(*state.sheep[world].T, 'o', color=palette.SHEEP, markersize=size)
    axes.plot(*state.dogs[world].T, 'D', color=palette.DOG, markersize=7)
    axes.set_aspect('equal', adjustable='datalim')
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())[..., :3]  # type: ignore[no-untyped-call]
