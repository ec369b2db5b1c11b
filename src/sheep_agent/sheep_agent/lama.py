"""The targets of Lama and di Bernardo (2024), which diffuse, flee herders, and do not flock.

Rates are per second, the authors' unit of time. The defaults are theirs, with lengths × 40.
"""

import math
from dataclasses import dataclass

from sheepdog_core.agents.behaviour import CompiledBehaviour, as_record
from sheepdog_core.agents.percepts import Percepts, seen_by
from sheepdog_core.arrays import Floats, Record, Records
from sheepdog_core.geometry import length, unit
from sheepdog_core.herd import DOG
from sheepdog_core.kernels import kernel
from sheepdog_core.randomness import normal_pairs, purpose
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import LENGTH, Unit, setting

_DIFFUSION = purpose('sheep diffusion')


@dataclass(frozen=True)
class LamaTargetParameters:
    diffusion: float = setting(1600.0, 'D: its diffusion, per second', Unit(length=2), minimum=0)
    repulsion: float = setting(3.0, 'β: how hard it flees, per second', minimum=0)
    flight_radius: float = setting(100.0, 'λ: it flees a dog this near', LENGTH, minimum=0)


@kernel
def _decide(percepts: Percepts, _memory: Records, rules: Record) -> Floats:
    velocities = normal_pairs(percepts.agents, _DIFFUSION)
    for index in range(len(velocities)):
        x, y = rules.jitter * velocities[index, 0], rules.jitter * velocities[index, 1]
        for other in seen_by(percepts, index):
            if other.kind == DOG:
                push = rules.repulsion * max(rules.flight_radius - length(other.x, other.y), 0.0)
                towards_x, towards_y = unit(other.x, other.y)
                x, y = x - push * towards_x, y - push * towards_y
        velocities[index, 0], velocities[index, 1] = x, y
    return velocities


class LamaTargets(CompiledBehaviour):
    """Wanders at random, ignores other sheep, and flees a dog the harder the nearer it is."""

    Parameters = LamaTargetParameters
    many_worlds = True
    rule = staticmethod(_decide)
    ignores_sheep = ignores_feelers = True

    def prepare(self, parameters: LamaTargetParameters, scenario: Scenario) -> Record:
        # Euler-Maruyama: over one step, this velocity moves it by √(2 D dt) along each axis.
        jitter = math.sqrt(2.0 * parameters.diffusion / scenario.units.step)
        return as_record(parameters, jitter=jitter)
