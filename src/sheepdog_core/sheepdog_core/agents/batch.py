"""Agents with the same behaviour: in a trial a whole species, and in a node one agent."""

import functools
import math
from typing import Any, cast

import numpy as np

from sheepdog_core.agents.attraction import pulled
from sheepdog_core.agents.behaviour import Behaviour, CompiledBehaviour, as_record
from sheepdog_core.agents.explanation import Explanation, tidied
from sheepdog_core.agents.host import Host
from sheepdog_core.agents.percepts import RADIO_WORDS, Percepts, part_of, percept_of, trimmed
from sheepdog_core.agents.senses import dog_senses
from sheepdog_core.agents.steering import aim, steer
from sheepdog_core.arrays import Floats, Integers, Records, array_of
from sheepdog_core.errors import RunError, excerpt
from sheepdog_core.herd import DOG, agent_name
from sheepdog_core.kernels.calls import Call, Stage
from sheepdog_core.scenario import Scenario
from sheepdog_core.threads import batches, in_threads


class Agents(Host[Behaviour]):
    """Asks their behaviour what to do, and steers.

    They have consecutive numbers from `first` on. Each array has their rows world after world.
    """

    def __init__(
        self, scenario: Scenario, kind: int, count: int, first: int = 0, worlds: int = 1
    ) -> None:
        self._kind, self.numbers = kind, range(first, first + count)
        self.commands = np.zeros((worlds * count, 3))  # forward, leftward and turn rate
        self.configure(scenario)

    def configure(self, scenario: Scenario) -> None:
        """Apply a changed scenario."""
        scenario = scenario.of_agent(self._kind, self.numbers.start)
        self.load(self._kind, scenario.plugin_name(self._kind), scenario, len(self.commands))
        self.has_radio = self._remembers('radio')
        self._sheep = scenario.sheep
        is_dog, reads_one_table = self._kind == DOG, not vars(type(self.plugin)).get('many_worlds')
        self._decide_alone = is_dog and reads_one_table and not scenario.has_perfect_radio
        self._knows_numbers = is_dog and dog_senses(scenario).numbering == 'kept'
        self._aims = is_dog and scenario.perception.field_of_view < 360.0
        max_speed = scenario.species(self._kind).max_speed
        max_axis_speed = scenario.dog.max_axis_speed if is_dog else None
        control = as_record(
            scenario.steering,
            differential=scenario.drive_of(self._kind) == 'differential',
            max_speed=math.inf if max_speed is None else max_speed,
            max_axis_speed=math.inf if max_axis_speed is None else max_axis_speed,
            field_of_view=math.radians(scenario.perception.field_of_view),
            period=scenario.units.step,
        )
        self._control = array_of(control)
        pull = None if is_dog else scenario.sheep.attraction
        self._attraction = array_of(as_record(pull, period=scenario.units.step)) if pull else None

    def batches(self, step: int) -> list[range]:
        """Cut those whose turn it is to decide into batches for threads, by their numbers."""
        if self._kind == DOG:
            return [self.numbers]
        first, end = self._sheep.deciding(step)
        first, end = max(first, self.numbers.start), min(end, self.numbers.stop)
        return [range(*batch) for batch in batches(first, end)] if first < end else []

    def act(self, percepts: Percepts) -> Floats:
        """Return the commands, given all the percepts. Who may not decide keeps its command."""
        parts = self.batches(percepts.agents['step'][0]) if self.numbers else []
        if parts == [self.numbers]:
            self.decide(percepts)
            return self.commands
        rows = [(part.start - self.numbers.start, part.stop - self.numbers.start) for part in parts]
        in_threads([functools.partial(self.decide, part_of(percepts, *r), r[0]) for r in rows])
        return self.commands

    def decide(self, percepts: Percepts, first_row: int = 0) -> None:
        """Fill in the commands of the agents that have these percepts. Any thread may call this."""
        count = len(percepts.agents)
        if count == 0:
            return
        if self._decide_alone and count > 1:
            for index in range(count):
                self.decide(percept_of(percepts, index), first_row + index)
            return
        memory = self.memory[first_row : first_row + count]
        for call in self.steering(self._velocities(percepts, memory), percepts, first_row):
            call()

    @property
    def is_compiled(self) -> bool:
        """Whether the rule runs without Python."""
        return type(self.plugin).decide is CompiledBehaviour.decide and self._attraction is None

    def stages(self, percepts: Percepts, first_row: int = 0) -> list[Stage]:
        """Return the stages that `decide`, whenever these arrays hold new percepts."""
        plugin, memory = self.plugin, self.memory[first_row : first_row + len(percepts.agents)]
        if self._decide_alone or len(memory) == 0:
            return [lambda: self.decide(trimmed(percepts))] if len(memory) else []
        velocities = np.zeros((len(memory), 2))
        rule: Stage
        if self.is_compiled:
            kernel = cast('CompiledBehaviour', plugin).rule
            rule = Call(kernel, percepts, memory, self.parameters, into=velocities)
        else:
            rule = lambda: np.copyto(velocities, self._velocities(trimmed(percepts), memory))  # noqa: E731
        return [rule, *self.steering(velocities, percepts, first_row)]

    def explain(self, percept: Percepts, row: int = 0) -> Explanation:
        """Ask why one agent has just decided so. It gets a copy of its memory, to spoil at will."""

        def ask(*given: Any) -> Explanation:
            forces = {name: term[0] for name, term in self.plugin.forces(*given).items()}
            return tidied(self.plugin.explain(*given), forces)

        explanation: Explanation = self.call(ask, percept, self.memory[row : row + 1].copy())
        return explanation

    @property
    def substitutes(self) -> Integers:
        """The sheep that stands in for the goal, for each dog that knows its number, or -1."""
        if self._knows_numbers and self._remembers('substitute'):
            return self.memory['substitute']
        return np.full(len(self.memory), -1)

    @property
    def radio(self) -> Floats:
        """What each dog tells the others, or zeros if its behaviour sends no messages."""
        if self.has_radio:
            return self.memory['radio']
        return np.zeros((len(self.memory), RADIO_WORDS))

    def steering(self, velocities: Floats, percepts: Percepts, first_row: int = 0) -> list[Call]:
        """Return the calls that turn the wanted velocities of some agents into their commands."""

        def refuse(status: int) -> None:
            agent = percepts.agents[-1 - status]
            raise RunError(
                f'{self.name} gave {agent_name(self._kind, agent.number)} a velocity that is not '
                f'finite at step {agent.step}; lower its gains, or set a max_speed'
            )

        rows = slice(first_row, first_row + len(velocities))
        commands = self.commands[rows]
        calls = [Call(steer, velocities, percepts.agents, self._control, commands, on_fault=refuse)]
        if self._aims:
            has_gaze = self._remembers('gaze')
            gazes = self.memory['gaze'][rows] if has_gaze else np.full(len(commands), np.nan)
            calls.append(Call(aim, gazes, percepts, self._control, commands))
        return calls

    def _velocities(self, percepts: Percepts, memory: Records) -> Floats:
        pulls = None
        if self._attraction is not None:
            percepts, pulls = pulled(percepts, self._attraction)
        wanted = self._as_velocities(self.call(self.plugin.decide, percepts, memory), len(memory))
        return wanted if pulls is None else wanted + pulls

    def _remembers(self, field: str) -> bool:
        return field in (self.memory.dtype.names or ())

    def _as_velocities(self, decided: object, count: int) -> Floats:
        try:
            velocities = np.ascontiguousarray(decided, dtype=np.float64)
        except (TypeError, ValueError):
            found = excerpt(decided)
        else:
            if velocities.shape == (count, 2):
                return velocities
            found = str(velocities.shape)
        raise RunError(
            f'{self.name} must return velocities of shape ({count}, 2), but gave {found}'
        )
