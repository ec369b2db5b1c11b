"""One step of `collie`: update the beliefs, choose a sheep or a place to look at, and go there."""

import math

import numpy as np

from dog_agent.beliefs.goal import (
    GOAL_BELIEF,
    goal_circle,
    heed_call,
    note_sighting,
    place_after,
    predict,
)
from dog_agent.beliefs.roadmap import route, shortest_way
from dog_agent.beliefs.senses import UNKNOWN, error_of, is_repeat
from dog_agent.beliefs.team import TEAM
from dog_agent.collie.bearings import BASELINE, triangulate
from dog_agent.collie.choice import choose_sheep
from dog_agent.collie.coasting import COASTING, learn_coasting
from dog_agent.collie.flight import FLIGHT, learn_flight
from dog_agent.collie.latency import PREDICTOR, note_command, predict_pose
from dog_agent.collie.moving import heading_for, round_blockage
from dog_agent.collie.parameters import CollieParameters, Knowledge, for_goal, knowledge_of
from dog_agent.collie.radio import PEER_COLUMNS, listen, speak
from dog_agent.collie.search import (
    SEARCH,
    choose_cell,
    give_up,
    lay_grid,
    note_view,
    place_of,
    widen,
)
from dog_agent.collie.split import divide_herd
from dog_agent.collie.stations import driving_station, resting_station
from dog_agent.collie.tracks import HERD, follow_herd
from dog_agent.collie.ways import WAYS, aim_at, plan_defence, plan_ways
from sheepdog_core.agents.behaviour import CompiledBehaviour
from sheepdog_core.agents.explanation import Explanation
from sheepdog_core.agents.percepts import (
    RADIO_WORDS,
    Percepts,
    goal_in,
    radio_of,
    second_goal_in,
    seen_by,
    sees_goal,
    sees_second_goal,
    to_body,
    to_odometry,
)
from sheepdog_core.arrays import Floats, Record, Records, record_type
from sheepdog_core.geometry import length, rotated, unit
from sheepdog_core.kernels import kernel, lean_kernel
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.species_schema import MAX_DOGS
from sheepdog_core.settings import Point

_HELD_OFF = 0.4  # a detour at an angle with a lower cosine than this gains almost no ground
_SCAN_EVERY, _SCAN_FOR = 80, 16  # steps: a driving dog turns a narrow camera right round


@kernel
def _follow_goal(dog: Record, own: Record, seen: Records, rules: Record) -> None:
    predict(dog.goal, length(own.vx, own.vy) * rules.period, rules)
    if not sees_goal(seen):
        return
    sighting = goal_in(seen)
    x, y = rotated(sighting.x, sighting.y, math.cos(own.heading), math.sin(own.heading))
    if not rules.has_range:
        triangulate(dog.goal, dog.baseline, own, math.atan2(y, x), rules)
    elif not is_repeat(dog, x, y, rules):
        noise = max(rules.range_noise, rules.bearing_noise) * length(x, y)
        note_sighting(dog.goal, own, seen, error_of(sighting, rules) + noise, rules)


@kernel
def _plan(dog: Record, own: Record, seen: Records, known: Knowledge) -> bool:
    """Give each sheep its way. Tell whether the dog knows of all the goals that this needs."""
    rules = for_goal(known, own.stage, 0).rules[0]
    if sees_second_goal(seen):
        second = second_goal_in(seen)
        x, y = to_odometry(own, second.x, second.y)
        aim_at(dog.ways[1], x, y, known)
    if dog.goal.known:
        x, y = place_after(dog.goal, 0.0)
        aim_at(dog.ways[0], x, y, known)
    if not dog.goal.known or (rules.second_share and not dog.ways[1].planned):
        return False
    if rules.defends:
        plan_defence(dog, known)
        return True
    if rules.second_share:
        divide_herd(dog.herd, dog.ways, rules)
    for part in range(2 if rules.second_share else 1):
        plan_ways(dog, part, own.step, for_goal(known, own.stage, part))
    return True


