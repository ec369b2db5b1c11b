"""The scenario's keys for the sheep and the dogs: how many, where they start, and their rules."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from sheepdog_core.herd import DOG, agent_name
from sheepdog_core.scenario.arena_schema import MAX_CORNERS, Outline, check_outline
from sheepdog_core.settings import (
    ACCELERATION,
    LENGTH,
    REQUIRED,
    SPEED,
    Point,
    SettingError,
    setting,
)

MAX_SHEEP = 1_000_000
MAX_DOGS = 100
MAX_GROUPS = 100
MAX_LATENCY = 1000  # steps
# A simulation of more sheep than this is too slow with a node for each.
_MOST_OWN_NODES = 100

_ACCELERATION_LIMIT = 'Limit of acceleration; on wheels, that of each wheel'
_HEADINGS = 'Headings at the start, in degrees from the x axis: one for each, or one for all'

Drive: TypeAlias = Literal['holonomic', 'differential']


@dataclass(frozen=True)
class Disc:
    """A disc or a ring in which bodies start."""

    radius: float = setting(REQUIRED, 'Its radius', LENGTH, minimum=0)
    centre: Point = setting((0.0, 0.0), 'Its centre', LENGTH)
    inner_radius: float = setting(0.0, 'The radius of a hole in its middle', LENGTH, minimum=0)
    uniform_by: Literal['area', 'radius'] = setting(
        'area', 'Whether each spot is equally likely, or each distance from the centre'
    )

    def check(self) -> None:
        if self.inner_radius > self.radius:
            raise SettingError('inner_radius', f'is larger than the radius of {self.radius:g}')


def _check_start(start: Outline | Disc | None) -> None:
    # Two corners may also make a line or a point.
    if isinstance(start, tuple) and len(start) != 2:
        if len(start) > MAX_CORNERS:
            raise SettingError('start', f'has more corners than the limit of {MAX_CORNERS:,}')
        check_outline('start', start)


@dataclass(frozen=True)
class Group:
    """A part of the herd. What it leaves at null is as for the whole herd."""

    count: int | None = setting(
        None,
        'Number of sheep; groups with null share the rest of sheep.count equally',
        minimum=0,
        maximum=MAX_SHEEP,
    )
    start: Outline | Disc | None = setting(None, 'Its random start', LENGTH)
    model: str | None = setting(None, 'Its sheep model', is_plugin=True)
    parameters: dict[str, Any] = setting({}, "Those of the model's keys that differ for it")
    max_speed: float | None = setting(None, 'Its speed limit', SPEED, minimum=0)

    def check(self) -> None:
        _check_start(self.start)


@dataclass(frozen=True)
class Attraction:
    position: Point = setting(REQUIRED, 'The place that pulls', LENGTH)
    speed: float = setting(REQUIRED, 'The speed that the pull adds', SPEED, minimum=0)


@dataclass(frozen=True)
class Sheep:
    count: int = setting(30, 'Number of sheep', minimum=1, maximum=MAX_SHEEP)
    positions: tuple[Point, ...] | None = setting(
        None, 'Where each sheep starts; replaces the random start and sets the count', LENGTH
    )
    start: Outline | Disc = setting(
        ((0.0, 0.0), (800.0, 800.0)),
        'The random start: two opposite corners, a polygon, or a disc',
        LENGTH,
    )
    model: str = setting('zones', 'An installed sheep model, or FILE.py[:CLASS]', is_plugin=True)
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
    drive: Drive | None = setting(None, "The sheep's drive, if it differs from the key drive")
    groups: tuple[Group, ...] = setting(
        (), 'Parts of the herd, each with its own count, start, model and parameters'
    )
    attraction: Attraction | None = setting(
        None, 'A pull on every sheep, whatever its model: its position and speed'
    )
    max_acceleration: float | None = setting(None, _ACCELERATION_LIMIT, ACCELERATION, above=0)
    headings: tuple[float, ...] | None = setting(None, _HEADINGS)

    @property
    def first_of_flock(self) -> int:
        """The number of the first sheep that the flock node serves, or the count if none."""
        if self.own_nodes is None:
            return self.count if self.count <= _MOST_OWN_NODES else 0
        return min(self.own_nodes, self.count)

    @property
    def group_numbers(self) -> list[range]:
        """The numbers of the sheep in each group. A herd without groups has none."""
        given = [group.count for group in self.groups]
        rest, sharing = self.count - sum(filter(None, given)), given.count(None)
        shares = ((rest + sharing - 1 - place) // sharing for place in range(sharing))
        counts = [next(shares) if count is None else count for count in given]
        return [range(*ends) for ends in itertools.pairwise(itertools.accumulate([0, *counts]))]

    def group_of(self, number: int) -> int | None:
        return next((i for i, numbers in enumerate(self.group_numbers) if number in numbers), None)

    def check(self) -> None:
        if self.positions == ():
            raise SettingError('positions', 'is empty; give a position, or null for a random start')
        if len(self.groups) > MAX_GROUPS:
            raise SettingError('groups', f'has more groups than the limit of {MAX_GROUPS}')
        _check_start(self.start)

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
    strategy: str = setting(
        'substitute_goal', 'An installed dog strategy, or FILE.py[:CLASS]', is_plugin=True
    )
    max_speed: float | None = setting(None, 'Speed limit', SPEED, minimum=0)
    max_axis_speed: float | None = setting(
        None, 'Speed limit along each axis of the body, ahead and sideways', SPEED, minimum=0
    )
    start: Outline | Disc | None = setting(
        None, 'A random start like that of the sheep, in place of the positions', LENGTH
    )
    drive: Drive | None = setting(None, "The dogs' drive, if it differs from the key drive")
    max_acceleration: float | None = setting(None, _ACCELERATION_LIMIT, ACCELERATION, above=0)
    headings: tuple[float, ...] | None = setting(None, _HEADINGS)
    latency: int = setting(
        0, 'Steps by which its commands are late', minimum=0, maximum=MAX_LATENCY
    )
    breakdowns: dict[str, int | None] = setting(
        {}, "By a dog's name, the step from which it stands and is silent", minimum=0
    )
    sealed: bool = setting(False, "Whether its strategy's `prepare` gets only what a robot knows")

    @property
    def breakdown_steps(self) -> list[float]:
        """The step at which each dog breaks down, which is infinite if it does not."""
        steps = (self.breakdowns.get(agent_name(DOG, number)) for number in range(self.count))
        return [math.inf if step is None else step for step in steps]

    def check(self) -> None:
        if not self.positions:
            raise SettingError('positions', "is empty; give at least the first dog's [x, y]")
        _check_start(self.start)
