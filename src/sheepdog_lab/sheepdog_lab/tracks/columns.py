"""Convert columns of text to numbers and times, in the ways that people write them."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sheepdog_core.arrays import Floats

Texts: TypeAlias = NDArray[np.object_]
Flags: TypeAlias = NDArray[np.bool_]

_MISSING = {'', 'na', 'n/a', '#n/a', '#na', 'nan', 'null', 'none', '-', '--', '–', '—', '?', '\\n'}
_USUALLY_MISSING = [*_MISSING, *map(str.upper, _MISSING)]
_LARGEST = 1e20  # more than the nanoseconds since 1970
_MINUS, _IGNORED = '[\N{MINUS SIGN}\N{EN DASH}]', "['’\u200b\ufeff\x1a]"
_DIGITS = r'\d+(?:_\d+)*'
_NUMBER = (
    rf'[-+]?(?:(?:{_DIGITS}\.?|(?:{_DIGITS})?\.{_DIGITS})(?:[eE][-+]?\d+)?|(?ai:inf|infinity|nan))'
)
_DECIMAL_COMMA = r'[^,]*,[^,.]*|[^.]*(?:\.[^.,]*){2,}'  # such as 1.250,5 or 1.250.000
_THOUSANDS = (
    r'[-+]?(?:[1-9]\d{0,2}(?:(?:,\d{3})+(?:\.\d*)?|(?:\.\d{3})+(?:,\d*)?)'
    r'|\d{1,3}(?:\s\d{3})+(?:[.,]\d*)?)'
)
_INTEGER = r'\s*[-+\w]+\s*'
_AMBIGUOUS = r'[-+]?[1-9]\d{0,2},\d{3}'
_CLOCK = r'^(?:(\d+):)?([0-5]?\d):([0-5]\d(?:\.\d+)?)$'
_ISO_DATE = r'\d{4}-\d\d-\d\d[T ]\d'


class Converted(NamedTuple):
    values: Floats  # NaN where a cell says that it has no value
    problems: Texts  # what is wrong with each cell, or an empty text


def is_missing(text: str) -> bool:
    return text.strip(' \t\xa0\x1a').lower() in _MISSING


def _matches(text: 'pd.Series[Any]', pattern: str) -> Flags:
    return text.str.fullmatch(pattern).to_numpy(bool)


class NumberColumns:
    """Converts columns that belong together, and requires one decimal mark throughout them."""

    def __init__(self) -> None:
        self._mark = self._example = ''
        self._has_integers = False
        self._commas_are_ambiguous = True

    @property
    def ambiguity(self) -> str:
        """Say so if every comma that was read as a decimal mark could also separate thousands."""
        if self._mark == ',' and self._commas_are_ambiguous and self._has_integers:
            return f"'{self._example}' could be a decimal or thousands; write it without the comma"
        return ''

    def convert(self, cells: Texts) -> Converted:
        text = pd.Series(cells, dtype=object)
        problems = np.full(len(cells), '', object)
        try:
            # Unlike `pd.to_numeric`, `astype` is exact to the last bit.
            values: Floats = np.asarray(text.mask(text.isin(_USUALLY_MISSING)).astype(float))
            # Once the mark is known to be a point, there is no need to look for it.
            has_point = self._mark == '.' or text.str.contains('.', regex=False)
            marks = np.where(has_point, '.', np.full(len(cells), ''))
        except ValueError:
            rewritten, comma = self._with_decimal_points(text)
            valid = _matches(rewritten, _NUMBER)
            values = np.asarray(rewritten.where(valid).astype(float))
            marks = np.where(comma, ',', np.where(text.str.contains('[.,]'), '.', ''))
            marks[~valid], problems[~valid] = '', 'is not a number'
        marked = marks != ''
        if not self._has_integers:
            self._has_integers = any(_matches(text[~marked & (abs(values) > 0.0)], _INTEGER))
        if not self._mark and marked.any():
            self._mark, self._example = marks[marked][0], cells[marked][0].strip()[:30]
        problems[abs(values) > _LARGEST] = 'is too large'
        problems[marked & (marks != self._mark)] = (
            f"has another decimal mark than '{self._example}' above; "
            'use one mark throughout, and no separator for thousands'
        )
        return Converted(values, problems)

    def _with_decimal_points(self, text: 'pd.Series[Any]') -> tuple['pd.Series[Any]', Flags]:
        """Rewrite numbers without separators, and tell which of them had a decimal comma."""
        text = text.mask(text.map(is_missing), 'nan').str.replace(_MINUS, '-', regex=True)
        text = text.str.replace(_IGNORED, '', regex=True).str.strip()
        comma, grouped = _matches(text, _DECIMAL_COMMA), _matches(text, _THOUSANDS)
        if self._commas_are_ambiguous:
            self._commas_are_ambiguous = all(_matches(text[comma], _AMBIGUOUS))
        for part, separators in ((grouped & comma, r'[\s.]'), (grouped & ~comma, r'[\s,]')):
            text[part] = text[part].str.replace(separators, '', regex=True)
        return text.str.replace(',', '.'), comma


class TimeColumn:
    """Converts numbers, clock times such as 1:02:03.5, and ISO 8601 dates."""

    def __init__(self) -> None:
        self.in_seconds: bool | None = None  # true of clock times and dates; numbers have a unit
        self.numbers = NumberColumns()

    def convert(self, cells: Texts) -> Converted:
        codes, distinct = pd.factorize(cells)
        text = pd.Series(distinct, dtype=object).str.strip()
        has_colon = text.str.contains(':', regex=False).to_numpy(bool)
        values, problems = self.numbers.convert(text.mask(has_colon, 'nan').to_numpy())
        if has_colon.any():
            values = np.where(has_colon, _seconds(text), values)
            problems[has_colon & np.isnan(values)] = (
                'is neither seconds nor like 2024-05-31 14:05:09.5'
            )
        known = ~np.isnan(values) & (problems == '')
        if self.in_seconds is None and known.any():
            self.in_seconds = bool(has_colon[known][0])
        problems[known & (has_colon != self.in_seconds)] = 'is not written like the times above'
        return Converted(values[codes], problems[codes])


def _seconds(text: 'pd.Series[Any]') -> Floats:
    """Convert clock times and dates, and give NaN for any other text."""
    hours, minutes, seconds = text.str.replace(',', '.').str.extract(_CLOCK).to_numpy(float).T
    iso = text.where(text.str.match(_ISO_DATE))
    dates = pd.to_datetime(iso, format='mixed', utc=True, errors='coerce').dt.tz_localize(None)
    dates = dates.where(dates.dt.year.between(1678, 2261))  # the range of 64-bit nanoseconds
    since_1970 = dates.to_numpy('datetime64[ns]').astype(np.int64) / 1e9
    return np.where(dates.isna(), 3600 * np.nan_to_num(hours) + 60 * minutes + seconds, since_1970)
