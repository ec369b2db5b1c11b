"""Refuse a camera that cannot work, before a launch starts."""

import contextlib

from hw_bridge.roster import Roster
from sheepdog_core.errors import blamed_on
from sheepdog_core.extras import require_extra
from sheepdog_core.wording import say


def require_opencv() -> None:
    require_extra('camera', 'cv2', 'a camera')


def check_camera(roster: Roster) -> None:
    """Check the dictionary, the calibration and, unless it is a topic, the source's first frame."""
    require_opencv()
    from hw_bridge.tracking.camera.capture import is_device, read_frames
    from hw_bridge.tracking.camera.tracker import TagTracker

    assert roster.camera
    source, tracker = roster.camera.source, TagTracker(roster)
    if roster.camera.topic:
        return
    frames = read_frames(source, tracker.lens.size)
    with blamed_on('camera.source'), contextlib.closing(frames):
        image = next(frames).image
    tracker.check(image)
    if not is_device(source):
        say(f'warning: camera.source is the file {source}, so the poses will not follow the robots')
