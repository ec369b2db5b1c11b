"""Solid bodies, which slide along each other and along the arena's edges.

Each near edge leaves a body a half-plane to move in. So does each near body: the two share the gap
between them by how fast each is closing it. The body takes the point nearest to its wanted stride
in all those half-planes. That region is convex and holds the place where it stands, so no overlap
or tunnelling can arise, nothing is pushed, and no body waits for another's result.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from occlusion_sim.cell_grid import CellGrid, Places, empty_grid, fill_grid, find_near, make_places
from sheepdog_core.arena import arena_of
from sheepdog_core.arena.collisions import TOUCH
from sheepdog_core.arena.edges import Edges, index_edges, sides_near, towards_side
from sheepdog_core.arrays import Floats, Integers, Records
from sheepdog_core.geometry import length
from sheepdog_core.herd import Herds
from sheepdog_core.kernels import accessor, kernel, lean_kernel
from sheepdog_core.kernels.calls import Call, Stage
from sheepdog_core.scenario import Scenario
from sheepdog_core.threads import in_batches

# A move is cut into strides of at most one radius. A body that would need more is held back.
MOST_STRIDES = 256
_ROUNDING = 1e-12
_SMALLEST_BATCH = 1000


class Solids:
    """Moves bodies that something can stop."""

    def __init__(self, scenario: Scenario) -> None:
        arena = arena_of(scenario)
        self._radius, self._contact = scenario.radius, scenario.contact
        self._edges = index_edges(
            2.0 * scenario.radius, arena.boundary, arena.solids, is_small=True
        )

    def stage(self, herds: Herds, duration: float) -> Stage:
        """It moves at the bodies' velocities, leaves the true ones there, and counts touches."""
        bodies, worlds, _ = herds
        if bodies.shape[1] < 2 * _SMALLEST_BATCH:
            count, edges = bodies.shape[1], self._edges
            # None, and not False, so that Numba leaves out what is not needed.
            solids = edges, self._radius, self._contact or None
            room = _make_space(count, count, edges), np.zeros((3, count, 2))
            return Call(_move_worlds, bodies, worlds, duration, *solids, *room)

        def move() -> None:
            worlds['collisions'] += [self._move_in_threads(herd, duration) for herd in bodies]

        return move

    def _move_in_threads(self, bodies: Records, duration: float) -> int:
        radius = self._radius
        wanted, taken, travelled = (np.zeros((len(bodies), 2)) for _ in range(3))
        strides, longest = _cut_into_strides(bodies, duration, radius, wanted)
        reach, touches = _reach(radius, longest), 0
        for stride in range(strides):
            if grid := empty_grid(len(bodies), reach) if self._contact else None:
                fill_grid(grid, bodies)
            slide = functools.partial(
                _slide, bodies, wanted, grid, self._edges, radius, reach, taken
            )
            closing = in_batches(slide, 0, len(bodies), _SMALLEST_BATCH)
            touches += sum(_count_touches(bodies, taken, pairs, radius) for pairs in closing)
            _advance(bodies, taken, travelled, duration if stride == strides - 1 else 0.0)
        return touches


class Space(NamedTuple):
    """Working space for sliding some bodies."""

    limits: Floats
    near: Places
    pairs: Integers


@accessor
def _make_space(bodies: int, sliding: int, edges: Edges | None) -> Space:
    most_limits = bodies
    if edges is not None:
        most_limits += edges.sides.shape[1]
    # No more than 26 discs fit within reach of one, unless they started on top of each other.
    pairs = np.empty((26 * sliding, 2), np.int64)
    return Space(np.empty((most_limits, 3)), make_places(bodies), pairs)


@kernel
def _move_worlds(
    herds: Records,
    worlds: Records,
    duration: float,
    edges: Edges | None,
    radius: float,
    contact: bool | None,
    space: Space,
    strides: Floats,
) -> None:
    for index, world in enumerate(worlds):
        world.collisions += _move(herds[index], duration, edges, radius, contact, space, strides)


@kernel
def _move(
    bodies: Records,
    duration: float,
    edges: Edges | None,
    radius: float,
    contact: bool | None,
    space: Space,
    strides: Floats,
) -> int:
    """Move one herd on one thread, and return the new touches."""
    wanted, taken, travelled = strides[0], strides[1], strides[2]
    for index in range(len(bodies)):
        travelled[index, 0] = travelled[index, 1] = 0.0
    count, longest = _cut_into_strides(bodies, duration, radius, wanted)
    reach, touches, end = _reach(radius, longest), 0, len(bodies)
    for stride in range(count):
        if contact is not None:
            grid = empty_grid(len(bodies), reach)
            fill_grid(grid, bodies)
            pairs = _slide_in(space, bodies, wanted, grid, edges, radius, reach, taken, 0, end)
            touches += _count_touches(bodies, taken, space.pairs[:pairs], radius)
        else:
            _slide_in(space, bodies, wanted, None, edges, radius, reach, taken, 0, end)
        _advance(bodies, taken, travelled, duration if stride == count - 1 else 0.0)
    return touches


@kernel
def _reach(radius: float, longest_stride: float) -> float:
    return (2.0 + TOUCH) * radius + 2.0 * longest_stride


