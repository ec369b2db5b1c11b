"""A cache of compiled kernels that never runs an old rule."""

import contextlib
import hashlib
import linecache
import pickle
import sys
from collections.abc import Callable, Iterator
from enum import EnumMeta
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba.cpython.hashing  # noqa: F401  # it defines symbols that a cached kernel may use
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_FORMAT = 2  # of the compiled code; raise it when the compiler's classes change that

miss_listeners: list[Callable[[], object]] = []


class DependencyCache(FunctionCache):
    """Numba's own cache watches one file, so it misses an edit to a kernel in another."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function)
        self._options = repr((_FORMAT, options))

    def _index_key(self, signature: object, codegen: object) -> tuple[object, str, str]:
        digest = hashlib.sha256(b'\0'.join(_compiled_inputs(self._py_func, set())))
        return super()._index_key(signature, codegen), self._options, digest.hexdigest()

    def load_overload(self, signature: object, target_context: object) -> object:
        # Numba would first import all that it can compile, and SciPy, which takes half a second.
        rtsys.initialize(target_context)
        try:
            compiled = self._load_overload(signature, target_context)
        except OSError:
            compiled = None
        except (ImportError, AttributeError, EOFError, pickle.UnpicklingError):
            # The index is cut short, or names a type that has since moved.
            compiled = None
            self.flush()
        if compiled is None:
            for notify in miss_listeners:
                notify()
        return compiled

    def save_overload(self, signature: object, compiled: Any) -> None:
        compiled = compiled._replace(type_annotation=None)  # a listing, which is slow to write
        # Two processes that save at once could give two kernels the same file.
        with contextlib.suppress(OSError), (Path(self.cache_path) / 'lock').open('w') as lock:
            if sys.platform != 'win32':
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX)
            super().save_overload(signature, compiled)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _referents(function: Any) -> Iterator[object]:
    """Yield the globals that a function names, directly or as `module.name`."""
    names = list(_names(function.__code__))
    for name in names:
        value = function.__globals__.get(name)
        if isinstance(value, ModuleType):
            yield from (vars(value).get(attribute) for attribute in names)
        else:
            yield value


def _compiled_inputs(function: Any, seen: set[object]) -> Iterator[bytes]:
    """Yield all that is compiled into a kernel: its source, its callees' and their constants."""
    seen.add(function)
    yield ''.join(linecache.getlines(function.__code__.co_filename)).encode()
    for value in _referents(function):
        if callee := getattr(value, 'py_func', None):
            if callee not in seen:
                yield from _compiled_inputs(callee, seen)
        elif isinstance(value, np.ndarray):
            yield value.tobytes()
        elif isinstance(value, EnumMeta):
            yield repr(value.__members__).encode()
        elif isinstance(value, (int, float, str, tuple, np.generic, np.dtype)):
            yield repr(value).encode()
        elif isinstance(value, type):
            yield repr(getattr(value, '_fields', ())).encode()
