"""What agents sense of the arena: its blind zones, its slope, and what their feelers meet."""

import functools

import numpy as np

from occlusion_sim.sensing.horizon import Relief, hills_of, is_gentle, over_hills
from occlusion_sim.sensing.shadows import View, padded
from sheepdog_core.agents.percepts import FEELER_TURNS, FEELERS, way_of_travel
from sheepdog_core.arena import ArenaMap, arena_of
from sheepdog_core.arena.edges import Edges, clear_share, crosses, index_edges, is_clear, sides_near
from sheepdog_core.arena.height_map import HeightMap, height_at, slope_at
from sheepdog_core.arrays import Record, Records
from sheepdog_core.geometry import cos_sin, rotated
from sheepdog_core.herd import SHEEP
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.scenario import Scenario


def occluders_of(scenario: Scenario, kind: int = SHEEP) -> tuple[Edges | None, Relief | None]:
    """Return the `walls` and the `hills` that can hide things from agents of one kind."""
    if scenario.arena.is_open or not scenario.perception.occlusion:
        return None, None
    eye = scenario.arena.ground.eye_height
    return _occluders(arena_of(scenario), scenario.perception.range_of(kind), eye)


def felt_in(scenario: Scenario) -> tuple[Edges | None, HeightMap | None]:
    """Return the `edges` and the `ground` that agents feel."""
    arena, reach = arena_of(scenario), scenario.perception.feeler_length
    return index_edges(reach, arena.boundary, arena.solids), arena.ground


@functools.lru_cache(maxsize=4)
def _occluders(arena: ArenaMap, reach: float, eye: float) -> tuple[Edges | None, Relief | None]:
    hills = hills_of(arena.ground, reach, eye) if arena.ground else None
    return index_edges(reach, arena.obstacles), hills


@lean_kernel
def in_sight(
    walls: Edges | None, hills: Relief | None, own: Record, x: float, y: float, eye: float
) -> bool:
    """Tell whether the line to a point at the offset (x, y) is clear of obstacles and hills."""
    clear = True
    if walls is not None:
        clear &= is_clear(walls.sides, sides_near(walls, own.x, own.y), own.x, own.y, x, y)
    if hills is not None:
        heights, west, south, dx, dy = hills.ground
        column, row = (own.x - west) / dx, (own.y - south) / dy
        near = height_at(heights, column, row)
        clear &= over_hills(heights, column, row, near, x / dx, y / dy, eye)
    return clear


@lean_kernel
def may_be_blocked(walls: Edges | None, hills: Relief | None, own: Record) -> bool:
    """Tell whether an obstacle or a steep hill is in range of a body."""
    may_be = False
    if walls is not None:
        first, end = sides_near(walls, own.x, own.y)
        may_be |= first < end
    if hills is not None:
        _, west, south, dx, dy = hills.ground
        may_be |= not is_gentle(hills.gentle, (own.x - west) / dx, (own.y - south) / dy)
    return may_be


@lean_kernel
def hide_blocked(
    walls: Edges | None,
    hills: Relief | None,
    own: Record,
    view: View,
    count: int,
    eye: float,
) -> None:
    """Clear `visible` for those of the first `count` offsets that are not `in_sight`."""
    xs, ys, visible = view.x, view.y, view.visible
    if walls is not None:
        sides, (first, end) = walls.sides, sides_near(walls, own.x, own.y)
        for side in range(first, end):
            x, y = sides[0, side] - own.x, sides[1, side] - own.y
            run_x, run_y = sides[2, side], sides[3, side]
            for disc in range(padded(count)):
                visible[disc] &= np.uint32(not crosses(x, y, run_x, run_y, xs[disc], ys[disc]))
    if hills is not None:
        heights, west, south, dx, dy = hills.ground
        column, row = (own.x - west) / dx, (own.y - south) / dy
        near = height_at(heights, column, row)
        for disc in range(0 if is_gentle(hills.gentle, column, row) else count):
            if visible[disc]:
                columns, rows = xs[disc] / dx, ys[disc] / dy
                visible[disc] = over_hills(heights, column, row, near, columns, rows, eye)


@lean_kernel
def feel(
    bodies: Records, edges: Edges | None, ground: HeightMap | None, reach: float, agents: Records
) -> None:
    """Fill in the slope and the feelers of `agents`, whose motion has been sensed."""
    for index in range(len(bodies)):
        body, agent = bodies[index], agents[index]
        cos, sin = cos_sin(body.heading)
        if ground is not None:
            slope_x, slope_y = slope_at(ground, body.x, body.y)
            agent.slope_x, agent.slope_y = rotated(slope_x, slope_y, cos, -sin)
        if edges is not None:
            near = sides_near(edges, body.x, body.y) if reach > 0.0 else (0, 0)
            for feeler in range(FEELERS):
                agent.feelers[feeler] = 0.0
            if near[0] < near[1]:
                ahead_x, ahead_y = way_of_travel(agent)
                for feeler in range(FEELERS):
                    x, y = rotated(ahead_x, ahead_y, *FEELER_TURNS[feeler])
                    x, y = rotated(x * reach, y * reach, cos, sin)
                    clear = clear_share(edges.sides, near, body.x, body.y, x, y)
                    agent.feelers[feeler] = 1.0 - clear
