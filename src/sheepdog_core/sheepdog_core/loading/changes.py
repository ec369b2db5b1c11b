"""Change a loaded scenario: during a run, after an edit to a plug-in, or to run a recording's."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sheepdog_core.agents.plugins import installed, is_users_plugin, load_plugin, with_class_names
from sheepdog_core.agents.plugins.trust import TrustedFiles, trusted_in_recording
from sheepdog_core.errors import InputError
from sheepdog_core.files.paths import anchored
from sheepdog_core.herd import SHEEP
from sheepdog_core.loading.layers import flatten
from sheepdog_core.loading.plugin_sections import idle_plugin, installed_keys
from sheepdog_core.loading.reference import value_at
from sheepdog_core.loading.resolve import scenario_from_document
from sheepdog_core.loading.unused import warn_of_misfits
from sheepdog_core.scenario.schema import PLUGIN_KEYS, SENSOR, Scenario, is_fixed, names_in
from sheepdog_core.settings import as_plain_data, is_under, without_defaults
from sheepdog_core.wording import listed, warn_once


def changed_scenario(
    scenario: Scenario, changes: Mapping[str, Any], trusted: TrustedFiles | None = None
) -> Scenario:
    """Apply changes to the scenario of a run under way, refusing those that it cannot take."""
    given = dict(flatten(changes))
    # These are refused first, since loading them would read the files that they name.
    for key, value in given.items():
        names_files = is_under(key, 'arena', 'tracks', 'idle_plugins')
        if names_files and value != value_at(scenario.document, key):
            _refuse_if_fixed(key)
    changed = scenario_from_document(_without_replaced(scenario, given), changes, trusted=trusted)
    check_fixed_keys(scenario, changed)
    if changed.plugins != scenario.plugins:
        warn_of_misfits(changed)
    return changed


def differing_keys(one: Scenario, other: Scenario) -> list[str]:
    before = dict(flatten(one.document))
    keys = (key for key, value in flatten(other.document) if before.get(key) != value)
    return [key for key in keys if key != 'idle_plugins']


def check_fixed_keys(scenario: Scenario, changed: Scenario) -> None:
    """Refuse a change that the nodes of one launch cannot take."""
    for key in differing_keys(scenario, changed):
        _refuse_if_fixed(key)


def _refuse_if_fixed(key: str) -> None:
    if is_fixed(key):
        raise InputError(f'{key}: cannot change during a run; launch again with the new value')


def _without_replaced(scenario: Scenario, changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return a scenario's document, with the sections of each file that is replaced set aside."""
    document, idle = dict(scenario.document), list(scenario.idle_plugins)
    for kind, (holder, key) in PLUGIN_KEYS.items():
        names = scenario.plugin_names(kind)
        chosen = list(map(anchored, names_in(changes.get(f'{holder}.{key}', names))))
        replaced = [name for name in names if is_users_plugin(name) and name not in chosen]
        keys = document[holder] = dict(document[holder])
        staying = set(installed(kind))
        for group in scenario.sheep.groups if kind == SHEEP and replaced else ():
            staying.update(load_plugin(kind, group.model).sections if group.model else ())
        for name in replaced:
            for section in load_plugin(kind, name).all_sections:
                if section in keys and section not in staying:
                    values = keys.pop(section)
                    idle.append(idle_plugin(kind, name, section, values, scenario.units.scale))
    return document | {'idle_plugins': as_plain_data(tuple(idle))}


def runnable(
    scenario: Scenario,
    overrides: Mapping[str, Any] | None = None,
    trusted: TrustedFiles | None = None,
) -> Scenario:
    """Return a scenario that fits its plug-ins as they are imported now, with any overrides.

    One from a recording has no plug-ins yet, and gets only those installed or in `overrides`.
    """
    if not scenario.parameters:
        return _from_recording(scenario, overrides or {})
    outdated = [kind for kind in scenario.parameters if _is_outdated(scenario, kind)]
    groups = map(scenario.of_group, range(len(scenario.sheep.groups)))
    sensors = zip(scenario.perception.sensors[1:], scenario.sensor_parameters, strict=False)
    is_edited = any(_is_outdated(group, SHEEP) for group in groups) or any(
        not isinstance(own, load_plugin(SENSOR, name).behaviour.Parameters) for name, own in sensors
    )
    if not (overrides or outdated or is_edited):
        return scenario
    document = dict(scenario.document)
    sections = scenario.as_loaded.sections if scenario.as_loaded else {}
    for kind in sections.keys() & outdated:
        # A value that was left at its default follows an edit to that default.
        holder, section = PLUGIN_KEYS[kind][0], sections[kind]
        parameters, values = type(scenario.parameters[kind]), document[holder][section]
        given = without_defaults(parameters, values, scenario.units.scale)
        document[holder] = document[holder] | {section: given}
    return scenario_from_document(document, overrides, trusted=trusted)


def seeded(scenario: Scenario, seed: int) -> Scenario:
    """Return a scenario with another seed, and with what that seed draws from its `ranges`."""
    if seed == scenario.seed:
        return scenario
    return runnable(scenario, {'seed': seed}) if scenario.ranges else replace(scenario, seed=seed)


def _from_recording(scenario: Scenario, overrides: Mapping[str, Any]) -> Scenario:
    given = dict(flatten(with_class_names(dict(overrides))))
    trusted, document = trusted_in_recording(given), dict(scenario.document)
    named = [
        (kind, name)
        for key, (kind, recorded) in scenario.plugins.items()
        for name in names_in(given.get(key, recorded))
    ]
    for kind, (holder, _) in PLUGIN_KEYS.items():
        # Nothing could check the sections of a file that is replaced.
        names = (anchored(name) for each, name in named if each == kind)
        own = (name for name in names if is_users_plugin(name) and trusted.allows(name))
        sections = (section for name in own for section in load_plugin(kind, name).all_sections)
        document[holder] = installed_keys(kind, document[holder], *sections)
    document['measures'] = list(filter(trusted.allows, scenario.measures))
    left_out = [name for name in scenario.measures if not trusted.allows(name)]
    if left_out and 'measures' not in given:
        warn_once(f'measures left out: {listed(left_out)}; a bag may not choose a file to run')
    return scenario_from_document(document, overrides, trusted=trusted)


def _is_outdated(scenario: Scenario, kind: int) -> bool:
    plugin = load_plugin(kind, scenario.plugin_name(kind))
    return not isinstance(scenario.parameters[kind], plugin.behaviour.Parameters)
