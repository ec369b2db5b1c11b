"""What `sheepdog doctor` checks over the radio. Every finding that is wrong names its mend."""

import contextlib
import dataclasses
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from hw_bridge.bench import Bench
from hw_bridge.budget import Budget, plan_budget
from hw_bridge.coordinator import Coordinator
from hw_bridge.fleet import Fleet
from hw_bridge.protocol import DARK_SLOT, Sighting
from hw_bridge.radio_settings import SettingsCheck
from hw_bridge.robot import Robot
from hw_bridge.roster import BAUDS, GOAL, Roster
from sheepdog_core.scenario import Scenario

LISTEN_SECONDS = 6.0
ANSWER_SECONDS = 1.0
POOR_DELIVERY = 0.7
# We cannot see the programs of other users, such as root.
_SHARED = 'see with sudo fuser whether another program reads the port'


class Finding(NamedTuple):
    """One line of the doctor's answer."""

    level: Literal['ok', 'warning', 'fault']
    subject: str
    text: str


def check_radios(roster: Roster, scenario: Scenario, bench: Bench) -> Iterator[Finding]:
    """Check the ports, the coordinators' settings and every 3pi. Nothing moves."""
    budget = plan_budget(roster, scenario.units.step, flashing=True)
    with contextlib.closing(Fleet(roster, budget, bench.open_port)) as fleet:
        for coordinator in fleet.coordinators:
            yield from _check_coordinator(fleet, coordinator, bench)
        reachable = [name for name, link in fleet.links.items() if not link.coordinator.problem]
        if reachable:
            yield from _check_robots(fleet, reachable, roster, scenario, bench)


def describe_budget(budget: Budget) -> str:
    loads = [f'{load.air:.0%} of the air, {load.serial:.0%} of the line' for load in budget.loads]
    flashing = any(budget.slots.values())
    rate = [f'each lamp is sensed at {1 / budget.schedule.cycle:.1f} Hz'] * flashing
    return '; '.join([*rate, *loads]) or 'no radio is needed'


def _ask(fleet: Fleet, coordinator: Coordinator, bench: Bench) -> SettingsCheck:
    settings = fleet.settings[coordinator]
    fleet.receive(start := bench.tick())
    while not settings.complete and (now := bench.tick()) < start + ANSWER_SECONDS:
        fleet.receive(now)
    return settings


def _check_coordinator(fleet: Fleet, coordinator: Coordinator, bench: Bench) -> Iterator[Finding]:
    settings, path = _ask(fleet, coordinator, bench), coordinator.path
    if coordinator.problem:
        yield Finding('fault', 'port', coordinator.problem)
        return
    if settings.values and not settings.complete:
        yield Finding(
            'fault', path, f'some of its answers are lost: check the cable, and {_SHARED}'
        )
        return
    if not settings.complete:
        yield Finding('fault', path, _why_silent(fleet, coordinator, bench))
        return
    wrong = settings.faults()
    yield from (Finding('fault', path, text) for text in wrong)
    if settings.values.get(b'ID') == 0:
        yield Finding('warning', path, 'ID is 0, so robots may join any network: give all one ID')
    if not wrong:
        yield Finding('ok', path, f'a coordinator in API mode 2, at {coordinator.baud} baud')


def _why_silent(fleet: Fleet, coordinator: Coordinator, bench: Bench) -> str:
    configured = coordinator.baud
    try:
        for coordinator.baud in (baud for baud in BAUDS if baud != configured):
            coordinator.close()
            if _ask(fleet, coordinator, bench).values:
                return f'it is at {coordinator.baud} baud: set BD to {3 + BAUDS.index(configured)}'
    finally:
        coordinator.baud = configured
        coordinator.close()
    fix = f'set AP to 2 and BD to 7 in XCTU, or {_SHARED}'
    return f'it does not answer in API mode, at any speed: {fix}'


def _check_robots(
    fleet: Fleet, names: list[str], roster: Roster, scenario: Scenario, bench: Bench
) -> Iterator[Finding]:
    untracked = dataclasses.replace(roster, motion_capture=None)
    robots = {name: Robot(name, untracked, scenario, link) for name, link in fleet.links.items()}
    sightings: dict[str, list[Sighting]] = {name: [] for name in robots}
    start = bench.tick()
    while (now := bench.tick()) < start + LISTEN_SECONDS:
        for name, report in fleet.receive(now):
            robots[name].note_battery(report.battery, now)
            sightings[name] += report.sightings
        fleet.transmit(now)

    def brightness(slot: int, name: str) -> float:
        peaks = [max(seen.counts) for seen in sightings[name] if seen.slot == slot]
        return float(np.median(peaks)) if peaks else 0.0

    for name in names:
        if problem := robots[name].hardware_problem(now):
            yield Finding('fault', name, problem)
        else:
            yield from _check_robot(robots[name], fleet, roster, scenario, brightness)
    for address, path in fleet.strangers.items():
        text = f'is heard on {path}, where the roster does not have it: add it, or switch it off'
        yield Finding('warning', f'{address:016X}', text)


def _check_robot(
    robot: Robot,
    fleet: Fleet,
    roster: Roster,
    scenario: Scenario,
    brightness: Callable[[int, str], float],
) -> Iterator[Finding]:
    name, link, light = robot.name, fleet.links[robot.name], scenario.perception.light
    is_agent = name != GOAL
    if is_agent and not link.imu_ready:
        yield Finding('fault', name, robot.heading_problem())
        return
    battery = f', battery {link.report.battery:.2f} V' if is_agent and link.report else ''
    yield Finding('ok', name, f'{link.delivery:.0%} of commands arrive{battery}')
    seen = any(brightness(link.own_slot, other) >= light.threshold for other in fleet.links)
    dazzled = brightness(DARK_SLOT, name) > light.saturation * light.counts_per_volt / 2
    warnings = {
        'its link is poor: move the radio nearer, or change channel (SC)': (
            is_agent and link.delivery < POOR_DELIVERY
        ),
        'nobody sees its lamp: move it nearer the others, or check its LEDs': not seen,
        "the room takes over half of its sensors' range: dim the lights": is_agent and dazzled,
        'it is not calibrated: run sheepdog calibrate': (
            is_agent and roster.robots[name].calibration is None
        ),
    }
    yield from (Finding('warning', name, text) for text, holds in warnings.items() if holds)
