"""trials.csv: a row for each trial as it ends, and the only record of which trials are done."""

import csv
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from sheepdog_core.errors import InputError, RunError
from sheepdog_core.files.outputs import replacing
from sheepdog_lab.sweep.grid import VariantGrid
from sheepdog_lab.sweep.workers.worker import Outcome
from sheepdog_lab.tracks.csv_text import csv_line

OWN_COLUMNS = ('error', 'scenario')

_LONGEST_ERROR = 1000
_LONGEST_ROW = 2**24


def write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    with replacing(path) as draft, draft.open('wb') as file:
        file.writelines(map(csv_line, rows))


class TrialsFile:
    """Appends to the file, and reads it back a row at a time."""

    def __init__(
        self,
        file: BinaryIO,
        grid: VariantGrid,
        summary_keys: Sequence[str],
        scenarios: Sequence[str],
    ) -> None:
        """`file` appends without a buffer, and `scenarios` names each variant's scenario file."""
        self._file, self.path = file, Path(file.name)
        self._names, self._variants = grid.names, list(grid.variants())
        self._keys = [key for key in summary_keys if key not in self._names]
        self._header = [*self._names, *self._keys, *OWN_COLUMNS]
        self._scenarios = scenarios

    def append(self, outcome: Outcome) -> None:
        summary = outcome.summary | {'seed': outcome.seed}
        cells = [*self._variants[outcome.number], *map(summary.get, self._keys)]
        self._write([*cells, outcome.error[:_LONGEST_ERROR], self._scenarios[outcome.number]])

    def outcomes(self) -> Iterator[tuple[int, Outcome]]:
        """Yield each row's line number and outcome, and leave the file ready for more rows."""
        numbers = {name: number for number, name in enumerate(self._scenarios)}
        header = _cells(csv_line(self._header))
        csv.field_size_limit(_LONGEST_ROW)
        whole = 0
        with self.path.open('rb') as file:
            for line_number, line in enumerate(file, 1):
                if not line.endswith(b'\n'):
                    break  # cut off by a crash, so that trial is not done
                whole += len(line)
                try:
                    if line_number == 1 and _cells(line) != header:
                        raise self.damaged(1, "does not have this study's columns")
                    if line_number > 1 and line.strip():
                        yield line_number, self._parse(_cells(line), numbers)
                except (ValueError, KeyError, csv.Error):
                    raise self.damaged(line_number, 'is not a row of this study') from None
        self._file.truncate(whole)
        if not whole:
            self._write(self._header)

    def damaged(self, line_number: int, problem: str) -> InputError:
        fix = 'restore the file' if line_number == 1 else 'delete that line'
        return InputError(f'{self.path}:{line_number}: {problem}; {fix}, or choose another --out')

    def _parse(self, cells: list[str], numbers: dict[str, int]) -> Outcome:
        row = dict(zip(self._header, cells, strict=True))
        summary = {key: _number(row[key]) for key in self._keys if row[key]}
        return Outcome(numbers[row['scenario']], int(row['seed']), summary, row['error'])

    def _write(self, values: Iterable[Any]) -> None:
        line = csv_line(values)
        try:
            while line:
                line = line[self._file.write(line) :]
        except OSError as error:
            raise RunError(f'{self.path}: cannot be written: {error.strerror}') from None


def _cells(line: bytes) -> list[str]:
    return next(csv.reader([line.decode('utf-8-sig')]))


def _number(cell: str) -> float:
    if not math.isfinite(value := float(cell)):
        raise ValueError(cell)
    return value
