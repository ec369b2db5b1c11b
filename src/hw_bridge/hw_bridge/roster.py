"""A roster says which robot is which agent, how to reach it, and how it is calibrated."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

from sheepdog_core.errors import blamed_on, excerpt
from sheepdog_core.files.inputs import find_input, shipped
from sheepdog_core.files.yaml_reader import read_yaml
from sheepdog_core.settings import REQUIRED, Point, SettingError, as_plain_data, setting
from sheepdog_core.settings.validation import read_settings

FORMAT_VERSION = 1
GOAL = 'goal'
MAX_ROBOTS = 200
MAX_STEP = 90  # the firmware's limit on a 3pi's motor
METRES_PER_UNIT = {'m': 1.0, 'cm': 0.01, 'mm': 0.001}
BAUDS = (9600, 19200, 38400, 57600, 115200)  # what an XBee's BD of 3 to 7 selects
# The driver of a ROS robot, by the type of message that it takes.
DRIVERS = {
    'twist': 'hw_bridge.drivers.cmd_vel:CmdVelDriver',
    'twist_stamped': 'hw_bridge.drivers.cmd_vel:CmdVelDriver',
}

_NAME = re.compile(r'goal|(sheep|dog)_(0|[1-9][0-9]{0,6})')
_TOPIC = re.compile(r'(/[A-Za-z_][A-Za-z0-9_]{0,60}){1,8}')


def _check_topic(key: str, topic: str) -> None:
    if not _TOPIC.fullmatch(topic):
        raise SettingError(key, f'{excerpt(topic)} is not a topic; write it like /robot_1/{key}')


@dataclass(frozen=True)
class Radio:
    """A coordinator on a serial port."""

    port: str = setting(REQUIRED, 'The serial port, such as /dev/ttyUSB0')
    baud: int = setting(115200, "The port's speed")

    def check(self) -> None:
        if self.baud not in BAUDS:
            raise SettingError('baud', f'must be one of {", ".join(map(str, BAUDS))}')


@dataclass(frozen=True)
class Motor:
    """Beyond its dead band, a wheel runs at `gain` × (step − `offset`)."""

    gain: float = setting(REQUIRED, 'Speed per step, in m/s', minimum=1e-4, maximum=0.1)
    offset: float = setting(0.0, 'Steps lost to friction', minimum=-MAX_STEP, maximum=MAX_STEP)
    dead_band: int = setting(0, 'The highest step that does not move it', minimum=0, maximum=40)


@dataclass(frozen=True)
class Calibration:
    """What `sheepdog calibrate` measures."""

    gains: tuple[float, float, float, float] = setting(
        REQUIRED, 'The gains of the front, left, back and right sensors', minimum=0.01, maximum=100
    )
    k: float = setting(REQUIRED, 'The constant of equation 16, in counts·m²', above=0)
    range: float = setting(REQUIRED, 'How far a lamp counts as seen, in m', minimum=0.01)
    left: Motor = setting(REQUIRED, 'The left motor')
    right: Motor = setting(REQUIRED, 'The right motor')


@dataclass(frozen=True)
class Entry:
    """One robot: a 3pi with an `address`, or any ROS robot with a `cmd_vel`."""

    id: int | None = setting(
        None, 'Its place in the order in which the lamps flash', minimum=1, maximum=MAX_ROBOTS
    )
    address: Any = setting(None, "Its XBee's SH and SL: 16 hexadecimal digits")
    radio: int = setting(0, 'Which of `radios` it has joined, counted from 0', minimum=0)
    swap_motors: bool = setting(False, 'Whether M1 is the right wheel')
    invert_motors: tuple[bool, bool] = setting((False, False), 'Whether left, right run backwards')
    calibration: Calibration | None = setting(None, "If absent, the scenario's nominal values")
    cmd_vel: str | None = setting(None, 'The topic on which a ROS robot takes velocities')
    message: Literal[tuple(DRIVERS)] = setting('twist_stamped', "That topic's type")  # type: ignore[valid-type]
    pose: str | None = setting(None, 'Its PoseStamped topic, if not `motion_capture.topic`')
    heading_offset: float = setting(
        0.0, 'Added to the tracked heading, in degrees anticlockwise', minimum=-360, maximum=360
    )

    @property
    def radio_address(self) -> int:
        if isinstance(self.address, int):
            return self.address
        return int(re.sub('[ :-]', '', str(self.address)), 16)

    def check(self) -> None:
        if (self.address is None) == (self.cmd_vel is None):
            raise SettingError('', 'needs an address (a 3pi) or a cmd_vel (a ROS robot), not both')
        for key, topic in (('cmd_vel', self.cmd_vel), ('pose', self.pose)):
            if topic is not None:
                _check_topic(key, topic)
        if self.address is None:
            return
        try:
            valid = 2**32 <= self.radio_address < 2**64
        except ValueError:
            valid = False
        if not valid:
            raise SettingError(
                'address', f'expected digits like 0013A20041B2C3D4, found {excerpt(self.address)}'
            )
        if self.id is None:
            raise SettingError('id', 'is missing; number the robots from 1, in order of flashing')


@dataclass(frozen=True)
class MotionCapture:
    """Poses share the scenario's origin and x axis."""

    fence: tuple[Point, Point] | None = setting(
        None, "Opposite corners of the safe floor, in m; the scenario's boundary holds as well"
    )
    topic: str = setting('/vrpn_mocap/{name}/pose', "Each body's PoseStamped topic")
    timeout: float = setting(0.3, 'A robot waits if its pose is older, in s', above=0, maximum=0.4)
    up_axis: Literal['y', 'z'] | None = setting(
        None, 'The axis that points up; if null it is z, and poses that look Y-up are refused'
    )
    length_unit: Literal['m', 'cm', 'mm'] | None = setting(
        None, 'The unit of the poses; if null it is m, and poses that look like mm are refused'
    )
    check_stamps: bool = setting(True, "Whether a pose's stamp tells its age by our clock")

    def check(self) -> None:
        if '{name}' not in self.topic:
            raise SettingError('topic', "must hold {name}, which stands for each robot's name")
        _check_topic('topic', self.topic.replace('{name}', GOAL))


