"""The keys of a scenario. A file states them in its own units; a loaded `Scenario` is in SI."""

import json
import math
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sheepdog_core.herd import KIND_NAMES, SHEEP, agent_names
from sheepdog_core.scenario.arena_schema import Arena, Outline, check_outline
from sheepdog_core.scenario.robot_schema import Light, Steering, Wheels
from sheepdog_core.settings import LENGTH, SPEED, Point, SettingError, rewritten, setting

FORMAT_VERSION = 1
MAX_SHEEP = 1_000_000
MAX_DOGS = 100
STRATEGY_KEY = 'dog.strategy'

# A run cannot change these keys, or any below them: its nodes and results depend on them.
FIXED_KEYS = (
    'format_version',
    'units',
    'drive',
    'sheep.count',
    'sheep.own_nodes',
    'dog.count',
    'arena',
)
# A simulation of more sheep than this is too slow with a node for each.
_MOST_OWN_NODES = 100


def is_fixed(key: str) -> bool:
    return any(f'{key}.'.startswith(f'{fixed}.') for fixed in FIXED_KEYS)


@dataclass(frozen=True)
class Units:
    length: float = setting(0.05 / 30, 'Metres per length unit', minimum=1e-6, maximum=1e6)
    step: float = setting(0.1, 'Seconds per step', minimum=1e-6, maximum=3600)
    scale: float = setting(
        1.0,
        "Multiplies the lengths and speeds left at their defaults, which suit the paper's herd",
        minimum=1e-6,
        maximum=1e6,
    )


@dataclass(frozen=True)
class Sheep:
    count: int = setting(30, 'Number of sheep', minimum=1, maximum=MAX_SHEEP)
    positions: tuple[Point, ...] | None = setting(
        None, 'Where each sheep starts; replaces the random start and sets the count', LENGTH
    )
    start: tuple[Point, Point] = setting(
        ((0.0, 0.0), (800.0, 800.0)), 'Opposite corners of the random start', LENGTH
    )
    model: str = setting('zones', 'An installed sheep model, or FILE.py[:CLASS]')
    max_speed: float | None = setting(None, 'Speed limit', SPEED, minimum=0)
    split_gap: float = setting(
        500.0, 'The herd counts as split while a gap wider than this divides it', LENGTH, above=0
    )
    decide_every: int = setting(
        1,
        'Steps for which a sheep keeps its command before it decides again',
        minimum=1,
        maximum=1000,
    )
    own_nodes: int | None = setting(
        None,
        'How many sheep have their own node; the rest share the flock node. '
        'With null, all have one in a herd of up to 100, and none in a larger herd',
        minimum=0,
    )

    @property
    def first_of_flock(self) -> int:
        """The number of the first sheep that the flock node serves, or the count if none."""
        if self.own_nodes is None:
            return self.count if self.count <= _MOST_OWN_NODES else 0
        return min(self.own_nodes, self.count)

    def check(self) -> None:
        if self.positions == ():
            raise SettingError('positions', 'is empty; give a position, or null for a random start')

    def deciding(self, step: int) -> tuple[int, int]:
        """Return the first and the end of the numbers of the sheep whose turn it is to decide."""
        turn = step % self.decide_every
        return self.count * turn // self.decide_every, self.count * (turn + 1) // self.decide_every


@dataclass(frozen=True)
class Dog:
    count: int = setting(1, 'Number of dogs', minimum=0, maximum=MAX_DOGS)
    positions: tuple[Point, ...] = setting(
        ((0.0, -800.0),), 'Where the dogs start; further dogs start beside the first', LENGTH
    )
    strategy: str = setting('substitute_goal', 'An installed dog strategy, or FILE.py[:CLASS]')
    max_speed: float | None = setting(None, 'Speed limit', SPEED, minimum=0)

    def check(self) -> None:
        if not self.positions:
            raise SettingError('positions', "is empty; give at least the first dog's [x, y]")


@dataclass(frozen=True)
class Goal:
    position: Point = setting((-400.0, -400.0), 'Where the goal is', LENGTH)
    tolerance: float = setting(
        100.0, 'The herd has arrived once its centre is this near the goal', LENGTH, minimum=0
    )
    velocity: Point = setting((0.0, 0.0), 'How the goal moves', SPEED)
    area: Outline | None = setting(
        None, 'A polygon round the goal in which sheep count as inside it, such as a pen', LENGTH
    )

    def check(self) -> None:
        if self.area is not None:
            check_outline('area', self.area)


