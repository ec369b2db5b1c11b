"""The tasks: their rules against a second reading of the tracks, and what the dogs are told."""

import copy
import math
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import sheepdog as sd
from sheepdog_core.errors import RunError
from sheepdog_core.herd import BODY, WORLD, Herds, positions_of
from sheepdog_core.inside import is_in_polygon
from sheepdog_core.tasks.host import TaskHost
from sheepdog_lab.experiments.results.findings import finding_of
from sheepdog_lab.experiments.running import running
from sheepdog_lab.experiments.study import load_study
from sheepdog_lab.experiments.sweep import run_sweep
from sheepdog_lab.experiments.variants import resolve_variants
from sheepdog_lab.experiments.workers.pool import Pool
from sheepdog_lab.frames import Tracks
from sheepdog_lab.measures.summary import Summariser
from sheepdog_lab.runs.comparison import comparison_rows
from sheepdog_lab.runs.findings import comparison_finding
from sheepdog_lab.trials.trial import run_trials

EXAMPLES = Path(__file__).parents[4] / 'examples'
METRES = {'units': {'length': 1, 'step': 1}, 'radius': 0.1, 'goal.position': [0, 0]}
ROUTE = {'sheep.count': 5, 'goal.waypoints': [[400, 400], [900, 400]], 'steps': 300}
NEAR_ROUTE = ROUTE | {'sheep.start': [[300, 300], [500, 500]], 'dog.positions': [[-200, 400]]}
SEEDED = settings(max_examples=60, derandomize=True, deadline=None)

# A sheep stands on a line, at one of a few places. The goal is at 0, and has the radius 1.
frames = st.integers(1, 5).flatmap(
    lambda count: st.lists(
        st.one_of(
            st.lists(st.sampled_from([0, 1, 2, 10, 20, math.nan]), min_size=count, max_size=count),
            st.sampled_from([0, 10, 20]).map(lambda place: [place] * count),
        ),
        min_size=2,
        max_size=14,
    ).filter(lambda rows: not np.isnan(rows).all())
)
shares = st.sampled_from([None, 0.4, 0.6, 1])
rules = st.fixed_dictionaries(
    {'share': shares, 'hold': st.integers(1, 3), 'until_end': st.booleans()}
)


def summary_of(rows, cut, **goal):
    """Run the task on some frames, as a world does, and summarise them in two chunks."""
    count, keys = len(rows[0]), {f'goal.{key}': value for key, value in goal.items()}
    sizes = {'steps': len(rows) - 1, 'sheep.count': count, 'goal.tolerance': 1}
    scenario = sd.load_scenario('paper', METRES | sizes | keys)
    herds = Herds(np.zeros((1, count + 1), BODY), np.zeros(1, WORLD), count)
    task, parts = TaskHost.of(scenario), []
    for step, row in enumerate(rows):
        positions_of(herds.bodies)[0, :count] = [(x, 0 * x) for x in row]
        herds.worlds['step'] = step
        if task:
            task.judge(herds)
        parts.append(Tracks.of_herd(herds.herd(0), 1.0))
    summariser, cut = Summariser(scenario), 1 + cut % (len(rows) - 1)
    summariser.add(Tracks.joined(parts[:cut]))
    summariser.add(Tracks.joined(parts[cut:]))
    return summariser.summary()


def part(share, count):
    return math.ceil(Fraction(str(share)) * count)


def is_at(row, place, share):
    if share is None:
        known = [x for x in row if not math.isnan(x)]
        return bool(known) and abs(sum(known) / len(known) - place) <= 1
    return sum(abs(x - place) <= 1 for x in row) >= part(share, len(row))


def first_success(met, hold, until_end, **_):
    for start in range(len(met) - hold + 1):
        if all(met[start:] if until_end else met[start : start + hold]):
            return start
    return None


@SEEDED
@given(frames, st.integers(0, 20), rules, st.lists(st.sampled_from([0, 10, 20]), max_size=3))
def test_a_route_counts_its_waypoints_in_order(rows, cut, rule, waypoints):
    left, met = list(waypoints), []
    for row in rows:
        while left and is_at(row, left[0], rule['share']):
            left.pop(0)
        met.append(not left and is_at(row, 0, rule['share']))
    summary = summary_of(rows, cut, waypoints=[[x, 0] for x in waypoints], success=rule)
    assert summary['success_step'] == first_success(met, **rule)
    assert (
        summary['success'] == (summary['failure'] is None) == (summary['success_step'] is not None)
    )
    assert summary.get('waypoints_reached', 0) == len(waypoints) - len(left)


