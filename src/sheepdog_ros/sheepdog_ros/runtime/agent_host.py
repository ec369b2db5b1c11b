"""A node for each sheep or dog, any number of them in one process."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import NoReturn

from geometry_msgs.msg import TwistStamped
from rclpy.node import Node

from sheepdog_core.agents.batch import Agents
from sheepdog_core.errors import InputError, RunError
from sheepdog_core.herd import DOG, agent_name
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import DogStatus, Percept, RunStatus
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.external import add_external_option, split_names
from sheepdog_ros.graph.messages import percepts_from_message
from sheepdog_ros.runtime.conversions import status_message
from sheepdog_ros.runtime.explainer import Decision, Explainers
from sheepdog_ros.runtime.heartbeat import HeartbeatMonitor
from sheepdog_ros.runtime.process import NodeProcess, run_process
from sheepdog_ros.runtime.qos import LOGGED, NEWEST, STEPPED
from sheepdog_ros.runtime.scenario_feed import PerRun, RuleFeed


class AgentNode:
    """Answers the newest `percept` with a `cmd_vel`, and a dog also with a `status`."""

    def __init__(
        self, node: Node, feed: RuleFeed, kind: int, number: int, explain: Callable[[], None]
    ) -> None:
        """`explain` is called after each decision."""
        self._kind, self._number, self._explain = kind, number, explain
        self._agent = PerRun(lambda scenario: Agents(scenario, kind, 1, number))
        self.decision: Decision | None = None
        self._command = TwistStamped()
        self._commands = node.create_publisher(TwistStamped, topics.COMMAND, STEPPED)
        if kind == DOG:
            self._statuses = node.create_publisher(DogStatus, topics.DOG_STATUS, STEPPED)
        tasks = feed.tasks(node, topics.DOG_TASK) if kind == DOG else None
        node.create_subscription(Percept, topics.PERCEPT, feed.paired(self._answer, tasks), NEWEST)

    def _answer(self, percept: Percept, scenario: Scenario) -> None:
        agent = self._agent.at(percept.run, scenario)
        percepts = percepts_from_message(percept, self._number, scenario.seed)
        twist = self._command.twist
        twist.linear.x, twist.linear.y, twist.angular.z = agent.act(percepts)[0].tolist()
        self.decision = percept.header, agent, percepts, 0
        self._explain()  # first, as robots wait for the first command while this compiles
        self._command.header = percept.header
        self._commands.publish(self._command)
        if self._kind == DOG:
            self._statuses.publish(status_message(percept.header, agent, percepts))


def follow_world(process: NodeProcess, node: Node) -> None:
    """End with a world that another launch started, or fail when its heartbeat stops."""

    def on_status(status: RunStatus) -> None:
        if status.phase == RunStatus.FAILED:
            raise RunError(f'the world failed: {status.detail}')
        if status.phase == RunStatus.CLOSED:
            process.stop()

    HeartbeatMonitor(node, process.namespace)
    node.create_subscription(RunStatus, process.namespace + topics.STATUS, on_status, LOGGED)


def run_agents(
    parser: argparse.ArgumentParser, make_nodes: Callable[[NodeProcess], Node]
) -> NoReturn:
    """Run a process of agents. `make_nodes` makes its nodes, and returns one of them."""

    def body(process: NodeProcess) -> None:
        node = make_nodes(process)
        if process.arguments.follow_world:
            follow_world(process, node)
        process.spin()

    parser.add_argument('--follow-world', action='store_true', help='end when the world does')
    about = "explain a run's first steps before anybody asks"
    parser.add_argument('--explain-early', action='store_true', help=about)
    run_process(parser, body)


def host_agents(kind: int, description: str | None) -> NoReturn:
    """The `main` of an executable of agents of one kind."""

    def make_nodes(process: NodeProcess) -> Node:
        options = process.arguments
        external = split_names(options.external)
        every = range(options.first, options.first + max(options.count, 1))
        numbers = [number for number in every if agent_name(kind, number) not in external]
        if not numbers:
            raise InputError('--external: leaves no agent to run')
        nodes = [process.node('agent', agent_name(kind, number)) for number in numbers]
        feed = RuleFeed(nodes[0], process)
        agents: dict[int, AgentNode] = {}

        def decision_of(number: int) -> Decision | None:
            return agents[number].decision if number in agents else None

        at_once = numbers if kind == DOG or len(numbers) == 1 else ()
        explainers = Explainers(nodes[0], process, kind, decision_of, at_once)
        for node, number in zip(nodes, numbers, strict=True):
            agents[number] = AgentNode(node, feed, kind, number, partial(explainers.note, number))
        return nodes[0]

    parser = argparse.ArgumentParser(description=description)
    parser.add_argument('--first', type=int, default=0, help="the first agent's number")
    parser.add_argument('--count', type=int, default=1, help='the number of agents')
    add_external_option(parser)
    run_agents(parser, make_nodes)
