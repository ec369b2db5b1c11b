"""Read a table's rows into sightings: who was where, and when."""

import codecs
import csv
import fnmatch
import io
import itertools
import math
import re
from array import array
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sheepdog_core.arrays import Floats, Integers
from sheepdog_core.errors import InputError, excerpt
from sheepdog_core.herd import KIND_NAMES
from sheepdog_core.wording import listed
from sheepdog_lab.progress import progress_bar
from sheepdog_lab.tracks.cells import Numbers, Times, is_missing
from sheepdog_lab.tracks.header import (
    MAX_TITLE_LINES,
    Column,
    Header,
    find_header,
    plain,
    split_rows,
)
from sheepdog_lab.tracks.layout import IGNORE, Layout

MAX_POSITIONS = 50_000_000
MAX_LINE_LENGTH = 2**20

_NOT_TEXT = {
    b'PK\3\4': 'a workbook or archive',
    b'\xd0\xcf\x11\xe0': 'a workbook',
    b'\x1f\x8b': 'gzip',
}
_COMMENT = re.compile(r'#(?![A-Z/0]+[!?]?$)')  # but not a spreadsheet's #REF!
_LINES_PER_UPDATE = 2**14


class Sightings(NamedTuple):
    """One entry per known position, in the file's order and units."""

    header: Header
    in_seconds: bool  # whatever unit was asked for, since the times were clock times
    bodies: list[tuple[int, str]]  # the kind and the id of each
    body: Integers
    line: Integers
    time: Floats
    position: Floats  # (entries, 2)
    empty_times: Floats  # of the rows that had no position
    notes: list[str]


def read_sightings(path: Path, layout: Layout) -> Sightings:
    try:
        with path.open('rb') as file:
            lines = _lines(file, path)
            first = list(itertools.islice(lines, MAX_TITLE_LINES))
            header = find_header(first, layout, str(path))
            rows = split_rows(itertools.chain(first[header.line :], lines), header.delimiter)
            collector = _Collector(path, header, layout)
            for row in rows:
                collector.add(row, header.line + rows.line_num)
            return collector.sightings()
    except OSError as error:
        raise InputError(f'{path}: cannot be read: {error.strerror}') from None
    except csv.Error as error:
        raise InputError(f'{path}: is not CSV, or has a quote that never ends: {error}') from None


def _lines(file: io.BufferedReader, path: Path) -> Iterator[str]:
    start = file.peek()
    for magic, what in _NOT_TEXT.items():
        if start.startswith(magic):
            raise InputError(f'{path}: is {what}; save the tracks as plain CSV')
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if b'\0' in start and not wide:
        raise InputError(f'{path}: is neither a bag nor text; save the tracks as CSV in UTF-8')
    text = io.TextIOWrapper(file, 'utf-16' if wide else 'utf-8-sig', errors='sheepdog-cp1252')
    with progress_bar(path.stat().st_size or None, 'B', unit_scale=True) as bar:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ''), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise InputError(f'{path}:{number}: is over {MAX_LINE_LENGTH:,} characters long')
            if number % _LINES_PER_UPDATE == 0 and file.seekable():
                bar.update(file.tell() - bar.n)
            yield line


def _as_cp1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode('cp1252', 'replace'), error.end


codecs.register_error('sheepdog-cp1252', _as_cp1252)


