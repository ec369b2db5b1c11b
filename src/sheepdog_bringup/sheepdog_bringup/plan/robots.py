"""The processes of the robots: the bridge, the tracker, the emulator, and those on board."""

from collections.abc import Iterator
from pathlib import Path

from hw_bridge.assignment import check_assignment
from hw_bridge.drivers.three_pi.budget import checked_budget
from hw_bridge.drivers.three_pi.coordinator import Coordinator
from hw_bridge.ignored_keys import set_but_ignored
from hw_bridge.roster import Roster, roster_text
from hw_bridge.tracking.camera.checks import check_camera
from sheepdog_bringup.plan.agents import agent_process
from sheepdog_bringup.plan.parts import Launch, Process, options
from sheepdog_bringup.plan.simulation import perception_process
from sheepdog_core.errors import InputError, suggest
from sheepdog_core.loading.unused import warn_of_unused
from sheepdog_emulation.rosters import emulated_roster, made_up_roster, room_for, unused_keys
from sheepdog_ros.graph.external import named_agents

_BRIDGE, _MIXED_BRIDGE = ('hw_bridge', 'bridge_node'), ('sheepdog_emulation', 'mixed_bridge_node')


def robot_processes(launch: Launch) -> Iterator[Process]:
    arguments, scenario, roster = launch.arguments, launch.scenario, _checked_roster(launch)
    (file := launch.folder / 'roster.yaml').write_text(roster_text(roster), encoding='utf-8')
    shared = options(robots=file, series=launch.is_series)
    frames = options(own_frames=','.join(own_frames(launch)))
    if launch.has_world:  # The bridge comes first, so that it is the first to hear of Ctrl-C.
        words = launch.director_arguments() + options(backend=arguments.backend, arm=arguments.arm)
        bridge = _MIXED_BRIDGE if roster.simulated_agents(scenario) else _BRIDGE
        yield Process('bridge', *bridge, words + shared + frames, leads=True)
    # The emulator is the robots' bodies, so it runs where the first robot's own processes do.
    with_emulator = (None, 'agents', min(roster.robots)) if roster.lidar else (None, 'world')
    if arguments.backend == 'emulated' and arguments.only in with_emulator:
        words = options(scenario=launch.scenario_file) + shared
        yield Process('emulator', 'sheepdog_emulation', 'emulator_node', words)
    if roster.camera:
        yield Process('tracker', 'hw_bridge', 'tracker_node', options(robots=file))
    if roster.lidar:
        yield from _on_board(launch, roster, file)
    elif not roster.senses_by_light(scenario):
        yield perception_process(launch, *frames)


def _on_board(launch: Launch, roster: Roster, file: Path) -> Iterator[Process]:
    """Plan what each robot with a lidar can run itself: its senses and gate, and its rule."""
    only, leads = launch.arguments.only, not launch.has_world
    names = {None: roster.robots, 'agents': roster.robots, 'world': []}.get(only, [str(only)])
    for name in sorted({*names, *launch.external} - roster.robots.keys()):
        key = 'only' if name == only else 'external'
        raise InputError(f'{key}:= {name} is not on the roster; {suggest(name, roster.robots)}')
    for name, (kind, number) in named_agents(','.join(names), launch.scenario).items():
        is_external = name in launch.external
        words = options(robots=file, name=name, external=is_external, follow_world=leads)
        node = Process(f'{name} on board', 'sheepdog_bringup', 'on_board_node', words, leads)
        yield node._replace(expendable=launch.can_lose_agents and not leads)
        if not is_external:
            yield agent_process(launch, kind, [number])._replace(expendable=launch.can_lose_agents)


def own_frames(launch: Launch) -> list[str]:
    """Name the robots whose poses come on the topic or in the frames that we would give them.

    The bridge would take our copy for a measurement.
    """
    if not (roster := launch.real_roster):
        return []
    by_tf = roster.motion_capture and roster.motion_capture.message == 'tf'
    taken = {
        f'/{roster.body_of(name)}' if by_tf else roster.pose_topic(name) for name in roster.robots
    }
    taken |= {roster.odometry_topic(name) for name in roster.robots}
    owners = {
        str(each).rpartition('/')[0] for each in taken if by_tf or str(each).endswith('/odom')
    }
    return [name for name in launch.scenario.agent_names if f'{launch.namespace}/{name}' in owners]


def _checked_roster(launch: Launch) -> Roster:
    scenario, emulated = launch.scenario, launch.arguments.backend == 'emulated'
    if not (launch.given_roster or emulated):
        raise InputError(
            'backend:=hardware needs robots:=ROSTER; copy config/rosters/paper.yaml to begin one'
        )
    roster = launch.given_roster or made_up_roster(scenario)
    check_assignment(roster, scenario)
    checked_budget(roster, scenario)
    warn_of_unused(set_but_ignored(roster, scenario, emulated=emulated))
    if emulated:
        warn_of_unused(unused_keys(roster, scenario))
        roster = emulated_roster(roster, scenario, launch.folder, launch.namespace)
    else:
        _check_ports(roster)
    if roster.camera:
        check_camera(roster)
    if emulated:
        room_for(roster, scenario)  # also compiles its kernels while no bridge is kept waiting
    return roster


def _check_ports(roster: Roster) -> None:
    for radio in roster.radios:
        coordinator = Coordinator(radio.port, radio.baud)
        coordinator.read(0.0)
        if coordinator.problem:
            raise InputError(f'robots: {coordinator.problem}')
        coordinator.close()
