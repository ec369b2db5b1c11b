"""Run set-up steps one process at a time, and remember which have finished."""

import fcntl
import os
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path


class SetupError(Exception):
    """Set-up cannot go on; the message names the fix."""


def say(text: str) -> None:
    print(f'sheepdog: {text}', file=sys.stderr, flush=True)


def run(
    command: Sequence[str | Path],
    failure: str,
    environment: Mapping[str, str] | None = None,
    *,
    log: Path | None = None,
) -> None:
    """Run a tool, with its output on standard error. With a `log`, show only a failure's end."""
    import subprocess  # most starts run no tool

    result = subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE if log else sys.stderr,
        stderr=subprocess.STDOUT,
        errors='replace',
        close_fds=False,  # see `locked`
        check=False,
    )
    if result.returncode and log:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(result.stdout)
        tail = '\n'.join(result.stdout.splitlines()[-25:])
        failure += f'; {log} ends:\n{tail}'
    if result.returncode:
        raise SetupError(failure)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a lock. If we are killed, the tools that we started hold it until they end."""
    with path.open('a') as file:
        os.set_inheritable(file.fileno(), True)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say('waiting for another set-up to finish')
            fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # or a compiler cache's daemon could keep it


class Stamps:
    """A file for each step: the fingerprint of its inputs once it is done, and empty until then."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def stale(self, wanted: Mapping[str, str]) -> list[str]:
        """The steps that have not finished with the wanted fingerprint."""
        return [step for step, fingerprint in wanted.items() if self._read(step) != fingerprint]

    def interrupted(self, step: str) -> bool:
        return self._read(step) == ''

    @contextmanager
    def working(self, steps: Mapping[str, str]) -> Iterator[None]:
        """Count the steps as interrupted until the block has ended well."""
        self.finish(dict.fromkeys(steps, ''))
        yield
        self.finish(steps)

    def finish(self, steps: Mapping[str, str]) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        for step, fingerprint in steps.items():
            (self._folder / step).write_text(fingerprint)

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _read(self, step: str) -> str | None:
        try:
            return (self._folder / step).read_text()
        except FileNotFoundError:
            return None