class _Collector:
    def __init__(self, path: Path, header: Header, layout: Layout) -> None:
        self._path, self._header, self._layout = path, header, layout
        self._times, self._lengths = Times(), Numbers()
        self._labels: dict[tuple[str, str], int] = {}  # by the cells for id and kind
        self._first_lines: list[int] = []
        self._ignored: set[int] = set()
        self._label, self._line = array('q'), array('q')
        self._values, self._empty_times = array('d'), array('d')
        self._remarks: list[int] = []

    def add(self, row: list[str], line: int) -> None:
        header, width = self._header, len(self._header.cells)
        if len(row) < width:
            row += [''] * (width - len(row))
        if _COMMENT.match(row[0]) and not (header.id and header.id.number == 0):
            return
        if len(row) > width and not all(map(is_missing, row[width:])):
            raise InputError(
                f'{self._path}:{line}: has {len(row)} cells, but the header has {width}; '
                'with decimal commas, put semicolons between the cells'
            )
        try:
            time = self._read(self._times.read, row, header.time, line)
        except InputError:
            if self._is_remark(row, line):
                return
            raise
        for name, x_column, y_column in header.bodies:
            who = row[header.id.number] if header.id else name
            label = self._label_of(who, row[header.kind.number] if header.kind else '', line)
            if label in self._ignored:
                continue
            x = self._read(self._lengths.read, row, x_column, line)
            y = self._read(self._lengths.read, row, y_column, line)
            if math.isnan(x + y):
                self._empty_times.append(time)
                continue
            if math.isnan(time) or not who.strip():
                lacking = 'time' if math.isnan(time) else 'id'
                raise InputError(
                    f'{self._path}:{line}: has a position, but its {lacking} is empty; '
                    'fill it in, or delete the row'
                )
            self._label.append(label)
            self._line.append(line)
            self._values.extend((time, x, y))
        if len(self._label) > MAX_POSITIONS:
            raise InputError(f'{self._path}: has over {MAX_POSITIONS:,} positions; split it')

    def sightings(self) -> Sightings:
        labels = np.array(self._label, np.int64)
        if not len(labels):
            raise InputError(f'{self._path}: has no position below its header')
        if doubt := self._lengths.doubt or self._times.numbers.doubt:
            raise InputError(f'{self._path}: {doubt}')
        owners = self._owners(set(np.unique(labels).tolist()))
        bodies = list(dict.fromkeys(filter(None, owners)))
        numbers = {owner: number for number, owner in enumerate(bodies)}
        body = np.array([numbers[owner] if owner else -1 for owner in owners])[labels]
        kept = body >= 0
        values = np.frombuffer(self._values).reshape(-1, 3)[kept]
        empty = np.frombuffer(self._empty_times)
        lines = listed(self._remarks)
        return Sightings(
            self._header,
            bool(self._times.in_seconds),
            bodies,
            body[kept],
            np.array(self._line, np.int64)[kept],
            values[:, 0],
            values[:, 1:],
            empty[~np.isnan(empty)],
            [f'skipped text that is no row of tracks, at line {lines}'] if lines else [],
        )

    def _read(
        self, read: Callable[[str], float], row: list[str], column: Column, line: int
    ) -> float:
        try:
            return read(row[column.number])
        except ValueError as error:
            name, text = self._header.cells[column.number].strip(), row[column.number]
            raise InputError(f'{self._path}:{line}: {name}: {excerpt(text)} {error}') from None

    def _is_remark(self, row: list[str], line: int) -> bool:
        """Tell a repeated header, a row of units or a footnote from a row with a bad time."""
        cells = [row[column.number] for body in self._header.bodies for column in body[1:]]
        if any(
            character.isdigit()
            for cell in cells
            for character in cell
            if cell not in self._header.cells
        ):
            return False
        if row != self._header.cells:
            self._remarks.append(line)
        return True

    def _label_of(self, who: str, kind: str, line: int) -> int:
        if (label := self._labels.get((who, kind))) is None:
            label = self._labels[who, kind] = len(self._labels)
            self._first_lines.append(line)
            if self._kind_of(who, kind) == IGNORE:
                self._ignored.add(label)
        return label

    def _kind_of(self, who: str, kind: str) -> str | None:
        for pattern, meant in self._layout.kinds.items():
            if any(
                fnmatch.fnmatchcase(plain(text), plain(pattern)) for text in (who, kind) if text
            ):
                return meant
        if not is_missing(kind):
            word = plain(kind).removesuffix('s')
            return word if word in KIND_NAMES else None
        return next((name for name in KIND_NAMES if plain(who).startswith(name)), None)

    def _owners(self, used: set[int]) -> list[tuple[int, str] | None]:
        """Return each label's body. A row without a kind takes that of the others with its id."""
        kinds_by_id: dict[str, set[str | None]] = {}
        for who, kind in self._labels:
            if not is_missing(kind):
                kinds_by_id.setdefault(plain(who), set()).add(self._kind_of(who, kind))
        owners: list[tuple[int, str] | None] = []
        for (who, kind), label in self._labels.items():
            others = kinds_by_id.get(plain(who), set()) if is_missing(kind) else set()
            meant = next(iter(others)) if len(others) == 1 else self._kind_of(who, kind)
            if label not in used or meant == IGNORE:
                owners.append(None)
            elif meant:
                owners.append((KIND_NAMES.index(meant), plain(who)))
            else:
                word = (who if is_missing(kind) else kind).strip()
                raise InputError(
                    f'{self._path}:{self._first_lines[label]}: cannot tell whether {excerpt(word)} '
                    f'is a sheep, a dog or the goal; say so as in --kind {excerpt(word + "=dog")} '
                    f"--kind '*=sheep', or leave it out with --kind {excerpt(f'{word}={IGNORE}')}"
                )
        return owners
