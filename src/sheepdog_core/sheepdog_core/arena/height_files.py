"""Read a height map from a PNG, a GeoTIFF or an Esri ASCII grid, and fill its holes."""

import logging
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sheepdog_core.arena.degrees import ask_for_origin, could_be_degrees, in_metres
from sheepdog_core.arena.height_map import Bounds, HeightMap
from sheepdog_core.arena.shapes import polygon_of
from sheepdog_core.arrays import Floats
from sheepdog_core.errors import InputError, excerpt
from sheepdog_core.files.inputs import read_text
from sheepdog_core.scenario.arena_schema import Arena

MAX_POINTS = 4096**2
_MAX_TEXT_BYTES = 24 * MAX_POINTS
# Surveys mark a hole with -9999, -32768 or a float's limit, and often do not say so.
_LOWEST, _HIGHEST = -9999.0, 1e30
# A cell of a map in degrees is far smaller than this, and the rise across it far greater.
_DEGREE_CELL, _DEGREE_SLOPE = 0.01, 100.0
_GEOGRAPHIC, _PIXEL_IS_POINT = 2, 2


class _Raster(NamedTuple):
    values: Floats  # as stored, the top row first; NaN in holes
    # The middles of the first and the last cell, as two rows of (x, y), if the file places itself.
    ends: Floats | None = None
    in_degrees: bool = False
    is_picture: bool = False  # values run from 0 to 1


class _Unusable(Exception):  # noqa: N818
    """What is wrong with a file, without its name."""


def read_height_map(arena: Arena, boundary: Bounds | None, unit: float) -> HeightMap:
    """Read `arena.ground.file`. Like a scenario, it is in length units, unless it is in degrees."""
    path = arena.ground.file
    assert path is not None
    try:
        return _placed(_read(path), arena, boundary, unit)
    except OSError as error:
        problem = f'cannot be read: {error.strerror or error}'
    except _Unusable as error:
        problem = str(error)
    raise InputError(f'arena.ground.file: {path}: {problem}')


def _read(path: Path) -> _Raster:
    with path.open('rb') as file:
        start = file.read(4)
    if start == b'\x89PNG':
        reader = _read_png
    else:
        reader = _read_tiff if start[:2] in (b'II', b'MM') else _read_ascii_grid
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore')
            return reader(path)
    except (_Unusable, InputError):
        raise
    except Exception as error:  # noqa: BLE001  # decoders raise all sorts on a damaged file
        raise _Unusable(f'is damaged, or of a kind that cannot be read: {error}') from None


def _check_size(rows: float, columns: float) -> None:
    if not (rows >= 2 and columns >= 2 and rows * columns <= MAX_POINTS):
        raise _Unusable(
            f'has {columns:g} × {rows:g} points; the limits are 2 × 2 and {MAX_POINTS:,} in all'
        )


def _read_png(path: Path) -> _Raster:
    from PIL import Image

    with Image.open(path) as image:
        _check_size(image.height, image.width)
        if image.mode.startswith('I'):
            levels = np.asarray(image, float)
            holes = levels == image.info.get('transparency', -1)
            return _Raster(np.where(holes, np.nan, levels / 65535.0), is_picture=True)
        pixels = np.asarray(image.convert('RGBA'))
    shown = pixels[..., 3] > 0
    if np.ptp(pixels[shown][:, :3], axis=-1).max(initial=0) > 8:
        raise _Unusable('is in colour; save the heights as greys, from black for the lowest')
    return _Raster(np.where(shown, pixels[..., 1] / 255.0, np.nan), is_picture=True)


def _read_tiff(path: Path) -> _Raster:
    import tifffile

    logging.getLogger('tifffile').setLevel(logging.CRITICAL)
    with tifffile.TiffFile(path) as file:
        page, keys = file.pages[0], file.geotiff_metadata or {}
        if len(page.shape) != 2:
            raise _Unusable('has several bands; save the heights alone')
        _check_size(*page.shape)
        try:
            stored = page.asarray()
        except (ValueError, ImportError, NotImplementedError):
            from PIL import Image  # has LZW and the float predictor, which tifffile alone lacks

            with Image.open(path) as image:
                stored = np.asarray(image)
        no_data = float(page.tags.valueof('GDAL_NODATA', 'nan'))
    values = np.where(stored == no_data, np.nan, stored.astype(float))
    return _Raster(values, _tiff_ends(keys, values), keys.get('GTModelTypeGeoKey') == _GEOGRAPHIC)


def _tiff_ends(keys: dict[str, Any], values: Floats) -> Floats | None:
    cells = np.array([[0.0, 0.0], np.subtract(values.shape[::-1], 1.0)])
    cells += 0.0 if keys.get('GTRasterTypeGeoKey') == _PIXEL_IS_POINT else 0.5
    if 'ModelTransformation' in keys:
        matrix = np.reshape(keys['ModelTransformation'], (4, 4))
        if matrix[0, 1] or matrix[1, 0]:
            raise _Unusable('is rotated; save it with north up')
        return np.asarray(cells * matrix.diagonal()[:2] + matrix[:2, 3])
    if 'ModelPixelScale' in keys and 'ModelTiepoint' in keys:
        tie, (width, height, *_) = np.ravel(keys['ModelTiepoint']), keys['ModelPixelScale']
        return np.asarray((cells - tie[:2]) * (width, -height) + tie[3:5])
    return None


