"""Remember which robots have passed `doctor --move`, and which nodes made them stop."""

import os
from collections.abc import Iterable
from pathlib import Path

from sheepdog_core.errors import InputError


class StopTestRecord:
    """One file for each topic of each ROS domain, with a node's name on each line."""

    def __init__(self, domain: int, topic: str) -> None:
        state = Path(os.environ.get('XDG_STATE_HOME') or Path.home() / '.local/state')
        self._path = state / 'sheepdog/stop_tests' / f'{domain}{topic.replace("/", ".")}.txt'

    def nodes(self) -> set[str]:
        """Return the nodes that listened to the topic in the test, or none if it has not passed."""
        return (
            set(self._path.read_text(errors='replace').split()) if self._path.is_file() else set()
        )

    def write(self, nodes: Iterable[str]) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(''.join(f'{node}\n' for node in sorted(nodes)))
        except OSError as error:
            raise InputError(f'{self._path}: cannot be written: {error.strerror}') from None
