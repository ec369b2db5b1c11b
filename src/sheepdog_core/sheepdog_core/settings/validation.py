"""Turn plain data into a section of settings, or say what is wrong with it and where."""

import dataclasses
import math
import typing
from collections.abc import Callable
from pathlib import Path
from types import NoneType
from typing import Any

from sheepdog_core.errors import InputError, excerpt, suggest
from sheepdog_core.files.paths import absolute_path, anchored
from sheepdog_core.files.yaml_reader import Document
from sheepdog_core.settings.declaration import (
    REQUIRED,
    Section,
    Setting,
    SettingError,
    Unit,
    choices_of,
    scaled,
    section_in,
    settings_of,
    without_none,
    without_numpy,
)

# Far above any real value, and far enough below float64's limit that cubes stay finite.
MAX_MAGNITUDE = 1e30
# Kernels and ROS parameters hold a whole number in 64 bits.
MAX_INTEGER = 2**63 - 1

_TRUTH = {'true': True, 'yes': True, 'on': True, 'false': False, 'no': False, 'off': False}


class Drawn(float):
    """A random number, which is rounded for a key that takes whole numbers."""


def read_settings(section: type[Section], document: Document, path: Path, version: int) -> Section:
    """Read a whole file as one section, which declares `format_version` among its keys."""
    check_format_version(document, str(path), version)
    try:
        return Validator(lambda _: path.parent).section(section, document.data)
    except SettingError as error:
        raise InputError(
            f'{place_of(error.key, document, str(path))}: {error.key}: {error.problem}'
        ) from None


def check_format_version(document: Document, name: str, newest: int) -> None:
    """Refuse a file that is no mapping, or that a later sheepdog wrote."""
    if not isinstance(document.data, dict):
        raise InputError(f"{name}: expected 'key: value' lines, found {excerpt(document.data)}")
    version = document.data.get('format_version', 1)
    if isinstance(version, (int, float)) and version > newest:
        raise InputError(
            f'{name}: has format_version {version}, and this sheepdog reads up to {newest}; '
            'upgrade sheepdog'
        )


def place_of(key: str, document: Document, name: str) -> str:
    """Return `name:line` of a key, or of the nearest enclosing key that has a line."""
    while key and key not in document.lines:
        key = key.rpartition('.')[0]
    return f'{name}:{document.lines[key]}' if key else name


