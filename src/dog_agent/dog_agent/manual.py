"""A dog that a person steers. Commands are changes to its parameters, so a bag records them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sheepdog_core.agents.behaviour import Behaviour
from sheepdog_core.agents.percepts import Percepts
from sheepdog_core.arrays import Floats, Records
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import LENGTH, SPEED, Point, setting


@dataclass(frozen=True)
class ManualParameters:
    speed: float = setting(30.0, 'How fast the dog runs', SPEED, minimum=0)
    number: int = setting(0, 'Which dog is steered; any others stand still', minimum=0)
    target: Point | None = setting(None, 'Where on the map to run to and stop', LENGTH)
    direction: Point = setting((0.0, 0.0), 'Which way on the map to run while there is no target')


class Manual(Behaviour):
    """Runs where it is told, finding the way by odometry."""

    section = 'manual'
    Parameters = ManualParameters

    def prepare(self, parameters: ManualParameters, scenario: Scenario) -> Any:
        return parameters, scenario.units.step

    def decide(self, percepts: Percepts, memory: Records, parameters: Any) -> Floats:
        (given, period), dogs = parameters, percepts.agents
        # As complex numbers, so that one product turns them into the body frame.
        if given.target is None:
            wanted = np.full(len(dogs), given.speed * complex(*given.direction))
        else:
            wanted = (complex(*given.target) - (dogs['x'] + 1j * dogs['y'])) / period
        too_fast = np.abs(wanted) > given.speed
        wanted[too_fast] *= given.speed / np.abs(wanted[too_fast])
        wanted[dogs['number'] != given.number] = 0.0
        wanted *= np.exp(-1j * dogs['heading'])
        return np.column_stack([wanted.real, wanted.imag])
