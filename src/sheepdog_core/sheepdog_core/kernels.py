"""The `kernel` decorator: Numba compilation with a cache that never runs an old rule.

Only this module uses private parts of Numba: the option `_nrt`, and the cache of a function.
"""

import contextlib
import functools
import hashlib
import linecache
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from enum import EnumMeta
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from sheepdog_core.wording import say


@contextlib.contextmanager
def _hiding_coverage() -> Iterator[None]:
    """Numba fails beside an old `coverage`, such as Ubuntu's, and needs it only on request."""
    loaded = sys.modules.get('coverage')
    if not os.environ.get('NUMBA_JIT_COVERAGE'):
        sys.modules['coverage'] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if loaded:
            sys.modules['coverage'] = loaded
        elif not sys.modules.get('coverage'):
            sys.modules.pop('coverage', None)


_advice = 'to fix that: unset NUMBA_DISABLE_JIT'
try:
    with _hiding_coverage():
        import numba.core.event
        import numba.extending
        from numba.core.caching import FunctionCache
except Exception as error:  # noqa: BLE001  # a library that does not suit Numba can raise anything
    COMPILED = False
    _advice = f'it cannot be imported ({error}); to fix that: pip install numba --upgrade'
else:
    COMPILED = not numba.config.DISABLE_JIT

Arguments = ParamSpec('Arguments')
Result = TypeVar('Result')

_on_cache_miss: Callable[[], object] | None = None
_compilations: list[object] = []


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile a function on arrays at its first call, or run it as it is without Numba.

    Arithmetic is strict IEEE (no fastmath), and dividing by zero gives inf or NaN as in NumPy.
    """
    return _compiled(function, counts_references=True)


def lean_kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """A `kernel` that neither makes nor returns an array, and so need not count references.

    The counts are atomic. In a loop over bodies they are slow, and threads contend for them.
    """
    return _compiled(function, counts_references=False)


def _compiled(
    function: Callable[Arguments, Result], *, counts_references: bool
) -> Callable[Arguments, Result]:
    if not COMPILED:
        return _uncompiled(function)
    dispatcher = numba.njit(error_model='numpy', nogil=True, _nrt=counts_references)(function)
    # A kernel that has no source file or no cache folder is compiled again in each process.
    with contextlib.suppress(RuntimeError):
        dispatcher._cache = _DependencyCache(function)  # noqa: SLF001
    return cast('Callable[Arguments, Result]', dispatcher)


def accessor(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let kernels call a function that returns records, while Python calls it uncompiled.

    Records that come back from compiled code have lost their fields as attributes.
    """
    if COMPILED:
        numba.extending.register_jitable(function)
        vars(function)['py_func'] = function  # as a kernel has it, for the cache's key
    return function


@contextlib.contextmanager
def on_compiling(notify: Callable[[], object]) -> Iterator[None]:
    """Call `notify` once, if a kernel in the block is not in the cache."""
    global _on_cache_miss  # noqa: PLW0603
    _on_cache_miss = functools.cache(notify)
    try:
        yield
    finally:
        _on_cache_miss = None


def is_compiling() -> bool:
    """Tell whether any thread is compiling a function, or loading one from the cache."""
    return bool(_compilations)


def _uncompiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @functools.wraps(function)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        _say_uncompiled()
        # Bearings and hashes wrap round on purpose, which NumPy's scalars warn about.
        with np.errstate(all='ignore'):
            return function(*args, **kwargs)

    return run


@functools.cache
def _say_uncompiled() -> None:
    say(f'without Numba the rules run uncompiled and very slowly; {_advice}')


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


if COMPILED:

    class _CompilerListener(numba.core.event.Listener):
        def on_start(self, event: object) -> None:
            _compilations.append(event)

        def on_end(self, event: object) -> None:
            _compilations.pop()

    numba.core.event.register('numba:compiler_lock', _CompilerListener())

    class _DependencyCache(FunctionCache):
        """Numba's own cache watches one file, so it misses an edit to a kernel in another."""

        def _index_key(self, signature: object, codegen: object) -> tuple[object, str]:
            digest = hashlib.sha256(b'\0'.join(_compiled_inputs(self._py_func, set())))
            return super()._index_key(signature, codegen), digest.hexdigest()

        def load_overload(self, signature: object, target_context: object) -> object:
            try:
                compiled = super().load_overload(signature, target_context)
            except (ImportError, AttributeError, EOFError, pickle.UnpicklingError):
                # The index is cut short, or names a type that has since moved.
                compiled = None
                self.flush()
            if compiled is None and _on_cache_miss:
                _on_cache_miss()
            return compiled

        def save_overload(self, signature: object, compiled: object) -> None:
            # Two processes that save at once could give two kernels the same file.
            with contextlib.suppress(OSError), (Path(self.cache_path) / 'lock').open('w') as lock:
                if sys.platform != 'win32':
                    import fcntl

                    fcntl.flock(lock, fcntl.LOCK_EX)
                super().save_overload(signature, compiled)
