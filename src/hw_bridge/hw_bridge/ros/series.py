"""A sweep's end of a series: it hands the bridge each trial, and hears how things stand."""

import math
import time

from hw_bridge import topics as bridge_topics
from hw_bridge.advice import TO_GO_ON
from hw_bridge.ros.client import NO_ANSWER, TIMEOUT, CommandNode
from sheepdog_core.errors import RunError
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import FleetStatus, RunStatus, ScenarioRevision
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.messages import nanoseconds
from sheepdog_ros.graph.names import relative
from sheepdog_ros.runtime.followers import Followers
from sheepdog_ros.runtime.qos import LOGGED, latched

# Seconds for which advice must have held before it is given. Robots are unfit while nodes start.
_STEADY, _STARTING = 1.0, 15.0
_ACTIVITIES = {FleetStatus.RETURNING: 'driving to the starts', FleetStatus.ARMED: 'herding'}


class SeriesClient:
    def __init__(self, client: CommandNode) -> None:
        self.client, node = client, client.node
        self._run = -1
        self._status, self._fleet = RunStatus(), FleetStatus()
        self._first_heard = self._heard = self._changed = math.inf
        self._followers = Followers(node, ['recorder'])
        self._trials = node.create_publisher(
            ScenarioRevision, relative(bridge_topics.TRIAL), latched(1)
        )
        node.create_subscription(RunStatus, relative(topics.STATUS), self._on_status, LOGGED)
        node.create_subscription(
            FleetStatus, relative(bridge_topics.STATUS), self._on_fleet, latched(1)
        )

    def request(self, scenario: Scenario) -> None:
        """Ask for the next trial. The first must be the scenario of the launch."""
        self._run += 1
        self._trials.publish(ScenarioRevision(run=self._run, json=scenario.to_json()))

    def listen(self, seconds: float) -> None:
        self.client.wait(seconds)
        if time.monotonic() - self._heard > TIMEOUT:
            raise RunError(NO_ANSWER)

    @property
    def has_begun(self) -> bool:
        return bool(self._status.run == self._run and self._status.phase != RunStatus.STARTING)

    @property
    def is_recorded(self) -> bool:
        """Whether the trial has ended, and its bag holds all of it."""
        status = self._status
        has_ended = status.run == self._run and status.phase == RunStatus.FINISHED
        stamp = nanoseconds(status.header.stamp)
        return has_ended and not self._followers.behind(stamp, finished=True)

    @property
    def advice(self) -> str:
        """What a person must do now, if anything."""
        reason = str(self._fleet.reason)
        if TO_GO_ON not in reason or time.monotonic() - self._changed < _STEADY:
            return ''
        is_starting = self._run == 0 and time.monotonic() - self._first_heard < _STARTING
        return '' if self.faults and is_starting else f'{self._fleet.state}: {reason}'

    @property
    def activity(self) -> str:
        return _ACTIVITIES.get(self._fleet.state, '')

    @property
    def faults(self) -> str:
        return ''.join(f'\n  {r.name}: {r.fault}' for r in self._fleet.robots if r.fault)

    def _on_status(self, status: RunStatus) -> None:
        self._status = status

    def _on_fleet(self, fleet: FleetStatus) -> None:
        self._heard = time.monotonic()
        self._first_heard = min(self._first_heard, self._heard)
        if fleet.reason != self._fleet.reason:
            self._changed = self._heard
        self._fleet = fleet
