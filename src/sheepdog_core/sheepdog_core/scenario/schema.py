"""The keys of a scenario. A file states them in its own units; a loaded `Scenario` is in SI."""

import json
import math
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from sheepdog_core.herd import DOG, SHEEP, agent_names
from sheepdog_core.scenario.arena_schema import Arena
from sheepdog_core.scenario.goal_schema import TASK_KEYS, Goal
from sheepdog_core.scenario.robot_schema import Light, Steering, Wheels
from sheepdog_core.scenario.species_schema import MAX_LATENCY, Dog, Drive, Sheep
from sheepdog_core.settings import (
    LENGTH,
    REQUIRED,
    SettingError,
    Unit,
    is_under,
    rewritten,
    setting,
)

FORMAT_VERSION = 1
MAX_MEASURES = 100
MAX_SENSORS = 16
STRATEGY_KEY = 'dog.strategy'

SENSOR, TASK = 3, 4  # kinds of plug-in, beside SHEEP and DOG
# The section and the key that name the plug-in of each kind.
PLUGIN_KEYS = {
    SHEEP: ('sheep', 'model'),
    DOG: ('dog', 'strategy'),
    SENSOR: ('perception', 'sensor'),
    TASK: ('goal', 'task'),
}

# The keys of `perception` that make a dog's senses worse.
DETECTOR_KEYS = (
    'field_of_view',
    'noise',
    'bearing_noise',
    'miss_rate',
    'false_rate',
    'identities',
    'velocities',
    'latency',
    'heading_drift',
)

# A run cannot change these keys, or any below them: its nodes and results depend on them.
FIXED_KEYS = (
    'format_version',
    'units',
    'drive',
    'sheep.count',
    'sheep.own_nodes',
    'sheep.drive',
    'sheep.groups',
    'dog.count',
    'dog.drive',
    *(f'goal.{name}' for name in TASK_KEYS),
    'arena',
    'tracks',
    'measures',
    'idle_plugins',
)


def is_fixed(key: str) -> bool:
    return is_under(key, *FIXED_KEYS)


