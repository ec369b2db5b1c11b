"""Share batches of work among the cores. Kernels release the GIL, so plain threads serve."""

import atexit
import functools
import itertools
import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np

from sheepdog_core.arrays import Integers
from sheepdog_core.errors import InputError, excerpt

if TYPE_CHECKING:
    from sheepdog_core.kernels.spinning import SpinningQueue

VARIABLE = 'SHEEPDOG_THREADS'
MAX_THREADS = 1024
# Fewer bodies than this are done before another thread has started.
_SMALLEST_BATCH = 200
# The percepts of this many still fit in a core's own cache.
_LARGEST_BATCH = 2500

Result = TypeVar('Result')
Jobs: TypeAlias = 'SpinningQueue[Callable[[], object] | None]'  # None is the end of the jobs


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
    """Cut a range into parts that get ever smaller, so that no thread waits long at the end.

    This is the trapezoid self-scheduling of Tzen and Ni (1993). A range is shared only if it has
    twice the size `smallest`.
    """
    count, threads = end - first, thread_count()
    is_shared = threads > 1 and count >= 2 * smallest
    parts = min(2 * threads + 1, 2 * count // smallest) if is_shared else 1
    parts = max(parts, 2 * count // _LARGEST_BATCH)
    cuts = {end - count * left**2 // parts**2 for left in range(parts + 1)}
    return list(itertools.pairwise(sorted(cuts))) or [(first, end)]


def in_batches(
    work: Callable[[int, int], Result], first: int, end: int, smallest: int = _SMALLEST_BATCH
) -> list[Result]:
    """Call `work(first, end)` for the parts of a range, and return the results in order."""
    return in_threads([functools.partial(work, *batch) for batch in batches(first, end, smallest)])


def in_threads(tasks: Sequence[Callable[[], Result]]) -> list[Result]:
    """Run tasks on all threads. Return their results in order, or raise the earliest one's error.

    The calling thread works too. With an `Executor`, a step of `pasture` takes a tenth longer.
    """
    threads = min(thread_count(), len(tasks))
    if threads <= 1:
        return [task() for task in tasks]
    results: dict[int, Result] = {}
    errors: dict[int, BaseException] = {}
    taken, ended, done = itertools.count(), itertools.count(1), _queue()

    def run_tasks() -> None:
        while (index := next(taken)) < len(tasks):
            try:
                if not errors or index < min(errors):
                    results[index] = tasks[index]()
            except BaseException as error:  # noqa: BLE001  # the caller raises it
                errors[index] = error
            if next(ended) == len(tasks):
                done.put(None)

    for number in range(threads - 1):
        _worker(os.getpid(), number).put(run_tasks)
    run_tasks()
    done.get()
    if errors:
        raise errors[min(errors)]
    return [results[index] for index in range(len(tasks))]


def spinning_workers(count: int) -> Integers:
    """Wake some threads, if they sleep. Return the addresses at which they look for offers."""
    workers, offers = _workers(os.getpid(), count)
    for worker in workers:
        worker.wake(int)
    return offers


@functools.cache
def _workers(process: int, count: int) -> tuple[list[Jobs], Integers]:
    workers = [_worker(process, number) for number in range(count)]
    return workers, np.array([worker.offer for worker in workers], np.int64)


def _queue() -> Jobs:
    from sheepdog_core.kernels.spinning import SpinningQueue  # it imports Numba

    return SpinningQueue()


@functools.cache
def _worker(process: int, number: int) -> Jobs:
    """Start a thread, and return its queue of jobs. A forked process needs threads of its own."""
    jobs = _queue()

    def serve() -> None:
        while job := jobs.get():
            job()
            del job  # it holds the tasks' results

    thread = threading.Thread(target=serve, name=f'sheepdog-{process}-{number}', daemon=True)
    thread.start()
    # It must not be in a kernel when Python frees their code.
    atexit.register(thread.join)
    atexit.register(jobs.put, None)
    return jobs
