"""Hand a live camera's newest frame to the tracker, or say why there is none."""

import math
import threading
import time
from typing import NamedTuple

import numpy as np

from hw_bridge.roster import Roster
from hw_bridge.tracking.camera.lens import Image
from hw_bridge.tracking.camera.tracker import Detections, TagTracker
from hw_bridge.tracking.source import Measurement
from sheepdog_core.errors import InputError

FROZEN = 'the camera is frozen, and repeats one picture: plug it in again, or restart its driver'
_FROZEN_SECONDS = 0.2
_NOISY_SHARE = 0.3  # of the pixels, which change from frame to frame
_NOISY_FRAMES = 3
_CHECK_PERIOD = 2.0


class VideoFrame(NamedTuple):
    image: Image
    time: float  # of its capture, in seconds


class Feed:
    """Holds one frame, which any thread may replace. Times are those of `time.monotonic`.

    A sensor's noise makes every frame differ, so a repeat is stale. A rendered or heavily
    compressed picture of a still scene does repeat, so repeats count only once noise was seen.
    """

    def __init__(self, timeout: float, silence: str, *, noisy: bool = False) -> None:
        """`silence` is the problem if no frame comes for `timeout` seconds."""
        self.silence = silence
        self.count = 0  # of the frames that were not repeats
        self.arrived = threading.Event()
        self._timeout = timeout
        self._noisy_frames = _NOISY_FRAMES if noisy else 0
        self._lock = threading.Lock()
        self._waiting: VideoFrame | None = None
        self._previous: VideoFrame | None = None
        self._problem = ''
        self._heard_at = -math.inf

    def put(self, frame: VideoFrame, now: float) -> None:
        previous = self._previous
        if previous and previous.image.shape == frame.image.shape:
            if self._noisy_frames < _NOISY_FRAMES:
                changed = np.mean(frame.image[::8, ::8] != previous.image[::8, ::8])
                self._noisy_frames = self._noisy_frames + 1 if changed > _NOISY_SHARE else 0
            elif np.array_equal(frame.image, previous.image):
                if frame.time - previous.time >= _FROZEN_SECONDS:
                    self.fail(FROZEN, now)
                return
        with self._lock:
            self._waiting = self._previous = frame
            self._problem, self._heard_at = '', now
            self.count += 1
        self.arrived.set()

    def fail(self, problem: str, now: float) -> None:
        with self._lock:
            self._waiting, self._problem, self._heard_at = None, problem, now
        self.arrived.set()

    def take(self, now: float) -> VideoFrame | str:
        """Return a fresh frame once, or else the problem, which is empty if a frame is due."""
        self.arrived.clear()
        with self._lock:
            frame, self._waiting = self._waiting, None
            if frame and now - frame.time <= self._timeout:
                return frame
            if frame and self._heard_at - frame.time > self._timeout / 2:
                self._problem = (
                    f"the camera's pictures are {now - frame.time:.1f} s late: lower their "
                    'resolution or the load; if another computer sends them, synchronise its clock'
                )
            return self.silence if now - self._heard_at > self._timeout else self._problem


class LiveTracker:
    """Tracks the frames of a feed. It is also a `PoseSource` on the clock `time.monotonic`."""

    def __init__(self, roster: Roster, feed: Feed) -> None:
        self.tracker, self.feed = TagTracker(roster), feed
        self.frame: VideoFrame | None = None  # the last that was tracked
        self._names = list(roster.tags)
        self._has_worked = False
        self._checked_at = -math.inf

    def poll(self, now: float) -> Detections | None:
        """Until it first works, a wrong resolution or dictionary raises `InputError`."""
        frame = self.feed.take(now)
        if isinstance(frame, str):
            return self._failure(frame, now) if frame else None
        try:
            sighting = self.tracker.track(*frame)
        except InputError as error:
            if not self._has_worked:
                raise
            return self._failure(str(error), now)
        self.frame = frame
        self._has_worked |= self.tracker.floor.fit is not None
        if not self._has_worked and now - self._checked_at > _CHECK_PERIOD:
            self.tracker.check(frame.image)
            self._checked_at = time.monotonic()
        return sighting

    def take(self, now: float) -> list[Measurement]:
        sighting = self.poll(now)
        return sighting.measurements if sighting else []

    def advice(self, name: str) -> str:
        return f'no pose of {name} comes from the camera: check that it sees the tag'

    def _failure(self, problem: str, now: float) -> Detections:
        return Detections(
            [Measurement(name, now, None, problem) for name in self._names], [], problem
        )
