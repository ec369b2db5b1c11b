"""Whatever disturbs a run reaches every place that reports it."""

import copy
import csv
import html
import json

import numpy as np
import pytest

from sheepdog_bringup.cli import main
from sheepdog_bringup.plan.replaying import _timeline
from sheepdog_core.loading import load_scenario
from sheepdog_lab.io.bags.decoding import shipped_types
from sheepdog_lab.reports import charts, video
from sheepdog_lab.reports.page import figure_style
from sheepdog_lab.reports.run_report import write_report
from sheepdog_lab.reports.track_plot import track_figure
from sheepdog_lab.runs.comparison import differences
from sheepdog_lab.runs.findings import finding_of
from sheepdog_lab.runs.loading import load
from sheepdog_lab.trials.trial import run_trial
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.messages import BODY_FIELDS

KEYS = {'sheep.count': 3, 'steps': 50, 'dog.strategy': 'center'}
SCENARIO = load_scenario('paper', KEYS)
SWITCH = {8: {'dog.strategy': 'substitute_goal'}}
SWITCHED = 'dog.strategy changed during the run: center → substitute_goal at step 8'
FAULTS = [
    (10, 'robot_out', 'dog_0: <b>no radio'),
    (20, 'emergency_stop', 'emergency stop'),
    (20, 'return', ''),
    (20, 'resume', ''),
    (20, 'robot_back', 'dog_0'),
    (30, 'emergency_stop', 'emergency stop'),
    (30, 'resume', ''),
    (43, 'robot_out', 'dog_0: its battery is flat'),
]
OUT = (
    'dog_0 was out for 18 of 50 steps (steps 10 to 19, 43 to 50): <b>no radio, its battery is flat'
)


def interrupted(step, topic, message):
    """Before step 20, seven seconds pass, and the first sheep and the dog go 30 m east."""
    if step >= 20:
        message.header = copy.deepcopy(message.header)
        message.header.stamp.sec += 7
        if topic == topics.STATE:
            message.x[[0, -1]] += 30.0


def with_lost_bodies(step, topic, message):
    """Two are lost for some steps, one at the start and the end, and everybody at step 25."""
    if topic == topics.STATE:
        lost = [step in (0, 50), 5 <= step < 9, False, 30 <= step < 40] if step != 25 else ...
        for name in BODY_FIELDS:
            getattr(message, name)[lost] = np.nan


@pytest.fixture(scope='module')
def bags(write_bag, tmp_path_factory):
    folder = tmp_path_factory.mktemp('disturbed')
    write_bag(folder / 'sim/plain', SCENARIO)
    write_bag(folder / 'sim/switched', SCENARIO, changes=SWITCH)
    write_bag(folder / 'sim/moved', SCENARIO, changes={9: {'goal.position': [5, 5]}})

    def edit(*message):
        interrupted(*message)
        with_lost_bodies(*message)

    write_bag(folder / 'robots/faulty', SCENARIO, backend='emulated', events=FAULTS, edit=edit)
    return folder


def output_of(capsys, *words):
    assert main(list(map(str, words))) == 0
    return capsys.readouterr()


def table(path):
    with path.open(newline='', encoding='utf-8') as file:
        return list(csv.DictReader(file))


def test_a_change_is_in_the_notes_and_in_every_output_of_analyze(bags, capsys):
    bag = bags / 'sim/switched'
    assert load(bag).notes == [SWITCHED]
    output, errors = output_of(capsys, 'analyze', bag, '--json')
    assert json.loads(output)['disturbances'] == [SWITCHED]
    assert SWITCHED in errors
    assert SWITCHED in output_of(capsys, 'analyze', bag).out
    assert f'switched: {SWITCHED}' in output_of(capsys, 'analyze', bags / 'sim/plain', bag).out


def test_what_changes_no_result_is_no_disturbance(write_bag, tmp_path):
    events = [(0, 'jog', 'dog_0'), (5, 'pause', ''), (5, 'step', '2'), (7, 'rate', '0')]
    events += [(7, 'resume', ''), (51, 'return', ''), (51, 'emergency_stop', 'after the end')]
    same = {8: {'dog.strategy': 'center'}}
    run = load(write_bag(tmp_path / 'bag', SCENARIO, events=events, changes=same))
    assert (run.summary, run.notes) == (run_trial(SCENARIO) | {'steps_per_second': 50.0}, [])


