import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import KDTree

from occlusion_sim.cell_grid import empty_grid, fill_grid, find_near, make_places
from occlusion_sim.physics.worlds import Worlds
from sheepdog_core.arena import arena_of
from sheepdog_core.errors import InputError
from sheepdog_core.herd import BODY
from sheepdog_core.loading import load_scenario

METRES = {'units': {'length': 1, 'step': 1}, 'radius': 0.5, 'contact': True, 'dog.count': 0}
YARD = {
    'boundary': [[0, 0], [30, 0], [30, 12], [22, 20], [30, 30], [0, 30]],
    'obstacles': [[[4, 4], [10, 4], [10, 10], [7, 5], [4, 10]]],
    'rocks': [[20, 6, 2], [23.5, 6, 0.7]],
    'walls': [[[0, 15], [12, 14], [1, 17]]],
    'pens': [[[5, 21], [14, 27]]],
    'thickness': 0.001,
}


def world_of(**keys):
    keys = {key.replace('__', '.'): value for key, value in keys.items()}
    return Worlds(load_scenario('paper', METRES | keys))


def motions(*velocities):
    return np.array([[*velocity, 0.0] for velocity in velocities], float)


def nearest_pair(positions):
    return KDTree(positions).query(positions, 2)[0][:, 1].min()


coordinates = st.one_of(st.integers(-12, 12).map(float), st.floats(-12, 12), st.floats(-1e15, 1e15))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=60),
    st.sampled_from([1e-9, 0.1, 1.0, 2.0, 5.0, 1e20]),
)
def test_the_grid_finds_just_what_brute_force_finds(points, reach):
    bodies = np.zeros(len(points), BODY)
    bodies['x'], bodies['y'] = np.transpose(points)
    grid, found = empty_grid(len(points), reach), make_places(len(points))
    fill_grid(grid, bodies)
    for body, (x, y) in enumerate(points):
        count = find_near(grid, body, x, y, reach, found)
        within = (bodies['x'] - x) ** 2 + (bodies['y'] - y) ** 2 <= reach * reach
        assert sorted(found.body[:count]) == [
            other for other in np.flatnonzero(within) if other != body
        ]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 2**32), st.floats(-2, 25), st.booleans())
def test_no_body_enters_an_obstacle_or_passes_a_fence_at_any_speed(seed, exponent, contact):
    keys = {'arena': YARD, 'contact': contact, 'sheep.start': [[0, 0], [30, 30]], 'seed': seed}
    scenario = load_scenario('paper', METRES | keys | {'sheep.count': 80})
    world, arena, random = Worlds(scenario), arena_of(scenario), np.random.default_rng(seed)
    positions, pen = world.herd.positions, shapely.box(5, 21, 14, 27)
    penned = shapely.contains_xy(pen, *positions.T)
    for _ in range(4):
        commands = motions(*random.normal(size=(80, 2)) * 10.0**exponent)
        for _ in range(3):
            world.step(commands)
            points = shapely.points(positions)
            assert shapely.distance(arena.solids, points).min() > 0.5 - 1e-6
            assert shapely.distance(arena.boundary.exterior, points).min() > 0.5 - 1e-6
            assert shapely.contains(arena.boundary, points).all()
            assert (shapely.contains(pen, points) == penned).all()
            assert not contact or nearest_pair(positions) > 1.0 - 1e-6


def test_a_body_slides_along_a_fence_and_reports_its_true_velocity():
    world = world_of(sheep__positions=[[5, 0.5]], arena__boundary=[[0, 0], [20, 20]])
    world.step(motions((3, -4)))
    body = world.herd.bodies[0]
    assert (body.x, body.y, body.vx, body.vy) == pytest.approx((8, 0.5, 3, 0))


def test_a_body_that_meets_nothing_goes_where_it_would_without_contact():
    world = world_of(sheep__positions=[[0, 0], [0, 50]])
    world.move(motions((7, 1), (0.1, 0)), 1.5)
    world.move(motions((7, 1), (0.1, 0)), 0.0)
    assert world.herd.positions == pytest.approx(np.array([[10.5, 1.5], [0.15, 50]]))


