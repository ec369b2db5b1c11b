"""Find the sheep in a bag of scans and odometry, for `sheepdog track`."""

import contextlib
import dataclasses
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from hw_bridge.motion import Pose
from hw_bridge.roster import Roster
from hw_bridge.safety.fence import limits_in
from hw_bridge.tracking.lidar.readings import (
    Odometry,
    Reader,
    Scan,
    UnusableError,
    poses_at,
    trail_of,
)
from occlusion_sim.sensors.association import Association
from sheepdog_core.agents.percepts import ANONYMOUS, NEIGHBOUR, empty_percepts
from sheepdog_core.arena.arena_map import floor_for_sheep
from sheepdog_core.arrays import Complexes, Floats
from sheepdog_core.errors import InputError
from sheepdog_core.herd import SHEEP
from sheepdog_core.loading import load_scenario
from sheepdog_core.scans import EVIDENCE_SHAPE, SCORE, find_candidates, weigh
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.schema import SENSOR
from sheepdog_core.wording import listed, say
from sheepdog_lab.io.bags.reader import Bag
from sheepdog_lab.io.bags.states import StateReader

_SCAN, _ODOMETRY = 'sensor_msgs/msg/LaserScan', 'nav_msgs/msg/Odometry'
_TRANSFORMS = 'tf2_msgs/msg/TFMessage'
_MOST_SHEEP = 99
_LONGEST_GAP = 1.0  # seconds from a scan to the nearest odometry
_SAME_BODY = 0.3  # metres from one scan to the next

_Received = list[tuple[float, Any]]  # messages, each with the time at which it was recorded


class Sighting(NamedTuple):
    time: float  # since the first scan
    robot: Pose
    sheep: dict[int, complex]  # by number


def sightings(roster: Roster, name: str, bag: Bag, scenario: Scenario | None) -> Iterator[Sighting]:
    """Yield what one robot found in each of its scans. The bag of a launch has its own scenario."""
    if bag.has_states():
        states = StateReader(bag, scenario)
        _, recorded = next(states.states())
        roster, scenario = _as_launched(roster, name, bag, states.backend), scenario or recorded
    assert roster.lidar
    reader, radius = Reader(roster, name), roster.lidar.target_radius
    trail, messages = _read_bag(bag, reader, roster, name)
    start, scans = _usable_scans(bag, reader, roster, name, trail, messages)
    places, headings = poses_at(np.array([scan.time for scan, _ in scans]), trail)
    floor = _floor(roster, scenario)
    if floor and not shapely.contains_xy(floor, places.real, places.imag).any():
        say(f'{name} is never inside the fence, so it and the map are left out; check its origin')
        floor = None
    # A stamp may be the time of all the beams, of the first or of the last. The bag does not say,
    # so take the one by which the bodies move most smoothly.
    timings = (_bodies(scans, trail, radius, *each) for each in ((0, 0), (0, 1), (-1, 1)))
    period = float(np.median(np.diff([scan.time for scan, _ in scans]))) if len(scans) > 1 else 0.0
    follow = Follower(min(max(period, 0.01), 1.0), radius)
    for (scan, _), place, heading, bodies in zip(
        scans, places, headings, min(timings, key=_jitter), strict=True
    ):
        inside = bodies[shapely.contains_xy(floor, bodies.real, bodies.imag)] if floor else bodies
        robot = Pose(complex(place), math.remainder(heading, math.tau))
        yield Sighting(scan.time - start, robot, follow(inside))


def _as_launched(roster: Roster, name: str, bag: Bag, backend: str) -> Roster:
    """Give a robot the topics that it has in a launch without hardware."""
    if backend not in ('sim', 'emulated'):
        return roster
    prefix = f'{bag.names.namespace}{"/emulator" if backend == "emulated" else ""}/{name}'
    entry = dataclasses.replace(roster.robots[name], scan=f'{prefix}/scan', odom=f'{prefix}/odom')
    if backend == 'sim':  # its map has the scenario's frame, and its lidar is at its centre
        entry = dataclasses.replace(entry, origin=None, scan_origin=(0.0, 0.0, 0.0))
    say(f'{bag.path}: was recorded with backend:={backend}, so {entry.scan} is read')
    return dataclasses.replace(roster, robots={name: entry})


def _floor(roster: Roster, scenario: Scenario | None) -> BaseGeometry | None:
    """Return where a body can be a sheep, if anything limits that."""
    assert roster.lidar
    limits = limits_in(roster, scenario)
    inside = shapely.intersection_all(limits) if limits else None
    if scenario is None:
        return inside.buffer(roster.lidar.target_radius) if inside else None
    return floor_for_sheep(inside, scenario)


class Follower:
    """Numbers the bodies of scan after scan, by the sensor `association`."""

    def __init__(self, period: float, radius: float) -> None:
        keys = {'error': 0.03 + radius / 5, 'speed': 0.3 * period, 'acceleration': period**2}
        changes = {f'perception.association.{key}': value for key, value in keys.items()}
        changes |= {'units.length': 1, 'units.step': period, 'sheep.count': _MOST_SHEEP}
        changes |= {'perception.association.confirm': 1}  # the detector has weighed the evidence
        scenario = load_scenario('paper', {'perception.sensor': 'association', **changes})
        self._sensor = Association()
        self._rules = self._sensor.prepare(scenario.parameters[SENSOR], scenario)
        self._memory, self._percepts = np.zeros(1, self._sensor.Memory), empty_percepts(1)

    def __call__(self, bodies: Complexes) -> dict[int, complex]:
        seen = np.zeros(len(bodies), NEIGHBOUR)
        seen['kind'], seen['number'] = SHEEP, ANONYMOUS
        seen['x'], seen['y'] = bodies.real, bodies.imag
        percepts = self._percepts._replace(offsets=np.array([0, len(seen)]), neighbours=seen)
        sheep = self._sensor.sense(percepts, self._memory, self._rules).neighbours
        return {number: complex(x, y) for _, number, x, y, _, _ in sheep.tolist()}


