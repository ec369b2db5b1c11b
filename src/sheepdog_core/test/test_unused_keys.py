"""A key that a user sets, and that has no effect, is named once."""

import pytest

from sheepdog_bringup.cli import main
from sheepdog_core.loading import changed_scenario, load_scenario
from sheepdog_core.wording import warn_once
from sheepdog_lab.experiments import variants

HILLS = {'arena.ground.hills.height': 5}


@pytest.fixture
def warnings(capsys):
    warn_once.cache_clear()
    return lambda: [line for line in capsys.readouterr().err.splitlines() if 'no effect' in line]


@pytest.mark.parametrize(
    ('key', 'value', 'reason', 'needs'),
    [
        ('dog.goal_memory.slack', 5, 'is substitute_goal', {'dog.strategy': 'goal_memory'}),
        ('sheep.boids.spacing', 50, 'sheep.model is zones', {'sheep.model': 'boids'}),
        ('perception.light.noise', 0.1, 'sensor is ideal', {'perception.sensor': 'light'}),
        ('wheels.spread', 0.1, 'drive is holonomic', {'drive': 'differential'}),
        ('steering.derivative', 0.2, 'drive is holonomic', {'drive': 'differential'}),
        ('arena.thickness', 5, 'no walls', {'arena.walls': [[[0, 0], [1, 1]]]}),
        ('arena.ground.slowing', 1, 'flat', HILLS),
        ('arena.ground.hills.seed', 1, 'height is 0', HILLS),
    ],
)
def test_an_override_without_effect_is_named_once(warnings, key, value, reason, needs):
    load_scenario('paper', {key: value} | needs)
    assert warnings() == []
    for _ in range(2):
        load_scenario('paper', {key: value})
    (warning,) = warnings()
    assert f'{key}: has no effect' in warning
    assert reason in warning


def test_one_line_names_the_keys_of_one_reason(warnings):
    load_scenario('paper', {'dog': {'count': 0, 'max_speed': 3, 'center': {'goal_gain': 1}}})
    assert warnings() == [
        'sheepdog: warning: dog.max_speed, dog.center.goal_gain: have no effect, as dog.count is 0'
    ]


def test_a_live_change_warns_but_a_file_and_a_shared_section_do_not(warnings, tmp_path):
    (tmp_path / 'mine.yaml').write_text('extends: paper\ndog.goal_memory.slack: 5\nwheels.steps: 9')
    scenario = load_scenario(tmp_path / 'mine.yaml', {'dog.center.goal_gain': 1})
    scenario = changed_scenario(scenario, {'dog.strategy': 'goal_memory'})
    assert warnings() == []
    changed_scenario(scenario, {'dog.center.goal_gain': 2})
    assert 'dog.center.goal_gain: has no effect, as dog.strategy is goal_memory' in warnings()[0]


@pytest.mark.parametrize(
    ('options', 'named'),
    [
        ('--vary dog.strategy=center,goal_memory,arc --set dog.goal_memory.slack=5', []),
        ('--vary dog.strategy=center,goal_memory --vary dog.goal_memory.slack=5,6', []),
        ('--vary dog.strategy=center,arc --set dog.goal_memory.slack=5', ['dog.goal_memory.slack']),
        ('--vary wheels.steps=10,20,30', ['wheels.steps']),
    ],
)
def test_a_sweep_names_only_what_no_variant_uses(warnings, tmp_path, monkeypatch, options, named):
    def stop(*_, **__):
        raise KeyboardInterrupt  # the variants are resolved, and the trials do not matter here

    monkeypatch.setattr(variants, 'chosen_measures', stop)
    assert main(['sweep', 'paper', *options.split(), '--trials=2', f'--out={tmp_path}/a']) == 130
    assert [line.split(': ')[2] for line in warnings()] == named


def test_solid_sheep_that_can_never_come_near_enough_to_separate_are_named(capsys):
    warn_once.cache_clear()
    keys = {'contact': True, 'sheep.model': 'ewes'}
    load_scenario('paper', keys | {'sheep.ewes.separation_radius': 70})
    assert not capsys.readouterr().err
    load_scenario('paper', keys)
    assert 'separation_radius of 19 is less than the 60' in capsys.readouterr().err


@pytest.mark.parametrize(
    ('name', 'keys', 'said'),
    [
        ('sebastian', {'dog.strategy': 'arc', 'units.scale': 1}, 'radius is 0.1; use collie'),
        ('paper', {'radius': 900}, 'units.scale to about 30,'),
        ('paper', {'goal.tolerance': 1}, 'goal.tolerance is 1;'),
        ('sebastian', {'dog.strategy': 'collie', 'units.scale': 1}, None),
        ('sebastian', {'dog.strategy': 'arc'}, None),
    ],
)
def test_a_dog_says_when_its_defaults_are_out_of_scale(capsys, name, keys, said):
    load_scenario(name, keys)
    text = capsys.readouterr().err
    assert said in text if said else not text


def test_a_range_for_an_unused_key_is_named(warnings):
    load_scenario('paper', {'ranges.sheep.boids.spacing': [1, 2], 'ranges.radius': [20, 30]})
    (line,) = warnings()
    assert 'ranges.sheep.boids.spacing: has no effect' in line
