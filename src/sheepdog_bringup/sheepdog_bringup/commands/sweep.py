"""Run many trials of many variants on all cores, and report their statistics.

  sheepdog sweep paper_figure13 --out figure13
  sheepdog sweep paper --vary sheep.count=5..50..5 --vary contact=false,true --out contact
  sheepdog sweep FOLDER_OF_BAGS --by dog --out robots

SCENARIO may also be a study: a name under config/studies/, or a path.
If a sweep is interrupted, the same command resumes it.
"""

import argparse
import contextlib
import functools
import os
import shlex
import sys
from pathlib import Path

from sheepdog_bringup.scenario_options import add_scenario_options
from sheepdog_core.errors import InputError, RunError
from sheepdog_core.loading import parse_overrides
from sheepdog_core.threads import available_cores
from sheepdog_lab.reports.folder import SWEEP_TRIALS_NAME
from sheepdog_lab.sweep import folder
from sheepdog_lab.sweep.results.statistics import Statistics, chosen_measures
from sheepdog_lab.sweep.running import Pool, run_sweep
from sheepdog_lab.sweep.study import Study, load_study, names_a_study
from sheepdog_lab.sweep.trials_csv import write_csv
from sheepdog_lab.sweep.variants import Design, resolve_variants
from sheepdog_lab.sweep.workers import dask_pool, local_pool