def test_the_wait_for_nodes_before_step_one_is_no_interruption(write_bag, tmp_path):
    def edit(step, _, message):
        message.header = copy.deepcopy(message.header)
        message.header.stamp.sec += 9 * (step > 0)

    assert load(write_bag(tmp_path / 'bag', SCENARIO, backend='emulated', edit=edit)).notes == []


def test_a_comparison_shows_keys_that_changed(bags):
    runs = [load(bags / 'sim' / name) for name in ('plain', 'switched', 'moved')]
    rows = {key: values for key, *values in differences(runs)}
    assert rows['dog.strategy'] == ['center', 'center → substitute_goal at step 8', 'center']
    assert rows['goal.position'][2].endswith('→ [5.0, 5.0] at step 9')


def test_a_tracked_goal_that_is_carried_away_is_noted(write_bag, tmp_path):
    def edit(step, topic, message):
        if topic == topics.STATE:
            message.goal.x += 0.001 * (step % 2) + 3.0 * (step >= 12)

    run = load(write_bag(tmp_path / 'bag', SCENARIO, backend='hardware', edit=edit))
    assert run.notes == ['the goal was moved, first at step 12']


@pytest.mark.parametrize('by', [['--by', 'dog.strategy'], []])
@pytest.mark.usefixtures('blank_figures')
def test_a_sweep_credits_a_changed_run_to_no_plain_group(bags, tmp_path, by, capsys):
    words = ('sweep', bags / 'sim', *by, '--out', tmp_path, '--measure', 'final_distance')
    assert SWITCHED in output_of(capsys, *words).err
    groups = [row for row in table(tmp_path / 'statistics.csv') if row['measure'] == 'dog_speed']
    assert [row['n'] for row in groups if row['n'] != '0'] == ['1', '1', '1']
    assert float(groups[0]['mean']) == load(bags / 'sim/plain').summary['dog_speed']
    _, plain, switched = table(tmp_path / 'trials.csv')
    assert (plain['disturbances'], switched['disturbances']) == ('', SWITCHED)
    assert switched.get('dog.strategy') == ('center → substitute_goal' if by else None)
    for name in ('report.html', 'tables.md'):
        assert SWITCHED in (tmp_path / name).read_text()


def test_a_paused_copy_with_another_tag_is_still_a_copy(write_bag, tmp_path, capsys):
    for take in (1, 2):
        scenario = load_scenario('paper', KEYS | {'tags.take': take})
        write_bag(tmp_path / f'bags/{take}', scenario, events=[(5, 'pause', '')])
    words = ('sweep', tmp_path / 'bags', '--by', 'backend', '--measure', 'collisions')
    assert 'are copies' in output_of(capsys, *words, '--out', tmp_path / 'out').err


def test_robots_with_one_cause_share_a_note(write_bag, tmp_path):
    def edit(step, topic, message):
        if topic == topics.STATE and step == 5:
            message.x[:2] = np.nan
        return with_false_stops(lambda *_: {'dog_0': 2, 'sheep_1': 2})(step, topic, message)

    causes = ('0: no /sheep_0/pose', '1: no /sheep_1/odom', '2: no /sheep_2/pose')
    events = [(41, 'robot_out', f'sheep_{each}') for each in causes]
    events += [(50, 'robot_out', 'dog_0: no /dog_0/pose')]
    bag = write_bag(tmp_path / 'bag', SCENARIO, backend='emulated', events=events, edit=edit)
    out = 'out for 10 of 50 steps (steps 41 to 50)'
    assert load(bag).notes == [
        f'sheep_0, sheep_2 each was {out}, dog_0 was out for 1 of 50 steps (step 50): no /*/pose',
        f'sheep_1 was {out}: no /sheep_1/odom',
        (
            'positions were unknown: sheep_0, sheep_1 each for 1 step; '
            'each step is measured on those known'
        ),
        'the robots made 4 false stops: dog_0, sheep_1 each made 2',
    ]


