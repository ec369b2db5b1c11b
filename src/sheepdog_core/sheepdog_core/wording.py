"""Write messages and warnings for the user."""

import functools
import io
import sys
from collections.abc import Iterable
from typing import SupportsInt


def print_in_any_locale() -> None:
    """Let standard output write UTF-8, since the locale may lack a character such as a dash."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding='utf-8', errors='surrogateescape')


def say(text: str, speaker: str = 'sheepdog') -> None:
    """Write a line to standard error, in place of any progress bar that stands there."""
    clear_line = '\r\x1b[K' if sys.stderr.isatty() else ''
    sys.stderr.write(f'{clear_line}{speaker}: {text}\n')


@functools.cache
def warn_once(text: str) -> None:
    """Say a warning, unless this process has said it already."""
    say(f'warning: {text}')


@functools.cache
def say_once(text: str) -> None:
    say(text)


def counted(count: SupportsInt, noun: str, ending: str = 's') -> str:
    """Spell a number of things, such as `1 dog` or `1,200 trials`."""
    return f'{int(count):,} {noun}{"" if count == 1 else ending}'


def listed(names: Iterable[object], most: int = 6) -> str:
    """Join the first few names, and count the rest."""
    texts = list(map(str, names))
    rest = f' and {len(texts) - most:,} more' if len(texts) > most else ''
    return ', '.join(texts[:most]) + rest
