"""Start a process of nodes with ROS's standard arguments, spin it, and end it quietly."""

import argparse
import contextlib
import functools
import gc
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import rclpy
from rcl_interfaces.msg import SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from sheepdog_core.errors import InputError, SheepdogError
from sheepdog_core.wording import print_in_any_locale, say, warn_once
from sheepdog_ros.graph.confinement import check_confinement
from sheepdog_ros.graph.names import as_namespace
from sheepdog_ros.runtime.executor import (
    ARGUMENT_ERRORS,
    BatchExecutor,
    given_parameters,
    take_messages,
)

__all__ = ['TYPE_SERVICE', 'NodeProcess', 'check_ros_arguments', 'run_process', 'take_messages']

TYPE_SERVICE = 'start_type_description_service'  # a parameter that every node is given
# The longest that a signal waits to be noticed, in seconds.
_LONGEST_WAIT = 0.1
_NAMESPACE_RULE = re.compile(r'(?:(\w+):)?__ns:=(.*)')
_BY_WALL_CLOCK = 'robots go by the wall clock'


class NodeProcess:
    """Makes nodes, and runs their callbacks in one thread.

    A remap of `__ns` among `words`, the command line, gives the namespace of the whole herd.
    """

    def __init__(self, arguments: argparse.Namespace, words: Sequence[str] = ()) -> None:
        self.arguments = arguments
        self.stopping = False
        self.namespace = ''  # the herd's; known once there is a node
        self.used_parameters: set[str] = set()  # those that had an effect without being declared
        self._words = words
        self._nodes: list[Node] = []
        self._has_parameters = self._parameters_checked = False

    @property
    def in_launch(self) -> bool:
        return bool(getattr(self.arguments, 'in_launch', False))

    @functools.cached_property
    def _executor(self) -> BatchExecutor:
        return BatchExecutor()

    def node(
        self, name: str, namespace: str = '/', *, parameters: bool = False, robots: bool = False
    ) -> Node:
        """Make a node in a namespace below the herd's.

        Only one with `parameters` starts with their services. One for `robots` takes no /clock.
        """
        if not self._nodes:
            rules = filter(None, map(_NAMESPACE_RULE.fullmatch, self._words))
            self.namespace = as_namespace(next((r[2] for r in rules if r[1] in (None, name)), ''))
        namespace = self.namespace + as_namespace(namespace) or '/'
        # A node's own rules come before the command line's, which would merge the process's nodes.
        own_rules = ['--ros-args', '-r', f'__ns:={namespace}']
        has_sibling = any(node.get_namespace() == namespace for node in self._nodes)
        if has_sibling and not any(word.startswith(f'{name}:__n') for word in self._words):
            own_rules += ['-r', f'__node:={name}']
        node = Node(
            name,
            cli_args=own_rules,
            enable_rosout=parameters,
            start_parameter_services=parameters,
            parameter_overrides=[Parameter(TYPE_SERVICE, value=False)],
        )
        self._nodes.append(node)
        if len(self._nodes) == 1:
            check_confinement()
        self._executor.add_node(node)
        self._executor.wake()
        self._has_parameters |= parameters
        if not parameters:
            self._executor.add_parameter_services_on_demand(node)
        if robots:
            _keep_wall_clock(node)
        return node

    def stop(self, *_: object) -> None:
        """Make `spin` return."""
        self.stopping = True

    def spin(self, poll: Callable[[], float | None] = lambda: None) -> None:
        """Run until stopped. `poll` follows each round, and may return the longest next wait."""
        while not self.stopping:
            wait = poll()
            self.spin_once(_LONGEST_WAIT if wait is None else min(wait, _LONGEST_WAIT))

    def spin_once(self, timeout: float) -> None:
        self._warn_of_unused_parameters()
        self._executor.spin_batch(timeout)

    def serve_others(self) -> None:
        """Serve clients and parameters, in a process that takes its messages by itself."""
        self._warn_of_unused_parameters()
        self._executor.serve_others()

    def close(self) -> None:
        """Leave the graph, so that the other processes need not wait to find us gone."""
        for node in self._nodes:
            node.destroy_node()
        rclpy.try_shutdown()

    def _warn_of_unused_parameters(self) -> None:
        """A launch gives all its processes the same parameters, so there only the world warns."""
        if self._parameters_checked or (self.in_launch and not self._has_parameters):
            return
        self._parameters_checked = True
        given = {name for node in self._nodes for name in given_parameters(node)}
        for name in sorted(given - self.used_parameters):
            if not any(node.has_parameter(name) for node in self._nodes):
                advice = "a scenario's keys are parameters of the nodes world, sheep and dog"
                if not self.in_launch and hasattr(self.arguments, name):
                    advice = f'give it as --{name.replace("_", "-")}'
                warn_once(f'the parameter {name} is unknown here, and has no effect; {advice}')


