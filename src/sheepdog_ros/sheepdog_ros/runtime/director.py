"""The only place where a launch's scenario changes, in every back end."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.duration import Duration
from rclpy.node import Node
from std_msgs.msg import Header

from sheepdog_core.agents.plugins import importing_edits
from sheepdog_core.agents.plugins.trust import TrustedFiles, files_named
from sheepdog_core.agents.plugins.versions import plugin_versions
from sheepdog_core.arena.goal import check_goal
from sheepdog_core.errors import NO_START, InputError, blamed_on
from sheepdog_core.herd import Herd
from sheepdog_core.loading import (
    changed_scenario,
    load_scenario,
    parse_overrides,
    scenario_from_json,
)
from sheepdog_core.loading.changes import check_fixed_keys, runnable
from sheepdog_core.loading.layers import flatten
from sheepdog_core.loading.reference import value_at
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.schema import is_fixed
from sheepdog_core.wording import say, warn_once
from sheepdog_msgs.msg import DogStatus, Event, HerdState, RunStatus, ScenarioRevision, TaskState
from sheepdog_msgs.srv import Change, MoveGoal
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.external import COMMAND_TYPES, add_external_option
from sheepdog_ros.graph.names import relative
from sheepdog_ros.runtime import heartbeat
from sheepdog_ros.runtime.conversions import fill_state, stamp_of, task_message
from sheepdog_ros.runtime.display import HerdDisplay
from sheepdog_ros.runtime.executor import given_parameters
from sheepdog_ros.runtime.external import ExternalAgents
from sheepdog_ros.runtime.followers import Followers
from sheepdog_ros.runtime.parameters import ScenarioParameters, scenario_keys
from sheepdog_ros.runtime.process import TYPE_SERVICE, NodeProcess
from sheepdog_ros.runtime.provenance import Provenance
from sheepdog_ros.runtime.qos import LOGGED, STEPPED


def director_parser(description: str | None) -> argparse.ArgumentParser:
    """Start the parser of an executable that has a `Director`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument('--scenario', default='paper', help='a name under config/, or a path')
    parser.add_argument('--hold', action='store_true', help='stay up after the last step')
    parser.add_argument(
        '--follower', action='append', default=[], metavar='NODE', help='a node to wait for'
    )
    add_external_option(parser)
    parser.add_argument('--cmd-vel-type', choices=COMMAND_TYPES, default='twist_stamped')
    parser.set_defaults(lock_step=False)
    return parser


def answer(response: Any, action: Callable[[], str | None]) -> Any:
    """Fill a response's `success` and `message` from an action, which may return a warning."""
    try:
        response.message = action() or ''
    except InputError as error:
        response.message = str(error)
    else:
        response.success = True
    return response


def _given_keys(
    process: NodeProcess, owners: dict[str, Node], scenario: Scenario
) -> dict[str, Any]:
    """Return the scenario keys that parameters on the command line, or in its files, set."""
    given = {
        (prefix, name): value
        for prefix, node in owners.items()
        for name, value in given_parameters(node).items()
    }
    keys = scenario_keys(
        {prefix + name: value for (prefix, name), value in given.items()}, scenario
    )
    process.used_parameters |= {name for prefix, name in given if prefix + name in keys}
    for key in filter(is_fixed, keys if process.in_launch else ()):
        if keys[key] != value_at(scenario.document, key):
            raise InputError(f'{key}: decides which nodes start, so give it with set:=')
    if '--params-file' in sys.argv and all(name == TYPE_SERVICE for _, name in given):
        nodes = ', '.join(sorted(node.get_fully_qualified_name() for node in owners.values()))
        warn_once(f'the parameter file has nothing for the nodes {nodes}')
    return keys


def _start_of(scenario: Scenario) -> tuple[object, ...]:
    """Return what decides where the bodies start, of all that can change."""
    keys = ('seed', 'radius', 'contact', 'sheep', 'dog', 'goal')
    return tuple(getattr(scenario, key) for key in keys)


