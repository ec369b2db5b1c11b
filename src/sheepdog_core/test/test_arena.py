import json
import sys

import numpy as np
import pytest
import shapely
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from PIL import Image

from occlusion_sim.simulation import Simulation
from sheepdog_core.arena import arena_of, edges, free_space
from sheepdog_core.arena.height_files import read_height_map
from sheepdog_core.arena.height_map import height_at, slope_at
from sheepdog_core.errors import InputError
from sheepdog_core.loading import changed_scenario, load_scenario, scenario_from_json
from sheepdog_core.scenario.arena_schema import Arena, Ground
from sheepdog_core.scenario.crowding import is_crowded

METRES = {'units': {'length': 1, 'step': 1}, 'radius': 0.5, 'arena.thickness': 0.2}
# A ramp that rises 0.1 a metre to the east and 0.2 to the north, on 2 m cells, the top row first.
RAMP = 0.1 * np.arange(101, 113, 2.0) + 0.2 * np.arange(209, 199, -2.0)[:, None]
HEADER = 'ncols 6\nnrows 5\nxllcorner 100\nyllcorner 200\ncellsize 2\nNODATA_value -1\n'
SQUARE = [[0, 0], [40, 0], [40, 40], [0, 40], [0, 0]]


def scenario_of(keys):
    return load_scenario('paper', METRES | keys)


def ground_of(path, **keys):
    return arena_of(scenario_of({'arena.ground': {'file': str(path), **keys}})).ground


def ascii_grid(heights, header=HEADER):
    return header + ''.join(' '.join(f'{h:.3f}' for h in row) + '\n' for row in heights)


def geo_tags(corner, cell, model=1):
    keys = (1, 1, 0, 1, 1024, 0, 1, model)
    return {33550: (cell, cell, 0.0), 33922: (0.0, 0.0, 0.0, *corner, 0.0), 34735: keys}


def write_tiff(path, heights, tags):
    Image.fromarray(heights.astype('f4')).save(path, tiffinfo=tags)


def feature(form, coordinates, **properties):
    geometry = {'type': form, 'coordinates': coordinates}
    return {'type': 'Feature', 'geometry': geometry, 'properties': properties}


def with_features(folder, *features, keys=None):
    path = folder / 'farm.geojson'
    path.write_text(json.dumps({'type': 'FeatureCollection', 'features': features}))
    return scenario_of({'arena.geojson': str(path)} | (keys or {}))


def assert_is_ramp(ground):
    assert ground.bounds == pytest.approx((101, 201, 111, 209))
    assert height_at(ground.heights, 1.75, 1.5) == pytest.approx(51.25, abs=1e-3)
    assert slope_at(ground, 104.5, 204.0) == pytest.approx((0.1, 0.2), abs=1e-3)
    assert slope_at(ground, 0.0, 204.0) == pytest.approx((0.0, 0.2), abs=1e-3)


def test_a_gate_opens_a_pen_by_its_width():
    keys = {'arena.boundary': [[0, 0], [40, 40]], 'arena.pens': [[[10, 10], [20, 20]]]}
    for width, parts in ((0.9, 2), (1.1, 1)):
        arena = arena_of(scenario_of(keys | {'arena.gates': [[15, 10, width]]}))
        assert len(free_space(arena, 0.5).geoms) == parts


def test_a_live_change_keeps_the_prepared_arena_and_cannot_move_it():
    scenario = scenario_of({'arena': {'boundary': SQUARE, 'ground.hills.height': 3}})
    assert arena_of(changed_scenario(scenario, {'goal.tolerance': 3})) is arena_of(scenario)
    with pytest.raises(InputError, match=r'arena\.rocks: cannot change'):
        changed_scenario(scenario, {'arena.rocks': [[1, 1, 1]]})


