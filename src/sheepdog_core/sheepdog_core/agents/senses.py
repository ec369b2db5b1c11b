"""What a scenario's sensors tell its dogs, and whether their strategy can do with that."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from sheepdog_core.agents.plugins import load_plugin
from sheepdog_core.agents.sensor import Numbering
from sheepdog_core.herd import DOG
from sheepdog_core.scenario.schema import SENSOR, Scenario


class DogSenses(NamedTuple):
    has_range: bool
    numbering: Numbering
    reach: float = math.inf
    error: float = 0.0


def dog_senses(scenario: Scenario) -> DogSenses:
    """A bag may not choose a file to run, so a sensor that was not loaded counts as ideal."""
    senses = DogSenses(
        has_range=True, numbering='kept' if scenario.perception.identities else 'none'
    )
    names = scenario.plugin_names(SENSOR) if SENSOR in scenario.parameters else ()
    keys = scenario.parameters.get(SENSOR), *scenario.sensor_parameters
    for name, own in zip(names, keys, strict=False):
        sensor = load_plugin(SENSOR, name).behaviour
        if DOG in sensor.kinds:
            numbering = senses.numbering if sensor.numbering == 'kept' else sensor.numbering
            reach, error = sensor.limits(own, scenario)
            senses = DogSenses(
                senses.has_range and sensor.gives_range,
                numbering,
                min(senses.reach, reach),
                senses.error + error,
            )
    return senses


def dog_lacks_range(scenario: Scenario) -> bool:
    """Tell whether the dogs' strategy needs distances that their sensor does not give."""
    if scenario.dog.count == 0 or dog_senses(scenario).has_range:
        return False
    return bool(load_plugin(DOG, scenario.dog.strategy).behaviour.needs_range)


def lacking_senses(scenario: Scenario) -> Iterator[str]:
    """Say what the dogs' strategy needs, and does not get."""
    strategy = scenario.dog.strategy
    if dog_lacks_range(scenario):
        sensors = ', '.join(scenario.perception.sensors)
        yield f'{strategy} needs distances, and perception.sensor {sensors} gives only bearings'
    is_anonymous = scenario.dog.count > 0 and dog_senses(scenario).numbering == 'none'
    if is_anonymous and load_plugin(DOG, strategy).behaviour.needs_identities:
        yield f'{strategy} needs to tell the sheep apart; end perception.sensor with association'
