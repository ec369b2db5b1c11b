"""Start a plan's processes and end them together, where launch_ros is not installed."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sheepdog_bringup.forking import STOP_SIGNALS, fork_modules
from sheepdog_bringup.plan.parts import Plan, Process
from sheepdog_core.errors import InputError, RunError
from sheepdog_core.wording import say

# Seconds from asking to killing. Ctrl-C must end everything within two.
_GRACE_WHEN_INTERRUPTED = 1.5
_GRACE = 10.0
_POLL_INTERVAL = 0.02


@dataclass
class _Child:
    process: Process
    pid: int
    status: int | None = None  # once it has ended

    def poll(self) -> int | None:
        if self.status is None:
            changed, status = os.waitpid(self.pid, os.WNOHANG | os.WUNTRACED)
            if changed and os.WIFSTOPPED(status):
                say(f'{self.process.name} is suspended; kill -CONT {self.pid} lets it go on')
            elif changed:
                self.status = os.waitstatus_to_exitcode(status)
        return self.status

    def send_signal(self, number: int) -> None:
        if self.status is None:  # after that, its id may be another's
            os.kill(self.pid, number)


def supervise(plan: Plan) -> int:
    """Run until a leading process ends or a signal comes. Raises `RunError` if a node dies."""
    received: list[int] = []
    with supervised(plan, received) as is_running:
        while is_running():
            time.sleep(_POLL_INTERVAL)
    return 128 + received[0] if received else 0


@contextlib.contextmanager
def supervised(plan: Plan, received: list[int]) -> Iterator[Callable[[], bool]]:
    """Run a plan during a block, which must often ask whether it still runs.

    The signals that end it are added to `received`.
    """

    def on_signal(number: int, _frame: object) -> None:
        received.append(number)
        for child in children:  # Robots must not wait for the block.
            with contextlib.suppress(ProcessLookupError):
                child.send_signal(signal.SIGTERM)

    children: list[_Child] = []
    handlers = {
        number: signal.signal(number, on_signal)
        for number in STOP_SIGNALS
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN  # nohup
    }
    say(plan.headline)
    try:
        commands = [(f'{p.package}.{p.executable}', *p.arguments) for p in plan.processes]
        ids = fork_modules(commands, plan.environment, lambda: bool(received))
        children += map(_Child, plan.processes, ids)
        yield lambda: not (received or _has_ended(children))
    finally:
        _stop(children, _GRACE_WHEN_INTERRUPTED if received else _GRACE)
        for number, handler in handlers.items():
            signal.signal(number, handler)
    for child in () if received else children:
        if child.process.saves and child.status:
            raise RunError(describe_exit(child.process, child.status))


def describe_exit(process: Process, status: int) -> str:
    if status < 0:
        return f'{process.name} was killed ({signal.strsignal(-status)})'
    return f'{process.name} failed (exit status {status})' if status else f'{process.name} quit'


def _has_ended(children: list[_Child]) -> bool:
    for child in list(children):
        if (status := child.poll()) is None:
            continue
        process = child.process
        if process.leads and status == 0:
            return True
        if not process.expendable:
            bad_input = process.leads and status == InputError.exit_status
            raise (InputError if bad_input else RunError)(describe_exit(process, status))
        say(f'{describe_exit(process, status)}; going on without it')
        children.remove(child)
    return not children


def _stop(children: list[_Child], grace: float) -> None:
    for child in children:
        child.send_signal(signal.SIGTERM)
        child.send_signal(signal.SIGCONT)  # a suspended node could not react
    asked = time.monotonic()
    while running := [child for child in children if child.poll() is None]:
        for child in running:
            if time.monotonic() - asked > (_GRACE if child.process.saves else grace):
                child.send_signal(signal.SIGKILL)
        time.sleep(_POLL_INTERVAL)
