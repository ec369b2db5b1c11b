"""Send percepts to agents, for the perception node and for the bridge."""

from collections.abc import Sequence

from rclpy.node import Node
from rclpy.publisher import Publisher

from sheepdog_core.agents.percepts import Percepts, part_of
from sheepdog_core.graph import topics
from sheepdog_core.herd import DOG, SHEEP, agent_name
from sheepdog_core.ros.conversions import fill_flock, fill_percepts
from sheepdog_core.ros.qos import BULKY, STEPPED
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import FlockPercepts, HerdState, Percept


class PerceptPublishers:
    """The `percept` topic of each agent that has a node, and the flock's for the other sheep."""

    def __init__(self, node: Node, scenario: Scenario) -> None:
        self._in_flock = first, end = scenario.sheep.first_of_flock, scenario.sheep.count
        self._flock = first < end and node.create_publisher(
            FlockPercepts, topics.FLOCK_PERCEPTS, BULKY
        )
        self._messages: dict[int, dict[Publisher, Percept]] = {SHEEP: {}, DOG: {}}
        for kind, count in ((SHEEP, first), (DOG, scenario.dog.count)):
            for name in (agent_name(kind, number) for number in range(count)):
                publisher = node.create_publisher(Percept, f'/{name}/{topics.PERCEPT}', STEPPED)
                self._messages[kind][publisher] = message = Percept()
                message.header.frame_id = topics.body_frame(name)

    def publish(self, sensed: Sequence[Percepts], state: HerdState) -> None:
        """Send the sheep's percepts and the dogs', which follow from a state."""
        if self._flock:
            flock = FlockPercepts(run=state.run, revision=state.revision)
            flock.header.stamp = state.header.stamp
            fill_flock(flock, part_of(sensed[SHEEP], *self._in_flock))
            self._flock.publish(flock)
        for kind, messages in self._messages.items():
            fill_percepts(list(messages.values()), sensed[kind])
            for publisher, message in messages.items():
                message.header.stamp = state.header.stamp
                message.run, message.revision = state.run, state.revision
                publisher.publish(message)
