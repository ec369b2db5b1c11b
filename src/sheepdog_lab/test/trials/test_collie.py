"""Whole runs of `collie`. benchmarks/studies/collie_trials.py repeats them on many seeds."""

from pathlib import Path

import numpy as np
import pytest

from occlusion_sim.simulation import Simulation
from sheepdog_core.loading import load_scenario, scenario_from_document
from sheepdog_lab.trials.trial import run_trial

TASKS = Path(__file__).parents[4] / 'config/suites/herding-1'


def task(name, keys=None):
    return load_scenario(TASKS / f'{name}.yaml', {'dog.strategy': 'collie'} | (keys or {}))


def sealed_task(name, keys):
    path = TASKS.with_name('herding-2') / f'{name}.yaml'
    return load_scenario(path, {'dog.strategy': 'collie', 'dog.sealed': True, 'seed': 1000} | keys)


@pytest.mark.parametrize(
    'name', ['paper', 'wall', 'two_flocks', 'strombom', 'ewes', 'camera', 'lama', 'li', 'covone']
)
def test_its_defaults_succeed_on_the_benchmark(name):
    assert run_trial(task(name), until_success=True)['success']


@pytest.mark.parametrize(
    ('name', 'steps'),
    [('ghosts', 1500), ('radio', 1500), ('split', 1200), ('defend', 1500), ('follow', 2500)],
)
def test_its_defaults_succeed_on_the_sealed_suite(name, steps):
    assert run_trial(sealed_task(name, {'steps': steps}))['success']


@pytest.mark.parametrize('name', ['nalepka', 'sebastian'])
def test_it_needs_no_scale(name):
    """Powers of two leave the rounding as it is. Only `units.scale` stays behind."""
    keys = sealed_task(name, {'steps': 3000}).document
    del keys['dog']['collie']
    steps = [
        run_trial(scenario_from_document(keys, {'units.length': length, 'units.scale': scale}))
        for length, scale in ((1, keys['units']['scale']), (128, 1), (1 / 128, 1))
    ]
    assert steps[0]['success']
    assert len({summary['success_step'] for summary in steps}) == 1


def after(scenario, steps):
    simulation = Simulation(scenario)
    for _ in range(steps):
        simulation.step()
    return simulation


def test_it_learns_the_flight_of_sheep_that_are_far_slower_than_it():
    keys = {'sheep.count': 10, 'sheep.strombom.flight_radius': 30, 'sheep.strombom.speed': 0.1}
    flight = after(task('strombom', keys), 600).dogs.memory['flight']
    assert flight['reach'][0] == pytest.approx(30, rel=0.35)


@pytest.mark.parametrize(('name', 'least', 'most'), [('real_sheep', 2, 15), ('ewes', 0, 0.5)])
def test_it_learns_for_how_many_seconds_a_herd_coasts(name, least, most):
    coasting = after(load_scenario(name, {'dog.strategy': 'collie'}), 1500).dogs.memory['coasting']
    assert least <= coasting['time'][0] <= most


def test_it_gets_sheep_out_of_a_corner():
    keys = {
        'seed': 1000,
        'contact': True,
        'arena.boundary': [[-2000, -2000], [2000, 2000]],
        'sheep': {'model': 'lama', 'count': 3, 'start': [[1800, 1800], [1950, 1950]]},
        'sheep.lama': {'diffusion': 1, 'flight_radius': 600, 'repulsion': 0.4},
    }
    assert run_trial(task('paper', keys), until_success=True)['success']


def test_it_leaves_a_wide_flock_centred_in_a_small_room():
    keys = {'dog.strategy': 'collie', 'goal.success.until_end': True}
    runs = [run_trial(load_scenario('turtlebots', keys | {'seed': seed})) for seed in range(6)]
    assert all(run['success'] for run in runs)


def test_it_steps_aside_when_its_wheels_are_held():
    simulation = after(load_scenario('turtlebots', {'dog.strategy': 'collie'}), 30)
    dogs, percepts = simulation.dogs, simulation.step()
    percepts.agents['vx'] = percepts.agents['turn_rate'] = 0.0
    wanted = [
        complex(*dogs.plugin.decide(percepts, dogs.memory, dogs.parameters)[0]) for _ in range(25)
    ]
    assert abs(np.angle(wanted[-1] / wanted[5])) == pytest.approx(np.pi / 2, abs=0.3)


def test_the_keys_that_a_released_scenario_holds_still_count():
    keys = {'speed': 1.2, 'max_reach': 20, 'max_standoff': 15, 'flock_radius': 75}
    simulation = after(task('strombom', {'dog.collie': keys}), 20)
    assert simulation.dogs.memory['flight']['reach'][0] == 20
    assert np.hypot(*simulation.dogs.commands[0, :2]) == pytest.approx(1.2)


