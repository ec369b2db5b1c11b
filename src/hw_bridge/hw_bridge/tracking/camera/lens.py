"""A camera's calibration, as ROS's camera_info YAML file holds it.

Points in a plane are complex numbers. A pixel's centre has whole coordinates, as in OpenCV.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import yaml
from numpy.typing import NDArray

from sheepdog_core.arrays import Floats
from sheepdog_core.errors import InputError, blamed_on, excerpt, suggest
from sheepdog_core.files.inputs import read_text
from sheepdog_core.files.yaml_reader import parse_yaml

Points = NDArray[np.complex128]
Image = NDArray[Any]

RECALIBRATE = "make a calibration with 'sheepdog track ROSTER --calibrate'"
# How many coefficients each model may have.
_MODELS = {'plumb_bob': (4, 5), 'rational_polynomial': (8, 12, 14), 'equidistant': (4,)}
_LARGEST_SIDE = 16384


def as_pairs(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def as_points(pairs: Any) -> Points:
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1], np.complex128)


@dataclass(frozen=True)
class Lens:
    """Converts between pixels and rays. A ray is where it meets the camera's plane z = 1."""

    size: tuple[int, int]  # width and height
    matrix: Floats
    distortion: Floats
    model: str = 'plumb_bob'

    @property
    def focal_length(self) -> float:
        return float(self.matrix[0, 0] + self.matrix[1, 1]) / 2

    def pixels(self, rays: Points) -> Points:
        points = np.column_stack([as_pairs(rays.ravel()), np.ones(rays.size)])[:, None]
        project = cv2.fisheye.projectPoints if self.model == 'equidistant' else cv2.projectPoints
        pixels, _ = project(points, np.zeros(3), np.zeros(3), self.matrix, self.distortion)
        return as_points(pixels).reshape(rays.shape)

    def rays(self, pixels: Points) -> Points:
        if not pixels.size:
            return pixels
        module: Any = cv2.fisheye if self.model == 'equidistant' else cv2
        aim = pixels
        # OpenCV stops after five iterations, which leaves an error at the edge of a wide lens.
        for _ in range(8):
            pairs = as_pairs(aim).reshape(-1, 1, 2)
            found = module.undistortPoints(pairs, self.matrix, self.distortion)
            rays = as_points(found).reshape(pixels.shape)
            if np.abs(error := pixels - self.pixels(rays)).max() < 0.005:
                break
            aim = aim + error
        return rays

    def check_size(self, image: Image) -> None:
        height, width = image.shape[:2]
        if (width, height) != self.size:
            raise InputError(
                f'the calibration is for a resolution of {self.size[0]}x{self.size[1]}, but the '
                f"picture has {width}x{height}: change the camera's resolution, or {RECALIBRATE}"
            )

    def as_yaml(self) -> str:
        def matrix(values: Floats) -> dict[str, Any]:
            rows, columns = values.shape
            return {'rows': rows, 'cols': columns, 'data': values.ravel().tolist()}

        data = {
            'image_width': self.size[0],
            'image_height': self.size[1],
            'camera_name': 'camera',
            'camera_matrix': matrix(self.matrix),
            'distortion_model': self.model,
            'distortion_coefficients': matrix(self.distortion.reshape(1, -1)),
            'rectification_matrix': matrix(np.eye(3)),
            'projection_matrix': matrix(self.matrix @ np.eye(3, 4)),
        }
        return yaml.safe_dump(data, sort_keys=False, default_flow_style=None)


def load_lens(path: Path) -> Lens:
    with blamed_on('camera.calibration'):
        if not path.exists():
            raise InputError(f'{path}: no such file; {RECALIBRATE}')
        text = read_text(path)
        if '!!opencv-matrix' in text:
            raise InputError(f"{path}: is in OpenCV's format, not ROS's camera_info; {RECALIBRATE}")
        data = parse_yaml(text, str(path)).data
        with blamed_on(str(path)):
            return _from_camera_info(data)


def _from_camera_info(data: Any) -> Lens:
    if not isinstance(data, dict):
        raise InputError(f"is not ROS's camera_info YAML; {RECALIBRATE}")
    width, height = (_side(data, key) for key in ('image_width', 'image_height'))
    matrix = _numbers(data, 'camera_matrix')
    if len(matrix) != 9:
        raise InputError(f'camera_matrix: expected 9 numbers, found {len(matrix)}')
    fx, _, cx, _, fy, cy, *last_row = matrix
    if not (min(fx, fy) > 1 and 0 < cx < width and 0 < cy < height and last_row == [0, 0, 1]):
        raise InputError(
            f'camera_matrix: does not fit a resolution of {width}x{height}; {RECALIBRATE}'
        )
    distortion = _numbers(data, 'distortion_coefficients')
    model = str(data.get('distortion_model') or 'plumb_bob')  # as ROS reads an old file
    if model not in _MODELS:
        raise InputError(
            f'distortion_model: {excerpt(model)} is unknown; {suggest(model, _MODELS)}'
        )
    if not distortion.any():
        distortion = np.zeros(_MODELS[model][0])
    if len(distortion) not in _MODELS[model]:
        counts = ' or '.join(map(str, _MODELS[model]))
        raise InputError(
            f'distortion_coefficients: {model} has {counts} of them, not {len(distortion)}'
        )
    return Lens((width, height), matrix.reshape(3, 3), distortion, model)


def _side(data: dict[str, Any], key: str) -> int:
    value = data.get(key)
    if not (isinstance(value, (int, float)) and 16 <= value <= _LARGEST_SIDE and value % 1 == 0):
        raise InputError(f'{key}: expected 16 to {_LARGEST_SIDE} pixels, found {excerpt(value)}')
    return int(value)


def _numbers(data: dict[str, Any], key: str) -> Floats:
    values = data.get(key)
    values = values.get('data') if isinstance(values, dict) else values
    if not isinstance(values, list) or not all(
        type(value) in (int, float) and abs(value) < 1e9 for value in values
    ):
        raise InputError(f'{key}: expected `data` with a list of numbers, found {excerpt(values)}')
    return np.array(values, float)
