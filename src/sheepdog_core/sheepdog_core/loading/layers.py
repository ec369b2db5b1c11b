"""A scenario before validation: a stack of files that extend each other, then overrides."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sheepdog_core.agents.plugins import with_class_names
from sheepdog_core.agents.plugins.trust import texts_in
from sheepdog_core.errors import InputError, blamed_on, excerpt
from sheepdog_core.files.inputs import find_input, shipped
from sheepdog_core.files.paths import anchored
from sheepdog_core.files.yaml_reader import MAX_DEPTH, Document, parse_yaml, read_yaml
from sheepdog_core.scenario.schema import FORMAT_VERSION, PLUGIN_KEYS, Units
from sheepdog_core.settings import SettingError, Unit, is_under
from sheepdog_core.settings.validation import Validator, check_format_version, place_of

MAX_EXTENDS = 16


class Layer(NamedTuple):
    """One source of keys."""

    document: Document
    name: str
    directory: Path  # what its paths are relative to
    other_plugins: tuple[str, ...] = ()  # that may be chosen elsewhere, and whose keys are known
    units: Units | None = None  # of its values, if they are not the scenario's

    @property
    def keys(self) -> dict[str, Any]:
        return dict(flatten(self.document.data))

    def states(self, key: str) -> bool:
        return any(is_under(stated, key) for stated in self.keys)

    def plugins(self) -> list[str]:
        stated = [self.keys.get('.'.join(key)) for key in PLUGIN_KEYS.values()]
        names = texts_in([stated, self.other_plugins])
        return [anchored(name, self.directory) for name in names]


class Layers:
    """Later layers win, key by key. A list is replaced whole, unless a key numbers an item."""

    def __init__(self, layers: Iterable[Layer]) -> None:
        self._layers = list(layers)

    def merged(self) -> dict[str, Any]:
        """Return all the keys as fresh nested dicts."""
        merged: dict[str, Any] = {}
        for layer in self._layers:
            _merge(merged, layer.document.data, layer.name)
        return merged

    def rank(self, key: str) -> int:
        """Return the index of the last layer that states a key, or -1."""
        stating = (index for index, layer in enumerate(self._layers) if layer.states(key))
        return max(stating, default=-1)

    def renaming(self, old: str, new: str) -> 'Layers':
        """Return the same layers, with all that they state under one key moved to another."""

        def moved(layer: Layer) -> Layer:
            data = layer.keys
            keys = [key for key in data if is_under(key, old)]
            renamed = {new + key.removeprefix(old): data.pop(key) for key in keys}
            return layer._replace(document=layer.document._replace(data=renamed | data))

        return Layers(map(moved, self._layers))

    def over(self, keys: dict[str, Any], name: str) -> 'Layers':
        """Return the same layers, with one below them all."""
        return Layers([Layer(Document(keys, {}), name, Path.cwd()), *self._layers])

    def before(self, index: int, layer: Layer) -> 'Layers':
        """Return the same layers, with one more just below one of them."""
        return Layers([*self._layers[:index], layer, *self._layers[index:]])

    def validator(
        self, units: Units, check_file: Callable[[str, Path], None] | None = None
    ) -> Validator:
        """Return one that brings each value from the units of its layer into the scenario's."""

        def factor_of(key: str, unit: Unit) -> float:
            if not (any(each.units for each in self._layers) and (own := self._source(key).units)):
                return 1.0
            return (own.length / units.length) ** unit.length * (own.step / units.step) ** unit.step

        return Validator(self.directory_of, units.scale, check_file, factor_of)

    def plugins(self) -> Iterator[str]:
        """Yield every plug-in that a layer names, even if a later layer replaces it."""
        for layer in self._layers:
            yield from layer.plugins()

    def directory_of(self, key: str) -> Path:
        return self._source(key).directory

    def place_of(self, key: str) -> str:
        layer = self._source(key)
        return place_of(key, layer.document, layer.name)

    def _source(self, key: str) -> Layer:
        """Return the last layer that states a key, or else the nearest key above it."""
        for layer in self._layers[::-1]:
            # A list is stated whole, so the keys of its items are in no layer of their own.
            lists = (name for name, value in layer.keys.items() if isinstance(value, list))
            if layer.states(key) or any(is_under(key, name) for name in lists):
                return layer
        return self._source(key.rpartition('.')[0]) if key else self._layers[-1]


def flatten(data: Mapping[str, Any], prefix: str = '') -> Iterator[tuple[str, Any]]:
    """Yield the leaves of nested dicts by dotted key."""
    for name, value in data.items():
        if isinstance(value, dict) and value:
            yield from flatten(value, f'{prefix}{name}.')
        else:
            yield prefix + name, value


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """Turn `KEY=VALUE` texts, whose values are YAML, into a dict."""
    overrides = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition('='))
        if not (key and equals):
            raise InputError(f'{excerpt(assignment)}: expected KEY=VALUE, such as sheep.count=10')
        overrides[key] = parse_yaml(value, key).data
    return overrides


