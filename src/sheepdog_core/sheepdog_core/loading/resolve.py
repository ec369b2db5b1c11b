"""Resolve layers of keys into a validated scenario in SI units."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sheepdog_core.agents.plugin_parameters import check_parameters
from sheepdog_core.agents.plugins import (
    FAILURES,
    Plugin,
    anchored,
    installed,
    load_plugin,
    split_file_name,
)
from sheepdog_core.errors import InputError, SheepdogError, suggest
from sheepdog_core.files.yaml_reader import Document
from sheepdog_core.herd import DOG, KIND_NAMES, SHEEP
from sheepdog_core.loading.layers import Layer, Layers, file_layers, flatten, override_layer
from sheepdog_core.loading.unused import unused_keys, warn_of_dropped_fields, warn_of_unused
from sheepdog_core.scenario.schema import FORMAT_VERSION, AsLoaded, Scenario, Units, is_fixed
from sheepdog_core.settings import SettingError, as_plain_data, settings_of, to_si
from sheepdog_core.settings.validation import Validator, check_format_version

PLUGIN_KEYS = {SHEEP: 'model', DOG: 'strategy'}
_SPECIES = {kind: settings_of(Scenario)[KIND_NAMES[kind]].type for kind in PLUGIN_KEYS}


def load_scenario(scenario: str | Path, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """Load a shipped scenario by name, or a file. Overrides go by dotted key, in its units."""
    loaded = _overridden(file_layers(scenario), overrides or {})
    if Path(scenario).suffix != '.json':  # A launch gives its nodes JSON, and has warned already.
        warn_of_dropped_fields(loaded)
    return loaded


def scenario_from_document(
    document: Any, overrides: Mapping[str, Any] | None = None, *, plugins: bool = True
) -> Scenario:
    """Rebuild a scenario from `Scenario.document`.

    With `plugins=False` no plug-in is imported, so that reading somebody's bag runs none of the
    code that it names. Such a scenario can be measured against, but not run.
    """
    layer = Layer(Document(document, {}), 'scenario', Path.cwd())
    check_format_version(layer.document, layer.name, FORMAT_VERSION)
    return _overridden([layer], overrides or {}, plugins)


def scenario_from_json(text: str, *, plugins: bool = True) -> Scenario:
    """Rebuild a scenario from `Scenario.to_json`."""
    try:
        return scenario_from_document(json.loads(text), plugins=plugins)
    except (ValueError, RecursionError) as error:
        raise InputError(f'scenario: is not valid JSON: {error}') from None


def changed_scenario(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """Apply changes to the scenario of a run under way, refusing those that it cannot take."""
    document = dict(scenario.document)
    for kind, key in PLUGIN_KEYS.items():
        species, name = KIND_NAMES[kind], scenario.plugin_name(kind)
        wanted = anchored(str(dict(flatten(changes)).get(f'{species}.{key}', name)), Path.cwd())
        if wanted != name:
            # Once a plug-in file is no longer named, nothing could check its sections.
            file, next_file = split_file_name(name), split_file_name(wanted)
            stays = file and next_file and file[0] == next_file[0]
            kept = load_plugin(kind, name).classes if stays else ()
            document[species] = installed_keys(kind, document[species], *kept)
    changed = scenario_from_document(document, changes)
    before = dict(flatten(scenario.document))
    for key, value in flatten(changed.document):
        if before.get(key) != value and is_fixed(key):
            raise InputError(f'{key}: cannot change during a run; launch again with the new value')
    if changed.dog.strategy != scenario.dog.strategy or changed.sheep.model != scenario.sheep.model:
        warn_of_dropped_fields(changed)
    return changed


def installed_keys(kind: int, keys: Mapping[str, Any], *sections: str) -> dict[str, Any]:
    """Keep a species' own keys, the sections of installed plug-ins, and those named."""
    known = {*settings_of(_SPECIES[kind]), *installed(kind), *sections}
    return {name: value for name, value in keys.items() if name in known}


def resolve_layers(layers: Layers, plugins: bool = True) -> Scenario:
    try:
        return _validate(layers, plugins)
    except SettingError as error:
        raise InputError(f'{layers.place_of(error.key)}: {error.key}: {error.problem}') from None


def _overridden(
    layers: list[Layer], overrides: Mapping[str, Any], plugins: bool = True
) -> Scenario:
    scenario = resolve_layers(Layers([*layers, override_layer(overrides)]), plugins)
    warn_of_unused(unused_keys(scenario, dict(flatten(overrides))))
    return scenario


