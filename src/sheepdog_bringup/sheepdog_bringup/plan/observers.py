"""The processes that watch a run: the monitor, the recorder and the browser view."""

import dataclasses
import json

from hw_bridge import topics as bridge
from hw_bridge.roster import Roster
from sheepdog_bringup.plan.parts import Launch, Process, options
from sheepdog_core.files.outputs import check_new, check_output
from sheepdog_core.herd import DOG
from sheepdog_lab.io.bags.provenance import describe_software
from sheepdog_lab.io.bags.writer import refuse_existing
from sheepdog_ros.graph import topics
from sheepdog_ros.graph.external import PROVENANCE_KEY, agents_with_topics
from sheepdog_ros.graph.names import relative
from sheepdog_viewer.web.address import wanted_address

_OF_DOGS = (topics.DOG_STATUS, topics.EXPLANATION)
_LOGS = ('/rosout', '/parameter_events', bridge.DIAGNOSTICS)


def observer_processes(launch: Launch) -> list[Process]:
    arguments = launch.arguments
    # A run on real robots cannot be made again.
    keeps_each = arguments.summary is not None and arguments.backend == 'hardware'
    if arguments.summary and keeps_each:
        check_new(arguments.summary)
    words = options(
        measure=list(launch.scenario.measures),
        summary=arguments.summary,
        summary_per_run=keeps_each,
    )
    observers = (
        [] if launch.is_series else [Process('monitor', 'sheepdog_lab', 'monitor_node', words)]
    )
    if arguments.record:
        observers.append(_recorder_process(launch))
    if arguments.view:
        observers.append(viewer_process())
    return observers


def viewer_process() -> Process:
    wanted_address()  # a bad one is refused before anything starts
    return Process('viewer', 'sheepdog_viewer', 'viewer_node', expendable=True)


def _recorder_process(launch: Launch) -> Process:
    arguments = launch.arguments
    assert arguments.record
    refuse_existing(arguments.record)
    check_output(arguments.record, filter(None, [arguments.summary]))
    provenance = describe_software(launch.scenario) | {
        'launch': dataclasses.asdict(arguments),
        PROVENANCE_KEY: list(launch.external),
        'seed': launch.scenario.seed,
        'tags': launch.scenario.tags,
    }
    file = launch.folder / 'provenance.json'
    file.write_text(json.dumps(provenance, default=str), encoding='utf-8')
    words = options(
        folder=arguments.record,
        provenance=file,
        input=[f'/{name}/{topics.COMMAND}' for name in launch.external],
        topic=_used_topics(launch),
        named_topic=arguments.named_topics,
        step_topic=_step_topics(launch) if arguments.backend == 'sim' else None,
        bag_per_run=arguments.backend != 'sim',
    )
    return Process('recorder', 'sheepdog_lab', 'recorder_node', words, saves=True)


def _step_topics(launch: Launch) -> list[str]:
    """Name the topics that answer each state of a simulation, and that a bag must hold.

    A flock's percepts are not among them: they follow from the state, and are 30 times its size.
    """
    names, sheep = [], launch.scenario.sheep
    for name, (kind, _) in agents_with_topics(launch.scenario, launch.external).items():
        own = [topics.COMMAND, *_OF_DOGS] if kind == DOG else [topics.COMMAND]
        answers = [topics.ODOMETRY] if name in launch.external else own
        names += [f'/{name}/{topic}' for topic in (topics.PERCEPT, *answers)]
    names += [f'/{name}' for name in _task_topics(launch)]
    return [*names, topics.FLOCK_COMMANDS] if sheep.first_of_flock < sheep.count else names


def _used_topics(launch: Launch) -> list[str]:
    """Name what the recorder cannot know. Subscribing to more would load the robots' Wi-Fi."""
    arguments, agents = launch.arguments, agents_with_topics(launch.scenario, launch.external)
    of_each = [topics.PERCEPT, topics.COMMAND, topics.DOG_STATUS]
    if arguments.backend != 'sim':
        of_each += [bridge.LIGHT, bridge.HEADING, bridge.BATTERY]
    names = [f'{agent}/{topic}' for agent in agents for topic in of_each]
    names += [f'{name}/{topics.EXPLANATION}' for name, (kind, _) in agents.items() if kind == DOG]
    names += [f'{name}/{topics.ODOMETRY}' for name in launch.external] + _task_topics(launch)
    if launch.scenario.perception.by_lidar:
        of_each = [topics.LIDAR_VIEW, bridge.REPORT, topics.SCAN, topics.ODOMETRY]
        names += [
            f'{n}/{topic}' for n, (kind, _) in agents.items() if kind == DOG for topic in of_each
        ]
    if arguments.backend != 'hardware' and arguments.network == 'loopback':
        names += [topics.TF, topics.TF_STATIC, *_LOGS]  # on which no robot publishes here
    if arguments.backend == 'sim':
        return names
    names += map(relative, (bridge.SNAPSHOT, bridge.INTERVENTIONS))
    names += map(relative, (bridge.TRACKED_POSES, bridge.TRACKER_PICTURE))
    if arguments.backend == 'emulated':
        of_each = [topics.COMMAND, 'pose', topics.SCAN, topics.ODOMETRY]
        return [*names, 'emulator/truth', *(f'emulator/*/{topic}' for topic in of_each)]
    return names + _roster_topics(launch.real_roster) if launch.real_roster else names


def _task_topics(launch: Launch) -> list[str]:
    scenario = launch.scenario
    dogs = (f'{dog}/{topics.DOG_TASK}' for dog in scenario.agent_names[scenario.sheep.count :])
    return [relative(topics.TASK), *dogs] if scenario.goal.is_judged else []


def _roster_topics(roster: Roster) -> list[str]:
    names = [entry.cmd_vel for entry in roster.robots.values()]
    names += map(roster.pose_topic, roster.robots)
    names += map(roster.odometry_topic, roster.robots)
    if roster.motion_capture and roster.motion_capture.message == 'tf':
        names += [topics.TF_STATIC, *(f'{roster.pose_topic(n)}_static' for n in roster.robots)]
    for entry in roster.robots.values() if roster.lidar else ():
        names += [entry.scan, *entry.transform_topics]
        names += [f'{topic}_static' for topic in entry.transform_topics]
    return sorted(set(filter(None, names)))
