"""The simulated world. It publishes a state, waits for every agent's answer, and moves them all.

Beyond what a `Director` offers, it has /clock, the parameter `rate`, and the services /herd/pause,
/herd/step and /herd/reset.
"""

import time
from collections import deque

from rosgraph_msgs.msg import Clock
from std_msgs.msg import Empty

from occlusion_sim.physics.placement import place_herd
from occlusion_sim.physics.worlds import Worlds
from occlusion_sim.ros.replies import Replies
from occlusion_sim.ros.watchdog import Watchdog
from sheepdog_core.actuators import Actuators
from sheepdog_core.errors import RunError
from sheepdog_core.kernels import on_compiling
from sheepdog_core.wording import say, warn_once
from sheepdog_msgs.msg import DogStatus, Event, RunStatus
from sheepdog_msgs.srv import Reset
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.names import relative
from sheepdog_ros.runtime.conversions import stamp_of
from sheepdog_ros.runtime.director import Director, answer, director_parser
from sheepdog_ros.runtime.executor import steady_timer
from sheepdog_ros.runtime.followers import BEFORE_START
from sheepdog_ros.runtime.heartbeat import COMPILING_TOPIC
from sheepdog_ros.runtime.playback import RATE_HELP, Playback, StepRate
from sheepdog_ros.runtime.process import NodeProcess, run_process
from sheepdog_ros.runtime.qos import WINDOW

_QUICKEST_ANSWER = 100e-6  # seconds
_CLOCK_CHECK_PERIOD = 2.0
_COMPILING = 'compiling the rules that this run needs, which can take a minute the first time'


