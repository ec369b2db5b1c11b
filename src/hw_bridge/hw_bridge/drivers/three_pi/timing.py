"""How long bytes take on the serial line and on the air. The air figures are unverified."""

ROBOT_BAUD = 115200
TRANSMIT_OVERHEAD = 18  # bytes of an API frame round its payload
RECEIVE_OVERHEAD = 16
STATUS_SIZE = 11

_AIR_BYTE = 32e-6
_AIR_HEADERS = 49  # bytes
_CHANNEL_ACCESS = 2e-3  # with the acknowledgement from the next hop


def serial_time(size: float, baud: int) -> float:
    """Return the seconds that `size` bytes take at 8N1."""
    return 10 * size / baud


def air_time(payload_size: int) -> float:
    """Return the seconds for which one unicast holds the channel, with no end-to-end retry."""
    return _CHANNEL_ACCESS + (_AIR_HEADERS + payload_size) * _AIR_BYTE


def least_report_delay(payload_size: int, baud: int) -> float:
    """Return the shortest time from a robot's sending a payload to the bridge's having it."""
    return (
        serial_time(TRANSMIT_OVERHEAD + payload_size, ROBOT_BAUD)
        + air_time(payload_size)
        + serial_time(RECEIVE_OVERHEAD + payload_size, baud)
    )
