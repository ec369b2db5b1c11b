"""The bridge: it takes the agents' cmd_vel to real robots, and gives the agents their percepts.

Beyond what a `Director` offers, it has /diagnostics, /herd/reset for the next run, and the topics
and services in `hw_bridge.topics`.
"""

import pkgutil
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from rclpy.node import Node
from std_srvs.srv import Trigger

from hw_bridge import topics
from hw_bridge.advice import tell
from hw_bridge.assignment import check_assignment
from hw_bridge.bridge import ALL_OUT, Bridge, BridgeState, RefusedError
from hw_bridge.clock import Clock
from hw_bridge.drivers.cmd_vel import refuse_bypass
from hw_bridge.drivers.driver import SHUTDOWN_SECONDS
from hw_bridge.herd_state import MakePhysics
from hw_bridge.motion import Velocity
from hw_bridge.ros.runs import GraphRuns
from hw_bridge.ros.station import GraphStation
from hw_bridge.ros.telemetry import Telemetry
from hw_bridge.roster import Roster, load_roster
from hw_bridge.roster.entry import KINDS
from hw_bridge.run import NODE_TIMEOUT, Phase
from hw_bridge.safety.fence import Fence
from hw_bridge.series import Series
from hw_bridge.stop_socket import StopListener
from hw_bridge.tracking.pose_topics import CameraPoses, MotionCapturePoses
from hw_bridge.tracking.source import PoseSource
from sheepdog_core.errors import InputError, RunError
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import RunStatus
from sheepdog_msgs.srv import Jog
from sheepdog_ros.graph.external import add_own_frames_option
from sheepdog_ros.graph.names import relative
from sheepdog_ros.runtime.director import Director, director_parser
from sheepdog_ros.runtime.process import NodeProcess, run_process

POLL_PERIOD = 0.005  # a report's arrival is timed to this, and the robots' clocks by that


class BridgeNode:
    def __init__(
        self, process: NodeProcess, director: Director, make_physics: MakePhysics | None
    ) -> None:
        self._process, self._clock = process, Clock()
        arguments, node = process.arguments, director.node
        roster = load_roster(arguments.robots)
        if make_physics is None and (missing := roster.simulated_agents(director.scenario)):
            raise InputError(f'{missing[0]} is not on the roster; run mixed_bridge_node instead')
        bridge = _bridge_on(node, roster, director.scenario, self._clock, arguments.backend)
        self._bridge = bridge
        self._runs = GraphRuns(director, bridge, self._clock, make_physics)
        if isinstance(station := bridge.connections[0], GraphStation):
            station.news = self._runs.news
        self._series = series = Series(self._runs) if arguments.series else None
        if series:
            self._runs.take_trials(series.begin_trial)
        situation = (series or self._runs).situation
        self._telemetry = Telemetry(director, self._runs, self._clock, situation)
        try:
            domain = node.context.get_domain_id()
            self._stop_listener = StopListener(domain, process.namespace)
        except OSError:
            raise RunError(f'another bridge is running on ROS domain {domain}; end it') from None
        self._stop = (series or bridge).stop
        actions: dict[str, Callable[[float], str]] = {
            topics.ARM: (series or self._runs).arm,
            topics.DISARM: (series or bridge).disarm,
            topics.STOP: self._stop,
            topics.CLEAR: bridge.clear,
            topics.ZERO: bridge.zero_headings,
            topics.RETURN: bridge.return_to_start,
        }
        for service, action in actions.items():
            node.create_service(Trigger, relative(service), partial(self._on_trigger, action))
        node.create_service(Jog, relative(topics.JOG), self._on_jog)
        self._unarmed_since = self._clock.now()
        if director.first_changes:
            director.change(director.first_changes)
        director.announce(RunStatus.STARTING)
        if not (arguments.arm or series):
            tell("see 'sheepdog robots' for the robots, and start with 'sheepdog robots arm'")

    def poll(self) -> float:
        now = self._clock.now()
        self._stop_listener.poll(partial(self._stop, now))
        self._bridge.poll(now)
        if self._process.arguments.arm:
            (self._series.arm_when_ready if self._series else self._operate)(now)
        if self._series:
            self._series.poll(now)
        self._runs.poll(now)
        if self._runs.may_close(now):
            self._process.stop()
        return POLL_PERIOD

    def shut_down(self) -> None:
        """Stop the robots, before anything else is shut down."""
        start = self._clock.now()
        try:
            if self._bridge.state is not BridgeState.STOPPED:
                self._bridge.stop(start, 'the launch is ending')
            self._telemetry.publish_status()
        finally:  # a fault in the bridge may be why we end
            while (now := self._clock.now()) < start + SHUTDOWN_SECONDS:
                self._bridge.keep_still(now)
                time.sleep(POLL_PERIOD)
            for connection in self._bridge.connections:
                connection.close()

    def _operate(self, now: float) -> None:
        """Arm emulated robots. With nobody watching, give up rather than wait for ever."""
        bridge = self._bridge
        if self._runs.phase is Phase.FINISHED:
            return
        begun = bridge.arm_when_ready(now)
        if bridge.state is not BridgeState.DISARMED or (begun and not bridge.disarmed_itself):
            self._unarmed_since = now
        cannot_recover = bridge.reason.startswith(ALL_OUT) and not bridge.disarmed_itself
        if not self._process.arguments.hold and (
            cannot_recover or now - self._unarmed_since > NODE_TIMEOUT
        ):
            raise RunError(f'the robots cannot run:{bridge.unfit(now) or " " + bridge.reason}')

    def _on_trigger(self, action: Callable[[float], str], _: Any, response: Any) -> Any:
        try:
            response.message, response.success = action(self._clock.now()), True
        except RefusedError as refusal:
            response.message = str(refusal)
        self._telemetry.publish_status()
        return response

    def _on_jog(self, request: Jog.Request, response: Jog.Response) -> Any:
        velocity = Velocity(request.linear, request.angular)
        jog = partial(self._bridge.jog, request.name, velocity, request.seconds)
        return self._on_trigger(jog, request, response)