@dataclass(frozen=True)
class Perception:
    occlusion: bool = setting(True, 'Whether bodies, obstacles and hills hide what is behind them')
    sensor: Literal['ideal', 'light'] = setting(
        'ideal', 'Exact positions, or estimates from four light sensors'
    )
    range: float | None = setting(None, 'How far an agent sees', LENGTH, above=0)
    dog_range: float | None = setting(None, 'How far a dog sees, if that differs', LENGTH, above=0)
    goal_as_point: bool = setting(
        False, 'Whether a dog sees the goal only when its centre is in sight'
    )
    feeler_length: float = setting(150.0, 'How far ahead an agent feels obstacles', LENGTH, above=0)
    odometry_drift: float = setting(
        0.0, "Growth of an agent's position error per distance travelled", minimum=0, maximum=1
    )
    light: Light = setting(Light(), 'The light sensors')

    def range_of(self, kind: int) -> float:
        return (self.range if kind == SHEEP else self.dog_range or self.range) or math.inf


class AsLoaded(NamedTuple):
    """A scenario as it was loaded: in SI, and exactly as it was written."""

    scenario: 'Scenario'
    document: dict[str, Any]
    sections: dict[int, str]  # the key under which each kind's plug-in has its parameters


@dataclass(frozen=True)
class Scenario:
    """A herd and its task, validated and in SI units."""

    format_version: int = setting(FORMAT_VERSION, 'Version of this format', minimum=1)
    steps: int = setting(1500, 'Length of the run', minimum=1, maximum=10**9)
    seed: int = setting(0, 'The seed of everything that is random', minimum=0, maximum=2**53)
    tags: dict[str, Any] = setting({}, 'Your own labels, which are kept with the results')
    units: Units = setting(Units(), 'What lengths and speeds are measured in')
    radius: float = setting(30.0, 'Radius R of every body, and of the goal', LENGTH, above=0)
    drive: Literal['holonomic', 'differential'] = setting(
        'holonomic', 'Whether bodies move in any direction, or on two wheels'
    )
    contact: bool = setting(False, 'Whether bodies are solid, or pass through each other')
    sheep: Sheep = setting(Sheep(), 'The sheep')
    dog: Dog = setting(Dog(), 'The dogs')
    goal: Goal = setting(Goal(), 'The goal')
    arena: Arena = setting(Arena(), 'Fences, obstacles and the ground')
    perception: Perception = setting(Perception(), 'What agents sense')
    wheels: Wheels = setting(Wheels(), 'The motors of a differential drive')
    steering: Steering = setting(Steering(), 'The heading control of a differential drive')

    # The scenario as plain data in its own units, with every default written out. It is derived
    # from the other fields, so it follows `dataclasses.replace`.
    document: dict[str, Any] = field(default_factory=dict, repr=False)
    # The parameters of the sheep model and the dog strategy, by kind, in SI.
    parameters: dict[int, Any] = field(default_factory=dict, repr=False)
    as_loaded: AsLoaded | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.as_loaded:
            loaded, written, sections = self.as_loaded
            units = self.units.length, self.units.step
            old = loaded if loaded.units == self.units else None  # New units change every value.
            document = rewritten(written, old, self, *units)
            for kind, name in sections.items():
                before, now = loaded.parameters[kind], self.parameters.get(kind)
                if type(now) is type(before):
                    keys = document[KIND_NAMES[kind]] = dict(document[KIND_NAMES[kind]])
                    keys[name] = rewritten(keys[name], old and before, now, *units)
            object.__setattr__(self, 'document', document)

    def check(self) -> None:
        for name, value in self.tags.items():
            if not isinstance(value, (str, int, float)) or value != value:  # noqa: PLR0124
                raise SettingError(f'tags.{name}', 'expected one word, phrase or number')
        axes = zip(*self.arena.boundary or (), strict=True)
        if any(max(axis) - min(axis) <= 2.0 * self.radius for axis in axes):
            raise SettingError(
                'arena.boundary',
                'is narrower than one body; if it is in degrees, give it as arena.geojson, '
                'with arena.origin',
            )

    @property
    def agent_names(self) -> list[str]:
        return agent_names(self.sheep.count, self.dog.count)

    def species(self, kind: int) -> Sheep | Dog:
        return self.sheep if kind == SHEEP else self.dog

    def plugin_name(self, kind: int) -> str:
        return self.sheep.model if kind == SHEEP else self.dog.strategy

    def to_json(self) -> str:
        """Write the resolved scenario. The text is also a valid scenario file."""
        return json.dumps(self.document, ensure_ascii=False)
