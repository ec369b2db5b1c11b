"""Search for the best values of some keys, and test them on seeds that were not tuned on.

  sheepdog tune paper --key dog.center.goal_gain=2..40 --minimise final_distance --out tuned
  sheepdog trial tuned/tuned.yaml

If it is interrupted, the same command resumes it. With more --candidates, it searches on.
"""

import argparse

from sheepdog_bringup.commands.experiments import _shared
from sheepdog_bringup.scenario_options import add_scenario_options
from sheepdog_core.loading import parse_overrides
from sheepdog_lab.experiments.running import running
from sheepdog_lab.experiments.tuning import Effort, Tuning
from sheepdog_lab.experiments.tuning_report import write_tuning_report

_COUNTS = {
    'candidates': 'sets of values to try',
    'trials': 'seeds for each candidate',
    'test_trials': 'further seeds, to compare the best with the defaults',
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_options(parser, f'the first seed to tune on (default: {Effort.seed})')
    parser.set_defaults(seed=Effort.seed)
    parser.add_argument(
        '--key',
        action='extend',
        nargs='+',
        required=True,
        metavar='KEY=LOW..HIGH',
        help='a key to tune, with a range or a list A,B,C',
    )
    aim = parser.add_mutually_exclusive_group(required=True)
    aim.add_argument(
        '--minimise', '--minimize', metavar='MEASURE', help='a summary key, such as success_step'
    )
    aim.add_argument(
        '--maximise', '--maximize', metavar='MEASURE', help='a summary key, or success_rate'
    )
    for name, about in _COUNTS.items():
        parser.add_argument(
            f'--{name.replace("_", "-")}',
            type=int,
            default=getattr(Effort, name),
            metavar='N',
            help=f'{about} (default: %(default)s)',
        )
    _shared.add_run_options(parser)


def run(arguments: argparse.Namespace) -> int:
    effort = Effort(arguments.candidates, arguments.trials, arguments.test_trials, arguments.seed)
    maximise = arguments.maximise is not None
    measure = arguments.maximise if maximise else arguments.minimise
    overrides = parse_overrides(arguments.set)
    tuning = Tuning(
        arguments.scenario, overrides, arguments.key, measure, effort, maximise=maximise
    )
    options = ('key', 'minimise', 'maximise', 'set', 'seed', *_COUNTS)
    command = _shared.command_of(['tune', arguments.scenario], arguments, options)
    names, record = ['candidate', *tuning.defaults], tuning.record()
    pool = _shared.pool_of(arguments)
    with running(arguments.out, tuning.design, pool, names=names, **record) as runner:
        result = tuning.run(runner)
        output = write_tuning_report(arguments.out, tuning, result, command)
    return _shared.conclude(output, result.test)
