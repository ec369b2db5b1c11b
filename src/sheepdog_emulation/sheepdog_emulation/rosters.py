"""Turn a lab's roster into one for emulated robots, or make one up, and build its room."""

import dataclasses
import math
from pathlib import Path
from typing import Any

from hw_bridge.roster import (
    GOAL,
    Emulation,
    Entry,
    Lidar,
    MotionCapture,
    Radio,
    Roster,
    load_roster,
    shipped_types,
)
from hw_bridge.roster.camera_info import CameraInfo
from hw_bridge.roster.entry import KINDS
from sheepdog_core.arena.starts import dog_positions, sheep_extent
from sheepdog_core.errors import InputError
from sheepdog_core.extras import require_extra
from sheepdog_core.scenario import Scenario
from sheepdog_core.scenario.schema import SENSOR
from sheepdog_core.wording import say
from sheepdog_emulation.mujoco_robots.chassis import LEAST_HEIGHT, LEAST_RADIUS, chassis_of
from sheepdog_emulation.room import Room
from sheepdog_emulation.three_pi.bench import calibrated, check_emulable, uncalibrated
from sheepdog_emulation.three_pi.room import ThreePiRoom

# It has a wide angle, of about 90° along its diagonal.
TYPICAL_WEBCAM = CameraInfo(
    1280, 720, (760, 0, 644, 0, 760, 357, 0, 0, 1), (-0.12, 0.05, 5e-4, -4e-4, 0)
)

_FOR_A_CAMERA = {'frame_rate', 'camera_latency', 'renderer'}
_FOR_MUJOCO = {'batch', 'packet_loss', 'jitter', 'pose_loss', 'acceleration', 'watchdog'}
_FIRST_TAG = 10
_FIRST_ADDRESS = 0x0013A200_41000001
_FENCE_MARGIN = 2.0  # metres round the start and the goal


def made_up_roster(scenario: Scenario) -> Roster:
    """Choose the robots to emulate, where the user names none."""
    if scenario.perception.by_lidar:
        return lidar_roster(scenario)
    return roster_by_wheels(scenario) or three_pi_roster(scenario)


def three_pi_roster(scenario: Scenario) -> Roster:
    """Give each agent a 3pi, and the goal a beacon, under motion capture."""
    names, sheep = scenario.agent_names, scenario.sheep
    flashing = [*names[sheep.count :], *names[: sheep.count], GOAL]  # the paper's order
    places = [*sheep_extent(scenario).tolist(), *dog_positions(scenario), scenario.goal.position]
    xs, ys = zip(*places, strict=True)
    fence = (
        (min(xs) - _FENCE_MARGIN, min(ys) - _FENCE_MARGIN),
        (max(xs) + _FENCE_MARGIN, max(ys) + _FENCE_MARGIN),
    )
    return Roster(
        radios=(Radio('/dev/ttyUSB0'),),
        robots={
            name: Entry(id=index + 1, address=_FIRST_ADDRESS + index)
            for index, name in enumerate(flashing)
        },
        motion_capture=MotionCapture(None if scenario.arena.boundary else fence),
    )


def roster_by_wheels(scenario: Scenario) -> Roster | None:
    """If the scenario has a shipped type's wheels, give each agent a robot of that type."""
    wheels = scenario.wheels
    types = [
        name
        for name, kind in shipped_types().items()
        # A maker's manual and its firmware may differ a little on the speed.
        if kind.track == wheels.track
        and math.isclose(kind.max_speed, wheels.top_speed, rel_tol=0.05)
    ]
    if not types:
        return None
    shipped, names = load_roster('turtlebots'), scenario.agent_names
    assert shipped.camera
    dogs_first = [*names[scenario.sheep.count :], *names[: scenario.sheep.count]]
    robots = {
        name: dataclasses.replace(
            shipped.robots['dog_0'], type=types[0], tag=tag, cmd_vel=f'/emulator/{name}/cmd_vel'
        )
        for tag, name in enumerate(dogs_first, _FIRST_TAG)
    }
    dictionary = shipped.camera.dictionary if _FIRST_TAG + len(names) <= 50 else 'DICT_4X4_250'
    camera = dataclasses.replace(shipped.camera, dictionary=dictionary)
    return dataclasses.replace(shipped, robots=robots, camera=camera)


def lidar_roster(scenario: Scenario) -> Roster:
    """Give each dog a Burger with a lidar. The sheep move by themselves."""
    shipped, dogs = load_roster('lidar'), scenario.agent_names[scenario.sheep.count :]
    robots = {
        name: dataclasses.replace(shipped.robots['dog_0'], **_lidar_topics(f'/emulator/{name}'))
        for name in dogs
    }
    radius = scenario.parameters[SENSOR].target_radius or scenario.radius
    return dataclasses.replace(shipped, robots=robots, lidar=Lidar(radius))


def _lidar_topics(prefix: str) -> dict[str, Any]:
    return {key: f'{prefix}/{key}' for key in ('cmd_vel', 'scan', 'odom')}


