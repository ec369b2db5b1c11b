"""The versions of all that decides a scenario's result, for bags and sweeps alike."""

from sheepdog_core.agents.plugins import FAMILIES, MEASURES_GROUP, plugin_version
from sheepdog_core.agents.plugins.trust import files_named
from sheepdog_core.errors import blamed_on
from sheepdog_core.files.fingerprints import file_fingerprint, own_version
from sheepdog_core.files.paths import file_of
from sheepdog_core.scenario import Scenario


def plugin_versions(scenario: Scenario) -> dict[str, dict[str, str]]:
    """Give the name and the version of each plug-in, by its part in the run, such as `dog`."""
    named = {
        key.rpartition('.')[0]: (FAMILIES[kind].group, name)
        for key, (kind, name) in scenario.plugins.items()
    }
    named |= {f'measures.{at}': (MEASURES_GROUP, name) for at, name in enumerate(scenario.measures)}
    versions = {}
    for part, (group, name) in named.items():
        with blamed_on(part.partition('.')[0]):
            versions[part] = {'name': name, 'version': plugin_version(group, name)}
    return versions


def versions_of(scenario: Scenario) -> tuple[str, ...]:
    """List sheepdog's version, those of the plug-ins, and those of the files that they read."""
    return tuple(dict.fromkeys([own_version(), *given_versions(scenario)]))


def given_versions(scenario: Scenario) -> tuple[str, ...]:
    """List the same without sheepdog's version, for which all of its code is read."""
    plugins = plugin_versions(scenario).values()
    named = files_named(scenario.document | {'idle_plugins': None})
    read = (file_of(name) for name in named if all(name != each['name'] for each in plugins))
    files = (f'{file.name} {found}' for file in read if (found := file_fingerprint(file)))
    return *(each['version'] for each in plugins), *files
