"""The key `ranges`: values that each seed draws anew."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sheepdog_core.errors import excerpt
from sheepdog_core.files.yaml_reader import Document
from sheepdog_core.loading.layers import Layer, Layers, flatten
from sheepdog_core.loading.reference import value_at
from sheepdog_core.settings import SettingError, is_under
from sheepdog_core.settings.validation import Drawn

# Results are stored and compared by these.
_NOT_DRAWN = ('format_version', 'seed', 'steps', 'units', 'ranges')


def ranges_in(layers: Layers) -> dict[str, Any]:
    """Return the ranges by dotted key, but for those whose key a later layer has set."""
    given = layers.merged().get('ranges') or {}
    if not isinstance(given, dict):
        raise SettingError('ranges', f"expected 'key: [low, high]' lines, found {excerpt(given)}")
    ranges = {
        key: ends
        for key, ends in flatten(given)
        if ends is not None and layers.rank(key) <= layers.rank(f'ranges.{key}')
    }
    for key, ends in ranges.items():
        if is_under(key, *_NOT_DRAWN):
            raise SettingError(f'ranges.{key}', 'cannot be drawn; give it one value')
        if not (isinstance(ends, (list, tuple)) and len(ends) == 2):
            raise SettingError(f'ranges.{key}', f'expected [low, high], found {excerpt(ends)}')
        _between(ends, random.Random(0), key)
    return ranges


def with_ends(layers: Layers, ranges: dict[str, Any], end: int) -> Layers:
    return _with_values(layers, {key: ends[end] for key, ends in ranges.items()})


def with_draws(layers: Layers, ranges: dict[str, Any], seed: int) -> Layers:
    return _with_values(layers, _draws(ranges, seed))


def draws_of(document: dict[str, Any], seed: int) -> dict[str, Any]:
    """Tell what another seed draws for a resolved scenario, also if those values are refused."""
    draws = _draws(document['ranges'], seed)
    return {key: _rounded_like(draw, value_at(document, key)) for key, draw in draws.items()}


def _draws(ranges: dict[str, Any], seed: int) -> dict[str, Any]:
    # Python keeps this generator the same in all its versions.
    return {
        key: _between(ends, random.Random(f'{seed} {key}'), key) for key, ends in ranges.items()
    }


def _rounded_like(draw: Any, value: Any) -> Any:
    if isinstance(draw, list) and isinstance(value, list):
        return [*map(_rounded_like, draw, value)]
    return round(draw) if isinstance(value, int) else draw


def _with_values(layers: Layers, values: dict[str, Any]) -> Layers:
    """Put each value just above the layer that states its range."""
    for key, value in values.items():
        name = f'ranges.{key}'
        layer = Layer(Document({key: value}, {}), f'{layers.place_of(name)}: ranges', Path())
        layers = layers.before(layers.rank(name) + 1, layer)
    return layers


def _between(ends: Sequence[Any], generator: random.Random, key: str) -> Any:
    """Draw each number of a point or a list by itself."""
    low, high = ends
    if all(isinstance(end, (list, tuple)) for end in ends) and len(low) == len(high):
        return [_between(pair, generator, key) for pair in zip(low, high, strict=True)]
    if not all(isinstance(end, (int, float)) and not isinstance(end, bool) for end in ends):
        problem = f'expected two numbers, or two lists of one shape, found {excerpt([low, high])}'
    elif low > high:
        problem = f'has {low:g} in its low end, and {high:g} in its high end; give [low, high], '
        problem += 'or for a point, [[x, y], [higher x, higher y]]'
    else:
        return Drawn(low + (high - low) * generator.random())
    raise SettingError(f'ranges.{key}', problem)
