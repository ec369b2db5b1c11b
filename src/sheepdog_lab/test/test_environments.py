"""The vector environment and the parallel one, and what users may replace in all of them."""

import copy
import pickle
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from matplotlib.colors import to_rgb
from pettingzoo.test import parallel_api_test, parallel_seed_test

import sheepdog as sd
from sheep_agent.lama import LamaTargets
from sheepdog_core import palette

NAME = 'sheepdog_lab.environment:sheepdog/Herding-v0'


class OneWorldAtATime(LamaTargets):
    def decide(self, percepts, memory, parameters):
        assert percepts.agents['number'].tolist() == [0, 1, 2, 3, 4]
        return super().decide(percepts, memory, parameters)


def make(count, mode='vector_entry_point', **options):
    return gymnasium.make_vec(NAME, count, mode, **{'scenario': 'covone'} | options)


IMPAIRED = {
    'dog': {'latency': 1, 'max_acceleration': 0.1, 'breakdowns.dog_1': 4},
    'perception': {'latency': 1, 'identities': False, 'false_rate': 1, 'heading_drift': 1},
}


@pytest.mark.parametrize('keys', [{}, {'sheep.model': OneWorldAtATime}, {'dog.count': 1}, IMPAIRED])
def test_the_vector_environment_gives_what_single_ones_give(keys, monkeypatch):
    # Several batches, on several threads.
    monkeypatch.setattr('occlusion_sim.simulation._BODIES_PER_BATCH', 21)
    easy = {'steps': 6, 'goal': {'tolerance': 18, 'success': {'share': 0.8, 'hold': 3}}}
    options = {'overrides': keys | easy, 'stop_on_success': True}
    native, single = make(7, **options), make(7, 'sync', **options)
    assert native.observation_space == single.observation_space
    assert native.action_space == single.action_space
    assert data_equivalence(native.reset(seed=3), single.reset(seed=3), exact=True)
    native.action_space.seed(0)
    endings = np.zeros(2)
    for _ in range(20):
        actions = native.action_space.sample()
        result = native.step(actions)
        assert data_equivalence(result, single.step(actions), exact=True)
        endings += np.sum(result[2:4], axis=1)
    assert endings.min() > 2
    assert data_equivalence(native.reset(), single.reset(), exact=True)


def test_success_comes_when_the_summary_says_so():
    class Still(sd.Policy):
        def act(self, observations):
            return np.zeros((len(observations), 2))

    keys = {'steps': 40, 'goal': {'tolerance': 15, 'success': {'share': 0.6, 'hold': 9}}}
    keys['sheep.lama.diffusion'] = 20
    environment = make(6, overrides=keys)
    environment.reset(seed=0)
    flags = [environment.step(np.zeros((6, 2, 2)))[4]['success'] for _ in range(40)]
    steps = [int(np.argmax(each)) + 1 - 8 if each.any() else None for each in np.transpose(flags)]
    trials = [sd.trial('covone', keys | {'dog.strategy': Still, 'seed': seed}) for seed in range(6)]
    assert steps == [trial.summary['success_step'] for trial in trials]
    assert len(set(steps)) > 2


def goal_only(percepts, memory, parameters):
    goals = percepts.neighbours[percepts.offsets[1:] - 1]
    return np.column_stack([goals['x'], goals['y']])


def test_a_reward_and_an_observation_of_ones_own():
    def stride(before, after):
        return (after.dogs - before.dogs)[:, 0, 0]

    keys = {'dog.positions': [[3, 4], [0, 9]]}
    environment = make(3, overrides=keys, reward=stride, observation=goal_only)
    assert environment.single_observation_space.shape == (2, 2)
    assert environment.reset()[0].tolist() == [[[-3, -4], [0, -9]]] * 3
    rewards = environment.step(np.array([1, 0.5, -1])[:, None, None] * [[1, 0], [0, 0]])[1]
    assert rewards == pytest.approx([0.4, 0.375, -0.4])


