"""What the dogs tell each other: where each is, which sheep it drives, and what else it sees."""

import math

from dog_agent.beliefs.goal import deviation, observe, place_after
from dog_agent.beliefs.senses import IN_SIGHT, UNKNOWN
from dog_agent.beliefs.team import SILENT, STATUS, X, Y, align_frames, reported
from dog_agent.collie.bearings import cross
from dog_agent.collie.tracks import claim, locate, track_at, track_of
from sheepdog_core.agents.percepts import ANONYMOUS, to_odometry
from sheepdog_core.arrays import Floats, Record, Records
from sheepdog_core.geometry import length
from sheepdog_core.herd import DOG
from sheepdog_core.kernels import lean_kernel

# The further words of a message.
_SHEEP_X, _SHEEP_Y, _NEWS, _NEWS_X, _NEWS_Y = range(3, 8)
# The status is the number of the sheep that it drives plus this, or else one less than this.
# Its fraction is the band of the dog's flight distance, out of these.
_DRIVING, BANDS = 2, 64
# The news is of the sheep with this number plus 1, or of the goal, or 0.
_GOAL = -1
_GOAL_EVERY = 8  # steps
_SAME_SHEEP = 3.0  # a sheep that is told of is a known one within this many deviations

# The columns of `peers`: what a dog knows of the others. They are NaN for itself and the silent,
# but for the place of one that it sees.
PEER_X, PEER_Y, PEER_SHEEP, PEER_BAND, PEER_COLUMNS = range(5)


@lean_kernel
def listen(dog: Record, own: Record, seen: Records, radio: Floats, rules: Record) -> None:
    """Note where the other dogs are, and add what they saw to the dog's beliefs."""
    if rules.has_range:
        align_frames(dog.team, own, seen, radio, rules)
    for peer in range(len(radio)):
        message, row = radio[peer], dog.peers[peer]
        if peer == own.number or message[STATUS] == SILENT:
            row[PEER_X] = row[PEER_Y] = row[PEER_SHEEP] = row[PEER_BAND] = math.nan
            continue
        row[PEER_X], row[PEER_Y] = reported(dog.team, radio, peer, X)
        driven, band = message[STATUS] // 1.0 - _DRIVING, message[STATUS] % 1.0 * BANDS
        row[PEER_BAND] = band if band and rules.shares else math.nan
        row[PEER_SHEEP] = driven if rules.shares_numbers else -1.0
        if not rules.shares:
            continue
        if not rules.has_range:
            for word in range(_SHEEP_X, len(message)):
                _hear_bearing(dog.herd, row, message[word], rules)
            continue
        for number, word in ((driven, _SHEEP_X), (message[_NEWS] - 1.0, _NEWS_X)):
            x, y = reported(dog.team, radio, peer, word)
            error = rules.radius + rules.range_noise * length(x - row[PEER_X], y - row[PEER_Y])
            if number >= 0.0 and not math.isnan(x):
                ours = _hear_of_sheep(dog.herd, int(number), x, y, error, rules)
                if word == _SHEEP_X:
                    row[PEER_SHEEP] = ours
            elif word == _NEWS_X and message[_NEWS] == _GOAL and own.step >= dog.goal.stale_until:
                _hear_of_goal(dog.goal, x, y, error, rules)
    for other in seen:
        is_dog = rules.has_range and other.kind == DOG and other.number != ANONYMOUS
        if is_dog and radio[other.number, STATUS] == SILENT:  # It still alarms the sheep.
            row = dog.peers[other.number]
            row[PEER_X], row[PEER_Y] = to_odometry(own, other.x, other.y)


@lean_kernel
def _hear_of_sheep(
    herd: Record, number: int, x: float, y: float, error: float, rules: Record
) -> int:
    """Return our own number for it. Dogs that number the sheep for themselves go by its place."""
    if not rules.shares_numbers:
        number = track_at(herd, x, y, _SAME_SHEEP * error)
    has_track = claim(herd, number) if rules.shares_numbers else number >= 0
    if has_track and track_of(herd, number).status != IN_SIGHT:
        track_of(herd, number).variance = math.inf
        locate(track_of(herd, number), x, y, error)
    return number


@lean_kernel
def _hear_of_goal(goal: Record, x: float, y: float, error: float, rules: Record) -> None:
    if not goal.known or deviation(goal) > error:
        observe(goal, x, y, error, rules)


@lean_kernel
def _hear_bearing(herd: Record, peer: Floats, word: float, rules: Record) -> None:
    number = int(word) - 1
    track = track_of(herd, number)
    if number >= 0 and track.number == number and track.status != UNKNOWN:
        # The line of sight is a step old, so it moves on with the sheep.
        x, y = peer[PEER_X] + track.step_x, peer[PEER_Y] + track.step_y
        cross(track, x, y, math.tau * (word % 1.0), rules)


@lean_kernel
def speak(dog: Record, own: Record, sees_goal: bool, rules: Record) -> None:
    """Write the dog's message. Its news is of each sheep in sight in turn."""
    message, target = dog.radio, dog.herd.tracks[dog.target]
    message[STATUS] = _DRIVING + (max(target.number, 0) if dog.target >= 0 else -1)
    message[STATUS] += dog.flight.band / BANDS
    message[X], message[Y] = own.x, own.y
    if not rules.has_range:
        # Each further word is a sheep's number plus 1, and its bearing as a fraction of a turn.
        for word in range(_SHEEP_X, len(message)):
            track = dog.herd.tracks[_next_in_sight(dog)]
            turn = math.atan2(track.y - own.y, track.x - own.x) / math.tau % 1.0
            message[word] = track.number + 1.0 + turn if track.status == IN_SIGHT else 0.0
        return
    is_seen = dog.target >= 0 and target.status == IN_SIGHT
    message[_SHEEP_X], message[_SHEEP_Y] = (target.x, target.y) if is_seen else (math.nan, math.nan)
    if sees_goal and dog.goal.known and own.step % _GOAL_EVERY == 0:
        message[_NEWS], (message[_NEWS_X], message[_NEWS_Y]) = _GOAL, place_after(dog.goal, 0.0)
    else:
        track = dog.herd.tracks[_next_in_sight(dog)]
        message[_NEWS] = track.number + 1 if track.status == IN_SIGHT else 0
        message[_NEWS_X], message[_NEWS_Y] = track.x, track.y


@lean_kernel
def _next_in_sight(dog: Record) -> int:
    for _ in range(dog.herd.used):
        dog.told = (dog.told + 1) % dog.herd.used
        if dog.herd.tracks[dog.told].status == IN_SIGHT:
            break
    return int(dog.told)