def test_hills_follow_their_seed():
    def heights(seed, hills_seed=None):
        hills = {'height': 7, 'width': 30, 'seed': hills_seed}
        keys = {'seed': seed, 'arena': {'boundary': SQUARE, 'ground.hills': hills}}
        return arena_of(scenario_of(keys)).ground.heights

    assert (heights(1).min(), heights(1).max()) == pytest.approx((0, 7))
    assert np.array_equal(heights(1), heights(2, hills_seed=1))
    assert not np.allclose(heights(1), heights(2))


def test_the_goal_stands_in_its_area_which_counts_while_it_does():
    scenario = scenario_of({'goal': {'area': [[10, 10], [20, 30]], 'tolerance': 2}})
    assert scenario.goal.position == (15, 20)
    assert scenario.goal.polygon_at((15.0, 20.0)).bounds == (10, 10, 20, 30)
    assert scenario.goal.polygon_at((22.0, 20.0)) is None


@pytest.mark.parametrize(
    'content',
    [
        ascii_grid(RAMP).encode(),
        ascii_grid(RAMP).upper().replace('.', ',').replace('\n', '\r\n').encode('utf-8-sig'),
        ascii_grid(RAMP, 'ncols 6 nrows 5 xllcenter 101 yllcenter 201 dx 2 dy 2 ').encode('utf-16'),
    ],
    ids=['plain', 'windows', 'centres'],
)
def test_an_ascii_grid_lies_where_it_says(tmp_path, content):
    (tmp_path / 'map.asc').write_bytes(content)
    assert_is_ramp(ground_of(tmp_path / 'map.asc'))


@pytest.mark.parametrize('keys', [{}, {'extent': [[900, 0], [950, 40]]}])
def test_ground_that_lies_away_from_the_herd_is_refused(tmp_path, keys):
    (tmp_path / 'map.asc').write_text(ascii_grid(RAMP, HEADER.replace('100', '900')))
    scenario = scenario_of({'arena.ground': {'file': str(tmp_path / 'map.asc'), **keys}})
    with pytest.raises(InputError, match=r'starts at \[90[01], .* away from the herd'):
        Simulation(scenario)


@pytest.mark.parametrize('mark', [-1, -9999, np.nan])
def test_holes_are_spanned_without_making_cliffs(tmp_path, mark):
    holed = RAMP.copy()
    holed[1:4, 1:4] = mark
    (tmp_path / 'map.asc').write_text(ascii_grid(holed))
    assert ground_of(tmp_path / 'map.asc').heights == pytest.approx(RAMP[::-1])


def test_a_geotiff_lies_where_it_says_even_with_lzw(tmp_path):
    tags = geo_tags((100.0, 210.0), 2.0)
    write_tiff(tmp_path / 'plain.tif', RAMP, tags)
    Image.fromarray(RAMP.astype('f4')).save(
        tmp_path / 'lzw.tif', compression='tiff_lzw', tiffinfo=tags
    )
    assert_is_ramp(ground_of(tmp_path / 'plain.tif'))
    assert_is_ramp(ground_of(tmp_path / 'lzw.tif'))


def test_a_png_needs_its_relief_and_place(tmp_path):
    path = tmp_path / 'map.png'
    Image.fromarray(np.rint(RAMP / 60 * 65535).astype(np.uint16)).save(path)
    assert_is_ramp(ground_of(path, relief=60, extent=[[101, 201], [111, 209]]))
    with pytest.raises(InputError, match=r'give arena\.ground\.relief'):
        ground_of(path)
    with pytest.raises(InputError, match=r'give arena\.ground\.extent'):
        ground_of(path, relief=60)


@pytest.mark.parametrize('mode', ['L', 'LA', 'P', 'RGB', 'RGBA', 'I;16'])
def test_a_transparent_pixel_is_a_hole(tmp_path, mode):
    greys = np.rint(RAMP * 10 - 400).astype(np.uint8)
    holed = greys.copy()
    holed[2, 2] = 0
    picture, options = Image.fromarray(holed), {'transparency': (0, 0, 0) if mode == 'RGB' else 0}
    picture = Image.fromarray(holed * np.uint16(257)) if mode == 'I;16' else picture.convert(mode)
    if mode == 'I;16' and int(Image.__version__.split('.')[0]) < 11:
        picture = picture.convert('I')  # the only 16-bit mode that it saves with transparency
    if mode.endswith('A'):
        picture.putalpha(Image.fromarray(holed))
        options = {}
    picture.save(tmp_path / 'map.png', **options)
    ground = ground_of(tmp_path / 'map.png', relief=255, extent=[[0, 0], [500, 400]])
    assert ground.heights == pytest.approx(greys[::-1])