@lean_kernel
def _cut_into_strides(
    bodies: Records, duration: float, radius: float, wanted: Floats
) -> tuple[int, float]:
    """Fill in the stride that each body wants. Return the number of strides, and the longest."""
    square = 0.0
    for body in bodies:
        square = max(square, body.vx * body.vx + body.vy * body.vy)
    farthest = math.sqrt(square) * duration
    strides = math.ceil(min(farthest / radius, MOST_STRIDES))
    for index in range(len(bodies) if strides else 0):
        body, time = bodies[index], duration / strides
        if farthest > MOST_STRIDES * radius:
            time = min(time, radius / math.hypot(body.vx, body.vy))
        wanted[index, 0], wanted[index, 1] = body.vx * time, body.vy * time
    return strides, min(farthest / max(strides, 1), radius)


@lean_kernel
def _nearest_allowed(x: float, y: float, limits: Floats, count: int) -> tuple[float, float]:
    """Project a stride on to the half-planes n · p ≤ room, given as rows of (n_x, n_y, room)."""
    best_x, best_y, slack = x, y, _ROUNDING * length(x, y)
    for new in range(count):
        normal_x, normal_y, room = limits[new, 0], limits[new, 1], limits[new, 2]
        if best_x * normal_x + best_y * normal_y <= room + slack:
            continue
        # The best point now lies on this line, between the earlier ones.
        lowest, highest = -math.inf, math.inf
        for old in range(new):
            rate = limits[old, 1] * normal_x - limits[old, 0] * normal_y
            left = limits[old, 2] - room * (limits[old, 0] * normal_x + limits[old, 1] * normal_y)
            if rate > 0.0:
                highest = min(highest, (left + slack) / rate)
            elif rate < 0.0:
                lowest = max(lowest, (left + slack) / rate)
        if lowest > highest:
            return 0.0, 0.0
        along = min(max(y * normal_x - x * normal_y, lowest), highest)
        best_x, best_y = room * normal_x - along * normal_y, room * normal_y + along * normal_x
    return best_x, best_y


@kernel
def _share_of_gap(gap: float, own: float, other: float) -> float:
    """Split a gap between two bodies that want to close it by these amounts."""
    closing = own + other
    return own + (gap - closing) / 2.0 if closing <= gap else gap * own / closing


@kernel
def _slide(
    bodies: Records,
    wanted: Floats,
    grid: CellGrid | None,
    edges: Edges | None,
    radius: float,
    reach: float,
    taken: Floats,
    first: int,
    end: int,
) -> Integers:
    """Fill in the strides `taken`, and return the pairs of bodies that may come to touch."""
    space = _make_space(len(bodies), end - first, edges)
    count = _slide_in(space, bodies, wanted, grid, edges, radius, reach, taken, first, end)
    return space.pairs[:count]


@lean_kernel
def _slide_in(
    space: Space,
    bodies: Records,
    wanted: Floats,
    grid: CellGrid | None,
    edges: Edges | None,
    radius: float,
    reach: float,
    taken: Floats,
    first: int,
    end: int,
) -> int:
    (limits, near, pairs), pair_count = space, 0
    for index in range(first, end):
        own, x, y = bodies[index], wanted[index, 0], wanted[index, 1]
        stride, count = length(x, y), 0
        if grid is not None:
            for found in range(find_near(grid, index, own.x, own.y, reach, near)):
                other, to_x, to_y = near.body[found], near.x[found], near.y[found]
                distance = length(to_x, to_y)
                if distance == 0.0:
                    continue
                gap = max(distance - 2.0 * radius, 0.0)
                if other > index and gap > TOUCH * radius and pair_count < len(pairs):
                    pairs[pair_count, 0], pairs[pair_count, 1] = index, other
                    pair_count += 1
                to_x, to_y = to_x / distance, to_y / distance
                oncoming = max(-(wanted[other, 0] * to_x + wanted[other, 1] * to_y), 0.0)
                room = _share_of_gap(gap, max(x * to_x + y * to_y, 0.0), oncoming)
                limits[count, 0], limits[count, 1], limits[count, 2] = to_x, to_y, room
                count += room < stride
        if edges is not None:
            first_side, end_side = sides_near(edges, own.x, own.y)
            for side in range(first_side, end_side):
                to_x, to_y = towards_side(edges.sides, side, own.x, own.y)
                distance = length(to_x, to_y)
                if 0.0 < distance < radius + stride:
                    limits[count, 0], limits[count, 1] = to_x / distance, to_y / distance
                    limits[count, 2] = max(distance - radius, 0.0)
                    count += 1
        taken[index, 0], taken[index, 1] = _nearest_allowed(x, y, limits, count)
    return pair_count


@lean_kernel
def _count_touches(bodies: Records, taken: Floats, pairs: Integers, radius: float) -> int:
    touches = 0
    for pair in range(len(pairs)):
        one, other = pairs[pair, 0], pairs[pair, 1]
        x = (bodies[other].x + taken[other, 0]) - (bodies[one].x + taken[one, 0])
        y = (bodies[other].y + taken[other, 1]) - (bodies[one].y + taken[one, 1])
        touches += length(x, y) - 2.0 * radius <= TOUCH * radius
    return touches


@lean_kernel
def _advance(bodies: Records, taken: Floats, travelled: Floats, elapsed: float) -> None:
    """Take one stride. After the last, `elapsed` is the time that they all took."""
    for index in range(len(bodies)):
        body = bodies[index]
        body.x += taken[index, 0]
        body.y += taken[index, 1]
        travelled[index, 0] += taken[index, 0]
        travelled[index, 1] += taken[index, 1]
        if elapsed > 0.0:
            body.vx, body.vy = travelled[index, 0] / elapsed, travelled[index, 1] / elapsed