def test_an_observation_of_ones_own_has_the_feelers():
    keys = {'dog.positions': [[24, 0], [0, 0]]}
    environment = make(3, overrides=keys, observation=lambda seen, *_: seen.agents['feelers'])
    assert environment.reset()[0][:, :, 2] == pytest.approx(np.array([[0.6, 0.0]] * 3))


@pytest.mark.parametrize('sheep', [5, 29, 300])
def test_the_goal_distance_is_that_of_numpys_mean(sheep):
    def error(_, after):
        centres = np.ascontiguousarray(after.sheep.transpose(2, 0, 1)).mean(axis=2)
        return after.goal_distance - np.hypot(*centres)

    environment = make(2, overrides={'sheep.count': sheep}, reward=error)
    environment.reset(seed=0)
    assert environment.step(np.zeros((2, 2, 2)))[1].tolist() == [0, 0]


@pytest.mark.parametrize(
    ('options', 'actions', 'message'),
    [
        ({'count': 10**9}, None, 'num_envs: 1,000,000,000 worlds need about'),
        ({'reward': lambda before, after: 1.0}, np.zeros((2, 2, 2)), 'a number for each world'),
        ({'reward': lambda *given: [0, np.nan]}, np.zeros((2, 2, 2)), 'not NaN'),
        ({'rewards': print}, None, "did you mean 'reward'"),
        ({'observation': lambda *given: [1.0]}, None, 'a row for each of the 2 dogs'),
        ({}, np.zeros((2, 2)), r'found shape \(2, 2\)'),
        ({'count': 3}, np.zeros((2, 3, 2)), r'found shape \(2, 3, 2\)'),
        ({}, np.full((2, 2, 2), np.nan), 'found NaN'),
        ({}, 'left', 'actions: expected numbers'),
    ],
)
def test_mistakes_are_named(options, actions, message):
    def run():
        environment = make(**{'count': 2} | options)
        environment.reset()
        environment.step(actions)

    with pytest.raises(sd.InputError, match=message):
        run()


def test_a_step_that_fails_midway_needs_a_reset():
    def observation(percepts, *_):
        return 1 // (1 - int(percepts.agents['step'][0])) * percepts.agents['feelers']

    environment, actions = make(2, observation=observation), np.zeros((2, 2, 2))
    for _ in range(2):
        environment.reset()
        with pytest.raises(sd.InputError, match='found NaN'):  # This changes nothing.
            environment.step(actions + np.nan)
        with pytest.raises(ZeroDivisionError):
            environment.step(actions)
        with pytest.raises(sd.InputError, match='did not finish'):
            environment.step(actions)
        with pytest.raises(sd.InputError, match='did not finish'):
            environment.reset(options={'reset_mask': np.array([True, False])})


@pytest.mark.filterwarnings('error')
@pytest.mark.parametrize('dogs', [1, 2])
def test_pettingzoo_finds_no_fault(dogs):
    def parallel():
        return sd.parallel_env('covone', {'steps': 20, 'dog.count': dogs})

    parallel_api_test(environment := parallel(), num_cycles=50)
    parallel_seed_test(parallel, num_cycles=10)
    observations, _ = environment.reset(seed=1)
    assert all(observations[dog] in environment.observation_space(dog) for dog in observations)
    assert environment.state() in environment.state_space


def test_the_manuals_examples_run(request):
    page, names = (request.config.rootpath / 'docs/how-to/learning.md').read_text(), {}
    exec('\n'.join(re.findall(r'```python\n(.*?)```', page, re.DOTALL)), names)
    observations, _ = names['environment'].reset(seed=0)
    _, rewards, *_ = names['environment'].step(observations)
    assert (names['rewards'].shape, observations['dog_1'].shape) == ((1024,), (2,))
    assert 0 < abs(rewards['dog_0']) < 1


