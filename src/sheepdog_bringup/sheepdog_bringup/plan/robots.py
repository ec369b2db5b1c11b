"""The processes of the robots: the bridge, the tracker, and the emulator if one is needed."""

from pathlib import Path

from hw_bridge.assignment import check_assignment
from hw_bridge.drivers.three_pi.budget import checked_budget
from hw_bridge.drivers.three_pi.coordinator import Coordinator
from hw_bridge.ignored_keys import set_but_ignored
from hw_bridge.roster import Roster, roster_text
from hw_bridge.tracking.camera.checks import check_camera
from sheepdog_bringup.plan.parts import Launch, Process, options
from sheepdog_bringup.plan.simulation import perception_process
from sheepdog_core.errors import InputError
from sheepdog_core.loading.unused import warn_of_unused
from sheepdog_emulation.rosters import (
    emulated_roster,
    made_up_roster,
    room_for,
    unused_keys,
)


def robot_processes(launch: Launch) -> list[Process]:
    roster, roster_file = written_roster(launch)
    frames = options(own_frames=','.join(own_frames(launch)))
    # The bridge comes first, so that it is the first to hear of Ctrl-C.
    processes = [bridge_process(launch, roster, roster_file, *frames)]
    if launch.arguments.backend == 'emulated':
        processes.append(emulator_process(launch, roster_file))
    if roster.camera:
        processes.append(
            Process('tracker', 'hw_bridge', 'tracker_node', options(robots=roster_file))
        )
    if not roster.senses_by_light(launch.scenario):
        processes.append(perception_process(launch, *frames))
    return processes


def written_roster(launch: Launch) -> tuple[Roster, Path]:
    """Return the roster that the nodes follow, and the file that holds it."""
    roster, file = _checked_roster(launch), launch.folder / 'roster.yaml'
    file.write_text(roster_text(roster), encoding='utf-8')
    return roster, file


def bridge_process(launch: Launch, roster: Roster, roster_file: Path, *words: str) -> Process:
    own = options(robots=roster_file, backend=launch.arguments.backend, arm=launch.arguments.arm)
    own += options(series=launch.is_series)
    mixed = roster.simulated_agents(launch.scenario)
    bridge = ('sheepdog_emulation', 'mixed_bridge_node') if mixed else ('hw_bridge', 'bridge_node')
    return Process('bridge', *bridge, (*launch.director_arguments(), *own, *words), leads=True)


def emulator_process(launch: Launch, roster_file: Path) -> Process:
    words = options(scenario=launch.scenario_file, robots=roster_file, series=launch.is_series)
    return Process('emulator', 'sheepdog_emulation', 'emulator_node', words)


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
