"""A roster says which robot is which agent, how to reach it, and how it is calibrated."""

import functools
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from hw_bridge.roster.emulation import Emulation
from hw_bridge.roster.entry import (
    ACCELERATION,
    MARGIN,
    MAX_ROBOTS,
    REACTION_TIME,
    THREE_PI,
    UNKNOWN_ROBOT,
    Entry,
    RobotType,
)
from hw_bridge.roster.names import AGENT, GOAL
from hw_bridge.roster.three_pi import BAUDS, MAX_STEP, Calibration, Flash, Motor, Radio
from hw_bridge.roster.tracking import METRES_PER_UNIT, Camera, Lidar, MotionCapture, Tracking
from sheepdog_core.errors import blamed_on, excerpt, suggest
from sheepdog_core.files.inputs import find_input, shipped
from sheepdog_core.files.yaml_reader import read_yaml
from sheepdog_core.scenario import Scenario
from sheepdog_core.settings import SettingError, as_plain_data, setting
from sheepdog_core.settings.validation import read_settings

__all__ = [
    'BAUDS',
    'GOAL',
    'MAX_STEP',
    'METRES_PER_UNIT',
    'Calibration',
    'Camera',
    'Emulation',
    'Entry',
    'Flash',
    'Lidar',
    'MotionCapture',
    'Motor',
    'Radio',
    'RobotType',
    'Roster',
    'Safety',
    'load_roster',
    'roster_data',
    'roster_text',
]

FORMAT_VERSION = 1

_BY_TYPE = "; if null, that of each robot's type"


@dataclass(frozen=True)
class Safety:
    """Limits that hold whatever the agents ask."""

    max_speed: float = setting(0.5, 'The highest speed, in m/s', above=0, maximum=5)
    max_turn_rate: float = setting(4.0, 'The highest turn rate, in rad/s', above=0, maximum=20)
    reaction_time: float | None = setting(None, REACTION_TIME + _BY_TYPE, minimum=0.05, maximum=1)
    acceleration: float | None = setting(None, ACCELERATION + _BY_TYPE, minimum=0.05, maximum=50)
    low_battery: float = setting(4.2, 'A 3pi stops below this, in V', minimum=0)
    avoid_collisions: bool = setting(
        True, 'Whether tracked robots are slowed before they hit each other or an obstacle'
    )
    margin: float | None = setting(None, MARGIN + _BY_TYPE, minimum=0, maximum=5)
    require_fence: bool = setting(True, 'Whether tracked robots that have no fence are refused')

    def applied_to(self, kind: RobotType) -> RobotType:
        """Replace a type's figures by those that are set here."""
        figures = {key: getattr(self, key) for key in ('reaction_time', 'acceleration', 'margin')}
        return replace(kind, **{key: value for key, value in figures.items() if value is not None})


