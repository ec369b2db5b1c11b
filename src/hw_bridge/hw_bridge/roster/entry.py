"""One robot of a roster, and the type that it may have."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from hw_bridge.roster.names import check_topic
from hw_bridge.roster.three_pi import Calibration
from sheepdog_core.errors import excerpt
from sheepdog_core.settings import REQUIRED, SettingError, setting

MAX_ROBOTS = 200
# The kinds of robot. For each: the key of an `Entry` that says where the robot is reached, and the
# function that makes a `Connection` to all such robots from the roster, the scenario and a node.
KINDS = {
    'address': 'hw_bridge.drivers.three_pi.radios:connect',
    'cmd_vel': 'hw_bridge.drivers.cmd_vel:connect',
}

REACTION_TIME = "The longest time from a command until the robot's pose shows it, in s"
ACCELERATION = 'The least at which a robot speeds up and brakes, in m/s²'
SCAN_ORIGIN = 'Where the lidar is on the body: x and y in m, and a heading in degrees'
MARGIN = 'The room kept round each robot, as a share of its radius'


@dataclass(frozen=True)
class RobotType:
    """What robots of one make have in common."""

    radius: float = setting(
        REQUIRED, "From the axle's middle to the farthest part, in m", above=0, maximum=2
    )
    max_speed: float = setting(REQUIRED, 'The highest speed, in m/s', above=0, maximum=5)
    max_turn_rate: float = setting(REQUIRED, 'The highest turn rate, in rad/s', above=0, maximum=20)
    track: float = setting(
        0.0, "The distance between the wheels, in m; it limits each wheel's speed", minimum=0
    )
    stops_by_itself: bool = setting(False, 'Whether it stops when commands cease')
    reaction_time: float = setting(0.3, REACTION_TIME, minimum=0.05, maximum=1)
    acceleration: float = setting(0.5, ACCELERATION, minimum=0.05, maximum=50)
    margin: float = setting(0.3, MARGIN, minimum=0, maximum=5)
    scan_origin: tuple[float, float, float] | None = setting(None, SCAN_ORIGIN)
    low_battery: float = setting(
        0.0, 'It is not armed if `battery_state`, beside its `cmd_vel`, has fewer volts', minimum=0
    )


UNKNOWN_ROBOT = RobotType(math.inf, math.inf, math.inf)
# A 3pi is light, and the cautious defaults would stall a close herd of them.
THREE_PI = replace(UNKNOWN_ROBOT, reaction_time=0.2, acceleration=3.0, margin=0.1)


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
    message: Literal['twist', 'twist_stamped'] = setting('twist_stamped', "That topic's type")
    pose: str | None = setting(None, 'The topic of its poses, if not `motion_capture.topic`')
    heading_offset: float = setting(
        0.0, 'Added to the tracked heading, in degrees anticlockwise', minimum=-360, maximum=360
    )
    type: str | None = setting(None, "A shipped robot type, or one of the roster's `types`")
    tag: int | None = setting(None, 'The number of the tag that it carries', minimum=0)
    tag_height: float | None = setting(
        None, 'From the floor to its tag, in m', minimum=0, maximum=2
    )
    radius: float | None = setting(None, "If not its type's, in m", above=0, maximum=2)
    max_speed: float | None = setting(None, "If not its type's, in m/s", above=0, maximum=5)
    max_turn_rate: float | None = setting(None, "If not its type's, in rad/s", above=0, maximum=20)
    stops_by_itself: bool | None = setting(
        None, 'Whether it stops when commands cease; true lets it be armed without a stop test'
    )
    stamp_commands: bool = setting(
        False, "Whether its commands carry our clock's time; if not, their stamp is zero"
    )
    body: str | None = setting(
        None, "Its name or TF frame among the poses of a shared topic, if not its agent's name"
    )
    origin: tuple[float, float, float] | None = setting(
        None, 'Where the frame of its poses lies: x and y in m, and a heading in degrees'
    )
    odom: str | None = setting(
        None,
        'The topic of its odometry, if not `odom` beside its `scan` or its `pose_with_covariance`',
    )
    scan: str | None = setting(None, "The topic of its lidar's LaserScan")
    scan_origin: tuple[float, float, float] | None = setting(
        None, SCAN_ORIGIN + "; if null, what /tf_static says, or else its type's"
    )

    @property
    def transform_topics(self) -> list[str]:
        """Where a robot with a lidar may publish its frames, each with a `_static` twin."""
        return sorted({'/tf', f'{str(self.scan).rpartition("/")[0]}/tf'})

    @property
    def contacts(self) -> dict[str, str]:
        """Where the robot is reached, under the key of its kind. One only tracked has none."""
        given = {key: getattr(self, key) for key in KINDS if getattr(self, key) is not None}
        return given | ({'address': f'{self.radio_address:016X}'} if self.address else {})

    @property
    def needs_tracking(self) -> bool:
        """Only a 3pi has sensors, and a size, that we know."""
        return self.address is None and bool(self.contacts)

    @property
    def size_is_unknown(self) -> bool:
        return self.needs_tracking and self.type is None and self.radius is None

    @property
    def radio_address(self) -> int:
        if isinstance(self.address, int):
            return self.address
        return int(re.sub('[ :-]', '', str(self.address)), 16)

    def check(self) -> None:
        kinds = sum(getattr(self, key) is not None for key in KINDS)
        if kinds > 1 or (not kinds and self.tag is None and self.scan is None):
            raise SettingError('', 'needs an address (a 3pi) or a cmd_vel (a ROS robot), not both')
        for key in ('cmd_vel', 'pose', 'odom', 'scan'):
            if (topic := getattr(self, key)) is not None:
                check_topic(key, topic)
        if self.scan_origin and math.hypot(*self.scan_origin[:2]) > 2:
            raise SettingError('scan_origin', 'is over 2 m from the robot; give x and y in m')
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
