"""Sweeps from Python, as DataFrames."""

import functools
import itertools
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from sheepdog_core.agents.plugins import import_edits
from sheepdog_core.errors import InputError
from sheepdog_core.loading.changes import runnable
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import without_numpy
from sheepdog_core.wording import say
from sheepdog_lab.experiments import trials_csv
from sheepdog_lab.experiments.folder import read_record
from sheepdog_lab.experiments.running import running
from sheepdog_lab.experiments.study import load_study
from sheepdog_lab.experiments.sweep import run_sweep
from sheepdog_lab.experiments.variants import resolve_variants
from sheepdog_lab.experiments.workers.pool import Pool
from sheepdog_lab.measures.outcome.success import OUTCOME_KEYS
from sheepdog_lab.reports.folder import SWEEP_RECORD_NAME, SWEEP_TRIALS_NAME

_COUNTS = ('format_version', 'steps', 'sheep', 'dogs', 'seed', 'run', 'candidate')


def sweep(
    scenario: str | Path | Scenario = 'paper',
    vary: Mapping[str, Any] | None = None,
    overrides: Mapping[str, Any] | None = None,
    trials: int | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    plugin_timeout: float | None = None,
) -> pd.DataFrame:
    """Run each variant with the same seeds, on all cores, and return a row for each trial.

    `vary` gives the values of each key. With `out`, the sweep resumes there and writes its report.
    """
    import_edits()  # The workers will read them as they are now.
    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(scenario, Scenario):
            given = overrides if not scenario.parameters else None  # a bag's files need them
            text, scenario = runnable(scenario, given).to_json(), Path(scratch, 'scenario.json')
            scenario.write_text(text, 'utf-8')
        study = load_study(str(scenario)).varying(vary or {})
        study = study.changed(trials=without_numpy(trials), seed=without_numpy(seed))
        design = resolve_variants(study, overrides or {})
        folder = Path(scratch, 'sweep') if out is None else Path(out).expanduser()
        with running(folder, design, Pool(workers, scheduler, plugin_timeout)) as runner:
            stats = run_sweep(design, runner)
            if out is not None:  # Matplotlib is slow to load
                from sheepdog_lab.experiments.results.report import info_of, write_report

                write_report(folder, stats, design.measures, info_of(design, folder))
        if stats.first_errors:
            say(stats.errors_text())
        table = load_sweep(folder)
    return table if out is not None else table.drop(columns='scenario')


def load_sweep(directory: str | Path) -> pd.DataFrame:
    """Read the trials of a sweep, a search or a benchmark, in order of variant and seed."""
    folder = Path(directory).expanduser()
    if not all((folder / name).is_file() for name in (SWEEP_RECORD_NAME, SWEEP_TRIALS_NAME)):
        raise InputError(
            f'{folder}: holds no sweep, as it lacks {SWEEP_RECORD_NAME} or {SWEEP_TRIALS_NAME}'
        )
    record, path = read_record(folder / SWEEP_RECORD_NAME), folder / SWEEP_TRIALS_NAME
    (_, header), *rows = [*trials_csv.read_rows(path)] or [(1, ['seed', 'error', 'scenario'])]
    for line, cells in rows:
        if len(cells) != len(header):
            raise trials_csv.damaged(path, line)
    table = pd.DataFrame([cells for _, cells in rows], columns=header)
    try:
        if 'steps_per_second' in table:
            _add_outcomes(table, folder)
        # The record has the values of the axes unescaped.
        axes = record.get('vary', {}) if record.get('source') != 'tuning' else {}
        variants = list(itertools.product(*axes.values()))
        for at, name in enumerate(axes):
            table[name] = [
                variants[trials_csv.scenario_number(each)][at] for each in table['scenario']
            ]
        for name in table.columns.difference([*axes]):
            table[name] = _typed(name, table[name])
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(f'{path}: has a cell that a sweep did not write: {error}') from None
    if 'scenario' not in table:  # as for recorded runs
        return table
    return table.sort_values(['scenario', 'seed'], ignore_index=True)


def _add_outcomes(table: pd.DataFrame, folder: Path) -> None:
    """Give the rows of release 0.1 the columns that they lack. Arrival was success then."""

    @functools.cache
    def has_no_area(scenario: str) -> bool:  # whether the centre was in an area was not recorded
        try:
            trials_csv.scenario_number(scenario)
            return not json.loads((folder / scenario).read_bytes())['goal']['area']
        except (OSError, ValueError, KeyError):
            return False

    lacking = [key for key in OUTCOME_KEYS if key not in table]
    for at, key in enumerate(lacking, [*table].index('steps_per_second') + 1):
        table.insert(at, key, '')
    if 'success' in lacking and 'scenario' in table:
        judged = table['scenario'].map(has_no_area) & (table['guidance_distance'] != '')
        table.loc[judged, 'success_step'] = table['arrival_step']
        table.loc[judged, 'success'] = (table['arrival_step'] != '').astype(str)


def _typed(name: str, cells: 'pd.Series[str]') -> 'pd.Series[Any]':
    if name in trials_csv.TEXT_COLUMNS:
        return cells.where(cells != '')
    values = [*map(functools.cache(functools.partial(trials_csv.value_of, name)), cells)]
    if not all(isinstance(each, int | float | None) for each in values):
        return pd.Series(values)
    is_flag = name == 'success' or any(isinstance(each, bool) for each in values)
    whole = bool if is_flag else int if name in _COUNTS else float
    return pd.Series(values, dtype=float if None in values else whole)