@SEEDED
@given(frames, st.integers(0, 20), rules, st.sampled_from([0.2, 0.5]), st.sampled_from([2, 10]))
def test_a_split_needs_a_sheep_of_its_own_for_each_place(rows, cut, rule, share, second):
    count = len(rows[0])
    sizes = count - part(share, count), part(share, count)
    needed = [part(rule['share'] or 1, size) for size in sizes]

    def is_split(row):
        goals = [(abs(x) <= 1, abs(x - second) <= 1) for x in row]
        first, other, both = (goals.count(each) for each in ((1, 0), (0, 1), (1, 1)))
        return any(
            first + n >= needed[0] and other + both - n >= needed[1] for n in range(both + 1)
        )

    summary = summary_of(rows, cut, second={'position': [second, 0], 'share': share}, success=rule)
    assert summary['success_step'] == first_success([*map(is_split, rows)], **rule)


@SEEDED
@given(frames, st.integers(0, 20), st.sampled_from([0, 1.5, 5]))
def test_one_sheep_in_the_zone_loses_for_good(rows, cut, shift):
    rows = np.add(rows, shift)
    breaches = [step for step, row in enumerate(rows) if any(abs(x) <= 1 for x in row)]
    summary = summary_of(rows, cut, keep_out=True)
    assert summary['task_lost_step'] == next(iter(breaches), None)
    assert summary['failure'] == ('breached' if breaches else None)
    assert summary['success_step'] == (None if breaches else len(rows) - 1)


@SEEDED
@given(frames, st.integers(0, 20), shares, st.sampled_from([0.2, 0.7]))
def test_nalepkas_rule_counts_the_time_inside(rows, cut, share, contained):
    judged = rows[-part(0.75, len(rows) - 1) :]
    is_won = sum(is_at(row, 0, share) for row in judged) >= part(contained, len(judged))
    keys = {'task': 'nalepka', 'nalepka.contained': contained, 'success.share': share}
    assert summary_of(rows, cut, **keys)['failure'] == (None if is_won else 'lost')


@SEEDED
@given(st.lists(st.tuples(st.integers(-3, 3), st.integers(-3, 3)), min_size=3, max_size=6))
def test_a_polygon_holds_what_shapely_says(corners):
    polygon = shapely.Polygon(corners)
    for x, y in np.mgrid[-3:3.5:0.5, -3:3.5:0.5].reshape(2, -1).T if polygon.is_valid else ():
        assert is_in_polygon(np.array(corners, float), x, y) == shapely.intersects_xy(polygon, x, y)


@pytest.mark.parametrize(
    'name', ['waypoints', 'split', 'defend', 'follow', 'nalepka', 'sebastian', 'zheng']
)
def test_a_dog_that_stands_still_fails(name):
    keys = {'dog.strategy': 'center', 'dog.max_speed': 0} | (
        {'steps': 3000} if name == 'zheng' else {}
    )
    assert sd.trial(name, keys).summary['success'] is False


@pytest.mark.parametrize(
    ('name', 'keys'),
    [
        ('nalepka', {}),
        ('split', {'dog.strategy': EXAMPLES / 'split_dog.py', 'steps': 500}),
        ('defend', {'dog.strategy': EXAMPLES / 'guard_dog.py'}),
        ('follow', {}),
    ],
)
def test_a_scenario_can_be_solved(name, keys):
    assert sd.trial(name, keys).summary['success']


@pytest.mark.parametrize('dog', ['goal_memory', 'drover', 'collie'])
def test_a_dog_follows_a_route(dog):
    keys = {'dog.strategy': dog, 'sheep.count': 10}
    if dog != 'drover':  # which has the route on its map
        keys['perception.dog_range'] = 1200
    assert sd.trial('waypoints', keys).summary['success']


