import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from occlusion_sim.physics.placement import place_herd
from occlusion_sim.sensing import perception
from occlusion_sim.sensing.horizon import hills_of, is_gentle
from occlusion_sim.sensing.perception import Perception
from occlusion_sim.sensing.shadows import make_view, scan
from occlusion_sim.sensing.visibility import check_discs
from sheepdog_core.agents.percepts import RADIO_WORDS, seen_by
from sheepdog_core.arena import arena_of
from sheepdog_core.arena.height_map import HeightMap, height_at
from sheepdog_core.errors import InputError
from sheepdog_core.herd import DOG, GOAL, SHEEP
from sheepdog_core.loading import load_scenario

# Every arena here has ground and obstacles, so that the kernels compile once.
YARD = {
    'units': {'length': 1, 'step': 1},
    'radius': 0.4,
    'arena': {'boundary': [[-50, -50], [50, 50]], 'rocks': [[-40, 40, 1]], 'thickness': 0.2},
    'arena.ground': {'eye_height': 0.8, 'hills': {'height': 1e-6, 'width': 50}},
    'perception': {'range': 30, 'feeler_length': 4},
    'goal': {'position': [0, 10], 'tolerance': 1},
    'dog.positions': [[0, -10]],
}


def sense(keys, move=lambda bodies: None):
    scenario = load_scenario('paper', YARD | keys)
    herd = place_herd(scenario)
    move(herd.bodies)
    return Perception(scenario).sense(herd, np.zeros((1, RADIO_WORDS)))


def who(percepts, index=0):
    return seen_by(percepts, index)[['kind', 'number']].tolist()


def ridge(folder, height):
    rows = ''.join(f'{h} {h} {h}\n' for h in np.interp(range(21), [6, 10, 14], [0, height, 0]))
    (folder / 'ridge.asc').write_text(f'ncols 3\nnrows 21\n{rows}')
    extent = [[-10, -10], [10, 10]]
    return {'file': str(folder / 'ridge.asc'), 'extent': extent, 'eye_height': 0.8}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(-9, 9)), max_size=48), st.floats(0.1, 2))
def test_peeking_sees_what_the_sweep_sees(points, radius):
    views = make_view(48), make_view(48)
    for view, (look, *options) in zip(views, ((check_discs, False, None), (scan,)), strict=True):
        view.x[: len(points)], view.y[: len(points)] = np.reshape(points, (-1, 2)).T
        look(view, len(points), radius, *options)
    assert list(views[0].visible[: len(points)]) == list(views[1].visible[: len(points)])


@pytest.mark.parametrize('reach', [3, 12, 60])
def test_percepts_by_the_grid_are_those_by_brute_force(monkeypatch, reach):
    keys = {'sheep': {'count': 700, 'start': [[-45, 0], [0, 45]]}, 'perception.range': reach}
    gridded = sense(keys)
    monkeypatch.setattr(perception, 'is_small_herd', lambda _: True)
    for ours, plain in zip(gridded, sense(keys), strict=True):
        assert ours.offsets.tolist() == plain.offsets.tolist()
        assert ours.neighbours.tolist() == plain.neighbours.tolist()
    assert len(gridded[SHEEP].neighbours) > 700


def test_a_wall_hides_what_a_fence_does_not():
    keys, line = {'sheep.positions': [[3, 8], [20, 8]]}, [[[-5, 0], [5, 0]]]
    everything = [(SHEEP, 0), (SHEEP, 1), (GOAL, 0)]
    assert who(sense(keys | {'arena.fences': line})[DOG]) == everything
    assert who(sense(keys | {'arena.walls': line})[DOG]) == [(SHEEP, 1)]
    assert who(sense(keys | {'arena.walls': line})[SHEEP]) == [(SHEEP, 1)]


