"""Collect every agent's answer to one step."""

from functools import partial

import numpy as np
from geometry_msgs.msg import TwistStamped
from rclpy.node import Node

from sheepdog_core.graph import topics
from sheepdog_core.graph.messages import COMMAND_FIELDS, nanoseconds
from sheepdog_core.herd import DOG, SHEEP, agent_name
from sheepdog_core.ros.qos import STEPPED
from sheepdog_core.scenario import Scenario
from sheepdog_msgs.msg import DogStatus, FlockCommands


class Replies:
    """Takes only answers with the awaited stamp, so no old or foreign message moves a body."""

    def __init__(self, node: Node, scenario: Scenario) -> None:
        sheep_count, dog_count = scenario.sheep.count, scenario.dog.count
        self._flock = slice(scenario.sheep.first_of_flock, sheep_count)
        # Who answers, by the first row of `commands` that each fills.
        self._names = {number: agent_name(SHEEP, number) for number in range(self._flock.start)}
        self._names |= {sheep_count + dog: agent_name(DOG, dog) for dog in range(dog_count)}
        self._sheep_count = sheep_count
        self._stamp: int | None = None
        self._awaited_commands: set[int] = set()
        self._awaited_statuses: set[int] = set()
        self.commands = np.zeros((sheep_count + dog_count, 3))
        self.dogs = [DogStatus() for _ in range(dog_count)]
        for index, name in self._names.items():
            prefix, on_command = f'/{name}/', partial(self._on_command, index)
            node.create_subscription(TwistStamped, prefix + topics.COMMAND, on_command, STEPPED)
            if index >= sheep_count:
                on_status = partial(self._on_status, index)
                node.create_subscription(DogStatus, prefix + topics.DOG_STATUS, on_status, STEPPED)
        if self._flock.start < sheep_count:
            self._names[self._flock.start] = topics.FLOCK
            node.create_subscription(FlockCommands, topics.FLOCK_COMMANDS, self._on_flock, STEPPED)

    def expect(self, stamp: int) -> None:
        self._stamp = stamp
        self._awaited_commands = set(self._names)
        self._awaited_statuses = set(range(self._sheep_count, len(self.commands)))

    @property
    def complete(self) -> bool:
        return not (self._awaited_commands or self._awaited_statuses)

    def missing(self) -> list[str]:
        return [self._names[i] for i in sorted(self._awaited_commands | self._awaited_statuses)]

    def _on_command(self, index: int, message: TwistStamped) -> None:
        if nanoseconds(message.header.stamp) == self._stamp and index in self._awaited_commands:
            twist = message.twist
            self.commands[index] = twist.linear.x, twist.linear.y, twist.angular.z
            self._awaited_commands.remove(index)

    def _on_flock(self, message: FlockCommands) -> None:
        rows, columns = self._flock, [getattr(message, name) for name in COMMAND_FIELDS]
        fits = all(slice(message.first, message.first + len(column)) == rows for column in columns)
        awaited = nanoseconds(message.header.stamp) == self._stamp
        if fits and awaited and rows.start in self._awaited_commands:
            self.commands[rows] = np.transpose(columns)
            self._awaited_commands.remove(rows.start)

    def _on_status(self, index: int, message: DogStatus) -> None:
        if nanoseconds(message.header.stamp) == self._stamp and index in self._awaited_statuses:
            self.dogs[index - self._sheep_count] = message
            self._awaited_statuses.remove(index)
