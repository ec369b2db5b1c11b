"""The command-line options that choose a scenario."""

import argparse
from collections.abc import Callable, Iterable
from typing import Any

from sheepdog_core.loading import parse_overrides


def add_scenario_options(parser: argparse.ArgumentParser, seed_help: str) -> None:
    parser.add_argument('scenario', metavar='SCENARIO', help='a name under config/, or a path')
    parser.add_argument('--seed', type=int, metavar='N', help=seed_help)
    about = 'change a scenario key, such as sheep.count=10; the value is YAML'
    add_set_option(parser.add_argument, about)


def add_set_option(add_argument: Callable[..., object], about: str) -> None:
    add_argument('--set', action='append', default=[], metavar='KEY=VALUE', help=about)


def overrides_of(assignments: Iterable[str], seed: int | None) -> dict[str, Any]:
    return parse_overrides(assignments) | ({} if seed is None else {'seed': seed})