def test_the_faults_of_robots_are_counted(bags):
    run = load(bags / 'robots/faulty')
    assert run.notes == run.summary['disturbances']
    assert run.notes == [
        OUT,
        'there were 2 emergency stops, before steps 20, 30',
        'the robots returned to the start before step 20',
        'the run was interrupted for 7 s before step 20; no measure spans an interruption',
        (
            'positions were unknown: sheep_0 for 3 steps, sheep_1 for 5 steps, '
            'sheep_2 for 1 step, dog_0 for 11 steps; each step is measured on those known'
        ),
    ]
    assert np.isnan(run.tracks.goal_hidden[30:40]).all()
    assert {10, 20, 30, 43, 5, 25} <= set(_timeline(run)['event_steps'])


def test_no_measure_spans_an_interruption(bags, write_bag, tmp_path, capsys):
    run = load(write_bag(tmp_path / 'bag', SCENARIO, backend='emulated', edit=interrupted))
    plain = load(bags / 'sim/plain')
    expected = plain.measures().drop(19)
    assert run.summary['dog_path_length'] == pytest.approx(expected['dog_path'].sum())
    assert run.summary['splits'] == plain.summary['splits']
    assert np.isnan(run.measures()['dog_speed'][19])
    output_of(capsys, 'analyze', run.name, '--tracks', tmp_path / 'tracks.csv')
    again = load(tmp_path / 'tracks.csv', scenario=SCENARIO)
    for name in ('sheep_speed', 'dog_speed', 'polarisation'):
        assert run.summary[name] == pytest.approx(expected[name].mean())
        assert again.summary[name] == pytest.approx(expected[name].mean())
    (axes,) = track_figure(run.tracks, SCENARIO).axes
    for line in axes.collections[0].get_paths():
        assert np.nanmax(np.abs(np.diff(line.vertices, axis=0))) * SCENARIO.units.length < 1.0


def test_a_trial_that_was_ended_early_has_not_finished(write_bag, tmp_path):
    def edit(_, topic, message):
        if topic == topics.STATUS:
            message.step = 20

    def keep(_, step, topic):
        return step <= 20 or topic == topics.STATUS

    run = load(write_bag(tmp_path / 'bag', SCENARIO, backend='emulated', keep=keep, edit=edit))
    assert not run.finished
    assert run.notes == run.summary['disturbances'] == ['the run was ended early, at step 20 of 50']


def test_a_bag_without_events_tells_its_faults_by_the_robots_status(write_bag, tmp_path):
    def edit(step, topic, message):
        if topic != topics.STATE:
            return None
        types = shipped_types().types
        fault = 'no radio' * (9 <= step < 19)
        dog = types['sheepdog_msgs/msg/RobotStatus']('dog_0', True, 1, 5, True, True, fault, 0)
        state = {19: 'stopped', 29: 'disarmed', 50: 'disarmed'}.get(step, 'armed')
        status = types['sheepdog_msgs/msg/FleetStatus'](message.header, state, 'why', True, [dog])
        return [('/robots/status', status)]

    assert load(write_bag(tmp_path / 'bag', SCENARIO, backend='emulated', edit=edit)).notes == [
        'dog_0 was out for 11 of 50 steps (steps 10 to 20): no radio',
        'there was 1 emergency stop, before step 20: why',
        'the robots were disarmed before step 30: why',
    ]


@pytest.fixture
def png_only(monkeypatch):
    """Other tests see to SVG and PDF, which take half of a report's time."""
    monkeypatch.setattr('sheepdog_lab.reports.page.report._UNDATED', {'png': {}})


@pytest.mark.usefixtures('png_only')
@figure_style()
def test_reports_warn_and_mark_their_charts(bags, tmp_path, monkeypatch, blank_figures):
    monkeypatch.setattr(video, '_MOST_FRAMES', 51)
    faulty, switched = load(bags / 'robots/faulty'), load(bags / 'sim/switched')
    page = write_report(faulty, tmp_path).read_text()
    assert 'disturbed: robot out, emergency stop' in page.partition('</header>')[0]
    assert html.escape(OUT) in page
    figures = [charts.distance_figure, charts.sight_figure, charts.cycle_figure]
    drawn = [figure(faulty) for figure in figures]
    drawn.append(charts.measures_figure([faulty, switched], ['a', 'b'], ['cohesion']))
    for figure in drawn:
        labels = {text.get_text() for text in figure.legends[0].get_texts()}
        assert {'robot out', 'emergency stop', 'position unknown'} <= labels
    assert 'scenario changed' in labels


