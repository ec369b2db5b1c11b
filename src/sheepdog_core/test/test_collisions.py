"""Measured positions give the collisions that a simulation counts."""

import math

import numpy as np
import pytest

from sheepdog_core.arena.collisions import CollisionCounter


@pytest.mark.parametrize(
    ('distances', 'count'),
    [
        ([0.2, 0.106, 0.2], 0),
        ([0.2, 0.1045, 0.11, 0.1045], 2),
        ([0.2, 0.1045, 0.106, 0.1045], 1),  # a tracker's noise
        ([0.2, 0.1, math.nan, 0.1], 1),
        ([0.1, 0.1], 0),
    ],
)
def test_a_collision_begins_within_a_tenth_of_a_radius(distances, count):
    counter = CollisionCounter()
    for distance in distances:
        counter.add(np.array([[0.0, 0.0], [distance, 0.0], [5.0, 5.0]]), radius=0.05)
    assert counter.count == count
