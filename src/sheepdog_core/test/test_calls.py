"""Bound kernels, and the loop that runs them."""

import gc
import time
from typing import NamedTuple

import numpy as np
import pytest

from sheepdog_core import threads
from sheepdog_core.arrays import record_type
from sheepdog_core.kernels import kernel
from sheepdog_core.kernels.binding import swap_if
from sheepdog_core.kernels.calls import Call, Loop
from sheepdog_core.sharing import side_by_side


class Parts(NamedTuple):
    counts: np.ndarray
    nothing: None


@kernel
def count(parts, rules):
    parts.counts[0] += rules.stride if parts.counts[0] != 13 else 0.0
    if parts.counts[0] == 13:
        raise ValueError('unlucky')
    return int(rules.most - parts.counts[0])


@kernel
def doubled(rows):
    return 2.0 * rows


@kernel
def tripled(rows):
    return 3.0 * rows


def counting(counts, stride, most, **options):
    rules = np.array([(stride, most)], record_type(stride=float, most=float))[0]
    return Call(count, Parts(counts, None), rules, **options)


def test_stages_run_in_order_on_the_arrays_as_they_are_then():
    counts, results = np.zeros(4), np.zeros((2, 1, 4))
    calls = [
        counting(counts[::2], 2, 100),
        Call(doubled, counts[None], into=results[0]),
        Call(tripled, results[0], into=results[1]),
    ]
    Loop(calls).run(3)
    gc.collect()  # Only the call holds its record now.
    seen = []
    Loop([calls[0], lambda: seen.append(counts[0]), *calls[1:]]).run(2)
    assert seen == [8, 10]
    assert results[:, 0, 0].tolist() == [20, 60]


def refuse(status):
    raise OverflowError(status)


def test_a_loop_follows_a_call_to_its_new_argument():
    old, new = np.zeros((2, 4))[:, ::2]
    loop = Loop([call := counting(old, 2, 100)])
    loop.run()
    call.rebind(Parts(new, None))
    loop.run(2)
    assert (old[0], new[0]) == (2, 4)


def test_a_fault_or_an_exception_ends_the_loop_at_once():
    first, second = np.zeros((2, 4))[:, ::2]
    with pytest.raises(OverflowError, match='-2'):
        Loop([counting(first, 2, 4, on_fault=refuse), counting(second, 2, 100)]).run(10)
    assert (first[0], second[0]) == (6, 4)
    with pytest.raises(ValueError, match='unlucky'):
        Loop([counting(first, 1, 100)]).run(10)
    assert first[0] == 13


@pytest.fixture
def two_threads(monkeypatch):
    monkeypatch.setenv(threads.VARIABLE, '2')
    threads.thread_count.cache_clear()
    yield
    threads.thread_count.cache_clear()


@kernel
def meet(flags, own):
    """Raise one's own flag, and lower the other's to 2 if that comes soon."""
    flags[own] = 1
    for _ in range(2_000_000):
        if swap_if(np.int64(flags.ctypes.data) + 8 * (1 - own), 1, 2) == 1:
            return


@pytest.mark.usefixtures('two_threads')
@pytest.mark.parametrize('pause', [0.0, 0.02])
def test_compiled_parts_run_at_the_same_time(pause):
    flags = np.zeros(2, np.int64)
    both = side_by_side([[Call(meet, flags, 0)], [Call(meet, flags, 1)]])

    def have_met():
        flags[:] = 0
        time.sleep(pause)
        both()
        return flags.tolist() == [2, 2]

    assert any(have_met() for _ in range(500))  # A busy machine may run only one thread.


@pytest.mark.usefixtures('two_threads')
def test_each_shared_part_runs_once_and_the_earliest_failure_is_raised():
    counts = np.zeros((5, 4))[:, ::2]
    shared = side_by_side([[counting(each, 2, 9999), counting(each, 4, 9999)] for each in counts])
    for _ in range(300):
        shared()
    assert counts[:, 0].tolist() == [1800] * 5

    counts[:] = 12
    unlucky, good = [counting(counts[0], 1, 100)], [counting(counts[1], 2, 100)]
    faulty = [counting(counts[2], 2, 0, on_fault=refuse), counting(counts[3], 2, 100)]
    with pytest.raises(OverflowError, match='-14'):
        side_by_side([good, faulty, unlucky])()
    assert counts[:4, 0].tolist() == [13, 14, 14, 12]
    with pytest.raises(ValueError, match='unlucky'):
        side_by_side([good, unlucky, faulty])()