def _validate(layers: Layers, plugins: bool) -> Scenario:
    data = layers.merged()
    units = Validator(layers.directory_of).section(Units, data.get('units'), 'units.')
    validator = Validator(layers.directory_of, units.scale)
    sections = {kind: _take_plugin_sections(data, kind, layers) for kind in _SPECIES}
    written = _with_arena(_with_counts(validator.section(Scenario, data), layers), layers)
    if plugins:  # only a scenario that is to run needs the margins
        written.arena.check_crowding(written.radius)
    document = as_plain_data(written)
    parameters, active = {}, {}
    for kind, given in sections.items():
        if plugins:
            name = written.plugin_name(kind)
            valid, active[kind] = _validate_plugins(kind, name, given, layers, units)
            parameters[kind] = to_si(valid[active[kind]], units.length, units.step)
            document[KIND_NAMES[kind]] |= as_plain_data(valid)
        else:
            document[KIND_NAMES[kind]] |= given
    scenario = dataclasses.replace(to_si(written, units.length, units.step), parameters=parameters)
    return dataclasses.replace(scenario, as_loaded=AsLoaded(scenario, document, active))


def _take_plugin_sections(data: dict[str, Any], kind: int, layers: Layers) -> dict[str, Any]:
    """Remove the keys of a species that belong to plug-ins, and make a plug-in's path absolute."""
    species, key = data.get(KIND_NAMES[kind]), PLUGIN_KEYS[kind]
    if not isinstance(species, dict):
        return {}
    if isinstance(name := species.get(key), (str, Path)):
        species[key] = anchored(str(name), layers.directory_of(f'{KIND_NAMES[kind]}.{key}'))
    own = settings_of(_SPECIES[kind])
    return {name: species.pop(name) for name in list(species) if name not in own}


def _validate_plugins(
    kind: int, name: str, given: dict[str, Any], layers: Layers, units: Units
) -> tuple[dict[str, Any], str]:
    """Validate the section of the chosen plug-in, and those given for others."""
    species = KIND_NAMES[kind]
    try:
        active = load_plugin(kind, name)
    except InputError as error:
        raise SettingError(f'{species}.{PLUGIN_KEYS[kind]}', str(error)) from None
    own = active.section_among(given)
    valid: dict[str, Any] = {}
    for section in dict.fromkeys([*given, own]):
        key, data = f'{species}.{section}', given.get(section)
        parameters = _parameters_class(kind, active, section)
        if section == own != active.section:
            # A class's own section adds to that of its file, and the later layer wins.
            layers = layers.renaming(f'{species}.{active.section}', key)
            data = layers.merged()[species][section]
        elif section != own and section in active.sections:
            continue
        try:
            validator = Validator(layers.directory_of, units.scale)
            valid[section] = validator.section(parameters, data, key + '.')
        except (SettingError, SheepdogError):
            raise
        except FAILURES as error:  # from its `check` or `__post_init__`
            raise SettingError(key, f'{type(error).__name__}: {error}') from error
    return valid, own


def _parameters_class(kind: int, active: Plugin, section: str) -> type:
    key = f'{KIND_NAMES[kind]}.{section}'
    if section in active.sections:
        return active.behaviour.Parameters
    if section in active.classes:
        check_parameters(active.classes[section].Parameters)
        return active.classes[section].Parameters
    if section not in installed(kind):
        known = [*settings_of(_SPECIES[kind]), *installed(kind), active.section, *active.classes]
        raise SettingError(key, f'unknown key; {suggest(section, known)}')
    plugin = load_plugin(kind, section)
    if plugin.section != section:
        raise SettingError(key, f'its parameters belong under {KIND_NAMES[kind]}.{plugin.section}')
    return plugin.behaviour.Parameters


def _with_arena(scenario: Scenario, layers: Layers) -> Scenario:
    """Read the GeoJSON. Put the goal in its area, unless its position is given with it or later."""
    if not (scenario.arena.geojson or scenario.goal.area):
        return scenario
    from sheepdog_core.arena.shapes import point_in
    from sheepdog_core.loading.geojson import with_geojson  # Shapely is slow to load

    read = with_geojson(scenario) if scenario.arena.geojson else scenario
    try:
        read.arena.check()
    except SettingError as error:
        raise SettingError('arena.geojson', error.problem) from None
    goal, area_key = read.goal, 'goal.area' if read.goal == scenario.goal else 'arena.geojson'
    if layers.rank('goal.position') > layers.rank(area_key):
        goal = dataclasses.replace(goal, position=scenario.goal.position)
    elif goal.area and layers.rank('goal.position') < layers.rank(area_key):
        goal = dataclasses.replace(goal, position=point_in(goal.area, goal.position))
    return dataclasses.replace(read, goal=goal)


def _with_counts(scenario: Scenario, layers: Layers) -> Scenario:
    """Let start positions set the counts, unless a later layer has asked for another count."""
    sheep, dog = scenario.sheep, scenario.dog
    if sheep.positions and len(sheep.positions) != sheep.count:
        if layers.rank('sheep.count') > layers.rank('sheep.positions'):
            raise SettingError(
                'sheep.count',
                f'is {sheep.count}, but sheep.positions places {len(sheep.positions)}; '
                'set sheep.positions to null for a random start',
            )
        sheep = dataclasses.replace(sheep, count=len(sheep.positions))
    if len(dog.positions) > dog.count and layers.rank('dog.positions') > layers.rank('dog.count'):
        dog = dataclasses.replace(dog, count=len(dog.positions))
    return dataclasses.replace(scenario, sheep=sheep, dog=dog)
