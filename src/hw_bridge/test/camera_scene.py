"""Make a camera's pictures by casting rays, with none of the tracker's code."""

import dataclasses
import math

import cv2
import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from hw_bridge.roster import load_roster

FLOOR = {0: (-1.2, -0.7), 1: (1.2, -0.7), 2: (1.2, 0.7), 3: (-1.2, 0.7)}
SIDE = 0.12
_SAMPLES = 3  # along each side of a pixel


@dataclasses.dataclass
class Card:
    """A tag on white paper, on a dark disc if it has a `body`."""

    number: int
    x: float
    y: float
    heading: float = 0.0
    height: float = 0.0
    body: float = 0.0
    side: float = SIDE
    margin: float = 0.02


@dataclasses.dataclass
class View:
    """A camera that looks at the origin. Angles are in degrees."""

    size: tuple = (1280, 720)
    distance: float = 2.5
    tilt: float = 15.0
    azimuth: float = 80.0
    roll: float = 2.0
    focal: float = 0.6  # as a share of the width
    distortion: tuple = (-0.15, 0.04, 0.001, -0.001, 0.0)
    model: str = 'plumb_bob'
    blur: float = 0.8
    noise: float = 3.0
    shade: float = 0.4
    dictionary: str = 'DICT_4X4_50'

    @property
    def matrix(self):
        (width, height), focal = self.size, self.focal * self.size[0]
        return np.array([[focal, 0, width / 2 + 6], [0, focal * 1.002, height / 2 - 4], [0, 0, 1]])

    @property
    def frame(self):
        """The camera's axes as columns, and its place."""
        axis = np.array([math.cos(a := math.radians(self.azimuth)), math.sin(a), 0])
        lean = Rotation.from_rotvec(math.radians(self.tilt) * axis)
        axes = (lean * Rotation.from_euler('z', self.roll, degrees=True)).as_matrix() * [1, -1, -1]
        return axes, -self.distance * axes[:, 2]

    def _distort(self, x, y):
        squared = x * x + y * y
        if self.model == 'equidistant':
            angle = np.arctan(radius := np.sqrt(squared) + 1e-12)
            gain = angle * np.polyval([*self.distortion[::-1], 1], angle**2) / radius
            return x * gain, y * gain
        k1, k2, p1, p2, k3, k4, k5, k6 = (*self.distortion, 0, 0, 0)[:8]
        gain = np.polyval([k3, k2, k1, 1], squared) / np.polyval([k6, k5, k4, 1], squared)
        return (
            x * gain + 2 * p1 * x * y + p2 * (squared + 2 * x * x),
            y * gain + p1 * (squared + 2 * y * y) + 2 * p2 * x * y,
        )

    def project(self, points):
        axes, place = self.frame
        x, y, z = ((np.asarray(points) - place) @ axes).T
        return (self.matrix[:2] @ [*self._distort(x / z, y / z), np.ones_like(x)]).T

    def cast(self, u, v, height):
        """Return where the rays through pixels meet a level plane."""
        (fx, _, cx), (_, fy, cy), _ = self.matrix
        x, y = aim = (u - cx) / fx, (v - cy) / fy
        for _ in range(20):
            seen = self._distort(x, y)
            x, y = x + aim[0] - seen[0], y + aim[1] - seen[1]
        axes, place = self.frame
        rays = np.stack([x, y, np.ones_like(x)], axis=-1) @ axes.T
        hits = place + rays * ((height - place[2]) / rays[..., 2:])
        return hits[..., 0], hits[..., 1]

    def sees(self, card):
        reach = [(card.x + x, card.y + y, card.height) for x in (-0.1, 0.1) for y in (-0.1, 0.1)]
        pixels = self.project(reach)
        return bool((pixels > 0).all() and (pixels < self.size).all())

    def draw(self, cards):
        """Return the light that falls on each pixel, from 0 to 1."""
        width, height = self.size
        light = np.full((height, width), 0.5, np.float32)
        dictionary = cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, self.dictionary))
        cells = dictionary.markerSize + 2
        for card in sorted(cards, key=lambda card: card.height):
            reach = max(1.42 * (card.side / 2 + card.margin), card.body)
            box = [
                (card.x + x, card.y + y, card.height)
                for x in (-reach, reach)
                for y in (-reach, reach)
            ]
            pixels = self.project(box)
            left, top = np.clip(pixels.min(axis=0) - 2, 0, self.size).astype(int)
            right, bottom = np.clip(pixels.max(axis=0) + 3, 0, self.size).astype(int)
            if left == right or top == bottom:
                continue
            patch = light[top:bottom, left:right]
            u, v = np.meshgrid(*(
                first + (np.arange((end - first) * _SAMPLES) + 0.5) / _SAMPLES - 0.5
                for first, end in ((left, right), (top, bottom))
            ))  # fmt: skip
            x, y = self.cast(u, v, card.height)
            own = (x - card.x + 1j * (y - card.y)) * np.exp(-1j * card.heading)
            fine = np.kron(patch, np.ones((_SAMPLES, _SAMPLES)))
            fine[abs(own) < card.body] = 0.15
            out = np.maximum(abs(own.real), abs(own.imag)) - card.side / 2
            fine[out < card.margin] = 0.9
            row, column = (
                (0.5 - part[out < 0] / card.side) * cells for part in (own.real, own.imag)
            )
            bits = dictionary.generateImageMarker(card.number, cells) > 0
            fine[out < 0] = np.where(bits[row.astype(int), column.astype(int)], 0.9, 0.08)
            patch[:] = fine.reshape(bottom - top, _SAMPLES, -1, _SAMPLES).mean(axis=(1, 3))
        return light

    def expose(self, light, seed=0):
        """Add uneven light, blur and noise."""
        random = np.random.default_rng(seed)
        shade = 1 - self.shade * np.linspace(0, 1, self.size[0], dtype=np.float32) ** 2
        image = cv2.GaussianBlur(255 * light * shade, (0, 0), self.blur)
        image += self.noise * random.standard_normal(image.shape, np.float32)
        return np.clip(image, 0, 255).round().astype(np.uint8)

    def picture(self, cards, seed=0):
        return self.expose(self.draw(cards), seed)

    def camera_info(self):
        return yaml.safe_dump({
            'image_width': self.size[0],
            'image_height': self.size[1],
            'camera_matrix': {'rows': 3, 'cols': 3, 'data': self.matrix.ravel().tolist()},
            'distortion_model': self.model,
            'distortion_coefficients': {'data': [float(each) for each in self.distortion]},
        })  # fmt: skip


