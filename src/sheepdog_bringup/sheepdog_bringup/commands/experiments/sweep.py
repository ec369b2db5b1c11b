"""Run many trials of many variants on all cores, and report their statistics.

  sheepdog sweep paper_figure13 --out figure13
  sheepdog sweep paper --vary sheep.count=5..50..5 --vary contact=false,true --out contact
  sheepdog sweep lama --least dog.count=1..40 --vary sheep.count=100,225 --out least
  sheepdog sweep turtlebots --vary dog.strategy=arc,drover --backend emulated --out rehearsal
  sheepdog sweep FOLDER_OF_BAGS --by dog --out robots

SCENARIO may also be a study: a name under config/studies/, or a path.
If a sweep is interrupted, the same command resumes it.
"""

import argparse
import contextlib
import os
import sys
from pathlib import Path

from sheepdog_bringup.commands.experiments import _shared
from sheepdog_bringup.scenario_options import add_scenario_options
from sheepdog_core.errors import InputError, RunError
from sheepdog_core.loading import parse_overrides
from sheepdog_lab.experiments.folder import claim
from sheepdog_lab.experiments.results.report import ReportInfo, info_of, write_report
from sheepdog_lab.experiments.running import running
from sheepdog_lab.experiments.scores import chosen_measures
from sheepdog_lab.experiments.study import Study, find_study, load_study, split_assignments
from sheepdog_lab.experiments.sweep import run_sweep
from sheepdog_lab.experiments.threshold import find_thresholds, threshold_design
from sheepdog_lab.experiments.threshold_report import write_threshold_report
from sheepdog_lab.experiments.threshold_search import RELIABILITY
from sheepdog_lab.experiments.trials_csv import write_csv
from sheepdog_lab.experiments.variants import Design, resolve_variants
from sheepdog_lab.reports.folder import SWEEP_TRIALS_NAME

_NOT_FOR_BAGS = (
    *('vary', 'set', 'seed', 'trials', 'least', 'reliability'),
    *('workers', 'scheduler', 'plugin-timeout'),
    *('backend', 'robots', 'network', 'domain'),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser, 'the first seed; every variant runs with the same ones')
    parser.add_argument(
        '--vary',
        action='append',
        default=[],
        metavar='KEY=VALUES',
        help='a list A,B,C or an inclusive range FIRST..LAST or FIRST..LAST..STEP',
    )
    parser.add_argument(
        '--least', metavar='KEY=FIRST..LAST', help='search for the least value that succeeds'
    )
    parser.add_argument(
        '--reliability',
        type=float,
        metavar='RATE',
        help=f'how often that value must succeed (default: {RELIABILITY})',
    )
    parser.add_argument('--trials', type=int, metavar='N', help='seeds per variant (default: 20)')
    parser.add_argument('--compare', metavar='KEY', help='compare its values with its first')
    parser.add_argument(
        '--measure', action='append', metavar='NAME', help='a summary key to draw, or success_rate'
    )
    parser.add_argument(
        '--by', action='append', default=[], metavar='TAG', help='group bags by this tag or key'
    )
    _shared.add_run_options(parser)
    robots = parser.add_argument_group('on robots')
    robots.add_argument(
        '--backend', choices=('sim', 'emulated', 'hardware'), help='what moves (default: sim)'
    )
    robots.add_argument(
        '--robots', metavar='ROSTER', help='a name under config/rosters/, or a path'
    )
    robots.add_argument('--network', choices=('loopback', 'lan'), help='where ROS traffic may go')
    robots.add_argument('--domain', type=int, metavar='N', help="the robots' ROS domain")


def run(arguments: argparse.Namespace) -> int:
    if _is_folder_of_bags(arguments.scenario):
        return _compare_bags(arguments, Path(arguments.scenario))
    if arguments.by:
        raise InputError('--by: groups a folder of bags; for a scenario, use --vary')
    study = load_study(arguments.scenario)
    study = study.varying(split_assignments(arguments.vary, '--vary'), '--vary')
    study = study.changed(trials=arguments.trials, seed=arguments.seed)
    study = study.changed(compare=arguments.compare, measures=arguments.measure)
    if arguments.reliability is not None and arguments.least is None:
        raise InputError('--reliability: applies only with --least')
    if arguments.backend not in (None, 'sim'):
        return _sweep_on_robots(arguments, study)
    for option in ('robots', 'network', 'domain'):
        if getattr(arguments, option) is not None:
            raise InputError(f'--{option}: needs --backend emulated or --backend hardware')
    return _sweep(arguments, study) if arguments.least is None else _search(arguments, study)


