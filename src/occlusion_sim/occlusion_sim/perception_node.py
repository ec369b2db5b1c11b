"""The perception node: from /herd/state to each agent's `percept`, with its blind zones."""

import argparse

from rclpy.node import Node

from occlusion_sim.sensing.tracked_perception import TrackedPerception
from sheepdog_core.graph import topics
from sheepdog_core.graph.messages import herd_from_message, radio_in
from sheepdog_core.ros.followers import Follower
from sheepdog_core.ros.per_run import PerRun
from sheepdog_core.ros.percept_publishers import PerceptPublishers
from sheepdog_core.ros.process import NodeProcess, run_process
from sheepdog_core.ros.qos import STEPPED
from sheepdog_core.ros.scenario_feed import ScenarioFeed
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import HerdState


class PerceptionNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._perception = PerRun(TrackedPerception)
        self._publishers: PerceptPublishers | None = None
        on_state = ScenarioFeed(node, plugins=False).paired(self._on_state)
        node.create_subscription(HerdState, topics.STATE, on_state, STEPPED)
        self._follower = Follower(node)

    def _on_state(self, state: HerdState, scenario: Scenario) -> None:
        self._publishers = self._publishers or PerceptPublishers(self._node, scenario)
        perception = self._perception.at(state.run, scenario)
        self._publishers.publish(perception.sense(herd_from_message(state), radio_in(state)), state)
        self._follower.acknowledge(state.header.stamp)


def _run(process: NodeProcess) -> None:
    PerceptionNode(process.node('perception'))
    process.spin()


def main() -> None:
    run_process(argparse.ArgumentParser(description=__doc__), _run)


if __name__ == '__main__':
    main()
