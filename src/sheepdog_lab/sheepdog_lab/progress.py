"""Progress on standard error."""

import io
import sys
from typing import Any

from tqdm import tqdm


class _Lines(io.TextIOBase):
    """Gives each redraw a line of its own, for a log or for `ros2 launch`, which waits for one."""

    def write(self, text: str) -> int:
        if line := text.strip():
            print(line, file=sys.stderr, flush=True)
        return len(text)


def progress_bar(total: float | None, unit: str, **options: Any) -> 'tqdm[Any]':
    """Make a bar that stays hidden for short work, and prints rarely outside a terminal."""
    defaults: dict[str, Any] = {'delay': 1.0, 'leave': False}
    if sys.stderr.isatty():
        defaults.update(file=sys.stderr, mininterval=0.2, dynamic_ncols=True)
    else:
        defaults.update(file=_Lines(), mininterval=5.0)
    return tqdm(total=total, unit=unit, **defaults | options)
