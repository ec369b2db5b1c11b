"""What is kept of an event, a changed key and a disturbance."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from sheepdog_core.wording import listed
from sheepdog_lab.labels import label_of, rounded

# The summary of a disturbed run has this key, with the note of each disturbance.
SUMMARY_KEY = 'disturbances'
# That of a run on robots has this one.
FALSE_STOPS_KEY = 'false_stops'

# The kinds of disturbance, as headlines and legends name them.
CHANGED = 'scenario changed'
GOAL_MOVED = 'goal moved'
ROBOT_OUT = 'robot out'
EMERGENCY_STOP = 'emergency stop'
INTERRUPTED = 'interrupted'
UNKNOWN = 'position unknown'
FALSE_STOPS = 'false stops'
ENDED_EARLY = 'ended early'  # which is also how such a run fails

_VALUES_SHOWN = 4
_LONGEST_VALUE = 80


class Event(NamedTuple):
    """An intervention or a fault, and the first step that it affects."""

    step: int
    kind: str
    detail: str


class Disturbance(NamedTuple):
    kind: str
    note: str
    steps: Sequence[int] = ()  # at which it happened
    spans: Sequence[range] = ()  # through which it lasted


class Steps:
    """Step numbers, added in rising order and kept as ranges."""

    def __init__(self, spans: Iterable[range] = ()) -> None:
        self.spans = list(spans)

    def add(self, span: range) -> None:
        if self.spans and self.spans[-1].stop == span.start:
            self.spans[-1] = range(self.spans[-1].start, span.stop)
        elif span:
            self.spans.append(span)

    def before(self, step: int) -> 'Steps':
        return Steps(filter(None, (range(span.start, min(span.stop, step)) for span in self.spans)))

    def __len__(self) -> int:
        return sum(map(len, self.spans))

    def __str__(self) -> str:
        spans = (f'{span[0]} to {span[-1]}' if len(span) > 1 else span[0] for span in self.spans)
        return f'{"steps" if len(self) > 1 else "step"} {listed(spans)}'


def steps_text(steps: Sequence[int]) -> str:
    return f'{"steps" if len(steps) > 1 else "step"} {listed(steps)}'


def grouped(texts: Mapping[str, str]) -> str:
    """Write a text about each robot, but only once for all the robots that share it."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name, text in texts.items():
        groups[text].append(name)
    parts = (f'{listed(n, 12)}{" each" if n[1:] else ""} {text}' for text, n in groups.items())
    return listed(parts, 12)


class Value(NamedTuple):
    """What a scenario key was from a step on."""

    step: int
    value: Any


def history_text(values: Sequence[Value], *, steps: bool = True) -> str:
    """Write a key's values as `center → substitute_goal at step 8`."""

    def describe(step: int, value: Any) -> str:
        text = label_of(rounded(value))
        text = text if len(text) <= _LONGEST_VALUE else f'…{text[-_LONGEST_VALUE:]}'
        return f'{text} at step {step}' if steps and step else text

    texts = [describe(*each) for each in values]
    if len(texts) > _VALUES_SHOWN:
        texts[2:-1] = [f'{len(texts) - 3:,} other values' if steps else '…']
    return ' → '.join(texts)
