"""The contract of a sheep model or a dog strategy, built in or the user's own."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from sheepdog_core.agents.explanation import Explanation
from sheepdog_core.agents.percepts import Percepts
from sheepdog_core.arrays import Floats, Record, Records, record_type
from sheepdog_core.kernels.calls import Call
from sheepdog_core.settings import settings_of

if TYPE_CHECKING:
    from sheepdog_core.scenario import Scenario


@dataclass(frozen=True)
class NoParameters:
    """For a behaviour with nothing to tune."""


class Component(ABC):  # noqa: B024
    """A plug-in with keys in the scenario, and a record of memory for each agent.

    The fields of `Parameters`, declared with `sheepdog_core.settings.setting`, become scenario
    keys in a section of their own, and ROS parameters. The section has the plug-in's name, unless
    `section` names another plug-in whose parameters it shares. `Memory` starts as all zeros;
    if its size depends on the scenario, `prepare` may set it.

    With `many_worlds = True`, one batch may hold the agents of many runs, one run after the other.
    Each class must say so itself. Its `prepare` must then not use the scenario's seed, and a dog
    must read its team's messages with `radio_of`.
    """

    Parameters: ClassVar[type] = NoParameters
    Memory: np.dtype[Any] = record_type(unused=bool)
    section: ClassVar[str | None] = None
    many_worlds: ClassVar[bool] = False

    def prepare(self, parameters: Any, scenario: 'Scenario') -> Any:
        """Make what each step gets as its parameters: by default a record that kernels can read.

        Called at the start and after each change to the scenario, with everything in SI units.
        """
        return as_record(parameters)


class Behaviour(Component):
    """A rule from percepts to velocities. Subclass it, and keep all state in `memory`.

    Its keys are under `sheep.SECTION` or `dog.SECTION`. Three fields of a dog's memory are read:
    `substitute`, the number of the sheep that stands in for the goal or -1; `radio`, `RADIO_WORDS`
    floats that all dogs receive as its message at the next step; and `gaze`, the bearing in its
    body frame, in radians, at which it wants to look while its field of view is narrow.
    """

    needs_range: ClassVar[bool] = True  # False for a rule that uses only bearings
    needs_identities: ClassVar[bool] = False  # True for one that follows sheep by their numbers
    # A batch skips the other sheep of a sheep that never reads them, and the feelers of any agent.
    ignores_sheep: ClassVar[bool] = False
    ignores_feelers: ClassVar[bool] = False

    @abstractmethod
    def decide(self, percepts: Percepts, memory: Records, parameters: Any) -> Floats:
        """Return each agent's wanted velocity, in m/s in its body frame: shape (agents, 2)."""

    def forces(self, percepts: Percepts, memory: Records, parameters: Any) -> dict[str, Floats]:
        """Return the named terms of the velocities just decided, for display. Optional."""
        return {}

    def explain(self, percepts: Percepts, memory: Records, parameters: Any) -> Explanation | str:
        """Tell why one agent, which is the whole batch here, has just decided so. Optional."""
        return ''


class CompiledBehaviour(Behaviour):
    """One whose `decide` is a single kernel, so that a whole step can run without Python.

    The kernel finds its neighbours by `offsets`, as there may be unused room after the last.
    """

    rule: Callable[[Percepts, Records, Any], Floats]

    def decide(self, percepts: Percepts, memory: Records, parameters: Any) -> Floats:
        velocities = np.empty((len(percepts.agents), 2))
        Call(self.rule, percepts, memory, parameters, into=velocities)()
        return velocities


# Numba finds a kernel's signature much faster for the very same dtype object.
_record_type_of = functools.cache(record_type)


def as_record(section: Any = None, /, **extra: Any) -> Record:
    """Pack a flat section, extra values or both into one record. None becomes NaN."""
    names = settings_of(type(section)) if section else ()
    values = {name: getattr(section, name) for name in names} | extra
    arrays = {name: _as_array(value) for name, value in (values or {'unused': False}).items()}
    fields = {name: (array.dtype, array.shape) for name, array in arrays.items()}
    return np.array([tuple(arrays.values())], _record_type_of(**fields))[0]


def _as_array(value: Any) -> Any:
    if isinstance(value, Enum):
        value = value.value
    return np.asarray(np.nan if value is None else value)