def _is_folder_of_bags(name: str) -> bool:
    """A folder with the name of a study or a scenario may hold its results."""
    try:
        find_study(name)
    except InputError:
        return os.path.isdir(name)  # noqa: PTH112 - it never raises
    return False


def _sweep(arguments: argparse.Namespace, study: Study) -> int:
    design = resolve_variants(study, parse_overrides(arguments.set))
    with running(arguments.out, design, _shared.pool_of(arguments)) as runner:
        stats = run_sweep(design, runner)
        path = write_report(arguments.out, stats, design.measures, _info(arguments, design))
    return _shared.conclude(f'{path}\n', stats)


def _sweep_on_robots(arguments: argparse.Namespace, study: Study) -> int:
    from sheepdog_bringup.robot_trials import RobotTrials  # these are slow to load
    from sheepdog_lab.experiments.attempts import Attempts
    from sheepdog_lab.experiments.gap import write_robot_report

    if arguments.least is not None:
        raise InputError('--least: needs too many trials for robots; search in simulation')
    design = resolve_variants(study, parse_overrides(arguments.set))
    attempts, backend = Attempts(arguments.out, design), arguments.backend
    robots = RobotTrials(design, attempts, arguments)
    with (
        contextlib.closing(_shared.pool_of(arguments)) as pool,
        running(arguments.out, design, robots, **robots.record()) as runner,
    ):
        stats = run_sweep(design, runner)
        path = write_robot_report(attempts, stats, pool, _info(arguments, design), backend)
    return _shared.conclude(f'{path}\n', stats)


def _search(arguments: argparse.Namespace, study: Study) -> int:
    reliability = RELIABILITY if arguments.reliability is None else arguments.reliability
    if not 0.0 < reliability < 1.0:
        raise InputError(f'--reliability: expected a rate between 0 and 1, found {reliability:g}')
    design = threshold_design(study, arguments.least, parse_overrides(arguments.set))
    # The record leaves out the number of trials, so that a later command can add more.
    out, source = arguments.out, 'a search for the least'
    with running(out, design, _shared.pool_of(arguments), source=source, trials=None) as runner:
        result = find_thresholds(design, runner, reliability)
        output = write_threshold_report(out, result, _info(arguments, design))
    return _shared.conclude(output, result.stats)


def _compare_bags(arguments: argparse.Namespace, bags: Path) -> int:
    from sheepdog_lab.experiments.recorded import Recordings  # the reader of bags is slow to load

    for option in _NOT_FOR_BAGS:
        if getattr(arguments, option.replace('-', '_')) not in (None, []):
            raise InputError(f'--{option}: does not apply to {bags}, which is a folder of bags')
    recordings = Recordings(bags, arguments.by, arguments.compare)
    measures = chosen_measures(arguments.measure or (), recordings.summary_keys)
    claim(arguments.out, {'source': f'the bags in {bags.resolve()}'})
    write_csv(arguments.out / SWEEP_TRIALS_NAME, recordings.rows())
    path = write_report(arguments.out, recordings.statistics(), measures, recordings.info())
    sys.stdout.write(f'{path}\n')
    if recordings.unreadable:
        raise RunError(f'{len(recordings.unreadable):,} of the bags could not be read')
    return 0


def _info(arguments: argparse.Namespace, design: Design) -> ReportInfo:
    arguments.trials, arguments.seed = len(design.seeds), design.seeds[0]
    options: tuple[str, ...] = ('least', 'reliability', 'vary', 'set', 'trials', 'seed')
    options += ('backend', 'robots', 'network', 'domain')
    command = _shared.command_of(['sweep', arguments.scenario], arguments, options)
    return info_of(design, arguments.out, command)
