"""What the bridge tells the graph about its robots."""

import math
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float64, Header

from hw_bridge import topics
from hw_bridge.bridge import BridgeState, is_agents_fault
from hw_bridge.clock import Clock
from hw_bridge.drivers.driver import LOST_AFTER, DriverStatus
from hw_bridge.drivers.three_pi.driver import POOR_DELIVERY
from hw_bridge.drivers.three_pi.protocol import VERSION, RobotReport
from hw_bridge.drivers.three_pi.radios import Radios
from hw_bridge.ros.runs import GraphRuns
from hw_bridge.roster import GOAL, roster_data
from hw_bridge.safety.robot import Robot
from sheepdog_msgs.msg import FleetSnapshot, FleetStatus, LightReadings, RobotStatus
from sheepdog_ros.graph.names import namespace_of, relative
from sheepdog_ros.graph.topics import MAP_FRAME, body_frame
from sheepdog_ros.runtime.conversions import stamp_of
from sheepdog_ros.runtime.director import Director
from sheepdog_ros.runtime.qos import latched

STATUS_PERIOD = 0.2
DIAGNOSTICS_PERIOD = 1.0
FIT_AGAIN = {
    BridgeState.ARMED: 'it is fit again: run sheepdog robots arm',
    BridgeState.RETURNING: 'it is fit again: run sheepdog robots return once the others are back',
}
_REPORT_TOPICS = {
    topics.LIGHT: LightReadings,
    topics.HEADING: Float64,
    topics.BATTERY: BatteryState,
}


class Telemetry:
    def __init__(
        self, director: Director, runs: GraphRuns, clock: Clock, situation: Callable[[float], str]
    ) -> None:
        self._bridge, self._runs, self._clock, self._situation = runs.bridge, runs, clock, situation
        node = director.node
        self._namespace = namespace_of(node)
        self._radios = next((c for c in runs.bridge.connections if isinstance(c, Radios)), None)
        if self._radios:
            _ReportTopics(node, self._radios, clock)
        self._status = node.create_publisher(FleetStatus, relative(topics.STATUS), latched(1))
        self._snapshots = node.create_publisher(FleetSnapshot, relative(topics.SNAPSHOT), 1)
        self._diagnostics = node.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 10)
        director.provenance.add(roster=roster_data(runs.bridge.roster), firmware_protocol=VERSION)
        node.create_timer(STATUS_PERIOD, self.publish_status)
        node.create_timer(DIAGNOSTICS_PERIOD, self._publish_diagnostics)

    def publish_status(self) -> None:
        status = self._fleet_status()
        if self._snapshots.get_subscription_count():
            self._snapshots.publish(self._snapshot(status.header))
        self._status.publish(status)

    def _snapshot(self, header: Header) -> FleetSnapshot:
        bridge, now = self._bridge, self._clock.now()
        herd = self._runs.snapshot(now)
        herd.header = Header(stamp=header.stamp, frame_id=MAP_FRAME)
        robots = bridge.robots.values()
        connecting = [r.name for r in robots if r.driver and r.driver.status(now).connecting]
        return FleetSnapshot(
            header=header, herd=herd, connecting=connecting, jogging=bridge.jogging
        )

    def _fleet_status(self) -> FleetStatus:
        bridge, now = self._bridge, self._clock.now()
        return FleetStatus(
            header=Header(stamp=stamp_of(self._clock.stamp(now))),
            state=bridge.state.value,
            reason=self._situation(now),
            fence=bridge.gate.has_fence,
            robots=[
                self._robot_status(robot, robot.driver.status(now), now)
                for robot in bridge.robots.values()
                if robot.driver
            ],
        )

    def _robot_status(self, robot: Robot, status: DriverStatus, now: float) -> RobotStatus:
        bridge = self._bridge
        fault = bridge.problem(robot, now)
        if bridge.state in (BridgeState.ARMED, BridgeState.RETURNING):
            # A robot that is out is told by what is wrong now, which may not be what took it out.
            may_recover = robot.fault and not is_agents_fault(robot.fault)
            fault = (fault or FIT_AGAIN[bridge.state]) if may_recover else robot.fault
        # For a robot without a radio, the message's field tells whether it is tracked.
        seen = robot.monitor is not None and now - robot.monitor.heard_at < LOST_AFTER
        return RobotStatus(
            name=robot.name,
            linked=status.linked and (seen or robot.name in bridge.roster.by_radio),
            delivery=status.delivery,
            battery=status.battery,
            armed=bridge.may_move(robot),
            heading_zeroed=status.heading_zeroed,
            fault=fault,
            false_stops=robot.false_stops(now),
        )

    def _publish_diagnostics(self) -> None:
        fleet = self._fleet_status()
        level = DiagnosticStatus.OK if fleet.fence else DiagnosticStatus.WARN
        level = DiagnosticStatus.ERROR if fleet.state == FleetStatus.STOPPED else level
        statuses = [_diagnosis('safety', level, f'{fleet.state}: {fleet.reason}')]
        radios = self._radios
        loads = zip(radios.coordinators, radios.budget.loads, strict=True) if radios else ()
        for number, (radio, load) in enumerate(loads):
            level = DiagnosticStatus.ERROR if radio.problem else DiagnosticStatus.OK
            status = _diagnosis(f'radio {number}', level, radio.problem, planned_air_load=load.air)
            status.hardware_id = radio.path
            statuses.append(status)
        for robot in fleet.robots:
            level = DiagnosticStatus.WARN if robot.delivery < POOR_DELIVERY else DiagnosticStatus.OK
            level = DiagnosticStatus.ERROR if robot.fault else level
            values = {key: getattr(robot, key) for key in ('battery', 'delivery', 'false_stops')}
            status = _diagnosis(robot.name, level, robot.fault, **values)
            (status.hardware_id,) = self._bridge.roster.robots[robot.name].contacts.values()
            statuses.append(status)
        for status in statuses if self._namespace else ():  # all herds share the topic
            status.name = f'{self._namespace}/{status.name}'
        self._diagnostics.publish(DiagnosticArray(header=fleet.header, status=statuses))