def floor_cards(turns=(0.3, 2.0, -1.1, 3.0)):
    return [Card(n, *FLOOR[n], turn) for n, turn in zip(FLOOR, turns, strict=True)]


def name_of(card):
    return f'sheep_{card.number - 11}' if card.number > 10 else 'dog_0'


def write_roster(folder, view, robots, entries=None, **camera):
    """Write roster.yaml and its calibration, and load it."""
    (folder / 'camera.yaml').write_text(view.camera_info())
    section = {
        'source': 'picture.png',
        'calibration': 'camera.yaml',
        'tag_size': SIDE,
        'floor_tags': {number: list(centre) for number, centre in FLOOR.items()},
    }
    listed = {name_of(card): {'tag': card.number, 'tag_height': card.height} for card in robots}
    data = {'robots': listed | (entries or {}), 'camera': section | camera}
    (folder / 'roster.yaml').write_text(yaml.safe_dump(data))
    return load_roster(folder / 'roster.yaml')


def random_scene(seed, size, count=10):
    """Return a view that holds every floor tag, the floor tags, and robots that hide none."""
    random = np.random.default_rng(seed)
    floor = floor_cards(random.uniform(-math.pi, math.pi, 4))
    while True:
        view = View(
            size,
            *random.uniform((2.0, 0, 0, -10, 0.5), (3.3, 30, 360, 10, 0.8)),
            distortion=tuple(
                random.uniform((-0.25, 0.03, -0.002, -0.002, 0), (0.1, 0.08, 0.002, 0.002, 0))
            ),
            blur=random.uniform(0.4, 1.5),
            noise=random.uniform(1, 8),
            shade=random.uniform(0, 0.7),
        )
        if all(map(view.sees, floor)):
            break
    robots = []
    while len(robots) < count:
        place = random.uniform((-1.1, -0.65, -math.pi, 0.02), (1.1, 0.65, math.pi, 0.25)).tolist()
        card = Card(10 + len(robots), *place, body=0.11, margin=random.uniform(0.012, 0.025))
        under = view.project([(each.x, each.y, each.height) for each in (card, *floor, *robots)])
        apart = np.hypot(*(under[1:] - under[0]).T).min() * view.distance / view.matrix[0, 0]
        if view.sees(card) and apart > 0.28:
            robots.append(card)
    return view, floor, robots
