"""Run trials on a Dask cluster."""

import importlib.util
import itertools
import logging
import threading
from collections import defaultdict
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from sheepdog_core.errors import InputError, RunError, excerpt
from sheepdog_core.wording import say
from sheepdog_lab.sweep.workers.local_pool import PLUGIN_TIMEOUT, Worker, run_locally
from sheepdog_lab.sweep.workers.worker import Outcome, Trial, failure

_CONNECT_SECONDS = 10
# Trials handed over at a time: enough for a large cluster, and a bound on memory.
_WINDOW = 2048
_GONE = 'the Dask scheduler has gone; the same command resumes, with any scheduler or none'
# On a Dask worker: the process that waits for each thread's next trial.
_children: dict[int, list[Worker]] = defaultdict(list)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yield a client of the scheduler at an address."""
    if not importlib.util.find_spec('distributed'):
        raise InputError('--scheduler needs Dask; install it with: pip install distributed')
    from distributed import Client

    logging.getLogger('distributed.client').disabled = True  # sheepdog reports failures itself
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f'--scheduler: no Dask scheduler answers at {excerpt(address)}: {error}'
        ) from None
    try:
        if not client.nthreads():
            say('waiting for the cluster to get its first worker')
        yield client
    finally:
        client.close()


def run_on_dask(
    trials: Iterator[Trial], client: Any, timeout: float = PLUGIN_TIMEOUT
) -> Generator[Outcome, None, None]:
    """Yield the outcome of each trial as it ends. Dask itself repeats what a dead worker held."""
    lost: list[Trial] = []
    yield from _run(trials, client, _WINDOW, timeout, lost)
    # Dask also gives up on trials that merely shared dying workers, so each is run again alone.
    for alone in lost:
        lost_again: list[Trial] = []
        yield from _run(iter([alone]), client, 1, timeout, lost_again)
        yield from (failure(trial, 'its worker died each time') for trial in lost_again)


def _outcome_in_child(trial: Trial, timeout: float) -> Outcome:
    """A Dask worker cannot end a task that hangs, but it can end a process of its own."""
    (outcome,) = run_locally(iter([trial]), 1, timeout, _children[threading.get_ident()])
    return outcome


def _run(
    trials: Iterator[Trial], client: Any, window: int, timeout: float, lost: list[Trial]
) -> Iterator[Outcome]:
    from distributed import KilledWorker, as_completed

    running: dict[Any, Trial] = {}
    finished = as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for trial in itertools.islice(trials, count):
            if client.status != 'running':
                raise RunError(_GONE)
            future = client.submit(_outcome_in_child, trial, timeout, pure=False)
            running[future] = trial
            finished.add(future)

    submit(window)
    for future in finished:
        trial = running.pop(future)
        try:
            outcome = future.result()
        except KilledWorker:
            lost.append(trial)
        except (CancelledError, OSError):
            raise RunError(_GONE) from None
        except Exception as error:
            raise RunError(f'on the cluster: {error}') from error
        else:
            yield outcome
        submit(1)
