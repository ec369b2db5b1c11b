"""The way of a reliable topic over Wi-Fi to one robot."""

from collections import deque

import numpy as np

from hw_bridge.motion import Velocity
from hw_bridge.roster import Emulation

DEPTH = 10  # that of a TurtleBot3's subscription
DELAY = 0.01  # seconds, before jitter
RESEND_AFTER = 0.06


class WiFi:
    """A lost command is sent again, and the later ones wait behind it."""

    def __init__(self, faults: Emulation, random: np.random.Generator) -> None:
        self.connected = True
        self._faults, self._random = faults, random
        self._waiting: deque[tuple[float, Velocity]] = deque(maxlen=DEPTH)
        self._resend_at = 0.0

    def send(self, command: Velocity, now: float) -> None:
        self._waiting.append((now + DELAY + self._random.uniform(0, self._faults.jitter), command))

    def receive(self, now: float) -> list[Velocity]:
        arrived = []
        while self._waiting and now >= max(self._waiting[0][0], self._resend_at):
            if self.connected and self._random.random() >= self._faults.packet_loss:
                arrived.append(self._waiting.popleft()[1])
            else:
                self._resend_at = now + RESEND_AFTER
        return arrived
