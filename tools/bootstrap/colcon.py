"""Build the packages that have changed, with colcon."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from bootstrap.steps import Stamps, run, say
from sheepdog_bringup.ros_env import toolchain

MESSAGES = 'sheepdog_msgs'
_BUILDERS = ('sheepdog_bringup', 'sheepdog_core')
_COPY_MESSAGES = """
import pathlib, shutil, sys
from sheepdog_bringup.ros_env.setup import cached_messages
from sheepdog_core.errors import InputError
try:
    shutil.copytree(cached_messages(pathlib.Path(sys.argv[1])), sys.argv[2])
except InputError as error:
    sys.exit(str(error))
"""


def layout(package: Path) -> str:
    """A fingerprint of what colcon links or generates for a Python package, so not of its code."""
    files = list(package.glob(f'{package.name}/*_node.py'))
    for link in package.glob('share/*'):
        files += link.rglob('*')
    # Every start comes here, and `relative_to` would take longer than all the rest.
    names = [path.parts[len(package.parts) :] for path in files]
    kept = ['/'.join(name) for name in names if not {'__pycache__', 'build'} & set(name)]
    manifests = [package / name for name in ('package.xml', 'setup.cfg', 'setup.py')]
    manifests.append(package.with_name('colcon_setup.py'))
    # Of pyproject.toml, only the version and the package's own entry points go into a build.
    project = (package.parents[1] / 'pyproject.toml').read_text('utf-8')
    used = re.findall(
        rf'^(?:version = |\[project|\S+ = "{package.name}\.).*', project, re.MULTILINE
    )
    return toolchain.fingerprint(*manifests, *used, *sorted(kept))


class Builder:
    """Builds packages from `sources` into the build, install and log folders of `workspace`."""

    def __init__(
        self, sources: Path, workspace: Path, python: Path, environment: Mapping[str, str]
    ) -> None:
        self.sources, self.workspace = sources, workspace
        self.python, self.environment = python, environment

    def update(self, stamps: Stamps, wanted: Mapping[str, str]) -> None:
        """Build side by side, since none of our packages needs another in order to build."""
        from concurrent.futures import ThreadPoolExecutor, as_completed  # most starts build nothing

        names = stamps.stale(wanted)
        if not names:
            return
        say(f'building {", ".join(names)}')
        # Colcon would write this itself, but the builds would race to.
        (self.workspace / 'install').mkdir(exist_ok=True)
        (self.workspace / 'install/.colcon_install_layout').write_text('isolated\n')

        def build(name: str) -> str:
            with stamps.working({name: wanted[name]}):
                # Start clean, since colcon leaves behind the files that a package no longer has.
                for stage in ('build', 'install', 'log'):
                    shutil.rmtree(self.workspace / stage / name, ignore_errors=True)
                if name == MESSAGES:
                    self._build_messages()
                else:
                    self._colcon(name)
            return name

        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            builds = [pool.submit(build, name) for name in names]
            for count, finished in enumerate(as_completed(builds), start=1):
                say(f'[{count}/{len(names)}] built {finished.result()}')
        finally:
            pool.shutdown(cancel_futures=True)

    def _build_messages(self) -> None:
        """Build them as a pip install does, and so share its cache."""
        environment = dict(self.environment)
        toolchain.prepend(environment, 'PYTHONPATH', [self.sources / name for name in _BUILDERS])
        try:
            toolchain.user_cache().mkdir(parents=True, exist_ok=True)
        except OSError:
            environment['XDG_CACHE_HOME'] = str(self.workspace)
        places = self.sources / MESSAGES, self.workspace / 'install' / MESSAGES
        log = self.workspace / 'log' / MESSAGES / 'failure.log'
        command: list[str | Path] = [self.python, '-c', _COPY_MESSAGES, *places]
        run(command, f'{MESSAGES} did not build', environment, log=log)

    def _colcon(self, name: str) -> None:
        command: list[str | Path] = [self.python, self.python.with_name('colcon')]
        command += ['--log-base', self.workspace / 'log' / name]
        command += ['build', '--symlink-install', '--paths', self.sources / name]
        command += ['--build-base', self.workspace / 'build']
        command += ['--install-base', self.workspace / 'install']
        log = self.workspace / 'log' / name / 'failure.log'
        run(command, f'{name} did not build', self.environment, log=log)