def test_a_png_that_is_cut_short_is_refused(tmp_path):
    path = tmp_path / 'map.png'
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(InputError, match='is damaged'):
        ground_of(path, relief=1, extent=[[0, 0], [1e4, 1e4]])


def test_no_file_but_the_named_one_is_read(tmp_path):
    write_tiff(tmp_path / 'map.tif', RAMP, {})
    (tmp_path / 'map.tfw').write_text('2\n0\n0\n-2\n101\n209\n')
    with pytest.raises(InputError, match='does not say where it lies'):
        ground_of(tmp_path / 'map.tif')
    (tmp_path / 'map.vrt').write_text(
        '<VRTDataset rasterXSize="6" rasterYSize="5"><VRTRasterBand band="1"><SimpleSource>'
        f'<SourceFilename>{tmp_path}/map.tif</SourceFilename>'
        '</SimpleSource></VRTRasterBand></VRTDataset>'
    )
    with pytest.raises(InputError, match='is not a PNG'):
        ground_of(tmp_path / 'map.vrt', extent=[[0, 0], [500, 400]])


@settings(derandomize=True, deadline=None, max_examples=25, suppress_health_check=list(HealthCheck))
@given(st.lists(st.floats(-9000, 9000), min_size=30, max_size=30), st.sampled_from(' \t\n'))
def test_an_ascii_grid_keeps_every_bit_of_its_heights(tmp_path, heights, gap):
    path = tmp_path / 'map.asc'
    path.write_text(HEADER.replace('-1', '-9999') + gap.join(map(repr, heights)))
    ground = read_height_map(Arena(ground=Ground(file=path)), None, 1.0)
    assert ground.heights[::-1].ravel().tolist() == heights


def test_a_missing_extra_stops_a_run_but_not_a_reader(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, 'rasterio', None)
    monkeypatch.setattr(sys, 'prefix', str(tmp_path))  # as under pip
    write_tiff(tmp_path / 'map.tif', RAMP, geo_tags((100.0, 210.0), 2.0))
    scenario = scenario_of({'arena.ground.file': str(tmp_path / 'map.tif')})
    with pytest.raises(InputError, match=r"map\.tif: a GeoTIFF needs rasterio.*extra 'gis'"):
        arena_of(scenario)
    assert arena_of(scenario, need_ground=False).ground is None
    assert 'the ground is drawn flat' in capsys.readouterr().err
    (tmp_path / 'map.asc').write_text(ascii_grid(RAMP))
    assert_is_ramp(ground_of(tmp_path / 'map.asc'))  # which needs no extra


def test_a_height_map_in_degrees_needs_an_origin(tmp_path):
    path = tmp_path / 'map.tif'
    write_tiff(path, RAMP, geo_tags((10.0, 60.0), 1 / 3600, model=2))
    with pytest.raises(InputError, match=r'look like degrees.*arena\.origin: \[10\.0'):
        ground_of(path)
    ground = arena_of(scenario_of({'arena': {'origin': [10, 60], 'ground.file': str(path)}})).ground
    assert (ground.dx, ground.dy) == pytest.approx((15.50, 30.95), abs=0.01)


def test_steep_ground_is_a_cliff(tmp_path):
    (tmp_path / 'map.asc').write_text(ascii_grid(RAMP + 9.0 * (np.arange(6) > 2)))
    arena = arena_of(scenario_of({'arena.ground.file': str(tmp_path / 'map.asc')}))
    assert arena.cliffs.bounds == pytest.approx((105, 201, 107, 209), abs=0.3)


