"""Ideal sight: exact positions of whatever is in range and not hidden."""

import numpy as np

from occlusion_sim.cell_grid import CellGrid, Places, add_near, find_near
from occlusion_sim.sensing.horizon import Relief
from occlusion_sim.sensing.shadows import View, exposed_share, scan
from occlusion_sim.sensing.surroundings import hide_blocked, in_sight, may_be_blocked
from occlusion_sim.sensing.visibility import check_discs
from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.agents.percepts import SECOND_GOAL, to_body
from sheepdog_core.arena.edges import Edges
from sheepdog_core.arrays import Integers, Record, Records
from sheepdog_core.geometry import cos_sin, rotated
from sheepdog_core.herd import DOG, GOAL, SHEEP
from sheepdog_core.kernels import kernel, lean_kernel
from sheepdog_core.kernels.lanes import (
    LANES,
    count_of,
    load,
    numbered,
    pack,
    repeated,
    store,
    where,
)
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import Point

# Comparisons of a sort that take as long as looking at one body.
_SORT_SPEED = 16


def optics_of(scenario: Scenario, kind: int = SHEEP) -> Record:
    """Pack what the kernels of sensing need to know of one kind of observer."""
    senses, second = scenario.perception, scenario.goal.second
    return as_record(
        sheep_count=scenario.sheep.count,
        first_seen=0,  # the index of the first body that matters
        radius=scenario.radius,
        goal_radius=0.0 if senses.goal_as_point else scenario.radius,
        range=senses.range_of(kind),
        occlusion=senses.occlusion,
        eye_height=scenario.arena.ground.eye_height,
        goal_always_seen=senses.goal_always_seen,
        goals=2 if second else 1,
        second_goal=second.position if second else (0.0, 0.0),
        feeler_length=senses.feeler_length,
        drift=senses.odometry_drift,
    )


@lean_kernel
def look_around(view: View, bodies: Records, observer: int, optics: Record) -> None:
    """Trace an observer's skyline, for `lamp_as_seen`."""
    if optics.occlusion:
        count = _gather(bodies, observer, optics, Places(view.x, view.y, view.body))
        scan(view, count, optics.radius)


@lean_kernel
def _gather(bodies: Records, observer: int, optics: Record, near: Places) -> int:
    """List the others that are in range, and return their number."""
    (xs, ys, indices), count, reach = near, 0, optics.range
    own_x, own_y = bodies[observer].x, bodies[observer].y
    for index in range(optics.first_seen, len(bodies)):
        other = bodies[np.uint64(index)]
        x, y = other.x - own_x, other.y - own_y
        slot = np.uint64(count)  # unsigned, so that Numba does not allow for a negative index
        xs[slot], ys[slot], indices[slot] = x, y, index
        count += (index != observer) & (x * x + y * y <= reach * reach)
    return count


@lean_kernel
def _find_all(
    bodies: Records,
    observer: int,
    optics: Record,
    places: Places | None,
    is_listed: bool,
    near: Places,
) -> int:
    """Do as `_gather`, but in lanes if that pays. Those read the `places` of all the bodies."""
    if places is not None:
        xs, ys, indices = places
        own, first, end = bodies[observer], optics.first_seen, len(bodies)
        if end - first > LANES:
            for index in range(0 if is_listed else end):
                xs[index], ys[index], indices[index] = bodies[index].x, bodies[index].y, index
            return add_near(places, first, end, observer, own.x, own.y, optics.range, near, 0)
    return _gather(bodies, observer, optics, near)


@lean_kernel
def _sort(view: View, count: int) -> None:
    """Sort a few bodies by counting those below each: no branch to mispredict."""
    bodies, keys, ranks = view.body, view.start, view.span
    for block in range(0, count, LANES):
        own, rank = load(bodies, block), repeated(0)
        for other in range(count):
            rank = where(repeated(bodies[other]) < own, rank + repeated(1), rank)
        store(keys, block, own)
        store(ranks, block, rank)
    for slot in range(count):
        bodies[ranks[slot]] = keys[slot]


@lean_kernel
def _keep_visible(view: View, count: int, with_offsets: bool) -> int:
    (xs, ys, bodies, _, _, _, visible, _, _), kept = view, 0
    for block in range(0, count, LANES):
        shows = (repeated(0) < load(visible, block)) & (numbered(block) < repeated(count))
        pack(bodies, kept, load(bodies, block), shows)
        if with_offsets:
            pack(xs, kept, load(xs, block), shows)
            pack(ys, kept, load(ys, block), shows)
            store(visible, kept, repeated(1))
        kept += count_of(shows)
    return kept


