"""Encode a message to the page: a length, JSON of that length, then the bodies as float64 columns.

static/encoding.js reads it.
"""

import json
import math
import struct
from typing import Any

import numpy as np

COLUMNS = ('x', 'y', 'heading', 'vx', 'vy')


def plain(value: Any) -> Any:
    """Convert a value for JSON, which has no NumPy arrays and no NaN."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def encode(update: dict[str, Any], state: Any = None) -> bytes:
    """Pack `update`, and the bodies of a HerdState."""
    text = json.dumps(plain(update), separators=(',', ':')).encode()
    text += b' ' * (-(4 + len(text)) % 8)  # a Float64Array must start on a multiple of 8
    columns = [np.asarray(getattr(state, name), '<f8').tobytes() for name in COLUMNS if state]
    return b''.join([struct.pack('<I', len(text)), text, *columns])
