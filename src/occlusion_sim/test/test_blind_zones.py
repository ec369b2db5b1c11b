"""Who sees whom, against an independent construction from Shapely's polygons."""

import functools
import math

import numpy as np
import pytest
import shapely
from hypothesis import example, given, settings
from hypothesis import strategies as st

from occlusion_sim.physics.placement import place_herd
from occlusion_sim.sensing.perception import Perception
from occlusion_sim.sensing.shadows import exposed_share, make_view, scan
from occlusion_sim.sensing.visibility import check_discs
from sheepdog_core.agents.percepts import NEIGHBOUR, RADIO_WORDS, seen_by
from sheepdog_core.herd import GOAL, SHEEP
from sheepdog_core.loading import load_scenario

RADIUS = 30.0
# An edge this near another, in radians, may fall either way.
MARGIN = 1e-6

# Coarse grids give coincident, overlapping, collinear and equidistant bodies.
COORDINATES = st.one_of(
    st.integers(-8, 8).map(lambda n: 15.0 * n),
    st.integers(-400_000, 400_000).map(lambda n: n / 1000),
)
POINTS = st.tuples(COORDINATES, COORDINATES)


def sight(sheep, dog=(0.0, 0.0), goal=(0.0, 0.0), **overrides):
    """Return what each sheep, then the dog, sees: indices of bodies, and 'goal'."""
    scenario = load_scenario(
        'paper',
        {
            'units.length': 1.0,
            'sheep.positions': sheep,
            'dog.positions': [dog],
            'goal.position': goal,
            **overrides,
        },
    )
    batches = Perception(scenario).sense(place_herd(scenario), np.zeros((1, RADIO_WORDS)))
    return [
        {
            'goal' if seen.kind == GOAL else seen.number if seen.kind == SHEEP else len(sheep)
            for seen in seen_by(batch, index).view(NEIGHBOUR)
        }
        for batch in batches
        for index in range(len(batch.agents))
    ]


@functools.cache
def wedge(offset, margin, reach):
    half = math.asin(RADIUS / max(math.hypot(*offset), RADIUS)) + margin
    angles = math.atan2(offset[1], offset[0]) + np.linspace(-half, half, 9)
    return shapely.Polygon([(0, 0), *(reach * np.column_stack([np.cos(angles), np.sin(angles)]))])


def verdict(target, others):
    """Return True if the target is surely seen, False if surely hidden, else None."""
    distance = math.hypot(*target)

    def uncovered(margin):
        nearer = [o for o in others if math.hypot(*o) < distance * (1 + margin)]
        own = wedge(tuple(target), 0.0, 1.0)
        shadows = filter(own.intersects, (wedge(tuple(other), margin, 2.0) for other in nearer))
        return own.difference(shapely.union_all(list(shadows))).area > MARGIN / 100

    # Bodies at exactly the same distance must not hide each other.
    others = [other for other in others if math.hypot(*other) != distance]
    return True if uncovered(MARGIN) else None if uncovered(-MARGIN) else False


@settings(max_examples=120)
@given(st.lists(POINTS, min_size=1, max_size=9), POINTS, POINTS)
@example([(-100.0, 25.0), (-100.0, -25.0), (-300.0, 0.0)], (0.0, 0.0), (-500.0, 1.0))
@example([(0.0, 0.0), (0.0, 0.0), (10.0, 0.0), (-90.0, 0.0)], (0.0, 0.0), (0.0, 0.0))
def test_every_observer_agrees_with_shapely(sheep, dog, goal):
    bodies = np.array([*sheep, dog])
    for observer, seen in enumerate(sight(sheep, dog, goal)):
        offsets = {i: body - bodies[observer] for i, body in enumerate(bodies) if i != observer}
        targets = offsets | ({'goal': goal - bodies[observer]} if observer == len(sheep) else {})
        assert seen <= targets.keys()
        for name, target in targets.items():
            assert verdict(target, offsets.values()) in (None, name in seen)


@pytest.mark.parametrize('count', [16, 17, 33, 70, 140])
def test_crowds_agree_with_shapely(count):
    sheep = np.random.default_rng(count).uniform(-40 * count**0.5, 40 * count**0.5, (count, 2))
    expected = {index for index, offset in enumerate(sheep) if verdict(offset, sheep)}
    assert 0 < len(expected) < count
    assert sight(sheep.tolist())[-1] - {'goal'} == expected


@settings(max_examples=30)
@given(st.lists(POINTS, min_size=1, max_size=9), st.integers(0, 999), POINTS)
def test_a_scan_of_the_candidates_finds_what_a_whole_one_does(near, seed, lamp):
    # The crowd stands behind the few, and on two sides only, which leaves wide gaps.
    crowd = np.random.default_rng(seed).uniform(600, 3000, (150, 2)) * np.resize([1, -1], (150, 1))
    view = make_view(len(near) + len(crowd))

    def looked(look, discs, *options):
        view.x[: len(discs)], view.y[: len(discs)] = np.transpose(discs)
        look(view, len(discs), RADIUS, *options)
        return view.visible[: len(discs)].tolist()

    looked(scan, near)
    share = exposed_share(view, *lamp, RADIUS)
    assert looked(scan, [*near, *crowd]) == looked(check_discs, [*near, *crowd], True, True)
    assert exposed_share(view, *lamp, RADIUS) == share


@given(
    st.lists(POINTS, max_size=9), st.integers(0, 300), st.sampled_from([0.7, 2, 9]), st.booleans()
)
def test_comparing_pairs_finds_what_a_scan_does(few, count, spread, on_a_grid):
    crowd = np.random.default_rng(count).uniform(-1, 1, (count, 2)) * spread * count**0.5
    discs = np.vstack([np.reshape(few, (-1, 2)), RADIUS * (crowd.round() if on_a_grid else crowd)])
    view, seen = make_view(len(discs)), []
    for look, *options in ((check_discs, False, True), (check_discs, True, True), (scan,)):
        view.x[: len(discs)], view.y[: len(discs)] = discs.T
        look(view, len(discs), RADIUS, *options)
        seen.append(view.visible[: len(discs)].tolist())
    assert seen[0] == seen[1] == seen[2]


@pytest.mark.parametrize('degrees', [0, 37, 90, 180, 270])
@pytest.mark.parametrize('apart', [25.0, 30.0])  # overlapping, and just touching
def test_two_bodies_hide_what_neither_hides_alone(degrees, apart):
    turn = np.exp(1j * math.radians(degrees))
    points = np.array([100 + apart * 1j, 100 - apart * 1j, 300]) * turn
    left, right, far = [[point.real, point.imag] for point in points]
    assert sight([left, right, far])[-1] == {0, 1, 'goal'}
    assert sight([left, far])[-1] == {0, 1, 'goal'}


def test_the_goal_is_a_disc_that_hides_nothing():
    assert sight([[200, 0]], goal=[100, 0])[-1] == {0, 'goal'}
    assert sight([[100, 0]], goal=[300, 0])[-1] == {0}
    # Its centre is in the shadow, but its edge is not.
    assert sight([[100, 0]], goal=[300, 80])[-1] == {0, 'goal'}


def test_occlusion_can_be_off_and_range_limits_sight():
    line = [[100, 0], [200, 0], [900, 0]]
    options = {'perception.occlusion': False, 'perception.range': 500}
    assert sight(line, goal=[300, 0], **options)[-1] == {0, 1, 'goal'}
