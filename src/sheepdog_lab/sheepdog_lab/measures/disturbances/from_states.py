"""The disturbances that show in a run's states, with or without events."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sheepdog_core.herd import Herd
from sheepdog_core.loading.layers import flatten
from sheepdog_core.scenario import Scenario
from sheepdog_core.wording import counted, listed
from sheepdog_lab.measures.disturbances import records
from sheepdog_lab.measures.disturbances.records import Disturbance, Steps, Value
from sheepdog_ros.graph.messages import nanoseconds

# A state that is late by both of these follows an interruption. A busy bridge may miss one step.
_LATE_STEPS, _LATE_SECONDS = 1.5, 0.3
_PLUGIN_KEYS = {'sheep.model', 'dog.strategy'}


class StateLog:
    """Takes the states of one run in order."""

    def __init__(self, scenario: Scenario) -> None:
        self.changes: dict[str, list[Value]] = {}  # of each key that changed, from step 0 on
        self.paused = 0.0  # seconds of interruption so far, in whole steps
        self._scenario = scenario
        self._before: tuple[Any, Herd] | None = None
        self._interruptions: list[int] = []
        self._unknown_changes: list[int] = []
        self._names = [*scenario.agent_names, 'goal']
        self._unknown_counts = np.zeros(len(self._names), np.int64)
        self._unknown = Steps()
        self._goal: tuple[float, float] | None = None  # where it should stand still
        self._goal_moves: list[int] = []

    def add(self, state: Any, herd: Herd, scenario: Scenario) -> None:
        if scenario is not self._scenario:
            self.note_changes(herd.step, scenario)
        elif self._before and state.revision != self._before[0].revision:
            self._unknown_changes.append(herd.step)  # the scenario in use is not the bag's
            self._goal = None
        if self._before:
            self._note_interruption(state, herd, *self._before)
        if (unknown := np.isnan(np.append(herd.bodies['x'], herd.goal[0]))).any():
            self._unknown_counts += unknown
            self._unknown.add(range(herd.step, herd.step + 1))
        if self._before and herd.progress[0] != self._before[1].progress[0]:
            self._goal = None  # the task has called the dogs to another place
        may_move = any(scenario.goal.velocity) or scenario.goal.task
        if not (state.estimated or unknown[-1] or may_move):
            self._note_goal(herd)
        self._before = state, herd

    def changed(self) -> Iterator[Disturbance]:
        """Yield what was done to the scenario."""
        for key, values in self.changes.items():
            note = f'{key} changed during the run: {records.history_text(values)}'
            yield Disturbance(records.CHANGED, note, [step for step, _ in values[1:]])
        if steps := self._unknown_changes:
            note = f'the scenario changed at step {listed(steps)}, and the bag does not say how'
            yield Disturbance(records.CHANGED, note, steps)
        if steps := self._goal_moves:
            note = f'the goal was moved, first at step {steps[0]}'
            yield Disturbance(records.GOAL_MOVED, note, steps)

    def missed(self) -> Iterator[Disturbance]:
        """Yield what could not be measured."""
        if steps := self._interruptions:
            how_long = f'{round(self.paused, 1):g} s{" in all," if len(steps) > 1 else ""}'
            note = f'the run was interrupted for {how_long} before {records.steps_text(steps)}'
            note += '; no measure spans an interruption'
            yield Disturbance(records.INTERRUPTED, note, steps)
        if self._unknown:
            counts = zip(self._names, self._unknown_counts.tolist(), strict=True)
            who = records.grouped({name: f'for {counted(n, "step")}' for name, n in counts if n})
            note = f'positions were unknown: {who}; each step is measured on those known'
            yield Disturbance(records.UNKNOWN, note, spans=self._unknown.spans)

    def note_changes(self, step: int, scenario: Scenario) -> None:
        old, new = (dict(flatten(each.document)) for each in (self._scenario, scenario))
        keys = [key for key, value in new.items() if value not in (old.get(key), {})]
        if _PLUGIN_KEYS.intersection(keys):
            # The rest came with the new plug-in, or was set aside for the old one.
            keys = [key for key in keys if key in old and key != 'idle_plugins']
        for key in keys:
            self.changes.setdefault(key, [Value(0, old.get(key))]).append(Value(step, new[key]))
            if key.startswith('goal.'):
                self._goal = None
        self._scenario = scenario

    def _note_interruption(self, state: Any, herd: Herd, state_before: Any, before: Herd) -> None:
        """On robots, stamps follow the wall clock, and steps count only while they are armed."""
        period = self._scenario.units.step
        elapsed = (nanoseconds(state.header.stamp) - nanoseconds(state_before.header.stamp)) / 1e9
        late = elapsed - (herd.step - before.step) * period
        if late <= max(_LATE_STEPS * period, _LATE_SECONDS):
            return
        if before.step == 0:
            # Every run waits here for its nodes, which matters only if a robot was moved.
            moved = np.hypot(*(herd.positions - before.positions).T) > 2 * self._scenario.radius
            if state.estimated or not moved.any():
                return
        self._interruptions.append(herd.step)
        self.paused += round(late / period) * period

    def _note_goal(self, herd: Herd) -> None:
        """A goal that motion capture tracks can be carried, with no change to the scenario."""
        if self._goal is None:
            self._goal = herd.goal
        elif math.dist(self._goal, herd.goal) > 2 * self._scenario.radius:
            self._goal = herd.goal
            self._goal_moves.append(herd.step)
