"""A sweep on robots, from its bags to its report. Simulated bags take the place of a launch."""

import argparse
import csv
import itertools
import os
import re
from types import SimpleNamespace

import numpy as np
import pytest

from occlusion_sim.physics.placement import place_herd
from sheepdog_bringup import robot_trials
from sheepdog_bringup.cli import main
from sheepdog_core.loading import load_scenario
from sheepdog_core.loading.changes import seeded
from sheepdog_lab.experiments.dataframes import load_sweep
from sheepdog_lab.experiments.results import figures
from sheepdog_lab.experiments.study import load_study
from sheepdog_lab.experiments.trials import Trial
from sheepdog_lab.experiments.variants import resolve_variants
from sheepdog_lab.runs.loading import load
from sheepdog_lab.trials.trial import run_trial
from sheepdog_ros.graph import topics

pytestmark = pytest.mark.usefixtures('blank_figures', 'trials_run')

SWEEP = ['sweep', 'turtlebots', '--set=steps=12', '--trials=2', '--measure=final_distance']
DOGS = '--vary=dog.strategy=arc,center'
OFFSET = 0.02  # metres by which the dog misses its start


class Bags:
    """Answers each request with a bag. `faults` has a way to go wrong for some of the requests."""

    has_begun = is_recorded = True

    def __init__(self, write_bag, folder, faults):
        self._write, self._folder, self._faults, self.requests = write_bag, folder, faults, []

    def request(self, scenario):
        self.requests.append((scenario.dog.strategy, scenario.seed))
        fault = self._faults.get(len(self.requests))

        def edit(step, topic, message):
            if topic == topics.STATE:
                message.x[-1] += OFFSET
                message.goal.y += OFFSET
                message.x[0] *= np.nan if fault == 'lost' and 3 < step < 9 else 1
                message.x[:4] += 0.1 if fault == 'far' and step == 12 else 0
            return [('/emulator/truth', message)] if topic == topics.STATE else []

        events = [(5, 'robot_out', 'dog_0: its battery is low')] if fault == 'out' else []
        bag = self._folder / f'bags/launch1-{len(self.requests)}'
        kept = {'keep': lambda *at: at[-1] != topics.STATE} if fault == 'driving' else {}
        self._write(bag, scenario, backend='emulated', edit=edit, events=events, **kept)
        if fault in ('killed', 'driving'):
            raise KeyboardInterrupt

    def listen(self, seconds):
        pass


@pytest.fixture
def sweep(write_bag, tmp_path, monkeypatch):
    def sweep(faults):
        bags = Bags(write_bag, tmp_path, faults)
        monkeypatch.setattr(robot_trials.RobotTrials, '_start', lambda *_: (bags, None))
        return bags, [*SWEEP, DOGS, '--backend=emulated', f'--out={tmp_path}']

    monkeypatch.setattr('sheepdog_lab.experiments.gap.SIMULATIONS', 2)
    return sweep


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_disturbed_trials_are_repeated_and_a_kill_loses_no_finished_one(sweep, tmp_path, capsys):
    bags, words = sweep({1: 'out', 2: 'lost', 4: 'killed'})
    assert main(words) == 130
    assert len(load_sweep(tmp_path)) == 1
    (tmp_path / 'bags/empty').mkdir()
    (tmp_path / 'bags/empty/empty.mcap').touch()
    assert main(words) == 0
    assert len(bags.requests) == 6
    assert bags.requests[0] == bags.requests[1] == bags.requests[2]
    trials = load_sweep(tmp_path)
    assert sorted(zip(trials['dog.strategy'], trials['seed'], strict=True)) == sorted(
        {*bags.requests}
    )

    attempts = rows_of(tmp_path / 'attempts.csv')
    assert [row['counts'] for row in attempts] == ['false'] * 2 + ['true'] * 4 + ['false']
    assert 'its battery is low' in attempts[0]['notes']
    assert 'positions were unknown' in attempts[1]['notes']
    assert float(attempts[2]['start_error_m']) == pytest.approx(OFFSET)
    page = (tmp_path / 'report.html').read_text()
    assert '4 trials on emulated robots, not real ones' in page
    assert 'Disturbed and repeated: 2 trials' in page

    # The robots were asked for the starts of the seed, and simulation begins where they stood.
    dog, seed = bags.requests[-1]
    run, measured = load(tmp_path / 'bags/launch1-6'), tmp_path / 'starts/launch1-6.json'
    frames = []
    run_trial(load_scenario('turtlebots', {'seed': seed, 'steps': 1}), [frames.append])
    assert run.tracks.sheep[0] == pytest.approx(frames[0].sheep[0])
    assert load_scenario(measured).dog.positions[0] == pytest.approx((1.5 + OFFSET, -0.7))
    assert load_scenario(measured).goal.position == pytest.approx((-0.9, OFFSET))
    simulated = [
        run_trial(load_scenario(measured, {'seed': each}))['final_distance']
        for each in (seed, seed + 1)
    ]
    (row,) = (
        row
        for row in rows_of(tmp_path / 'gap.csv')
        if (row['dog.strategy'], row['seed'], row['measure']) == (dog, str(seed), 'final_distance')
    )
    assert float(row['gap']) == pytest.approx(run.summary['final_distance'] - np.mean(simulated))

    capsys.readouterr()
    assert main([*SWEEP, DOGS, f'--out={tmp_path}']) == main(['replay', str(tmp_path)]) == 2
    errors = capsys.readouterr().err
    assert 'where its trials come from differs' in errors
    assert 'replay a bag that attempts.csv names' in errors