def test_it_pens_a_herd():
    assert run_trial(task('pen', {'sheep.count': 20}), until_success=True)['success']


def test_it_keeps_inside_a_herd_that_flees_from_beyond_the_goals_width():
    summary = run_trial(task('strombom', {'steps': 1200}))
    assert summary['settled_inside_fraction'] > 0.98


@pytest.mark.parametrize('centres', [True, False])
def test_it_rests_once_it_has_centred_a_flock_that_is_too_wide_for_the_goal(centres):
    keys = {'dog.strategy': 'collie', 'dog.collie.centres': centres}
    simulation, driving = Simulation(load_scenario('paper', keys)), []
    for _ in range(1200):
        simulation.step()
        driving.append(simulation.dogs.memory['target'][0] >= 0)
    herd = simulation.herd
    assert (np.mean(driving[900:]) < 0.5) == centres
    assert np.linalg.norm(herd.positions[:30].mean(axis=0) - herd.goal) * 600 < 100


@pytest.mark.parametrize('flight_radius', [15, 50])
def test_it_learns_how_far_the_sheep_flee(flight_radius):
    keys = {'sheep.count': 10, 'sheep.strombom.flight_radius': flight_radius}
    flight = after(task('strombom', keys), 400).dogs.memory['flight']
    assert flight['reach'][0] == pytest.approx(flight_radius, rel=0.35)


@pytest.mark.parametrize('seed', [0, 4])
def test_it_passes_a_gate_between_bold_and_shy_sheep_whose_berths_bar_it(seed):
    groups = [
        {'count': 12, 'model': model, 'start': {'centre': [2000, y], 'radius': 500}}
        for model, y in (('strombom', 1500), ('ewes', -1500))
    ]
    keys = {
        'seed': seed,
        'steps': 3000,
        'sheep.groups': groups,
        'dog': {'strategy': 'collie', 'positions': [[-1000, -2000]]},
        'goal': {'position': [-2000, 0], 'tolerance': 700, 'success': {'share': 1}},
        'arena.boundary': [[-3500, -3000], [3500, 3000]],
        'arena.walls': [[[0, -3000], [0, 3000]]],
        'arena.gates': [[0, 0, 700]],
    }
    assert run_trial(load_scenario('paper', keys), until_success=True)['success']


def test_it_searches_for_a_herd_and_a_goal_beyond_its_sight():
    keys = {'perception.range': 900, 'goal.position': [400, 1900], 'dog.positions': [[-2000, -800]]}
    scenario = task('paper', keys | {'sheep.count': 10, 'steps': 6000})
    assert len(Simulation(scenario).step().neighbours) == 0
    assert run_trial(scenario, until_success=True)['success']


def test_it_is_told_nothing_of_the_sheep_or_of_where_the_goal_is():
    keys = {'sheep.model': 'boids', 'sheep.count': 7, 'goal.position': [3000, 0]}
    first, second = (Simulation(task('wall', each)).dogs.parameters for each in ({}, keys))
    np.testing.assert_equal(first.rules.tolist(), second.rules.tolist())
    np.testing.assert_equal((first.roadmap, first.screens), (second.roadmap, second.screens))
    np.testing.assert_allclose(first.outline, second.outline, atol=1e-9)


def test_it_goes_by_the_disc_while_the_goal_stands_outside_its_area():
    knowledge = Simulation(task('pen', {'goal.position': [40, 10]})).dogs.parameters
    assert (knowledge.outline.size, knowledge.rules[0]['goal_radius']) == (0, 8)


def test_a_team_in_a_batch_of_worlds_equals_its_trial():
    batch = Simulation(task('lama'), [4, 5])
    alone = Simulation(task('lama', {'seed': 5}))
    for _ in range(100):
        batch.step()
        alone.step()
    np.testing.assert_array_equal(batch.herds.bodies[1], alone.herd.bodies)


def test_the_reasons_that_it_gives_the_viewer_add_up_to_its_velocity():
    simulation, given = Simulation(task('lama')), set()
    dogs = simulation.dogs
    for _ in range(40):
        percepts = simulation.step()
        memory = dogs.memory.copy()
        velocities = dogs.plugin.decide(percepts, memory, dogs.parameters)
        forces = dogs.plugin.forces(percepts, memory, dogs.parameters)
        np.testing.assert_allclose(sum(forces.values()), velocities, atol=1e-9)
        given |= {name for name, force in forces.items() if np.abs(force).max() > 1e-6}
    assert given == {'drive', 'search', 'stand by', 'keep clear'}