class _ReportTopics:
    """Publishes each 3pi's reports, as they come."""

    def __init__(self, node: Node, radios: Radios, clock: Clock) -> None:
        self._namespace, self._clock = namespace_of(node), clock
        self._lamps = {slot: name for name, slot in radios.budget.slots.items() if slot}
        self._publishers = {
            name: [
                node.create_publisher(kind, f'{name}/{topic}', 10)
                for topic, kind in _REPORT_TOPICS.items()
            ]
            for name in radios.links.keys() - {GOAL}
        }
        radios.listeners.append(self._publish_report)

    def _publish_report(self, name: str, report: RobotReport, sent_at: float) -> None:
        if name == GOAL:
            return
        light, heading, battery = self._publishers[name]
        header = Header(
            stamp=stamp_of(self._clock.stamp(sent_at)), frame_id=body_frame(name, self._namespace)
        )
        if light.get_subscription_count():
            readings = LightReadings(header=header)
            readings.lamps = [self._lamps.get(seen.slot, 'dark') for seen in report.sightings]
            readings.headings = [seen.heading for seen in report.sightings]
            readings.counts = [count for seen in report.sightings for count in seen.counts]
            light.publish(readings)
        if heading.get_subscription_count():
            heading.publish(Float64(data=report.heading))
        if battery.get_subscription_count():
            state = BatteryState(header=header, voltage=report.battery, present=report.battery > 0)
            state.temperature = state.current = state.charge = math.nan
            state.capacity = state.design_capacity = state.percentage = math.nan
            battery.publish(state)


def _diagnosis(part: str, level: bytes, message: str, **values: float) -> DiagnosticStatus:
    return DiagnosticStatus(
        name=f'hw_bridge: {part}',
        level=level,
        message=message or 'no fault',
        values=[KeyValue(key=key, value=f'{value:.4g}') for key, value in values.items()],
    )
