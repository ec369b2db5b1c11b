"""Install pinned wheels with uv, which shares them between environments by hard links."""

import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from bootstrap.steps import SetupError, Stamps, run, say
from sheepdog_bringup.ros_env.toolchain import fingerprint

_FAILED = 'could not install the dependencies (see above): check the network, then try again'


def install_uv(pins: Path, folder: Path) -> Path:
    """Return the uv program, after installing it in `folder` if need be."""
    stamps, wanted = Stamps(folder / 'stamps'), {'uv': fingerprint(pins)}
    if stamps.stale(wanted):
        say('fetching the installer')
        target = folder / 'uv'
        with stamps.working(wanted), tempfile.TemporaryDirectory() as scratch:
            shutil.rmtree(target, ignore_errors=True)
            pip = [_python_with_pip(Path(scratch)), '-m', 'pip', '--disable-pip-version-check']
            options = ['-qq', '--no-deps', '--no-user', '--require-hashes', f'--target={target}']
            run([*pip, 'install', *options, '-r', pins], _FAILED)
    return folder / 'uv/bin/uv'


def _python_with_pip(scratch: Path) -> str:
    if find_spec('pip'):
        return sys.executable
    message = 'Python has no pip to install with: sudo apt install python3-venv'
    if not find_spec('ensurepip'):
        raise SetupError(message)
    run([sys.executable, '-m', 'venv', scratch], message)
    return str(scratch / 'bin/python')


def install_pins(uv: Path, python: Path, pins: Sequence[Path], *, again: bool) -> None:
    """Install exactly these files' wheels; `again` also replaces those that look installed."""
    environment = {**os.environ, '_ROS_WHEELS_BOOTSTRAP_COMPLETE': '1'}
    if index := environment.get('PIP_INDEX_URL'):
        environment.setdefault('UV_DEFAULT_INDEX', index)
    command: list[str | Path] = [uv, 'pip', 'install', '--python', python]
    command += ['--no-python-downloads', '--system-certs', '--require-hashes', '--no-deps']
    command += ['--quiet'] * (not sys.stderr.isatty()) + ['--reinstall'] * again
    run([*command, *(f'--requirements={path}' for path in pins)], _FAILED, environment)
