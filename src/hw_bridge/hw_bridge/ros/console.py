"""The operator's actions on a running bridge. Each returns what to tell the operator."""

import argparse
import math

from std_srvs.srv import Trigger

from hw_bridge import topics
from hw_bridge.bridge import BUT_NOT, HOME, LEFT_OUT
from hw_bridge.ros.client import CommandNode
from sheepdog_core.errors import RunError
from sheepdog_msgs.msg import FleetStatus
from sheepdog_msgs.srv import Jog, Reset
from sheepdog_ros.graph.topics import RESET

_ZERO_SECONDS = 5.0


def perform(client: CommandNode, arguments: argparse.Namespace) -> str:
    """Take an action of `sheepdog robots`."""
    match arguments.action:
        case 'arm':
            return arm(client)
        case 'zero':
            return _zero_headings(client)
        case 'return':
            return _return_to_start(client)
        case 'disarm' | 'clear':
            return _call(client, topics.DISARM if arguments.action == 'disarm' else topics.CLEAR)
        case 'next':
            reply = client.call(Reset, RESET, seed=-1 if arguments.seed is None else arguments.seed)
            return f"run {reply.run} is next; start it with 'sheepdog robots arm'"
        case 'jog':
            default = 0.0 if arguments.turn else 0.1
            speed = default if arguments.speed is None else arguments.speed
            fields = {'linear': speed, 'angular': arguments.turn, 'seconds': arguments.seconds}
            return _call(client, topics.JOG, Jog, name=arguments.name, **fields)
    return status_table(client.status())


def _call(client: CommandNode, service: str, kind: type = Trigger, **fields: object) -> str:
    return str(client.call(kind, service, **fields).message)


def arm(client: CommandNode) -> str:
    """Arm the robots. It is a failure if some are left out, although the others run."""
    if LEFT_OUT in (reply := _call(client, topics.ARM)):
        raise RunError(reply)
    return reply


def _zero_headings(client: CommandNode) -> str:
    def unzeroed(status: FleetStatus) -> list[str]:
        return [robot.name for robot in status.robots if not robot.heading_zeroed]

    _call(client, topics.ZERO)
    if names := unzeroed(client.status(lambda status: not unzeroed(status), _ZERO_SECONDS)):
        raise RunError(f'{", ".join(names)} did not confirm; try again')
    return 'the headings are zeroed'


def _return_to_start(client: CommandNode) -> str:
    _call(client, topics.RETURN)
    status = client.status(lambda status: status.state != status.RETURNING, math.inf)
    if not status.reason.startswith(HOME) or BUT_NOT in status.reason:
        raise RunError(status.reason)
    return str(status.reason)


def status_table(status: FleetStatus) -> str:
    lines = [
        f'{status.state}: {status.reason}',
        'robot      heard by     battery   false stops   state',
    ]
    for robot in status.robots:
        link = 'tracker' if math.isnan(robot.delivery) else f'radio, {robot.delivery:.0%}'
        battery = '-' if math.isnan(robot.battery) else f'{robot.battery:.2f} V'
        state = robot.fault or ('armed' if robot.armed else 'ready')
        lines.append(
            f'{robot.name:<11}{link if robot.linked else "nothing":<13}{battery:<10}'
            f'{robot.false_stops:<14}{state}'
        )
    return '\n'.join(lines)
