"""A ROS node that lasts for one command."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from hw_bridge import topics
from sheepdog_core.errors import RunError
from sheepdog_msgs.msg import FleetStatus
from sheepdog_ros.graph.names import relative
from sheepdog_ros.runtime.qos import latched

TIMEOUT = 20.0
NO_ANSWER = 'the bridge does not answer; to stop the robots, end its launch with Ctrl-C'


class CommandNode:
    def __init__(self, context: rclpy.Context, namespace: str) -> None:
        self.node = rclpy.create_node(
            f'sheepdog_robots_{os.getpid()}',
            context=context,
            namespace=namespace,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)

    def wait(self, seconds: float, until: Callable[[], object] = lambda: False) -> bool:
        """Serve callbacks for this long, or until something holds. Tell whether it did."""
        deadline = time.monotonic() + seconds
        while not until():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            self._executor.spin_once(min(left, 0.02))
        return True

    def call(self, kind: Any, service: str, **fields: object) -> Any:
        """Call a service that answers `success` and `message`, and raise if it refuses."""
        client = self.node.create_client(kind, relative(service))
        if not self.wait(TIMEOUT, client.service_is_ready):
            raise RunError(NO_ANSWER)
        future = client.call_async(kind.Request(**fields))
        if not self.wait(TIMEOUT, future.done):
            raise RunError(NO_ANSWER)
        if not future.result().success:
            raise RunError(future.result().message)
        return future.result()

    def status(
        self, wanted: Callable[[FleetStatus], object] = lambda _: True, seconds: float = TIMEOUT
    ) -> FleetStatus:
        """Return the first status that is as wanted, or else the last within the time."""
        heard: list[FleetStatus] = []
        listener = self.node.create_subscription(
            FleetStatus, relative(topics.STATUS), heard.append, latched(1)
        )
        deadline = time.monotonic() + seconds
        while not (heard and (wanted(heard[-1]) or time.monotonic() > deadline)):
            heard.clear()
            if not self.wait(TIMEOUT, lambda: heard):
                raise RunError(NO_ANSWER)
        self.node.destroy_subscription(listener)
        return heard[-1]


@contextlib.contextmanager
def connected(namespace: str = '') -> Iterator[CommandNode]:
    """Join the graph that the environment names. Ctrl-C still leaves time for a last message."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    client = CommandNode(context, namespace)
    try:
        yield client
    finally:
        client.node.destroy_node()
        context.try_shutdown()
