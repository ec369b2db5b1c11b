"""What the bridge needs from a source of poses."""

from typing import NamedTuple, Protocol

from hw_bridge.motion import Pose


class Measurement(NamedTuple):
    """One sighting of one body: a pose in the scenario's frame, or why there is none."""

    name: str
    time: float  # of its capture, on the bridge's clock
    pose: Pose | None
    problem: str = ''


class PoseSource(Protocol):
    def take(self, now: float) -> list[Measurement]:
        """Return the measurements that have come since the last call, oldest first."""

    def advice(self, name: str) -> str:
        """Say where a body's pose should come from, and what to check if none does."""
