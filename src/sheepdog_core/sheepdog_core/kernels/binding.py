"""Give every kernel the same signature, so that one compiled loop can call any of them.

A kernel's arguments are stored in a block of memory. Its *entry* takes the block's address, loads
them and calls the kernel. The loop holds entries as Numba's first-class functions.
"""

import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba import extending, typeof, types

from sheepdog_core.arrays import Integers
from sheepdog_core.kernels import lean_kernel
from sheepdog_core.kernels.dispatcher import Variant

_BLOCK_WORDS = 256
_ENTRY = types.FunctionType(types.int64(types.int64))
_SOURCE = Path(__file__).read_text('utf-8')
_entries: dict[tuple[Any, int], tuple['_Entry', Integers, int]] = {}


class _Entry(Variant):
    """It reaches a kernel as a function pointer."""


extending.typeof_impl.register(_Entry)(lambda *_: _ENTRY)


def bind(kernel: Any, arguments: Any, into: Any, copy: Any) -> tuple[int, int, Integers]:
    """Return the addresses of an entry and of its block, and that block. `copy` fills `into`."""
    block, content = np.empty(_BLOCK_WORDS, np.int64), (arguments, into)
    address, end, name = _filler_of(kernel)(block, content)
    assert end - address <= block.nbytes
    if (kernel, name) not in _entries:
        entry = _entry_of(kernel, None if into is None else copy, typeof(content))
        holder = np.empty(_BLOCK_WORDS, np.int64)
        # Another thread may have been quicker, and be using its own by now.
        _entries.setdefault((kernel, name), (entry, holder, _hold(holder, entry)))
    return _entries[kernel, name][2], address, block


def _intrinsic(define: Callable[..., Any]) -> Any:
    function = extending.intrinsic(define)
    vars(function)['py_func'] = define  # as a kernel has it, for the cache's key
    return function


def _name_of(kind: Any) -> int:
    return int(hashlib.sha256(str(kind).encode()).hexdigest()[:15], 16)


@_intrinsic
def _store(_typing: Any, _address: Any, kind: Any) -> Any:
    """Store a value. Return its address, that of its end, and a number that names its type."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (start, value), word = values, values[0].type
        pointer = builder.inttoptr(start, value.type.as_pointer())
        builder.store(value, pointer)
        end = builder.ptrtoint(builder.gep(pointer, [word(1)]), word)
        results = start, end, word(_name_of(kind))
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(types.int64, 3)(types.int64, kind), emit


def _loader_of(kind: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(builder.inttoptr(values[0], context.get_value_type(kind).as_pointer()))

    return _intrinsic(lambda _typing, _address: (kind(types.int64), emit))


@_intrinsic
def _status_of(_typing: Any, result: Any) -> Any:
    def emit(context: Any, _builder: Any, _: Any, values: Any) -> Any:
        return values[0] if result == types.int64 else context.get_constant(types.int64, 0)

    return types.int64(result), emit


@_intrinsic
def swap_if(_typing: Any, _address: Any, _old: Any, _new: Any) -> Any:
    """Replace a word in one atomic step, if it has the `old` value. Return what it was."""

    def emit(_context: Any, builder: Any, _: Any, values: Any) -> Any:
        pointer = builder.inttoptr(values[0], values[1].type.as_pointer())
        return builder.extract_value(builder.cmpxchg(pointer, *values[1:], 'seq_cst'), 0)

    return types.int64(types.int64, types.int64, types.int64), emit


entry_at, word_at = _loader_of(_ENTRY), _loader_of(types.int64)


@lean_kernel
def _hold(holder: Integers, entry: Any) -> int:
    return _store(holder.ctypes.data, entry)[0]  # type: ignore[no-any-return]


@lean_kernel
def replace_first(block: Integers, argument: Any) -> None:
    """A block starts with its first argument. The new one must have the same type."""
    _store(block.ctypes.data, argument)


@functools.cache
def _filler_of(kernel: Any) -> Any:
    def fill(block: Integers, content: Any) -> Any:
        return _store(block.ctypes.data, content)

    # It is lean, so the stored arrays count no references. Their owner keeps them alive.
    return Variant(fill, kernel, _SOURCE, _nrt=False)


def _entry_of(kernel: Any, copy: Any, kind: Any) -> _Entry:
    load = _loader_of(kind)

    def call(address: int) -> Any:
        return _status_of(kernel(*load(address)[0]))

    def call_and_copy(address: int) -> Any:
        arguments, into = load(address)
        return copy(into, kernel(*arguments))

    wrappers = {'no_cpython_wrapper': True, 'no_cfunc_wrapper': False}
    return _Entry(call_and_copy if copy else call, kernel, f'{_SOURCE}{kind}', **wrappers)
