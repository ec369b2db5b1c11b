"""From a run's HerdState messages, live or out of a bag, to its frames and its summary."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sheepdog_core.scenario import Scenario
from sheepdog_core.wording import counted
from sheepdog_lab.frames import Tracks, Watcher
from sheepdog_lab.measures.disturbances import records
from sheepdog_lab.measures.disturbances.from_robots import EventLog, robot_disturbances
from sheepdog_lab.measures.disturbances.from_states import StateLog
from sheepdog_lab.measures.disturbances.records import ENDED_EARLY, Disturbance
from sheepdog_lab.measures.summary import Summariser, Summary
from sheepdog_ros.graph.messages import herd_from_message, nanoseconds

_CHUNK_POSITIONS = 2**14


class StateSummariser:
    """Takes the states of one run in order. Each watcher gets the frames, chunk by chunk."""

    def __init__(
        self,
        scenario: Scenario,
        events: EventLog,
        measures: Iterable[str] = (),
        watchers: Iterable[Watcher] = (),
    ) -> None:
        """Only the `measures` given here run, since the scenario comes from a bag or a topic."""
        self.summariser = Summariser(scenario, measures)
        self.log = StateLog(scenario)
        self.first_scenario = scenario
        self.last_state: Any = None
        self.goal_changes: list[tuple[int, Scenario]] = []  # of its size, or of the rule
        self.estimated = False  # whether any state had estimated positions
        self._events, self._watchers = events, [self.summariser.add, *watchers]
        self._frames: list[Tracks] = []

    def add(self, state: Any, scenario: Scenario) -> None:
        """Take a state, with the revision of the scenario that it names."""
        if self.last_state is None:
            self._first_stamp = nanoseconds(state.header.stamp)
        missing = range(0 if self.last_state is None else self.last_state.step + 1, state.step)
        self._add_blanks(missing, scenario)
        if self._frames:
            # A state reports what the dogs saw in the step before it.
            before = self._frames[-1]
            for number, dog in enumerate(state.dogs):
                # A dog whose position is unknown gets no real percept.
                if missing or not np.isnan(before.dogs[-1, number, 0]):
                    before.goal_hidden[-1, number] = not dog.sees_goal
                    before.substitute[-1, number] = dog.substitute
        full = len(self._frames) * len(state.x) >= _CHUNK_POSITIONS
        if full or scenario is not self.summariser.scenario:
            self.flush()
            if _rule_of(scenario) != _rule_of(self.summariser.scenario):
                self.goal_changes.append((state.step, scenario))
            self.summariser.scenario = scenario
        herd = herd_from_message(state)
        self.log.add(state, herd, scenario)
        self._frames.append(Tracks.of_herd(herd, scenario.units.step))
        self._frames[-1].paused[0] = self.log.paused
        self.last_state = state
        self.estimated |= state.estimated

    def flush(self) -> None:
        """Pass the buffered frames to the watchers."""
        if self._frames:
            chunk, self._frames = Tracks.joined(self._frames), []
            for watcher in self._watchers:
                watcher(chunk)

    def disturbances(self, *, ended: bool) -> list[Disturbance]:
        """`ended` says that the run ended with the last state added."""
        last, planned = self.last_state.step, self.summariser.scenario.steps
        of_robots = robot_disturbances(self._events.events(self.last_state.run), last, planned)
        found = [*self.log.changed(), *of_robots, *self.log.missed()]
        if stops := self._false_stops():
            each = records.grouped({name: f'made {count:,}' for name, count in stops.most_common()})
            note = f'the robots made {counted(stops.total(), "false stop")}: {each}'
            found.append(Disturbance(records.FALSE_STOPS, note))
        if ended and last < planned:
            note = f'the run was ended early, at step {last} of {planned}'
            found.append(Disturbance(ENDED_EARLY, note, [last]))
        return found

    def summary(self, rate: float | None, disturbances: Sequence[Disturbance]) -> Summary:
        """Return the summary up to the last state added. `rate` is in steps per second."""
        self.flush()
        summary = self.summariser.summary(rate or None, self.last_state.collisions)
        if self.last_state.estimated:
            summary['collisions'] = None
        if (stops := self._false_stops()) is not None:
            summary[records.FALSE_STOPS_KEY] = stops.total()
        is_open = self.summariser.success_step is None and summary['success'] is not None
        ended_early = any(each.kind == ENDED_EARLY for each in disturbances)
        if is_open and ended_early and summary.get('task_lost_step') is None:
            # It did not have its time, and no stretch has lasted to the end.
            summary.update(success=False, success_step=None, failure=ENDED_EARLY)
        if disturbances:
            summary[records.SUMMARY_KEY] = [each.note for each in disturbances]
        return summary

    def _false_stops(self) -> Counter[str] | None:
        last_stamp = nanoseconds(self.last_state.header.stamp)
        return self._events.false_stops(self._first_stamp, last_stamp)

    def _add_blanks(self, steps: range, scenario: Scenario) -> None:
        """Give each missing step a blank frame, so that no measure spans a gap."""
        sheep, dogs = scenario.sheep.count, scenario.dog.count
        size = max(1, _CHUNK_POSITIONS // (sheep + dogs))
        for first in range(0, len(steps), size):
            self.flush()
            blank = Tracks.blank(len(part := steps[first : first + size]), sheep, dogs)
            blank.time[:] = np.array(part) * scenario.units.step
            blank.paused[:] = self.log.paused
            self._frames.append(blank)


def _rule_of(scenario: Scenario) -> tuple[object, ...]:
    return scenario.goal.tolerance, scenario.goal.area, scenario.goal.success
