"""Numbers and times, as people write them. What cannot be read raises `ValueError`."""

import math
import re

import pandas as pd

_MISSING = {'', 'na', 'n/a', '#n/a', '#na', 'nan', 'null', 'none', '-', '--', '–', '—', '?', '\\n'}
_LARGEST = 1e20  # beyond nanoseconds since 1970
_TIDY = str.maketrans('\N{MINUS SIGN}\N{EN DASH}', '--', "'’\u200b\ufeff\x1a")
_SPACED = re.compile(r'[-+]?\d{1,3}(\s\d{3})+([.,]\d*)?')
_GROUPED = {
    '.': re.compile(r'[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?'),
    ',': re.compile(r'[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?'),
}
_CLOCK = re.compile(r'(?:(\d+):)?([0-5]?\d):([0-5]\d(?:[.,]\d+)?)')
_ISO_DATE = re.compile(r'\d{4}-\d\d-\d\d[T ]\d')


def is_missing(text: str) -> bool:
    return text.strip(' \t\xa0\x1a').lower() in _MISSING


class Numbers:
    """Reads the cells of columns that belong together, and holds them to one decimal mark."""

    def __init__(self) -> None:
        self._mark = ''
        self._example = ''
        self._whole_numbers = False
        self._always_three_digits = True  # after a comma

    @property
    def doubt(self) -> str:
        """Say so if the commas that were taken for decimal marks look like those of thousands."""
        if self._mark == ',' and self._always_three_digits and self._whole_numbers:
            return f"'{self._example}' could be a decimal or thousands; write it without the comma"
        return ''

    def read(self, text: str) -> float:
        """Return NaN for a cell that says that there is no value."""
        try:
            value = float(text)
            if '.' not in text:
                self._whole_numbers |= abs(value) > 0.0
            elif self._mark != '.':
                self._agree('.', text)
        except ValueError:
            value = self._read_slowly(text)
        if abs(value) > _LARGEST:
            raise ValueError('is too large')
        return value

    def _read_slowly(self, written: str) -> float:
        if is_missing(written):
            return math.nan
        text = written.translate(_TIDY).strip()
        if _SPACED.fullmatch(text):
            text = ''.join(text.split())
        mark = ',' if text.rfind(',') > text.rfind('.') else '.'
        if text.count(mark) > 1:
            mark = ',' if mark == '.' else '.'
        if _GROUPED[mark].fullmatch(text):
            text = text.replace(',' if mark == '.' else '.', '')
        try:
            value = float(text.replace(mark, '.'))
        except ValueError:
            raise ValueError('is not a number') from None
        if ',' in written or '.' in written:
            self._agree(mark, written)
            self._always_three_digits &= bool(_GROUPED['.'].fullmatch(text))
        return value

    def _agree(self, mark: str, text: str) -> None:
        if not self._mark:
            self._mark, self._example = mark, text.strip()[:30]
        elif mark != self._mark:
            raise ValueError(
                f"has another decimal mark than '{self._example}' above; "
                'use one mark throughout, and no separator for thousands'
            )


class Times:
    """Reads numbers, clock times such as 1:02:03.5, and ISO 8601 dates."""

    def __init__(self) -> None:
        self.in_seconds: bool | None = None  # clock times and dates are; numbers have a unit
        self.numbers = Numbers()
        self._latest = ('', math.nan)

    def read(self, text: str) -> float:
        if text != self._latest[0]:
            self._latest = text, self._parse(text.strip())
        return self._latest[1]

    def _parse(self, text: str) -> float:
        if ':' not in text:
            value = self.numbers.read(text)
        elif clock := _CLOCK.fullmatch(text):
            hours, minutes, seconds = (float(part.replace(',', '.')) for part in clock.groups('0'))
            value = 3600 * hours + 60 * minutes + seconds
        else:
            try:
                value = pd.Timestamp(text if _ISO_DATE.match(text) else '?').value / 1e9
            except (ValueError, OverflowError):
                raise ValueError('is neither seconds nor like 2024-05-31 14:05:09.5') from None
        if not math.isnan(value):
            if self.in_seconds not in (None, ':' in text):
                raise ValueError('is not written like the times above')
            self.in_seconds = ':' in text
        return value
