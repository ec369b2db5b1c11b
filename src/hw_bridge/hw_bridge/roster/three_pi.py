"""The sections of a roster that only 3pis need."""

from dataclasses import dataclass

from sheepdog_core.settings import REQUIRED, SettingError, setting

MAX_STEP = 90  # the firmware's limit on a 3pi's motor
BAUDS = (9600, 19200, 38400, 57600, 115200)  # what an XBee's BD of 3 to 7 selects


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
