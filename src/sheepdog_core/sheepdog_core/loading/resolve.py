"""Resolve layers of keys into a validated scenario in SI units."""

import dataclasses
import json
from collections.abc import Collection, Iterable, Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, TypeAlias

from sheepdog_core.agents.plugins import import_edits
from sheepdog_core.agents.plugins.trust import TrustedFiles
from sheepdog_core.errors import InputError
from sheepdog_core.files.yaml_reader import Document
from sheepdog_core.herd import SHEEP
from sheepdog_core.loading.counts import with_counts
from sheepdog_core.loading.layers import Layer, Layers, file_layers, override_layer
from sheepdog_core.loading.plugin_sections import PluginSections, take_sections
from sheepdog_core.loading.ranges import ranges_in, with_draws, with_ends
from sheepdog_core.loading.reference import value_at
from sheepdog_core.loading.unused import unused_keys, warn_of_misfits, warn_of_unused
from sheepdog_core.scenario.schema import FORMAT_VERSION, PLUGIN_KEYS, AsLoaded, Scenario, Units
from sheepdog_core.settings import SettingError, as_plain_data, settings_of, to_si
from sheepdog_core.settings.validation import Validator, check_format_version

# Whether to import the plug-ins that a scenario names, or else which kinds of them.
Plugins: TypeAlias = bool | Collection[int]


def load_scenario(
    scenario: str | Path,
    overrides: Mapping[str, Any] | None = None,
    *,
    other_plugins: Iterable[str] = (),
) -> Scenario:
    """Load a shipped scenario by name, or a file. Overrides go by dotted key, in its units.

    It may also have keys for `other_plugins`, which are files that can be chosen later.
    """
    import_edits()
    given = override_layer(overrides or {}, other_plugins)
    loaded = resolve_layers(Layers([*file_layers(scenario), given]))
    warn_of_unused(unused_keys(loaded, given.keys))
    if Path(scenario).suffix != '.json':  # A launch gives its nodes JSON, and has warned already.
        warn_of_misfits(loaded)
    return loaded


def scenario_from_document(
    document: Any,
    overrides: Mapping[str, Any] | None = None,
    *,
    plugins: Plugins = True,
    trusted: TrustedFiles | None = None,
) -> Scenario:
    """Rebuild a scenario from `Scenario.document`. Give `trusted` unless it is the user's own.

    With `plugins=False` no plug-in is imported, so that reading somebody's bag runs none of the
    code that it names. Such a scenario can be measured against, but not run.
    """
    layer = Layer(Document(document, {}), 'scenario', Path.cwd())
    check_format_version(layer.document, layer.name, FORMAT_VERSION)
    given = override_layer(overrides or {})
    # The ends of its ranges were checked when it was loaded, and another seed does not move them.
    is_changed = bool(given.keys.keys() - {'seed'})
    scenario = resolve_layers(Layers([layer, given]), plugins, trusted, check_ends=is_changed)
    warn_of_unused(unused_keys(scenario, given.keys))
    return scenario


def scenario_from_json(
    text: str, *, plugins: Plugins = True, trusted: TrustedFiles | None = None
) -> Scenario:
    """Rebuild a scenario from `Scenario.to_json`."""
    try:
        return scenario_from_document(json.loads(text), plugins=plugins, trusted=trusted)
    except (ValueError, RecursionError) as error:
        raise InputError(f'scenario: is not valid JSON: {error}') from None


def resolve_layers(
    layers: Layers,
    plugins: Plugins = True,
    trusted: TrustedFiles | None = None,
    *,
    check_ends: bool = True,
) -> Scenario:
    """With `check_ends`, a bad end of a range shows whatever the seed draws."""
    try:
        if plugins is True and not trusted:  # Nobody else's scenario may have a file read.
            layers = _with_tracks(layers)
        if ranges := ranges_in(given := layers):
            for end in (0, 1) if check_ends else ():
                _validate(layers := with_ends(given, ranges, end), ranges, plugins, trusted)
            seed = Validator(given.directory_of).field(Scenario, given.merged(), 'seed')
            layers = with_draws(given, ranges, seed)
        return _validate(layers, ranges, plugins, trusted)
    except SettingError as error:
        raise InputError(f'{layers.place_of(error.key)}: {error.key}: {error.problem}') from None