def names_in(value: Any) -> tuple[str, ...]:
    """Return the plug-ins that a key names: one, or a list of them."""
    return tuple(map(str, value if isinstance(value, (list, tuple)) else [value]))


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
class PerceptionSettings:
    occlusion: bool = setting(True, 'Whether bodies, obstacles and hills hide what is behind them')
    sensor: str | tuple[str, ...] = setting(
        'ideal',
        'An installed sensor or FILE.py[:CLASS], or a list of them, which apply in order',
        is_plugin=True,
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
    sheep_range: float | None = setting(
        None, 'How far a sheep sees, if that differs', LENGTH, above=0
    )
    goal_always_seen: bool = setting(
        False, 'Whether a dog senses the goal at any distance, in any direction and behind anything'
    )
    field_of_view: float = setting(
        360.0, 'How wide a dog sees, in degrees about its gaze', above=0, maximum=360
    )
    noise: float = setting(
        0.0,
        "Standard deviation of a dog's errors: of range as a share of it, of bearing in radians",
        minimum=0,
        maximum=1,
    )
    bearing_noise: float | None = setting(
        None,
        "Standard deviation of a dog's errors of bearing in degrees, if that differs",
        minimum=0,
        maximum=180,
    )
    miss_rate: float = setting(
        0.0, 'The chance that a dog misses a body in sight, at each step', minimum=0, maximum=1
    )
    false_rate: float = setting(
        0.0,
        'The mean number of sheep that a dog sees at each step where there is none',
        minimum=0,
        maximum=100,
    )
    identities: bool = setting(True, 'Whether a dog can tell which sheep is which')
    velocities: bool = setting(True, "Whether a dog is told its neighbours' velocities")
    latency: int = setting(
        0, "Steps by which a dog's percept is late", minimum=0, maximum=MAX_LATENCY
    )
    heading_drift: float = setting(
        0.0,
        "Growth of the error of a dog's heading by odometry, in degrees",
        Unit(step=-1),
        minimum=0,
        maximum=180,
    )

    @property
    def sensors(self) -> tuple[str, ...]:
        return names_in(self.sensor)

    @property
    def by_lidar(self) -> bool:
        return self.sensors[0] == 'lidar'

    def check(self) -> None:
        if not 0 < len(self.sensors) <= MAX_SENSORS:
            raise SettingError('sensor', f'expected 1 to {MAX_SENSORS} sensors, such as ideal')

    def range_of(self, kind: int) -> float:
        return (self.sheep_range if kind == SHEEP else self.dog_range) or self.range or math.inf


@dataclass(frozen=True)
class DogRadio:
    range: float | None = setting(None, 'How far a message reaches', LENGTH, above=0)
    loss: float = setting(
        0.0, "The chance that a dog misses another's message", minimum=0, maximum=1
    )
    latency: int = setting(
        0, 'Steps by which a message comes after the next step', minimum=0, maximum=MAX_LATENCY
    )


@dataclass(frozen=True)
class TrackFile:
    file: Path | None = setting(
        None, 'Tracks that give the starts of the sheep and the dogs, and dog.recorded.paths'
    )
    time: float = setting(0.0, 'The seconds into them at which the run starts', minimum=0)

    def check(self) -> None:
        if self.time and not self.file:
            raise SettingError('time', 'is a time in tracks.file, which is not given')


@dataclass(frozen=True)
class IdlePlugin:
    name: str = setting(REQUIRED, 'The plug-in, as FILE.py[:CLASS]', is_plugin=True)
    keys: dict[str, Any] = setting({}, 'The keys that apply when it is chosen')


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
    drive: Drive = setting('holonomic', 'Whether bodies move in any direction, or on two wheels')
    contact: bool = setting(False, 'Whether bodies are solid, or pass through each other')
    sheep: Sheep = setting(Sheep(), 'The sheep')
    dog: Dog = setting(Dog(), 'The dogs')
    goal: Goal = setting(Goal(), 'The goal')
    arena: Arena = setting(Arena(), 'Fences, obstacles and the ground')
    tracks: TrackFile = setting(TrackFile(), 'A recording to start from')
    perception: PerceptionSettings = setting(PerceptionSettings(), 'What agents sense')
    radio: DogRadio = setting(DogRadio(), "The dogs' messages to each other")
    wheels: Wheels = setting(Wheels(), 'The motors of a differential drive')
    steering: Steering = setting(Steering(), 'The heading control of a differential drive')
    measures: tuple[str, ...] = setting(
        (), 'Further measures: installed ones, or FILE.py[:CLASS]', is_plugin=True
    )
    ranges: dict[str, Any] = setting(
        {}, 'By dotted key, the [low, high] between which each seed draws its value'
    )
    idle_plugins: tuple[IdlePlugin, ...] = setting(
        (), 'Plug-in files that were named but do not run, with their keys; sheepdog fills this in'
    )

    # The scenario as plain data in its own units, with every default written out. It is derived
    # from the other fields, so it follows `dataclasses.replace`.
    document: dict[str, Any] = field(default_factory=dict, repr=False)
    # The parameters of the sheep model, the dog strategy and the sensor, by kind, in SI.
    parameters: dict[int, Any] = field(default_factory=dict, repr=False)
    as_loaded: AsLoaded | None = field(default=None, repr=False, compare=False)
    # The parameters of each of `sheep.groups`, in SI.
    group_parameters: tuple[Any, ...] = field(default=(), repr=False)
    # Those of each sensor after the first.
    sensor_parameters: tuple[Any, ...] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if self.as_loaded:
            loaded, written, sections = self.as_loaded
            units = self.units.length, self.units.step
            old = loaded if loaded.units == self.units else None  # New units change every value.
            document = rewritten(written, old, self, *units)
            for kind, name in sections.items():
                before, now = loaded.parameters[kind], self.parameters.get(kind)
                if type(now) is type(before):
                    holder = PLUGIN_KEYS[kind][0]
                    keys = document[holder] = dict(document[holder])
                    keys[name] = rewritten(keys[name], old and before, now, *units)
            object.__setattr__(self, 'document', document)

    def check(self) -> None:
        for name, value in self.tags.items():
            if not isinstance(value, (str, int, float)) or value != value:  # noqa: PLR0124
                raise SettingError(f'tags.{name}', 'expected one word, phrase or number')
        if len(self.measures) > MAX_MEASURES:
            raise SettingError('measures', f'has more names than the limit of {MAX_MEASURES}')
        if self.goal.second and 'light' in self.perception.sensors:
            raise SettingError('goal.second', 'the light sensor knows only one goal; use another')
        axes = zip(*self.arena.boundary or (), strict=True)
        if any(max(axis) - min(axis) <= 2.0 * self.radius for axis in axes):
            raise SettingError(
                'arena.boundary',
                'is narrower than one body; if it is in degrees, give it as arena.file, '
                'with arena.origin',
            )

    @property
    def agent_names(self) -> list[str]:
        return agent_names(self.sheep.count, self.dog.count)

    def species(self, kind: int) -> Sheep | Dog:
        return self.sheep if kind == SHEEP else self.dog

    def drive_of(self, kind: int) -> Drive:
        return self.species(kind).drive or self.drive

    @property
    def has_perfect_radio(self) -> bool:
        """Whether all the dogs hear the same."""
        return self.radio == DogRadio() and not self.dog.breakdowns

    def plugin_names(self, kind: int) -> tuple[str, ...]:
        """Return what the key of a kind of plug-in names. Only sensors come as several."""
        holder, key = PLUGIN_KEYS[kind]
        return names_in(self.goal.kind if kind == TASK else getattr(getattr(self, holder), key))

    def plugin_name(self, kind: int) -> str:
        return self.plugin_names(kind)[0]

    @property
    def plugins(self) -> dict[str, tuple[int, str]]:
        """The kind and name of each plug-in that takes part in a run, by the key that names it."""
        named = {'.'.join(key): (kind, self.plugin_name(kind)) for kind, key in PLUGIN_KEYS.items()}
        if not self.goal.task:
            del named['goal.task']
        for index, name in enumerate(self.perception.sensors[1:], 1):
            named[f'perception.sensor.{index}'] = SENSOR, name
        return named | {
            f'sheep.groups.{index}.model': (SHEEP, group.model)
            for index, group in enumerate(self.sheep.groups)
            if group.model
        }

    def of_group(self, index: int) -> 'Scenario':
        """Return the scenario with the model, parameters and speed limit of one group of sheep."""
        sheep, group = self.sheep, self.sheep.groups[index]
        max_speed = sheep.max_speed if group.max_speed is None else group.max_speed
        sheep = replace(sheep, model=group.model or sheep.model, max_speed=max_speed)
        parameters = self.parameters | {SHEEP: self.group_parameters[index]}
        return replace(self, sheep=sheep, parameters=parameters, as_loaded=None)

    def of_sensor(self, index: int) -> 'Scenario':
        """Return the scenario with the parameters of one of its sensors."""
        if index == 0:
            return self
        parameters = self.parameters | {SENSOR: self.sensor_parameters[index - 1]}
        return replace(self, parameters=parameters, as_loaded=None)

    def of_agent(self, kind: int, number: int) -> 'Scenario':
        """Return the scenario as it holds for one agent, which may be in a group."""
        group = self.sheep.group_of(number) if kind == SHEEP else None
        return self if group is None else self.of_group(group)

    def to_json(self) -> str:
        """Write the resolved scenario. The text is also a valid scenario file."""
        return json.dumps(self.document, ensure_ascii=False)
