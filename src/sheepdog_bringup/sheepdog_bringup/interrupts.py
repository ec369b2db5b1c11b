"""Make Ctrl-C end a command without a traceback."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from types import FrameType


def ending_at_once() -> contextlib.AbstractContextManager[None]:
    """Let Ctrl-C end the process at once, in a block that has nothing to clean up.

    In an import or in Numba's compiler, a KeyboardInterrupt is printed, lost or comes late.
    """
    return _handled_by(signal.SIG_DFL)


@contextlib.contextmanager
def keeping_interrupts() -> Iterator[None]:
    """Raise KeyboardInterrupt where a library has made another error of it, as NumPy does."""
    interrupted = threading.Event()

    def interrupt(_number: int, _frame: FrameType | None) -> None:
        interrupted.set()
        raise KeyboardInterrupt

    is_usual = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    try:
        with _handled_by(interrupt) if is_usual else contextlib.nullcontext():
            yield
    except Exception:
        if interrupted.is_set():
            raise KeyboardInterrupt from None
        raise


@contextlib.contextmanager
def _handled_by(
    handler: signal.Handlers | Callable[[int, FrameType | None], None],
) -> Iterator[None]:
    # A script's background jobs ignore Ctrl-C, and only the main thread may set a handler.
    ignored = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    if ignored or threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
