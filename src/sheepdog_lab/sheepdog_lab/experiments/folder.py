"""A sweep's folder, which belongs to one study and to one running command."""

import contextlib
import fcntl
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from sheepdog_core.errors import InputError, excerpt
from sheepdog_core.files.fingerprints import fingerprint, own_commit
from sheepdog_core.files.outputs import check_output, replacing
from sheepdog_core.files.yaml_reader import Document
from sheepdog_core.loading.layers import flatten
from sheepdog_core.settings.validation import check_format_version
from sheepdog_core.wording import listed
from sheepdog_lab.experiments.trials import Variant
from sheepdog_lab.experiments.trials_csv import scenario_name
from sheepdog_lab.experiments.variants import Design
from sheepdog_lab.reports.folder import SWEEP_RECORD_NAME, SWEEP_TRIALS_NAME

FORMAT_VERSION = 1

_RESULTS = (
    *('report.html', 'figures', 'scenarios', 'tables.md', 'tables.tex', 'tuned.yaml'),
    *(f'{name}.csv' for name in ('statistics', 'differences', 'failures', 'least', 'candidates')),
    *('bags', 'attempts.csv', 'starts', 'gap.csv'),  # of a sweep on robots
)
# The keys of study.json, with the words that tell a user how two studies differ.
_PARTS = {
    'source': 'where its trials come from',
    'vary': 'what it varies',
    'objective': 'what it tunes for',
    'trials': 'its number of trials',
    'first_seed': 'its first seed',
    'versions': 'the version of sheepdog, a plug-in or a file',
    'scenarios_sha256': 'its scenario',
    'roster': 'its roster',
}


def claim(folder: Path, record: dict[str, Any], variants: Sequence[Variant] = ()) -> None:
    """Mark a folder as this study's, or refuse one that holds anything that would be replaced."""
    path = folder / SWEEP_RECORD_NAME
    check_output(path)
    record = json.loads(
        json.dumps({'format_version': FORMAT_VERSION, **record, 'commit': own_commit()})
    )
    if path.exists():
        found = read_record(path)
        for key, part in _PARTS.items():
            # As text, since the order of the axes matters.
            if json.dumps(found.get(key)) != json.dumps(record.get(key)):
                cause = _versions_text(found, record) if key == 'versions' else ''
                cause += _keys_text(folder, variants) if key == 'scenarios_sha256' else ''
                if key == 'roster' and isinstance(found.get(key), dict):
                    cause = _differences_text(found[key], record.get(key, {}))
                raise InputError(
                    f'{folder}: holds a different study ({part} differs; see {SWEEP_RECORD_NAME}); '
                    f'{cause}undo that change, or choose another --out'
                )
        return
    for name in (SWEEP_TRIALS_NAME, *_RESULTS):
        if (folder / name).exists():
            raise InputError(f'{folder}: holds {name}, but not from a sweep; choose another --out')
    with replacing(path) as draft:
        draft.write_text(json.dumps(record, indent=2) + '\n')


def _versions_text(found: dict[str, Any], record: dict[str, Any]) -> str:
    """Name the versions that differ, with the start of each fingerprint."""
    then, now = (list(map(str, each.get('versions') or ())) for each in (found, record))
    old, new = (
        listed(re.sub(r'(sha256:\w{8})\w+', r'\1', each) for each in one if each not in other)
        for one, other in ((then, now), (now, then))
    )
    return _change_text(old, new)


def _keys_text(folder: Path, variants: Sequence[Variant]) -> str:
    """Name the keys that differ in the first stored scenario that has any."""
    for number, variant in enumerate(variants):
        with contextlib.suppress(OSError, ValueError, AttributeError):  # lost or damaged
            stored = (folder / scenario_name(number, len(variants))).read_bytes()
            if text := _differences_text(json.loads(stored), json.loads(variant.scenario)):
                return text
    return ''


def _differences_text(*documents: dict[str, Any]) -> str:
    then, now = (dict(flatten(each)) for each in documents)
    keys = [key for key in then | now if then.get(key) != now.get(key)]
    old, new = ([f'{k}={excerpt(each.get(k))}' for k in keys] for each in (then, now))
    return _change_text(listed(old, 3), listed(new, 3))


def _change_text(old: str, new: str) -> str:
    return f'it began with {old}, and would go on with {new}, so ' if old and new else ''


def record_of(design: Design) -> dict[str, Any]:
    """Return all that decides the rows of a sweep, for its study.json."""
    scenarios = ''.join(
        fingerprint(json.dumps(json.loads(variant.scenario), sort_keys=True).encode())
        for variant in design.variants
    )
    return {
        'source': 'trials',
        'vary': {axis.name: axis.values for axis in design.grid.axes},
        'trials': len(design.seeds),
        'first_seed': design.seeds[0],
        'versions': design.versions,
        'scenarios_sha256': fingerprint(scenarios.encode()).removeprefix('sha256:'),
    }


def read_record(path: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        raise InputError(f"{path}: is not a sweep's record; choose another --out") from None
    check_format_version(Document(record, {}), str(path), FORMAT_VERSION)
    return record


@contextlib.contextmanager
def locked_trials(
    folder: Path, record: dict[str, Any], variants: Sequence[Variant]
) -> Iterator[BinaryIO]:
    """Claim a folder, and open its trials.csv to append, which keeps other commands out."""
    claim(folder, record, variants)
    check_output(path := folder / SWEEP_TRIALS_NAME)
    with path.open('ab', buffering=0) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f'{folder}: a sweep is running there; wait for it to end') from None
        except OSError:
            pass  # some cluster file systems have no locks
        claim(folder, record)  # again, in case another sweep began at the same moment
        yield file
