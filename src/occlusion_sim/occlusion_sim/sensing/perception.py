"""From the true state of the herd to every agent's percept."""

import functools
import itertools
import math

import numpy as np

from occlusion_sim.cell_grid import empty_grid, fill_grid
from occlusion_sim.sensing.capacity import check_memory
from occlusion_sim.sensing.odometry import add_drift, add_heading_drift
from occlusion_sim.sensing.radio import RadioChannel
from occlusion_sim.sensing.senses import Look, Screen, Senses
from sheepdog_core.agents.flock import groups_from
from sheepdog_core.agents.percepts import RADIO_WORDS, Percepts, joined
from sheepdog_core.arrays import Floats, Records
from sheepdog_core.herd import DOG, SHEEP, Herd, Herds
from sheepdog_core.kernels.calls import Call
from sheepdog_core.scenario import Scenario
from sheepdog_core.threads import batches, in_threads, is_small_herd

_NO_RADIO = np.zeros((0, RADIO_WORDS))


class Perception:
    """The senses of all the agents in some worlds. They have memory, so give them every step."""

    _herds: Herds
    _screen: Screen | None = None

    def __init__(self, scenario: Scenario, worlds: int = 1) -> None:
        check_memory(scenario)
        self._errors = np.zeros((worlds, scenario.sheep.count + scenario.dog.count, 3))
        self._radio = RadioChannel(scenario, worlds)
        groups = groups_from(scenario)
        self._groups = [Senses(scenario, SHEEP, numbers, self._errors) for numbers in groups]
        self._dogs = Senses(scenario, DOG, range(scenario.dog.count), self._errors)
        self._take(scenario)

    def configure(self, scenario: Scenario) -> None:
        """Apply a changed scenario."""
        for senses in (*self._groups, self._dogs):
            senses.configure(scenario)
        self._radio.configure(scenario)
        self._take(scenario)

    @property
    def memories(self) -> list[Records]:
        """All that is carried from one step to the next, world after world."""
        of_senses = (each for senses in (*self._groups, self._dogs) for each in senses.memories)
        return [self._errors, self._radio.memory, *of_senses]

    def begin(self, herds: Herds) -> None:
        """Start a step. Then any threads may call `of_sheep` and `of_dogs`."""
        self._herds = herds
        for call in self.beginning(herds):
            call()

    def beginning(self, herds: Herds) -> list[Call]:
        """Return the calls that do all of `begin` for a step in which everybody has a `Look`."""
        senses, period, calls = self._scenario.perception, self._scenario.units.step, []
        if drift := senses.odometry_drift:
            calls.append(Call(add_drift, herds.bodies, herds.worlds, drift, period, self._errors))
        if senses.heading_drift:
            turn = math.radians(senses.heading_drift) * period
            calls.append(Call(add_heading_drift, *herds, turn, period, self._errors))
        return [*calls, Call(fill_grid, self._grid, herds.bodies[0])] if self._grid else calls

    def of_sheep(self, numbers: range) -> Percepts:
        """Sense for some sheep of one group. With several worlds, it must be the whole group."""
        return self._group(numbers).sense(self._herds, self._grid, _NO_RADIO, numbers, self._screen)

    def of_dogs(self, said: Floats) -> Percepts:
        """Sense for all the dogs, given what each said at the step before."""
        radio = self._radio.carry(said, self._herds)
        return self._dogs.sense(self._herds, self._grid, radio, self._dogs.numbers, self._screen)

    def sheep_looks(self, herds: Herds, numbers: range, *, in_parts: bool) -> list[Look]:
        """Return the looks that do all of `of_sheep` at any step, if any can."""
        senses = self._group(numbers)
        return senses.plain_looks(herds, self._grid, _NO_RADIO, numbers, in_parts=in_parts)

    def dogs_look(self, herds: Herds, said: Floats) -> Look | None:
        """Return the one look that does all of `of_dogs`, if one can."""
        looks = self._dogs.plain_looks(herds, self._grid, said, self._dogs.numbers, in_parts=False)
        return looks[0] if looks and self._scenario.has_perfect_radio else None

    def sense(self, herd: Herd, radio: Floats) -> tuple[Percepts, Percepts]:
        """Return the percepts of one world's sheep and dogs, which are valid until the next call.

        A sheep whose turn it is not to decide sees nobody.
        """
        self.begin(herd.as_herds(self._scenario.seed))
        first, end = self._scenario.sheep.deciding(herd.step)
        cuts = {0, first, *(cut for _, cut in batches(first, end))}
        cuts |= {senses.numbers.stop for senses in self._groups}
        tasks = [functools.partial(self.of_dogs, radio)]
        for start, stop in itertools.pairwise(sorted(cuts)):
            sense = self.of_sheep if first <= start < end else self._of_waiting_sheep
            tasks.append(functools.partial(sense, range(start, stop)))
        is_shared = len(batches(first, end)) > 1
        dogs, *sheep = in_threads(tasks) if is_shared else [task() for task in tasks]
        return joined(sheep), dogs

    def _of_waiting_sheep(self, numbers: range) -> Percepts:
        blind = self._groups[0].look(self._herds, None, _NO_RADIO, numbers, is_blind=True)
        blind = blind._replace(neighbours=blind.neighbours[:0])
        return self._screen(blind, numbers.start) if self._screen else blind

    def _group(self, numbers: range) -> Senses:
        return next(senses for senses in self._groups if numbers.start < senses.numbers.stop)

    def _take(self, scenario: Scenario) -> None:
        self._scenario, bodies = scenario, self._errors.shape[1]
        reach = math.inf if is_small_herd(bodies) else scenario.perception.range_of(SHEEP)
        self._grid = empty_grid(bodies, reach) if reach < math.inf else None
