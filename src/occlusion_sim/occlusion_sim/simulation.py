"""The step loop of the ROS graph, in one process and without ROS."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from occlusion_sim.physics.worlds import Worlds
from occlusion_sim.sensing.perception import Perception
from occlusion_sim.sensing.senses import Look
from sheepdog_core.actuators import Actuators
from sheepdog_core.agents.batch import Agents
from sheepdog_core.agents.flock import Flock
from sheepdog_core.agents.percepts import RADIO_WORDS, Percepts, trimmed
from sheepdog_core.agents.plugins import load_plugin
from sheepdog_core.agents.plugins.copying import Copyable
from sheepdog_core.arrays import Integers, Records
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG
from sheepdog_core.kernels.calls import Call, Loop, Stage, copy_rows
from sheepdog_core.loading.changes import runnable, seeded
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.goal_schema import TASK_KEYS
from sheepdog_core.sharing import side_by_side
from sheepdog_core.threads import batches, in_threads, is_small_herd

# So many bodies make the cost of calling kernels small, and their state still fits in the cache.
_BODIES_PER_BATCH = 8192


def worlds_per_batch(scenario: Scenario) -> int:
    """Return how many worlds had best share a simulation. It is 1 if they cannot."""
    bodies, hills = scenario.sheep.count + scenario.dog.count, scenario.arena.ground.hills
    classes = [load_plugin(*plugin).behaviour for plugin in scenario.plugins.values()]
    can_share = (
        is_small_herd(bodies)
        and all(vars(each).get('many_worlds') for each in classes)
        and scenario.sheep.decide_every == 1  # or worlds at different steps would differ in turn
        and not (hills.height and hills.seed is None)  # or each seed would have its own ground
        and not scenario.ranges
    )
    return _BODIES_PER_BATCH // bodies if can_share else 1


class Simulation(Copyable):
    """Everyone senses the same instant, everyone decides, then everyone moves.

    With `seeds`, at most `worlds_per_batch` of them, it holds a world for each. A kernel or a rule
    is then called once for all of them, and each goes as it would alone, to the last bit.

    A step is a list of stages. Those that are kernels run in one compiled `Loop`.
    """

    percepts: Percepts  # the dogs' latest
    _dogs_look: Look | None = None  # which always puts them into the same arrays

    def __init__(self, scenario: Scenario, seeds: Sequence[int] = ()) -> None:
        scenario = seeded(scenario, seeds[0]) if len(seeds) == 1 else scenario
        self.scenario = scenario = runnable(scenario)
        count = len(seeds) or 1
        if count > 1 and count > (most := worlds_per_batch(scenario)):
            raise InputError(f'seeds: one Simulation of this scenario takes at most {most:,}')
        self.perception = Perception(scenario, count)
        self.worlds = Worlds(scenario, seeds)
        self.herds, self.herd = self.worlds.herds, self.worlds.herd
        self.actuators = Actuators(scenario, count)
        self.sheep = Flock(scenario, worlds=count)
        self.dogs = Agents(scenario, DOG, scenario.dog.count, worlds=count)
        self._radio = np.zeros((count * scenario.dog.count, RADIO_WORDS))
        self._commands = np.zeros((self.herds.bodies.size, 3))
        if count == 1:  # They can write straight into it, since their rows follow each other.
            for agents, first in self._first_bodies():
                agents.commands = self._commands[first : first + len(agents.numbers)]
        self._loops: dict[str, Loop] = {}  # by what they do

    def __getstate__(self) -> Any:
        self._loops, self._dogs_look = {}, None  # They hold addresses.
        return super().__getstate__()

    def configure(self, scenario: Scenario) -> None:
        """Apply a changed scenario from the next step on, as a launch does.

        Raises `InputError`, and changes nothing, if the counts, the task or the arena differ.
        """
        before, scenario = _layout(self.scenario), runnable(scenario)
        for key, value in _layout(scenario).items():
            if value != before[key]:
                raise InputError(
                    f'{key}: cannot change during a run; make a new Simulation with the new value'
                )
        self.scenario = scenario
        for part in (self.worlds, self.perception, self.sheep, self.dogs, self.actuators):
            part.configure(scenario)
        self._radio[:] = self.dogs.radio
        self._loops = {}

    def step(self) -> Percepts:
        """Run one step, and return the percepts on which the dogs acted."""
        percepts = self.decide()
        self.move()
        return percepts

    def decide(self, *, dogs: bool = True) -> Percepts:
        """Let the sheep, and the dogs if asked, sense and decide. Return the dogs' percepts."""
        self.deciding(dogs=dogs).run()
        return trimmed(self.percepts)

    def move(self) -> None:
        """End the step: everybody follows its latest command."""
        self.moving().run()

    def repeat(self, steps: int, observer: Callable[[Percepts], Iterable[Stage]]) -> None:
        """Run many steps, with the `observer`'s stages before each move."""
        deciding = self.deciding(dogs=True).stages
        Loop([*deciding, *self.on_percepts(observer), *self.moving().stages]).run(steps)

    def on_percepts(self, stages_for: Callable[[Percepts], Iterable[Stage]]) -> list[Stage]:
        """Return stages that work on the dogs' latest percepts. Call `deciding` first."""
        if self._dogs_look:
            return list(stages_for(self.percepts))

        def run() -> None:
            for stage in stages_for(self.percepts):
                stage()

        return [run]

    def sense(self) -> tuple[Percepts, Percepts]:
        """Run the first half of a step of one world: return the sheep's percepts and the dogs'."""
        self._radio[:] = self.dogs.radio
        return self.perception.sense(self.herd, self._radio)

    def act(self, sheep_percepts: Percepts, dog_percepts: Percepts) -> None:
        """Run the second half, on those percepts or on others."""
        self.sheep.act(sheep_percepts)
        self.dogs.act(dog_percepts)
        self.move()

    @property
    def memories(self) -> list[Records]:
        """All that sensors and agents carry from one step to the next, in a row per world."""
        arrays = self.perception.memories + self.actuators.memories
        arrays += [self.worlds.task.memory] if self.worlds.task else []
        for agents in (*self.sheep.groups, self.dogs):
            arrays += [agents.memory, agents.commands]
        return [array.reshape(len(self.herds.worlds), -1) for array in arrays if array.size]

    def restart(self, worlds: Integers, seeds: Integers) -> None:
        """Put some of several worlds at the start of the runs with these seeds."""
        for memory in self.memories:
            memory[worlds] = np.zeros(1, memory.dtype)
        self.worlds.restart(worlds, seeds)

    def only(self, worlds: list[int]) -> 'Simulation':
        """Return a simulation in which some of the worlds go on."""
        fewer = Simulation(self.scenario, self.herds.worlds['seed'][worlds].tolist())
        states = ([each.herds.bodies, each.herds.worlds, *each.memories] for each in (fewer, self))
        for new, old in zip(*states, strict=True):
            new[...] = old[worlds]
        return fewer

    def deciding(self, *, dogs: bool) -> Loop:
        """Return the stages of `decide`."""
        name = 'all deciding' if dogs else 'sheep deciding'
        if name not in self._loops:
            self._loops[name] = Loop(self._deciding_stages(dogs=dogs))
        return self._loops[name]

    def moving(self) -> Loop:
        """Return the stages of `move`."""
        if 'moving' not in self._loops:
            worlds, copies = self.herds.worlds, []
            for agents, first in self._first_bodies() if len(worlds) > 1 else ():
                own = agents.commands.reshape(len(worlds), 3 * len(agents.numbers))
                part = self._commands.reshape(len(worlds), -1)[:, 3 * first :][:, : own.shape[1]]
                copies.append(Call(copy_rows, part, own))
            following, followed = self.actuators.stages(self._commands, worlds['step'])
            self._loops['moving'] = Loop([*copies, *following, *self.worlds.stages(followed)])
        return self._loops['moving']

    def _deciding_stages(self, *, dogs: bool) -> Iterator[Stage]:
        if self.dogs.has_radio:
            yield Call(copy_rows, self._radio, self.dogs.radio)
        self._dogs_look = self.perception.dogs_look(self.herds, self._radio)
        of_dogs: list[Stage] = [functools.partial(self._dogs_sense, decide=dogs)]
        if self._dogs_look:
            calls, self.percepts, _ = self._dogs_look
            of_dogs = [*calls, *(self.dogs.stages(self.percepts) if dogs else ())]
        begin = functools.partial(self.perception.begin, self.herds)
        if self.scenario.sheep.decide_every > 1:
            yield from (begin, functools.partial(self._decide_in_turn, Loop(of_dogs)))
            return
        parts = [self._sheep_stages(*batch) for batch in self._batches(0)]
        all_look = all(isinstance(part[0], Call) for part in (of_dogs, *parts))
        yield from self.perception.beginning(self.herds) if all_look else [begin]
        if self._is_shared(0):
            yield side_by_side([of_dogs, *parts])
        else:
            yield from itertools.chain(*parts, of_dogs)

    def _sheep_stages(self, group: Agents, numbers: range) -> list[Stage]:
        """They decide at once, while their percepts are in the core's cache."""
        stages: list[Stage] = []
        for look in self.perception.sheep_looks(self.herds, numbers, in_parts=group.is_compiled):
            stages += [*look.calls, *group.stages(look.percepts, look.first_row)]
        return stages or [functools.partial(self._sheep_decide, group, numbers)]

    def _batches(self, step: int) -> list[tuple[Agents, range]]:
        return [(group, numbers) for group in self.sheep.groups for numbers in group.batches(step)]

    def _is_shared(self, step: int) -> bool:
        return len(batches(*self.scenario.sheep.deciding(step))) > 1

    def _first_bodies(self) -> list[tuple[Agents, int]]:
        of_sheep = [(group, group.numbers.start) for group in self.sheep.groups]
        return [*of_sheep, (self.dogs, self.herds.sheep_count)]

    def _decide_in_turn(self, of_dogs: Loop) -> None:
        step = self.herd.step
        tasks: list[Stage] = [of_dogs.run]
        tasks += [functools.partial(self._sheep_decide, *batch) for batch in self._batches(step)]
        if self._is_shared(step):
            in_threads(tasks)
        else:
            Loop(tasks).run()

    def _sheep_decide(self, group: Agents, numbers: range) -> None:
        group.decide(self.perception.of_sheep(numbers), numbers.start - group.numbers.start)

    def _dogs_sense(self, *, decide: bool) -> None:
        self.percepts = self.perception.of_dogs(self._radio)
        if decide:
            self.dogs.decide(self.percepts)


def _layout(scenario: Scenario) -> dict[str, Any]:
    """Return, by key, what sizes a simulation's arrays and decides where its bodies can stand."""
    arena, ground = scenario.arena, scenario.arena.ground
    shapes = ('boundary', 'obstacles', 'rocks', 'walls', 'fences', 'pens', 'gates')
    has_lines = arena.walls or arena.fences or arena.pens
    relief = dataclasses.replace(ground, slowing=0.0, eye_height=0.0)
    return {
        'sheep.count': scenario.sheep.count,
        'dog.count': scenario.dog.count,
        'sheep.groups': scenario.sheep.group_numbers,
        **{f'goal.{name}': getattr(scenario.goal, name) for name in TASK_KEYS},
        **{f'arena.{name}': getattr(arena, name) for name in shapes},
        'arena.thickness': arena.thickness if has_lines else None,
        'arena.ground': None if ground.is_flat else relief,
        'arena.origin': arena.origin if ground.file else None,
    }
