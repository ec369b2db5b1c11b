"""`dog.sealed`: a scenario as a robot knows it, which is what the dog's `prepare` then gets."""

import dataclasses
import inspect
from typing import Any, cast

from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG
from sheepdog_core.scenario.schema import SENSOR, Scenario
from sheepdog_core.settings import is_under

_BODY = ('count', 'strategy', 'drive', 'max_speed', 'max_axis_speed', 'max_acceleration', 'latency')
_GOAL = ('tolerance', 'success', 'keep_out', 'second.tolerance', 'second.share')
_KNOWN = (
    *('units', 'steps', 'seed', 'radius', 'drive', 'contact', 'wheels', 'steering'),
    *('perception', 'sensor_parameters', 'radio', 'arena'),
    *(f'dog.{name}' for name in _BODY),
    *(f'goal.{name}' for name in _GOAL),
)
_WITHHELD = ('perception.sheep_range',)


class WithheldError(InputError):
    """A dog has asked for what no robot could know."""


class _Sealed:
    """A section with only its known keys. Its methods work, as far as they need no others."""

    def __init__(self, section: Any, prefix: str = '') -> None:
        self._class, self._prefix = type(section), prefix
        for field in dataclasses.fields(section):
            key, value = prefix + field.name, getattr(section, field.name)
            if any(each.startswith(f'{key}.') for each in (*_KNOWN, *_WITHHELD)):
                setattr(self, field.name, value and _Sealed(value, f'{key}.'))
            elif is_under(key, *_KNOWN) and key not in _WITHHELD:
                setattr(self, field.name, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith('_'):  # as copy and pickle ask
            raise AttributeError(name)
        if name in self._class.__dataclass_fields__:
            raise WithheldError(
                f'the dog asks for {self._prefix}{name}, which a robot cannot know (dog.sealed)'
            )
        member = inspect.getattr_static(self._class, name)
        return member.__get__(self)


def sealed(scenario: Scenario) -> Scenario:
    """Keep the dog's body and sensor, the map, and the kind and size of the goal."""
    view: Any = _Sealed(scenario)
    # The name of a task could betray the sheep's model.
    goal = dataclasses.replace(scenario.goal, task=None)
    vars(view.goal).update(kind=goal.kind, outline=goal.outline, stages=goal.stages)
    view.parameters = {k: own for k, own in scenario.parameters.items() if k in (DOG, SENSOR)}
    return cast('Scenario', view)
