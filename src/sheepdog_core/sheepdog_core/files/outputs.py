"""Write result files so that a failed run leaves what was there before."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sheepdog_core.errors import InputError, RunError

_PLOT_SUFFIXES = ('.png', '.svg', '.pdf')


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work is done, a file that cannot be written or that is also an input."""
    try:
        if path.is_dir():
            raise InputError(f'{path}: is a folder; name a file')
        folder = next(parent for parent in path.absolute().parents if parent.exists())
        if any(path.resolve() == source.resolve() for source in inputs):
            raise InputError(f'{path}: is already in use by this command; name another file')
        if not folder.is_dir():
            raise InputError(f'{path}: cannot be written, since {folder} is not a folder')
        if not os.access(path if path.exists() else folder, os.W_OK):
            raise InputError(f'{path}: you may not write there; name another file')
    except OSError as error:
        raise InputError(f'{path}: cannot be written: {error.strerror}') from None


def check_plot_format(path: Path) -> None:
    if path.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(f'{path}: a plot must end in {", ".join(_PLOT_SUFFIXES)}')


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds."""
    # A device or a pipe, such as /dev/stdout, cannot be replaced.
    direct = path.exists() and not path.is_file()
    target = path if direct else path.resolve()
    draft = target if direct else target.with_name(f'.{os.getpid()}.{target.name}')
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if not direct:
            draft.replace(target)
    except OSError as error:
        raise RunError(f'{path}: cannot be written: {error.strerror}') from None
    finally:
        if not direct:
            draft.unlink(missing_ok=True)
