"""An executor for many nodes.

Only this module uses private parts of rclpy: its wait set, and the insides of its entities.
"""

import contextlib
import inspect
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.event_handler import EventHandler
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.parameter_service import ParameterService

RCLError = rclpy_implementation.RCLError
ARGUMENT_ERRORS = (RCLError, rclpy_implementation.UnknownROSArgsError)

# Seconds between two turns of rclpy's executor: while it has work to expect, and otherwise.
_BUSY_PERIOD, _SHORTEST_PERIOD, _LONGEST_PERIOD = 0.01, 0.25, 2.0
_IDLE_RATIO = 100  # of the time between two idle turns to the time that one takes
_STAYS_BUSY = 1.0  # seconds
_RESEND_PERIOD, _RESENDS = 0.5, 20  # Each try may take 0.1 s.


class BatchExecutor(SingleThreadedExecutor):
    """Waits once, then serves all the subscriptions, services and timers that are ready.

    rclpy's executor walks every entity in Python for each callback, so a step would cost the square
    of the number of nodes. It gets a turn now and then for the rest: clients, actions, guard
    conditions, QoS events and coroutines.
    """

    def __init__(self) -> None:
        self._stale = True
        self._wait_set: Any = None
        self._batched: dict[str, dict[int, Any]] = {}  # by kind, then by pointer
        self._left_out: set[Any] = set()
        self._without_parameters: list[Node] = []
        self._late_services: set[Any] = set()
        self._unsent: list[tuple[float, int, Any, Any, Any]] = []  # when each is due, and the rest
        self._servers = {'subscription': _deliver, 'service': self._answer, 'timer': _fire}
        self._always_busy = False
        self._turn_at = self._busy_until = 0.0
        super().__init__()

    def add_parameter_services_on_demand(self, node: Node) -> None:
        """Start them once a client appears. Six services for each agent would slow every step."""
        self._without_parameters.append(node)

    def wake(self) -> None:
        """Called by a node whose entities have changed."""
        self._stale = True

    def create_task(self, *arguments: Any, **options: Any) -> Any:
        self._turn_at = 0.0
        return super().create_task(*arguments, **options)

    def can_execute(self, entity: Any) -> bool:
        return entity not in self._left_out and super().can_execute(entity)

    def spin_batch(self, timeout: float) -> None:
        next_turn = self.serve_others()
        if self._unsent and self._unsent[0][0] < time.monotonic():
            self._send(*self._unsent.pop(0)[1:])
        waiting = self._collected()
        if not self._left_out:  # ROS refuses to wait for nothing
            time.sleep(max(0.0, min(timeout, next_turn)))
            return
        waiting.clear_entities()
        for subscription in self._batched['subscription'].values():
            waiting.add_subscription(subscription.handle)
        for service in self._batched['service'].values():
            waiting.add_service(service.handle)
        for timer in self._batched['timer'].values():
            waiting.add_timer(timer.handle)
        waiting.wait(max(0, round(min(timeout, next_turn) * 1e9)))
        ready = [(kind, waiting.get_ready_entities(kind)) for kind in self._servers]
        for kind, pointers in ready:
            for pointer in pointers:
                self._collected()  # a callback may have destroyed this entity
                if entity := self._batched[kind].get(pointer):
                    self._servers[kind](entity)

    def serve_others(self) -> float:
        """Give rclpy's executor its turn if that is due. Return the seconds until the next."""
        self._collected()
        if (started := time.monotonic()) < self._turn_at:
            return self._turn_at - started
        cost = -time.thread_time()
        self._start_wanted_services()
        with contextlib.suppress(TimeoutException):
            while True:
                task, *_ = self.wait_for_ready_callbacks(0.0)
                task()
                task.result()  # raises what the callback raised
                self._busy_until = started + _STAYS_BUSY
        cost += time.thread_time()
        period = min(max(_IDLE_RATIO * cost, _SHORTEST_PERIOD), _LONGEST_PERIOD)
        if self._always_busy or started < self._busy_until:
            period = _BUSY_PERIOD
        self._turn_at = time.monotonic() + period
        return period

    def _answer(self, service: Any) -> None:
        request, header = service.handle.service_take_request(service.srv_type.Request)
        if header is None:
            return
        response = service.srv_type.Response()
        try:
            response = service.callback(request, response)
        except Exception as error:  # it ends the process, so the client must not wait for more
            if hasattr(response, 'success'):
                response.success, response.message = False, f'the node failed, and ends: {error!r}'
            raise
        finally:
            self._send(_RESENDS, service, response, header)

    def _send(self, resends: int, service: Any, response: Any, header: Any) -> None:
        """Fast DDS drops the answer to a client that it has only half discovered, and warns."""
        with warnings.catch_warnings(record=True) as failures:
            warnings.simplefilter('always')
            with contextlib.suppress(RCLError):  # the client may have ended since it asked
                service.send_response(response, header)
        if resends and any('failed to send response' in str(each.message) for each in failures):
            due = time.monotonic() + _RESEND_PERIOD
            self._unsent.append((due, resends - 1, service, response, header))

    def _start_wanted_services(self) -> None:
        if not (nodes := self._without_parameters):
            return
        names = {node.get_fully_qualified_name() for node in nodes}
        services = nodes[0].get_service_names_and_types()  # also those that have only a client
        if any('parameter' in name and name.rpartition('/')[0] in names for name, _ in services):
            # A tool that asks one node goes on to the others.
            self._without_parameters = []
            for node in nodes:
                before = set(node.services)
                ParameterService(node)
                self._late_services |= set(node.services) - before
            self._busy_until = time.monotonic() + _STAYS_BUSY

    def _collected(self) -> Any:
        """Return the wait set, made again if the entities have changed."""
        if not self._stale:
            return self._wait_set
        self._stale = False

        def every(kind: str) -> list[Any]:
            entities = (entity for node in self.get_nodes() for entity in getattr(node, kind))
            return [entity for entity in entities if entity not in self._late_services]

        entities = {kind: every(f'{kind}s') for kind in self._servers}
        self._batched = {
            kind: {each.handle.pointer: each for each in entities[kind] if _is_plain(kind, each)}
            for kind in self._servers
        }
        self._left_out = {each for kind in self._batched.values() for each in kind.values()}
        others = [*every('clients'), *every('guards'), *every('waitables')]
        others += (each for kind in entities.values() for each in kind)
        self._always_busy = any(
            not (each in self._left_out or isinstance(each, EventHandler)) for each in others
        )
        if self._always_busy:
            self._turn_at = 0.0
        subscriptions, services, timers = map(len, self._batched.values())
        self._wait_set = rclpy_implementation.WaitSet(
            subscriptions, 0, timers, 0, services, 0, self.context.handle
        )
        return self._wait_set


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> None:
    """Make a timer that also runs while `use_sim_time` is set and the simulation stands still."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def take_messages(subscription: Any) -> Iterator[tuple[Any, dict[str, int]]]:
    """Yield each waiting message with its timestamps, without an executor or a callback."""
    while taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        yield taken


def given_parameters(node: Node) -> dict[str, Any]:
    """Return the values that the command line and its parameter files hold for a node."""
    return {name: each.value for name, each in node._parameter_overrides.items()}  # noqa: SLF001


def _is_plain(kind: str, entity: Any) -> bool:
    if inspect.iscoroutinefunction(entity.callback) or entity.callback is None:
        return False
    return kind != 'timer' or not inspect.signature(entity.callback).parameters


def _deliver(subscription: Any) -> None:
    if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        if subscription._callback_type is subscription.CallbackType.MessageOnly:  # noqa: SLF001
            subscription.callback(taken[0])
        else:
            subscription.callback(*taken)


def _fire(timer: Any) -> None:
    if timer.is_ready():
        timer.handle.call_timer()
        timer.callback()
