"""Random numbers as a pure function of (seed, purpose, agent, step, draw).

Nothing is stateful, so a number is the same whichever process, thread or batch asks for it.
"""

import math
import zlib

import numpy as np

from sheepdog_core.arrays import Floats, Records
from sheepdog_core.kernels import kernel

# The constants of SplitMix64 (Steele, Lea and Flood, 2014).
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_FACTOR = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_FACTOR = np.uint64(0x94D049BB133111EB)
_SECTORS = 32


def purpose(name: str) -> int:
    """Name a stream of numbers that is independent of all others. Keep it in a constant."""
    return zlib.crc32(name.encode())


@kernel
def _mix(state: np.uint64, word: int) -> np.uint64:
    mixed = state + np.uint64(word) + _INCREMENT
    mixed = (mixed ^ (mixed >> np.uint64(30))) * _FIRST_FACTOR
    mixed = (mixed ^ (mixed >> np.uint64(27))) * _SECOND_FACTOR
    return mixed ^ (mixed >> np.uint64(31))


@kernel
def uniform(seed: int, stream: int, agent: int, step: int, draw: int) -> float:
    """Draw from [0, 1). `stream` comes from `purpose`."""
    state = _mix(_mix(np.uint64(0), seed), stream)
    state = _mix(_mix(_mix(state, agent), step), draw)
    return float(state >> np.uint64(11)) * 2.0**-53


@kernel
def normal(seed: int, stream: int, agent: int, step: int, draw: int) -> float:
    """Draw from the standard normal distribution (Box-Muller; uses two uniform draws)."""
    radius = _radius(uniform(seed, stream, agent, step, 2 * draw))
    return radius * math.cos(math.tau * uniform(seed, stream, agent, step, 2 * draw + 1))


@kernel
def _radius(chance: float) -> float:
    return math.sqrt(-2.0 * math.log(1.0 - chance))


@kernel
def normal_pairs(agents: Records, stream: int) -> Floats:
    """Make the draws 0 and 1 of `normal` for each of a percept's agents, twice as fast.

    The cosine has branches, which are predictable only if like angles follow each other.
    """
    count = 2 * len(agents)
    values, turns = np.empty(count), np.empty(count)
    for index in range(len(agents)):
        seed, number, step = agents[index].seed, agents[index].number, agents[index].step
        for draw in range(2):
            values[2 * index + draw] = uniform(seed, stream, number, step, 2 * draw)
            turns[2 * index + draw] = uniform(seed, stream, number, step, 2 * draw + 1)
    earlier, latest = np.empty(count, np.int64), np.full(_SECTORS, -1)  # a list for each sector
    for place in range(count):
        sector = np.uint64(turns[place] * _SECTORS)
        earlier[place], latest[sector] = latest[sector], place
        values[place] = _radius(values[place])
    for place in latest:
        while place >= 0:
            values[place] *= math.cos(math.tau * turns[place])
            place = earlier[place]  # noqa: PLW2901
    return values.reshape(-1, 2)


@kernel
def direction(seed: int, stream: int, agent: int, step: int, draw: int) -> tuple[float, float]:
    """Draw a unit vector."""
    angle = math.tau * uniform(seed, stream, agent, step, draw)
    return math.cos(angle), math.sin(angle)


@kernel
def random_gain(stream: int, seed: int, robot: int, part: int, spread: float) -> float:
    """Draw the true gain of a part of a robot, about 1."""
    return max(0.1, 1.0 + spread * normal(seed, stream, robot, 0, part))


@kernel
def random_gains(stream: int, parts: int, seed: int, robots: int, spread: float) -> Floats:
    """Draw it for each part of each robot: shape (robots, parts)."""
    gains = np.empty((robots, parts))
    for robot in range(robots):
        for part in range(parts):
            gains[robot, part] = random_gain(stream, seed, robot, part, spread)
    return gains
