"""The one way in which sweeps, searches and benchmarks get their trials run."""

import collections
import contextlib
import itertools
import queue
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from sheepdog_core.errors import InputError
from sheepdog_core.threads import available_cores
from sheepdog_core.wording import say
from sheepdog_lab.experiments.trials import MOST_WORLDS, Trial, TrialResult
from sheepdog_lab.experiments.workers.cluster import Cluster
from sheepdog_lab.experiments.workers.process import Loss, Processes

MAX_WORKERS = 1024
PLUGIN_TIMEOUT = 60.0  # seconds, for one call

_ATTEMPTS = 3
_NOTICE_DELAY = 8.0  # seconds


class _ThisMachine:
    """Like a `Cluster`, it has `count` workers, and takes `window` batches at a time."""

    def __init__(self, count: int) -> None:
        self.count, self.window = count, 2 * count
        self._threads, self._processes = ThreadPoolExecutor(count), Processes()

    def submit(self, batch: list[Trial], timeout: float) -> Any:
        return self._threads.submit(self._processes.run, batch, timeout)

    def result(self, future: Any) -> Any:
        return future.result()

    def close(self) -> None:
        self._processes.cancelled.set()
        self._threads.shutdown(cancel_futures=True)
        self._processes.stop()


class Pool:
    """Its workers last from one call of `run` to the next."""

    def __init__(
        self, count: int | None = None, scheduler: str | None = None, timeout: float | None = None
    ) -> None:
        """It has `count` workers here, or those of a Dask `scheduler`. `timeout` is a plug-in's."""
        if count is not None and not 1 <= count <= MAX_WORKERS:
            raise InputError(f'--workers: must be from 1 to {MAX_WORKERS}, found {count}')
        if count is not None and scheduler is not None:
            raise InputError('workers: does not apply with a scheduler, whose cluster has its own')
        if not (timeout is None or timeout == 0 or timeout >= 1):
            raise InputError(
                f'--plugin-timeout: expected 0, or 1 second or more, found {timeout:g}'
            )
        self._timeout = PLUGIN_TIMEOUT if timeout is None else timeout
        self._is_warm = False
        self._workers = (
            _ThisMachine(count or available_cores()) if scheduler is None else Cluster(scheduler)
        )

    def run(self, trials: Iterable[Trial]) -> Iterator[TrialResult]:
        """Yield the result of each trial as it ends.

        The trials of a lost batch run again one by one, so that only the one at fault fails.
        """
        batches = batches_of(iter(trials), self._workers.count)
        running: dict[Any, tuple[list[Trial], int]] = {}
        ended: queue.SimpleQueue[Any] = queue.SimpleQueue()

        def submit(batch: list[Trial], attempt: int = 1) -> None:
            future = self._workers.submit(batch, self._timeout)
            running[future] = batch, attempt
            future.add_done_callback(ended.put)

        while True:
            for batch in itertools.islice(batches, max(self._workers.window - len(running), 0)):
                submit(batch)
            if not running:
                return
            batch, attempt = running.pop(future := self._next_of(ended))
            if not isinstance(result := self._workers.result(future), Loss):
                yield from result
            elif len(batch) > 1:
                for trial in batch:
                    submit([trial])
            elif result.is_hang:
                yield batch[0].failed(result.cause)
            elif attempt < _ATTEMPTS:
                submit(batch, attempt + 1)
            else:
                yield batch[0].failed(f'its worker died {_ATTEMPTS} times: {result.cause}')

    def close(self) -> None:
        self._workers.close()

    def _next_of(self, ended: queue.SimpleQueue[Any]) -> Any:
        if not self._is_warm:
            self._is_warm = True
            with contextlib.suppress(queue.Empty):
                return ended.get(timeout=_NOTICE_DELAY)
            say('waiting for the first trial, which may have to compile the rules')
        return ended.get()


def batches_of(trials: Iterator[Trial], workers: int) -> Iterator[list[Trial]]:
    """Gather trials of one variant, which a worker runs as many worlds at once.

    Batches get smaller towards the end, so that no worker is idle while another has much left.
    """
    waiting: collections.deque[Trial] = collections.deque()
    while True:
        waiting.extend(itertools.islice(trials, workers * MOST_WORLDS - len(waiting)))
        if not waiting:
            return
        first = waiting[0]
        most = min(first.variant.worlds, -(-len(waiting) // workers))
        size = next((at for at in range(1, most) if waiting[at].number != first.number), most)
        yield [waiting.popleft() for _ in range(size)]
