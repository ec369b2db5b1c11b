"""Set up what a command needs, then replace this process with that command."""

import os
import signal
import sys
from pathlib import Path

from bootstrap.sourced import other_python, sourced_ros
from bootstrap.steps import SetupError, say
from bootstrap.workspace import Workspace
from sheepdog_bringup.ros_env.toolchain import why_too_old

ROOT = Path(__file__).resolve().parents[2]
DEVELOPER_COMMANDS = {'exec', 'test'}
ROS_COMMANDS = {'calibrate', 'doctor', 'env', 'launch', 'replay', 'robots'}


def main(arguments: list[str]) -> int:
    """Start the command. This returns a status only if it could not be started."""
    if (status := _stop_if_asked(arguments)) is not None:
        return status
    try:
        _start(arguments)
    except SetupError as error:
        say(str(error))
    except OSError as error:
        say(f'{error.filename}: {error.strerror}' if error.filename else str(error))
    except KeyboardInterrupt:
        say('set-up was interrupted; the next start carries on from here')
        return 128 + signal.SIGINT
    return 2


def _stop_if_asked(arguments: list[str]) -> int | None:
    """The emergency stop must not wait for a build, a lock or ROS."""
    if 'stop' not in arguments or '_ARGCOMPLETE' in os.environ:
        return None
    sys.path.insert(0, str(ROOT / 'src/hw_bridge'))
    from hw_bridge.stop_socket import stop_if_asked

    return stop_if_asked(arguments)


def _needs_ros(arguments: list[str]) -> bool:
    on_robots = {'emulated', 'hardware'} & {word.removeprefix('--backend=') for word in arguments}
    return bool(ROS_COMMANDS & {*arguments[:1]} or (arguments[:1] == ['sweep'] and on_robots))


def _start(arguments: list[str]) -> None:
    if _needs_ros(arguments) and (reason := why_too_old()):
        raise SetupError(reason)
    sourced = sourced_ros()
    if sourced and (python := other_python(sourced)):
        os.execv(python, [python, str(ROOT / 'sheepdog'), *arguments])
    name = arguments[0] if arguments else ''
    workspace = Workspace(ROOT, sourced)
    if name == '--fetch':  # sheepdog_core.extras asks for this while a command runs.
        workspace.fetch(arguments[1:])
        sys.exit()
    command = _command(str(workspace.python), arguments)
    if '_ARGCOMPLETE' not in os.environ:  # the tab key must not start a build
        if name in DEVELOPER_COMMANDS:
            extras = ['camera', 'dask', 'gis', 'gym', 'mujoco', 'test', 'tune', 'video']
            workspace.prepare(ros=True, extras=extras)
        else:
            ros = _needs_ros(arguments) and not {'-h', '--help'} & set(arguments)
            workspace.prepare(ros=ros, extras=[])
    if name == 'test' and not Path.cwd().is_relative_to(ROOT):
        os.chdir(ROOT)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited
    sys.stderr.flush()
    if name not in DEVELOPER_COMMANDS:
        # Until the new Python runs our code, Ctrl-C would give a traceback. That code unblocks it.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        os.execvpe(command[0], command, workspace.environment())
    except FileNotFoundError:
        raise SetupError(f'{command[0]}: no such command') from None


def _command(python: str, arguments: list[str]) -> list[str]:
    match arguments:
        case ['exec']:
            raise SetupError('exec needs a command, as in ./sheepdog exec ruff check')
        case ['exec', *command]:
            return command
        case ['test', *options]:
            # ROS's own plug-ins do not load in the pytest that we pin.
            pytest = str(Path(python).with_name('pytest'))
            return [pytest, '-pno:launch_testing', '-pno:launch_ros', *options]
        case _:
            return [python, str(ROOT / 'tools/command_line.py'), *arguments]