def test_the_robots_and_their_simulations_have_the_draws_of_the_trials_seed():
    ranges = {'ranges.sheep.start': [[[-1, 0], [0, 1]], [[0, 0], [1, 1]]], 'steps': 1}
    ranges['ranges.goal.tolerance'] = [0.2, 0.4]
    design = resolve_variants(load_study('turtlebots').changed(trials=2), ranges)
    options = argparse.Namespace(backend='emulated', robots=None, domain=None, workers=None)
    options.scheduler = None
    asked = robot_trials.RobotTrials(design, None, options)._planned[0, 1]
    wanted = load_scenario('turtlebots', ranges | {'seed': 1})
    assert place_herd(asked).positions == pytest.approx(place_herd(wanted).positions)
    assert seeded(asked, 2).goal.tolerance == wanted.goal.tolerance


def test_a_trial_that_is_always_disturbed_ends_the_command(sweep, capsys):
    bags, words = sweep(dict.fromkeys(range(9), 'out'))
    assert main(words) == 1
    assert len(bags.requests) == 5
    said = capsys.readouterr().err
    assert 'was disturbed 5 times' in said
    after_the_first = said.split('next trial')[1]
    assert 'leave a core free' in after_the_first
    assert '--robots turtlebots_mocap' in after_the_first


def test_the_report_tells_of_trials_beyond_the_simulated_range(sweep, tmp_path, monkeypatch):
    drawn, draw = {}, figures.interval_figure

    def note(grid, estimate, measure, **options):
        drawn[options.get('name', '').partition('\n')[0]] = figures.view_of(estimate)
        return draw(grid, estimate, measure, **options)

    monkeypatch.setattr(figures, 'interval_figure', note)
    assert main(sweep(dict.fromkeys(range(5), 'far'))[1]) == 0
    assert 'the final distance is higher in 4 of 4 (by ' in (tmp_path / 'report.html').read_text()
    assert np.ptp(drawn['final distance (m)']) < 0.2  # the distance itself is about 1.5 m
    tables = (tmp_path / 'tables.md').read_text().split('## Robots and simulation')[1]
    assert 'mean dog speed (m/s)' in tables
    lines = [line for line in tables.splitlines() if 'mean final distance (m) | ' in line]
    assert len({len(digits) for digits in re.findall(r'\.(\d+)', ''.join(lines[:2]))}) == 1


def test_an_interrupted_sweep_explains_its_bag_and_what_keeps_it_from_resuming(
    sweep, tmp_path, capsys
):
    _, words = sweep({1: 'driving', 2: 'killed'})
    assert main(words) == main([*words, '--workers=1']) == 130
    assert rows_of(tmp_path / 'attempts.csv')[0]['notes'] == 'it ended before its trial began'
    assert capsys.readouterr().err.count('the workers only simulate') == 1
    assert main([*words, '--set=steps=13']) == 2
    assert 'it began with steps=12, and would go on with steps=13, so' in capsys.readouterr().err


ROSTER = """
robots: {dog_0: {type: turtlebot3_burger, cmd_vel: /dog/cmd_vel, pose: /dog/pose}}
motion_capture: {timeout: 0.3}
safety: {max_speed: 0.4}
emulation: {jitter: 0.01}
"""


