"""Who is inside a goal, or on its edge. A place that is NaN is outside."""

import math

import numpy as np

from sheepdog_core.arrays import Flags, Floats, Integers, Records
from sheepdog_core.geometry import length
from sheepdog_core.kernels import accessor, lean_kernel
from sheepdog_core.scenario import Scenario


def corners_of(scenario: Scenario) -> Floats:
    """Return the corners of `goal.area`, in order, or none."""
    corners = np.array(scenario.goal.area or (), float).reshape(-1, 2)
    if len(corners) != 2:
        return corners
    return np.column_stack([corners[[0, 1, 1, 0], 0], corners[[0, 0, 1, 1], 1]])


@accessor
def needed_of(share: float, count: int) -> int:
    """Round a share of a count up, but do not let 0.07 × 100 = 7.000000000000001 become 8."""
    return min(max(math.ceil(share * count - 5e-9), 1), count)


@accessor
def split_counts(second_share: float, share: float, count: int) -> tuple[int, int]:
    """Return how many sheep the first goal needs, and the second."""
    second = needed_of(second_share, count)
    return needed_of(share, count - second), needed_of(share, second)


@lean_kernel
def is_in_polygon(corners: Floats, x: float, y: float) -> bool:
    """Count the sides that a ray to the east crosses."""
    inside = False
    for side in range(len(corners)):
        x0, y0 = corners[side - 1, 0] - x, corners[side - 1, 1] - y
        x1, y1 = corners[side, 0] - x, corners[side, 1] - y
        turn = x0 * y1 - x1 * y0
        if turn == 0.0 and x0 * x1 + y0 * y1 <= 0.0:
            return True
        if (y0 > 0.0) != (y1 > 0.0) and turn * (y1 - y0) > 0.0:
            inside = not inside
    return inside


@accessor
def area_at(corners: Floats, goal: Floats) -> Floats:
    """The area counts only while the goal stands in it."""
    return corners if is_in_polygon(corners, goal[0], goal[1]) else corners[:0]


@lean_kernel
def is_inside(x: float, y: float, goal: Floats, radius: float, area: Floats) -> bool:
    if len(area):
        return is_in_polygon(area, x, y)
    return length(x - goal[0], y - goal[1]) <= radius


@lean_kernel
def sheep_inside(sheep: Records, goal: Floats, radius: float, area: Floats) -> int:
    count = 0
    for body in sheep:
        count += is_inside(body.x, body.y, goal, radius, area)
    return count


@lean_kernel
def has_reached(sheep: Records, goal: Floats, radius: float, corners: Floats, share: float) -> bool:
    """Tell whether a share of the sheep is inside the goal, or their centre if `share` is NaN."""
    area = corners[: len(corners) * is_in_polygon(corners, goal[0], goal[1])]  # as `area_at`
    if not math.isnan(share):
        return sheep_inside(sheep, goal, radius, area) >= needed_of(share, len(sheep))
    x = y = known = 0.0
    for body in sheep:
        if not math.isnan(body.x):
            x, y, known = x + body.x, y + body.y, known + 1.0
    return known > 0.0 and is_inside(x / known, y / known, goal, radius, area)


def inside_each(points: Floats, goals: Floats, radius: float, corners: Floats) -> Flags:
    """Tell which of (frames, points, 2) are inside each frame's goal."""
    inside = np.empty(points.shape[:2], np.bool_)
    _mark_inside(points, goals, radius, corners, inside)
    return inside


def count_inside(inside: Flags) -> Integers:
    """Count the flags of each frame. NumPy takes long to sum many short rows."""
    counts = np.zeros(len(inside), np.int64)
    _count(inside, counts)
    return counts


@lean_kernel
def _count(inside: Flags, counts: Integers) -> None:
    for frame in range(len(inside)):
        for body in range(inside.shape[1]):
            counts[frame] += inside[frame, body]


@lean_kernel
def _mark_inside(
    points: Floats, goals: Floats, radius: float, corners: Floats, inside: Flags
) -> None:
    for frame in range(len(points)):
        goal = goals[frame]
        area = corners[: len(corners) * is_in_polygon(corners, goal[0], goal[1])]  # as `area_at`
        for body in range(points.shape[1]):
            x, y = points[frame, body, 0], points[frame, body, 1]
            inside[frame, body] = is_inside(x, y, goal, radius, area)
