"""What is kept of an event, a changed key and a disturbance."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sheepdog_lab.sweep.grid import label_of

# The summary of a disturbed run has this key, with the note of each disturbance.
SUMMARY_KEY = 'disturbances'

# The kinds of disturbance, as headlines and legends name them.
CHANGED = 'scenario changed'
GOAL_MOVED = 'goal moved'
ROBOT_OUT = 'robot out'
EMERGENCY_STOP = 'emergency stop'
INTERRUPTED = 'interrupted'
UNKNOWN = 'position unknown'
ENDED_EARLY = 'ended early'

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


class Value(NamedTuple):
    """What a scenario key was from a step on."""

    step: int
    value: Any


def history_text(values: Sequence[Value], *, steps: bool = True) -> str:
    """Write a key's values as `center → substitute_goal at step 8`."""

    def spell(step: int, value: Any) -> str:
        text = label_of(value)
        text = text if len(text) <= _LONGEST_VALUE else f'…{text[-_LONGEST_VALUE:]}'
        return f'{text} at step {step}' if steps and step else text

    texts = [spell(*each) for each in values]
    if len(texts) > _VALUES_SHOWN:
        texts[2:-1] = [f'{len(texts) - 3:,} other values' if steps else '…']
    return ' → '.join(texts)
