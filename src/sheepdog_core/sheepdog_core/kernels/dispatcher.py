"""A Numba function that compiles no more than its callers need.

Numba gives each function a wrapper for Python and one for C, which take a third of the compiler's
time. So a kernel has a variant for each kind of caller, compiled when that caller needs it.
"""

import contextlib
import functools
import gc
import hashlib
from typing import Any

from numba.core import types
from numba.core.errors import NumbaError
from numba.core.registry import CPUDispatcher

from sheepdog_core.kernels.cache import DependencyCache
from sheepdog_core.kernels.callee_compiler import CalleeCompiler, CallerCompiler

_CONSTANTS = (types.IntegerLiteral, types.BooleanLiteral)


def _with_deep_stack(function: Any, argument: object) -> object:
    return function(argument)


# Python maps and unmaps a block of memory whenever its stack crosses a multiple of 16 KiB, which
# adds a tenth to Numba's time. A frame of just over 256 KiB gets a block of twice that.
_with_deep_stack.__code__ = _with_deep_stack.__code__.replace(co_stacksize=2**15)


class _Cached(CPUDispatcher):
    _cache: object

    def __init__(self, function: Any, options: Any, compiler: type = CallerCompiler) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=compiler)

    def compile(self, signature: object) -> object:
        if not isinstance(self._cache, DependencyCache):
            # A kernel that has no source file or no cache folder is compiled in each process.
            with contextlib.suppress(RuntimeError, OSError, ImportError):
                self._cache = self._new_cache()
        # Numba makes millions of objects, and looking for garbage among them adds a fifth.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return _with_deep_stack(super().compile, signature)
        finally:
            if was_collecting:
                gc.enable()

    def _new_cache(self) -> DependencyCache:
        return DependencyCache(self.py_func, self.targetoptions)


class Variant(_Cached):
    """A function that is made from a kernel and from some `source`, and is cached with those."""

    def __init__(self, function: Any, kernel: Any, source: str, **options: bool) -> None:
        self._kernel, self._source = kernel, hashlib.sha256(source.encode()).hexdigest()
        # Functions with the same arguments must not share a symbol.
        function.__module__ = kernel.__module__
        function.__qualname__ = f'{kernel.__qualname__}_{self._source[:16]}'
        super().__init__(function, kernel.targetoptions | options)

    def _new_cache(self) -> DependencyCache:
        return DependencyCache(self._kernel.py_func, self.targetoptions | {'from': self._source})


class Kernel(_Cached):
    """The variant that Python calls."""

    @functools.cached_property
    def callee(self) -> '_Callee':
        options = self.targetoptions | {'no_cpython_wrapper': True}
        return _Callee(self.py_func, options, CalleeCompiler)

    @property
    def _numba_type_(self) -> object:
        return types.Dispatcher(self.callee)


class _Callee(_Cached):
    """The variant that other kernels call."""

    def get_call_template(self, args: tuple[Any, ...], kws: dict[str, Any]) -> object:
        # Numba would compile again for each constant that is passed, which few functions need.
        general = tuple(
            each.literal_type if isinstance(each, _CONSTANTS) else each for each in args
        )
        with contextlib.suppress(NumbaError):
            return super().get_call_template(general, kws)
        return super().get_call_template(args, kws)

    def get_compile_result(self, signature: object) -> object:
        """Numba asks for this when a kernel is the value of a variable."""
        return self._with_wrappers.get_compile_result(signature)

    def __call__(self, *args: object, **kwargs: object) -> object:
        """Python gets this variant only if a kernel returns it."""
        return self._with_wrappers(*args, **kwargs)

    @functools.cached_property
    def _with_wrappers(self) -> _Cached:
        wrappers = {'no_cpython_wrapper': False, 'no_cfunc_wrapper': False}
        return _Cached(self.py_func, self.targetoptions | wrappers)