@pytest.mark.parametrize(
    ('content', 'message'),
    [
        (ascii_grid(RAMP[1:]), 'holds 24 heights, but ncols × nrows is 30'),
        (ascii_grid(RAMP * np.nan), 'all holes'),
        (HEADER + 'high', "expected a number, found 'high'"),
        (HEADER.replace('ncols 6', 'ncols 1e9') + '1', 'the limits are'),
        (ascii_grid(RAMP, HEADER.replace('cellsize 2', 'cellsize 0')), 'no size'),
        ('x,y,z\n1,2,3\n', 'is not a PNG'),
        ('II*\0 and no more', 'is damaged'),
    ],
    ids=range(7),
)
def test_a_bad_height_map_is_refused_by_name(tmp_path, content, message):
    (tmp_path / 'map').write_text(content)
    with pytest.raises(InputError, match=f'arena.ground.file: .*map: .*{message}'):
        ground_of(tmp_path / 'map')


def test_a_missing_height_map_stops_a_run_but_not_a_reader(tmp_path):
    text = scenario_of(
        {'arena': {'boundary': SQUARE, 'ground.file': str(tmp_path / 'x')}}
    ).to_json()
    scenario = scenario_from_json(text, plugins=False)
    assert arena_of(scenario, need_ground=False).boundary.area == 1600
    with pytest.raises(InputError, match='No such file'):
        arena_of(scenario)


def test_geojson_travels_inside_the_scenario(tmp_path):
    ring = [[[20, 20], [30, 20], [30, 30], [20, 30], [20, 20]], [[22, 22], [28, 22], [22, 28]]]
    scenario = with_features(
        tmp_path,
        feature('Polygon', [SQUARE], kind='boundary'),
        feature('MultiPolygon', [ring]),
        feature('LineString', [[0, 10, 5], [40, 10, 5]], Kind='Fence'),
        feature('LineString', [[4, 10], [8, 10]], kind='gate'),
        feature('Polygon', [[[2, 2], [8, 2], [8, 8], [2, 8]]], kind='goal'),
    )
    (tmp_path / 'farm.geojson').unlink()
    received = scenario_from_json(scenario.to_json())
    arena = arena_of(received)
    assert received.arena == scenario.arena
    assert received.goal.position == (5, 5)
    assert arena.obstacles.equals(shapely.Polygon(ring[0], ring[1:]))
    assert arena.fences.area == pytest.approx(36 * 0.2)


def test_geojson_in_degrees_needs_an_origin(tmp_path):
    field = feature('Polygon', [(np.array(SQUARE) / 40e3 + (-3, 60)).tolist()], kind='boundary')
    with pytest.raises(InputError, match=r'arena\.origin: \[-3\.00000, 60\.00000\]'):
        with_features(tmp_path, field)
    scenario = with_features(tmp_path, field, keys={'arena.origin': [-3, 60]})
    assert arena_of(scenario).boundary.bounds == pytest.approx((0, 0, 55.8, 111.41), abs=0.01)


@pytest.mark.parametrize(
    ('bad', 'message'),
    [
        (feature('Polygon', [[[0, 0], [2, 2], [2, 0], [0, 2]]]), 'Self-intersection'),
        (feature('Point', [1, 1]), "needs a property 'radius'"),
        (feature('Point', [1, 1], kind='fense'), "did you mean 'fence'"),
        (feature('Point', [1, 1], kind='pen'), 'must be a Polygon'),
        (feature('Polygon', 'none'), 'is not valid GeoJSON'),
    ],
)
def test_a_bad_feature_is_refused_by_number(tmp_path, bad, message):
    with pytest.raises(InputError, match=f'farm.geojson: feature 2: .*{message}'):
        with_features(tmp_path, feature('Polygon', [SQUARE]), bad)


points = st.lists(st.integers(0, 6), min_size=2, max_size=2)
lines = st.lists(points, max_size=6)


