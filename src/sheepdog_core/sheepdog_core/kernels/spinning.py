"""Threads that spin for a moment before they sleep, since waking a thread is slow.

So is taking the GIL from another. A spinning thread therefore runs an *offered* `Call` without it.
"""

import queue
from typing import Generic, TypeVar

import numpy as np

from sheepdog_core.arrays import Integers
from sheepdog_core.kernels import COMPILED, lean_kernel

_MOST_SPINS = 2500  # under a millisecond of processor time

Item = TypeVar('Item')

if COMPILED:
    from numba import types

    from sheepdog_core.kernels.binding import entry_at, swap_if, word_at

    _give_way = types.ExternalFunction('sched_yield', types.intc())


class SpinningQueue(Generic[Item]):
    def __init__(self) -> None:
        self._items: queue.SimpleQueue[Item] = queue.SimpleQueue()
        # The offer, and the number of puts. The offer is 0 if there is none, or else the address
        # of a call's `addresses`, which is negated while the call runs.
        self._words = np.zeros(2, np.int64)
        self._is_asleep = self._is_wanted = False

    @property
    def offer(self) -> int:
        """The address at which `run_with_others` makes its offer to this queue's reader."""
        return int(self._words.ctypes.data)

    def put(self, item: Item) -> None:
        self._is_asleep = False
        self._items.put(item)
        self._words[1] += 1

    def wake(self, nothing: Item) -> None:
        """Have the reader spin, as an offer is coming. If it sleeps, it gets an item to ignore."""
        self._is_wanted = True  # It may have stopped spinning, and be waiting for the GIL.
        if self._is_asleep:
            self.put(nothing)

    def get(self) -> Item:
        puts, self._is_wanted = self._words.item(1), COMPILED
        while self._is_wanted and self._items.empty():
            self._is_wanted = False
            _spin(self._words, puts)
        self._is_asleep = True
        item, self._is_asleep = self._items.get(), False
        return item


@lean_kernel
def run_with_others(calls: Integers, offers: Integers) -> None:
    """Run the first row of `addresses`, and offer each further one to a thread meanwhile.

    An offer that nobody has taken by then is withdrawn, so the first call must do what is left.
    """
    for other, offer in enumerate(offers):
        swap_if(offer, 0, np.int64(calls[other + 1].ctypes.data))
    entry_at(calls[0, 0])(calls[0, 1])
    for other, offer in enumerate(offers):
        call = np.int64(calls[other + 1].ctypes.data)
        while swap_if(offer, call, 0) == -call:
            _give_way()


@lean_kernel
def _spin(words: Integers, puts: int) -> None:
    """A kernel, so that it holds no GIL. Any thread that has work for this core goes first."""
    offer, spins = np.int64(words.ctypes.data), 0
    while spins < _MOST_SPINS and words[1] == puts:
        call, spins = words[0], spins + 1
        if call > 0 and swap_if(offer, call, -call) == call:
            entry_at(word_at(call))(word_at(call + 8))
            swap_if(offer, -call, 0)
            spins = 0
        _give_way()