def test_a_picture_shows_the_dog_where_it_is():
    keys = {'dog.positions': [[20, 20]], 'dog.count': 1}
    environment = gymnasium.make(NAME, scenario='covone', overrides=keys, render_mode='rgb_array')
    check_env(environment.unwrapped)
    environment.reset(seed=0)
    is_dog = np.all(np.abs(environment.render() / 255 - to_rgb(palette.DOG)) < 0.01, axis=-1)
    assert np.argwhere(is_dog).mean(axis=0) == pytest.approx([69, 411], abs=4)


def test_a_world_that_does_not_exist_is_not_drawn():
    environment = make(3)
    environment.reset()
    with pytest.raises(sd.InputError, match='world: expected 0 to 2, not 3'):
        environment.render_world(3)


def test_rendering_without_a_mode_says_how_to_get_one(capsys):
    assert make(3).render() is None
    assert "render_mode='rgb_array'" in capsys.readouterr().err


WITH_MEMORY = {'sheep.count': 4, 'perception.odometry_drift': 0.1, 'perception.field_of_view': 200}


def rollout(environment):
    environment.action_space.seed(0)
    return [environment.step(environment.action_space.sample()) for _ in range(8)]


@pytest.mark.parametrize('duplicate', [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
@pytest.mark.parametrize('count', [0, 3])
def test_a_copy_goes_on_as_its_original_does(duplicate, count):
    options = {'scenario': 'paper', 'overrides': WITH_MEMORY}
    original = make(count, **options) if count else gymnasium.make(NAME, **options)
    original.reset(seed=3)
    rollout(original)
    twin = duplicate(original)
    assert data_equivalence(rollout(twin), rollout(original), exact=True)


def test_a_copy_shares_a_reward_without_a_name():
    calls = []
    original = sd.parallel_env(reward=lambda *_: [calls.append(1) or 1.0])
    original.reset(seed=0)
    assert copy.deepcopy(original).step({'dog_0': [1, 0]})[1] == {'dog_0': len(calls)} != {}


def test_an_environment_with_a_sheep_from_a_file_goes_on_in_another_process():
    sheep = Path(__file__).parents[3] / 'examples/my_sheep.py'
    original = gymnasium.make(NAME, overrides={'sheep.count': 4, 'sheep.model': sheep})
    original.reset(seed=3)
    program = 'import pickle, sys; env = pickle.load(sys.stdin.buffer); env.step([1, 0])\n'
    program += 'print(env.step([1, 0])[0].tolist())'
    command, pickled = [sys.executable, '-c', program], pickle.dumps(original)
    done = subprocess.run(command, input=pickled, stdout=subprocess.PIPE, check=True)
    original.step([1, 0])
    assert done.stdout.decode().strip() == str(original.step([1, 0])[0].tolist())


@pytest.mark.parametrize('keys', [{}, {'sheep.decide_every': 2}])
def test_a_mask_restarts_only_its_worlds(keys):
    def observe(percepts, memory, _):
        memory['goal_x'] += 1
        return np.column_stack([memory['goal_x'], percepts.agents['x'], np.diff(percepts.offsets)])

    keys = WITH_MEMORY | keys | {'goal.tolerance': 5000, 'goal.success.hold': 10}
    options = {'scenario': 'paper', 'overrides': keys, 'observation': observe}
    results = []
    for worlds in (make(3, **options), make(3, 'sync', **options)):
        worlds.reset(seed=0)
        results.append(rollout(worlds))
        for seed, mask in ((None, [True, False, True]), (7, [False, True, False])):
            results[-1] += [worlds.reset(seed=seed, options={'reset_mask': np.array(mask)})]
            results[-1] += rollout(worlds)
    assert data_equivalence(*results, exact=True)


def test_nothing_is_drawn_or_stepped_before_a_reset():
    team = sd.parallel_env(render_mode='rgb_array')
    single, worlds = gymnasium.make(NAME).unwrapped, make(2)
    for call in (team.render, team.state, lambda: single.step([0, 0])):
        with pytest.raises(sd.InputError, match='call reset first'):
            call()
    for mask in ([True, False], [1, 0], [True]):
        with pytest.raises(sd.InputError, match='reset_mask: '):
            worlds.reset(options={'reset_mask': np.array(mask)})
