"""The section of a roster that only emulated robots follow."""

from dataclasses import dataclass
from typing import Literal

from sheepdog_core.settings import setting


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
    watchdog: bool = setting(True, 'Whether robots under a camera run cmd_vel_watchdog.py')
    frame_rate: float = setting(20.0, "The camera's pictures per second", minimum=1, maximum=60)
    camera_latency: float = setting(
        0.06, 'From the capture of a picture to its delivery, in s', minimum=0, maximum=2
    )
    renderer: Literal['drawn', 'opengl'] = setting(
        'drawn', "Whether pictures are drawn without OpenGL, or by MuJoCo's own renderer"
    )