@lean_kernel
def _choose_station(
    dog: Record, own: Record, peers: Floats, has_plan: bool, knowledge: Knowledge
) -> Point:
    """Drive a sheep if one needs it, or else search, or else wait near the goal."""
    rules, search, sides = knowledge.rules[0], dog.search, knowledge.roadmap.sides
    knows_sheep = False
    for track in dog.herd.tracks[: dog.herd.used]:
        knows_sheep |= track.status != UNKNOWN
    centre = (dog.ways[0].x, dog.ways[0].y) if dog.goal.known else (search.x, search.y)
    dog.target = choose_sheep(dog, own, peers, rules) if has_plan else -1
    if has_plan:
        widen(search, dog.herd, own, peers, centre)
    if dog.target >= 0:
        return driving_station(dog, own, sides, rules)
    if rules.defends and has_plan:
        search.aim = -1  # The sheep come to it.
    else:
        choose_cell(search, own, peers, centre, not (knows_sheep and has_plan), rules)
    if search.aim >= 0:
        return place_of(search, search.aim)
    return resting_station(dog, own, peers, centre, sides, rules)


@kernel
def _velocity(dog: Record, own: Record, peers: Floats, knowledge: Knowledge) -> Point:
    """Return the velocity towards the dog's station, in its body frame."""
    rules, roadmap = knowledge.rules[0], knowledge.roadmap
    left, x, y = shortest_way(roadmap, own.x, own.y, dog.station_x, dog.station_y)
    if left == math.inf and dog.target < 0 and dog.search.aim >= 0:
        give_up(dog.search)
    dog.straight_x, dog.straight_y = unit(*to_body(own, x, y))
    x, y = heading_for(dog, own, peers, (x, y), roadmap.sides, rules)
    x, y = dog.heading_x, dog.heading_y = round_blockage(dog, own, (x, y), roadmap.sides, rules)
    x, y = rotated(x, y, math.cos(own.heading), -math.sin(own.heading))
    dog.is_held_off = x * dog.straight_x + y * dog.straight_y < _HELD_OFF
    dog.speed = min(rules.speed, left / rules.lag, rules.max_axis_speed / max(abs(x), abs(y), 0.5))
    return dog.speed * x, dog.speed * y


@lean_kernel
def _gaze(dog: Record, own: Record, rules: Record) -> float:
    """Watch the sheep that it drives, and look right round at times, or when it has none."""
    if not rules.looks_about:
        return math.nan
    if dog.target < 0 or own.step % _SCAN_EVERY < _SCAN_FOR:
        return float(min(rules.half_view, 3.0))
    target = dog.herd.tracks[dog.target]
    x, y = to_body(own, target.x, target.y)
    return math.atan2(y, x)


@kernel
def _decide(percepts: Percepts, memory: Records, known: Knowledge) -> Floats:
    velocities = np.empty((len(memory), 2))
    for index in range(len(memory)):
        dog, own, seen = memory[index], percepts.agents[index], seen_by(percepts, index)
        radio = radio_of(percepts, index)
        peers = dog.peers[: len(radio)]
        knowledge = for_goal(known, own.stage, 0)
        rules = knowledge.rules[0]
        if heed_call(dog.goal, own, rules):
            dog.started = dog.baseline.known = False  # so that it searches afresh
        _follow_goal(dog, own, seen, rules)
        if not dog.started:
            dog.started, dog.target = True, -1
            x, y = place_after(dog.goal, 0.0) if dog.goal.known else (own.x, own.y)
            lay_grid(dog.search, x, y, rules)
        follow_herd(dog.herd, own, seen, knowledge.screens, rules)
        listen(dog, own, seen, radio, rules)
        before = to_odometry(own, -own.vx * rules.period, -own.vy * rules.period)
        learn_flight(dog, before, peers, knowledge.roadmap.sides, rules)
        learn_coasting(dog, before, peers, rules)
        note_view(dog, own, seen, peers, knowledge.screens, rules)
        has_plan = _plan(dog, own, seen, known)
        predict_pose(dog.predictor, own, rules)
        pose = dog.predictor.pose[0]
        dog.station_x, dog.station_y = _choose_station(dog, pose, peers, has_plan, knowledge)
        velocity = _velocity(dog, pose, peers, knowledge)
        velocities[index, 0], velocities[index, 1] = velocity
        note_command(dog.predictor, own, velocity, rules)
        dog.gaze = _gaze(dog, own, rules)
        speak(dog, own, sees_goal(seen), rules)
    return velocities


