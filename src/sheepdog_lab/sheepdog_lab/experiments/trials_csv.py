"""trials.csv: a row for each trial as it ends, and the only record of which trials are done."""

import csv
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from sheepdog_core.errors import InputError, RunError
from sheepdog_core.files.outputs import replacing
from sheepdog_core.loading.ranges import draws_of
from sheepdog_lab.experiments.trials import TrialResult, Variant
from sheepdog_lab.io.csv_text import csv_line
from sheepdog_lab.labels import label_of

OWN_COLUMNS = ('error', 'scenario')
TEXT_COLUMNS = ('failure', *OWN_COLUMNS, 'bag', 'notes', 'disturbances')

_LONGEST_ERROR = 1000
_LONGEST_ROW = 2**24
_SCENARIO = re.compile(r'scenarios/(\d+)\.json')


def write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    with replacing(path) as draft, draft.open('wb') as file:
        file.writelines(map(csv_line, rows))


def scenario_name(number: int, count: int) -> str:
    """Name the file, within a sweep's folder, that holds one of `count` resolved scenarios."""
    return f'scenarios/{number:0{len(str(count - 1))}}.json'


def scenario_number(name: str) -> int:
    if not (match := _SCENARIO.fullmatch(name)):
        raise ValueError(name)
    return int(match[1])


def read_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the cells of each line, but not of a last one that a crash cut off."""
    with path.open('rb') as file:
        for number, line in enumerate(file, 1):
            if line.endswith(b'\n') and line.strip():
                try:
                    yield number, _cells(line)
                except (ValueError, csv.Error):
                    raise damaged(path, number) from None


def value_of(column: str, cell: str) -> Any:
    if column in TEXT_COLUMNS:
        return cell or None
    try:  # a spreadsheet writes capitals
        return json.loads(cell.lower() if cell.lower() in ('true', 'false') else cell or 'null')
    except (ValueError, RecursionError):
        return cell


def damaged(path: Path, line: int, problem: str = 'is not a row of this study') -> InputError:
    fix = 'restore the file' if line == 1 else 'delete that line'
    return InputError(f'{path}:{line}: {problem}; {fix}')


def _cells(line: bytes) -> list[str]:
    csv.field_size_limit(_LONGEST_ROW)
    return next(csv.reader([line.decode('utf-8-sig')]))


class TrialsFile:
    """Appends to the file, and reads it back a row at a time."""

    def __init__(
        self,
        file: BinaryIO,
        names: Sequence[str],
        drawn: Sequence[str],
        summary_keys: Sequence[str],
        count: int,
    ) -> None:
        """`file` appends without a buffer. Up to `count` variants differ in the axes `names`."""
        self._file, self.path = file, Path(file.name)
        self._names, self._drawn, self._count = names, drawn, count
        self._keys = [key for key in summary_keys if key not in names]
        self._values: dict[int, Sequence[Any]] = {}  # of each variant, on each axis
        self._variants: dict[int, Variant] = {}

    @property
    def _header(self) -> list[str]:
        return [*self._names, *(f'drawn.{key}' for key in self._drawn), *self._keys, *OWN_COLUMNS]

    def add_variant(self, number: int, values: Sequence[Any], variant: Variant) -> bool:
        """Store a variant's scenario before its first trial. Tell whether the stored one agrees."""
        self._values[number], self._variants[number] = values, variant
        text = json.dumps(json.loads(variant.scenario), indent=1, ensure_ascii=False)
        data = f'{text}\n'.encode(errors='replace')
        if not (path := self.path.parent / scenario_name(number, self._count)).exists():
            with replacing(path) as draft:
                draft.write_bytes(data)
        return path.read_bytes() == data

    def describe(self, result: TrialResult) -> str:
        """Name a trial, as in `radius=5, seed 3`."""
        pairs = zip(self._names, self._values[result.number], strict=True)
        return ''.join(f'{name}={label_of(each)}, ' for name, each in pairs) + f'seed {result.seed}'

    def append(self, result: TrialResult) -> None:
        number, seed, summary, error = result
        variant, summary = self._variants[number], summary | {'seed': seed}
        draws = draws_of(json.loads(variant.scenario), seed) if variant.drawn else {}
        cells = [*self._values[number], *map(draws.get, self._drawn), *map(summary.get, self._keys)]
        self._write([*cells, error[:_LONGEST_ERROR], scenario_name(number, self._count)])

    def results(self) -> Iterator[tuple[int, TrialResult]]:
        """Yield each row's line number and result, and leave the file ready for more rows."""
        rows = read_rows(self.path)
        if (first := next(rows, None)) and first[1] != _cells(csv_line(self._header)):
            self._drawn = ()  # A file that was begun without the draws goes on without them.
            if first[1] != _cells(csv_line(self._header)):
                raise damaged(self.path, 1, "does not have this study's columns")
        for line, cells in rows:
            try:
                yield line, self._result(dict(zip(self._header, cells, strict=True)))
            except (ValueError, TypeError, OverflowError):
                raise damaged(self.path, line) from None
        with self.path.open('rb') as file:
            self._file.truncate(sum(len(line) for line in file if line.endswith(b'\n')))
        if not first:
            self._write(self._header)

    def _result(self, row: dict[str, str]) -> TrialResult:
        summary = {key: value_of(key, row[key]) for key in self._keys}
        numbers = (summary[key] for key in self._keys if row[key] and key not in TEXT_COLUMNS)
        number = scenario_number(row['scenario'])
        if number >= self._count or not all(map(math.isfinite, numbers)):
            raise ValueError(row)
        return TrialResult(number, int(row['seed']), summary, row['error'])

    def _write(self, values: Iterable[Any]) -> None:
        line = csv_line(values)
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError as error:
            raise RunError(f'{self.path}: cannot be written: {error.strerror}') from None
