"""The disturbances that the robots' bridge reports, in its events and in the fleet's status."""

import functools
import math
import operator
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import Any

from sheepdog_core.herd import GOAL, KIND_NAMES
from sheepdog_core.wording import counted, listed
from sheepdog_lab.measures.disturbances import records
from sheepdog_lab.measures.disturbances.records import Disturbance, Event, Steps, steps_text
from sheepdog_ros.graph import events as kinds
from sheepdog_ros.graph.messages import nanoseconds

_HALTS = {
    kinds.EMERGENCY_STOP: (records.EMERGENCY_STOP, 'there {stops}, before {steps}'),
    kinds.PAUSE: (records.INTERRUPTED, 'the robots were disarmed before {steps}'),
    kinds.RETURN: (records.INTERRUPTED, 'the robots returned to the start before {steps}'),
    kinds.JOG: (records.INTERRUPTED, 'a robot was jogged before {steps}'),
}
_ROBOTS_ONLY = {*_HALTS, kinds.ROBOT_OUT, kinds.ROBOT_BACK, kinds.ENDED_EARLY} - {kinds.PAUSE}
# The bridge halts the robots at the end of every run and every launch.
_ROUTINE = (
    'the run has finished',
    'the trial has finished',  # in release 0.1
    'the launch is ending',
    'waiting for the next',
)


class EventLog:
    """Takes the Events and the FleetStatuses of a launch, live or out of a bag."""

    def __init__(self) -> None:
        self.latest_status = -1  # its stamp
        self._recorded: dict[int, list[Event]] = defaultdict(list)  # by run
        self._derived: dict[int, list[Event]] = defaultdict(list)  # from statuses
        self._waiting: deque[tuple[int, str, str]] = deque()  # for a step: stamp, kind and detail
        self._state = ''
        self._out: set[str] = set()
        # For each stretch of statuses with the same false stops: the stamp before it, and its last.
        self._stretches: list[tuple[int, int, Counter[str]]] = []

    def add_event(self, event: Any) -> None:
        self._recorded[event.run].append(Event(event.step, event.kind, event.detail))

    def add_status(self, status: Any) -> None:
        before, self.latest_status = self.latest_status, nanoseconds(status.header.stamp)
        self._waiting.extend((self.latest_status, *each) for each in self._changes_in(status))
        robots = (robot for robot in status.robots if robot.name != KIND_NAMES[GOAL])
        counts = Counter({robot.name: int(robot.false_stops) for robot in robots})
        if self._stretches and self._stretches[-1][2] == counts:
            before = self._stretches.pop()[0]
        self._stretches.append((before, self.latest_status, counts))

    def assign(self, run: int, step: int, stamp: float = math.inf) -> None:
        """Give a step to all that the statuses showed before its stamp."""
        while self._waiting and self._waiting[0][0] < stamp:
            _, kind, detail = self._waiting.popleft()
            if step > 0:
                self._derived[run].append(Event(step, kind, detail))

    def events(self, run: int) -> list[Event]:
        """Return a run's events. If none is of the robots, those `assign`ed stand in."""
        recorded = self._recorded[run]
        if any(map(_is_of_robots, recorded)):
            return recorded
        return sorted([*recorded, *self._derived[run]], key=lambda event: event.step)

    def false_stops(self, first: int, last: int) -> Counter[str] | None:
        """Count for a run's first and last stamps, up to the status that follows it, if any."""
        found = [own for before, end, own in self._stretches if end >= first and before < last]
        return functools.reduce(operator.or_, found, Counter()) if found else None

    def _changes_in(self, status: Any) -> Iterator[tuple[str, str]]:
        if status.state != self._state and not status.reason.startswith(_ROUTINE):
            if status.state == status.STOPPED:
                yield kinds.EMERGENCY_STOP, status.reason
            elif status.state == status.RETURNING:
                yield kinds.RETURN, ''
            elif self._state == status.ARMED:
                yield kinds.PAUSE, status.reason
        self._state = status.state
        for robot in status.robots if status.state == status.ARMED else ():
            if robot.fault and robot.name not in self._out:
                self._out.add(robot.name)
                yield kinds.ROBOT_OUT, f'{robot.name}: {robot.fault}'
            elif not robot.fault and robot.name in self._out:
                self._out.remove(robot.name)
                yield kinds.ROBOT_BACK, robot.name


def _is_of_robots(event: Event) -> bool:
    """A simulation's pause gives no reason, and changes no result."""
    return event.kind in _ROBOTS_ONLY or (event.kind == kinds.PAUSE and bool(event.detail))


def robot_disturbances(events: Sequence[Event], last: int, planned: int) -> Iterator[Disturbance]:
    """Leave out what came before the first state, or after the last that was planned."""
    during = [e for e in events if _is_of_robots(e) and e.step <= min(last + 1, planned)]
    yield from _robots_out(during, last)
    for event_kind, (kind, wording) in _HALTS.items():
        if not (halts := [e for e in during if e.kind == event_kind and e.step > 0]):
            continue
        steps = list(dict.fromkeys(event.step for event in halts))
        stops = f'{"was" if len(halts) == 1 else "were"} {counted(len(halts), "emergency stop")}'
        note = wording.format(stops=stops, steps=steps_text(steps))
        details = dict.fromkeys(e.detail for e in halts if e.detail not in ('', kind))
        yield Disturbance(kind, f'{note}: {listed(details)}' if details else note, steps)


def _robots_out(events: Sequence[Event], last_step: int) -> Iterator[Disturbance]:
    outages: dict[str, list[range]] = defaultdict(list)
    causes: dict[str, dict[str, None]] = defaultdict(dict)
    out: set[str] = set()
    for step, kind, detail in events:
        name, _, cause = detail.partition(': ')
        if kind == kinds.ROBOT_OUT:
            causes[name][cause] = None
            if name not in out:
                out.add(name)
                outages[name].append(range(max(step, 1), last_step + 1))
        elif kind == kinds.ROBOT_BACK and name in out:
            out.remove(name)
            outages[name][-1] = range(outages[name][-1].start, max(step, 1))
    by_cause: dict[str, dict[str, str]] = defaultdict(dict)
    for name, spans in outages.items():
        steps = Steps()
        for span in filter(None, spans):
            steps.add(span)
        when = f'was out for {len(steps):,} of {counted(last_step, "step")} ({steps})'
        when = when if steps else f'went out after step {spans[0].start - 1}'
        # A cause may name the robot's own topic.
        by_cause[listed(causes[name], 3).replace(f'/{name}/', '/*/')][name] = when
    for shared, whens in by_cause.items():
        cause = shared if len(whens) > 1 else listed(causes[min(whens)], 3)
        spans = [span for name in whens for span in outages[name]]
        starts = [span.start for span in spans]
        yield Disturbance(records.ROBOT_OUT, f'{records.grouped(whens)}: {cause}', starts, spans)
