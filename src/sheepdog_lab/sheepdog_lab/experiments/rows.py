"""Find the trial behind a row of a sweep, a search or a benchmark."""

from pathlib import Path

from sheepdog_core.agents.plugins.versions import versions_of
from sheepdog_core.errors import InputError
from sheepdog_core.loading import load_scenario
from sheepdog_core.scenario import Scenario
from sheepdog_core.wording import say
from sheepdog_lab.experiments.attempts import ATTEMPTS_NAME
from sheepdog_lab.experiments.dataframes import load_sweep
from sheepdog_lab.experiments.folder import read_record
from sheepdog_lab.reports.folder import SWEEP_RECORD_NAME, SWEEP_TRIALS_NAME


def scenario_of_row(folder: Path, row: int | None) -> Scenario:
    """Rows count from 0, as in `load_sweep`. With None, it is the first that did not succeed."""
    trials, path = load_sweep(folder), folder / SWEEP_TRIALS_NAME
    if 'scenario' not in trials:
        raise InputError(f'{folder}: sums up bags; replay the one that {path.name} names')
    if (folder / ATTEMPTS_NAME).exists():
        raise InputError(f'{folder}: was run on robots; replay a bag that {ATTEMPTS_NAME} names')
    failed = trials.index[trials['success'].ne(True)].tolist()
    if row is None and not failed:
        raise InputError(f'{path}: no trial has failed; choose one with --row')
    row = failed[0] if row is None else row
    if not 0 <= row < len(trials):
        raise InputError(f'--row: {path} has the rows 0 to {len(trials) - 1}, and not {row}')
    name, seed = str(trials['scenario'][row]), int(trials['seed'][row])
    say(f'row {row} is {folder / name} with seed {seed}; {len(failed):,} of the rows failed')
    scenario = load_scenario(folder / name, {'seed': seed})
    versions = read_record(folder / SWEEP_RECORD_NAME).get('versions') or ()
    if not set(versions_of(scenario)) <= set(versions):
        say('the code has changed since that sweep, so this run may differ from its row')
    return scenario
