"""The worlds of an environment that share a `Simulation`, and the stages of their step."""

from typing import Any

import numpy as np

from dog_agent.policy import Observations, follow_actions, observe_into
from occlusion_sim.simulation import Simulation
from sheepdog_core.agents.percepts import Percepts, joined, part_of, trimmed
from sheepdog_core.arrays import Flags, Floats
from sheepdog_core.errors import InputError
from sheepdog_core.kernels.calls import Call, Loop, Stage, copy_rows
from sheepdog_lab.learning.objective import Observe
from sheepdog_lab.learning.state import Judge, State


class Batch:
    """After `acting` on their rows of the `actions`, they need `observing`."""

    def __init__(
        self, simulation: Simulation, rows: slice, actions: Floats, observe: Observe | None
    ) -> None:
        self.simulation, self.rows, self._observe = simulation, rows, observe
        self._actions, dogs = actions[rows].reshape(-1, 2), simulation.dogs
        self.observations = np.zeros((len(dogs.memory), dogs.parameters.columns), np.float32)
        self._judge = Judge(simulation.scenario, rows)
        self._make_stages()

    def __getstate__(self) -> dict[str, Any]:
        """Stages hold addresses, so a copy makes its own."""
        stages = 'acting', 'observing', '_noting', '_copying'
        return {name: value for name, value in vars(self).items() if name not in stages}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._make_stages()

    def report_to(self, state: State, observations: Observations) -> None:
        """Choose where `observing` puts its rows. A user's own stay in `observations` alone."""
        self._noting.rebind(*self._judge.arguments(self.simulation.herds, state))
        if not self._observe:
            self._copying.rebind(observations[self.rows].reshape(1, -1), self._own_rows)

    def observe_restarted(self, restarted: Flags) -> None:
        """Do the `observing`. The other worlds have sensed this step, so undo their second time."""
        if restarted.all() or not restarted.any():
            Loop(self.observing if restarted.any() else [self._noting]).run()
            return
        simulation, dogs = self.simulation, self.simulation.scenario.dog.count
        latest = simulation.percepts
        before = Percepts._make(part.copy() for part in trimmed(latest))
        rows, kept = self.observations.copy(), [each[~restarted] for each in simulation.memories]
        Loop(self.observing).run()
        for memory, values in zip(simulation.memories, kept, strict=True):
            memory[~restarted] = values
        is_new = np.repeat(restarted, dogs)
        rows[is_new] = self.observations[is_new]
        self.observations[...] = rows
        if simulation.percepts is latest:  # Only ideal senses keep their arrays, and repeat alike.
            return
        sources = (simulation.percepts if has_restarted else before for has_restarted in restarted)
        teams = [part_of(source, at * dogs, (at + 1) * dogs) for at, source in enumerate(sources)]
        simulation.percepts = joined(teams)

    def _make_stages(self) -> None:
        simulation, dogs = self.simulation, self.simulation.dogs
        sensing, velocities = simulation.deciding(dogs=False).stages, np.zeros(self._actions.shape)
        self.acting: list[Stage] = [
            Call(follow_actions, self._actions, float(dogs.parameters.speed), velocities),
            *simulation.on_percepts(lambda percepts: dogs.steering(velocities, percepts)),
            *simulation.moving().stages,
        ]
        self._noting, self._copying = Call(self._judge.note), Call(copy_rows)
        self.observing = [self._noting, *sensing, *simulation.on_percepts(self._observers)]
        self.observing += [] if self._observe else [self._copying]

    @property
    def _own_rows(self) -> Observations:
        return self.observations.reshape(1, -1)

    def _observers(self, percepts: Percepts) -> list[Stage]:
        observe, dogs = self._observe, self.simulation.dogs
        if observe is None:
            return [Call(observe_into, self.observations, percepts, dogs.memory, dogs.parameters)]

        def observe_own() -> None:
            rows = np.array(observe(trimmed(percepts), dogs.memory, dogs.parameters), np.float32)
            if rows.ndim < 2 or len(rows) != len(dogs.memory):
                raise InputError(
                    f'observation: must return a row for each of the {len(dogs.memory)} dogs in '
                    f'its percepts, not the shape {rows.shape}'
                )
            self.observations = rows

        return [observe_own]
