"""Run dogs on a suite of tasks, and compare them with the shipped dogs.

  sheepdog benchmark my_dog.py --out results
  sheepdog benchmark my_dog.py --task pen --task lama --measure my_measure.py --out two_tasks

It writes LaTeX tables and PDF figures. If it is interrupted, the same command resumes it.
"""

import argparse
import dataclasses
from pathlib import Path

from sheepdog_bringup.commands.experiments import _shared
from sheepdog_bringup.scenario_options import add_set_option
from sheepdog_core.agents.plugins import installed
from sheepdog_core.files.paths import anchored, split_file_name
from sheepdog_core.loading import parse_overrides
from sheepdog_lab.experiments.benchmark import DEFAULT_SUITE, load_suite, plan_benchmark
from sheepdog_lab.experiments.benchmark_report import write_benchmark_report
from sheepdog_lab.experiments.running import running
from sheepdog_lab.experiments.scores import SUCCESS
from sheepdog_lab.experiments.sweep import run_sweep
from sheepdog_lab.measures.plugins.built_in import BUILT_IN
from sheepdog_lab.measures.plugins.loading import MEASURE

_MEASURES = (SUCCESS, 'success_step', 'settled_inside_fraction')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def repeated(option: str, metavar: str, about: str) -> None:
        parser.add_argument(option, action='append', default=[], metavar=metavar, help=about)

    parser.add_argument(
        'strategy', nargs='+', metavar='STRATEGY', help='an installed dog, or FILE.py[:CLASS]'
    )
    repeated('--task', 'NAME', 'run only this task')
    parser.add_argument('--trials', type=int, metavar='N', help="seeds (default: the suite's)")
    parser.add_argument('--seed', type=int, default=0, metavar='FIRST', help='the first seed')
    repeated('--measure', 'NAME', 'also report this summary key, or this plug-in measure')
    repeated('--baseline', 'STRATEGY', "compare with this dog, or with 'none', and not with all")
    add_set_option(
        parser.add_argument, "change a key, such as one of your dog's; the value is YAML"
    )
    parser.add_argument(
        '--suite', default=DEFAULT_SUITE, help='a name under config/suites/, or a path'
    )
    _shared.add_run_options(parser)


def run(arguments: argparse.Namespace) -> int:
    suite = load_suite(arguments.suite)
    if arguments.baseline:
        names = (anchored(name, Path.cwd()) for name in arguments.baseline if name != 'none')
        suite = dataclasses.replace(suite, baselines=tuple(names))
    if arguments.trials is None:
        arguments.trials = suite.trials
    overrides, plugins = parse_overrides(arguments.set), [*filter(_is_plugin, arguments.measure)]
    if plugins and isinstance(given := overrides.get('measures', []), list):
        overrides['measures'] = [*given, *plugins]
    measures = [*_MEASURES, *(each for each in arguments.measure if each not in plugins)]
    settings = {'trials': arguments.trials, 'seed': arguments.seed, 'measures': measures}
    benchmark = plan_benchmark(suite, arguments.strategy, overrides, arguments.task, **settings)
    options = ('suite', 'task', 'baseline', 'measure', 'set', 'trials', 'seed')
    command = _shared.command_of(['benchmark', *arguments.strategy], arguments, options)
    out, design, pool = arguments.out, benchmark.design, _shared.pool_of(arguments)
    with running(out, design, pool, source=f'the suite {suite.title}') as runner:
        stats = run_sweep(design, runner, in_own_units=True)
        output = write_benchmark_report(out, benchmark, stats, command)
    return _shared.conclude(output, stats)


def _is_plugin(measure: str) -> bool:
    return bool(split_file_name(measure)) or measure in (*BUILT_IN, *installed(MEASURE))
