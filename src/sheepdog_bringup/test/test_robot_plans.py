"""Which processes each part of a launch with lidars starts."""

import pytest

from sheepdog_bringup.plan.arguments import LaunchArguments
from sheepdog_bringup.plan.parts import Launch
from sheepdog_bringup.plan.planner import _processes
from sheepdog_core.errors import InputError
from sheepdog_core.loading import load_scenario

SCENARIO = load_scenario('lidar', {'dog.count': 2, 'dog.positions': [[1.8, -1], [1.8, 0]]})


@pytest.fixture
def planned(tmp_path, monkeypatch):
    def planned(**given):
        arguments = LaunchArguments(backend='emulated', view=False, **given)
        return {each.name: each for each in _processes(Launch(arguments, SCENARIO, tmp_path))}

    monkeypatch.setattr('sheepdog_bringup.plan.robots.room_for', lambda *_: None)  # It compiles.
    return planned


@pytest.mark.parametrize(
    ('only', 'names', 'leading'),
    [
        (None, 'bridge,emulator,dog_0 on board,dog_0,dog_1 on board,dog_1,monitor', 'bridge'),
        ('world', 'bridge,monitor', 'bridge'),
        ('dog_0', 'emulator,dog_0 on board,dog_0', 'dog_0 on board'),
        ('dog_1', 'dog_1 on board,dog_1', 'dog_1 on board'),
    ],
)
def test_each_part_starts_its_own_processes(planned, only, names, leading):
    processes = planned(only=only)
    assert list(processes) == names.split(',')
    assert [name for name, each in processes.items() if each.leads] == [leading]


def test_an_external_dog_keeps_its_gate_and_only_a_listed_robot_can_be_named(planned):
    processes = planned(only='agents', external='dog_1')
    assert list(processes) == ['emulator', 'dog_0 on board', 'dog_0', 'dog_1 on board']
    assert '--external' in processes['dog_1 on board'].arguments
    for key in ('only', 'external'):
        with pytest.raises(InputError, match=f'{key}:= sheep_0 is not on the roster'):
            planned(**{key: 'sheep_0'})
