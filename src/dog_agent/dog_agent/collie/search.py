"""Where to look for the goal, and for sheep that nobody has seen.

A grid holds the step at which some dog last saw each cell. The team sweeps the ground round the
goal, as far out as it has met sheep and somewhat farther. Each sweep waits twice as long as the
one before, so a team that finds nothing more spends ever less of its time on searching.
"""

import math
from typing import TypeAlias

import numpy as np

from dog_agent.beliefs.roadmap import is_open
from dog_agent.beliefs.senses import UNKNOWN
from dog_agent.collie.radio import PEER_SHEEP, PEER_X, PEER_Y
from dog_agent.collie.tracks import can_see, is_behind_body
from sheepdog_core.arrays import Floats, Record, Records, record_type
from sheepdog_core.geometry import clipped, length
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.settings import Point

Span: TypeAlias = tuple[int, int]  # the first, and one past the last

_ACROSS = 40
_CELLS = _ACROSS**2
SEARCH = record_type(
    x=float,  # the middle of the grid
    y=float,
    cell=float,
    frontier=float,  # how far from the goal it has met sheep or dogs
    aim=np.int64,  # the cell that it is going to see, or -1
    looked=(np.int64, _CELLS),  # the step plus 1, or 0 for never
)

_LOOK_EVERY, _PLAN_EVERY = 4, 16  # steps
_FIRST_WAIT = 200  # steps before it looks at a cell again
_UNREACHABLE = 2**62


@lean_kernel
def lay_grid(search: Record, x: float, y: float, rules: Record) -> None:
    """Cover the arena, or else the ground round (x, y)."""
    west, south, east, north = rules.bounds[0], rules.bounds[1], rules.bounds[2], rules.bounds[3]
    if math.isnan(west):
        search.x, search.y, search.cell = x, y, min(rules.clear_sight, rules.span)
    else:
        search.x, search.y = (west + east) / 2.0, (south + north) / 2.0
        search.cell = max(east - west, north - south) / _ACROSS
    search.aim, search.frontier = -1, 0.0
    for cell in range(_CELLS):
        search.looked[cell] = 0


@lean_kernel
def place_of(search: Record, cell: int) -> Point:
    column, row = cell % _ACROSS - (_ACROSS - 1) / 2.0, cell // _ACROSS - (_ACROSS - 1) / 2.0
    return search.x + search.cell * column, search.y + search.cell * row


@lean_kernel
def give_up(search: Record) -> None:
    search.looked[search.aim], search.aim = _UNREACHABLE, -1


@lean_kernel
def note_view(
    dog: Record, own: Record, seen: Records, peers: Floats, screens: Floats, rules: Record
) -> None:
    """Mark the cells that this dog and the others see. Bodies may hide a goal that it seeks."""
    search, half = dog.search, dog.search.cell / 2.0
    if own.step % _LOOK_EVERY == 0 or rules.half_view < math.pi:
        columns, rows = _square_round(search, own.x, own.y, max(rules.clear_sight, half))
        for row in range(rows[0], rows[1]):
            for cell in range(row * _ACROSS + columns[0], row * _ACROSS + columns[1]):
                if search.looked[cell] > max(own.step - _PLAN_EVERY, 0):
                    continue
                x, y = place_of(search, cell)
                sees = can_see(own, x, y, screens, rules)
                sees = sees and (dog.goal.known or not is_behind_body(own, x, y, seen, rules))
                if sees or length(x - own.x, y - own.y) < half:
                    search.looked[cell] = own.step + 1
    if rules.shares and dog.goal.known:
        for peer in range(own.step % _PLAN_EVERY, len(peers), _PLAN_EVERY):
            if not math.isnan(peers[peer, PEER_SHEEP]):
                place = peers[peer, PEER_X], peers[peer, PEER_Y]
                _note_peer_view(search, place, own.step, screens, rules)


@lean_kernel
def _note_peer_view(search: Record, peer: Point, step: int, screens: Floats, rules: Record) -> None:
    columns, rows = _square_round(search, peer[0], peer[1], rules.clear_sight)
    for row in range(rows[0], rows[1]):
        for cell in range(row * _ACROSS + columns[0], row * _ACROSS + columns[1]):
            x, y = place_of(search, cell)
            is_due = search.looked[cell] <= max(step - _FIRST_WAIT // 2, 0)
            is_near = is_due and length(x - peer[0], y - peer[1]) < rules.clear_sight
            if is_near and is_open(screens, peer[0], peer[1], x, y):
                search.looked[cell] = step + 1


@lean_kernel
def _square_round(search: Record, x: float, y: float, reach: float) -> tuple[Span, Span]:
    """Return the columns and rows of the cells within `reach` of a point."""
    reach /= search.cell
    return _span((x - search.x) / search.cell, reach), _span((y - search.y) / search.cell, reach)


@lean_kernel
def _span(middle: float, reach: float) -> Span:
    half = _ACROSS / 2.0
    first, end = clipped(middle - reach, half), clipped(middle + reach + 1.0, half)
    return int(first + half), int(end + half)


@lean_kernel
def widen(search: Record, herd: Record, own: Record, peers: Floats, centre: Point) -> None:
    """Move the frontier out to every sheep, and to where the dogs started."""
    for track in herd.tracks[: herd.used]:
        if track.status != UNKNOWN:
            search.frontier = max(search.frontier, length(track.x - centre[0], track.y - centre[1]))
    if own.step == 1:
        search.frontier = max(search.frontier, length(own.x - centre[0], own.y - centre[1]))
        for peer in range(len(peers)):
            distance = length(peers[peer, PEER_X] - centre[0], peers[peer, PEER_Y] - centre[1])
            search.frontier = max(search.frontier, distance)


@lean_kernel
def choose_cell(
    search: Record, own: Record, peers: Floats, centre: Point, is_lost: bool, rules: Record
) -> None:
    """Aim at the nearest cell that is due, and that no idle dog is nearer to.

    A dog that `is_lost` lacks the goal or the herd, and searches without a frontier or a rest.
    """
    due = max(min(own.step // 2, own.step - _FIRST_WAIT), 0)
    has_seen_aim = search.aim >= 0 and search.looked[search.aim] > due
    if not has_seen_aim and own.step % _PLAN_EVERY:
        return
    radius = 1.2 * search.frontier + search.cell + 0.5 * rules.stride * math.sqrt(own.step)
    west, south, east, north = rules.bounds[0], rules.bounds[1], rules.bounds[2], rules.bounds[3]
    best, search.aim = math.inf, -1
    for cell in range(_CELLS):
        x, y = place_of(search, cell)
        if search.looked[cell] > due or x < west or x > east or y < south or y > north:
            continue
        from_centre = length(x - centre[0], y - centre[1])
        if from_centre > radius and not is_lost:
            continue
        distance = length(x - own.x, y - own.y)
        cost = distance + from_centre * is_lost + search.looked[cell] * rules.stride * is_lost
        for peer in range(len(peers) if cost < best else 0):
            if peers[peer, PEER_SHEEP] < 0.0:
                rival = length(x - peers[peer, PEER_X], y - peers[peer, PEER_Y])
                cost += 2.0 * max(distance - rival, 0.0)
        if cost < best:
            best, search.aim = cost, cell
