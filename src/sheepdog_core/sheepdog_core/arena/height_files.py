"""Read a height map from a PNG, a GeoTIFF or an Esri ASCII grid, and fill its holes."""

import itertools
import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely

from sheepdog_core.arena.height_map import Bounds, HeightMap
from sheepdog_core.arena.pictures import MAX_CELLS, read_picture
from sheepdog_core.arena.projections import (
    CoordinateSystem,
    ask_for_origin,
    check_near,
    coordinate_system,
    could_be_degrees,
    in_metres,
)
from sheepdog_core.arrays import Floats
from sheepdog_core.errors import InputError, blamed_on, excerpt
from sheepdog_core.extras import require_extra
from sheepdog_core.files.inputs import read_text
from sheepdog_core.scenario.arena_schema import Arena, polygon_of
from sheepdog_core.settings import Point

_MAX_TEXT_BYTES = 24 * MAX_CELLS
# Many files mark a hole with -9999, -32768 or the limit of a float, and do not declare that.
_LOWEST, _HIGHEST = -9999.0, 1e30
_USUAL_HOLES = (-9999.0, -32767.0, -32768.0)
_HEIGHT_UNITS = {
    **dict.fromkeys(('m', 'metre', 'meter', 'metres', 'meters'), 1.0),
    **dict.fromkeys(('cm', 'centimetre', 'centimeter'), 0.01),
    **dict.fromkeys(('mm', 'millimetre', 'millimeter'), 0.001),
    **dict.fromkeys(('ft', 'foot', 'feet'), 0.3048),
    'us survey foot': 1200 / 3937,
}
# A cell of a map in degrees is far smaller than this, and the rise across it is far greater.
_DEGREE_CELL, _DEGREE_SLOPE = 0.01, 100.0
_COARSE_POINTS = 65
_GDAL_OPTIONS = {
    'GDAL_DISABLE_READDIR_ON_OPEN': 'EMPTY_DIR',  # It opens no file beside the one that is named.
    'GDAL_PAM_ENABLED': False,
    'GTIFF_HONOUR_NEGATIVE_SCALEY': True,
    'GTIFF_POINT_GEO_IGNORE': True,  # A shift by half a cell and back again would round.
}
_GRID_HEADER = re.compile(r'\s*((nc|nr|no|xll|yll|cell|dx|dy)\S*\s+\S+\s+)*')


class _Raster(NamedTuple):
    values: Floats  # as stored, the top row first; NaN in holes
    # The middles of the first and the last cell, as two rows of (x, y), if the file gives them.
    ends: Floats | None = None
    in_degrees: bool = False
    is_picture: bool = False  # values run from 0 to 1
    projection: str = ''  # the definition of its coordinate system, if that is a projected one
    height_unit: float | None = None  # in metres, if the file says


def read_height_map(arena: Arena, boundary: Bounds | None, unit: float) -> HeightMap:
    """Read `arena.ground.file`. Like a scenario, it is in length units, unless it names others."""
    path = arena.ground.file
    assert path is not None
    with blamed_on(f'arena.ground.file: {path}'):
        return _placed(_read(path), arena, boundary, unit)


def _read(path: Path) -> _Raster:
    try:
        with path.open('rb') as file:
            start = file.read(2)
    except OSError as error:
        raise InputError(f'cannot be read: {error.strerror}') from None
    if start == b'\x89P':
        return _png(path)
    return _geotiff(path) if start in (b'II', b'MM') else _ascii_grid(path)


def _check_size(rows: float, columns: float) -> None:
    if not (rows >= 2 and columns >= 2 and rows * columns <= MAX_CELLS):
        raise InputError(
            f'has {columns:g} × {rows:g} points; the limits are 2 × 2 and {MAX_CELLS:,} in all'
        )


