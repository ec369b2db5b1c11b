"""Write the tags and the calibration board as a PDF, at true size."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Outline

from hw_bridge.roster import Roster
from hw_bridge.tracking.camera.charuco import BOARD, SQUARES
from hw_bridge.tracking.camera.detection import load_dictionary, tag_cells
from hw_bridge.tracking.camera.lens import Image

_A4 = 210.0, 297.0  # lengths are in mm
_BOARD_WIDTH = 180.0


def tag_pages(roster: Roster) -> list[Figure]:
    assert roster.camera
    camera, side = roster.camera, 1000 * roster.camera.tag_size
    titles = {number: f'{name}: tag {number}' for name, number in roster.tags.items()}
    titles |= {
        n: f'floor tag {n}: centre at ({x:g}, {y:g}) m' for n, (x, y) in camera.floor.items()
    }
    dictionary, pages = load_dictionary(camera.dictionary, titles), []
    for number, title in titles.items():
        cells = tag_cells(dictionary, number)
        edge = side / 2 + side / len(cells)
        axes = _page(title, f'{camera.dictionary}, {side:g} mm. Keep the white margin.', edge)
        _fill(axes, cells, side)
        axes.plot(*edge * np.array([[1, 1, -1, -1, 1], [1, -1, -1, 1, 1]]), ':', c='0.7', lw=0.5)
        if number in camera.floor:  # marks that point to the centre
            for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1)):
                axes.plot(*np.outer((x, y), (edge, edge + 4)), c='k', lw=0.5)
        else:
            axes.arrow(0, edge + 3, 0, 6, width=1.5, color='k')
            axes.text(6, edge + 6, 'FRONT', size=14)
        pages.append(axes)
    pages.append(_page('Calibration board', 'Glue it to something flat and stiff.', 100))
    _fill(pages[-1], BOARD.generateImage([8 * count for count in SQUARES]), _BOARD_WIDTH)
    return [axes.figure for axes in pages if isinstance(axes.figure, Figure)]


def write_pdf(pages: list[Figure], path: Path) -> None:
    with PdfPages(path) as pdf:
        for page in pages:
            pdf.savefig(page)


def _page(title: str, note: str, reach: float) -> Axes:
    """Make an A4 page, or a larger one if needed, with its origin in the middle."""
    width, height = max(_A4[0], 2 * reach), max(_A4[1], 2 * reach + 90)
    axes = Figure(figsize=(width / 25.4, height / 25.4)).add_axes((0, 0, 1, 1))
    axes.set(xlim=(-width / 2, width / 2), ylim=(-height / 2, height / 2))
    axes.set_axis_off()
    axes.text(0, reach + 26, title, size=18, ha='center')
    axes.text(0, reach + 19, note, size=10, ha='center')
    ticks, base = np.arange(-50, 51), -reach - 16
    axes.vlines(ticks, base, base + 2 + 2 * (ticks % 10 == 0), color='k', lw=0.4)
    axes.text(0, base - 6, 'Print at 100%: this ruler must be 100 mm long.', size=10, ha='center')
    return axes


def _fill(axes: Axes, cells: Image, width: float) -> None:
    """Draw the black cells as one shape, so that no seams show between them."""
    rows, columns = cells.shape
    square = np.array([[0, 0], [1, 0], [1, -1], [0, -1], [0, 0]])
    corners = [(x - columns / 2, rows / 2 - y) for y, x in np.argwhere(cells < 128)]
    squares = (Outline((square + corner) * width / columns, closed=True) for corner in corners)
    axes.add_artist(PathPatch(Outline.make_compound_path(*squares), color='k', lw=0))
