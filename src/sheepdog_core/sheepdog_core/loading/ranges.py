"""The key `ranges`: values that each seed draws anew."""

import random
from pathlib import Path
from typing import Any

from sheepdog_core.errors import excerpt
from sheepdog_core.files.yaml_reader import Document
from sheepdog_core.loading.layers import Layer, Layers, flatten
from sheepdog_core.settings import SettingError, is_under
from sheepdog_core.settings.validation import Drawn

# Results are stored and compared by these.
_NOT_DRAWN = ('format_version', 'seed', 'steps', 'units', 'ranges')


def ranges_in(layers: Layers) -> dict[str, Any]:
    """Return the ranges by dotted key, but for those whose key a later layer has set."""
    given = layers.merged().get('ranges') or {}
    if not isinstance(given, dict):
        raise SettingError('ranges', f"expected 'key: [low, high]' lines, found {excerpt(given)}")
    return {
        key: ends
        for key, ends in flatten(given)
        if ends is not None and layers.rank(key) <= layers.rank(f'ranges.{key}')
    }


def with_draws(layers: Layers, ranges: dict[str, Any], end: int | None = None) -> Layers:
    """Put each key's draw, or else one `end` of its range, just above the layer that states it."""
    seed = layers.merged().get('seed', 0)
    for key, ends in ranges.items():
        name = f'ranges.{key}'
        if is_under(key, *_NOT_DRAWN):
            raise SettingError(name, 'cannot be drawn; give it one value')
        if not (isinstance(ends, (list, tuple)) and len(ends) == 2):
            raise SettingError(name, f'expected [low, high], found {excerpt(ends)}')
        # Python keeps this generator the same in all its versions.
        value = _between(ends[0], ends[1], random.Random(f'{seed} {key}'), name)
        value = value if end is None else ends[end]
        layer = Layer(Document({key: value}, {}), f'{layers.place_of(name)}: ranges', Path())
        layers = layers.before(layers.rank(name) + 1, layer)
    return layers


def _between(low: Any, high: Any, generator: random.Random, name: str) -> Any:
    """Draw each number of a point or a list by itself."""
    if all(isinstance(end, (list, tuple)) for end in (low, high)) and len(low) == len(high):
        return [_between(*ends, generator, name) for ends in zip(low, high, strict=True)]
    if not all(isinstance(end, (int, float)) and not isinstance(end, bool) for end in (low, high)):
        problem = f'expected two numbers, or two lists of one shape, found {excerpt([low, high])}'
        raise SettingError(name, problem)
    if low > high:
        problem = f'has {low:g} in its low end, and {high:g} in its high end'
        raise SettingError(name, f'{problem}; give [low, high], or [[x, y], [higher x, higher y]]')
    return Drawn(low + (high - low) * generator.random())
