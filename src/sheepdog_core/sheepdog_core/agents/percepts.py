"""All that an agent knows, for a batch of agents of one kind. SI units."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sheepdog_core.arrays import Floats, Integers, Record, Records, record_type
from sheepdog_core.geometry import cos_sin, rotated, unit
from sheepdog_core.herd import GOAL, SHEEP
from sheepdog_core.kernels import accessor, kernel

RADIO_WORDS = 8
ANONYMOUS = -1  # the number of a neighbour that the observer cannot identify
# The cosine and sine of each feeler's bearing from the way of travel, from right to left.
FEELER_TURNS = ((0.0, -1.0), (0.5**0.5, -(0.5**0.5)), (1.0, 0.0), (0.5**0.5, 0.5**0.5), (0.0, 1.0))
FEELERS = len(FEELER_TURNS)
SECOND_GOAL = 1  # the number of `goal.second`, which is listed before the goal itself

AGENT = record_type(
    number=np.int64,  # 3 for sheep_3
    seed=np.int64,  # with `step`, for sheepdog_core.randomness
    step=np.int64,
    # The pose by odometry, which agrees with the map at step 0 and may drift from it.
    x=float,
    y=float,
    heading=float,
    # The motion of the step before, in the body frame.
    vx=float,
    vy=float,
    turn_rate=float,
    # The ground's rise per metre, in the body frame.
    slope_x=float,
    slope_y=float,
    # From the nearest obstacle that each feeler meets to its tip, as a share of its length.
    feelers=(float, FEELERS),
    stage=np.int64,  # of the task, for a dog: when it changes, the goal is another place
)

# Position and velocity are in the observer's body frame: x ahead, y to the left. The velocity is
# the neighbour's own over the ground, as the neighbour reports it.
NEIGHBOUR = record_type(kind=np.int32, number=np.int32, x=float, y=float, vx=float, vy=float)


class Percepts(NamedTuple):
    """Agent `i` sees `neighbours[offsets[i] : offsets[i + 1]]`: sheep, dogs, then any goals."""

    agents: Records  # AGENT
    offsets: Integers
    neighbours: Records  # NEIGHBOUR
    radio: Floats  # rows of RADIO_WORDS: what the dogs said, for `radio_of`; empty for sheep


@accessor
def seen_by(percepts: Percepts, index: int) -> Records:
    """Return the neighbours that one agent of the batch sees."""
    return percepts.neighbours[percepts.offsets[index] : percepts.offsets[index + 1]]


@accessor
def radio_of(percepts: Percepts, index: int) -> Floats:
    """Return the messages that one dog hears, with a row for each dog of its team.

    A batch has a table for each team, or, unless the radio is perfect, for each dog.
    """
    team = percepts.agents[-1].number + 1
    if len(percepts.agents) == 1:
        return percepts.radio
    is_shared = len(percepts.radio) == len(percepts.agents)
    first = index - percepts.agents[index].number if is_shared else index * team
    return percepts.radio[first : first + team]


@kernel
def sheep_centre(seen: Records) -> tuple[float, float, int]:
    """Return the mean position of the sheep among `seen`, and their number."""
    x = y = 0.0
    count = 0
    for neighbour in seen:
        if neighbour.kind == SHEEP:
            x += neighbour.x
            y += neighbour.y
            count += 1
    return x / max(count, 1), y / max(count, 1), count


@accessor  # or a dog's node would compile it while its robot waits for the first command
def sees_goal(seen: Records) -> bool:
    """Tell whether the goal is among `seen`. If so, it is `goal_in(seen)`."""
    return len(seen) > 0 and bool(seen[-1]['kind'] == GOAL and seen[-1]['number'] != SECOND_GOAL)


@accessor
def goal_in(seen: Records) -> Record:
    return seen[-1]


@accessor
def sees_second_goal(seen: Records) -> bool:
    """Tell whether `goal.second` is among `seen`. If so, it is `second_goal_in(seen)`."""
    return len(seen) > sees_goal(seen) and bool(second_goal_in(seen)['kind'] == GOAL)


@accessor
def second_goal_in(seen: Records) -> Record:
    return seen[-1 - sees_goal(seen)]


@kernel
def to_odometry(agent: Record, x: float, y: float) -> tuple[float, float]:
    """Take a point from an agent's body frame to the frame of its odometry."""
    x, y = rotated(x, y, *cos_sin(agent.heading))
    return agent.x + x, agent.y + y


