"""Success by a scenario's rule, and the ways to fail."""

import itertools

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import sheepdog as sd
from sheepdog_core.inside import needed_of
from sheepdog_core.loading import load_scenario
from sheepdog_lab import thinning
from sheepdog_lab.frames import Tracks
from sheepdog_lab.measures.outcome.rule import inside_by_frame
from sheepdog_lab.measures.outcome.success import OUTCOME_KEYS
from sheepdog_lab.measures.summary import Summariser

IN, OUT = 0.0, 300.0  # the goal is at 0, with a tolerance of 100; a gap of 500 splits the herd


def rule(share=None, hold=1, **others):
    keys = {'goal.success.share': share, 'goal.success.hold': hold, 'goal.position': [0, 0]}
    return load_scenario('paper', {'units.length': 1.0, **keys, **others})


TWO_THIRDS_FOR_3 = rule(2 / 3, 3)


def along_x(sheep, dog=400.0):
    tracks = Tracks.blank(len(sheep), len(sheep[0]), 1)
    tracks.time[:] = np.arange(len(sheep))
    for positions, x in ((tracks.sheep, sheep), (tracks.dogs[:, 0], dog), (tracks.goal, 0.0)):
        positions[..., 0] = x
        positions[..., 1] = positions[..., 0] * 0.0
    return tracks


def outcome(scenario, tracks, cuts=()):
    summariser = Summariser(scenario)
    for start, end in itertools.pairwise([0, *sorted(cuts), len(tracks)]):
        summariser.add(tracks[start:end])
    summary = summariser.summary()
    assert summary['success_step'] == summariser.success_step
    return tuple(summary[key] for key in OUTCOME_KEYS)


@pytest.mark.parametrize(
    ('share', 'count', 'needed'), [(0.07, 100, 7), (5 / 6, 6, 5), (0.95, 30, 29), (1e-12, 5, 1)]
)
def test_a_share_is_rounded_up_without_a_slip(share, count, needed):
    assert needed_of(share, count) == needed


def test_two_sheep_far_apart_arrive_but_do_not_succeed():
    keys = {'sheep.positions': [[-3400, -400], [2600, -400]], 'steps': 5, 'goal.success.share': 1}
    summary = sd.trial('paper', keys).summary
    assert (summary['arrival_step'], summary['success']) == (0, False)


def test_without_a_rule_success_is_the_arrival():
    summary = sd.trial('paper').summary
    assert summary['success'] is True
    assert (summary['success_step'], summary['failure']) == (summary['arrival_step'], None)


@given(st.integers(0, 2**32), st.sets(st.integers(1, 29)))
def test_any_chunks_agree_with_the_definition(seed, cuts):
    sheep = np.random.default_rng(seed).choice([IN, OUT, np.nan], (30, 3), p=[0.45, 0.45, 0.1])
    met = (sheep == IN).sum(axis=1) >= 2
    step = next((step for step in range(28) if met[step : step + 3].all()), None)
    settled = (sheep[15:] == IN).sum() / (~np.isnan(sheep[15:])).sum()
    found = outcome(TWO_THIRDS_FOR_3, along_x(sheep), cuts)
    assert found[:3] == (step is not None, step, settled)
    assert found == outcome(TWO_THIRDS_FOR_3, along_x(sheep))


def test_an_interruption_starts_the_hold_again():
    tracks = along_x([[IN] * 3] * 6)
    tracks.paused[2:] = 4.0
    assert outcome(TWO_THIRDS_FOR_3, tracks, [2])[1] == outcome(TWO_THIRDS_FOR_3, tracks)[1] == 2


def test_each_step_is_judged_by_the_goal_that_it_had():
    summariser, tracks = Summariser(rule(1, 2)), along_x([[OUT]] * 3)
    summariser.add(tracks)
    summariser.scenario = rule(1, 2, **{'goal.tolerance': 400})
    summariser.add(tracks)
    assert summariser.success_step == 3


def test_a_very_long_run_is_thinned_alike_in_any_chunks(monkeypatch):
    monkeypatch.setattr(thinning, 'MOST_STEPS', 64)
    tracks = along_x(np.where(np.arange(1000) < 750, OUT, IN)[:, None])
    found = outcome(rule(1), tracks)
    assert found == outcome(rule(1), tracks, range(7, 1000, 7))
    assert found[2] == pytest.approx(0.5, abs=0.02)


