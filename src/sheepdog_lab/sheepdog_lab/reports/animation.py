"""A run as an animated WebP, which every browser plays and which needs no video encoder."""

import io

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from sheepdog_lab.reports.page import figure_style
from sheepdog_lab.reports.scene import Scene, view_of
from sheepdog_lab.runs.run import Run
from sheepdog_lab.tracks.frames import Tracks

_MOST_FRAMES = 200
_FRAME_MILLISECONDS, _LAST_FRAME_MILLISECONDS = 70, 1500


@figure_style()
def animate(run: Run, tracks: Tracks) -> bytes:
    figure = Figure(figsize=(5.6, 5.6), dpi=100)
    canvas, axes = FigureCanvasAgg(figure), figure.subplots()
    scene = Scene(axes, run, view_of(tracks, run.scenario.units.length))
    axes.set(xlabel=f'x ({run.unit_name})', ylabel=f'y ({run.unit_name})')
    canvas.draw()  # type: ignore[no-untyped-call]
    background = canvas.copy_from_bbox(figure.bbox)  # type: ignore[no-untyped-call]
    images = []
    for index in np.linspace(0, len(tracks) - 1, min(len(tracks), _MOST_FRAMES)).round():
        frame = tracks[int(index) : int(index) + 1]
        clock = axes.text(0.02, 0.96, f'{frame.time[0]:.1f} s', transform=axes.transAxes, zorder=9)
        canvas.restore_region(background)  # type: ignore[no-untyped-call]
        for artist in sorted([*scene.show(frame), clock], key=lambda each: each.get_zorder()):
            axes.draw_artist(artist)
            artist.remove()
        pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        images.append(Image.fromarray(pixels).convert('RGB'))
    durations = [_FRAME_MILLISECONDS] * (len(images) - 1) + [_LAST_FRAME_MILLISECONDS]
    with io.BytesIO() as buffer:
        options = {'duration': durations, 'loop': 0, 'quality': 75, 'method': 0}
        images[0].save(buffer, 'webp', save_all=True, append_images=images[1:], **options)
        return buffer.getvalue()