@dataclass(frozen=True)
class Roster:
    """A lab's robots. Agents that it leaves out are simulated, unless it has a `lidar`."""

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
    camera: Camera | None = setting(None, 'The source of poses, if the lab tracks printed tags')
    types: dict[str, RobotType] = setting({}, "The lab's own robot types, each under its name")
    lidar: Lidar | None = setting(None, 'The source of poses, if each robot has its own lidar')

    @property
    def tracking(self) -> Tracking | None:
        """The source of poses, of any kind."""
        return self.camera or self.motion_capture or self.lidar

    @property
    def tracking_keys(self) -> list[str]:
        return [key for key in ('camera', 'motion_capture', 'lidar') if getattr(self, key)]

    @property
    def tags(self) -> dict[str, int]:
        """The number of each robot's tag."""
        return {name: entry.tag for name, entry in self.robots.items() if entry.tag is not None}

    def type_of(self, name: str) -> RobotType | None:
        kind = self.robots[name].type
        return None if kind is None else (shipped_types() | self.types)[kind]

    def response_of(self, name: str, *, near_bodies: bool = False) -> RobotType:
        """Return how a robot reacts and brakes. A plain 3pi counts as light, near bodies only."""
        entry = self.robots[name]
        is_light = near_bodies and entry.address is not None and not entry.radius
        return self.safety.applied_to(
            self.type_of(name) or (THREE_PI if is_light else UNKNOWN_ROBOT)
        )

    @property
    def by_radio(self) -> dict[str, Entry]:
        """The 3pis and the goal's beacon."""
        return {name: entry for name, entry in self.robots.items() if entry.address is not None}

    def simulated_agents(self, scenario: Scenario) -> list[str]:
        return [] if self.lidar else [n for n in scenario.agent_names if n not in self.robots]

    def senses_by_light(self, scenario: Scenario) -> bool:
        """Tell whether the robots' own sensors serve. They cannot see a body that has no lamp."""
        all_lit = self.by_radio.keys() >= set(scenario.agent_names)
        return all_lit and scenario.perception.sensor == 'light'

    def pose_topic(self, name: str) -> str | None:
        if self.motion_capture is None:
            return None
        return self.robots[name].pose or self.motion_capture.topic_of(name)

    def odometry_topic(self, name: str) -> str | None:
        """Name the topic that carries a robot's pose on between any fixes, if it needs one."""
        entry, tracking = self.robots[name], self.motion_capture
        if not (entry.scan or (tracking and tracking.message == 'pose_with_covariance')):
            return None
        return entry.odom or f'{str(entry.scan or self.pose_topic(name)).rpartition("/")[0]}/odom'

    def body_of(self, name: str) -> str:
        """Name a robot among the poses of its topic. Its own tf topic has Nav2's name."""
        entry, tracking = self.robots[name], self.motion_capture
        is_tf = tracking and tracking.message == 'tf'
        has_own_tf = tracking and is_tf and self.pose_topic(name) != tracking.topic_of('')
        return (entry.body or ('base_link' if has_own_tf else name)).lstrip('/')

    def check(self) -> None:
        if not 0 < len(self.robots.keys() - {GOAL}) <= MAX_ROBOTS:
            raise SettingError('robots', f'must list from 1 to {MAX_ROBOTS} robots')
        if len({radio.port for radio in self.radios}) < len(self.radios):
            raise SettingError('radios', 'lists a port twice; remove one')
        if len(keys := self.tracking_keys) > 1:
            raise SettingError(keys[0], f'and {keys[1]} both give poses; remove one of them')
        floor = self.camera.floor if self.camera else {}
        owners: dict[tuple[str, object], str] = {('tag', tag): 'a floor tag' for tag in floor}
        for name, entry in self.robots.items():
            self._check_entry(name, entry)
            claims = {'id': entry.id, **entry.contacts}
            shared = self.motion_capture and self.motion_capture.names_bodies
            topic = self.pose_topic(name)
            claims |= {'body': f'{topic} {self.body_of(name)}'} if shared else {'pose': topic}
            claims |= {'scan': entry.scan, 'odom': self.odometry_topic(name)}
            for key, value in (claims | {'tag': entry.tag}).items():
                if value is not None and (owner := owners.setdefault((key, value), name)) != name:
                    raise SettingError(f'robots.{name}.{key}', f'is also that of {owner}')

    def _check_entry(self, name: str, entry: Entry) -> None:
        key = f'robots.{name}'
        if not AGENT.fullmatch(name):
            raise SettingError(
                key, 'is not the name of an agent; name it like sheep_0, dog_0 or goal'
            )
        if entry.type is not None and entry.type not in (types := shipped_types() | self.types):
            problem = f'{excerpt(entry.type)} is unknown; {suggest(entry.type, types)}'
            raise SettingError(f'{key}.type', problem)
        if entry.cmd_vel is None:
            if entry.address is not None and entry.radio >= len(self.radios):
                raise SettingError(key, f'is on radio {entry.radio}; add its port under radios')
        elif name == GOAL:
            raise SettingError(f'{key}.cmd_vel', 'the goal is not driven; remove this entry')
        elif AGENT.fullmatch(entry.cmd_vel[1:].removesuffix('/cmd_vel')):
            raise SettingError(
                f'{key}.cmd_vel',
                "is an agent's own topic, which bypasses the safety checks; remap the robot's",
            )
        if self.lidar:
            _check_with_lidar(name, entry)
        elif entry.scan or entry.scan_origin:
            raise SettingError(key, 'has a lidar; add a lidar section, with its target_radius')
        else:
            self._check_tracked(name, entry)

    def _check_tracked(self, name: str, entry: Entry) -> None:
        key = f'robots.{name}'
        if self.camera is None and (entry.tag, entry.tag_height) != (None, None):
            raise SettingError(key, 'has a tag, which needs a camera; add a camera section')
        captured = entry.pose or entry.origin or (entry.needs_tracking and not self.camera)
        if self.motion_capture is None and captured:
            fix = 'remove its pose and origin' if self.camera else 'add a motion_capture section'
            other = '' if self.camera or not entry.needs_tracking else ', or a camera section'
            raise SettingError(key, f'needs motion capture; {fix}{other}')
        if entry.body and not (self.motion_capture and self.motion_capture.names_bodies):
            raise SettingError(
                f'{key}.body', 'needs a motion_capture.message that names its bodies; remove it'
            )
        if entry.odom and not self.odometry_topic(name):
            raise SettingError(
                f'{key}.odom',
                'is used only with a lidar, or with motion_capture.message: pose_with_covariance',
            )
        if self.camera and entry.tag is None and name != GOAL:
            raise SettingError(f'{key}.tag', 'is missing; the camera finds each robot by its tag')
        if entry.tag is not None and entry.tag_height is None and name != GOAL:
            raise SettingError(f'{key}.tag_height', 'is missing; measure it from the floor, in m')


def _check_with_lidar(name: str, entry: Entry) -> None:
    if name == GOAL:
        raise SettingError('robots.goal', "with a lidar, the goal is the scenario's; remove it")
    for key in ('address', 'tag', 'tag_height', 'pose', 'body', 'heading_offset'):
        if getattr(entry, key) != getattr(Entry, key):
            raise SettingError(f'robots.{name}.{key}', 'is not used with a lidar; remove it')
    if entry.scan is None:
        fix = 'name its LaserScan topic, or take a sheep off the roster'
        raise SettingError(f'robots.{name}.scan', f'is missing; {fix}')


@functools.cache
def shipped_types() -> dict[str, RobotType]:
    return {
        name: read_settings(RobotType, read_yaml(path), path, FORMAT_VERSION)
        for name, path in shipped('robot_types').items()
    }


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
