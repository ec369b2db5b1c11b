"""A serial port for our use alone. Two programs that read one port each get part of its bytes."""

import contextlib
import errno
import fcntl
import os
import termios
from pathlib import Path

import serial


class PortInUseError(OSError):
    """Other programs have the port open. `strerror` names them."""


class ExclusiveSerial(serial.Serial):
    """Keeps out programs that respect `flock`, and all others but root's."""

    def open(self) -> None:
        if users := _other_users(os.path.realpath(self.portstr or '')):
            raise PortInUseError(errno.EBUSY, ', '.join(users))
        super().open()
        fcntl.ioctl(self.fileno(), termios.TIOCEXCL)

    def close(self) -> None:
        # A pseudo-terminal would stay exclusive. This fails if the port is gone.
        with contextlib.suppress(OSError):
            fcntl.ioctl(self.fileno(), termios.TIOCNXCL)
        super().close()


def _other_users(device: str) -> list[str]:
    """Name the processes that have a device open, as far as this user may see them."""
    users = []
    for process in Path('/proc').glob('[0-9]*') if Path(device).is_char_device() else ():
        files = _open_files(process)
        # The owner of a pseudo-terminal, such as the emulator, is the other end of the line.
        owner = device.startswith('/dev/pts/') and any(file.endswith('/ptmx') for file in files)
        if device in files and not owner and int(process.name) != os.getpid():
            with contextlib.suppress(OSError):
                name = (process / 'comm').read_text(errors='replace').strip()
                users.append(f'{name} (process {process.name})')
    return users


def _open_files(process: Path) -> set[str]:
    files = set()
    with contextlib.suppress(OSError):  # it has ended, or is another user's
        for descriptor in (process / 'fd').iterdir():
            with contextlib.suppress(OSError):
                files.add(str(descriptor.readlink()))
    return files