def test_a_batch_and_a_file_of_tracks_give_the_trials_summary(tmp_path, results):
    scenario = sd.load_scenario('paper', NEAR_ROUTE | {'dog.strategy': 'goal_memory', 'steps': 900})
    run = sd.trial(scenario, seed=2)
    assert run.summary['waypoints_reached'] == 2
    assert results(run_trials(scenario, [1, 2], until_success=False)[1]) == results(run.summary)
    run.positions().to_csv(tmp_path / 'tracks.csv', index=False)
    read = sd.load(tmp_path / 'tracks.csv', scenario=scenario)
    assert read.tracks.stage.tolist() == run.tracks.stage.tolist()
    assert read.summary['final_distance'] == pytest.approx(run.summary['final_distance'])


def test_a_recording_that_stops_early_has_not_lasted_to_the_end(tmp_path, write_bag):
    keys = {'steps': 20, 'goal.tolerance': 1e4, 'goal.success.until_end': True, 'sheep.count': 2}
    scenario = sd.load_scenario('paper', keys)
    assert sd.load(write_bag(tmp_path / 'whole', scenario)).summary['success_step'] == 0
    cut = sd.load(write_bag(tmp_path / 'cut', scenario, keep=lambda run, step, topic: step < 15))
    assert (cut.summary['success'], cut.summary['failure']) == (False, 'ended early')


def test_a_dog_is_called_to_the_next_place_and_sees_both_goals():
    keys = {'goal.second': {'position': [0, 900]}, 'perception.goal_always_seen': True}
    simulation = sd.Simulation(sd.load_scenario('paper', NEAR_ROUTE | keys))
    percepts = simulation.step()
    dog, seen = percepts.agents[0], sd.seen_by(percepts, 0)
    goals = [
        sd.to_odometry(dog, each.x, each.y) for each in (sd.second_goal_in(seen), sd.goal_in(seen))
    ]
    assert (dog.stage, seen['number'][-2:].tolist()) == (1, [1, 0])
    assert np.multiply(goals, 600) == pytest.approx(np.array([[0, 900], [900, 400]]))
    assert sd.sees_second_goal(seen[:-1])
    assert not sd.sees_goal(seen[:-1])
    assert not sd.sees_second_goal(np.delete(seen, -2))


def test_a_task_of_ones_own_chooses_the_order():
    keys = {'goal.waypoints': [[-900, 400]], 'goal.position': [900, 400], 'sheep.count': 10}
    run = sd.trial('waypoints', keys | {'goal.task': EXAMPLES / 'my_task.py'})
    assert run.summary['success']
    assert run.tracks.stage[[0, -1]].tolist() == [1, 0]


@pytest.mark.parametrize(
    ('change', 'verdict', 'problem'),
    [
        ({}, None, 'must return True'),
        ({'stage': 3}, True, 'places 0 to 0'),
        ({'goal': 1}, True, 'x and y'),
    ],
)
def test_a_tasks_wrong_answer_is_named(change, verdict, problem):
    class Wrong(sd.Task):
        def judge(self, now, memory, parameters):
            for name, value in change.items():
                setattr(now, name, value)
            return verdict

    with pytest.raises(RunError, match=problem):
        sd.trial('paper', {'goal.task': Wrong})


@pytest.mark.parametrize(
    ('keys', 'problem'),
    [
        ({'goal.keep_out': True, 'goal.waypoints': [[0, 0]]}, 'neither waypoints nor second'),
        ({'goal.task': 'split'}, 'choose gather'),
        ({'goal.second': {'position': [0, 0], 'share': 1}}, 'leaves no sheep'),
        ({'goal.second.position': [0, 0], 'perception.sensor': 'light'}, 'only one goal'),
        ({'goal.waypoints': [[9e3, 0]], 'arena.boundary': [[-1e3, -1e3], [1e3, 1e3]]}, 'no way'),
    ],
)
def test_a_task_that_cannot_be_done_is_refused(keys, problem):
    with pytest.raises(sd.InputError, match=problem):
        sd.trial('paper', keys)


