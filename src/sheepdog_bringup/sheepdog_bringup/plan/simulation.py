"""The processes of the simulated world."""

from sheepdog_bringup.plan.arguments import DEFAULT_RATE
from sheepdog_bringup.plan.parts import Launch, Process, options
from sheepdog_core.wording import say

# Seconds to wait for nodes to come up.
_START_TIMEOUT = 60
_START_TIMEOUT_PER_PROCESS = 4
_START_TIMEOUT_BY_HAND = 600


def simulation_processes(launch: Launch) -> list[Process]:
    arguments, scenario = launch.arguments, launch.scenario
    started_by_hand = arguments.only or (arguments.lock_step and launch.external)
    timeout = _START_TIMEOUT_BY_HAND if started_by_hand else _START_TIMEOUT
    if arguments.processes == 'each':
        timeout += _START_TIMEOUT_PER_PROCESS * (scenario.sheep.count + scenario.dog.count)
    unawaited = launch.external and not arguments.lock_step
    rate = (1.0 if unawaited else DEFAULT_RATE) if arguments.rate is None else arguments.rate
    if unawaited and not rate:
        say('with rate:=0 the run does not wait for external agents; lock_step:=true makes it')
    words = options(rate=rate, start_timeout=timeout, lock_step=arguments.lock_step, batch=True)
    words += launch.director_arguments()
    world = Process('world', 'occlusion_sim', 'world_node', words, leads=True)
    return [world, perception_process(launch, '--batch')]


def perception_process(launch: Launch, *words: str) -> Process:
    arguments = options(external=','.join(launch.external)) + words
    return Process('perception', 'occlusion_sim', 'perception_node', arguments)