def _keep_wall_clock(node: Node) -> None:
    def check(parameters: list[Any]) -> SetParametersResult:
        wanted = any(each.name == 'use_sim_time' and each.value for each in parameters)
        return SetParametersResult(successful=not wanted, reason=_BY_WALL_CLOCK if wanted else '')

    if node.get_parameter('use_sim_time').value:
        warn_once(f'use_sim_time has no effect, since {_BY_WALL_CLOCK}')
        node.set_parameters([Parameter('use_sim_time', value=False)])
    node.add_on_set_parameters_callback(check)


@contextlib.contextmanager
def _reading_ros_arguments() -> Iterator[None]:
    try:
        yield
    except ARGUMENT_ERRORS as error:
        # ROS adds where in its own source each cause was found.
        causes = re.sub(r',? at [^ ]+:\d+', '', str(error))
        if causes.startswith('['):  # ROS gives only the list of the words that it does not know.
            causes = f'ROS does not know {causes}; put all other arguments before --ros-args'
        raise InputError(f'--ros-args: {causes}') from None


def check_ros_arguments(words: Sequence[str]) -> None:
    """Refuse a command line that ROS would refuse. This starts no node."""
    context = rclpy.Context()
    with _reading_ros_arguments():
        context.init(list(words), initialize_logging=False)
    context.shutdown()


def run_process(parser: argparse.ArgumentParser, body: Callable[[NodeProcess], None]) -> NoReturn:
    """Run `body`, which makes its nodes and spins. SIGINT and SIGTERM make `spin` return."""
    gc.freeze()  # what the imports made will last, so no collection need look at it
    parser.add_argument('--in-launch', action='store_true', help=argparse.SUPPRESS)
    parser.add_argument('--batch', action='store_true', help='prefer throughput to quick waking')
    parser.add_argument(
        '--plugin',
        action='append',
        default=[],
        metavar='FILE',
        help='a file that a change, or the scenario of the graph, may name',
    )
    parser.epilog = "ROS's remaps and parameters go after --ros-args."
    process = NodeProcess(argparse.Namespace(), sys.argv)
    # rclpy's own handler would shut down before a last message, such as a stop, could go out.
    signal.signal(signal.SIGINT, process.stop)
    signal.signal(signal.SIGTERM, process.stop)
    print_in_any_locale()
    status = 0
    try:
        with _reading_ros_arguments():
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        process.arguments = parser.parse_args(remove_ros_args(sys.argv)[1:])
        if process.arguments.batch:
            # Each message wakes the middleware's threads, which would interrupt its sender.
            with contextlib.suppress(AttributeError, OSError):
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        body(process)
    except SheepdogError as error:
        say(str(error))
        status = error.exit_status
    process.close()
    with contextlib.suppress(OSError):
        sys.stdout.flush()
    # Tearing down the interpreter takes longer than Ctrl-C may, and a second Ctrl-C would show.
    os._exit(status)
