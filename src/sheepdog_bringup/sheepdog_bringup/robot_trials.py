"""Run the trials of a sweep on robots, in one launch whose bridge holds the arming."""

import argparse
import contextlib
import dataclasses
import itertools
import os
import re
import select
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import numpy as np

from hw_bridge.assignment import check_assignment
from hw_bridge.ignored_keys import ignored_keys
from hw_bridge.roster import Roster, load_roster, roster_data
from hw_bridge.safety.fence import Fence
from hw_bridge.safety.limits import robot_limits
from occlusion_sim.physics.placement import place_herd
from sheepdog_bringup.compiling import compile_rules
from sheepdog_bringup.plan.arguments import parse_arguments
from sheepdog_bringup.plan.planner import planned_launch
from sheepdog_bringup.supervisor import supervised
from sheepdog_core.agents.plugins import import_edits
from sheepdog_core.agents.plugins.trust import files_named
from sheepdog_core.agents.plugins.versions import versions_of
from sheepdog_core.errors import InputError, RunError, blamed_on
from sheepdog_core.herd import DOG, SHEEP
from sheepdog_core.loading import scenario_from_json
from sheepdog_core.loading.changes import differing_keys, seeded
from sheepdog_core.loading.layers import flatten
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.schema import is_fixed
from sheepdog_core.wording import say
from sheepdog_emulation.rosters import made_up_roster
from sheepdog_lab.experiments.attempts import (
    VARIANT_TAG,
    Attempt,
    Attempts,
    poses_of,
    starting_from,
)
from sheepdog_lab.experiments.trials import Trial, TrialResult
from sheepdog_lab.experiments.variants import Design

if TYPE_CHECKING:
    from hw_bridge.ros.series import SeriesClient

MOST_ATTEMPTS = 5  # at one trial, in one command
_POLL_SECONDS = 0.1
_LINGER_SECONDS = 0.5  # in which the last events and false stops reach the bag
_REMINDER_SECONDS = 20  # between the lines that say what the robots are doing
_MOST_LINES = 100  # that are read at a time; a terminal gives them one by one
_IF_BUSY = 'a busy computer disturbs emulated robots, so leave a core free for them'
_CHEAPER = ', or do without the camera, as with --robots turtlebots_mocap and a new --out'
_PROMPT = "to arm, leave the floor and press Enter. 'sheepdog robots' has the other actions"
# The keys of a roster that say which robots run, and within what limits. The others say how those
# are reached, seen and calibrated, which may change from one day to the next.
_DECIDING_KEY = re.compile(
    r'robots\.\w+\.(address|cmd_vel|type|radius|max_speed|max_turn_rate)'
    r'|(types|safety|flash|emulation)\..+|lidar\.(target_radius|noise)|\w+\.fence'
)


def shuffled(trials: Iterable[Trial], variants: int) -> list[Trial]:
    """Go seed by seed. Each seed has its own order, which a resumed sweep keeps."""

    def place(trial: Trial) -> tuple[int, int]:
        return trial.seed, np.random.default_rng(trial.seed).permutation(variants)[trial.number]

    return sorted(trials, key=place)


