"""How near these sheep let a dog come, learned while it works.

At each step the dog notes how fast its nearest sheep leaves, in a table by distance. The flight
distance is the one that best divides the table into flight nearer in and calm farther out.
Distances that it has not tried count slightly as flight, so it starts wide and closes in.
"""

import math

import numpy as np

from dog_agent.beliefs.roadmap import is_open
from dog_agent.beliefs.senses import IN_SIGHT, SMOOTHING
from dog_agent.collie.radio import BANDS, PEER_BAND, PEER_X, PEER_Y
from sheepdog_core.arrays import Floats, Record, record_type
from sheepdog_core.geometry import clipped, length, unit
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.settings import Point

FLIGHT = record_type(
    reach=float,  # the flight distance
    band=np.int64,  # that of its own estimate
    pace=float,  # the way in a step from which a sheep counts as fleeing
    has_closed_in=bool,
    end=np.int64,  # it has not tried the bands from here on
    fled=(float, BANDS),  # the mean way in a step
    samples=(float, BANDS),
)

_RATIO = 1.2  # the first band is at the body's radius, and each next one is this much farther
_CERTAIN = 20.0  # the most evidence that a band holds; a step of standing still gives -1
_UNTRIED = 0.3  # the evidence of flight with which each band starts
_DARING = 0.03  # a calm sheep is this much evidence that the next two bands are calm too
_IMPATIENCE = 0.3  # the same for the farther bands, once it is sure of the calm
_SLOW_FLIGHT = 0.35  # slow sheep flee if they leave at this share of their own top speed
_SLOWEST = 0.01  # but not below this share of the dog's
_RESTLESS = 0.7  # the random step of a herd, as a share of the pace, that hides its flight
_SIZES, _WANDERINGS = 3.0, 5.0  # then it is guessed from the herd's size and random way


@lean_kernel
def learn_flight(dog: Record, before: Point, peers: Floats, sides: Floats, rules: Record) -> None:
    """Update the flight distance with the last step, at whose start the dog was at `before`."""
    flight, coasting = dog.flight, dog.coasting
    nearest, fled = _nearest_flight(dog, before, peers, sides, rules)
    if nearest < math.inf and (flight.end == 0 or not math.isnan(fled)):
        band = _band_of(nearest, rules)
        flight.has_closed_in |= nearest < 1.5 * rules.clearance
        if flight.end > 0:
            _note(flight, band, fled, 1.0, rules)
            if dog.target >= 0 and fled < flight.pace:
                _dare(flight, band, dog.is_held_off, rules)
        flight.end = max(flight.end, min(band + 2, BANDS))
    flight.pace = _pace_of(flight, rules)
    reach = rules.radius * _RATIO ** _best_divide(flight, peers)
    if min(coasting.restlessness, coasting.pace) > _RESTLESS * rules.flight_speed * rules.stride:
        wandering = coasting.restlessness * coasting.time / rules.period
        reach = min(_SIZES * dog.ways[0].width.spread, _WANDERINGS * wandering)
    flight.reach = max(min(reach, rules.max_reach), rules.clearance)
    if not math.isnan(rules.flight_distance):
        flight.reach = rules.flight_distance


@lean_kernel
def _nearest_flight(
    dog: Record, before: Point, peers: Floats, sides: Floats, rules: Record
) -> tuple[float, float]:
    """Return how far the nearest sheep was, and how far it left.

    The second is NaN if that sheep had a wall behind it, or another dog nearer.
    """
    nearest, choice = math.inf, -1
    for index, track in enumerate(dog.herd.tracks[: dog.herd.used]):
        distance = length(track.x - track.step_x - before[0], track.y - track.step_y - before[1])
        if track.status == IN_SIGHT and 0.0 < distance < nearest:
            nearest, choice = distance, index
    sheep = dog.herd.tracks[choice]
    x, y = sheep.x - sheep.step_x, sheep.y - sheep.step_y
    away_x, away_y = unit(x - before[0], y - before[1])
    is_clear = is_open(sides, x, y, x + rules.radius * away_x, y + rules.radius * away_y)
    for peer in range(len(peers)):
        if length(peers[peer, PEER_X] - x, peers[peer, PEER_Y] - y) < nearest:
            is_clear = False
    # A sheep with inertia shows its flight by speeding up. Its smoothed velocity lags by this.
    lag = rules.period * (1.0 - SMOOTHING) / SMOOTHING
    step = sheep.step_x * away_x + sheep.step_y * away_y
    gain = step - (sheep.vx * away_x + sheep.vy * away_y) * rules.period
    return nearest, step + 0.5 * gain * dog.coasting.time / lag if is_clear else math.nan


@lean_kernel
def _band_of(distance: float, rules: Record) -> int:
    return min(max(math.ceil(math.log(distance / rules.radius) / math.log(_RATIO)), 0), BANDS - 1)


@lean_kernel
def _note(flight: Record, band: int, fled: float, weight: float, rules: Record) -> None:
    flight.samples[band] = min(flight.samples[band] + weight, rules.most_samples)
    flight.fled[band] += (fled - flight.fled[band]) * weight / flight.samples[band]


@lean_kernel
def _evidence(flight: Record, band: int) -> float:
    return clipped(flight.samples[band] * (flight.fled[band] / flight.pace - 1.0), _CERTAIN)


@lean_kernel
def _dare(flight: Record, band: int, is_held_off: bool, rules: Record) -> None:
    """Let a sheep that was calm in one band count for others, or the dog could wait for ever."""
    end = band
    if is_held_off:  # Its berth may bar a gate from afar.
        end = min(end, _band_of(flight.reach / _RATIO**0.5, rules) + 1)
    first = max(end - 2, 0)
    if _evidence(flight, band) <= -_CERTAIN:  # Other sheep may have fled from farther.
        end = flight.end
    for other in range(first, end):
        if _evidence(flight, other) > -1.0:
            _note(flight, other, 0.0, _DARING if other < band else _IMPATIENCE, rules)


@lean_kernel
def _pace_of(flight: Record, rules: Record) -> float:
    """Only from close by can a dog tell slow sheep from those that it has hardly alarmed."""
    pace, top, doubt = rules.flight_speed * rules.stride, 0.0, 0.075 * rules.most_samples
    if not flight.has_closed_in:
        return float(pace)
    for band in range(flight.end):
        top = max(top, flight.fled[band] * flight.samples[band] / (flight.samples[band] + doubt))
    return float(min(max(_SLOW_FLIGHT * top, _SLOWEST * rules.stride), pace))


@lean_kernel
def _best_divide(flight: Record, peers: Floats) -> int:
    """Return the band within which the evidence of flight has the greatest sum.

    A dog that has hardly seen a flight takes a shorter distance from the others.
    """
    total, best, flight.band = 0.0, -math.inf, 0
    for band in range(flight.end):
        total += _evidence(flight, band) + _UNTRIED
        if total > best:
            best, flight.band = total, band
    choice = flight.band
    for peer in range(len(peers) if best - _UNTRIED * (choice + 1) < _CERTAIN else 0):
        if peers[peer, PEER_BAND] < choice:
            choice = int(peers[peer, PEER_BAND])
    return int(choice)
