"""What all commands that run many trials share."""

import argparse
import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from sheepdog_core.errors import RunError
from sheepdog_lab.experiments.results.statistics import Statistics
from sheepdog_lab.experiments.workers.pool import PLUGIN_TIMEOUT, Pool


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--out', type=Path, required=True, metavar='DIR', help='for the results')
    parser.add_argument(
        '--plugin-timeout',
        type=float,
        metavar='SECONDS',
        help=f'fail a trial in which one call of a plug-in takes longer; 0 never does '
        f'(default: {PLUGIN_TIMEOUT:g})',
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument('--workers', type=int, metavar='N', help='processes (default: one per core)')
    where.add_argument('--scheduler', metavar='ADDRESS', help='run on this Dask cluster')


def command_of(start: Sequence[str], arguments: argparse.Namespace, options: Iterable[str]) -> str:
    """Write a command line again, with those of its options that decide the results."""
    words = ['sheepdog', *start]
    for name in (*options, 'out'):
        given = getattr(arguments, name)
        for value in given if isinstance(given, list) else [given]:
            words += [] if value is None else [f'--{name.replace("_", "-")}', str(value)]
    return shlex.join(words)


def pool_of(arguments: argparse.Namespace) -> Pool:
    return Pool(arguments.workers, arguments.scheduler, arguments.plugin_timeout)


def conclude(output: str, stats: Statistics) -> int:
    """Print a command's results, and fail if any trial had an error."""
    sys.stdout.write(output)
    if stats.first_errors:
        raise RunError(stats.errors_text())
    return 0
