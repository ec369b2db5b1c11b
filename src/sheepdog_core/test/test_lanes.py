"""Lanes give the same with AVX-512, without it, and without Numba."""

import numba
import numpy as np
import pytest

from sheepdog_core.kernels.lanes import LANES, count_of, load, numbered, pack, repeated


def keep_small(values, size, kept, places):
    count = 0
    for block in range(0, size, LANES):
        own = load(values, block)
        chosen = (own * own <= repeated(0.25)) & (numbered(block) < repeated(size))
        pack(kept, count, own, chosen)
        pack(places, count, numbered(block), chosen)
        count += count_of(chosen)
    return count


@pytest.mark.parametrize('way', ['this processor', 'any processor', 'python'])
def test_packing_keeps_the_chosen_lanes_in_order(way, monkeypatch):
    if way == 'any processor':
        monkeypatch.setattr(numba.config, 'CPU_FEATURES', '')
    keep = keep_small if way == 'python' else numba.njit(keep_small)
    values = np.random.default_rng(0).uniform(-1, 1, 50 + LANES)
    for size in range(50):
        kept, places = np.empty(size + LANES), np.empty(size + LANES, np.uint32)
        count, expected = (
            keep(values, size, kept, places),
            np.flatnonzero(abs(values[:size]) <= 0.5),
        )
        assert places[:count].tolist() == expected.tolist()
        assert kept[:count].tolist() == values[expected].tolist()