@dataclass(frozen=True)
class Safety:
    """Limits that hold whatever the agents ask."""

    max_speed: float = setting(0.5, 'The highest speed, in m/s', above=0, maximum=5)
    max_turn_rate: float = setting(4.0, 'The highest turn rate, in rad/s', above=0, maximum=20)
    reaction_time: float = setting(
        0.3,
        "The longest time from a command until the robot's pose shows it, in s",
        minimum=0.05,
        maximum=1,
    )
    acceleration: float = setting(
        0.5, 'The least at which a robot speeds up and brakes, in m/s²', minimum=0.05, maximum=50
    )
    low_battery: float = setting(4.2, 'A 3pi stops below this, in V', minimum=0)


@dataclass(frozen=True)
class Flash:
    """The timing of the lamps. The sensors' speed is unverified, so none of this is fixed."""

    settle_ms: int = setting(
        22, 'The time that the sensors need to follow a change', minimum=0, maximum=150
    )
    guard_ms: int = setting(
        4, "The margin for the error of the robots' clocks", minimum=1, maximum=40
    )
    mains_hz: int = setting(
        50, "The mains frequency, at which the room's light flickers", minimum=40, maximum=70
    )
    min_rate: float = setting(2.0, 'The fewest sightings of each lamp, per second', above=0)


@dataclass(frozen=True)
class Emulation:
    """The faults of emulated robots. Their light and wheels are the scenario's."""

    batch: int = setting(0, "Fixes each robot's gains and drifts, with its address", minimum=0)
    calibrate: bool = setting(True, 'Calibrate at launch the robots that are not calibrated')
    packet_loss: float = setting(0.1, 'Share of packets lost, each way', minimum=0, maximum=1)
    jitter: float = setting(0.02, 'The longest random delay of a packet, in s', minimum=0)
    pose_loss: float = setting(0.0, 'Share of poses lost', minimum=0, maximum=1)
    dead_node_delay: float = setting(4.8, 'How long a radio tries a dead node, in s', minimum=0)
    radio_buffers: int = setting(12, 'Packets that a radio can have under way', minimum=1)
    clock_drift: float = setting(5e-5, "Largest error of a clock's rate", minimum=0, maximum=0.1)
    heading_drift: float = setting(5e-4, "Standard deviation of an IMU's drift, rad/s", minimum=0)
    response_ms: float = setting(3.9, 'Time constant of a light sensor', above=0)
    flicker: float = setting(0.3, 'Ripple of the room light, as a share of it', minimum=0)
    acceleration: float = setting(6.0, 'How fast a wheel speeds up or brakes, in m/s²', above=0)


