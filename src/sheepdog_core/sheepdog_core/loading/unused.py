"""Find what a user has set or declared, but a scenario makes no use of."""

from collections.abc import Iterable, Iterator, Mapping

from sheepdog_core.agents.plugin_parameters import dropped_fields
from sheepdog_core.agents.plugins import load_plugin
from sheepdog_core.herd import KIND_NAMES, SHEEP
from sheepdog_core.scenario.schema import STRATEGY_KEY, Scenario
from sheepdog_core.settings import settings_of
from sheepdog_core.wording import listed, warn_once


def unused_keys(scenario: Scenario, keys: Iterable[str]) -> dict[str, str]:
    """Return those of some dotted keys that have no effect, each with the reason."""
    unused = list(_unused_sections(scenario))
    return {
        key: reason
        for key in keys
        for sections, reason in reversed(unused)  # so that the first reason wins
        if f'{key}.'.startswith(tuple(f'{section}.' for section in sections))
    }


def warn_of_unused(reasons: Mapping[str, str]) -> None:
    """Say which keys have no effect, in one line for each reason."""
    for reason in dict.fromkeys(reasons.values()):
        keys = [key for key in reasons if reasons[key] == reason]
        warn_once(f'{listed(keys)}: {"has" if len(keys) == 1 else "have"} no effect, as {reason}')


def warn_of_dropped_fields(scenario: Scenario) -> None:
    """Say which values in the plug-ins' `Parameters` did not become keys."""
    for parameters in scenario.parameters.values():
        for warning in dropped_fields(type(parameters)):
            warn_once(warning)


def _unused_sections(scenario: Scenario) -> Iterator[tuple[list[str], str]]:
    arena, ground = scenario.arena, scenario.arena.ground
    if scenario.dog.count == 0:
        keys = [f'dog.{name}' for name in scenario.document['dog'] if name != 'count']
        yield [*keys, 'perception.dog_range'], 'dog.count is 0'
    for kind in scenario.parameters:
        species, name = KIND_NAMES[kind], scenario.plugin_name(kind)
        used = {*settings_of(type(scenario.species(kind))), *load_plugin(kind, name).sections}
        keys = [f'{species}.{each}' for each in scenario.document[species] if each not in used]
        yield keys, f'{"sheep.model" if kind == SHEEP else STRATEGY_KEY} is {name}'
    if scenario.perception.sensor != 'light':
        yield ['perception.light'], f'perception.sensor is {scenario.perception.sensor}'
    if scenario.drive != 'differential':
        yield ['wheels', 'steering'], f'drive is {scenario.drive}'
    if scenario.sheep.positions:
        yield ['sheep.start'], 'sheep.positions places the sheep'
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
