"""Print the exports that let ros2 and RViz reach a running launch.

Use it as: eval "$(sheepdog env)"
"""

import argparse
import shlex
import sys

from sheepdog_bringup.ros_env.domains import chosen_network


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--domain', type=int, metavar='N', help='which launch, if several run')


def run(arguments: argparse.Namespace) -> int:
    for name, value in chosen_network(arguments.domain).variables().items():
        line = f'unset {name}' if value is None else f'export {name}={shlex.quote(value)}'
        sys.stdout.write(line + '\n')
    return 0
