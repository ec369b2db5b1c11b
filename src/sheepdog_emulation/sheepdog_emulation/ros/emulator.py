"""Keep a room up with the wall clock and with the launch, and publish its poses and its truth."""

import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Header
from std_srvs.srv import SetBool

from hw_bridge.clock import Clock
from hw_bridge.roster import Roster
from hw_bridge.series import placed_by_hand
from hw_bridge.tracking.pose_topics import LATEST_POSE
from sheepdog_core.agents.plugins.trust import TrustedFiles
from sheepdog_core.arena.goal import next_goal
from sheepdog_core.herd import SHEEP
from sheepdog_core.loading import scenario_from_json
from sheepdog_core.scenario import Scenario
from sheepdog_core.wording import say
from sheepdog_emulation.room import Room, Switch
from sheepdog_emulation.three_pi.room import ThreePiRoom
from sheepdog_emulation.three_pi.terminal import Terminal
from sheepdog_emulation.tracker import POSE_PERIOD, EmulatedTracker
from sheepdog_msgs.msg import HerdState, RunStatus, ScenarioRevision
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.names import relative
from sheepdog_ros.runtime.conversions import fill_state, stamp_of
from sheepdog_ros.runtime.process import NodeProcess
from sheepdog_ros.runtime.qos import LOGGED, STEPPED

TRUTH = '/emulator/truth'
_TRUTH_EVERY_MS = 10


class Emulator:
    """A subclass connects its kind of robot to the bridge."""

    is_series = False  # whether the bridge drives the robots to the starts of each run

    def __init__(self, node: Node, room: Room, files: Iterable[str] = ()) -> None:
        """`files` are the plug-ins that a scenario may name, for sheep that move by themselves."""
        self._trusted = TrustedFiles(files)
        self.room, self._run, self._judged = room, 0, False
        self._truth = node.create_publisher(HerdState, relative(TRUTH), 200)
        if room.tracker:
            kind = Odometry if room.tracker.is_odometry else PoseStamped
            self._poses = {
                name: node.create_publisher(kind, room.roster.pose_topic(name), LATEST_POSE)
                for name in room.names
            }
            node.create_timer(POSE_PERIOD, partial(self._publish_poses, room.tracker))
        for name, switch in room.switches.items():
            node.create_service(SetBool, f'emulator/{name}', partial(_on_switch, switch))
        node.create_subscription(
            ScenarioRevision, relative(topics.SCENARIO), self._on_scenario, LOGGED
        )
        node.create_subscription(RunStatus, relative(topics.STATUS), self._on_status, LOGGED)
        node.create_subscription(HerdState, relative(topics.STATE), self._on_state, STEPPED)
        self.clock = Clock()

    def poll(self) -> float:
        self.catch_up()
        return self._until_tick()

    def catch_up(self) -> None:
        """Robots do not wait for a busy computer."""
        room, watched = self.room, self._truth.get_subscription_count()
        while self._until_tick() <= 0:
            room.tick()
            self.after_tick()
            if watched and room.milliseconds % _TRUTH_EVERY_MS == 0:
                state = HerdState(header=self._header(topics.MAP_FRAME), run=self._run)
                fill_state(state, room.herd)
                self._truth.publish(state)

    def after_tick(self) -> None:
        """Publish what the robots have just measured."""

    def finish(self, process: NodeProcess) -> None:
        """The launch has ended."""

    def _until_tick(self) -> float:
        return self.room.now + self.room.tick_ms / 1000 - self.clock.now()

    def _header(self, frame: str) -> Header:
        return Header(stamp=stamp_of(self.clock.stamp(self.room.now)), frame_id=frame)

    def _publish_poses(self, tracker: EmulatedTracker) -> None:
        for name, (position, quaternion) in tracker.capture().items():
            if tracker.is_odometry:
                message = Odometry(header=self._header(f'{name}/odom'))
                pose = message.pose.pose
            else:
                message = PoseStamped(header=self._header(topics.MAP_FRAME))
                pose = message.pose
            at, turn = pose.position, pose.orientation
            at.x, at.y, at.z = position.tolist()
            turn.w, turn.x, turn.y, turn.z = quaternion.tolist()
            self._poses[name].publish(message)

    def _on_scenario(self, revision: ScenarioRevision) -> None:
        plugins = [SHEEP] if self.room.roster.lidar else []
        scenario = scenario_from_json(revision.json, plugins=plugins, trusted=self._trusted)
        if revision.run == self._run:
            self.room.configure(scenario)
        elif self.is_series and not placed_by_hand(self.room.roster, scenario):
            self.room.begin_run(scenario)
        else:
            self.room.place_at_start(scenario)
        self._run = revision.run

    def _on_state(self, state: HerdState) -> None:
        """Carry the goal on, step by step. The way to the starts does not count as herding."""
        if state.step > 0:
            self.room.move_goal(next_goal(self.room.scenario, self.room.herd.goal))
        else:
            self.room.verdict.nearest, self.room.verdict.most_inside = math.inf, 0

    def _on_status(self, status: RunStatus) -> None:
        if status.phase == RunStatus.FINISHED and not self._judged:
            tell(self.room.verdict.describe(self.room.scenario))
        self._judged = status.phase == RunStatus.FINISHED


class ThreePiEmulator(Emulator):
    """Each coordinator is a pseudo-terminal at its roster's port."""

    def __init__(self, node: Node, roster: Roster, scenario: Scenario) -> None:
        room = ThreePiRoom(roster, scenario)
        room.switches['port'] = self._plug
        super().__init__(node, room)
        self._networks, self._terminals = room.electronics.networks, list[Terminal]()
        self._plug(True)

    def catch_up(self) -> None:
        super().catch_up()
        for terminal in self._terminals:
            terminal.exchange()

    def finish(self, process: NodeProcess) -> None:
        self._plug(False)

    def _plug(self, on: bool) -> None:
        for terminal in self._terminals:
            terminal.close()
        networks = self._networks.items() if on else ()
        self._terminals = [Terminal(network, Path(port)) for port, network in networks]


def tell(text: str) -> None:
    say(text, 'emulator')


def _on_switch(switch: Switch, request: SetBool.Request, _: SetBool.Response) -> SetBool.Response:
    switch(request.data)
    return SetBool.Response(success=True)