@pytest.mark.parametrize('model', ['zones', 'nalepka'])
def test_the_attraction_adds_its_speed_once(model):
    keys = {
        'sheep.positions': [[0, 0], [0, 100]],
        'dog.count': 0,
        'steps': 50,
        'sheep.model': model,
    }
    pull = {'sheep.attraction': {'position': [1e9, 0], 'speed': 3}}
    free, pulled = (sd.trial('paper', keys | each).tracks.sheep[-1] * 600 for each in ({}, pull))
    assert pulled - free == pytest.approx(np.array([[150, 0]] * 2), abs=1)


def test_groups_have_their_own_results():
    groups = [{'count': 2, 'start': [[-450, -450], [-350, -350]]}, {'count': 3}]
    run = sd.trial('paper', {'sheep.groups': groups, 'steps': 3})
    last = run.positions().query('step == 3')
    assert last['group'].fillna(-1).tolist() == [0, 0, 1, 1, 1, -1, -1]
    for group, sheep in last.groupby('group'):
        distance = math.dist(sheep[['x', 'y']].mean(), (-400, -400))
        assert run.summary[f'group_{group}_final_distance'] == pytest.approx(distance)
        assert run.summary[f'group_{group}_inside_goal_fraction'] == 1 - group
    assert (run.summary['group_0_arrival_step'], run.summary['group_1_arrival_step']) == (0, None)


@pytest.mark.parametrize('task', ['split', 'defend'])
def test_the_centres_arrival_is_not_measured_where_it_is_not_wanted(task, trials_run, tmp_path):
    runs = [sd.trial(task, {'steps': 1}, seed=seed) for seed in (0, 1)]
    assert runs[0].summary['arrival_step'] is runs[0].summary['held_fraction'] is None
    assert ['arrival step', None, None] in comparison_rows(runs, directions=False)
    assert 'arrived' not in comparison_finding(runs, ['one', 'other'])
    design = resolve_variants(load_study(task).changed(trials=1), {'steps': 1})
    with running(tmp_path, design, Pool()) as runner:
        stats = run_sweep(design, runner)
    assert np.isnan(stats.sample('arrival_step')).all()
    assert 'arrived' not in finding_of(stats, [])


def test_a_simulation_that_is_stepped_by_hand_gives_a_run(results):
    scenario = sd.load_scenario('paper', NEAR_ROUTE)
    simulation = sd.Simulation(scenario)
    for step in range(scenario.steps):
        simulation.step() if step % 2 else simulation.act(*simulation.sense())
    by_hand, trial = copy.deepcopy(simulation).to_run(), sd.trial(scenario)
    assert results(by_hand.summary) == results(trial.summary)
    np.testing.assert_equal(vars(by_hand.tracks), vars(trial.tracks))
    simulation.configure(sd.load_scenario('paper', NEAR_ROUTE | {'goal.tolerance': 1e4}))
    simulation.step()
    run = simulation.to_run()
    assert run.summary['success_step'] == 301
    assert 'goal.tolerance changed' in run.notes[0]
    small = sd.Simulation(scenario, max_positions=6)
    small.step(), small.step()
    with pytest.raises(sd.InputError, match='max_positions'):
        small.to_run()


def test_a_trial_notes_every_step_if_its_dogs_sense_in_python():
    scenario = sd.load_scenario('robots', {'steps': 4})
    simulation = sd.Simulation(scenario)
    for _ in range(scenario.steps):
        simulation.step()
    np.testing.assert_equal(vars(sd.trial(scenario).tracks), vars(simulation.to_run().tracks))


def test_learning_knows_the_tasks():
    def one_step(name, **keys):
        environment = sd.parallel_env(name, overrides=keys, stop_on_success=True)
        environment.reset(seed=0)
        results = environment.step(dict.fromkeys(environment.agents, (0.0, 0.0)))
        return [each['dog_0'] for each in results[:3]]

    plain, route, split = one_step('paper'), one_step('waypoints'), one_step('split')
    assert len(plain[0]) == len(route[0]) == len(split[0]) - 4
    assert split[0][-4:] * 40 / 3 == pytest.approx([32, 45, 40 / 3, 40 / 3])
    at_the_edge = {'sheep.count': 1, 'sheep.positions': [[0, 501]], 'dog.start': None}
    assert one_step('defend', **at_the_edge, **{'dog.positions': [[0, -3e3]]})[1:] == [-1.0, True]
    assert one_step('defend')[1:] == [0.01, False]
