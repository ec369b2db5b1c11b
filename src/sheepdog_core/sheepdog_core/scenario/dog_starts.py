"""Where the dogs start, in simulation and in the robots' odometry alike."""

from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import Point

_SPACING = 3.0  # radii


def dog_starts(scenario: Scenario) -> list[Point]:
    """Return the given positions, then places to the right and the left of the first in turn."""
    positions = list(scenario.dog.positions)
    x, y = positions[0]
    for extra in range(scenario.dog.count - len(positions)):
        places = (extra // 2 + 1) * (-1) ** extra
        positions.append((x + places * _SPACING * scenario.radius, y))
    return positions[: scenario.dog.count]