@kernel
def lamp_as_seen(
    view: View, own: Record, lamp: Point, optics: Record, walls: Edges | None, hills: Relief | None
) -> tuple[float, float, float]:
    """After `look_around`, return a lamp's place in the body frame, and the share that shows."""
    x, y = lamp[0] - own.x, lamp[1] - own.y
    clear = in_sight(walls, hills, own, x, y, optics.eye_height)
    share = _share(view, x, y, optics.radius, optics) if clear else 0.0
    x, y = to_body(own, lamp[0], lamp[1])
    return x, y, share


@lean_kernel
def _share(view: View, x: float, y: float, radius: float, optics: Record) -> float:
    if x * x + y * y > optics.range * optics.range:
        return 0.0
    return exposed_share(view, x, y, radius) if optics.occlusion else 1.0


@kernel
def identify(neighbour: Record, index: int, sheep_count: int) -> None:
    """Give a neighbour the kind and number of the body with this index."""
    neighbour.kind = SHEEP if index < sheep_count else DOG
    neighbour.number = index if index < sheep_count else index - sheep_count


@lean_kernel
def see(  # noqa: PLR0913, PLR0917
    view: View,
    places: Places | None,
    bodies: Records,
    first: int,
    goal: tuple[float, float],
    optics: Record,
    grid: CellGrid | None,
    walls: Edges | None,
    hills: Relief | None,
    offsets: Integers,
    neighbours: Records,
) -> int:
    """List what the observers from index `first` on see, in `neighbours` from `offsets[0]` on.

    Return where that list ends, or -1 if it does not fit. The first two are working space,
    and `places` only for a crowd.
    A body is seen if part of it shows past the nearer ones, and the line to its centre is clear.
    """
    near, total, is_listed = Places(view.x, view.y, view.body), int(offsets[0]), False
    for observer in range(first, first + len(offsets) - 1):
        own, is_dog, count, in_order = bodies[observer], observer >= optics.sheep_count, 0, True
        if grid is not None:  # noqa: SIM102  # Numba drops only a lone test for None
            # The grid is laid out for the sheep's range. A dog may see much farther.
            if not is_dog:
                count = find_near(grid, observer, own.x, own.y, optics.range, near)
                # Looking at everybody is faster than sorting a crowd.
                in_order = not optics.occlusion and count * count > _SORT_SPEED * len(bodies)
        if in_order:
            count, is_listed = _find_all(bodies, observer, optics, places, is_listed, near), True
        if optics.occlusion:
            check_discs(view, count, optics.radius, is_dog, places)
            if (walls is not None or hills is not None) and may_be_blocked(walls, hills, own):
                count = _keep_visible(view, count, True)
                hide_blocked(walls, hills, own, view, count, optics.eye_height)
            count = _keep_visible(view, count, False)
        if total + count + optics.goals > len(neighbours):
            return -1
        if grid is not None:
            _sort(view, 0 if in_order else count)
        cos, sin = cos_sin(own.heading)
        sin, own_x, own_y, sheep_count = -sin, own.x, own.y, optics.sheep_count
        for disc in range(count):
            other, neighbour = bodies[near.body[disc]], neighbours[np.uint64(total)]
            x, y, vx, vy = other.x - own_x, other.y - own_y, other.vx, other.vy
            identify(neighbour, near.body[disc], sheep_count)
            neighbour.x, neighbour.y = rotated(x, y, cos, sin)
            neighbour.vx, neighbour.vy = rotated(vx, vy, cos, sin)
            total += 1
        for number in range(optics.goals - 1 if is_dog else -1, -1, -1):
            x, y = (optics.second_goal[0], optics.second_goal[1]) if number == SECOND_GOAL else goal
            x, y = x - own.x, y - own.y
            if optics.goal_always_seen or (
                _share(view, x, y, optics.goal_radius, optics) > 0.0
                and in_sight(walls, hills, own, x, y, optics.eye_height)
            ):
                neighbour = neighbours[total]
                neighbour.kind, neighbour.number = GOAL, number
                neighbour.vx = neighbour.vy = 0.0
                neighbour.x, neighbour.y = rotated(x, y, cos, sin)
                total += 1
        offsets[observer - first + 1] = total
    return total