def override_layer(overrides: Mapping[str, Any], other_plugins: Iterable[str] = ()) -> Layer:
    document = Document(with_class_names(dict(overrides)), {})
    return Layer(document, 'override', Path.cwd(), tuple(other_plugins))


def file_layers(scenario: str | Path) -> list[Layer]:
    """Read a scenario and all that it extends, the first ancestor first."""
    layers: list[Layer] = []
    _add_file(_find(str(scenario), Path(), 'scenario'), [], layers)
    return layers


def _add_file(path: Path, heirs: list[Path], layers: list[Layer]) -> None:
    """An ancestor that an earlier file has brought is left out, or it would undo that file."""
    document, chain = read_yaml(path), [*heirs, path.resolve()]
    check_format_version(document, str(path), FORMAT_VERSION)
    if {'image', 'resolution'} <= document.data.keys():
        raise InputError(f"{path}: is a Nav2 map; name it in a scenario's arena.map")
    given, brought = document.data.pop('extends', None), {Path(e.name).resolve() for e in layers}
    place = f'{place_of("extends", document, str(path))}: extends'
    for name in given if isinstance(given, list) else [] if given is None else [given]:
        if not isinstance(name, str):
            raise InputError(f'{place}: expected a name, a path or a list, found {excerpt(given)}')
        parent = _find(name, path.parent, place)
        if parent.resolve() in chain:
            cycle = ' -> '.join(link.name for link in [*chain, parent])
            raise InputError(f'{place}: makes a cycle ({cycle}); remove one link')
        if len(chain) + len(layers) > MAX_EXTENDS:
            raise InputError(f'{place}: the chain is longer than the limit of {MAX_EXTENDS} files')
        if parent.resolve() not in brought:
            _add_file(parent, chain, layers)
    layers.append(Layer(document, str(path), path.parent, units=_own_units(document, path)))


def _own_units(document: Document, path: Path) -> Units | None:
    if (given := document.data.pop('own_units', None)) is None:
        return None
    try:
        for key in ('sheep.groups', 'ranges'):  # Their values are kept as written.
            if any(is_under(stated, key) for stated, _ in flatten(document.data)):
                raise SettingError('own_units', f'is not for {key}; move them to another file')
        if not isinstance(given, dict) or given.keys() != {'length', 'step'}:
            raise SettingError('own_units', 'expected both units, as in {length: 1, step: 0.1}')
        return Validator(lambda _: path.parent).section(Units, given, 'own_units.')
    except SettingError as error:
        place = place_of(error.key, document, str(path))
        raise InputError(f'{place}: {error.key}: {error.problem}') from None


def _find(name: str, directory: Path, place: str) -> Path:
    with blamed_on(place):
        return find_input(name, shipped(), 'scenario', directory)


def _merge(target: dict[str, Any], source: Mapping[str, Any], name: str) -> None:
    for key, value in source.items():
        if key.count('.') > MAX_DEPTH:
            raise InputError(f'{name}: {excerpt(key)} is nested deeper than {MAX_DEPTH} levels')
        # `sheep.count: 5` means the same in a file as on the command line.
        head, dot, rest = key.partition('.')
        if _names_items(target.get(head), {rest: value} if dot else value):
            target[head] = _with_items(target[head], {rest: value} if dot else value, name, key)
        elif dot or isinstance(value, dict):
            if not isinstance(target.get(head), dict):
                target[head] = {}
            _merge(target[head], {rest: value} if dot else value, name)
        elif not (value is None and isinstance(target.get(key), dict)):
            # A heading whose keys are all commented out is null, and must not undo its parent's.
            target[key] = value


def _names_items(old: Any, new: Any) -> bool:
    """Tell whether keys such as `1.count` reach into a list of sections."""
    if not (isinstance(old, list) and isinstance(new, dict) and old and new):
        return False
    numbered = all(str(key).partition('.')[0].isdecimal() for key in new)
    return numbered and all(isinstance(item, dict) for item in old)


def _with_items(items: list[Any], changes: Mapping[Any, Any], name: str, key: str) -> list[Any]:
    merged: dict[str, Any] = {}
    for source in (dict(enumerate(items)), changes):
        _merge(merged, {str(index): value for index, value in source.items()}, name)
    if len(merged) > len(items):
        raise InputError(f'{name}: {key}: the items of that list go from 0 to {len(items) - 1}')
    return list(merged.values())