def _validate(
    layers: Layers, ranges: dict[str, Any], plugins: Plugins, trusted: TrustedFiles | None
) -> Scenario:
    written, sections = _written(layers)
    written = dataclasses.replace(written, ranges=ranges)
    written, units = _with_arena(with_counts(written, layers), layers), written.units
    if plugins is True:  # only a scenario that is to run needs the margins
        written.arena.check_crowding(written.radius)
    document, checker = as_plain_data(written), PluginSections(written, layers, trusted)
    parameters, active, groups, sensors = {}, {}, [], []
    for kind, given in sections.items():
        keys = document[PLUGIN_KEYS[kind][0]]
        if not (plugins if isinstance(plugins, bool) else kind in plugins):
            keys |= given
            continue
        valid, (own, *further) = checker.validate(kind, given)
        # A plug-in without parameters has no section.
        keys |= {name: values for name, values in as_plain_data(valid).items() if values}
        parameters[kind] = to_si(valid[own], units.length, units.step)
        if settings_of(type(valid[own])):
            active[kind] = own
        if kind == SHEEP:
            groups = checker.validate_groups(keys)
        sensors += [valid[section] for section in further]
    document['idle_plugins'] = as_plain_data(checker.idle)
    scenario = dataclasses.replace(
        to_si(written, units.length, units.step),
        idle_plugins=checker.idle,
        parameters=parameters,
        group_parameters=tuple(to_si(each, units.length, units.step) for each in groups),
        sensor_parameters=tuple(to_si(each, units.length, units.step) for each in sensors),
    )
    return dataclasses.replace(scenario, as_loaded=AsLoaded(scenario, document, active))


def _with_tracks(layers: Layers) -> Layers:
    """Add the keys that `tracks.file` gives, unless they are there, as in a resolved scenario."""
    rank, given = layers.rank('tracks'), ('sheep.positions', 'dog.recorded.paths')
    if not value_at(layers.merged(), 'tracks.file') or rank <= min(map(layers.rank, given)):
        return layers
    written, _ = _written(layers)
    # The readers of tracks are in a package above this one.
    read = entry_points(group='sheepdog.scenario_files')['tracks'].load()
    try:
        keys = read(_with_arena(written, layers))
    except InputError as error:
        raise SettingError('tracks.file', str(error)) from None
    return layers.before(rank, Layer(Document(keys, {}), str(written.tracks.file), Path()))


def _written(layers: Layers) -> tuple[Scenario, dict[int, dict[str, Any]]]:
    """Validate all but the sections of the plug-ins, and return those by kind."""
    data = layers.merged()
    units = Validator(layers.directory_of).section(Units, data.get('units'), 'units.')
    sections = {kind: take_sections(data, kind) for kind in PLUGIN_KEYS}
    return layers.validator(units).section(Scenario, data), sections


def _with_arena(scenario: Scenario, layers: Layers) -> Scenario:
    """Read the files. Put the goal in its area, unless its position is given with it or later."""
    arena, read, area_key = scenario.arena, scenario, 'goal.area'
    if arena.kinds and not (arena.file or arena.geojson):
        raise SettingError('arena.kinds', 'names the shapes of arena.file, which is not given')
    if not (arena.file or arena.geojson or arena.map or scenario.goal.area):
        return scenario
    from sheepdog_core.arena.shapes import point_in  # Shapely is slow to load

    if arena.file or arena.geojson or arena.map:
        from sheepdog_core.loading.arena_files.reading import file_key, with_files

        read = with_files(scenario, layers)
        area_key = area_key if read.goal == scenario.goal else file_key(scenario, layers)
    goal = read.goal
    if layers.rank('goal.position') > layers.rank(area_key):
        goal = dataclasses.replace(goal, position=scenario.goal.position)
    elif goal.area and layers.rank('goal.position') < layers.rank(area_key):
        goal = dataclasses.replace(goal, position=point_in(goal.area, goal.position))
    return dataclasses.replace(read, goal=goal)
