"""What a sweep is asked to do: a study file, the command line, or one on top of the other."""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sheepdog_core.errors import InputError, excerpt, suggest
from sheepdog_core.files.inputs import find_input, shipped
from sheepdog_core.files.yaml_reader import Document, read_yaml
from sheepdog_core.loading.layers import Layer
from sheepdog_core.settings import REQUIRED, SettingError, setting
from sheepdog_core.settings.validation import Validator, place_of, read_settings
from sheepdog_lab.labels import label_of
from sheepdog_lab.sweep.grid import Axis
from sheepdog_lab.sweep.values import expand_values

FORMAT_VERSION = 1
MAX_TRIALS = 10_000_000  # in a whole study


@dataclass(frozen=True)
class Adjustment:
    """Keys for some combinations only, such as a dog's tuning for one sheep model."""

    when: dict[str, Any] = setting(REQUIRED, 'Axes, each with a value or a list of values')
    set: dict[str, Any] = setting(REQUIRED, 'Scenario keys for the variants that match')


@dataclass(frozen=True)
class Settings:
    """The keys of a study file."""

    format_version: int = setting(FORMAT_VERSION, 'Version of this format', minimum=1)
    title: str = setting('', "The report's title")
    description: str = setting('', "The report's first paragraph")
    scenario: str = setting('paper', 'The scenario that is varied: a name or a path')
    set: dict[str, Any] = setting({}, 'Scenario keys for all variants')
    vary: dict[str, Any] = setting({}, 'Keys with their values, or names with labelled variants')
    adjust: tuple[Adjustment, ...] = setting((), 'Scenario keys for some variants')
    trials: int = setting(20, 'Seeds for each variant', minimum=1, maximum=MAX_TRIALS)
    seed: int | None = setting(None, "The first seed; by default, the scenario's", minimum=0)
    compare: str | None = setting(None, 'The axis whose values are compared with its first')
    measures: tuple[str, ...] = setting((), 'What the report draws and tabulates')


class Factor(NamedTuple):
    """An axis, with the scenario keys that each of its values sets."""

    axis: Axis
    layers: tuple[Layer, ...]
    labelled: bool
    place: str


@dataclass(frozen=True)
class Study:
    """A study as written. `variants.resolve_variants` checks it against the scenario's schema."""

    settings: Settings
    factors: tuple[Factor, ...] = ()
    source: Layer = dataclasses.field(
        default_factory=lambda: Layer(Document({}, {}), 'command line', Path())
    )

    def place_of(self, key: str) -> str:
        return f'{place_of(key, self.source.document, self.source.name)}: {key}'

    def layer(self, data: dict[str, Any], key: str) -> Layer:
        """Make a layer of the scenario keys that the file holds under `key`, with their lines."""
        lines = {
            name.removeprefix(f'{key}.'): line
            for name, line in self.source.document.lines.items()
            if name.startswith(f'{key}.')
        }
        return self.source._replace(document=Document(data, lines))

    def changed(self, **settings: Any) -> 'Study':
        """Replace the settings that are given and not None."""
        given = {name: value for name, value in settings.items() if value is not None}
        try:
            Validator(lambda _: Path()).section(Settings, given)
        except SettingError as error:
            raise InputError(f'--{error.key}: {error.problem}') from None
        return dataclasses.replace(self, settings=dataclasses.replace(self.settings, **given))

    def varying(self, assignments: Iterable[str]) -> 'Study':
        """Add axes from `KEY=A,B,C` texts. One that the study has already is replaced."""
        factors = {factor.axis.name: factor for factor in self.factors}
        seen = set()
        for assignment in assignments:
            key, equals, text = (part.strip() for part in assignment.partition('='))
            if not (key and equals):
                raise InputError(
                    f'--vary {excerpt(assignment)}: expected KEY=A,B,C or KEY=FIRST..LAST'
                )
            if key in seen:
                raise InputError(f'--vary {key}: is given twice; join the values with commas')
            seen.add(key)
            values = expand_values(text, f'--vary {key}')
            if key in factors and factors[key].labelled:
                factors[key] = _chosen(factors[key], values)
            else:
                source = Layer(Document({}, {}), '--vary', Path.cwd())
                factors[key] = _plain(Axis(key, values), source, f'--vary {key}')
        return dataclasses.replace(self, factors=tuple(factors.values()))


def names_a_study(name: str) -> bool:
    """Tell a study or a scenario from a folder of the same name, which may hold its results."""
    try:
        _find(name)
    except InputError:
        return False
    return True


def _find(name: str) -> Path:
    return find_input(name, shipped('studies') | shipped(), 'study or scenario')


def load_study(name: str) -> Study:
    """Read a study by name or path. A scenario gives a study that varies nothing yet."""
    document = read_yaml(path := _find(name))
    if not (isinstance(document.data, dict) and {'vary', 'scenario', 'trials'} & {*document.data}):
        return Study(Settings(scenario=name))
    settings = read_settings(Settings, document, path, FORMAT_VERSION)
    study = Study(settings, (), Layer(document, str(path), path.parent))
    factors = (_factor(study, name, values) for name, values in settings.vary.items())
    return dataclasses.replace(study, factors=tuple(factors))


def _factor(study: Study, name: str, values: Any) -> Factor:
    key = f'vary.{name}'
    place = study.place_of(key)
    if not (isinstance(values, Mapping) and values):
        axis = Axis(name, expand_values([] if values == {} else values, place))
        return _plain(axis, study.layer({}, 'vary'), place)
    layers = []
    for label, keys in values.items():
        if not isinstance(keys, dict | None):
            raise InputError(
                f'{study.place_of(f"{key}.{label}")}: expected the keys that this variant sets; '
                f'to vary one key, write it with dots, as in {name}.{label}: {label_of(keys)}'
            )
        layers.append(study.layer(keys or {}, f'{key}.{label}'))
    return Factor(Axis(name, tuple(values)), tuple(layers), True, place)


def _plain(axis: Axis, source: Layer, place: str) -> Factor:
    documents = (Document({axis.name: value}, source.document.lines) for value in axis.values)
    return Factor(axis, tuple(source._replace(document=each) for each in documents), False, place)


def _chosen(factor: Factor, values: Iterable[Any]) -> Factor:
    layers = dict(zip(factor.axis.labels, factor.layers, strict=True))
    labels = tuple(map(label_of, values))
    for label in labels:
        if label not in layers:
            raise InputError(
                f'--vary {factor.axis.name}: {excerpt(label)} is unknown; {suggest(label, layers)}'
            )
    axis = Axis(factor.axis.name, labels)
    return factor._replace(axis=axis, layers=tuple(layers[label] for label in labels))
