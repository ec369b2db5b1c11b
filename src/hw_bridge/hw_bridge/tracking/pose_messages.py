"""Find the bodies in each type of message that can carry poses.

A reader takes a message and yields a `Sighting` for each body in it.
"""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from transforms3d.quaternions import qmult, rotate_vector

from sheepdog_core.arrays import Floats

_DEEPEST = 32  # links between a body and the fixed frame; only a loop has more


class Sighting(NamedTuple):
    body: str | None  # None on a topic that carries only one
    header: Any
    position: Floats
    quaternion: Floats  # w, x, y, z


def _sighting(body: str | None, header: Any, at: Any, turn: Any) -> Sighting:
    return Sighting(
        body, header, np.array([at.x, at.y, at.z]), np.array([turn.w, turn.x, turn.y, turn.z])
    )


def _from_pose(body: str | None, header: Any, pose: Any) -> Sighting:
    return _sighting(body, header, pose.position, pose.orientation)


# For each value of `motion_capture.message` but tf.
READERS: dict[str, Callable[[Any], list[Sighting]]] = {
    'pose_stamped': lambda m: [_from_pose(None, m.header, m.pose)],
    'odometry': lambda m: [_from_pose(None, m.header, m.pose.pose)],
    'named_poses': lambda m: [_from_pose(each.name, m.header, each.pose) for each in m.poses],
    'rigid_bodies': lambda m: [
        _from_pose(each.rigid_body_name, m.header, each.pose) for each in m.rigidbodies
    ],
}


class TransformTree:
    """Gives the poses of some frames in a fixed one, from the latest transform of each link."""

    def __init__(self, fixed_frame: str, bodies: Collection[str]) -> None:
        self._fixed_frame, self._bodies = fixed_frame.lstrip('/'), bodies
        self._links: dict[str, Sighting] = {}  # by the child's frame
        self._static: set[str] = set()

    @property
    def frames(self) -> Collection[str]:
        return self._links.keys()

    def read_static(self, message: Any) -> None:
        self._static |= self._store(message)

    def read(self, message: Any) -> Iterator[Sighting]:
        """Yield a body when the moving link nearest to it is new, since that one sets its age."""
        new = self._store(message)
        self._static -= new
        for body in self._bodies:
            chain = self._chain(body)
            moving = next((link for link in chain if link.body not in self._static), None)
            if moving is None or moving.body not in new:
                continue
            position, quaternion = chain[0].position, chain[0].quaternion
            for link in chain[1:]:
                position = link.position + rotate_vector(position, link.quaternion)
                quaternion = qmult(link.quaternion, quaternion)
            yield Sighting(body, moving.header, position, quaternion)

    def _store(self, message: Any) -> set[str]:
        links = {
            (child := each.child_frame_id.lstrip('/')): _sighting(
                child, each.header, each.transform.translation, each.transform.rotation
            )
            for each in message.transforms
        }
        self._links |= links
        return set(links)

    def _chain(self, frame: str) -> list[Sighting]:
        """List the links from a frame up to the fixed one, or none if they do not lead there."""
        chain: list[Sighting] = []
        while frame != self._fixed_frame:
            if frame not in self._links or len(chain) == _DEEPEST:
                return []
            chain.append(self._links[frame])
            frame = chain[-1].header.frame_id.lstrip('/')
        return chain