def test_obstacles_hide_just_those_whose_line_of_sight_they_cross():
    keys = {'arena.rocks': [[-20, 20, 4], [-8, 30, 2]], 'arena.walls': [[[-40, 5], [-10, 12]]]}
    keys |= {'sheep': {'count': 200, 'start': [[-45, 0], [0, 45]]}, 'perception.range': 12}
    keys |= {'radius': 1e-5}
    scenario = load_scenario('paper', YARD | keys)
    positions, sheep = place_herd(scenario).positions[:200], sense(keys)[SHEEP]
    for index, own in enumerate(positions):
        lines = shapely.linestrings(np.stack([np.tile(own, (200, 1)), positions], axis=1))
        clear = ~shapely.intersects(arena_of(scenario).obstacles, lines)
        expected = set(np.flatnonzero(clear & (shapely.length(lines) <= 12))) - {index}
        assert {number for kind, number in who(sheep, index) if kind == SHEEP} == expected


@pytest.mark.parametrize(('height', 'far_side'), [(0.7, [(SHEEP, 1), (GOAL, 0)]), (2, [])])
def test_a_hill_above_the_eyes_hides_its_far_side(tmp_path, height, far_side):
    keys = {'sheep.positions': [[5, -2], [-4, 8]], 'arena.ground': ridge(tmp_path, height)}
    sheep, dog = sense(keys)
    assert who(dog) == [(SHEEP, 0), *far_side]
    assert (sheep.agents[0].slope_x, sheep.agents[0].slope_y) == pytest.approx((0, height / 4))


def test_a_wall_shades_the_light_sensors():
    def lit(**arena):
        keys = {'perception.sensor': 'light', 'sheep.positions': [[0, 100]], 'arena': arena}
        scenario = load_scenario('paper', keys | {'dog.positions': [[0, -100]]})
        _, dog = Perception(scenario).sense(place_herd(scenario), np.zeros((1, RADIO_WORDS)))
        return (SHEEP, 0) in who(dog)

    assert lit(walls=[[[100, 0], [200, 0]]])
    assert not lit(walls=[[[-100, 0], [200, 0]]])


def test_a_dog_may_see_farther_than_a_sheep():
    keys = {'sheep.positions': [[10, -10]], 'perception': {'range': 5, 'dog_range': 15}}
    sheep, dog = sense(keys)
    assert (who(sheep), who(dog)) == ([], [(SHEEP, 0)])


def test_feelers_fan_out_about_the_way_of_travel():
    def head_north(bodies):
        bodies['vy'], bodies['heading'] = 1.0, 2.0

    sheep, _ = sense({'sheep.positions': [[49, 47]]}, head_north)
    assert sheep.agents[0].feelers == pytest.approx([0.75, 1 - math.sqrt(2) / 4, 0.25, 0, 0])


@pytest.mark.parametrize('sensor', ['ideal', 'light'])
def test_a_herd_too_large_for_memory_is_refused(sensor):
    scenario = load_scenario('paper', {'sheep.count': 10**6, 'perception.sensor': sensor})
    with pytest.raises(InputError, match=r'sheep\.count: 1,000,000 sheep .* GB are free'):
        Perception(scenario)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(0, 2**32), st.floats(0.5, 12), st.floats(0.5, 3))
def test_ground_that_counts_as_gentle_hides_nothing(seed, reach, dy):
    random = np.random.default_rng(seed)
    heights = np.cumsum(random.normal(size=(12, 12)), axis=0) * np.linspace(0.001, 1, 12) ** 3
    gentle = hills_of(HeightMap(heights, 0.0, 0.0, 2.0, dy), reach, 0.4).gentle
    for column, row, bearing in random.uniform(-2, 14, (400, 3)):
        if is_gentle(gentle, column, row):
            shares = np.linspace(0, 1, 20)
            columns, rows = reach * math.cos(bearing) / 2.0, reach * math.sin(bearing) / dy
            line = [height_at(heights, column + s * columns, row + s * rows) for s in shares]
            assert np.max(line - np.linspace(line[0], line[-1], 20)) <= 0.4