class Validator:
    """Checks values against their declarations, raising `SettingError` with the dotted key."""

    def __init__(
        self,
        directory_of: Callable[[str], Path],
        scale: float = 1.0,
        check_file: Callable[[str, Path], None] | None = None,
        factor_of: Callable[[str, Unit], float] = lambda _key, _unit: 1.0,
    ) -> None:
        """`directory_of` tells what a key's path is relative to; `scale` sizes default lengths.

        `check_file` may refuse a key's path, unless that is its default. `factor_of` converts a
        value that is written in other units.
        """
        self._check_file = check_file
        self._directory_of = directory_of
        self._factor_of = factor_of
        self._scale = scale

    def section(self, section: type[Section], data: Any, prefix: str = '') -> Section:
        given = _as_mapping(data, prefix.rstrip('.'))
        declarations = settings_of(section)
        for name in given:
            if name not in declarations:
                raise SettingError(prefix + name, f'unknown key; {suggest(name, declarations)}')
        values = {name: self.field(section, given, name, prefix) for name in declarations}
        result = section(**values)
        try:
            if check := getattr(result, 'check', None):
                check()
        except SettingError as error:
            raise SettingError((prefix + error.key).rstrip('.'), error.problem) from None
        return result

    def field(self, section: type, given: dict[str, Any], name: str, prefix: str = '') -> Any:
        declared = settings_of(section)[name]
        if name in given or dataclasses.is_dataclass(declared.type):
            value = self._value(declared.type, given.get(name), prefix + name, declared)
            factor = self._factor_of(prefix + name, declared.unit)
            if factor == 1.0 or dataclasses.is_dataclass(value):
                return value
            return round(value * factor) if isinstance(value, int) else scaled(value, factor)
        if declared.default is REQUIRED:
            raise SettingError(prefix + name, f'is missing; add it ({declared.description})')
        return scaled(declared.default, self._scale**declared.unit.length)

    def _value(self, annotation: Any, value: Any, key: str, declared: Setting) -> Any:
        wanted, value = without_none(annotation), without_numpy(value)
        if value is None and wanted is not annotation and NoneType in typing.get_args(annotation):
            return None
        if isinstance(value, dict):
            wanted = section_in(annotation) or wanted
        if declared.is_plugin and isinstance(value, (list, tuple)):  # such as several sensors
            wanted = next((m for m in typing.get_args(annotation) if typing.get_origin(m)), wanted)
        if dataclasses.is_dataclass(wanted):
            return self.section(typing.cast('type', wanted), value, key + '.')
        if typing.get_origin(wanted) in (tuple, dict):
            return self._collection(wanted, value, key, declared)
        if wanted in (int, float):
            return _number(wanted, value, key, declared)
        if wanted is Path:
            return self._path(_text(value, key), key, declared.default)
        if declared.is_plugin:
            return anchored(_text(value, key), self._directory_of(key))
        return value if wanted is Any else _word(wanted, value, key)

    def _path(self, text: str, key: str, default: Any) -> Path:
        directory = self._directory_of(key)
        path = absolute_path(text, directory)
        defaults = default if isinstance(default, tuple) else [default]
        own = (absolute_path(each, directory) for each in defaults if isinstance(each, str | Path))
        if self._check_file and path not in own:
            self._check_file(key, path)
        return path

    def _collection(self, wanted: Any, value: Any, key: str, declared: Setting) -> Any:
        members = typing.get_args(wanted)
        if typing.get_origin(wanted) is dict:
            return {
                name: self._value(members[1], item, f'{key}.{name}', declared)
                for name, item in _as_mapping(value, key).items()
            }
        any_length = members[-1] is Ellipsis
        if not isinstance(value, (list, tuple)) or not (any_length or len(value) == len(members)):
            shape = 'a list in [ ]' if any_length else f'a list of {len(members)} values in [ ]'
            raise SettingError(key, f'expected {shape}, found {excerpt(value)}')
        return tuple(
            self._value(members[0 if any_length else index], item, f'{key}.{index}', declared)
            for index, item in enumerate(value)
        )


def _as_mapping(value: Any, key: str) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise SettingError(key, f"expected indented 'key: value' lines, found {excerpt(value)}")
    return value


def _text(value: Any, key: str) -> str:
    if isinstance(value, Path):
        return str(value)
    if not isinstance(value, str):
        fix = '; put it in quotes' if isinstance(value, (int, float)) else ''
        raise SettingError(key, f'expected text, found {excerpt(value)}{fix}')
    if '\0' in value:
        raise SettingError(key, 'holds a NUL character; remove it')
    return value


def _word(wanted: Any, value: Any, key: str) -> Any:
    word = str(value).strip().lower()
    if wanted is bool:
        if word not in _TRUTH:
            raise SettingError(key, f'expected true or false, found {excerpt(value)}')
        return _TRUTH[word]
    if choices := choices_of(wanted):
        if word not in choices:
            raise SettingError(key, f'{excerpt(value)} is unknown; {suggest(word, choices)}')
        return choices[word]
    return _text(value, key)


def _number(wanted: type, value: Any, key: str, declared: Setting) -> Any:
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        fix = '; write it without quotes or a unit, like 1500 or 0.5'
        raise SettingError(key, f'expected a number, found {excerpt(value)}{fix}')
    if abs(value) > MAX_MAGNITUDE or math.isnan(value):
        raise SettingError(key, f'expected a finite number below 1e30, found {excerpt(value)}')
    if wanted is int and isinstance(value, Drawn):
        value = round(value)
    if wanted is int and value != int(value):
        raise SettingError(key, f'expected a whole number, found {value}')
    if declared.minimum is not None and value < declared.minimum:
        raise SettingError(key, f'must be at least {declared.minimum:,}, found {value}')
    if declared.above is not None and value <= declared.above:
        raise SettingError(key, f'must be above {declared.above:,}, found {value}')
    if declared.maximum is not None and value > declared.maximum:
        raise SettingError(key, f'must be at most {declared.maximum:,}, found {value}')
    if wanted is int and abs(value) > max(MAX_INTEGER, declared.maximum or 0):
        raise SettingError(key, f'expected a whole number within ±{MAX_INTEGER:,}, found {value}')
    return wanted(value)