class RobotTrials:
    """Takes the place of a sweep's workers. It refuses all bad input before anything is written."""

    def __init__(self, design: Design, attempts: Attempts, options: argparse.Namespace) -> None:
        self._design, self._attempts, self._options = design, attempts, options
        self._scenarios = [scenario_from_json(variant.scenario) for variant in design.variants]
        self._is_emulated = options.backend == 'emulated'
        if not (options.robots or self._is_emulated):
            raise InputError('--backend hardware: needs --robots ROSTER')
        if not 0 <= (options.domain or 0) <= 232:
            raise InputError('--domain: must be from 0 to 232')
        first = self._scenarios[0]
        self._roster = load_roster(options.robots) if options.robots else made_up_roster(first)
        for scenario in self._scenarios:
            self._check_variant(self._roster, scenario)
        self._planned = {
            (number, seed): self._scenario_of(number, seed)
            for number, seed in itertools.product(range(len(design.variants)), design.seeds)
        }
        self._launch = contextlib.ExitStack()
        if options.workers or options.scheduler:
            say('robots run one trial at a time; the workers only simulate each trial afterwards')

    def record(self) -> dict[str, Any]:
        """Return what else a resumed sweep must have in common with this one."""
        data = roster_data(self._roster) | ({} if self._is_emulated else {'emulation': None})
        keys = {key: value for key, value in sorted(flatten(data)) if _DECIDING_KEY.fullmatch(key)}
        keys['tracker'] = ''.join(self._roster.tracking_keys)
        return {'source': f'backend {self._options.backend}', 'roster': keys}

    def run(self, trials: Iterable[Trial]) -> Iterator[TrialResult]:
        self._attempts.read_new()
        waiting = []
        for trial in shuffled(trials, len(self._scenarios)):
            if attempt := self._attempts.counted(trial.number, trial.seed):
                yield attempt.result  # It finished just before a kill.
            else:
                waiting.append(trial)
        if waiting:
            with self._launch:
                series, check = self._start(self._planned[waiting[0][:2]])
                for trial in waiting:
                    yield self._until_it_counts(trial, series, check).result

    def close(self) -> None:
        self._launch.close()

    def _check_variant(self, roster: Roster, scenario: Scenario) -> None:
        first = self._scenarios[0]
        check_assignment(roster, scenario)
        ignored = ignored_keys(roster, first, emulated=self._is_emulated)
        ignored |= ignored_keys(roster, scenario, emulated=self._is_emulated)
        for key in differing_keys(first, scenario):
            if reason := 'one launch runs them all' if is_fixed(key) else ignored.get(key):
                raise InputError(
                    f'{key}: cannot differ between the trials, since {reason}; '
                    'run a sweep for each value'
                )

    def _scenario_of(self, number: int, seed: int) -> Scenario:
        """The starts are those of a simulated trial, unless the robots would overlap there."""
        with blamed_on(f'seed {seed}'):
            roster, scenario = self._roster, seeded(self._scenarios[number], seed)
            if scenario.ranges:
                self._check_variant(roster, scenario)
        names = [name for name in scenario.agent_names if name in roster.robots]
        radius = max(
            scenario.radius, *(robot_limits(roster, n, scenario.radius).radius for n in names)
        )
        with blamed_on(f'seed {seed}'):
            herd = place_herd(dataclasses.replace(scenario, radius=radius, contact=True))
        if roster.tracking:
            fence = Fence(roster, scenario)
            for name, place in zip(scenario.agent_names, herd.positions, strict=True):
                if name in names and fence.beyond(complex(*place)):
                    raise InputError(
                        f"seed {seed}: {name} starts outside the roster's fence; move its start"
                    )
        else:  # Random headings cannot be set by eye, and `zero` needs the robots to face along x.
            given = [bool(scenario.species(kind).headings) for kind in (SHEEP, DOG)]
            herd.bodies['heading'] *= np.repeat(given, [scenario.sheep.count, scenario.dog.count])
        keys = {'seed': seed, f'tags.{VARIANT_TAG}': number}
        return starting_from(self._design.variants[number], poses_of(herd), keys)

    def _start(self, first: Scenario) -> tuple['SeriesClient', Callable[[], None]]:
        """Launch the nodes. Return the link to them, and what raises if they have ended."""
        enter, options = self._launch.enter_context, self._options
        for scenario in self._scenarios:
            compile_rules(scenario)
        file = Path(enter(tempfile.TemporaryDirectory(prefix='sheepdog-')), 'sweep.json')
        file.write_text(first.to_json(), 'utf-8')
        self._attempts.bags.mkdir(exist_ok=True)
        names = (self._attempts.bags / f'launch{number}' for number in itertools.count(1))
        given = {
            name: getattr(options, name) for name in ('backend', 'robots', 'network', 'domain')
        }
        given |= {'scenario': file, 'hold': True, 'arm': self._is_emulated}
        given['record'] = next(name for name in names if not any(name.parent.glob(f'{name.name}*')))
        texts = {name: str(value) for name, value in given.items() if value is not None}
        files = [name for each in self._scenarios for name in files_named(each.document)]
        plan = enter(planned_launch(parse_arguments(texts), series_files=files))
        signals: list[int] = []
        is_running = enter(supervised(plan, signals))
        assert plan.network
        plan.network.join()
        from hw_bridge.ros.client import connected
        from hw_bridge.ros.series import SeriesClient

        def check() -> None:
            if not is_running():
                raise KeyboardInterrupt if signals else RunError('the bridge was ended')

        return SeriesClient(enter(connected())), check

    def _until_it_counts(
        self, trial: Trial, series: 'SeriesClient', check: Callable[[], None]
    ) -> Attempt:
        scenario = self._planned[trial[:2]]
        title = ', '.join(
            filter(None, [self._design.grid.describe(trial.number), f'seed {trial.seed}'])
        )
        for _ in range(MOST_ATTEMPTS):
            say(f'next trial: {title}')
            series.request(scenario)
            _attend(series, check, lambda: series.has_begun)
            import_edits()  # The agents have read their files by now.
            if versions_of(scenario) != trial.variant.versions:
                raise InputError('the code has changed during the sweep; undo that to resume it')
            _attend(series, check, lambda: series.is_recorded)
            series.listen(_LINGER_SECONDS)
            for attempt in self._attempts.read_new():
                if attempt.counts:
                    outcome = attempt.result.summary['failure'] or 'success'
                    say(f'{title}: {outcome}, in {attempt.bag}')
                    return attempt
                say(f'{title}: disturbed, and kept in {attempt.bag}: {attempt.notes}')
                if self._is_emulated:
                    say(_IF_BUSY + (_CHEAPER if self._roster.camera else ''))
        raise RunError(f'{title}: was disturbed {MOST_ATTEMPTS} times; mend the cause, and resume')


def _attend(series: 'SeriesClient', check: Callable[[], None], until: Callable[[], bool]) -> None:
    """Wait, and tell the operator what to do. Only a bare Enter in answer to that arms."""
    from hw_bridge.ros.console import arm

    shown, activity, since, due = '', '', 0.0, 0
    while not until():
        series.listen(_POLL_SECONDS)
        check()
        now = monotonic()
        if series.activity != activity:
            activity, since, due = series.activity, now, _REMINDER_SECONDS
        if activity and now - since >= due:
            say(f'{activity}, for {due} s')
            due += _REMINDER_SECONDS
        typed, advice = _typed(), series.advice
        if advice and (advice != shown or typed.strip()):  # A typed "stop" must not arm.
            say(f'{advice}{series.faults}')
            say(_PROMPT)
        elif advice and typed.endswith(b'\n'):
            try:
                say(arm(series.client))
            except RunError as refusal:
                say(str(refusal))
        shown = advice


def _typed() -> bytes:
    """Take all that has been typed. A job in the background must not read its terminal."""
    typed = b''
    with contextlib.suppress(OSError, AttributeError):  # It may be closed.
        stdin = sys.stdin.fileno()
        is_ours = not os.isatty(stdin) or os.tcgetpgrp(stdin) == os.getpgrp()
        for _ in range(_MOST_LINES if is_ours else 0):
            if select.select([stdin], [], [], 0)[0]:
                typed += os.read(stdin, 2**16)
    return typed