@pytest.mark.parametrize('duration', [0.01, 1.0])
def test_a_touch_counts_once_however_long_it_lasts(duration):
    world = world_of(sheep__positions=[[0, 0], [4, 0]])
    for speed, touches in ((1, 1), (-1, 1), (1, 2)):
        for _ in range(round(4 / duration)):
            world.move(motions((speed, 0), (-speed, 0)), duration)
        assert world.herd.collisions == touches
    assert world.herd.positions[:, 0] == pytest.approx([1.5, 2.5])


def test_a_file_of_bodies_keeps_its_speed():
    world = world_of(sheep__positions=[[x, 0] for x in range(5)])
    for _ in range(6):
        world.step(motions(*[(0.4, 0)] * 5))
    assert world.herd.bodies['vx'] == pytest.approx(0.4)


def test_five_thousand_crowd_through_a_gate():
    arena = {'boundary': [[0, 0], [260, 120]], 'fences': [[[130, 0], [130, 120]]]}
    arena |= {'gates': [[130, 60, 6]], 'thickness': 0.2}
    world = world_of(sheep__count=5000, sheep__start=[[0, 0], [129, 120]], arena=arena)
    positions = world.herd.positions
    for _ in range(300):
        way = np.where(positions[:, :1] < 130, [131, 60] - positions, positions - [125, 60])
        world.step(np.pad(0.5 * way / np.linalg.norm(way, axis=1)[:, None], ((0, 0), (0, 1))))
        assert np.hypot(world.herd.bodies['vx'], world.herd.bodies['vy']).max() <= 0.5 + 1e-9
    assert 1.0 - 1e-6 < nearest_pair(positions) < 1.001
    assert (positions[:, 0] > 130).sum() > 200


def test_a_climb_is_slower_than_a_descent():
    ground = {'hills': {'height': 10, 'width': 100}, 'extent': [[-50, -50], [50, 50]]}
    angles = np.linspace(0, math.tau, 8, endpoint=False)
    world = world_of(sheep__positions=[[0, 0]] * 8, contact=False, arena__ground=ground)
    world.move(motions(*zip(np.cos(angles), np.sin(angles), strict=True)), 0.01)
    heights = arena_of(world._scenario).ground.heights
    middle = len(heights) // 2
    patch = heights[middle - 1 : middle + 1, middle - 1 : middle + 1]
    rises = np.cos(angles) * np.diff(patch, axis=1).sum() + np.sin(angles) * np.diff(patch.T).sum()
    speeds = np.hypot(world.herd.bodies['vx'], world.herd.bodies['vy'])
    assert speeds[rises.argmax()] == speeds.min() < speeds[rises.argmin()] < 1


@pytest.mark.parametrize(
    ('keys', 'message'),
    [
        ({'sheep.positions': [[20, 6]]}, r'sheep_0 starts at \[20, 6\], in or against a rock'),
        ({'sheep.positions': [[15, 2], [40, 2]]}, 'sheep_1 .* beyond arena.boundary'),
        ({'sheep.positions': [[15, 2], [15.9, 2]]}, 'sheep_1 .* on top of sheep_0'),
        ({'sheep.positions': [[9, 24]]}, 'sheep_0 .* the goal cannot be reached'),
        ({'dog.positions': [[5, 21]]}, 'dog.positions: dog_0 .* a fence'),
        ({'goal.position': [9, 24]}, 'cannot be reached from sheep.start'),
        ({'goal.position': [20, 6]}, 'goal.position: .* in an obstacle'),
        ({'sheep.start': [[19, 5], [21, 7]]}, 'sheep.start: lies in an obstacle'),
        ({'sheep.count': 500}, r'has room for \d+ solid sheep, not 500'),
        ({'arena.gates': [[17, 17, 1]]}, 'arena.gates.0: lies on no wall'),
        ({'arena.obstacles': [[[0, 0], [2, 2], [2, 0], [0, 2]]]}, r'crosses itself at \[1, 1\]'),
        ({'goal.area': [[0, 0], [1, 1], [2, 2]]}, 'goal.area: encloses no area'),
    ],
)
def test_an_impossible_arena_is_refused_by_name(keys, message):
    possible = {'arena': YARD, 'dog.count': 1, 'dog.positions': [[2, 2]], 'sheep.count': 5}
    possible |= {'sheep.start': [[12, 1], [18, 10]], 'goal': {'position': [17, 20], 'tolerance': 1}}
    if 'sheep.positions' in keys:
        del possible['sheep.count']
    with pytest.raises(InputError, match=message):
        world_of(**possible | keys)
