"""What each action of `sheepdog robots` asks of the bridge, and what it makes of the answer."""

import argparse
import math
from types import SimpleNamespace

import pytest

from hw_bridge.bridge import BUT_NOT, HOME, LEFT_OUT
from hw_bridge.ros.console import perform
from sheepdog_bringup.commands.robots import add_arguments
from sheepdog_core.errors import RunError
from sheepdog_msgs.msg import FleetStatus, RobotStatus

ROBOTS = [
    RobotStatus(name='dog_0', linked=True, delivery=0.9, battery=4.8, heading_zeroed=True),
    RobotStatus(name='sheep_0', delivery=math.nan, battery=math.nan, fault='no pose'),
]


def performed(words, message='done', reason=HOME):
    """Return the requests that an action makes, and what it tells the operator."""
    requests = []

    def call(kind, service, **fields):
        kind.Request(**fields)
        requests.append((service, *fields.values()))
        return SimpleNamespace(message=message, run=3)

    status = FleetStatus(state='disarmed', reason=reason, robots=ROBOTS)
    add_arguments(parser := argparse.ArgumentParser())
    client = SimpleNamespace(call=call, status=lambda *_: status)
    return requests, perform(client, parser.parse_args(words.split()))


@pytest.mark.parametrize(
    ('words', 'request_', 'told'),
    [
        ('arm', ('/robots/arm',), 'done'),
        ('--domain 3 disarm', ('/robots/disarm',), 'done'),
        ('clear --namespace a', ('/robots/clear',), 'done'),
        ('return', ('/robots/return',), HOME),
        ('jog dog_0', ('/robots/jog', 'dog_0', 0.1, 0.0, 1.0), 'done'),
        ('jog dog_0 --turn 1 --seconds 2', ('/robots/jog', 'dog_0', 0.0, 1.0, 2.0), 'done'),
        ('next', ('/herd/reset', -1), 'run 3 is next'),
        ('next --seed 0', ('/herd/reset', 0), 'run 3 is next'),
    ],
)
def test_each_action_calls_its_service(words, request_, told):
    requests, said = performed(words)
    assert (requests, said[: len(told)]) == ([request_], told)


def test_the_status_is_the_default_and_calls_nothing():
    requests, table = performed('')
    assert requests == []
    assert [line.split() for line in table.splitlines()[2:]] == [
        ['dog_0', 'radio,', '90%', '4.80', 'V', '0', 'ready'],
        ['sheep_0', 'nothing', '-', '0', 'no', 'pose'],
    ]


@pytest.mark.parametrize('action', ['arm', 'return', 'zero'])
def test_an_action_that_leaves_a_robot_out_fails_and_names_it(action):
    with pytest.raises(RunError, match='sheep_0'):
        performed(action, f'armed{LEFT_OUT} sheep_0', f'{HOME}{BUT_NOT} sheep_0')
