"""What a real detector makes of a dog's sight: a narrow view, misses, and noisy positions."""

import math

from sheepdog_core.agents.behaviour import as_record
from sheepdog_core.agents.percepts import ANONYMOUS, Percepts, trimmed
from sheepdog_core.arrays import Record, Records, array_of
from sheepdog_core.geometry import rotated
from sheepdog_core.herd import GOAL
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.kernels.calls import Call
from sheepdog_core.randomness import normal, purpose, uniform
from sheepdog_core.scenario import Scenario

_MISS, _NOISE = purpose('missed detection'), purpose('detection noise')


class Detector:
    """Its errors are independent from step to step, and from body to body."""

    def __init__(self, scenario: Scenario, *, is_told_goal: bool) -> None:
        senses = scenario.perception
        in_degrees = senses.bearing_noise
        detector = as_record(
            half_view=math.radians(senses.field_of_view) / 2.0,
            miss_rate=senses.miss_rate,
            range_noise=senses.noise,
            bearing_noise=senses.noise if in_degrees is None else math.radians(in_degrees),
            goal_always_seen=senses.goal_always_seen and is_told_goal,
        )
        self._detector = array_of(detector)

    @classmethod
    def of(cls, scenario: Scenario, *, is_told_goal: bool) -> 'Detector | None':
        """Return None if it would change nothing. `goal_always_seen` needs `is_told_goal`."""
        senses = scenario.perception
        if senses.miss_rate or senses.noise or senses.bearing_noise or senses.field_of_view < 360.0:
            return cls(scenario, is_told_goal=is_told_goal)
        return None

    def detect(self, in_sight: Percepts) -> Percepts:
        """Return what the dogs detect, in the arrays of what they have in sight."""
        self.stage(in_sight)()
        return trimmed(in_sight)

    def stage(self, in_sight: Percepts) -> Call:
        return Call(_detect, in_sight, self._detector)


@lean_kernel
def _detect(percepts: Percepts, detectors: Records) -> None:
    agents, offsets, seen, _ = percepts
    detector, total, first = detectors[0], 0, 0
    for index in range(len(agents)):
        for place in range(first, offsets[index + 1]):
            is_told = seen[place].kind == GOAL and detector.goal_always_seen
            identity = _identity(seen[place], place - first)
            if is_told or _is_noticed(agents[index], seen[place], identity, detector):
                seen[total] = seen[place]
                _displace(agents[index], seen[total], identity, detector)
                total += 1
        first, offsets[index + 1] = offsets[index + 1], total


@lean_kernel
def _is_noticed(agent: Record, other: Record, identity: int, detector: Record) -> bool:
    if detector.half_view < math.pi and abs(math.atan2(other.y, other.x)) > detector.half_view:
        return False
    if detector.miss_rate == 0.0:
        return True
    chance = uniform(agent.seed, _MISS, agent.number, agent.step, identity)
    return bool(chance >= detector.miss_rate)


@lean_kernel
def _displace(agent: Record, other: Record, identity: int, detector: Record) -> None:
    if detector.range_noise == 0.0 and detector.bearing_noise == 0.0:
        return
    draw = 2 * identity
    error = detector.range_noise * normal(agent.seed, _NOISE, agent.number, agent.step, draw)
    turn = detector.bearing_noise * normal(agent.seed, _NOISE, agent.number, agent.step, draw + 1)
    stretch = abs(1.0 + error)  # a range is never negative
    other.x, other.y = rotated(stretch * other.x, stretch * other.y, math.cos(turn), math.sin(turn))


@lean_kernel
def _identity(other: Record, place: int) -> int:
    """Number a body so that its errors do not depend on who else is in sight."""
    return int(3 * (-1 - place if other.number == ANONYMOUS else other.number) + other.kind)
