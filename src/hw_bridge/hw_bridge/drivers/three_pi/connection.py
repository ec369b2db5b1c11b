"""The radios of all the 3pis, as one connection for the bridge."""

from collections.abc import Callable

from hw_bridge.drivers.three_pi.budget import Budget
from hw_bridge.drivers.three_pi.coordinator import OpenPort, open_serial
from hw_bridge.drivers.three_pi.driver import ThreePiDriver
from hw_bridge.drivers.three_pi.fleet import NOT_ON_ROSTER, Fleet
from hw_bridge.drivers.three_pi.protocol import Report
from hw_bridge.roster import Roster
from sheepdog_core.scenario import Scenario


class ThreePiConnection(Fleet):
    def __init__(
        self, roster: Roster, scenario: Scenario, budget: Budget, open_port: OpenPort = open_serial
    ) -> None:
        super().__init__(roster, budget, open_port)
        #: Each is called with a robot's name, its new report, and our time when that was sent.
        self.listeners: list[Callable[[str, Report, float], None]] = []
        self.drivers: dict[str, ThreePiDriver] = {}
        for name in self.links:
            self.drivers[name] = ThreePiDriver(name, roster, self, self.drivers)
            self.drivers[name].configure(scenario)

    def read(self, now: float) -> None:
        for name, report in self.receive(now):
            self.drivers[name].note_report(report, now)
            for listener in self.listeners:
                listener(name, report, self.links[name].clock.our_time(report.clock))

    def problem(self) -> str:
        return next((radio.problem for radio in self.coordinators if radio.problem), '')

    def warnings(self) -> list[tuple[str, str]]:
        warnings = [(f'{address:016X}', NOT_ON_ROSTER) for address in self.unknown_addresses]
        return warnings + [('radio', check.warning()) for check in self.settings.values()]
