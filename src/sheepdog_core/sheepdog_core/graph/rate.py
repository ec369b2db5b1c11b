"""The wall clock's side of a run: when the next step is due."""

import time


class StepRate:
    """Spaces the steps, and measures their rate without start-up and pauses."""

    def __init__(self) -> None:
        self._due = 0.0
        self._last: float | None = None
        self._steps = 0
        self._seconds = 0.0

    @property
    def steps_per_second(self) -> float:
        return self._steps / self._seconds if self._seconds else 0.0

    def time_left(self) -> float:
        return self._due - time.monotonic()

    def note_step(self, interval: float) -> None:
        now = time.monotonic()
        if self._last is None:
            self._due = now
        else:
            self._steps += 1
            self._seconds += now - self._last
        self._last = now
        # A late step is made up for, but a long delay causes no burst.
        self._due = max(self._due, now - 4 * interval) + interval

    def interrupt(self) -> None:
        """Leave the time until the next step out, and let that step start at once."""
        self._last, self._due = None, 0.0
