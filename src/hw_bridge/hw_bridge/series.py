"""The trials of a sweep, one after another. One arming holds until anything goes wrong."""

import math

from hw_bridge.advice import TO_GO_ON
from hw_bridge.bridge import BUT_NOT, HOME, BridgeState, RefusedError
from hw_bridge.drivers.driver import LOST_AFTER
from hw_bridge.motion import Pose
from hw_bridge.roster import Roster
from hw_bridge.run import NODE_TIMEOUT, Phase, Runs
from sheepdog_core.errors import RunError
from sheepdog_core.herd import DOG, SHEEP, agent_name
from sheepdog_core.scenario import Scenario

_MOST_DRIVES = 3  # to one start, with nobody watching


def placed_by_hand(roster: Roster, scenario: Scenario) -> list[str]:
    """Name the real bodies that cannot drive to their starts."""
    others = {*roster.simulated_agents(scenario), *(roster.robots if roster.tracking else ())}
    return [name for name in scenario.agent_names if name not in others]


def starts_in(scenario: Scenario) -> dict[str, Pose]:
    """Return the starts of a trial, whose scenario gives each position and each heading."""
    starts = {}
    for kind in (SHEEP, DOG):
        species = scenario.species(kind)
        given = zip(species.positions or (), species.headings or (), strict=False)
        for number, (place, heading) in enumerate(given):
            starts[agent_name(kind, number)] = Pose(complex(*place), math.radians(heading))
    return starts


class Series:
    """Drives to the starts of each new run, and starts it. It only asks what an operator could."""

    def __init__(self, runs: Runs) -> None:
        self._runs, self._bridge = runs, runs.bridge
        self.is_armed = False
        self._by_hand = placed_by_hand(runs.bridge.roster, runs.scenario)
        self._is_attended = False  # a person has halted it, so nobody else may arm it
        self._starts: dict[str, Pose] = {}
        self._drives, self._has_driven = 0, False  # to these starts, and since it was armed
        self._unfit_since = self._paused_since = math.inf

    @property
    def _is_waiting(self) -> bool:
        """Whether there is a trial that has not begun."""
        return self._runs.next_step == 0

    def begin_trial(self) -> None:
        """Take up the run that has just been prepared."""
        self._starts, self._drives, self._has_driven = starts_in(self._runs.scenario), 0, False
        robots = (robot.name for robot in self._bridge.agents if robot.driver and robot.monitor)
        self._bridge.homes = {name: self._starts[name] for name in robots if name in self._starts}

    def arm(self, now: float) -> str:
        if self.is_armed:
            return 'the sweep is armed already'
        self._bridge.require_disarmed()
        if not self._is_waiting:
            raise RefusedError('the next trial is not ready yet; try again in a moment')
        if unfit := self._bridge.unfit(now):
            raise RefusedError(f'not armed:{unfit}')
        self.is_armed, self._is_attended, self._has_driven = True, False, False
        reach = 'this trial' if self._by_hand else 'every trial, and each drive to a start'
        return f'armed for {reach}{self._bridge.warnings()}'

    def disarm(self, now: float) -> str:
        self.is_armed, self._is_attended = False, True
        return self._bridge.disarm(now)

    def stop(self, now: float) -> str:
        self.is_armed, self._is_attended = False, True
        return self._bridge.stop(now)

    def arm_when_ready(self, now: float) -> None:
        """Stand in for the operator of emulated robots, and give up rather than wait for ever."""
        bridge = self._bridge
        is_idle = self._is_waiting and bridge.state is BridgeState.DISARMED
        if self.is_armed or self._is_attended or not is_idle:
            self._paused_since = math.inf
            return
        self._paused_since = min(self._paused_since, now)
        if self._drives >= _MOST_DRIVES or now - self._paused_since > NODE_TIMEOUT:
            raise RunError(f'the robots cannot run:{bridge.unfit(now) or " " + bridge.reason}')
        if bridge.get_ready(now):
            self.arm(now)

    def poll(self, now: float) -> None:
        """Call it between the polls of the bridge and of the runs."""
        bridge, runs = self._bridge, self._runs
        if bridge.state in (BridgeState.ARMED, BridgeState.RETURNING):
            if out := next((robot for robot in bridge.robots.values() if robot.fault), None):
                self._pause(now, f'{out.name} is out')
        elif runs.phase is Phase.FINISHED:
            self.is_armed = self.is_armed and not self._by_hand
        elif not self._is_waiting:  # It was halted, so it could not count if it went on.
            self.is_armed = False
            runs.end(now)
        elif bridge.state is BridgeState.STOPPED or (self._has_driven and bridge.reason != HOME):
            self.is_armed = False
        elif self.is_armed:
            self._set_out(now)

    def situation(self, now: float) -> str:
        """Say how things stand. It has `TO_GO_ON` only while it waits for a person."""
        bridge = self._bridge
        if self.is_armed and bridge.state is BridgeState.DISARMED:
            return f'{bridge.reason}; the sweep is still armed, and goes on by itself'
        if self._runs.phase is Phase.FINISHED:
            return bridge.reason
        if TO_GO_ON not in (situation := self._runs.situation(now)):
            return situation
        names = [*self._by_hand, *(n for n in bridge.homes if f'{BUT_NOT} {n}:' in bridge.reason)]
        return situation + ''.join(
            f'\n  first put {name} at x = {at.real:.2f} m, y = {at.imag:.2f} m, '
            f'facing {round(math.degrees(heading))}°'
            for name, (at, heading) in self._starts.items()
            if name in names
        )

    def _set_out(self, now: float) -> None:
        bridge = self._bridge
        poses = (bridge.gate.known_pose(bridge.robots[name], now) for name in bridge.homes)
        if bridge.unfit(now) or not all(poses):  # A start must be measured.
            self._unfit_since = min(self._unfit_since, now)
            if now - self._unfit_since > LOST_AFTER:
                self._pause(now, 'not every robot is fit for the next trial')
            return
        self._unfit_since = math.inf
        if bridge.away and not self._has_driven:
            self._drives, self._has_driven = self._drives + 1, True
            bridge.return_to_start(now)
        else:
            self._runs.arm(now)

    def _pause(self, now: float, reason: str) -> None:
        self.is_armed = False
        self._bridge.disarm(now, reason)