def _read_bag(bag: Bag, reader: Reader, roster: Roster, name: str) -> tuple[Floats, _Received]:
    """Return the robot's poses, and its scans, which only the bag's transforms can place."""
    entry, odometry_topic = roster.robots[name], roster.odometry_topic(name)
    moving = entry.transform_topics
    wanted = {each: _TRANSFORMS for topic in moving for each in (topic, f'{topic}_static')}
    wanted |= {str(entry.scan): _SCAN, str(odometry_topic): _ODOMETRY}
    types: dict[str, str] = {}
    readings: list[Odometry] = []
    receipts: list[float] = []
    scans: _Received = []
    for topic, receipt, data in bag.with_progress(bag.stored()):
        types[topic.name] = topic.type
        if wanted.get(topic.name) != topic.type or not (message := bag.decoded(topic, data)):
            continue
        if topic.type == _SCAN:
            scans.append((receipt / 1e9, message))
        elif topic.name in moving:
            reader.transforms.note(message, math.inf)
        elif topic.type == _TRANSFORMS:
            reader.transforms.read_static(message)
        else:
            had_map = reader.has_map
            with _leaving_out(bag, topic.name):
                new = reader.odometry(message, -math.inf)
                if reader.has_map and not had_map:  # The first correction serves for the past too.
                    readings = [each._replace(frame=new.frame) for each in readings]
                readings.append(new)
                receipts.append(receipt / 1e9)
    for key, topic_name, kind in (('scan', entry.scan, _SCAN), ('odom', odometry_topic, _ODOMETRY)):
        if types.get(str(topic_name)) != kind:
            others = sorted(each for each in types if types[each] == kind)
            fix = f'set robots.{name}.{key} to {listed(others)}' if others else 'record that too'
            raise InputError(f'{bag.path}: has no {kind.rpartition("/")[2]} on {topic_name}; {fix}')
    if not readings:
        raise InputError(f'{bag.path}: no message on {odometry_topic} holds a pose')
    # A stamp of 0 was never set, unless the clock is a simulator's, which starts there.
    if not any(0 < each.time <= _LONGEST_GAP for each in readings):
        pairs = zip(readings, receipts, strict=True)
        readings = [each._replace(time=each.time or receipt) for each, receipt in pairs]
    poses = {time: frame.then(pose) for time, pose, frame, _ in readings}
    return trail_of(sorted(poses.items())), scans


def _usable_scans(
    bag: Bag, reader: Reader, roster: Roster, name: str, trail: Floats, messages: _Received
) -> tuple[float, list[tuple[Scan, Floats]]]:
    """Return the first stamp, and each usable scan with its candidates in the lidar's frame."""
    assert roster.lidar
    scans, start, lidar = [], math.inf, roster.lidar
    for receipt, message in messages:
        with _leaving_out(bag, str(roster.robots[name].scan)):
            scan = reader.scan(message)
            if scan.time == 0 and trail[0, 0] > _LONGEST_GAP:
                scan = scan._replace(time=receipt)
            start, after = min(start, scan.time), np.searchsorted(trail[0], scan.time)
            if np.abs(trail[0, max(after - 1, 0) : after + 1] - scan.time).min() > _LONGEST_GAP:
                raise UnusableError('no odometry has a stamp near theirs')
            scans.append((scan, find_candidates(*scan.beams, lidar.target_radius, lidar.noise)))
    if not scans:
        raise InputError(f'{bag.path}: {"; ".join(bag.left_out)}')
    return start, sorted(scans, key=lambda pair: pair[0].time)


@contextlib.contextmanager
def _leaving_out(bag: Bag, topic: str) -> Iterator[None]:
    try:
        yield
    except UnusableError as error:
        bag.left_out[f'messages on {topic} cannot be used ({error})'] += 1


def _bodies(
    scans: list[tuple[Scan, Floats]], trail: Floats, radius: float, begins: int, lasts: int
) -> list[Complexes]:
    """Place the bodies, if each scan `begins` and `lasts` so many of its durations."""
    evidence, bodies = np.zeros(EVIDENCE_SHAPE), []
    for scan, candidates in scans:
        timed = scan._replace(
            time=scan.time + begins * scan.duration, interval=lasts * scan.interval
        )
        places = timed.place(found := candidates.copy(), trail)
        weigh(found, evidence, radius)
        bodies.append(places[found[:, SCORE] > 0])
    return bodies


def _jitter(bodies: list[Complexes]) -> float:
    """Return how far bodies stray, on average, from halfway between the scans before and after."""
    strays = [
        abs(before[abs(before - at).argmin()] + after[abs(after - at).argmin()] - 2 * at)
        for before, now, after in zip(bodies, bodies[1:], bodies[2:], strict=False)
        for at in (now if len(before) and len(after) else ())
    ]
    return float(np.minimum(strays or [0.0], _SAME_BODY).mean())
