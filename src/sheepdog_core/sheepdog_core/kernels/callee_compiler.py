"""Compile a kernel that other kernels call only as far as LLVM's intermediate code.

Each caller links that code into its own, optimises the whole and makes machine code of it. Numba
would do the last two steps for the callee too, and so again at every level of calls, which makes
a first trial take a third longer. The caller's copies are its own, so LLVM may merge them with it.
"""

from typing import Any

import llvmlite
from llvmlite.binding import parse_assembly
from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.compiler import Compiler

# A rule of more kernels than this has no hot loop. Unrolling and merging them all would triple
# LLVM's time.
_MOST_UNROLLED, _MOST_INLINED_BLOCKS = 120, 12
# An older llvmlite gives a function's attribute to its return value, which LLVM refuses.
_TAKES_ATTRIBUTES = tuple(map(int, llvmlite.__version__.split('.')[:2])) >= (0, 48)
_ADDRESS, _STATE = 'numba.dynamic.globals', '_ZN08NumbaEnv'  # variables that Numba looks up


class _Compiler(Compiler):
    library_type: type

    def compile_extra(self, function: Any) -> object:
        codegen = self.state.targetctx.codegen()
        self.state.library = self.library_type(codegen, function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _CallerLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        kernels = [it for it in self._final_module.functions if it.name.startswith('_ZN')]
        for function in kernels:
            if function.linkage.name == 'linkonce_odr':
                # An `internal` one keeps its symbol, which the loader would give to other callers.
                function.linkage = 'private'
                if len(kernels) > _MOST_UNROLLED and _TAKES_ATTRIBUTES:
                    function.add_function_attribute('optsize')
                    if len(list(function.blocks)) > _MOST_INLINED_BLOCKS:
                        function.add_function_attribute('noinline')
        super()._optimize_final_module()


class _CalleeLibrary(JITCodeLibrary):
    _final_module: Any

    def _optimize_final_module(self) -> None:
        # Code that holds an address, as of a kernel passed on, is cached only if that drops out.
        if self._has_global(_ADDRESS):
            super()._optimize_final_module()
        # Kernels that call each other in a circle do so by address, so they need machine code.
        if not self._has_global(RuntimeLinker.PREFIX):
            self._finalized = True
            self._get_module_for_linking()  # which keeps a copy for the callers
            variables = self._final_module.global_variables
            kept = [str(each) for each in variables if each.name.startswith((_ADDRESS, _STATE))]
            self._final_module = parse_assembly('\n'.join(kept))

    def _has_global(self, prefix: str) -> bool:
        return any(each.name.startswith(prefix) for each in self._final_module.global_variables)


class CallerCompiler(_Compiler):
    library_type = _CallerLibrary


class CalleeCompiler(_Compiler):
    library_type = _CalleeLibrary
