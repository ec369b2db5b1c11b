"""A sweep's folder, which belongs to one study and to one running command."""

import contextlib
import fcntl
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sheepdog_core.errors import InputError
from sheepdog_core.files.outputs import check_output, replacing
from sheepdog_core.files.yaml_reader import Document
from sheepdog_core.settings.validation import check_format_version
from sheepdog_lab.reports.folder import SWEEP_RECORD_NAME, SWEEP_TRIALS_NAME
from sheepdog_lab.sweep.trials_csv import TrialsFile
from sheepdog_lab.sweep.variants import Design

FORMAT_VERSION = 1

_RESULTS = ('report.html', 'figures', 'scenarios', 'statistics.csv', 'differences.csv', 'tables.md')
# The keys of study.json, with the words that tell a user how two studies differ.
_PARTS = {
    'source': 'where its trials come from',
    'vary': 'what it varies',
    'trials': 'its number of trials',
    'first_seed': 'its first seed',
    'versions': 'the version of sheepdog, a plug-in or a file',
    'scenarios_sha256': 'its scenario',
}


def claim(folder: Path, record: dict[str, Any]) -> None:
    """Mark a folder as this study's, or refuse one that holds anything that would be replaced."""
    path = folder / SWEEP_RECORD_NAME
    check_output(path)
    record = json.loads(json.dumps({'format_version': FORMAT_VERSION} | record))
    if path.exists():
        found = _read_record(path)
        for key, part in _PARTS.items():
            # As text, since the order of the axes matters.
            if json.dumps(found.get(key)) != json.dumps(record.get(key)):
                raise InputError(
                    f'{folder}: holds a different study ({part} differs; see {SWEEP_RECORD_NAME}); '
                    'choose another --out'
                )
        return
    for name in (SWEEP_TRIALS_NAME, *_RESULTS):
        if (folder / name).exists():
            raise InputError(f'{folder}: holds {name}, but not from a sweep; choose another --out')
    with replacing(path) as draft:
        draft.write_text(json.dumps(record, indent=2) + '\n')


@contextlib.contextmanager
def opened(folder: Path, design: Design) -> Iterator[TrialsFile]:
    """Prepare a folder for a sweep, or for the rest of one, and keep other sweeps out of it."""
    record = _record_of(design)
    claim(folder, record)
    check_output(folder / SWEEP_TRIALS_NAME)
    with (folder / SWEEP_TRIALS_NAME).open('ab', buffering=0) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f'{folder}: a sweep is running there; wait for it to end') from None
        except OSError:
            pass  # some cluster file systems have no locks
        claim(folder, record)  # again, in case another sweep began at the same moment
        names = scenario_names(design)
        for name, variant in zip(names, design.variants, strict=True):
            if not (folder / name).exists():
                with replacing(folder / name) as draft:
                    text = json.dumps(json.loads(variant.scenario), indent=1, ensure_ascii=False)
                    draft.write_bytes(f'{text}\n'.encode(errors='replace'))
        yield TrialsFile(file, design.grid, design.summary_keys, names)


def scenario_names(design: Design) -> list[str]:
    """Name the file, within the folder, that holds each variant's resolved scenario."""
    count = len(design.variants)
    return [f'scenarios/{number:0{len(str(count - 1))}}.json' for number in range(count)]


def _record_of(design: Design) -> dict[str, Any]:
    digest = hashlib.sha256()
    for variant in design.variants:
        digest.update(json.dumps(json.loads(variant.scenario), sort_keys=True).encode())
    return {
        'source': 'trials',
        'vary': {axis.name: axis.values for axis in design.grid.axes},
        'trials': len(design.seeds),
        'first_seed': design.seeds[0],
        'versions': design.versions,
        'scenarios_sha256': digest.hexdigest(),
    }


def _read_record(path: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        raise InputError(f"{path}: is not a sweep's record; choose another --out") from None
    check_format_version(Document(record, {}), str(path), FORMAT_VERSION)
    return record