class LockStep:
    """Nothing here depends on when a message arrives, so a seed fixes the run at any load."""

    def __init__(self, process: NodeProcess, director: Director) -> None:
        self._process, self._director = process, director
        self._scenario = scenario = director.scenario
        self._world: Worlds | None = None  # None until a run's first step
        self._stamps = deque([BEFORE_START], maxlen=WINDOW)
        self._watchdog = Watchdog(process.arguments.start_timeout)
        self._failure: Event | None = None  # of a rule, until the next run has begun
        director.place_herd = place_herd
        node = director.node
        node.create_subscription(Event, relative(topics.FAILURES), self._on_failure, 1)
        node.create_subscription(Empty, relative(COMPILING_TOPIC), self._on_compiling, 1)
        self._replies = Replies(node, scenario, director.external)
        self._clock = node.create_publisher(Clock, topics.CLOCK, 10)
        node.create_service(Reset, relative(topics.RESET), self._on_reset)
        self._playback = Playback(
            node, director.status, lambda: director.scenario.steps, self._on_control
        )
        steady_timer(node, _CLOCK_CHECK_PERIOD, self._check_clock)
        director.announce(RunStatus.STARTING)

    def advance(self) -> float | None:
        """Do what is due, and return the seconds until more may be."""
        director, world = self._director, self._world
        if self._failure:
            self._halt(self._failure)
        elif not self._replies.complete or self._lagging():
            starting = director.status.phase == RunStatus.STARTING
            self._watchdog.check(self._missing, 'did not come up' if starting else 'did not answer')
            # Waking for each answer costs more than reading it, so wait for several.
            time.sleep(_QUICKEST_ANSWER * len(self._replies.missing()))
        elif world is None:
            self._begin_run()
        elif world.herd.step >= director.scenario.steps:
            self._finish_run()
        elif self._playback.is_paused:
            self._enter(RunStatus.PAUSED)
            self._playback.step_rate.interrupt()
        elif (time_left := self._playback.step_rate.time_left()) > 0.0:
            return time_left
        else:
            self._step(world)
        return None

    def _halt(self, failure: Event) -> None:
        """Wait for a reset, for as long as somebody may send one."""
        if self._director.status.run != failure.run:
            self._failure = None
            self._begin_run()
        elif self._director.may_close:
            raise RunError(failure.detail)

    def _lagging(self) -> list[str]:
        status = self._director.status
        if status.phase == RunStatus.FINISHED:
            return self._director.followers.behind(self._stamps[-1], finished=True)
        return self._director.followers.behind(self._stamps[0])

    def _missing(self) -> list[str]:
        if self._replies.complete:
            return self._lagging()
        if not self._director.followers.has_reached('perception', self._stamps[-1]):
            return ['perception']
        return self._replies.missing()

    def _begin_run(self) -> None:
        self._scenario = self._director.scenario
        self._world, self._playback.step_rate = Worlds(self._scenario), StepRate()
        self._actuators = Actuators(self._scenario)
        self._publish(self._world, [], self._process.arguments.start_timeout)
        self._director.announce(RunStatus.STARTING)

    def _step(self, world: Worlds) -> None:
        director, options = self._director, self._process.arguments
        self._enter(RunStatus.RUNNING)
        self._playback.note_step(self._scenario.units.step)
        self._replies.add_external(self._scenario)
        with on_compiling(self._announce_compiling):
            world.step(self._actuators.follow(self._replies.commands, world.herds.worlds['step']))
        # After a change, an agent may have to import another rule.
        changed = director.scenario is not self._scenario
        if changed:
            self._scenario = director.scenario
            world.configure(self._scenario)
            self._actuators.configure(self._scenario)
        self._publish(
            world, self._replies.dogs, options.start_timeout if changed else options.timeout
        )

    def _publish(self, world: Worlds, dogs: list[DogStatus], timeout: float) -> None:
        period = max(1, round(self._scenario.units.step * 1e9))
        stamp = 0 if self._stamps[-1] == BEFORE_START else self._stamps[-1] + period
        self._stamps.append(stamp)
        self._replies.expect(stamp)
        self._watchdog = Watchdog(timeout)
        self._director.publish_state(world.herd, stamp, dogs)
        self._clock.publish(Clock(clock=stamp_of(stamp)))

    def _finish_run(self) -> None:
        if self._director.status.phase != RunStatus.FINISHED:
            self._enter(RunStatus.FINISHED)
            self._playback.step_rate.interrupt()
            self._watchdog = Watchdog(self._process.arguments.start_timeout)
        elif self._director.may_close:
            self._process.stop()

    def _enter(self, phase: int) -> None:
        status, detail = self._director.status, self._director.external.undriven()
        if status.phase != phase or (status.detail != detail and phase != RunStatus.FINISHED):
            status.steps_per_second = self._playback.step_rate.steps_per_second
            self._director.announce(phase, detail)

    def _check_clock(self) -> None:
        if self._director.node.count_publishers(self._clock.topic_name) > 1:
            warn_once(
                f'another node publishes {self._clock.topic_name} too, so a node with use_sim_time '
                'gets both times; to part them, remap /clock'
            )

    def _on_compiling(self, _: Empty) -> None:
        """A node that is compiling has not hung, however long that takes."""
        self._watchdog.restart()
        is_waiting = not self._replies.complete or self._lagging()
        if is_waiting and not self._failure and self._director.status.phase != RunStatus.FINISHED:
            self._announce_compiling()

    def _announce_compiling(self) -> None:
        if self._director.status.detail != _COMPILING:
            self._playback.step_rate.interrupt()
            self._director.announce(RunStatus.STARTING, _COMPILING)

    def _on_failure(self, failure: Event) -> None:
        director = self._director
        # After a reset, the old run's last step may still fail, but the new run needs no answer.
        if self._failure or (failure.run != director.status.run and self._world):
            return
        self._failure = failure
        if failure.run == director.status.run and not director.may_close:
            say(f'the run has halted, and waits for a reset: {failure.detail}')
            director.event(failure.kind, failure.detail)
            director.announce(RunStatus.PAUSED, failure.detail)

    def _on_reset(self, request: Reset.Request, response: Reset.Response) -> Reset.Response:
        director, seed = self._director, request.seed if request.seed >= 0 else None
        if answer(response, lambda: director.start_next_run(director.next_scenario(seed))).success:
            self._world = None
            self._playback.pause_at = None if self._playback.pause_at is None else 0
        response.run = self._director.status.run
        return response

    def _on_control(self, kind: str, detail: str) -> None:
        director = self._director
        director.event(kind, detail)
        if kind == Event.RATE and director.status.phase != RunStatus.FINISHED:
            director.announce(director.status.phase, director.status.detail)


def _run(process: NodeProcess) -> None:
    with Director(process, 'sim', process.arguments.rate) as director:
        process.spin(LockStep(process, director).advance)


def main() -> None:
    parser = director_parser(__doc__)
    parser.add_argument('--rate', type=float, default=1.0, help=RATE_HELP)
    parser.add_argument(
        '--start-timeout', type=float, default=60.0, help='seconds to wait for nodes to come up'
    )
    parser.add_argument('--timeout', type=float, default=15.0, help='seconds to wait in a step')
    parser.add_argument(
        '--lock-step', action='store_true', help="wait for the external agents' answers too"
    )
    run_process(parser, _run)


if __name__ == '__main__':
    main()
