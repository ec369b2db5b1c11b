"""The `kernel` decorator: Numba compilation with a cache that never runs an old rule.

Only this package uses private parts of Numba: its options, its dispatcher and its cache.
"""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import ParamSpec, TypeVar, cast

import numpy as np

from sheepdog_core.wording import say

_advice = 'to fix that: unset NUMBA_DISABLE_JIT'
try:
    import numba.core.event
    import numba.extending

    from sheepdog_core.kernels.cache import miss_listeners
    from sheepdog_core.kernels.dispatcher import Kernel
except Exception as error:  # noqa: BLE001  # a library that does not suit Numba can raise anything
    COMPILED, miss_listeners = False, []
    # Numba imports coverage if it is there, and Ubuntu 24.04's is too old for it.
    _advice = f'it cannot be imported ({error}); to fix that: pip install -U numba coverage'
else:
    COMPILED = not numba.config.DISABLE_JIT

Arguments = ParamSpec('Arguments')
Result = TypeVar('Result')

_OPTIONS = {'nogil': True, 'error_model': 'numpy', 'no_cfunc_wrapper': True}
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
    dispatcher = Kernel(function, _OPTIONS | {'nopython': True, '_nrt': counts_references})
    return cast('Callable[Arguments, Result]', dispatcher)


def accessor(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let kernels call a function that returns records, while Python calls it uncompiled.

    Records that come back from compiled code have lost their fields as attributes.
    """
    if COMPILED:
        numba.extending.register_jitable(**_OPTIONS)(function)
        vars(function)['py_func'] = function  # as a kernel has it, for the cache's key
    return function


@contextlib.contextmanager
def on_compiling(notify: Callable[[], object]) -> Iterator[None]:
    """Call `notify` once, if a kernel in the block is not in the cache."""
    miss_listeners.append(functools.cache(notify))
    try:
        yield
    finally:
        miss_listeners.pop()


def watch_compiler() -> None:
    """Have Numba report to `is_compiling` from now on, also of functions that are no kernels."""
    if COMPILED:

        class Listener(numba.core.event.Listener):
            def on_start(self, event: object) -> None:
                _compilations.append(event)

            def on_end(self, event: object) -> None:
                _compilations.pop()

        numba.core.event.register('numba:compiler_lock', Listener())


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
