"""One run, whatever it was read from."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from sheepdog_core.errors import InputError, excerpt
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.loading.layers import flatten
from sheepdog_core.scenario import Scenario
from sheepdog_lab.frames import Tracks, Watcher, ids_and_kinds, known_positions, length_unit_name
from sheepdog_lab.labels import axis_unit
from sheepdog_lab.measures.cycle import Cycle, cycle_of
from sheepdog_lab.measures.disturbances.records import Disturbance, Event, Value, history_text
from sheepdog_lab.measures.series import Series, series_of
from sheepdog_lab.measures.summary import Summary, idle_keys
from sheepdog_lab.runs.agent_history import AgentHistory, AgentStep, Steps

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Run:
    """Arrays are in metres. The summary and the DataFrames are in the scenario's length unit.

    A bag's frames are read only when they are asked for.
    """

    name: str
    summary: Summary
    # As at the start. For a table without one it is made up, with a length unit of 1.
    scenario: Scenario = field(repr=False)
    # Hands all the frames to a watcher, chunk by chunk, in constant memory.
    stream: Callable[[Watcher], object] = field(repr=False)
    ids: list[str] = field(repr=False)  # of the sheep, then the dogs
    unit_name: str  # of the summary's lengths
    notes: list[str]  # what the reader should know, such as disturbances, gaps and damage
    finished: bool = True  # it reached its last step
    complete: bool = True  # and no frame is missing
    has_scenario: bool = True
    estimated: bool = False  # positions come from the robots' own sensors
    number: int = 0  # counts the resets
    backend: str = ''
    events: list[Event] = field(default_factory=list, repr=False)
    provenance: dict[str, Any] = field(default_factory=dict, repr=False)
    disturbances: list[Disturbance] = field(default_factory=list, repr=False)
    # The values of each scenario key that changed during the run.
    changes: dict[str, list[Value]] = field(default_factory=dict, repr=False)
    # The scenario at each step at which the goal's size or the rule of success changed.
    goal_changes: list[tuple[int, Scenario]] = field(default_factory=list, repr=False)
    # Those of the notes that only say how a file was read: its format, units, axes and kinds.
    assumptions: list[str] = field(default_factory=list, repr=False)
    # The measures of `series` that the positions cannot give, as they are in different frames.
    unknown_measures: list[str] = field(default_factory=list, repr=False)
    # Goes through the steps of the agent of a kind and number, if the source tells of them.
    agent_steps: Callable[[int, int], Steps] | None = field(default=None, repr=False)
    _histories: dict[str, AgentHistory] = field(default_factory=dict, repr=False, init=False)

    def settings(self, *, steps: bool = True) -> dict[str, Any]:
        """Return the scenario by dotted key. A key that changed has all its values, as text."""
        changed = {key: history_text(values, steps=steps) for key, values in self.changes.items()}
        return dict(flatten(self.scenario.document)) | changed

    @property
    def measured(self) -> Summary:
        """The summary, without the keys that mean nothing in its task."""
        idle = idle_keys(self.scenario.goal)
        return {key: value for key, value in self.summary.items() if key not in idle}

    @property
    def tags(self) -> dict[str, Any]:
        return self.scenario.tags

    @property
    def axis_unit(self) -> str:
        """The unit of lengths, as a figure's axis names it."""
        return self.unit_name if math.isnan(self.metres) else axis_unit(self.metres)

    @property
    def metres(self) -> float:
        """The size of the summary's length unit. It is NaN for one such as a pixel."""
        is_known = self.unit_name == length_unit_name(self.scenario)
        return self.scenario.units.length if is_known else math.nan

    def seconds_at(self, step: int) -> float:
        """A step of a file of tracks is one of its frames, whatever the scenario says."""
        is_table = self.summary['seed'] is None
        return float(self.series.time[step]) if is_table else step * self.scenario.units.step

    @property
    def goals(self) -> list[tuple[int, Scenario]]:
        """Each step from which a scenario judges the run. It is empty if none can."""
        return [] if self.summary['success'] is None else [(0, self.scenario), *self.goal_changes]

    @property
    def dog_ids(self) -> list[str]:
        return self.ids[self.summary['sheep'] :]

    @functools.cached_property
    def tracks(self) -> Tracks:
        """Every position at every step, with NaN for what is not known."""
        chunks: list[Tracks] = []
        self.stream(chunks.append)
        return Tracks.joined(chunks)

    @functools.cached_property
    def series(self) -> Series:
        series = series_of(self.stream, self.goals)
        for name in self.unknown_measures:
            series.measures[name] = np.nan
        return series

    def agent(self, name: str, step: int) -> AgentStep:
        """Return an agent's percept, memory, command and explanation at a step, in SI units."""
        if self.agent_steps is None:
            raise InputError(f'{self.name}: holds only positions; use sd.trial, or a bag')
        if name not in self.ids:
            names = f'{self.ids[0]} to {self.ids[-1]}'
            raise InputError(f'{self.name}: has no agent {excerpt(name)}, but {names}')
        if step not in range(self.summary['steps'] + 1):
            raise InputError(f'step: expected 0 to {self.summary["steps"]}, found {excerpt(step)}')
        body, sheep = self.ids.index(name), self.summary['sheep']
        agent = (SHEEP, body) if body < sheep else (DOG, body - sheep)
        history = AgentHistory(functools.partial(self.agent_steps, *agent))
        if (found := self._histories.setdefault(name, history).at(step)) is None:
            raise InputError(f'{self.name}: holds no percept of {name} at step {step}')
        return found

    def cycle(self, dog: int = 0) -> Cycle:
        """Return a dog's left-right cycle. `len(cycle.switches)` counts its changes of side."""
        return cycle_of(self.series, dog)

    def positions(self) -> 'pd.DataFrame':
        """Return a row for each known position: step, time, id, kind, x, y and any group."""
        import pandas as pd  # slow to load

        parts: list[tuple[Any, ...]] = []
        seen = 0

        def add(chunk: Tracks) -> None:
            nonlocal seen
            frame, body, points = known_positions(chunk)
            parts.append((seen + frame, chunk.time[frame], body, points))
            seen += len(chunk)

        self.stream(add)  # All the frames at once would hold every body in each.
        step, time, body, points = map(np.concatenate, zip(*parts, strict=True))
        names, kinds = np.array(ids_and_kinds(self.ids, self.summary['sheep']), object)[body].T
        x, y = points.T / self.scenario.units.length
        columns = {'step': step, 'time': time, 'id': names, 'kind': kinds, 'x': x, 'y': y}
        sheep = self.scenario.sheep
        if sheep.groups and sheep.count == self.summary['sheep']:
            group = np.searchsorted([each.stop for each in sheep.group_numbers], body, 'right')
            columns['group'] = pd.Series(group, dtype='Int64').where(body < sheep.count)
        return pd.DataFrame(columns)

    def measures(self) -> 'pd.DataFrame':
        """Return a row for each step, with the herd's measures and those of each dog's sight."""
        import pandas as pd

        series, unit = self.series, self.scenario.units.length
        columns: dict[str, Any] = {'time': series.time}
        for name in series.measures.dtype.names or ():
            columns[name] = series.measures[name] / (1.0 if name == 'polarisation' else unit)
        columns['sheep_inside'] = series.inside
        for dog, name in enumerate(self.dog_ids):
            cycle = self.cycle(dog)
            columns[f'{name}_goal_hidden'] = series.goal_hidden[:, dog]
            columns[f'{name}_substitute'] = series.substitute[:, dog]
            columns[f'{name}_angle'], columns[f'{name}_side'] = cycle.angle, cycle.side
        return pd.DataFrame(columns).rename_axis('step')
