"""Run lists of stages side by side, on all threads."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from sheepdog_core.arrays import Integers
from sheepdog_core.errors import RunError
from sheepdog_core.kernels import COMPILED, kernel
from sheepdog_core.kernels.calls import Call, Loop, Stage
from sheepdog_core.kernels.spinning import run_with_others
from sheepdog_core.threads import in_threads, spinning_workers, thread_count

if COMPILED:
    from sheepdog_core.kernels.binding import entry_at, swap_if

_RAISED = -(2**63)  # the status of a kernel that raised an exception


def side_by_side(parts: Sequence[Sequence[Stage]]) -> Stage:
    """Return a stage that runs the parts in any order. The earliest that fails gives the error."""
    stages = list(itertools.chain(*parts))
    if min(len(parts), thread_count()) <= 1:
        return Loop(stages).run
    if COMPILED and all(isinstance(stage, Call) for stage in stages):
        return _SharedCalls(stages, np.cumsum([0, *map(len, parts)]))
    return functools.partial(in_threads, [Loop(part).run for part in parts])


class _SharedCalls:
    """Parts that need no Python, so that the threads never wait for the GIL."""

    def __init__(self, calls: list[Any], starts: Integers) -> None:
        self._calls, parts = calls, len(starts) - 1
        self._taken, self._statuses = np.zeros(parts, np.int64), np.zeros(len(calls), np.int64)
        table = np.concatenate([call.addresses for call in calls]), starts
        self._runs = [
            Call(_run_parts, *table, self._taken, self._statuses, thread)
            for thread in range(min(thread_count(), parts))
        ]
        self._addresses = np.concatenate([run.addresses for run in self._runs])

    def __call__(self) -> None:
        self._taken.fill(0)
        others = min(thread_count(), len(self._runs)) - 1
        run_with_others(self._addresses, spinning_workers(others))
        if np.count_nonzero(self._statuses):
            index = np.flatnonzero(self._statuses)[0]
            status, self._statuses[:] = self._statuses[index], 0
            if status != _RAISED:
                self._calls[index].on_fault(status)
            self._calls[index]()  # An exception cannot leave its thread, so it is raised again.
            raise RunError('a compiled rule failed on one thread, probably for lack of memory')


@kernel
def _run_parts(
    addresses: Integers, starts: Integers, taken: Integers, statuses: Integers, thread: int
) -> None:
    """Run every part that no other thread has taken.

    A thread tries the part with its own number first, which its core may still have in its cache.
    """
    for turn in range(-1, len(taken)):
        part = thread if turn < 0 else turn
        if swap_if(np.int64(taken.ctypes.data) + 8 * part, 0, 1) == 0:
            for index in range(starts[part], starts[part + 1]):
                status = _status_of(addresses[index, 0], addresses[index, 1])
                if status < 0:
                    statuses[index] = status
                    break


@kernel
def _status_of(entry: int, block: int) -> int:
    try:
        return entry_at(entry)(block)  # type: ignore[no-any-return]
    except Exception:  # noqa: BLE001
        return _RAISED
