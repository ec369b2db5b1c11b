"""The commands that a page may send. Each goes through a ROS service, so a bag records it."""

import asyncio
from typing import Any

from sheepdog_core.errors import InputError, excerpt
from sheepdog_viewer.model.launch_state import LaunchState
from sheepdog_viewer.web.context import Context

_PLAYBACK = ('pause', 'step', 'rate')
# Even a change of gain can start a robot that stands still, so the page can only stop robots.
COMMANDS = {
    'sim': (*_PLAYBACK, 'reset', 'goal', 'change', 'baseline'),
    'replay': (*_PLAYBACK, 'seek'),
    'emulated': ('stop',),
    'hardware': ('stop',),
}


def offered_commands(launch: LaunchState) -> tuple[str, ...]:
    return COMMANDS.get(launch.status['backend'], ())


def number(command: dict[str, Any], name: str, least: float, most: float) -> float:
    value = command.get(name)
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        raise InputError(
            f'{name}: expected a number from {least:g} to {most:g}, not {excerpt(value)}'
        )
    return value


async def execute(context: Context, command: dict[str, Any]) -> Any:
    """Execute a command, and return its result if it has one. Raises `SheepdogError`."""
    graph, kind = context.graph, command.get('command')
    if kind != 'stop' and kind not in offered_commands(context.launch):
        raise InputError(f'{excerpt(kind)} is not offered by this launch')
    if kind == 'stop':
        await graph.call('stop')
    elif kind == 'pause':
        await graph.call('pause', data=command.get('paused') is not False)
    elif kind == 'step':
        await graph.call('step', count=int(number({'count': 1} | command, 'count', 1, 1e9)))
    elif kind == 'rate':
        await graph.set_rate(float(number(command, 'rate', 0, 1e6)))
    elif kind == 'reset':
        await graph.call('reset', seed=int(number(command, 'seed', 0, 2**53)))
    elif kind == 'seek':
        await graph.call('seek', step=int(number(command, 'step', 0, 2**53)))
    elif kind == 'goal':
        await graph.move_goal(*(float(number(command, axis, -1e12, 1e12)) for axis in 'xy'))
    elif kind == 'change':
        await graph.call('change', assignments=await _assignments(context, command.get('changes')))
    elif kind == 'baseline':
        return await _baseline(context, command.get('strategy'))
    return None


async def _assignments(context: Context, changes: Any) -> list[str]:
    if not (text := context.launch.scenario):
        raise InputError('the launch is still starting')
    if not (isinstance(changes, dict) and changes):
        raise InputError(f'changes: expected keys with their values, not {excerpt(changes)}')
    return await context.work(lambda: context.scenes.assignments(text, changes))


async def _baseline(context: Context, strategy: Any) -> dict[str, Any]:
    await _assignments(context, {'dog.strategy': strategy})
    text = context.launch.scenario

    def run() -> dict[str, Any]:
        from sheepdog_viewer.model.baseline import run_baseline  # it imports Numba

        return run_baseline(context.scenes.scenario(text), strategy)

    # The worker thread must stay free to compute the player's view.
    return await asyncio.to_thread(run)
