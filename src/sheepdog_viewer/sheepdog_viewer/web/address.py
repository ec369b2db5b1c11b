"""Where the view listens, and how people get to it."""

import errno
import ipaddress
import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Mapping
from typing import NamedTuple

from sheepdog_core.errors import InputError, excerpt

HOST_VARIABLE = 'SHEEPDOG_VIEW_HOST'
PORT_VARIABLE = 'SHEEPDOG_VIEW_PORT'
_LAST_PORT = 65535
_PORTS_TRIED = 10


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == 'localhost'


class Address(NamedTuple):
    host: str = '127.0.0.1'
    port: int = 8780

    def new_token(self) -> str | None:
        """Make the secret that other machines must show, if any can reach this address."""
        return None if is_loopback(self.host) else secrets.token_urlsafe(16)

    def url(self, token: str | None = None) -> str:
        host = socket.gethostname() if ipaddress.ip_address(self.host).is_unspecified else self.host
        host = f'[{host}]' if ':' in host else host
        return f'http://{host}:{self.port}/' + (f'?token={token}' if token else '')


def wanted_address(environment: Mapping[str, str] = os.environ) -> Address:
    default = Address()
    host = environment.get(HOST_VARIABLE, '').strip() or default.host
    port = environment.get(PORT_VARIABLE, '').strip() or str(default.port)
    try:
        host = default.host if host == 'localhost' else str(ipaddress.ip_address(host))
    except ValueError:
        raise InputError(
            f'{HOST_VARIABLE}: expected an IP address of this machine, or 0.0.0.0 for all of them, '
            f'not {excerpt(host)}'
        ) from None
    if not (port.isdecimal() and len(port) <= 5 and int(port) <= _LAST_PORT):
        raise InputError(
            f'{PORT_VARIABLE}: expected a port up to {_LAST_PORT}, or 0 for any, '
            f'not {excerpt(port)}'
        )
    return Address(host, int(port))


def listen(address: Address) -> socket.socket:
    """Listen on the wanted port, or else on one of the next few, or else on any."""
    family = socket.AF_INET6 if ':' in address.host else socket.AF_INET
    nearby = range(address.port, min(address.port + _PORTS_TRIED, _LAST_PORT + 1))
    for port in (*nearby, 0):
        try:
            return socket.create_server((address.host, port), family=family)
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                break
    raise InputError(f'{HOST_VARIABLE}: cannot listen on {address.host}: {reason}')


def is_at_desktop(environment: Mapping[str, str], *, terminal: bool) -> bool:
    automated = any(environment.get(name) for name in ('CI', 'PYTEST_CURRENT_TEST'))
    desktop = any(environment.get(name) for name in ('DISPLAY', 'WAYLAND_DISPLAY'))
    return terminal and desktop and not automated and not environment.get('SSH_CONNECTION')


def open_browser(url: str) -> None:
    # In a session of its own, so that it outlives the launch and does not use its terminal.
    subprocess.Popen(
        [sys.executable, '-m', 'webbrowser', '-t', url],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
