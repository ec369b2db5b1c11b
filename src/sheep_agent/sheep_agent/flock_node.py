"""The flock node: /flock/agent takes `percepts` and gives `commands`, for many sheep at once."""

import argparse

from rclpy.node import Node

from sheepdog_core.agents.batch import Agents
from sheepdog_core.graph import topics
from sheepdog_core.graph.messages import COMMAND_FIELDS, flock_from_message
from sheepdog_core.herd import SHEEP
from sheepdog_core.ros.agent_host import follow_world
from sheepdog_core.ros.conversions import as_sequence
from sheepdog_core.ros.per_run import PerRun
from sheepdog_core.ros.process import NodeProcess, run_process
from sheepdog_core.ros.qos import BULKY, STEPPED
from sheepdog_core.ros.scenario_feed import ScenarioFeed
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import FlockCommands, FlockPercepts


class FlockNode:
    """Each sheep still decides on its own percept alone, so the run is the same as with nodes."""

    def __init__(self, node: Node) -> None:
        self._sheep = PerRun(_flock_of)
        self._commands = node.create_publisher(FlockCommands, topics.FLOCK_COMMANDS, STEPPED)
        answer = ScenarioFeed(node).paired(self._answer)
        node.create_subscription(FlockPercepts, topics.FLOCK_PERCEPTS, answer, BULKY)

    def _answer(self, message: FlockPercepts, scenario: Scenario) -> None:
        sheep = self._sheep.at(message.run, scenario)
        commands = sheep.act(flock_from_message(message, scenario.seed))
        columns = dict(zip(COMMAND_FIELDS, map(as_sequence, commands.T), strict=True))
        self._commands.publish(FlockCommands(header=message.header, first=message.first, **columns))


def _flock_of(scenario: Scenario) -> Agents:
    return Agents(scenario, SHEEP, scenario.sheep.count - scenario.sheep.first_of_flock)


def _run(process: NodeProcess) -> None:
    node = process.node('agent', topics.FLOCK)
    FlockNode(node)
    process.spin(follow_world(process, node) if process.arguments.follow_world else lambda: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--follow-world', action='store_true', help='end when the world does')
    run_process(parser, _run)


if __name__ == '__main__':
    main()
