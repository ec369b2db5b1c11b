"""A virtual environment and a colcon workspace under .sheepdog/, kept up to date."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from bootstrap.colcon import MESSAGES, Builder, layout
from bootstrap.steps import SetupError, Stamps, locked, say
from sheepdog_bringup.ros_env import toolchain
from sheepdog_bringup.ros_env.toolchain import fingerprint, prepend


class Workspace:
    """Each choice of Python, ROS and pins has its own workspace, so switching back is quick."""

    def __init__(self, root: Path, sourced: Path | None) -> None:
        self._root = root
        self._sourced = sourced
        self._base_pins = _choice('SHEEPDOG_PINS', 'base', 'oldest')
        self._ros_pins = 'generators' if sourced else _choice('SHEEPDOG_ROS', 'jazzy', 'kilted')
        ros = f'sourced-{fingerprint(str(sourced))[:6]}' if sourced else self._ros_pins
        name = f'python{sysconfig.get_python_version()}-{ros}-{self._base_pins}'
        self._home = root / '.sheepdog'
        self._folder = self._home / name.removesuffix('-base')
        self._venv = self._folder / 'venv'
        self._packages = sorted(path.parent for path in root.glob('src/*/setup.py'))
        self._stamps = Stamps(self._folder / 'stamps')
        self.python = self._venv / 'bin/python'

    def prepare(self, *, ros: bool, extras: list[str]) -> None:
        """Do whatever has not been done yet, or has changed since. `extras` name pin files."""
        # A virtual environment survives neither a move nor the loss of its interpreter.
        identity = {'venv': fingerprint(str(self._root), sys.base_prefix, sys.version)}
        pins = self._layers([self._base_pins] + [self._ros_pins] * ros + extras)
        builds = {MESSAGES: self._message_inputs()} if ros else {}
        builds |= {package.name: layout(package) for package in self._packages}
        if self.python.exists() and not self._stamps.stale(identity | pins | builds):
            return
        if MESSAGES in self._stamps.stale(builds) and (reason := self._why_no_ros()):
            raise SetupError(f'{reason}. Meanwhile trial, sweep and analyze work without ROS')
        self._home.mkdir(exist_ok=True)
        (self._home / 'COLCON_IGNORE').touch()
        with locked(self._home / 'lock'):
            if self._stamps.stale(identity) or not self.python.exists():
                self._create()
                self._stamps.finish(identity)
            self._install(pins)
            builder = Builder(self._root / 'src', self._folder, self.python, self._underlay())
            builder.update(self._stamps, builds)

    def fetch(self, extras: list[str]) -> None:
        """Install extras while a command runs. This builds nothing, as the build is in use."""
        with locked(self._home / 'lock'):
            self._install(self._layers(extras))

    def environment(self) -> dict[str, str]:
        """The caller's environment with this workspace sourced."""
        environment = self._underlay()
        names = [package.name for package in self._packages]
        build, install = self._folder / 'build', self._folder / 'install'
        toolchain.add_messages(environment, install / MESSAGES)
        prepend(environment, 'AMENT_PREFIX_PATH', [install / name for name in names])
        # The code comes from src/, so that edits count at once; its entry points, from build/.
        prepend(environment, 'PYTHONPATH', [*self._packages, *(build / name for name in names)])
        prepend(environment, 'PATH', [self._root])  # for ./sheepdog itself
        return environment

    def _underlay(self) -> dict[str, str]:
        environment = {**os.environ, 'VIRTUAL_ENV': str(self._venv)}
        environment.pop('PYTHONHOME', None)
        # Without bytecode every start takes seconds longer, so keep it, but out of the way.
        if environment.pop('PYTHONDONTWRITEBYTECODE', None):
            environment.setdefault('PYTHONPYCACHEPREFIX', str(self._home / 'bytecode'))
        prepend(environment, 'PATH', [self._venv / 'bin', self._home / 'uv/bin'])
        if not self._sourced:
            toolchain.add_wheels(environment, self._venv)
        return environment

    def _why_no_ros(self) -> str | None:
        return (None if self._sourced else toolchain.why_no_wheels()) or toolchain.why_no_compiler()

    def _create(self) -> None:
        import venv

        say(f'setting up {self._folder.relative_to(self._root)}; later starts skip this')
        self._stamps.clear()
        shutil.rmtree(self._folder, ignore_errors=True)
        # An installed ROS expects the system's Python packages.
        venv.create(self._venv, symlinks=True, system_site_packages=bool(self._sourced))

    def _pins(self, name: str) -> Path:
        return self._root / 'requirements' / f'{name}.txt'

    def _layers(self, names: list[str]) -> dict[str, str]:
        """The fingerprints of these pin files. `oldest` holds its own versions of the extras."""
        if self._base_pins == 'oldest':
            names = [name for name in names if name in ('oldest', self._ros_pins, 'ppo')]
        return {name: fingerprint(self._pins(name)) for name in names}

    def _install(self, wanted: dict[str, str]) -> None:
        from bootstrap.installer import install_pins, install_uv  # most starts install nothing

        if names := self._stamps.stale(wanted):
            uv = install_uv(self._pins('installer'), self._home)
            say(f'installing dependencies: {", ".join(names)}')
            again = any(map(self._stamps.interrupted, names))
            with self._stamps.working({name: wanted[name] for name in names}):
                install_pins(uv, self.python, [self._pins(name) for name in names], again=again)

    def _message_inputs(self) -> str:
        """All that the compiled messages depend on, which leaves out where the checkout is."""
        ros = self._sourced / 'share/rclpy/package.xml' if self._sourced else ''
        sources = self._root / 'src' / MESSAGES
        return fingerprint(sources, self._pins(self._ros_pins), ros, self._folder.name, sys.version)


def _choice(variable: str, default: str, other: str) -> str:
    value = os.environ.get(variable) or default
    if value not in (default, other):
        raise SetupError(f'{variable} is {value!r}, but must be {default} or {other}')
    return value
