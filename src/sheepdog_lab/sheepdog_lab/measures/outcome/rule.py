"""A scenario's rule of success, applied to each frame."""

import inspect
import re
from functools import cached_property

import numpy as np

from sheepdog_core.agents.plugins import load_plugin
from sheepdog_core.arrays import Flags, Floats, Integers, Records
from sheepdog_core.herd import Verdict
from sheepdog_core.inside import corners_of, count_inside, inside_each, needed_of, split_counts
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.goal_schema import DEFEND, GATHER, ROUTE, SPLIT, Goal, Success
from sheepdog_core.scenario.schema import TASK
from sheepdog_core.settings import is_under
from sheepdog_core.wording import counted, listed
from sheepdog_lab.frames import Tracks
from sheepdog_lab.labels import title_of

_SHEEP_COUNT = re.compile(r'sheep\.(groups\.\d+\.)?count')
_RULE_KEYS = ('goal.success', 'goal.second.share', 'goal.nalepka.contained', 'goal.nalepka.judged')


class Judgement:
    """What a scenario's rule makes of some frames, of one run or of many worlds."""

    def __init__(
        self,
        scenario: Scenario,
        goals: Floats,
        sheep: Floats,
        centres: Floats,
        stage: Integers,
        verdict: Integers,
    ) -> None:
        self._scenario, self._goals, self._sheep = scenario, goals, sheep
        self.centres = centres  # (frames, 2): of the herd
        self.stage, self.verdict = stage, verdict

    @cached_property
    def inside(self) -> Flags:
        """(frames, sheep): in the goal or the second one. A waypoint of a route is neither."""
        inside = inside_by_frame(self._scenario, self._goals, self._sheep)
        if (goal := self._scenario.goal).has_route:
            inside[self.stage < len(goal.waypoints)] = False
        return inside | self.in_second if goal.second else inside

    @cached_property
    def in_second(self) -> Flags:
        goal = self._scenario.goal
        places = np.full(self._goals.shape, goal.second.position if goal.second else np.nan)
        sheep = np.ascontiguousarray(self._sheep)
        return inside_each(sheep, places, goal.second_tolerance, np.zeros((0, 2)))

    @cached_property
    def centred(self) -> Flags:
        """Whether the herd's centre is inside the goal."""
        return inside_by_frame(self._scenario, self._goals, self.centres[:, None])[:, 0]

    @cached_property
    def met(self) -> Flags:
        """Whether each frame meets the rule, leaving out its hold."""
        if self._scenario.goal.kind != GATHER:
            return self.verdict >= Verdict.MET
        if (share := self._scenario.goal.success.share) is None:
            return self.centred
        needed = needed_of(share, self._sheep.shape[1])
        return count_inside(self.inside) >= needed


class Hold:
    """Finds the stretch of a run that meets the rule for long enough."""

    def __init__(self) -> None:
        self.since: int | None = None  # the step at which the present stretch began
        self.success_step: int | None = None  # if the run ended here
        self.is_final = False  # whether no later step can take that back

    def add(self, steps: Integers, met: Flags, won: Flags, resumed: Flags, rule: Success) -> None:
        """Take the next steps. A stretch begins anew at each that is `resumed` after a pause."""
        if self.is_final:
            return
        if not met.any():
            self.since = self.success_step = None
            return
        goes_on = np.append(self.since is not None, met[:-1]) & ~resumed
        starts = np.maximum.accumulate(np.where(goes_on, self.since or 0, steps))
        self.since = int(starts[-1]) if met[-1] else None
        held = met & (steps + 1 - starts >= rule.hold)
        self.success_step = self.since if held[-1] else None
        if (done := won if rule.until_end else won | held).any():
            self.since = self.success_step = int(starts[done.argmax()])
            self.is_final = True


def judged(scenario: Scenario, tracks: Tracks, measures: Records) -> Judgement:
    """Apply the rule to frames with their `MEASURES`."""
    centres = np.column_stack([measures['centre_x'], measures['centre_y']])
    return Judgement(scenario, tracks.goal, tracks.sheep, centres, tracks.stage, tracks.verdict)


def route_left(goal: Goal, stage: Integers) -> Floats | float:
    """Return the length of a route beyond each stage's place, which adds to the goal's distance."""
    if not goal.has_route:
        return 0.0
    legs = np.append(np.hypot(*np.diff(goal.places, axis=0).T), 0.0)
    return np.asarray(np.cumsum(legs[::-1])[::-1].take(stage, mode='clip'))


def inside_by_frame(scenario: Scenario, goals: Floats, points: Floats) -> Flags:
    """Tell which of (frames, points, 2) are inside each frame's goal."""
    points, goals = np.ascontiguousarray(points), np.ascontiguousarray(goals)
    return inside_each(points, goals, scenario.goal.tolerance, corners_of(scenario))


def share_needed(scenario: Scenario) -> float | None:
    """Return the share of the sheep that must be inside, if the task counts them."""
    goal = scenario.goal
    return None if goal.keep_out else goal.success.share or (1.0 if goal.kind == SPLIT else None)


def rule_text(scenario: Scenario, count: int | None = None) -> str:
    """State a rule, as in `95 of 100 sheep inside the goal` for a herd of a known `count`."""
    goal, rule = scenario.goal, scenario.goal.success
    if rule.share is None:
        who = "the herd's centre"
    elif count is None:
        who = f'{rule.share * 100:g}% of the sheep'
    else:
        who = f'{needed_of(rule.share, count):,} of {count:,} sheep'
    text = f'{who} inside the goal'
    if goal.kind == DEFEND:
        return 'no sheep inside the goal at any step'
    if goal.kind == 'nalepka':
        keys = scenario.document['goal']['nalepka']
        return f'{text} for {keys["contained"]:.0%} of the last {keys["judged"]:.0%} of the run'
    if goal.kind == SPLIT:
        text = _split_text(goal, count)
    elif goal.kind not in (GATHER, ROUTE):
        text = _own_text(scenario)
    if rule.hold > 1:
        text += f' for {rule.hold:,} steps in a row'
    if rule.until_end:
        text += ' up to the end of the run' if rule.hold > 1 else ' at the end of the run'
    return f'{text}, after {counted(len(goal.waypoints), "waypoint")}' if goal.has_route else text


def rule_of_all_seeds(scenario: Scenario, *, counted_out: bool = False) -> str:
    """State a rule without taking what one seed has drawn for a fact of the scenario."""
    is_counted = counted_out and not any(map(_SHEEP_COUNT.fullmatch, scenario.ranges))
    text = rule_text(scenario, scenario.sheep.count if is_counted else None)
    drawn = listed(key for key in scenario.ranges if is_under(key, *_RULE_KEYS))
    return f'{text}, with the {drawn} of seed {scenario.seed}' if drawn else text


def _split_text(goal: Goal, count: int | None) -> str:
    assert goal.second
    share, second = goal.success.share or 1.0, goal.second.share
    if count is None:
        parts = f'{share * (1.0 - second):.0%} of the sheep', f'{share * second:.0%}'
    else:
        needed = split_counts(second, share, count)
        parts = f'{needed[0]:,} of {count:,} sheep', f'{needed[1]:,}'
    return f'{parts[0]} inside the goal and {parts[1]} inside the second'


def _own_text(scenario: Scenario) -> str:
    """A bag's task is not imported, so only its name is known."""
    text, name = f'the task {title_of(scenario.goal.kind)} to be met', scenario.goal.kind
    about = load_plugin(TASK, name).behaviour.__doc__ if TASK in scenario.parameters else None
    return f'{text} ({inspect.cleandoc(about).splitlines()[0].rstrip(".")})' if about else text
