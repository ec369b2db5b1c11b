"""From the true state to the percepts of some agents, stage by stage."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from occlusion_sim.cell_grid import CellGrid, Places, make_places
from occlusion_sim.sensing.capacity import neighbour_buffer
from occlusion_sim.sensing.confusion import Confusion, most_ghosts
from occlusion_sim.sensing.detection import Detector
from occlusion_sim.sensing.horizon import Relief
from occlusion_sim.sensing.latency import DelayLine
from occlusion_sim.sensing.odometry import sense_motion
from occlusion_sim.sensing.shadows import make_view
from occlusion_sim.sensing.sight import optics_of, see
from occlusion_sim.sensing.surroundings import feel, felt_in, occluders_of
from occlusion_sim.sensing.visibility import CROWD
from occlusion_sim.sensors.host import SensorHost, sensor_names
from occlusion_sim.sensors.physical import Scene
from sheepdog_core.agents.percepts import AGENT, NEIGHBOUR, Percepts, trimmed
from sheepdog_core.agents.plugins import load_plugin
from sheepdog_core.arena.edges import Edges
from sheepdog_core.arena.height_map import HeightMap
from sheepdog_core.arrays import Floats, Integers, Records, array_of
from sheepdog_core.herd import DOG, SHEEP, Herds
from sheepdog_core.kernels import kernel
from sheepdog_core.kernels.calls import Call
from sheepdog_core.scenario import Scenario

_FIRST_CAPACITY = 32  # neighbours for each agent of a large herd; it grows as needed
_MOST_GOALS = 2
# Up to so many pairs of an observer and a body in a world, the arrays of percepts are kept. Up to
# the second number, a sheep's `Look` has room for every pair, of which most is never touched.
_MOST_KEPT, _MOST_PAIRS = 25_000, 2_500_000
_CACHED_BYTES = 100_000  # of the percepts of some worlds, so that a core's own cache holds them

# Takes from what is in sight whatever cannot be known. It is also given the first observer's body.
Screen: TypeAlias = Callable[[Percepts, int], Percepts]


class Look(NamedTuple):
    """Some calls, and the percepts that they fill. Their neighbours end with unused room."""

    calls: list[Call]
    percepts: Percepts
    first_row: int  # among all the agents that have these senses


class Senses:
    """Those of some agents of one kind, with consecutive numbers, in each of some worlds.

    An agent senses its own motion and the ground, and then what is in sight. A dog's detector
    may miss, displace, confuse or delay that, and the scenario's sensors come last.
    """

    def __init__(self, scenario: Scenario, kind: int, numbers: range, errors: Floats) -> None:
        """`errors` are those of the odometry of each body, in each world."""
        self._kind, self.numbers, self._errors = kind, numbers, errors
        self._first_body = scenario.sheep.count if kind == DOG else 0
        self._worlds, self._bodies = errors.shape[:2]
        self._everything = self._bodies + (kind == DOG and scenario.goal.second is not None)
        is_kept = len(numbers) * self._everything <= _MOST_KEPT
        self._capacity = self._everything if is_kept else _FIRST_CAPACITY
        # Making the arrays would take much of the time that a small herd's step takes.
        self._kept = self._arrays(numbers, self._everything) if is_kept else None
        self._hosts: list[SensorHost] = []
        self._line: DelayLine | None = None
        self.configure(scenario)

    def configure(self, scenario: Scenario) -> None:
        """Apply a changed scenario."""
        kind, count = self._kind, len(sensor_names(scenario))
        self._hosts = (self._hosts + [SensorHost() for _ in range(count)])[:count]
        for index, host in enumerate(self._hosts):
            host.configure(scenario, index, kind, self._worlds * len(self.numbers))
        carried = [host for host in self._hosts if host.is_carried]
        self._physical = next((host for host in carried if host.is_physical), None)
        self._sensors = [host for host in carried if not host.is_physical]
        if self._physical:
            self._capacity = self._everything
        self._optics = array_of(optics_of(scenario, kind))
        if self._worlds > 1 and not carried:
            self._skip_ignored(scenario)
        self._occluders = occluders_of(scenario, kind)
        self._surroundings = (*felt_in(scenario), *self._occluders)
        is_told_goal = not self._physical
        self._detector = Detector.of(scenario, is_told_goal=is_told_goal) if kind == DOG else None
        self._faults = self._faults_of_dogs(scenario) if kind == DOG else []

    @property
    def memories(self) -> list[Records]:
        return [host.memory for host in self._hosts] + (self._line.memories if self._line else [])

    @property
    def physical_memory(self) -> Records:
        """That of the first sensor, which is the only one that can take the place of sight."""
        return self._hosts[0].memory

    def sense(
        self,
        herds: Herds,
        grid: CellGrid | None,
        radio: Floats,
        numbers: range,
        screen: Screen | None = None,
    ) -> Percepts:
        """Return the percepts of some of the agents, which are valid until the next call.

        Several threads may call this at once, each for other agents.
        """
        percepts = self.look(herds, grid, radio, numbers, is_blind=self._physical is not None)
        if self._physical:
            first = self._first_body + numbers.start
            scene = Scene(herds, first, self._optics, *self._occluders, percepts)
            percepts = self._physical.look(scene, numbers.start - self.numbers.start)
        if screen:
            percepts = screen(percepts, self._first_body + numbers.start)
        if self._detector:
            percepts = self._detector.detect(percepts)
        for fault in self._faults:
            percepts = fault(percepts)
        for sensor in self._sensors:
            percepts = sensor.sense(percepts, numbers.start - self.numbers.start)
        return percepts

    def look(
        self, herds: Herds, grid: CellGrid | None, radio: Floats, numbers: range, *, is_blind: bool
    ) -> Percepts:
        """Return what is in sight. For the blind, `neighbours` is room that no offset reaches."""
        kept = self._kept if numbers == self.numbers else None
        while True:
            room = Percepts(*(kept or self._arrays(numbers, self._capacity)), radio)
            if is_blind:
                room.offsets[:] = 0
            total = self._looking(herds, grid, numbers, room, is_blind=is_blind)()
            if total >= 0:
                return room if is_blind else trimmed(room)
            self._capacity = 2 * len(room.neighbours) // len(room.agents)

    def plain_looks(
        self, herds: Herds, grid: CellGrid | None, radio: Floats, numbers: range, *, in_parts: bool
    ) -> list[Look]:
        """Return a look that does all of `sense`, or none if some of that needs Python.

        `in_parts` gives one for each few worlds. They all fill the same small arrays.
        """
        kept = self._kept if numbers == self.numbers else None
        has_room = kept or (self._kind == SHEEP and self._bodies**2 <= _MOST_PAIRS)
        if self._physical or self._faults or self._sensors or not has_room:
            return []
        agents, offsets, seen = kept or self._arrays(numbers, self._everything)
        in_sight = self._everything - self._optics[0].first_seen
        size = len(numbers) * (AGENT.itemsize + in_sight * NEIGHBOUR.itemsize)
        most = max(_CACHED_BYTES // size, 1) if in_parts else self._worlds
        looks, row = [], numbers.start - self.numbers.start
        for first in range(0, self._worlds, most):
            count = min(most, self._worlds - first) * len(numbers)
            room = Percepts(agents[:count], offsets[: count + 1], seen, radio)
            calls = [self._looking(herds, grid, numbers, room, slice(first, first + most))]
            calls += [self._detector.stage(room)] if self._detector else []
            looks.append(Look(calls, room, row + first * len(numbers)))
        return looks

    def _looking(
        self,
        herds: Herds,
        grid: CellGrid | None,
        numbers: range,
        room: Percepts,
        worlds: slice = slice(None),
        *,
        is_blind: bool = False,
    ) -> Call:
        observers = self._first_body + numbers.start, self._errors[worlds], self._optics, is_blind
        places = make_places(self._bodies) if self._bodies > CROWD else None
        state = herds.bodies[worlds], herds.worlds[worlds]
        return Call(_look, *state, *observers, places, grid, *self._surroundings, *room[:3])

    def _arrays(self, numbers: range, capacity: int) -> tuple[Records, Integers, Records]:
        count = self._worlds * len(numbers)
        offsets, seen = np.zeros(count + 1, np.int64), neighbour_buffer(count * capacity)
        return np.zeros(count, AGENT), offsets, seen

    def _faults_of_dogs(self, scenario: Scenario) -> list[Callable[[Percepts], Percepts]]:
        faults: list[Callable[[Percepts], Percepts]] = []
        if confusion := Confusion.of(scenario):
            faults.append(confusion.confuse)
        if latency := scenario.perception.latency:
            capacity = self._bodies + _MOST_GOALS + most_ghosts(scenario)
            shape = self._worlds * len(self.numbers), latency, capacity
            if not (self._line and self._line.shape == shape):
                self._line = DelayLine(*shape)
            faults.append(self._line.delay)
        else:
            self._line = None
        return faults

    def _skip_ignored(self, scenario: Scenario) -> None:
        """Leave out what the agents' rule promises never to read."""
        kind = self._kind
        name = scenario.of_agent(kind, self.numbers.start).plugin_name(kind)
        promises = vars(load_plugin(kind, name).behaviour)
        if kind == SHEEP and promises.get('ignores_sheep') and not scenario.perception.occlusion:
            self._optics['first_seen'] = scenario.sheep.count
        if promises.get('ignores_feelers'):
            self._optics['feeler_length'] = 0.0


@kernel
def _look(  # noqa: PLR0913, PLR0917
    herds: Records,
    worlds: Records,
    first: int,
    errors: Floats,
    optics: Records,
    is_blind: bool,
    places: Places | None,
    grid: CellGrid | None,
    edges: Edges | None,
    ground: HeightMap | None,
    walls: Edges | None,
    hills: Relief | None,
    agents: Records,
    offsets: Integers,
    seen: Records,
) -> int:
    """Fill in the percepts of the bodies from `first` on. Return the neighbours' number, or -1."""
    view = make_view(herds.shape[1])
    count, total, optic = len(agents) // len(worlds), 0, optics[0]
    for index in range(len(worlds)):
        bodies, world, row = herds[index], worlds[index], index * count
        own, ends = agents[row : row + count], offsets[row : row + count + 1]
        sense_motion(bodies, world, first, optic, errors[index], own)
        if edges is not None or ground is not None:
            feel(bodies[first : first + count], edges, ground, optic.feeler_length, own)
        if not is_blind:
            goal = world.goal[0], world.goal[1]
            total = see(view, places, bodies, first, goal, optic, grid, walls, hills, ends, seen)
    return total
