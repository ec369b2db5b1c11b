"""Which sheep to drive: the hindmost one that is near, and that no other dog has."""

import math

from dog_agent.beliefs.senses import UNKNOWN
from dog_agent.collie.radio import PEER_SHEEP, PEER_X, PEER_Y
from dog_agent.collie.tracks import inner_edge, track_of
from dog_agent.collie.ways import receding
from sheepdog_core.arrays import Floats, Record
from sheepdog_core.geometry import length
from sheepdog_core.kernels import lean_kernel

_WANDER = 0.5  # of a sheep that is out of range, in the dog's strides, as a random walk
# In flight distances:
_LOYALTY = 0.175  # how much better another sheep must be than its own
_GIVEN_UP = 1e3  # how much worse one is that it could not get off a wall
_TAKEN = 0.6  # sheep this near another dog's are that dog's too
_BEHIND = 0.5  # dogs compare their ways to the place this far behind a sheep
# A sheep is ahead of another dog's within this cosine of its way, and this many flight distances.
_AHEAD, _BLOCKING = 0.6, 3.0


@lean_kernel
def _way_soon(dog: Record, track: Record, own: Record, share: float, rules: Record) -> float:
    """Return how much of its way a sheep may soon have left, if a share of its drift goes on."""
    leaving = receding(dog.goal, track)
    leaving -= share * (track.drift_x * track.way_x + track.drift_y * track.way_y)
    # One sheep's drift says little of where a wide flock's centre will go.
    foresight = 0.0 if dog.ways[0].width.is_too_wide else rules.foresight
    left = track.way_left + foresight * max(leaving, 0.0)
    if length(track.x - own.x, track.y - own.y) > rules.sight:
        left += _WANDER * rules.stride * math.sqrt(track.unseen)
    return float(left)


@lean_kernel
def choose_sheep(dog: Record, own: Record, peers: Floats, rules: Record) -> int:
    """Return the index of the track to drive, or -1 if no sheep that needs a dog is free."""
    best, choice, reach = -math.inf, -1, dog.flight.reach
    for index, track in enumerate(dog.herd.tracks[: dog.herd.used]):
        if track.status == UNKNOWN or not track.way_left < math.inf:
            continue
        # A drift that the dogs cause is no reason to go on driving.
        is_own, left = index == dog.target, _way_soon(dog, track, own, dog.coasting.calm, rules)
        if not left > inner_edge(track, rules.leave_within if is_own else rules.fetch_beyond):
            continue
        worth = _way_soon(dog, track, own, 1.0, rules) - track.edge
        worth -= rules.travel_cost * length(track.x - own.x, track.y - own.y)
        worth += reach * (_LOYALTY * is_own - _GIVEN_UP * (own.step < track.left_until))
        if worth > best:
            distance = _way_behind(track, own.x, own.y, reach)
            worth -= rules.territory * max(distance - _nearest_peer(track, peers, reach), 0.0)
            if worth > best and not _is_taken(track, distance, dog.herd, peers, reach):
                best, choice = worth, index
    return choice


@lean_kernel
def _way_behind(track: Record, x: float, y: float, reach: float) -> float:
    back = _BEHIND * reach
    return length(track.x - back * track.way_x - x, track.y - back * track.way_y - y)


@lean_kernel
def _nearest_peer(track: Record, peers: Floats, reach: float) -> float:
    nearest = math.inf
    for peer in range(len(peers)):
        if not math.isnan(peers[peer, PEER_SHEEP]):
            distance = _way_behind(track, peers[peer, PEER_X], peers[peer, PEER_Y], reach)
            nearest = min(nearest, distance)
    return nearest


@lean_kernel
def _is_taken(track: Record, distance: float, herd: Record, peers: Floats, reach: float) -> bool:
    """Tell whether a nearer dog has this sheep, or if driving it would block another dog's way."""
    for peer in range(len(peers)):
        if peers[peer, PEER_SHEEP] >= 0.0:
            other = track_of(herd, int(peers[peer, PEER_SHEEP]))
            if other.status == UNKNOWN or other.part != track.part:
                continue
            apart = length(other.x - track.x, other.y - track.y)
            if _AHEAD * apart < other.way_left - track.way_left and apart < _BLOCKING * reach:
                return True
            rival = _way_behind(other, peers[peer, PEER_X], peers[peer, PEER_Y], reach)
            if apart <= _TAKEN * reach and rival < distance:
                return True
    return False
