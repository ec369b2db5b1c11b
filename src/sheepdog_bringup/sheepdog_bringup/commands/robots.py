"""Watch and command the robots of a running launch."""

import argparse
import functools
import sys

from hw_bridge.stop_socket import stop_robots
from sheepdog_bringup.ros_env.domains import running_networks
from sheepdog_bringup.ros_env.network import Network
from sheepdog_bringup.ros_env.setup import require_ros
from sheepdog_core.errors import InputError
from sheepdog_ros.graph.names import as_namespace

_ACTIONS = {
    'status': 'show each robot (the default)',
    'zero': 'take the way that every 3pi faces as the x axis; needed after each power-up',
    'arm': "let the robots move, and start the run's clock",
    'disarm': 'pause the run',
    'stop': 'emergency stop, which holds until it is cleared',
    'clear': 'release the emergency stop; the robots stay disarmed',
    'jog': 'move one robot briefly, while disarmed',
    'return': 'drive back to where the run began; needs motion capture or a camera',
    'next': 'end this run and prepare the next, in a new bag',
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest='action', metavar='ACTION')
    parsers = {name: actions.add_parser(name, help=about) for name, about in _ACTIONS.items()}
    for each in (parser, *parsers.values()):
        add = functools.partial(each.add_argument, default=argparse.SUPPRESS)
        add('--domain', type=int, metavar='N', help='which launch, if several run')
        add('--namespace', metavar='NAME', help='which launch, if several share a domain')
    jog = parsers['jog']
    jog.add_argument('name', metavar='NAME', help='such as dog_0')
    jog.add_argument('--speed', type=float, help='m/s (default: 0.1, or 0 with --turn)')
    jog.add_argument('--turn', type=float, default=0.0, help='rad/s, anticlockwise')
    jog.add_argument('--seconds', type=float, default=1.0, help='up to 3 (default: 1)')
    parsers['next'].add_argument('--seed', type=int, metavar='N', help='for the next run')


def run(arguments: argparse.Namespace) -> int:
    if not 0 <= (getattr(arguments, 'seed', None) or 0) <= 2**53:
        raise InputError(f'--seed: must be from 0 to {2**53}')
    domain = getattr(arguments, 'domain', None)
    if arguments.action == 'stop':
        return stop_robots(domain)
    network = _launch(domain, getattr(arguments, 'namespace', None))
    require_ros()
    network.join()
    from hw_bridge.ros.client import connected
    from hw_bridge.ros.console import perform

    with connected(network.namespace) as client:
        sys.stdout.write(perform(client, arguments) + '\n')
    return 0


def _launch(domain: int | None, namespace: str | None) -> Network:
    running = [
        network
        for backend in ('(hardware)', '(emulated)')
        for network in running_networks()
        if network.holder.endswith(backend) and domain in (None, network.domain)
        if namespace is None or as_namespace(namespace) == network.namespace
    ]
    if not running:
        where = '' if domain is None else f' on domain {domain}'
        where += '' if namespace is None else f' in {namespace}'
        raise InputError(
            f'no robots are launched{where}; try '
            "'sheepdog launch scenario:=robots backend:=emulated hold:=true'"
        )
    if len(running) > 1:
        listed = ', '.join(f'{each.domain}{each.namespace} for {each.holder}' for each in running)
        raise InputError(
            f'several launches have robots; choose one with --domain or --namespace: {listed}'
        )
    return running[0]
