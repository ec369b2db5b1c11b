"""The commands that a page may send. Each goes through a ROS service, so a bag records it."""

import asyncio
from typing import Any

from sheepdog_core.errors import InputError, excerpt
from sheepdog_viewer.model.launch_state import LaunchState
from sheepdog_viewer.web.context import Context

_PLAYBACK = ('pause', 'step', 'rate')
_GAME = ('play', 'steer', 'leave', 'baseline')
# Even a change of gain can start a robot that stands still, so the page can only stop robots.
COMMANDS = {
    'sim': (*_PLAYBACK, *_GAME, 'reset', 'goal', 'change', 'undo', 'look'),
    'replay': (*_PLAYBACK, 'seek'),
    'emulated': ('stop',),
    'hardware': ('stop',),
}
_FARTHEST = 1e12


def offered_commands(launch: LaunchState) -> tuple[str, ...]:
    return COMMANDS.get(launch.status['backend'], ())


def whole(command: dict[str, Any], name: str) -> int:
    return int(_number(command, name, 0, 2**53))


async def execute(context: Context, command: dict[str, Any], tab: object) -> Any:
    """Execute a tab's command, and return its result if it has one. Raises `SheepdogError`."""
    graph, kind = context.graph, command.get('command')
    if kind != 'stop' and kind not in offered_commands(context.launch):
        raise InputError(f'{excerpt(kind)} is not offered by this launch')
    if kind in _GAME or (kind == 'reset' and tab is context.game.player):
        return await _play(context, command, tab)
    if kind == 'stop':
        await graph.call('stop')
    elif kind in _PLAYBACK:
        await _control(context, command)
    elif kind == 'reset':
        return (await graph.call('reset', seed=whole(command, 'seed'))).run
    elif kind == 'seek':
        await graph.call('seek', step=whole(command, 'step'))
    elif kind == 'goal':
        await graph.change({'goal.position': _point(command)})
    elif kind == 'change':
        await graph.change(await _offered(context, command.get('changes')))
    elif kind == 'undo':
        await _undo(context, command.get('key'))
    return None


def _number(command: dict[str, Any], name: str, low: float, high: float) -> float:
    value = command.get(name)
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise InputError(
            f'{name}: expected a number from {low:g} to {high:g}, not {excerpt(value)}'
        )
    return value


def _point(command: dict[str, Any]) -> list[float]:
    return [float(_number(command, axis, -_FARTHEST, _FARTHEST)) for axis in 'xy']


async def _control(context: Context, command: dict[str, Any]) -> None:
    graph, kind = context.graph, command['command']
    if kind == 'rate':
        await graph.set_rate(float(_number(command, 'rate', 0, 1e6)))
    elif kind == 'pause' and command.get('paused') is not False:
        await graph.call('pause', data=True)
    elif context.game.is_waiting:
        raise InputError("the game starts with the dog's first move")
    elif kind == 'pause':
        await graph.call('pause', data=False)
    else:
        await graph.call('step', count=int(_number({'count': 1} | command, 'count', 1, 1e9)))


async def _play(context: Context, command: dict[str, Any], tab: object) -> Any:
    game, kind = context.game, command['command']
    if kind == 'baseline':
        text, strategy = context.launch.started_scenario(), command.get('strategy', '')
        await _offered(context, {'dog.strategy': strategy})
        # The worker thread must stay free to compute the player's view.
        return await asyncio.to_thread(context.scenes.baseline, text, strategy)
    if kind == 'leave':
        game.leave(tab)
    elif kind != 'steer':
        await game.start(tab, whole(command, 'seed'))
    elif command.get('target'):
        await game.steer(tab, _point(command), [0, 0])
    else:
        await game.steer(tab, None, _point(command))
    return None


async def _offered(context: Context, changes: Any) -> dict[str, Any]:
    text = context.launch.started_scenario()
    if not (isinstance(changes, dict) and changes):
        raise InputError(f'changes: expected keys with their values, not {excerpt(changes)}')
    await context.work(lambda scenes: scenes.check_offered(text, changes))
    return changes


async def _undo(context: Context, key: Any) -> None:
    """Give a key, or with None all keys, the value that it had at the launch."""
    text = context.launch.started_scenario()
    launched = context.launch.launched or text
    for changes in await context.work(lambda scenes: scenes.undoing(text, launched, key)):
        await context.graph.change(changes)