@kernel
def to_body(agent: Record, x: float, y: float) -> tuple[float, float]:
    """Take a point from the frame of an agent's odometry to its body frame."""
    cos, sin = cos_sin(agent.heading)
    return rotated(x - agent.x, y - agent.y, cos, -sin)


@kernel
def feeler_direction(agent: Record, feeler: int) -> tuple[float, float]:
    """Return a feeler's unit vector in the body frame. They fan out about the way of travel."""
    x, y = way_of_travel(agent)
    return rotated(x, y, *FEELER_TURNS[feeler])


@kernel
def way_of_travel(agent: Record) -> tuple[float, float]:
    x, y = unit(agent.vx, agent.vy)
    return x if x or y else 1.0, y


def part_of(percepts: Percepts, first: int, end: int) -> Percepts:
    """Return the percepts of some agents of a batch, as a batch of their own."""
    agents, offsets, neighbours, radio = percepts
    seen = neighbours[offsets[first] : offsets[end]]
    return Percepts(agents[first:end], offsets[first : end + 1] - offsets[first], seen, radio)


def trimmed(percepts: Percepts) -> Percepts:
    """Return the percepts without the unused room after their last neighbour."""
    agents, offsets, neighbours, radio = percepts
    return Percepts(agents, offsets, neighbours[: offsets[-1]], radio)


def percept_of(percepts: Percepts, index: int) -> Percepts:
    """Return the percept of one agent as its node gets it: a batch of one."""
    return part_of(percepts, index, index + 1)._replace(radio=radio_of(percepts, index))


def joined(parts: Sequence[Percepts]) -> Percepts:
    """Make one batch of several, whose agents follow each other."""
    if len(parts) == 1:
        return parts[0]
    # NumPy copies records field by field, but bytes all at once.
    agents = np.concatenate([part.agents.view(np.uint8) for part in parts]).view(AGENT)
    seen = np.concatenate([part.neighbours.view(np.uint8) for part in parts]).view(NEIGHBOUR)
    counts = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
    return Percepts(agents, np.cumsum(counts), seen, parts[0].radio)


def observers(percepts: Percepts) -> Integers:
    """Return, for each of the neighbours, the index of the agent that sees it."""
    return np.repeat(np.arange(len(percepts.agents)), np.diff(percepts.offsets))


def keeping(percepts: Percepts, kept: NDArray[np.bool_]) -> Percepts:
    """Return the percepts with only the neighbours for which `kept` is true."""
    offsets = np.append(0, np.cumsum(kept))[percepts.offsets]
    return percepts._replace(offsets=offsets, neighbours=percepts.neighbours[kept])


def with_ghosts(percepts: Percepts, seers: ArrayLike, places: ArrayLike) -> Percepts:
    """Add anonymous sheep to the percepts: agent `seers[i]` sees one at `places[i]`."""
    ghosts = np.zeros(np.size(seers), NEIGHBOUR)
    ghosts['number'] = ANONYMOUS
    ghosts['x'], ghosts['y'] = np.reshape(places, (len(ghosts), 2)).T
    seen, owners = np.append(percepts.neighbours, ghosts), np.append(observers(percepts), seers)
    order = np.lexsort((seen['kind'], owners))
    offsets = np.searchsorted(owners[order], np.arange(len(percepts.offsets)))
    return percepts._replace(offsets=offsets, neighbours=seen[order].view(NEIGHBOUR))


def empty_percepts(count: int, dog_count: int = 0) -> Percepts:
    """Make the percepts of agents 0 to `count` - 1, who see nothing."""
    agents = np.zeros(count, AGENT)
    agents['number'] = np.arange(count)
    return Percepts(
        agents,
        np.zeros(count + 1, np.int64),
        np.zeros(0, NEIGHBOUR),
        np.zeros((dog_count, RADIO_WORDS)),
    )
