"""Find what a user has set or declared, but a scenario makes no use of."""

import math
from collections.abc import Iterable, Iterator, Mapping

from sheepdog_core.agents.plugins import is_users_plugin, load_plugin
from sheepdog_core.agents.plugins.parameters import dropped_fields
from sheepdog_core.agents.senses import lacking_senses
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.loading.plugin_sections import own_keys
from sheepdog_core.scenario.goal_schema import DEFEND
from sheepdog_core.scenario.schema import DETECTOR_KEYS, PLUGIN_KEYS, Scenario
from sheepdog_core.settings import is_under, settings_of, walk, without_defaults
from sheepdog_core.wording import listed, warn_once


def unused_keys(scenario: Scenario, keys: Iterable[str]) -> dict[str, str]:
    """Return those of some dotted keys that have no effect, each with the reason."""
    unused = list(_unused_sections(scenario))
    return {
        key: reason
        for key in keys
        for sections, reason in reversed(unused)  # so that the first reason wins
        if is_under(key, *sections)
    }


def warn_of_unused(reasons: Mapping[str, str]) -> None:
    """Say which keys have no effect, in one line for each reason."""
    for reason in dict.fromkeys(reasons.values()):
        keys = [key for key in reasons if reasons[key] == reason]
        warn_once(f'{listed(keys)}: {"has" if len(keys) == 1 else "have"} no effect, as {reason}')


def warn_of_misfits(scenario: Scenario) -> None:
    """Say which values in the plug-ins' `Parameters` did not become keys, and what does not fit.

    A `Parameters` class may add warnings of its own, from a method `misfits(scenario)`.
    """
    sections = scenario.parameters.copy()
    if scenario.group_parameters:  # which take the place of the herd's
        sections.pop(SHEEP)
    for parameters in (*sections.values(), *scenario.group_parameters, *scenario.sensor_parameters):
        has_own = callable(getattr(parameters, 'misfits', None))
        misfits = parameters.misfits(scenario) if has_own else ()
        for warning in (*dropped_fields(type(parameters)), *misfits):
            warn_once(warning)
    unused = unused_keys(scenario, scenario.ranges) if scenario.ranges else {}
    warn_of_unused({f'ranges.{key}': reason for key, reason in unused.items()})
    hold, steps = scenario.goal.success.hold, scenario.steps
    if hold > steps + 1:
        warn_once(f'goal.success.hold: is {hold:,}, so no run of {steps:,} steps can succeed')
    if DOG in scenario.parameters:
        for warning in (*lacking_senses(scenario), *_out_of_scale(scenario)):
            warn_once(warning)


def _out_of_scale(scenario: Scenario) -> Iterator[str]:
    """Say if a shipped dog has default lengths that suit far larger or smaller bodies."""
    name, units, parameters = scenario.dog.strategy, scenario.units, scenario.parameters[DOG]
    if scenario.dog.count == 0 or is_users_plugin(name):
        return
    section = scenario.document['dog'].get(load_plugin(DOG, name).section, {})
    given = without_defaults(type(parameters), section, units.scale)
    left = (each for key, each in walk(type(parameters)) if key not in given)
    if not any(each.unit.length and each.default for each in left):
        return
    usual = settings_of(Scenario)['radius'].default  # The paper's dog also runs that in a step.
    sizes = {
        'radius': (scenario.radius, 10.0, 10.0),
        'dog.max_speed': ((scenario.dog.max_speed or 0.0) * units.step, 50.0, math.inf),
        'goal.tolerance': (scenario.goal.tolerance, 10.0, math.inf),
    }
    for key, (size, smaller, larger) in sizes.items():
        scale = size / units.length / usual
        if size and not units.scale / smaller <= scale <= units.scale * larger:
            scale = float(f'{scale:.1g}')
            yield (
                f'the defaults of {name} suit bodies of radius {usual * units.scale:g}, but {key} '
                f'is {size / units.length:g}; use collie, or set units.scale to about {scale:g}, '
                "which also resizes the sheep's defaults"
            )
            return