@pytest.mark.usefixtures('png_only')
@pytest.mark.filterwarnings('error::UserWarning')
@pytest.mark.parametrize('lost', [slice(3), slice(3, 4)], ids=['every sheep', 'the dog'])
def test_a_report_copes_with_bodies_that_are_never_known(write_bag, tmp_path, lost):
    def edit(_, topic, message):
        if topic == topics.STATE:
            message.x[lost] = message.y[lost] = np.nan

    scenario, changes = load_scenario('paper', KEYS | {'steps': 4}), {2: {'goal.tolerance': 300}}
    run = load(write_bag(tmp_path / 'bag', scenario, edit=edit, changes=changes))
    assert 'for 5 steps; each step is measured' in write_report(run, tmp_path).read_text()


def stopped_at(last):
    """Ctrl-C leaves a bag with no status that says that the run has finished."""
    return lambda _, step, topic: step <= last and topic != topics.STATUS


def test_a_run_stopped_by_ctrl_c_is_disturbed_and_not_out_of_time(write_bag, tmp_path, capsys):
    bag = write_bag(tmp_path / 'bags/stopped', SCENARIO, keep=stopped_at(20))
    run = load(bag)
    assert (run.summary['success'], run.summary['failure']) == (False, 'ended early')
    assert run.notes == run.summary['disturbances'] == ['the run stops at step 20 of 50']
    assert finding_of(run).startswith('Ended early, without success')
    write_bag(tmp_path / 'bags/whole', SCENARIO)
    words = ('sweep', tmp_path / 'bags', '--measure', 'collisions', '--out', tmp_path / 'out')
    assert 'Disturbed runs: 1 of 2' in output_of(capsys, *words).err
    assert table(tmp_path / 'out/failures.csv')[0]['ended early'] == '1'


def test_a_success_stands_if_the_run_is_stopped_afterwards(write_bag, tmp_path):
    scenario = load_scenario('paper', KEYS | {'goal.tolerance': 9000})
    summary = load(write_bag(tmp_path / 'bag', scenario, keep=stopped_at(20))).summary
    assert (summary['success'], summary['failure'], len(summary['disturbances'])) == (True, None, 1)


def with_false_stops(counts):
    """After each state comes a status, with the false stops that `counts(run, step)` gives."""

    def edit(step, topic, message):
        if topic != topics.STATE:
            return None
        types, header = shipped_types().types, copy.deepcopy(message.header)
        header.stamp.nanosec += 1000
        robots = [
            types['sheepdog_msgs/msg/RobotStatus'](name, True, 1, 5, True, True, '', count)
            for name, count in counts(message.run, step).items()
        ]
        status = types['sheepdog_msgs/msg/FleetStatus'](header, 'armed', '', True, robots)
        return [('/robots/status', status)]

    return edit


def test_false_stops_are_counted_for_each_run_and_disturb_it(write_bag, tmp_path, capsys):
    def counts(run, step):
        return {'dog_0': 0, 'sheep_1': 0} if run else {'dog_0': step // 10, 'sheep_1': step // 25}

    edit = with_false_stops(counts)
    bag = write_bag(tmp_path / 'bags/a', SCENARIO, SCENARIO, backend='emulated', edit=edit)
    note = 'the robots made 7 false stops: dog_0 made 5, sheep_1 made 2'
    assert (load(bag, 0).summary['disturbances'], load(bag, 1).notes[:-1]) == ([note], [])
    words = ('sweep', bag.parent, '--measure', 'collisions', '--out', tmp_path / 'out')
    assert 'Disturbed runs: 1 of 2' in output_of(capsys, *words).err
    assert [row['false_stops'] for row in table(tmp_path / 'out/trials.csv')] == ['7', '0']
