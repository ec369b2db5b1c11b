"""Write values as text, and put names in order."""

import json
import re
from typing import Any


def label_of(value: Any) -> str:
    """Write a value as it would be typed."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def natural_order(name: str) -> list[str]:
    """Return a sorting key by which 2 comes before 10."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r'(\d+)', name)]
