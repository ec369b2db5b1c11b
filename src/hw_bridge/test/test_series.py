"""A sweep's trials under one arming, with the bridge on a virtual clock."""

import dataclasses
import math

import pytest
from floor import Floor
from wheeled_body import QUICK

from hw_bridge.advice import TO_GO_ON
from hw_bridge.bridge import BridgeState, RefusedError
from hw_bridge.homing.coordination import is_at
from hw_bridge.motion import Pose, Velocity
from hw_bridge.run import Phase
from hw_bridge.series import Series, placed_by_hand
from sheepdog_core.errors import RunError

BURGER = 'turtlebot3_burger'


class Lab(Floor):
    """It sends the next trial as a sweep does, as soon as one has ended."""

    poll_every = 4
    series = None
    is_unattended = False

    def __init__(self, sheep=-0.6 + 0j, dog=-0.1 - 0.3j):
        robots = [(BURGER, -0.3j, 0.0), (BURGER, -0.8 + 0j, 0.0)]
        super().__init__(robots, lambda *_: Velocity(0.1, 0.0), QUICK, steps=5)
        self.scenario = dataclasses.replace(
            self.scenario,
            sheep=starting(self.scenario.sheep, sheep, 90.0),
            dog=starting(self.scenario.dog, dog, 180.0),
        )
        self.series, self.starts = Series(self), []
        self.next_run()

    def next_run(self):
        super().next_run()
        self.series.begin_trial()

    def poll(self, now):
        if self.series:
            if self.is_unattended:
                self.series.arm_when_ready(now)
            self.series.poll(now)
            if self.phase is Phase.FINISHED:
                self.next_run()
        super().poll(now)

    def on_step(self, herd, now):
        super().on_step(herd, now)
        if self.series and herd.step == 0:
            self.starts.append([self.pose('sheep_0'), self.pose('dog_0')])

    def reaches(self, state):
        self.run(30, until=lambda: self.bridge.state is state)
        return self.bridge.state is state

    def moves(self, seconds):
        before = list(map(self.pose, self.bodies))
        return self.run(seconds) and before != list(map(self.pose, self.bodies))


def starting(species, at, heading):
    return dataclasses.replace(species, positions=((at.real, at.imag),), headings=(heading,))


def test_nothing_moves_before_the_arming_and_then_each_trial_begins_at_its_starts():
    lab = Lab()
    assert not lab.moves(3)
    assert f'{TO_GO_ON}arm' in lab.series.situation(lab.now)
    lab.series.arm(lab.now)
    assert TO_GO_ON not in lab.series.situation(lab.now)
    lab.run(60, until=lambda: len(lab.starts) == 3)
    assert len(lab.starts) == 3
    for sheep, dog in lab.starts:
        assert is_at(sheep, Pose(-0.6 + 0j, math.pi / 2))
        assert is_at(dog, Pose(-0.1 - 0.3j, math.pi))
    assert lab.events == []


def stop_and_clear(lab):
    lab.series.stop(lab.now)
    lab.run(0.2)
    assert f'{TO_GO_ON}clear' in lab.series.situation(lab.now)
    with pytest.raises(RefusedError, match='latched'):
        lab.series.arm(lab.now)
    lab.bridge.clear(lab.now)


def flatten_a_battery(lab):
    lab.bodies['dog_0'].problem = lambda _: 'its battery is low'
    lab.run(2.5)
    assert f'{TO_GO_ON}fix dog_0, then arm' in lab.series.situation(lab.now)
    with pytest.raises(RefusedError, match='dog_0: its battery is low'):
        lab.series.arm(lab.now)
    del lab.bodies['dog_0'].problem


@pytest.mark.parametrize('state', [BridgeState.RETURNING, BridgeState.ARMED, BridgeState.DISARMED])
@pytest.mark.parametrize(
    'halt', [stop_and_clear, flatten_a_battery, lambda lab: lab.series.disarm(lab.now)]
)
def test_after_any_halt_only_a_person_lets_the_sweep_go_on(state, halt):
    lab = Lab()
    lab.series.arm(lab.now)
    assert lab.reaches(state)
    halt(lab)
    lab.run(0.5)
    assert not lab.moves(3)
    assert (('ended_early', '') in lab.events) == (state is BridgeState.ARMED)
    lab.series.arm(lab.now)
    assert lab.reaches(BridgeState.ARMED)
    assert abs(lab.starts[-1][0].position + 0.6) < 0.03


def test_a_robot_that_finds_no_way_is_to_be_carried_and_a_rehearsal_gives_up():
    lab = Lab(dog=0.9 + 0j)  # in the obstacle
    lab.series.arm(lab.now)
    lab.run(30, until=lambda: not lab.series.is_armed)
    assert lab.series.situation(lab.now).endswith(
        '\n  first put dog_0 at x = 0.90 m, y = 0.00 m, facing 180°'
    )
    lab.is_unattended = True
    with pytest.raises(RunError, match='dog_0: it finds no way'):
        lab.run(30)
    assert lab.starts == []


def test_a_rehearsal_arms_by_itself_but_not_after_a_person_has_disarmed_it():
    lab = Lab()
    lab.is_unattended = True
    assert lab.reaches(BridgeState.RETURNING)
    lab.series.disarm(lab.now)
    lab.run(0.5)
    assert not lab.moves(3)


def test_robots_that_are_placed_by_hand_are_armed_for_one_trial(monkeypatch):
    roster, scenario = (lab := Lab()).bridge.roster, lab.scenario
    assert placed_by_hand(roster, scenario) == []
    untracked = dataclasses.replace(roster, motion_capture=None)
    assert placed_by_hand(untracked, scenario) == ['sheep_0', 'dog_0']
    monkeypatch.setattr('hw_bridge.series.placed_by_hand', lambda *_: ['sheep_0'])
    lab = Lab()
    lab.series.arm(lab.now)
    assert lab.reaches(BridgeState.ARMED)
    lab.run(2)
    assert not lab.moves(3)
    assert len(lab.starts) == 1
    assert 'put sheep_0 at x = -0.60 m, y = 0.00 m, facing 90°' in lab.series.situation(lab.now)