def is_plainly_good(form, corners, kind):
    if form == 'LineString':
        return kind in (None, 'wall', 'fence') and len(corners) == 2 and corners[0] != corners[1]
    if form == 'Polygon':
        return kind in (None, 'pen', 'wall', 'fence') and corners == [SQUARE]
    return form == 'Point' and kind is None


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@example(('Point', [1, 1]), None)
@example(('LineString', [[0, 0], [1, 1]]), 'fence')
@example(('Polygon', [SQUARE]), 'pen')
@given(
    st.one_of(
        st.tuples(st.just('Point'), points),
        st.tuples(st.sampled_from(['LineString', 'MultiPoint', 'Polygon']), lines),
        st.tuples(st.sampled_from(['Polygon', 'MultiLineString']), st.lists(lines, max_size=2)),
    ),
    st.sampled_from([None, 'boundary', 'pen', 'wall', 'fence', 'goal', 'gate']),
)
def test_any_feature_is_refused_or_gives_valid_geometry(tmp_path, geometry, kind):
    try:
        arena = arena_of(with_features(tmp_path, feature(*geometry, kind=kind, radius=1, width=1)))
    except InputError:
        assert not is_plainly_good(*geometry, kind)
    else:
        assert arena.solids.is_valid
        if is_plainly_good(*geometry, kind):
            assert arena.solids.area > 0


def test_a_boundary_written_in_degrees_is_refused():
    with pytest.raises(InputError, match=r'arena\.boundary: .* if it is in degrees'):
        scenario_of({'arena.boundary': [[-3.001, 60.0], [-3.0, 60.001]]})


def test_ground_that_is_all_noise_is_refused(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (800, 800), np.uint8)
    Image.fromarray(noise).save(tmp_path / 'noise.png')
    with pytest.raises(InputError, match='its cliffs have more than the limit'):
        ground_of(tmp_path / 'noise.png', relief=3, extent=[[0, 0], [800, 800]])


def sawtooth(corners, width, height):
    teeth = np.column_stack([np.linspace(0, width, corners), height * (np.arange(corners) % 2)])
    return np.vstack([teeth, [[width, -50], [0, -50]]]).tolist()


@pytest.mark.parametrize('key', ['boundary', 'obstacles', 'walls', 'fences', 'pens'])
def test_a_sawtooth_much_finer_than_a_body_is_refused(key):
    def keys(width):
        line = sawtooth(1500, width, 2)
        return {f'arena.{key}': line if key == 'boundary' else [line]}

    assert not scenario_of(keys(1500)).arena.is_open
    with pytest.raises(InputError, match=rf'arena\.{key}: has sides so close together'):
        scenario_of(keys(2))


def test_long_spikes_are_refused_before_they_are_checked_for_crossings(tmp_path):
    spikes = np.exp(2j * np.pi * np.arange(4000) / 4000) * np.resize([1, 1000], 4000)
    star = np.column_stack([spikes.real, spikes.imag]).tolist()
    with pytest.raises(InputError, match=r'goal\.area: has sides so close together'):
        scenario_of({'goal.area': star})
    with pytest.raises(InputError, match='feature 1: has sides so close together'):
        with_features(tmp_path, feature('Polygon', [star]))


@settings(max_examples=10)
@given(st.floats(1, 1e4), st.floats(0.01, 100))
def test_a_smooth_outline_is_never_crowded(size, margin):
    assert not is_crowded([shapely.Point(0, 0).buffer(size, 2500).exterior.coords], margin)


def test_long_sides_get_larger_cells_that_still_list_all_in_reach(monkeypatch):
    monkeypatch.setattr(edges, '_MOST_LISTED', 20_000)
    outline = shapely.Polygon(sawtooth(200, 1000, 1000))
    index = edges.index_edges(2.0, outline)
    assert index.sides.shape[1] < 25_000
    for x, y in np.random.default_rng(0).uniform(0, 1000, (30, 2)):
        near = range(*edges.sides_near(index, x, y))
        nearest = min(np.hypot(*edges.towards_side(index.sides, side, x, y)) for side in near)
        assert min(nearest, 2) == pytest.approx(
            min(outline.exterior.distance(shapely.Point(x, y)), 2)
        )