class Director:
    """Makes the nodes /world, /sheep and /dog, and publishes state, scenario, events and status.

    A change holds from the next state on, and its event says so. Whoever moves the herd calls
    `publish_state` once a step, after applying `scenario` if that has become another object.
    """

    def __init__(self, process: NodeProcess, backend: str, rate: float = 1.0) -> None:
        robots = backend != 'sim'
        self.node = node = process.node('world', parameters=True, robots=robots)
        owners = {f'{name}.': process.node(name, parameters=True) for name in ('sheep', 'dog')}
        owners[''] = node
        self.options = process.arguments
        self.scenario = load_scenario(self.options.scenario)
        #: What the command line's parameters change, if robots must first say what they can follow.
        self.first_changes = _given_keys(process, owners, self.scenario)
        if self.first_changes and not (robots and process.in_launch):
            self.scenario = load_scenario(self.options.scenario, self.first_changes)
            self.first_changes = {}
        self._trusted = TrustedFiles([*files_named(self.scenario.document), *self.options.plugin])
        self._first_goal = self.scenario.goal.position
        self.external = ExternalAgents(node, self.scenario, self.options)
        self.status = RunStatus(backend=backend, rate=rate)
        self.followers = Followers(node, self.options.follower)
        #: Gives each key that the back end cannot follow, with the reason.
        self.ignored_keys: Callable[[], dict[str, str]] = dict
        #: Places a scenario's bodies, or raises `InputError`, if the back end places any.
        self.place_herd: Callable[[Scenario], object] = lambda _: None
        self.refusal = ''  # why nobody may change the scenario or reset the run
        self.next_step = 0
        self.stamp = 0  # of the latest state, in nanoseconds
        self._viewers = heartbeat.Viewers(node)
        self.revision = -1
        self.provenance = Provenance(node, self.external.provenance)
        self._display = HerdDisplay(node)
        self._states = node.create_publisher(HerdState, relative(topics.STATE), STEPPED)
        self._tasks = self.scenario.goal.is_judged and node.create_publisher(
            TaskState, relative(topics.TASK), LOGGED
        )
        self._revisions = node.create_publisher(ScenarioRevision, relative(topics.SCENARIO), LOGGED)
        self._events = node.create_publisher(Event, relative(topics.EVENTS), LOGGED)
        self._statuses = node.create_publisher(RunStatus, relative(topics.STATUS), LOGGED)
        node.create_service(Change, relative(topics.CHANGE), self._on_change)
        node.create_service(MoveGoal, relative(topics.MOVE_GOAL), self._on_move_goal)
        node.create_subscription(PoseStamped, relative(topics.GOAL_POSE), self._on_goal_pose, 1)
        self._parameters = ScenarioParameters(owners, self.checked, self.change)
        self._revise(self.scenario)
        self._heartbeat = heartbeat.HeartbeatSender(node, relative(heartbeat.TOPIC))

    @property
    def may_close(self) -> bool:
        """Whether a launch whose run has finished should end."""
        return not (self.options.hold or self._viewers.present)

    def _startable(self, scenario: Scenario, changes: dict[str, Any]) -> Scenario:
        """Return a changed scenario. Raises `InputError` unless a run can start from it."""
        if self.refusal:
            raise InputError(self.refusal)
        scenario = changed_scenario(scenario, changes, self._trusted)
        if scenario.goal.position not in (self.scenario.goal.position, self._first_goal):
            check_goal(scenario)
        if _start_of(scenario) != _start_of(self.scenario):
            with blamed_on(NO_START):
                self.place_herd(scenario)
        return scenario

    def next_scenario(self, seed: int | None) -> Scenario:
        """Return the scenario of the next run, which uses the plug-ins as they are now.

        Raises `InputError`, and keeps the old code, unless it can start.
        """
        with importing_edits():
            edited = runnable(self.scenario, trusted=self._trusted)
            plugin_versions(edited)  # this imports the measures too
            return self._startable(edited, {} if seed is None else {'seed': seed})

    def scenario_in(self, text: str) -> Scenario:
        """Read the next run's scenario. Raises `InputError` if it needs another launch."""
        scenario = scenario_from_json(text, trusted=self._trusted)
        check_fixed_keys(self.scenario, scenario)
        return scenario

    def checked(self, changes: dict[str, Any]) -> tuple[dict[str, Any], str]:
        """Return the changes that can be made, and why the rest cannot. Raises `InputError`."""
        scenario, ignored = self._startable(self.scenario, changes), self.ignored_keys()
        given = dict(flatten(changes))
        dropped = {
            key: f'{key}: was not changed, since {ignored[key]}'
            for key in given.keys() & ignored.keys()
            if value_at(scenario.document, key) != value_at(self.scenario.document, key)
        }
        warning = '; '.join(sorted(dropped.values()))
        if dropped and len(dropped) == len(given):
            raise InputError(warning)
        return {key: value for key, value in given.items() if key not in dropped}, warning

    def change(self, changes: dict[str, Any]) -> str:
        """Change scenario keys, in its own units. Return a warning, or an empty string."""
        changes, warning = self.checked(changes)
        self._revise(changed_scenario(self.scenario, changes, self._trusted))
        resolved = {key: value_at(self.scenario.document, key) for key in changes}
        self.event(Event.CHANGE, json.dumps(resolved, ensure_ascii=False))
        if warning:
            say(warning)
        return warning

    def start_next_run(self, scenario: Scenario) -> None:
        """Count a new run, whose next state is step 0."""
        self.status.run += 1
        self.status.step = self.next_step = 0
        self.status.steps_per_second = 0.0
        self._revise(scenario)
        self.event(Event.RESET, str(scenario.seed))
        for agent in self.external:
            agent.forget()

    def event(self, kind: str, detail: str = '') -> None:
        run, step = self.status.run, self.next_step
        self._events.publish(
            Event(header=self._header(), run=run, step=step, kind=kind, detail=detail)
        )

    def announce(self, phase: int, detail: str = '') -> None:
        """Publish the status, stamped like the latest state."""
        self.status.header, self.status.phase, self.status.detail = self._header(), phase, detail
        if phase != RunStatus.RUNNING:
            self._display.flush()
        self._statuses.publish(self.status)

    def publish_state(
        self, herd: Herd, stamp: int, dogs: Sequence[DogStatus] = (), *, estimated: bool = False
    ) -> HerdState:
        """Publish a step. Stamps are in nanoseconds and must rise, also from run to run."""
        self.stamp, self.status.step, self.next_step = stamp, herd.step, herd.step + 1
        state = HerdState(header=self._header(), run=self.status.run, revision=self.revision)
        state.estimated, state.dogs = estimated, list(dogs)
        fill_state(state, herd)
        if self._tasks:
            self._tasks.publish(task_message(state, *herd.progress))
        self._states.publish(state)
        self._display.full_speed = not self.status.rate
        self._display.show_state(state, self.scenario)
        return state

    def __enter__(self) -> 'Director':
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Publish that the launch ends, and wait briefly for that message to arrive."""
        self.announce(RunStatus.FAILED if error else RunStatus.CLOSED, str(error or ''))
        self._statuses.wait_for_all_acked(Duration(seconds=0.5))
        self._display.close()
        self._heartbeat.stop()

    def _header(self) -> Header:
        return Header(stamp=stamp_of(self.stamp), frame_id=topics.MAP_FRAME)

    def _revise(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.revision += 1
        message = ScenarioRevision(header=self._header(), json=scenario.to_json())
        message.run, message.step = self.status.run, self.next_step
        message.revision = self.revision
        self._revisions.publish(message)
        self.provenance.note_plugins(scenario, self.status.run, self.next_step)
        self._parameters.show(scenario)

    def _move_goal(self, point: Any) -> str:
        unit = self.scenario.units.length
        return self.change({'goal.position': [point.x / unit, point.y / unit]})

    def _on_change(self, request: Change.Request, response: Change.Response) -> Change.Response:
        response.step = self.next_step
        return answer(response, lambda: self.change(parse_overrides(request.assignments)))

    def _on_move_goal(
        self, request: MoveGoal.Request, response: MoveGoal.Response
    ) -> MoveGoal.Response:
        response.step = self.next_step
        return answer(response, lambda: self._move_goal(request.position))

    def _on_goal_pose(self, message: PoseStamped) -> None:
        try:
            self._move_goal(message.pose.position)
        except InputError as error:
            self.node.get_logger().warning(str(error))