def _unused_sections(scenario: Scenario) -> Iterator[tuple[list[str], str]]:
    if scenario.dog.count == 0:
        keys = [f'dog.{name}' for name in scenario.document['dog'] if name != 'count']
        senses = ('dog_range', *DETECTOR_KEYS)
        yield [*keys, *(f'perception.{name}' for name in senses)], 'dog.count is 0'
    if scenario.dog.count < 2:
        yield ['radio'], f'dog.count is {scenario.dog.count}'
    if scenario.parameters:
        yield from _unused_plugins(scenario)
    if 'light' not in (sensors := scenario.perception.sensors):
        yield ['perception.light'], f'perception.sensor is {", ".join(sensors)}'
    if sensors[0] in ('light', 'lidar'):
        yield ['perception.goal_always_seen'], f'perception.sensor is {sensors[0]}'
    if sensors[0] == 'lidar':
        yield ['perception.goal_as_point'], 'a dog with a lidar is told where the goal is'
    if scenario.drive_of(SHEEP) == scenario.drive_of(DOG) != 'differential':
        turns = scenario.perception.field_of_view < 360.0  # so that max_turn_rate counts
        steering = ['steering.proportional', 'steering.derivative'] if turns else ['steering']
        yield ['wheels', *steering], f'drive is {scenario.drive_of(DOG)}'
    if scenario.sheep.drive and scenario.dog.drive:
        yield ['drive'], 'sheep.drive and dog.drive are set'
    if scenario.perception.sheep_range and scenario.perception.dog_range:
        yield ['perception.range'], 'perception.sheep_range and perception.dog_range are set'
    if scenario.goal.kind == DEFEND:
        yield ['goal.success'], 'goal.keep_out is set'
    if scenario.goal.kind == 'nalepka':
        yield ['goal.success.hold', 'goal.success.until_end'], 'goal.task is nalepka'
    yield from _unused_starts(scenario)
    yield from _unused_arena(scenario)


def _unused_starts(scenario: Scenario) -> Iterator[tuple[list[str], str]]:
    if scenario.dog.start:
        yield ['dog.positions'], 'dog.start places the dogs'
    groups = scenario.sheep.groups
    if scenario.sheep.positions:
        starts = [f'sheep.groups.{index}.start' for index in range(len(groups))]
        yield ['sheep.start', *starts], 'sheep.positions places the sheep'
    for name in ('start', 'model', 'max_speed'):
        if groups and all(getattr(group, name) is not None for group in groups):
            yield [f'sheep.{name}'], f'each of sheep.groups has its own {name}'


def _unused_arena(scenario: Scenario) -> Iterator[tuple[list[str], str]]:
    arena, ground = scenario.arena, scenario.arena.ground
    if not (arena.walls or arena.fences or arena.pens):
        yield ['arena.thickness'], 'the arena has no walls, fences or pens'
    if ground.is_flat:
        names = ('extent', 'cliff_slope', 'slowing', 'eye_height')
        yield [f'arena.ground.{name}' for name in names], 'the ground is flat'
    if not ground.hills.height:
        hills = 'arena.ground.hills'
        yield [f'{hills}.width', f'{hills}.seed'], f'{hills}.height is 0'
    if not ground.file:
        yield ['arena.ground.relief'], 'there is no arena.ground.file'


def _unused_plugins(scenario: Scenario) -> Iterator[tuple[list[str], str]]:
    for kind, (holder, key) in PLUGIN_KEYS.items():
        used = set(own_keys(kind))
        for each, name in scenario.plugins.values():
            if each == kind and kind in scenario.parameters:
                used.update(load_plugin(kind, name).sections)
        idle = (key.split('.')[:2] for each in scenario.idle_plugins for key in each.keys)
        sections = [*scenario.document[holder], *(name for top, name in idle if top == holder)]
        keys = [f'{holder}.{each}' for each in sections if each not in used]
        yield keys, f'{holder}.{key} is {", ".join(scenario.plugin_names(kind))}'
