"""Heavy dependencies are extras. `./sheepdog` installs one when it is first needed."""

import functools
import importlib.util
import subprocess
import sys
from pathlib import Path

from sheepdog_core.errors import InputError


class MissingExtraError(InputError):
    """What the user asked for needs an extra that is not installed."""


def require_extra(extra: str, module: str, purpose: str) -> None:
    """Call this before importing `module`, which pyproject.toml lists under `extra`."""
    if not importlib.util.find_spec(module):
        _fetch(extra)
    if not importlib.util.find_spec(module):
        raise MissingExtraError(
            f"{purpose} needs {module}, from sheepdog's extra '{extra}'; "
            f'install it with pip install ".[{extra}]" in a clone of sheepdog'
        )


@functools.cache
def _fetch(extra: str) -> None:
    """Install into an environment that `./sheepdog` made, and never into the user's own."""
    environments = Path(sys.prefix).parent.parent
    if environments.name == '.sheepdog':
        command = [sys.executable, str(environments.with_name('sheepdog')), '--fetch', extra]
        subprocess.run(command, stdin=subprocess.DEVNULL, check=False)
        importlib.invalidate_caches()
