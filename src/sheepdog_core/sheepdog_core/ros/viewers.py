"""Whoever watches a run keeps it from closing."""

import time

from rclpy.node import Node
from std_msgs.msg import Empty

from sheepdog_core.graph import topics

# A watcher counts until this many seconds after its last word.
_PATIENCE = 5.0


class Viewers:
    def __init__(self, node: Node) -> None:
        self._until = 0.0
        node.create_subscription(Empty, topics.WATCHING, self._on_word, 1)

    @property
    def present(self) -> bool:
        return time.monotonic() <= self._until

    def _on_word(self, _: Empty) -> None:
        self._until = time.monotonic() + _PATIENCE