def test_without_a_goal_nothing_is_judged():
    tracks = along_x([[IN]] * 3)
    tracks.goal[:] = np.nan
    assert outcome(rule(), tracks) == (None,) * 4


@pytest.mark.parametrize('area', [[[-2, -1], [2, 1]], [[-2, -2], [2, -2], [2, 2], [0, 1], [-2, 2]]])
def test_the_area_counts_while_the_goal_stands_in_it(area):
    scenario = rule(**{'goal.area': area, 'goal.tolerance': 2, 'radius': 0.1})
    random = np.random.default_rng(0)
    goals, points = random.integers(-3, 4, (40, 2)) / 1.0, random.integers(-6, 7, (40, 50, 2)) / 2
    for goal, own, inside in zip(
        goals, points, inside_by_frame(scenario, goals, points), strict=True
    ):
        if polygon := scenario.goal.polygon_at(goal):
            assert (inside == shapely.intersects_xy(polygon, own)).all()
        else:
            assert (inside == (np.hypot(*(own - goal).T) <= 2)).all()


def test_a_dog_that_is_still_getting_behind_the_herd_has_not_stalled():
    assert sd.trial('paper', {'steps': 100}).summary['failure'] == 'out of time'
    assert sd.trial('paper', {'dog.strategy': 'center'}).summary['failure'] == 'stalled'


def test_the_pen_asks_for_sheep_and_not_for_their_centre():
    positions = [[125, 10], [125, 70]]
    summary = sd.trial('pen', {'sheep.positions': positions, 'steps': 101}).summary
    assert (summary['arrival_step'], summary['success']) == (0, False)


def path(*corners):
    return np.interp(np.linspace(0, 1, 801), np.linspace(0, 1, len(corners)), corners)


@pytest.mark.parametrize(
    ('failure', 'first', 'second', 'dog'),
    [
        ('never found', path(900, 900), path(900, 900), 3000),
        ('never found', path(900, 0, 0), path(7000, 7000), path(1100, 200, 200)),
        ('split', path(900, 0, 0), path(900, 2000), path(1100, 200, 200)),
        ('overshot', path(900, -600), path(900, -600), path(1100, -400)),
        ('stalled', path(900, 500, 500), path(900, 500, 500), path(1100, 700, 700)),
        ('stalled', path(900, 0, 0), path(900, 200, 200), path(1100, 400, 400)),
        ('out of time', path(900, 300), path(900, 300), path(1100, 500)),
        ('out of time', path(900, 900), path(900, 900), path(3000, 2000)),
        ('out of time', path(900, 0), path(900, 0), path(1100, 200)),
    ],
)
def test_a_failed_run_says_how(failure, first, second, dog):
    tracks = along_x(np.column_stack([first, second]), dog)
    assert outcome(rule(1, 200), tracks, [1, 170])[::3] == (False, failure)


@pytest.mark.parametrize(
    ('failure', 'herd', 'goal'),
    [
        ('out of time', path(900, -1100), path(500, -1500)),
        ('out of time', path(900, 900, 1500), path(500, 1300, 1900)),  # the goal passes the herd
        ('stalled', path(900, 900), path(500, -1500)),
        ('stalled', path(900, 900), path(-1500, 500)),
    ],
)
def test_a_herd_that_follows_a_moving_goal_has_not_stalled(failure, herd, goal):
    tracks = along_x(np.column_stack([herd, herd]), herd + 200)
    tracks.goal[:, 0] = goal
    assert outcome(rule(1, 700), tracks, [1, 170])[::3] == (False, failure)


def test_a_moving_goal_stops_at_the_boundary(capsys):
    keys = {'arena.boundary': [[-905, -900], [900, 900]], 'goal.velocity': [-50, 10], 'steps': 20}
    scenario = sd.load_scenario('paper', keys | {'sheep.count': 2})
    simulation = sd.Simulation(scenario, seeds=[0, 1])
    for _ in range(20):
        simulation.step()
    assert np.divide(simulation.herd.goal, scenario.units.length) == pytest.approx([-900, -300])
    assert simulation.herds.worlds['goal'].tolist() == [list(simulation.herd.goal)] * 2
    assert 'to the boundary, where it stops' in capsys.readouterr().err