def _png(path: Path) -> _Raster:
    levels, white, alpha = read_picture(path)
    _check_size(*alpha.shape)
    if np.ptp(levels[alpha > 0], axis=1).max(initial=0) > 8:
        raise InputError('is in colour; save the heights as greys, from black for the lowest')
    greys = levels[..., levels.shape[2] // 2] / white
    return _Raster(np.where(alpha > 0, greys, np.nan), is_picture=True)


def _geotiff(path: Path) -> _Raster:
    require_extra('gis', 'rasterio', 'a GeoTIFF')
    import rasterio

    try:
        with warnings.catch_warnings(), rasterio.Env(**_GDAL_OPTIONS):
            warnings.simplefilter('ignore')
            # Other drivers that GDAL could choose, such as VRT, can reach the network.
            with rasterio.open(path, driver='GTiff') as dataset:
                return _band(dataset)
    except (rasterio.errors.RasterioError, OSError, ValueError) as error:
        cause = error.__cause__ or error
        raise InputError(f'is damaged, or of a kind that cannot be read: {cause}') from None


def _band(dataset: Any) -> _Raster:
    _check_size(dataset.height, dataset.width)
    if dataset.count > 1:
        raise InputError('has several bands; save the heights alone')
    stored, transform = dataset.read(1), dataset.transform
    if transform.b or transform.d:
        raise InputError('is rotated; save it with north up')
    cells = np.array([[0.0, 0.0], [dataset.width - 1, dataset.height - 1]])
    cells += 0.0 if dataset.tags().get('AREA_OR_POINT') == 'Point' else 0.5
    ends = cells * (transform.a, transform.e) + (transform.c, transform.f)
    holes = (stored == dataset.nodata) | (dataset.read_masks(1) == 0)
    heights, scale, offset = stored.astype(float), dataset.scales[0], dataset.offsets[0]
    if (scale, offset) != (1.0, 0.0):
        holes |= np.isin(heights, _USUAL_HOLES)
        heights = heights * scale + offset
    return _Raster(
        np.where(holes, np.nan, heights),
        None if transform.is_identity else ends,
        bool(dataset.crs and dataset.crs.is_geographic),
        projection=dataset.crs.to_wkt() if dataset.crs and dataset.crs.is_projected else '',
        height_unit=_HEIGHT_UNITS.get((dataset.units[0] or '').lower()),
    )


def _ascii_grid(path: Path) -> _Raster:
    """GDAL is not used, since it would read a mistyped height as 0, and so make a cliff."""
    # Some programs write the decimal comma of their country.
    text = read_text(path, _MAX_TEXT_BYTES).lower().replace(',', '.')
    start = next(_GRID_HEADER.finditer(text)).end()
    words = text[:start].replace('centre', 'center').split()
    if not {'ncols', 'nrows'} <= set(words):
        raise InputError('is not a PNG, a GeoTIFF, or an ASCII grid with ncols and nrows lines')
    given = dict(zip(words[::2], map(_number, words[1::2]), strict=True))
    _check_size(given['nrows'], given['ncols'])
    rows, columns = int(given['nrows']), int(given['ncols'])
    body = (word for line in text[start:].splitlines() for word in line.split())
    heights = np.fromiter(map(_number, body), float)
    if len(heights) != rows * columns:
        raise InputError(f'holds {len(heights):,} heights, but ncols × nrows is {rows * columns:,}')
    heights[heights == given.get('nodata_value', _LOWEST)] = np.nan
    # A grid that does not say where it lies gets NaN.
    dx, dy = (given.get(name, given.get('cellsize', np.nan)) for name in ('dx', 'dy'))
    west = given.get('xllcorner', given.get('xllcenter', np.nan) - dx / 2.0)
    north = given.get('yllcorner', given.get('yllcenter', np.nan) - dy / 2.0) + rows * dy
    ends = np.array([[0.5, 0.5], [columns - 0.5, rows - 0.5]]) * (dx, -dy) + (west, north)
    return _Raster(heights.reshape(rows, columns), ends)


def _number(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise InputError(f'expected a number, found {excerpt(word)}') from None


def _filled(values: Floats) -> Floats:
    """Fill holes by linear interpolation. Those at the edge take the nearest height."""
    holes = ~((values > _LOWEST) & (values < _HIGHEST))
    if holes.all():
        raise InputError('has no heights: it is all holes')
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
        raise InputError('does not say how high white is; give arena.ground.relief')
    scale = ground.relief if raster.is_picture and ground.relief else unit
    if ground.extent or raster.ends is None or not np.isfinite(raster.ends).all():
        if not (bounds := polygon_of(ground.extent).bounds if ground.extent else boundary):
            raise InputError('does not say where it lies; give arena.ground.extent or a boundary')
        ends = np.array([[bounds[0], bounds[3]], [bounds[2], bounds[1]]])
    elif raster.in_degrees or _looks_like_degrees(raster.ends, heights, arena):
        if arena.origin is None:
            raise InputError(ask_for_origin(raster.ends))
        ends, scale = in_metres(raster.ends, arena.origin), 1.0
    elif raster.projection and (system := coordinate_system(raster.projection)):
        if arena.origin:
            heights, ends = _reprojected(heights, raster.ends, system, arena.origin)
        else:
            ends = raster.ends * system.metres_per_unit(raster.ends)
        scale = system.unit
    else:
        ends = raster.ends * unit
    scale = raster.height_unit or scale
    if not np.all(np.ptp(ends, axis=0) > 0.0):
        raise InputError('has cells of no size; give arena.ground.extent')
    (west, south), (east, north) = ends.min(axis=0).tolist(), ends.max(axis=0).tolist()
    if boundary and shapely.box(west, south, east, north).disjoint(shapely.box(*boundary)):
        raise InputError(
            f'starts at [{west / unit:.10g}, {south / unit:.10g}], and lies wholly outside '
            'arena.boundary; place it with arena.ground.extent'
        )
    along_x, along_y = np.sign(ends[1] - ends[0]).astype(int)
    heights = np.ascontiguousarray(heights[::along_y, ::along_x] * scale)
    return HeightMap(
        heights, west, south, (east - west) / (columns - 1), (north - south) / (rows - 1)
    )


def _reprojected(
    heights: Floats, ends: Floats, system: CoordinateSystem, origin: Point
) -> tuple[Floats, Floats]:
    """Sample a map on as many points east and north of the origin. Return them and their ends."""
    from scipy import ndimage

    corners = system.in_degrees(np.array(list(itertools.product(*ends.T))))
    check_near(corners, origin)
    low, high = corners.min(axis=0), corners.max(axis=0)
    # A projection is so smooth that a coarse grid tells where every point lies in the map.
    longitudes, latitudes = np.meshgrid(*np.linspace(low, high, _COARSE_POINTS).T)
    places = system.from_degrees(np.column_stack([longitudes.ravel(), latitudes.ravel()]))
    cells = ((places - ends[0]) / (ends[1] - ends[0]))[:, ::-1] * np.subtract(heights.shape, 1)
    zoom = np.divide(heights.shape, _COARSE_POINTS)
    fine = [
        ndimage.zoom(c.reshape(longitudes.shape), zoom, order=1, mode='nearest') for c in cells.T
    ]
    sampled = ndimage.map_coordinates(heights, fine, order=1, mode='nearest')
    return sampled, in_metres(np.array([low, high]), origin)


def _looks_like_degrees(ends: Floats, heights: Floats, arena: Arena) -> bool:
    width = float(np.ptp(ends[:, 0]))
    small = could_be_degrees(ends) and width / heights.shape[1] < _DEGREE_CELL
    return small and (arena.origin is not None or float(np.ptp(heights)) > _DEGREE_SLOPE * width)