def test_a_sweep_resumes_only_on_the_same_robots_however_they_are_set_up(sweep, tmp_path, capsys):
    _, words = sweep(dict.fromkeys(range(9), 'driving'))

    def resumed(old='', new=''):
        (tmp_path / 'lab.yaml').write_text(ROSTER.replace(old, new))
        return main([*words, f'--robots={tmp_path}/lab.yaml']), capsys.readouterr().err

    assert resumed()[0] == resumed('/dog/pose', '/vicon/dog')[0] == resumed('0.3', '0.4')[0] == 130
    for old, new, key in (
        ('burger', 'waffle', "robots.dog_0.type='turtlebot3_waffle'"),
        ('/dog/cmd_vel', '/spare/cmd_vel', "robots.dog_0.cmd_vel='/spare/cmd_vel'"),
        ('{dog_0', '{sheep_0: {cmd_vel: /ewe/cmd_vel}, dog_0', 'robots.sheep_0.cmd_vel'),
        ('0.4', '0.1', 'safety.max_speed=0.1'),
        ('0.01', '0.2', 'emulation.jitter=0.2'),
    ):
        status, errors = resumed(old, new)
        assert (status, 'its roster differs' in errors) == (2, True)
        assert f'would go on with {key}' in errors


def test_a_long_drive_is_not_silent(monkeypatch, capsys):
    clock = itertools.count()  # a second passes at each look
    monkeypatch.setattr(robot_trials, 'monotonic', clock.__next__)
    series = SimpleNamespace(listen=lambda _: None, advice='', activity='driving to the starts')
    polls = iter(range(50, -1, -1))
    robot_trials._attend(series, lambda: None, lambda: not next(polls))
    assert capsys.readouterr().err.splitlines() == [
        f'sheepdog: driving to the starts, for {seconds} s' for seconds in (20, 40)
    ]


def test_each_seed_has_its_own_order_which_a_resumed_sweep_keeps():
    trials = [Trial(number, seed, None) for number in range(4) for seed in range(20)]
    order = robot_trials.shuffled(trials, 4)
    assert [trial.seed for trial in order] == sorted(trial.seed for trial in trials)
    assert {trial.number for trial in order[::4]} == {0, 1, 2, 3}
    assert robot_trials.shuffled(order[:5:-1], 4) == order[6:]


def test_only_an_enter_that_answers_the_advice_arms(monkeypatch, capsys):
    reading, writing = os.pipe()
    armed = []
    # At each poll: the advice, and what is typed.
    too_soon = [('', '\n'), ('arm', '\n'), ('arm', ''), ('arm', 'stop\n'), ('', '\n'), ('go', '')]
    script = iter([*too_soon, ('go', '\n')])

    class Series:
        client, faults, activity = None, '', ''

        def listen(self, _):
            self.advice, typed = next(script)
            os.write(writing, typed.encode())

    series = Series()
    monkeypatch.setattr('hw_bridge.ros.console.arm', lambda _: armed.append(series.advice))
    with os.fdopen(reading) as stdin, os.fdopen(writing, 'w'):
        monkeypatch.setattr('sys.stdin', stdin)
        robot_trials._attend(series, lambda: None, lambda: armed)
    assert armed == ['go']
    assert capsys.readouterr().err.count('press Enter') == 3


@pytest.mark.parametrize(
    ('words', 'message'),
    [
        ('--backend=hardware', 'needs --robots ROSTER'),
        ('--robots=turtlebots', '--robots: needs --backend'),
        ('--backend=emulated --domain=300', '--domain: must be from 0 to 232'),
        ('--backend=emulated --least=dog.count=1..3', '--least: needs too many trials'),
        ('--backend=emulated --vary=sheep.count=4,5', 'sheep.count: cannot differ'),
        ('--backend=emulated --vary=wheels.spread=0,0.1', 'control their own wheels'),
        ('--backend=hardware --robots=lab.yaml', "seed 0: dog_0 starts outside the roster's fence"),
    ],
)
def test_what_robots_cannot_run_is_refused_first(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / 'lab.yaml').write_text(
        'robots: {dog_0: {type: turtlebot3_burger, cmd_vel: /dog/cmd_vel}}\n'
        'motion_capture: {fence: [[-1, -1], [1, 1]]}'
    )
    assert main([*SWEEP, *words.split(), '--out=out']) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / 'out').exists()
