"""Names for array types."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Complexes: TypeAlias = NDArray[np.complex128]  # points in the plane, as x + yj
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Records: TypeAlias = NDArray[Any]
# One element of `Records`. Its fields are attributes, inside a kernel and outside.
Record: TypeAlias = Any


class _FieldsFirst(np.record):  # type: ignore[misc]
    """As in a kernel, a field such as `size` wins over NumPy's attribute of that name."""

    def __getattribute__(self, name: str) -> Any:
        is_field = name != 'dtype' and name in (self.dtype.names or ())
        return self[name] if is_field else super().__getattribute__(name)


def record_type(**fields: Any) -> np.dtype[Any]:
    """Make a structured dtype: `record_type(x=float, seen=bool, radio=(float, 8))`."""
    kind = _FieldsFirst if any(hasattr(np.record, name) for name in fields) else np.record
    return np.dtype((kind, np.dtype(list(fields.items()), align=True)))


def array_of(record: Record) -> Records:
    """Put a record into an array of one, which Python passes to a kernel 2 µs faster."""
    return np.array([record], record.dtype)