@dataclass(frozen=True)
class Roster:
    """A lab's robots. Agents that it leaves out are simulated."""

    format_version: int = setting(FORMAT_VERSION, 'Version of this format', minimum=1)
    radios: tuple[Radio, ...] = setting((), 'The coordinators')
    robots: dict[str, Entry] = setting(
        {}, 'The robots, each under the name of its agent, or `goal`'
    )
    motion_capture: MotionCapture | None = setting(
        None, 'The source of true poses, if the lab has one'
    )
    safety: Safety = setting(Safety(), 'Limits that hold whatever the agents ask')
    flash: Flash = setting(Flash(), 'Timing of the lamps')
    emulation: Emulation = setting(Emulation(), 'Used by backend:=emulated alone')

    @property
    def by_radio(self) -> dict[str, Entry]:
        """The 3pis and the goal's beacon."""
        return {name: entry for name, entry in self.robots.items() if entry.address is not None}

    def pose_topic(self, name: str) -> str | None:
        if self.motion_capture is None:
            return None
        return self.robots[name].pose or self.motion_capture.topic.replace('{name}', name)

    def check(self) -> None:
        if not 0 < len(self.robots.keys() - {GOAL}) <= MAX_ROBOTS:
            raise SettingError('robots', f'must list from 1 to {MAX_ROBOTS} robots')
        if len({radio.port for radio in self.radios}) < len(self.radios):
            raise SettingError('radios', 'lists a port twice; remove one')
        owners: dict[tuple[str, object], str] = {}
        for name, entry in self.robots.items():
            self._check_entry(name, entry)
            address = entry.address and entry.radio_address
            claims = {'id': entry.id, 'address': address, 'cmd_vel': entry.cmd_vel}
            for key, value in (claims | {'pose': self.pose_topic(name)}).items():
                if value is not None and (owner := owners.setdefault((key, value), name)) != name:
                    raise SettingError(f'robots.{name}.{key}', f'is also that of {owner}')

    def _check_entry(self, name: str, entry: Entry) -> None:
        key = f'robots.{name}'
        if not _NAME.fullmatch(name):
            raise SettingError(
                key, 'is not the name of an agent; name it like sheep_0, dog_0 or goal'
            )
        if entry.cmd_vel is None:
            if entry.radio >= len(self.radios):
                raise SettingError(key, f'is on radio {entry.radio}; add its port under radios')
        elif name == GOAL:
            raise SettingError(f'{key}.cmd_vel', 'the goal is not driven; remove this entry')
        elif _NAME.fullmatch(entry.cmd_vel[1:].removesuffix('/cmd_vel')):
            raise SettingError(
                f'{key}.cmd_vel',
                "is an agent's own topic, which bypasses the safety checks; remap the robot's",
            )
        if self.motion_capture is None and (entry.cmd_vel or entry.pose):
            raise SettingError(key, 'needs motion capture; add a motion_capture section')


def load_roster(roster: str | Path) -> Roster:
    """Load a file, or a shipped roster by name."""
    with blamed_on('robots'):
        path = find_input(str(roster), shipped('rosters'), 'roster')
    return read_settings(Roster, read_yaml(path), path, FORMAT_VERSION)


def roster_data(roster: Roster) -> Any:
    """Return a roster as plain data, leaving out what is default about each robot."""
    data, defaults = as_plain_data(roster), as_plain_data(Entry())
    for name, entry in data['robots'].items():
        if entry['address'] is not None:
            entry['address'] = f'0x{roster.robots[name].radio_address:016X}'
        data['robots'][name] = {k: value for k, value in entry.items() if value != defaults[k]}
    return data


def roster_text(roster: Roster) -> str:
    return yaml.safe_dump(roster_data(roster), sort_keys=False, default_flow_style=None, width=100)
