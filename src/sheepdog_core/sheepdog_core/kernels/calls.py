"""Kernels with their arguments, and one compiled loop that runs a list of them.

Most of a small herd's step would go on handing arrays from Python to kernels. A `Call` hands them
over once, and keeps them in a block of memory. So one loop serves any rules, and no
combination of them has to be compiled.
"""

import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import numpy as np

from sheepdog_core.arrays import Floats, Integers
from sheepdog_core.kernels import COMPILED, lean_kernel

if COMPILED:
    from sheepdog_core.kernels.binding import bind, entry_at, replace_first

Stage: TypeAlias = Callable[[], object]


class Call:
    """The kernel returns nothing, a status that is negative for a fault, or rows for `into`.

    Its arguments are arrays, records, numbers, None, and tuples of those. It sees what is later
    written into the arrays. `on_fault` takes a negative status, and raises an error.
    """

    def __init__(
        self,
        kernel: Callable[..., Any],
        *arguments: Any,
        into: Floats | None = None,
        on_fault: Callable[[int], object] | None = None,
    ) -> None:
        self._kernel, self.arguments, self._into = kernel, arguments, into
        self.on_fault = on_fault
        self._block: Integers | None = None

    @functools.cached_property
    def addresses(self) -> Integers:
        """A row with those of the kernel's entry and of the arguments. It is compiled now."""
        entry, block, self._block = bind(self._kernel, self.arguments, self._into, copy_rows)
        return np.array([(entry, block)])

    def rebind(self, first: Any) -> None:
        """Give it another first argument of the same type, also in the loops that hold it."""
        self.arguments = first, *self.arguments[1:]
        if self._block is not None:
            replace_first(self._block, first)

    def __call__(self) -> int:
        if COMPILED:
            status = _repeat(self.addresses, 1)[1]
        elif self._into is None:
            status = self._kernel(*self.arguments) or 0
        else:
            status = copy_rows(self._into, self._kernel(*self.arguments))
        if status < 0 and self.on_fault:
            self.on_fault(status)
        return status


class Loop:
    """Runs stages in order. It comes back to Python only for a stage that is no `Call`."""

    def __init__(self, stages: Iterable[Stage]) -> None:
        self.stages = list(stages)
        self._parts: list[Stage | _Compiled] = []
        for is_call, group in itertools.groupby(self.stages, lambda it: isinstance(it, Call)):
            stages = list(group)
            self._parts += [_Compiled(stages)] if is_call and COMPILED else stages

    def run(self, times: int = 1) -> None:
        if len(self._parts) == 1 and isinstance(self._parts[0], _Compiled):
            self._parts[0](times)
            return
        for _ in range(times):
            for part in self._parts:
                part()


class _Compiled:
    def __init__(self, calls: list[Any]) -> None:
        self._calls = calls

    @functools.cached_property
    def _addresses(self) -> Integers:
        return np.concatenate([call.addresses for call in self._calls])

    def __call__(self, times: int = 1) -> None:
        index, status = _repeat(self._addresses, times)
        if status < 0:
            self._calls[index].on_fault(status)


@lean_kernel
def copy_rows(target: Floats, source: Floats) -> int:
    for row in range(target.shape[0]):
        for column in range(target.shape[1]):
            target[row, column] = source[row, column]
    return 0


@lean_kernel
def _repeat(addresses: Integers, times: int) -> tuple[int, int]:
    """Return the index and the status of the first call with a fault, or else of the last."""
    index = status = 0
    for _ in range(times):
        for index in range(len(addresses)):
            status = entry_at(addresses[index, 0])(addresses[index, 1])
            if status < 0:
                return index, status
    return index, status