MAX_WORKERS = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser, 'the first seed; every variant runs with the same ones')
    parser.add_argument(
        '--vary',
        action='append',
        default=[],
        metavar='KEY=VALUES',
        help='a list A,B,C or an inclusive range FIRST..LAST or FIRST..LAST..STEP',
    )
    parser.add_argument('--trials', type=int, metavar='N', help='seeds per variant (default: 20)')
    parser.add_argument('--out', type=Path, required=True, metavar='DIR', help='for the results')
    parser.add_argument('--compare', metavar='KEY', help='compare its values with its first')
    parser.add_argument(
        '--measure', action='append', metavar='NAME', help='a summary key to draw, or success_rate'
    )
    parser.add_argument(
        '--by', action='append', default=[], metavar='TAG', help='group bags by this tag or key'
    )
    parser.add_argument(
        '--plugin-timeout',
        type=float,
        metavar='SECONDS',
        help=f'fail a trial in which one call of a plug-in takes longer; 0 never does '
        f'(default: {local_pool.PLUGIN_TIMEOUT:g})',
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument('--workers', type=int, metavar='N', help='processes (default: one per core)')
    where.add_argument('--scheduler', metavar='ADDRESS', help='run on this Dask cluster')


def run(arguments: argparse.Namespace) -> int:
    name = arguments.scenario
    if os.path.isdir(name) and not names_a_study(name):  # noqa: PTH112 - it never raises
        _compare_bags(arguments, Path(name))
    else:
        _sweep(arguments)
    return 0


def _sweep(arguments: argparse.Namespace) -> None:
    if arguments.by:
        raise InputError('--by: groups a folder of bags; for a scenario, use --vary')
    if arguments.workers is not None and not 1 <= arguments.workers <= MAX_WORKERS:
        raise InputError(f'--workers: must be from 1 to {MAX_WORKERS}, found {arguments.workers}')
    study = (
        load_study(arguments.scenario)
        .varying(arguments.vary)
        .changed(
            trials=arguments.trials,
            seed=arguments.seed,
            compare=arguments.compare,
            measures=arguments.measure,
        )
    )
    design = resolve_variants(study, parse_overrides(arguments.set))
    measures = chosen_measures(study.settings.measures, design.summary_keys)
    with contextlib.ExitStack() as stack:
        pool = _pool(arguments, stack)
        stats = run_sweep(design, stack.enter_context(folder.opened(arguments.out, design)), pool)
        _report(arguments, study, design, stats, measures)
    if failed := stats.failed.sum():
        raise RunError(
            f'{failed:,} of {len(design):,} trials failed, and the report lists them; '
            f'the first: {stats.failures[0].error}'
        )


def _compare_bags(arguments: argparse.Namespace, bags: Path) -> None:
    from sheepdog_lab.sweep.recorded import Recordings
    from sheepdog_lab.sweep.results.report import ReportInfo, write_report

    for option in ('vary', 'set', 'seed', 'trials', 'workers', 'scheduler', 'plugin-timeout'):
        if getattr(arguments, option.replace('-', '_')) not in (None, []):
            raise InputError(f'--{option}: does not apply to {bags}, which is a folder of bags')
    recordings = Recordings(bags, arguments.by, arguments.compare)
    measures = chosen_measures(arguments.measure or (), recordings.summary_keys)
    folder.claim(arguments.out, {'source': f'the bags in {bags.resolve()}'})
    write_csv(arguments.out / SWEEP_TRIALS_NAME, recordings.rows())
    info = ReportInfo(
        f'Runs in {bags.resolve().name}',
        f'{len(recordings.runs):,} recorded runs: {recordings.provenance()}'
        + f'; {len(recordings.disturbed):,} disturbed' * bool(recordings.disturbed),
        '',
        [('grouped by', ', '.join(recordings.grid.names) or 'nothing')],
        [('To analyse one run:', shlex.join(['sheepdog', 'analyze', recordings.runs[0].name]))],
        recordings.warnings(),
    )
    sys.stdout.write(f'{write_report(arguments.out, recordings.statistics(), measures, info)}\n')
    if recordings.unreadable:
        raise RunError(f'{len(recordings.unreadable):,} of the bags could not be read')


def _pool(arguments: argparse.Namespace, stack: contextlib.ExitStack) -> Pool:
    given = arguments.plugin_timeout
    timeout = local_pool.PLUGIN_TIMEOUT if given is None else given
    if not (timeout == 0 or timeout >= 1):
        raise InputError(f'--plugin-timeout: expected 0, or 1 second or more, found {timeout:g}')
    if arguments.scheduler is not None:
        client = stack.enter_context(dask_pool.connected(arguments.scheduler))
        return functools.partial(dask_pool.run_on_dask, client=client, timeout=timeout)
    count = arguments.workers or available_cores()
    return functools.partial(local_pool.run_locally, worker_count=count, timeout=timeout)


def _report(
    arguments: argparse.Namespace,
    study: Study,
    design: Design,
    stats: Statistics,
    measures: list[str],
) -> None:
    # Matplotlib is slow to load.
    from sheepdog_lab.sweep.results.report import ReportInfo, write_report

    seeds = design.seeds
    scenario = str(arguments.out / folder.scenario_names(design)[0])
    again = (
        shlex.join(['sheepdog', 'trial', scenario, '--seed', str(seeds[0])]),
        shlex.join(['sheepdog', 'launch', f'scenario:={scenario}', f'seed:={seeds[0]}']),
    )
    info = ReportInfo(
        study.settings.title or f'Sweep of {Path(arguments.scenario).stem}',
        f'{len(design):,} simulated trials: {len(design.variants):,} variants, '
        f'each with seeds {seeds[0]} to {seeds[-1]}',
        study.settings.description,
        [('versions', ', '.join(design.versions))],
        [
            ('This command gives the same results:', _command(arguments, design)),
            ('To run a row of trials.csv again, give its scenario and seed:', '\n'.join(again)),
        ],
    )
    sys.stdout.write(f'{write_report(arguments.out, stats, measures, info)}\n')


def _command(arguments: argparse.Namespace, design: Design) -> str:
    words = ['sheepdog', 'sweep', arguments.scenario]
    for option in ('vary', 'set'):
        words += [word for value in getattr(arguments, option) for word in (f'--{option}', value)]
    words += ['--trials', str(len(design.seeds)), '--seed', str(design.seeds[0])]
    return shlex.join([*words, '--out', str(arguments.out)])