def runs_in_mujoco(roster: Roster) -> bool:
    return bool(roster.camera) or any(entry.needs_tracking for entry in roster.robots.values())


def room_for(roster: Roster, scenario: Scenario) -> Room:
    """Refuses a room that cannot be built or seen."""
    if not runs_in_mujoco(roster):
        return ThreePiRoom(roster, scenario)
    from sheepdog_emulation.mujoco_robots.room import MujocoRoom  # it needs the extras

    return MujocoRoom(roster, scenario)


def unused_keys(roster: Roster, scenario: Scenario) -> dict[str, str]:
    """Return each key that is set but that this roster's emulator ignores, with the reason."""
    changed = {k for k, value in vars(roster.emulation).items() if value != getattr(Emulation, k)}
    unused = {} if roster.camera else dict.fromkeys(_FOR_A_CAMERA, 'the roster has no camera')
    if runs_in_mujoco(roster):
        drifts = roster.lidar or (
            roster.motion_capture and roster.motion_capture.message == 'odometry'
        )
        others = changed - _FOR_A_CAMERA - _FOR_MUJOCO - ({'heading_drift'} if drifts else set())
        unused |= dict.fromkeys(others, 'it is for 3pis')
        unused |= {'pose_loss': 'the roster has a lidar'} if roster.lidar else {}
    else:
        unused['watchdog'] = 'it is for robots that take cmd_vel'
    keys = {f'emulation.{key}': unused[key] for key in sorted(changed & unused.keys())}
    if runs_in_mujoco(roster) and not scenario.arena.ground.is_flat:
        keys['arena.ground'] = 'the emulated floor is flat'
    return keys


def emulated_roster(
    roster: Roster, scenario: Scenario, folder: Path, namespace: str = ''
) -> Roster:
    """Return a roster that names no port or topic of a real lab. Its files are in `folder`."""
    prefix = f'{namespace}/emulator'
    if runs_in_mujoco(roster):
        roster = _for_mujoco(roster, scenario, folder, prefix)
    else:
        roster = _for_three_pis(roster, scenario, folder)
    if roster.motion_capture is None:
        return roster
    message = 'odometry' if roster.motion_capture.message == 'odometry' else 'pose_stamped'
    tracking = dataclasses.replace(
        roster.motion_capture, message=message, topic=prefix + '/{name}/pose', frame='world'
    )
    robots = {
        name: dataclasses.replace(entry, pose=None, body=None, odom=None)
        for name, entry in roster.robots.items()
    }
    return dataclasses.replace(roster, motion_capture=tracking, robots=robots)


def _for_three_pis(roster: Roster, scenario: Scenario, folder: Path) -> Roster:
    check_emulable(roster, scenario)
    if roster.emulation.calibrate and uncalibrated(roster):
        say("running 'calibrate' on the emulated robots")
        roster = calibrated(roster, scenario)
    radios = (Radio(str(folder / f'xbee_{n}'), radio.baud) for n, radio in enumerate(roster.radios))
    return dataclasses.replace(roster, radios=tuple(radios))


def _for_mujoco(roster: Roster, scenario: Scenario, folder: Path, prefix: str) -> Roster:
    if three_pis := sorted(roster.by_radio):
        raise InputError(
            f'robots: {three_pis[0]} has an address, and 3pis are not emulated under a camera or '
            'beside robots that take cmd_vel; use backend:=hardware'
        )
    for name, chassis in chassis_of(roster, scenario).items():
        if chassis.height < LEAST_HEIGHT or chassis.radius < LEAST_RADIUS:
            raise InputError(
                f'robots: {name} is too small to be emulated; its tag_height must be at least '
                f'{LEAST_HEIGHT:g} m, and its radius {LEAST_RADIUS:g} m'
            )
    require_extra('camera', 'cv2', 'emulating robots that take cmd_vel')
    require_extra('mujoco', 'mujoco', 'emulating robots that take cmd_vel')
    source = Path(f'{prefix}/camera/image_raw')
    camera = roster.camera and dataclasses.replace(roster.camera, source=source)
    if camera and not camera.calibration.exists():
        camera = dataclasses.replace(camera, calibration=folder / 'camera.yaml')
        camera.calibration.write_text(TYPICAL_WEBCAM.as_yaml(), encoding='utf-8')
    robots = dict(roster.robots)
    for name in robots.keys() - {GOAL}:
        contacts: dict[str, Any] = dict.fromkeys(KINDS) | {'cmd_vel': f'{prefix}/{name}/cmd_vel'}
        if roster.lidar:
            entry, kind, zero = robots[name], roster.type_of(name), (0.0, 0.0, 0.0)
            mount = entry.scan_origin or (kind and kind.scan_origin) or zero
            contacts |= _lidar_topics(f'{prefix}/{name}')
            contacts |= {'origin': entry.origin or zero, 'scan_origin': mount}
        stops = roster.emulation.watchdog or robots[name].stops_by_itself
        robots[name] = dataclasses.replace(robots[name], stops_by_itself=stops, **contacts)
    return dataclasses.replace(roster, robots=robots, camera=camera, radios=())