def _read_ascii_grid(path: Path) -> _Raster:
    # Some programs write the decimal comma of their country.
    text = read_text(path, _MAX_TEXT_BYTES).lower().replace(',', '.')
    header: dict[str, float] = {}
    while (words := text.split(maxsplit=2))[2:] and words[0].startswith(
        ('nc', 'nr', 'no', 'xll', 'yll', 'cell', 'dx', 'dy')
    ):
        header[words[0].replace('centre', 'center')], text = _number(words[1]), words[2]
    if not {'ncols', 'nrows'} <= header.keys():
        raise _Unusable('is not a PNG, a GeoTIFF, or an ASCII grid with ncols and nrows lines')
    _check_size(header['nrows'], header['ncols'])
    rows, columns = int(header['nrows']), int(header['ncols'])
    lines = (np.array([_number(word) for word in line.split()]) for line in text.splitlines())
    values = np.concatenate(list(lines))
    if len(values) != rows * columns:
        raise _Unusable(f'holds {len(values):,} heights, but ncols × nrows is {rows * columns:,}')
    values[values == header.get('nodata_value')] = np.nan
    ends = np.empty((2, 2))
    for axis, name, points in ((0, 'x', columns), (1, 'y', rows)):
        size = header.get(f'd{name}', header.get('cellsize', np.nan))
        low = header.get(f'{name}llcenter', header.get(f'{name}llcorner', np.nan) + size / 2.0)
        ends[:, axis] = low, low + size * (points - 1)
    ends[:, 1] = ends[::-1, 1]
    return _Raster(values.reshape(rows, columns), ends if np.isfinite(ends).all() else None)


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise _Unusable(f'expected a number, found {excerpt(word)}') from None


def _filled(values: Floats) -> Floats:
    """Span the holes linearly from their rims. Those at the edge take the nearest height."""
    holes = ~((values > _LOWEST) & (values < _HIGHEST))
    if holes.all():
        raise _Unusable('has no heights: it is all holes')
    if not holes.any():
        return values
    from scipy import interpolate, ndimage, spatial

    nearest = ndimage.distance_transform_edt(holes, return_distances=False, return_indices=True)
    filled: Floats = values[tuple(nearest)]
    rims = ndimage.binary_dilation(holes) & ~holes
    try:
        spanned = interpolate.griddata(np.argwhere(rims), values[rims], np.argwhere(holes))
    except spatial.QhullError:  # the rim is one straight line
        return filled
    filled[holes] = np.where(np.isnan(spanned), filled[holes], spanned)
    return filled


def _placed(raster: _Raster, arena: Arena, boundary: Bounds | None, unit: float) -> HeightMap:
    ground, heights = arena.ground, _filled(raster.values)
    rows, columns = heights.shape
    if raster.is_picture and ground.relief is None:
        raise _Unusable('does not say how high white is; give arena.ground.relief')
    scale = ground.relief if raster.is_picture and ground.relief else unit
    if ground.extent or raster.ends is None:
        if not (bounds := polygon_of(ground.extent).bounds if ground.extent else boundary):
            raise _Unusable('does not say where it lies; give arena.ground.extent or a boundary')
        ends = np.array([[bounds[0], bounds[3]], [bounds[2], bounds[1]]])
    elif raster.in_degrees or _looks_like_degrees(raster.ends, heights, arena):
        if arena.origin is None:
            raise _Unusable(ask_for_origin(raster.ends))
        ends, scale = in_metres(raster.ends, arena.origin), 1.0
    else:
        ends = raster.ends * unit
    if not np.all(np.ptp(ends, axis=0) > 0.0):
        raise _Unusable('has cells of no size; give arena.ground.extent')
    (west, south), (east, north) = ends.min(axis=0).tolist(), ends.max(axis=0).tolist()
    if boundary and not polygon_of(((west, south), (east, north))).intersects(
        polygon_of((boundary[:2], boundary[2:]))
    ):
        raise _Unusable(
            f'starts at [{west / unit:.10g}, {south / unit:.10g}], and lies wholly outside '
            'arena.boundary; place it with arena.ground.extent'
        )
    along_x, along_y = np.sign(ends[1] - ends[0]).astype(int)
    heights = np.ascontiguousarray(heights[::along_y, ::along_x] * scale)
    return HeightMap(
        heights, west, south, (east - west) / (columns - 1), (north - south) / (rows - 1)
    )


def _looks_like_degrees(ends: Floats, heights: Floats, arena: Arena) -> bool:
    width = float(np.ptp(ends[:, 0]))
    small = could_be_degrees(ends) and width / heights.shape[1] < _DEGREE_CELL
    return small and (arena.origin is not None or float(np.ptp(heights)) > _DEGREE_SLOPE * width)
