"""What `sheepdog doctor` checks over the radio. Every finding that is wrong names its fix."""

import contextlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

from hw_bridge.drivers.three_pi.budget import Budget, plan_budget
from hw_bridge.drivers.three_pi.connection import ThreePiConnection
from hw_bridge.drivers.three_pi.coordinator import Coordinator
from hw_bridge.drivers.three_pi.fleet import NOT_ON_ROSTER, Fleet
from hw_bridge.drivers.three_pi.radio_settings import SettingsCheck
from hw_bridge.maintenance.bench import Bench
from hw_bridge.roster import BAUDS, GOAL, Roster
from sheepdog_core.scenario import Scenario

LISTEN_SECONDS = 6.0
ANSWER_SECONDS = 1.0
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
    with contextlib.closing(ThreePiConnection(roster, scenario, budget, bench.open_port)) as fleet:
        for coordinator in fleet.coordinators:
            yield from _check_coordinator(fleet, coordinator, bench)
        reachable = [name for name, link in fleet.links.items() if not link.coordinator.problem]
        if reachable:
            yield from _check_robots(fleet, reachable, bench)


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
    if warning := settings.warning():
        yield Finding('warning', path, warning)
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


def _check_robots(fleet: ThreePiConnection, names: list[str], bench: Bench) -> Iterator[Finding]:
    drivers, start = fleet.drivers, bench.tick()
    while (now := bench.tick()) < start + LISTEN_SECONDS:
        fleet.read(now)
        fleet.transmit(now)
    for name in names:
        driver, status = drivers[name], drivers[name].status(now)
        no_imu = '' if driver.link.imu_ready else driver.heading_problem()
        if problem := driver.problem(now) or no_imu:
            yield Finding('fault', name, problem)
            continue
        battery = '' if name == GOAL else f', battery {status.battery:.2f} V'
        yield Finding('ok', name, f'{status.delivery:.0%} of commands arrive{battery}')
        yield from (Finding('warning', name, text) for text in driver.warnings())
    for address, path in fleet.unknown_addresses.items():
        yield Finding('warning', f'{address:016X}', f'{NOT_ON_ROSTER} ({path})')