def _bridge_on(
    node: Node, roster: Roster, scenario: Scenario, clock: Clock, backend: str
) -> Bridge:
    """Make a bridge to a roster's robots and its source of poses."""
    refuse_bypass(node, roster, scenario)
    check_assignment(roster, scenario)
    emulated = backend == 'emulated'
    if roster.lidar:
        station = GraphStation(node, roster, scenario, clock.now)
        return Bridge(roster, scenario, [station], station, tell, emulated=emulated)
    kinds = sorted({key for entry in roster.robots.values() for key in entry.contacts})
    connections = [pkgutil.resolve_name(KINDS[kind])(roster, scenario, node) for kind in kinds]
    poses: PoseSource | None = None
    if roster.motion_capture:
        poses = MotionCapturePoses(node, roster, Fence(roster, scenario).beyond, clock.now)
    elif roster.camera:
        poses = CameraPoses(node, roster, clock.now)
    return Bridge(roster, scenario, connections, poses, tell, emulated=emulated)


def run_bridge(description: str | None, make_physics: MakePhysics | None = None) -> NoReturn:
    """The `main` of a bridge. With `make_physics`, it simulates whoever is not on the roster."""

    def body(process: NodeProcess) -> None:
        with Director(process, process.arguments.backend) as director:
            node = BridgeNode(process, director, make_physics)
            try:
                process.spin(node.poll)
            finally:
                node.shut_down()

    parser = director_parser(description)
    parser.add_argument('--robots', required=True, help='the roster: a shipped name, or a path')
    parser.add_argument('--backend', choices=('hardware', 'emulated'), default='hardware')
    parser.add_argument('--arm', action='store_true', help='arm emulated robots when ready')
    parser.add_argument('--series', action='store_true', help='run the trials of a sweep')
    add_own_frames_option(parser)
    arguments, _ = parser.parse_known_args()
    if arguments.arm and arguments.backend != 'emulated':
        parser.error('--arm is for emulated robots alone')
    run_process(parser, body)


def main() -> None:
    run_bridge(__doc__)


if __name__ == '__main__':
    main()