class Collie(CompiledBehaviour):
    """Learns how its sheep flee, searches for the rest, and drives the hindmost, in any arena."""

    Parameters = CollieParameters
    many_worlds = True
    rule = staticmethod(_decide)
    needs_identities = True
    needs_range = False
    Memory = record_type(
        goal=GOAL_BELIEF,
        baseline=BASELINE,
        herd=HERD,
        flight=FLIGHT,
        coasting=COASTING,
        ways=(WAYS, (2,)),  # to the goal, and to the second
        predictor=PREDICTOR,
        search=SEARCH,
        team=TEAM,
        peers=(float, (MAX_DOGS, PEER_COLUMNS)),
        read_x=float,  # the last reading of the goal, as an offset from the dog
        read_y=float,
        target=np.int64,  # the index of the track that it drives, or -1
        told=np.int64,  # the index of the track of which it last sent news
        station_x=float,  # where it is going
        station_y=float,
        push_x=float,  # the direction in which it will push its sheep from there
        push_y=float,
        spacing=float,  # the share of its distances that it keeps while a wall holds its sheep
        heading_x=float,  # the direction in which it last ran
        heading_y=float,
        straight_x=float,  # that in which it would have run, but for the sheep, in its body frame
        straight_y=float,
        speed=float,
        is_held_off=bool,  # whether its last detour gained almost no ground
        blocked=float,  # the time for which its wheels have not obeyed
        aside=float,  # the time for which it will still step aside
        side=float,  # 1 for the left, and -1 for the right
        gaze=float,
        radio=(float, RADIO_WORDS),
        started=bool,
    )

    def prepare(self, parameters: CollieParameters, scenario: Scenario) -> Knowledge:
        return knowledge_of(parameters, scenario)

    def explain(self, percepts: Percepts, memory: Records, parameters: Knowledge) -> Explanation:
        dog, own = memory[0], percepts.agents[0]
        here, station = (own.x, own.y), (dog.station_x, dog.station_y)
        points, lines = {'station': station}, {'way': route(parameters.roadmap, here, station)}
        activity = 'searching' if dog['search']['aim'] >= 0 else 'standing by'
        if dog.target >= 0:
            sheep = dog['herd']['tracks'][dog.target]
            place = points['sheep'] = sheep['x'], sheep['y']
            goal = dog['ways'][sheep['part']]['x'], dog['ways'][sheep['part']]['y']
            lines["sheep's way"] = route(parameters.roadmap, place, goal)
            is_behind = math.dist(here, station) < 0.5 * math.dist(place, station)
            activity = 'driving' if is_behind else 'flanking'
        circles = {'flight distance': (here, dog['flight']['reach'])} | goal_circle(dog['goal'])
        return Explanation(activity, points, lines, circles)

    def forces(
        self, percepts: Percepts, memory: Records, parameters: Knowledge
    ) -> dict[str, Floats]:
        """Divide each velocity into the way to the station, named by its purpose, and a detour."""
        straight = memory['speed'] * (memory['straight_x'] + 1j * memory['straight_y'])
        taken = memory['speed'] * (memory['heading_x'] + 1j * memory['heading_y'])
        drives = memory['target'] >= 0
        searches = ~drives & (memory['search']['aim'] >= 0)
        terms = {
            'drive': straight * drives,
            'search': straight * searches,
            'stand by': straight * ~(drives | searches),
            'keep clear': taken * np.exp(-1j * percepts.agents['heading']) - straight,
        }
        return {name: np.column_stack([term.real, term.imag]) for name, term in terms.items()}
