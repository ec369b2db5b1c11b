"""Summaries side by side."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sheepdog_lab.labels import title_of
from sheepdog_lab.measures import summary_text
from sheepdog_lab.measures.definitions import (
    HIGHER,
    LENGTHS,
    LOWER,
    SPEEDS,
    TIMES,
    definition_of,
    is_shipped,
)
from sheepdog_lab.runs.run import Run

# How a label states the keys that matter most, in that order.
_PHRASES = {
    'dog.strategy': '{value}',
    'sheep.model': '{value} sheep',
    'sheep': '{value} sheep',
    'dogs': 'team of {value}',
    'backend': '{value}',
}
_MOST_KEYS, _LONGEST_VALUE = 3, 48
_NOT_COMPARABLE = 'not comparable'


def labels_of(runs: Sequence[Run]) -> list[str]:
    """Give the runs the shortest names that tell them apart."""
    paths = [Path(os.path.abspath(run.name)) for run in runs]  # noqa: PTH100
    common = os.path.commonpath([path.parent for path in paths])
    labels = [str(path.relative_to(common)) for path in paths]
    return [
        f'{label} run {run.number}' if labels.count(label) > 1 else label
        for run, label in zip(runs, labels, strict=True)
    ]


def telling_labels(runs: Sequence[Run]) -> list[str]:
    """Label the runs by what differs between them. Where that tells too little, add their names."""
    rows = _telling_rows(runs)
    facts = [
        ', '.join(
            _PHRASES.get(row[0], '{key}={value}').format(key=row[0], value=row[column])
            for row in rows
            if row[column]
        )
        for column in range(1, len(runs) + 1)
    ]
    return [
        text if text and run.has_scenario and facts.count(text) == 1
        else f'{text} ({name})' if text else name
        for run, text, name in zip(runs, facts, labels_of(runs), strict=True)
    ]  # fmt: skip


def _telling_rows(runs: Sequence[Run]) -> list[list[str]]:
    """Choose a few short differences. Of many, take only those that tell more runs apart."""
    rows: list[list[Any]] = [
        ['sheep', *(run.summary['sheep'] for run in runs)],
        ['dogs', *(run.summary['dogs'] for run in runs)],
        ['backend', *(run.backend or None for run in runs)],
    ]
    rows = [row for row in rows if len({*row[1:]} - {None}) > 1]
    rows += [row for row in differences(runs) if row[0] not in ('sheep.count', 'dog.count')]
    ranks = {key: rank for rank, key in enumerate(_PHRASES)}
    rows.sort(key=lambda row: (ranks.get(row[0], len(ranks)), row[0] == 'seed', None in row))
    texts = [
        [key, *('' if value is None else title_of(value) for value in values)]
        for key, *values in rows
    ]
    texts = [row for row in texts if max(map(len, row[1:])) <= _LONGEST_VALUE]
    chosen: list[list[str]] = []
    for row in texts:
        before, after = (len({*zip(*each, strict=True)}) for each in (chosen, [*chosen, row]))
        if after > before or len(texts) <= _MOST_KEYS:
            chosen.append(row)
    return chosen[:_MOST_KEYS]


def differences(runs: Sequence[Run]) -> list[list[Any]]:
    """Return a row for each scenario key, tags included, on which the runs differ at any step."""
    settings = [run.settings() if run.has_scenario else {} for run in runs]
    keys = dict.fromkeys(key for each in settings for key, value in each.items() if value != {})
    return [
        [key, *(each.get(key) for each in settings)]
        for key in keys
        if len({repr(each.get(key)) for each in settings if each}) > 1
    ]


def comparison_as_text(runs: Sequence[Run]) -> str:
    """Lay summaries out with a column for each."""
    rows = comparison_rows(runs, directions=False)
    labels = labels_of(runs)
    keys = [row for row in _telling_rows(runs) if row[0] not in ('sheep', 'dogs', 'seed')]
    return summary_text.in_columns([['', *labels], *keys, *rows]) + ''.join(
        summary_text.remarks(run.summary, f'{label}: ')
        for run, label in zip(runs, labels, strict=True)
    )


def common_unit(runs: Sequence[Run]) -> tuple[str, list[float]]:
    """Return a unit for the lengths of all runs, and the factor for each: NaN if it has none."""
    if _share_a_unit(runs):
        return runs[0].axis_unit, [1.0] * len(runs)
    return 'm', [run.metres for run in runs]


def comparison_rows(runs: Sequence[Run], *, directions: bool = True) -> list[list[Any]]:
    """Return a row for each key of the summaries, in one unit. Its name says what was converted."""
    rows = []
    for name, *own in summary_text.summary_rows([run.summary for run in runs]):
        unit, values = _in_one_unit(name.replace(' ', '_'), runs, own)
        notes = [unit] if unit else []
        better = definition_of(name).better
        if directions and better in (LOWER, HIGHER) and unit != _NOT_COMPARABLE:
            notes.append(f'{better} is better')
        rows.append([f'{name} ({", ".join(notes)})' if notes else name, *values])
    return (
        [*rows, ['length unit', *(run.unit_name for run in runs)]] if _share_a_unit(runs) else rows
    )


def _share_a_unit(runs: Sequence[Run]) -> bool:
    return len({(run.unit_name, run.scenario.units.length) for run in runs}) == 1


def _in_one_unit(key: str, runs: Sequence[Run], values: list[Any]) -> tuple[str, list[Any]]:
    """Convert the runs' values of a key, and name the unit if that is not each run's own."""
    pairs = list(zip(runs, values, strict=True))
    if key in TIMES:
        unit = ''
        if len({run.seconds_at(min(1, run.summary['steps'])) for run in runs}) > 1:
            unit, values = 'as seconds', [step and run.seconds_at(step) for run, step in pairs]
        awaited = (bool(run.goals) and key in run.measured for run in runs)
        return unit, [
            'never' if each is None and was else each
            for each, was in zip(values, awaited, strict=True)
        ]
    if _share_a_unit(runs) or (is_shipped(key) and key not in LENGTHS + SPEEDS):
        return '', values
    if not is_shipped(key):
        return 'not converted', values
    per = '/s' if key in SPEEDS else ''
    if not any(value is not None and math.isnan(run.metres) for run, value in pairs):
        return f'm{per}', [value and value * run.metres for run, value in pairs]

    def with_unit(run: Run, value: float) -> str:
        if math.isnan(run.metres):
            return f'{summary_text.as_text(value)} ({run.unit_name}{per})'
        return f'{summary_text.as_text(value * run.metres)} m{per}'

    return _NOT_COMPARABLE, [
        None if value is None else with_unit(run, value) for run, value in pairs
    ]
