"""All the coordinators and all the links: the radio side of the bridge, with no policy."""

from hw_bridge.drivers.three_pi import xbee
from hw_bridge.drivers.three_pi.budget import Budget
from hw_bridge.drivers.three_pi.coordinator import Coordinator, OpenPort, open_serial
from hw_bridge.drivers.three_pi.link import Link
from hw_bridge.drivers.three_pi.protocol import Report
from hw_bridge.drivers.three_pi.radio_settings import SettingsCheck
from hw_bridge.roster import Roster

MAX_UNKNOWN_ADDRESSES = 20
NOT_ON_ROSTER = 'is heard by radio, but is not on the roster: add it, or switch it off'


class Fleet:
    """Routes frames between the ports and the robots on the roster."""

    def __init__(self, roster: Roster, budget: Budget, open_port: OpenPort = open_serial) -> None:
        self.budget = budget
        self.coordinators = [Coordinator(r.port, r.baud, open_port) for r in roster.radios]
        self.settings = {radio: SettingsCheck(radio) for radio in self.coordinators}
        self.links = {
            name: Link(
                roster.robots[name].radio_address,
                self.coordinators[roster.robots[name].radio],
                slot,
                budget.schedule,
                budget.cadences[name],
            )
            for name, slot in budget.slots.items()
        }
        #: The port on which each address was heard that does not belong there.
        self.unknown_addresses: dict[int, str] = {}
        #: The coordinators' latest answers to AT commands.
        self.answers: dict[tuple[Coordinator, bytes], bytes] = {}
        self._names = {(link.coordinator, link.address): n for n, link in self.links.items()}

    def receive(self, now: float) -> list[tuple[str, Report]]:
        """Read the ports, and return the new reports with their robots' names."""
        reports = []
        for coordinator in self.coordinators:
            links = [link for link in self.links.values() if link.coordinator is coordinator]
            settings, restarted = self.settings[coordinator], bool(coordinator.problem)
            for frame in coordinator.read(now):
                if isinstance(frame, xbee.Receive):
                    reports += self._deliver(coordinator, frame, now)
                elif isinstance(frame, xbee.TransmitStatus):
                    for link in links:
                        link.note_status(frame)
                elif isinstance(frame, xbee.AtResponse):
                    settings.note_answer(frame)
                    if frame.status == 0:
                        self.answers[coordinator, frame.name] = frame.value
                elif isinstance(frame, xbee.ModemStatus):
                    restarted = True
            if restarted:
                settings.restart()
                for link in links:
                    link.forget_frames()
            settings.ask_if_due(now)
        return reports

    def settings_problem(self) -> str:
        """Name the first radio that is set wrongly or has not answered `receive`'s questions."""
        return next(filter(None, (check.problem() for check in self.settings.values())), '')

    def transmit(self, now: float) -> None:
        """Send the commands that are due, the most overdue first, as far as there is room."""
        for link in sorted(self.links.values(), key=lambda link: link.due):
            link.send_if_due(now)

    def stop_all(self, now: float) -> None:
        for link in self.links.values():
            link.stop(now)

    def close(self) -> None:
        for coordinator in self.coordinators:
            coordinator.close()

    def _deliver(
        self, coordinator: Coordinator, frame: xbee.Receive, now: float
    ) -> list[tuple[str, Report]]:
        name = self._names.get((coordinator, frame.address))
        if name is None and len(self.unknown_addresses) < MAX_UNKNOWN_ADDRESSES:
            self.unknown_addresses[frame.address] = coordinator.path
        if name is None or frame.options & xbee.RECEIVED_BROADCAST:
            return []
        report = self.links[name].receive(frame, now)
        return [] if report is None else [(name, report)]
