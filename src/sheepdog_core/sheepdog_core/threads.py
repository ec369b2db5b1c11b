"""Share batches of work among the cores. Kernels release the GIL, so plain threads serve."""

import functools
import itertools
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from sheepdog_core.errors import InputError, excerpt

VARIABLE = 'SHEEPDOG_THREADS'
MAX_THREADS = 1024
# Fewer bodies than this are done before another thread has started.
_SMALLEST_BATCH = 200
# The percepts of this many still fit in a core's own cache.
_LARGEST_BATCH = 2500

Result = TypeVar('Result')


def is_small_herd(bodies: int) -> bool:
    """Tell whether one plain call for so many bodies is faster than batches, threads or a grid."""
    return bodies <= 150


def available_cores() -> int:
    """Count the cores that this process may use, which a batch system may have limited."""
    return len(os.sched_getaffinity(0)) if sys.platform == 'linux' else os.cpu_count() or 1


@functools.cache
def thread_count() -> int:
    """Return the value of SHEEPDOG_THREADS, or else the number of cores that we may use."""
    text = os.environ.get(VARIABLE, '').strip()
    if not text:
        return available_cores()
    if not (text.isdecimal() and 1 <= int(text) <= MAX_THREADS):
        raise InputError(f'{VARIABLE}: expected 1 to {MAX_THREADS}, found {excerpt(text)}')
    return int(text)


def use_threads(count: int) -> None:
    """Limit the threads of this process and of those that it starts. Results stay the same."""
    os.environ[VARIABLE] = str(count)
    thread_count.cache_clear()


def batches(first: int, end: int, smallest: int = _SMALLEST_BATCH) -> list[tuple[int, int]]:
    """Cut a range into even parts: two or more for each thread, so that none waits long."""
    count, threads = end - first, thread_count()
    parts = max(min(2 * threads if threads > 1 else 1, count // smallest), 1)
    parts = max(parts, -(-count // _LARGEST_BATCH))
    return list(itertools.pairwise(first + count * part // parts for part in range(parts + 1)))


def in_batches(
    work: Callable[[int, int], Result], first: int, end: int, smallest: int = _SMALLEST_BATCH
) -> list[Result]:
    """Call `work(first, end)` for the parts of a range, and return the results in order."""
    return in_threads([functools.partial(work, *batch) for batch in batches(first, end, smallest)])


def in_threads(tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """Run tasks on all threads. Return their results in order, or raise the earliest one's error.

    The calling thread works too. `Executor.map` would leave it waiting, which slows a step.
    """
    threads = min(thread_count(), len(tasks))
    if threads <= 1:
        return [task() for task in tasks]
    results: dict[int, Result] = {}
    errors: dict[int, Exception] = {}
    indices = itertools.count()

    def run_tasks() -> None:
        while not errors and (index := next(indices)) < len(tasks):
            try:
                results[index] = tasks[index]()
            except Exception as error:  # noqa: BLE001
                errors[index] = error

    futures = [_pool(os.getpid()).submit(run_tasks) for _ in range(threads - 1)]
    try:
        run_tasks()
    finally:
        # On a busy machine a thread may not even have started.
        for future in futures:
            if not future.cancel():
                future.result()
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(tasks))]


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, so each has its own pool."""
    return ThreadPoolExecutor(MAX_THREADS, f'sheepdog-{process}')
