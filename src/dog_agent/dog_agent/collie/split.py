"""Which sheep belong in the second goal: those that save most by going there."""

from dog_agent.beliefs.senses import UNKNOWN
from sheepdog_core.arrays import Record, Records
from sheepdog_core.geometry import length
from sheepdog_core.inside import needed_of
from sheepdog_core.kernels import lean_kernel


@lean_kernel
def divide_herd(herd: Record, ways: Records, rules: Record) -> None:
    first, second, count = ways[0], ways[1], 0
    for track in herd.tracks[: herd.used]:
        track.saving = length(track.x - first.x, track.y - first.y)
        track.saving -= length(track.x - second.x, track.y - second.y)
        count += track.status != UNKNOWN
    wanted = needed_of(rules.second_share, count)
    for track in herd.tracks[: herd.used]:
        rank = 0
        for other in herd.tracks[: herd.used]:
            rank += other.status != UNKNOWN and other.saving > track.saving
        track.part = rank < wanted


@lean_kernel
def is_at_seam(dog: Record, distance: float) -> bool:
    """Tell whether a sheep of the other part is within a distance of the dog's own."""
    target = dog.herd.tracks[dog.target]
    for track in dog.herd.tracks[: dog.herd.used]:
        is_other = track.status != UNKNOWN and track.part != target.part
        if is_other and length(track.x - target.x, track.y - target.y) < distance:
            return True
    return False
