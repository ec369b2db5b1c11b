"""The worlds of an environment that share a `Simulation`, and the stages of their step."""

from typing import Any

import numpy as np

from dog_agent.policy import Observations, follow_actions, observe_into
from occlusion_sim.simulation import Simulation
from sheepdog_core.agents.percepts import Percepts, joined, part_of, trimmed
from sheepdog_core.arrays import Flags, Floats, array_of
from sheepdog_core.errors import InputError
from sheepdog_core.kernels.calls import Call, Loop, Stage
from sheepdog_lab.learning.objective import Observe
from sheepdog_lab.learning.state import Judge, State


class Batch:
    """A step is `acting` on their rows of the `actions`, then `sensing`, then `observing`."""

    observations: Observations  # the latest

    def __init__(
        self, simulation: Simulation, rows: slice, actions: Floats, observe: Observe | None
    ) -> None:
        self.simulation, self.rows, self._observe = simulation, rows, observe
        self._actions = actions[rows].reshape(-1, 2)
        self._judge = Judge(simulation.scenario, rows)
        self._make_stages()

    def __getstate__(self) -> dict[str, Any]:
        """Stages hold addresses, so a copy makes its own."""
        stages = 'acting', 'sensing', 'observing', '_noting', '_observer'
        return {name: value for name, value in vars(self).items() if name not in stages}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._make_stages()

    def report_to(self, state: State, observations: Observations) -> None:
        """Choose where the next results go. A user's own observations are only kept here."""
        self._noting.rebind(state.arrays)
        if self._observe is None:
            self.observations = observations[self.rows].reshape(len(self._actions), -1)
            self._observer.rebind(self.observations)

    def observe_restarted(self, restarted: Flags) -> None:
        """Sense and observe. The other worlds have done so at this step, and must not change."""
        simulation, dogs = self.simulation, self.simulation.scenario.dog.count
        if restarted.all():
            Loop([*self.sensing, *self.observing]).run()
            return
        latest, rows = simulation.percepts, self.observations
        before = Percepts._make(part.copy() for part in trimmed(latest))
        kept = [memory[~restarted] for memory in simulation.memories]
        Loop(self.sensing if restarted.any() else [self._noting]).run()
        if simulation.percepts is not latest:  # Ideal senses keep their arrays, and repeat alike.
            sources = (simulation.percepts if is_new else before for is_new in restarted)
            teams = [part_of(each, at * dogs, (at + 1) * dogs) for at, each in enumerate(sources)]
            simulation.percepts = joined(teams)
        Loop(self.observing).run()
        for memory, values in zip(simulation.memories, kept, strict=True):
            memory[~restarted] = values
        is_old = np.repeat(~restarted, dogs)
        self.observations[is_old] = rows[is_old]  # A user's function may have counted its calls.

    def _make_stages(self) -> None:
        simulation, dogs = self.simulation, self.simulation.dogs
        self._noting, self._observer = (
            self._judge.noting(simulation.herds),
            Call(observe_into, None),
        )
        self.sensing: list[Stage] = [self._noting, *simulation.deciding(dogs=False).stages]
        self.observing = simulation.on_percepts(self._observers)
        velocities = np.zeros(self._actions.shape)
        self.acting: list[Stage] = [
            Call(follow_actions, self._actions, float(dogs.parameters.speed), velocities),
            *simulation.on_percepts(lambda percepts: dogs.steering(velocities, percepts)),
            *simulation.moving().stages,
        ]

    def _observers(self, percepts: Percepts) -> list[Stage]:
        observe, dogs = self._observe, self.simulation.dogs
        if observe is None:
            rows, scales = self._observer.arguments[0], array_of(dogs.parameters)
            self._observer = Call(observe_into, rows, percepts, dogs.memory, scales)
            return [self._observer]

        def observe_own() -> None:
            rows = np.array(observe(trimmed(percepts), dogs.memory, dogs.parameters), np.float32)
            if rows.ndim < 2 or len(rows) != len(dogs.memory):
                raise InputError(
                    f'observation: must return a row for each of the {len(dogs.memory)} dogs in '
                    f'its percepts, not the shape {rows.shape}'
                )
            self.observations = rows

        return [observe_own]
