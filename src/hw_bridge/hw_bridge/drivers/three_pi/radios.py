"""The radios of all the 3pis, as one connection."""

from collections.abc import Callable

from hw_bridge.drivers.driver import Connection
from hw_bridge.drivers.three_pi import xbee
from hw_bridge.drivers.three_pi.budget import Budget, checked_budget
from hw_bridge.drivers.three_pi.coordinator import Coordinator, OpenPort, open_serial
from hw_bridge.drivers.three_pi.driver import ThreePiDriver
from hw_bridge.drivers.three_pi.light_estimator import LightEstimator
from hw_bridge.drivers.three_pi.link import Link
from hw_bridge.drivers.three_pi.protocol import RobotReport
from hw_bridge.roster import Roster
from sheepdog_core.scenario import Scenario

_MOST_STRANGERS = 20


def connect(
    roster: Roster, scenario: Scenario, _: object = None, open_port: OpenPort = open_serial
) -> 'Radios':
    radios = Radios(roster, scenario, checked_budget(roster, scenario), open_port)
    if roster.senses_by_light(scenario):
        radios.estimator = LightEstimator(roster, scenario, radios.budget)
        radios.listeners.append(radios.estimator.note_report)
        radios.locate = None if roster.tracking else radios.estimator.estimate
    return radios


class Radios(Connection):
    """Routes frames between the coordinators and the robots on the roster."""

    drivers: dict[str, ThreePiDriver]

    def __init__(
        self, roster: Roster, scenario: Scenario, budget: Budget, open_port: OpenPort
    ) -> None:
        super().__init__({})
        self.budget = budget
        self.coordinators = [Coordinator(r.port, r.baud, open_port) for r in roster.radios]
        self.links: dict[str, Link] = {}
        for name, slot in budget.slots.items():
            entry, cadence = roster.robots[name], budget.cadences[name]
            coordinator = self.coordinators[entry.radio]
            link = Link(entry.radio_address, coordinator, slot, budget.schedule, cadence)
            self.links[name] = link
            self.drivers[name] = ThreePiDriver(name, roster, scenario, link, self.drivers)
        #: Each is called with a robot's name, its new report, and our time when that was sent.
        self.listeners: list[Callable[[str, RobotReport, float], None]] = []
        self._strangers: dict[int, str] = {}  # the port of each address that is not on the roster
        self._names = {(link.coordinator, link.address): n for n, link in self.links.items()}

    def read(self, now: float) -> None:
        for coordinator in self.coordinators:
            links = [link for link in self.links.values() if link.coordinator is coordinator]
            for frame in coordinator.read(now):
                if isinstance(frame, xbee.Receive):
                    self._deliver(coordinator, frame, now)
                elif isinstance(frame, xbee.TransmitStatus):
                    for link in links:
                        link.note_status(frame)
                elif isinstance(frame, xbee.ModemStatus):
                    for link in links:
                        link.forget_frames()

    def transmit(self, now: float) -> None:
        """Send the commands that are due, the most overdue first, as far as there is room."""
        for link in sorted(self.links.values(), key=lambda link: link.due):
            link.send_if_due(now)

    def problem(self) -> str:
        return next((radio.problem for radio in self.coordinators if radio.problem), '')

    def warnings(self) -> list[tuple[str, str]]:
        stranger = 'is heard by radio, but is not on the roster: add it, or switch it off'
        warnings = [(f'{a:016X}', f'{stranger} ({port})') for a, port in self._strangers.items()]
        for radio in self.coordinators:
            warnings += [(radio.path, text) for text in radio.settings.warnings()]
        return warnings

    def close(self) -> None:
        for coordinator in self.coordinators:
            coordinator.close()

    def _deliver(self, coordinator: Coordinator, frame: xbee.Receive, now: float) -> None:
        name = self._names.get((coordinator, frame.address))
        if name is None and len(self._strangers) < _MOST_STRANGERS:
            self._strangers[frame.address] = coordinator.path
        if name is None or frame.options & xbee.RECEIVED_BROADCAST:
            return
        if report := self.links[name].receive(frame, now):
            self.drivers[name].note_report(report, now)
            for listener in self.listeners:
                listener(name, report, self.links[name].clock.our_time(report.clock))
