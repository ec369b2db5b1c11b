"""Sixteen floats, or unsigned 32-bit numbers, in the processor's vector registers.

LLVM vectorises only innermost loops, and those over a few dozen discs spend most of their time on
starting and ending. Lanes let a kernel vectorise an outer loop, or a filter. They take arithmetic
and comparisons as NumPy's arrays do, and without Numba they are such arrays. An array needs room
for whole lanes after the last place that is used.
"""

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sheepdog_core.kernels import COMPILED

LANES = 16

Lanes: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Words: TypeAlias = NDArray[np.uint32]


def load(array: NDArray[Any], first: int) -> Lanes:
    return array[first : first + LANES].copy()


def store(array: NDArray[Any], first: int, lanes: Lanes) -> None:
    array[first : first + LANES] = lanes


def pack(array: NDArray[Any], first: int, lanes: Lanes, chosen: Mask) -> None:
    """Store the chosen lanes next to each other. The places after them are spoilt."""
    array[first : first + count_of(chosen)] = lanes[chosen]


def count_of(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def repeated(value: float | np.uint32) -> Lanes:
    return np.full(LANES, value, np.float64 if isinstance(value, float) else np.uint32)


def numbered(first: int) -> Lanes:
    return np.arange(first, first + LANES, dtype=np.uint32)


def where(mask: Mask, if_true: Lanes, if_false: Lanes) -> Lanes:
    return np.where(mask, if_true, if_false)


def minimum(one: Lanes, other: Lanes) -> Lanes:
    return np.where(one < other, one, other)


def lowest(words: Lanes) -> int:
    return int(words.min())


if COMPILED:
    from llvmlite import binding, ir
    from numba import config, types
    from numba.extending import lower_builtin, models, register_model, type_callable

    _BIT, _WORD, _INDEX = ir.IntType(1), ir.IntType(32), ir.IntType(64)
    _COMPRESS, _LOWEST = 'llvm.x86.avx512.mask.compress', 'llvm.vector.reduce.umin.v16i32'
    _ELEMENTS = {'bits': _BIT, 'words': _WORD, 'floats': ir.DoubleType()}

    class _Vector(types.Type):
        def __init__(self, elements: str) -> None:
            self.elements = elements
            super().__init__(f'{LANES} {elements}')

    @register_model(_Vector)
    class _VectorModel(models.PrimitiveModel):
        def __init__(self, manager: Any, vector: _Vector) -> None:
            super().__init__(manager, vector, ir.VectorType(_ELEMENTS[vector.elements], LANES))

    def _define(function: Any, signature: Any, emit: Callable[..., Any]) -> None:
        """Compile a call to what `emit(builder, *arguments)` writes. Arrays come as pointers."""

        def fits(given: Any, wanted: Any) -> bool:
            return given == wanted or all(isinstance(it, types.Integer) for it in (given, wanted))

        def typer(one: Any, two: Any = None, three: Any = None, four: Any = None) -> Any:
            given = [each for each in (one, two, three, four) if each is not None]
            is_ours = len(given) == len(signature.args) and all(map(fits, given, signature.args))
            return signature if is_ours else None

        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            if isinstance(kind := signature.args[0], types.Array):
                values = context.make_array(kind)(context, builder, values[0]).data, *values[1:]
            result = emit(builder, *values)
            return context.get_dummy_value() if signature.return_type == types.none else result

        type_callable(function)(lambda _: typer)
        lower_builtin(function, *signature.args)(lower)
        if function.__module__ == __name__:
            vars(function)['py_func'] = function  # as a kernel has it, for the cache's key

    def _indices(lanes: range) -> Any:
        return ir.Constant(ir.VectorType(_WORD, len(lanes)), list(lanes))

    def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
        kind = ir.FunctionType(result, [value.type for value in values])
        return builder.call(builder.module.declare_intrinsic(name, fnty=kind), values)

    def _load(element: Any, builder: Any, data: Any, first: Any) -> Any:
        pointer = ir.VectorType(element, LANES).as_pointer()
        return builder.load(builder.bitcast(builder.gep(data, [first]), pointer), align=4)

    def _store(builder: Any, data: Any, first: Any, lanes: Any) -> None:
        pointer = builder.bitcast(builder.gep(data, [first]), lanes.type.as_pointer())
        builder.store(lanes, pointer, align=4)

    def _count_of(builder: Any, mask: Any) -> Any:
        bits = builder.bitcast(mask, ir.IntType(mask.type.count))
        return builder.ctpop(builder.zext(bits, _INDEX))

    def _pack(builder: Any, data: Any, first: Any, lanes: Any, chosen: Any) -> None:
        """LLVM's own version has branches, or stores in a way that some processors are slow at."""
        features = config.CPU_FEATURES
        features = binding.get_host_cpu_features().flatten() if features is None else features
        has_compress = config.ENABLE_AVX and '+avx512f' in features
        width, name = (16, 'v16i32') if lanes.type.element == _WORD else (8, 'v8f64')
        width = width if has_compress else width // 2
        for lane in range(0, LANES, width):
            indices = _indices(range(lane, lane + width))
            part, mask = (builder.shuffle_vector(it, it, indices) for it in (lanes, chosen))
            if has_compress:
                part = _call(builder, f'{_COMPRESS}.{name}', part.type, part, part, mask)
            else:
                part = _packed_by_table(builder, part, mask)
            _store(builder, data, first, part)
            first = builder.add(first, _count_of(builder, mask))

    def _packed_by_table(builder: Any, part: Any, mask: Any) -> Any:
        """Look up the order of eight words. LLVM makes one permutation of their extraction."""
        count, row = mask.type.count, ir.VectorType(ir.IntType(8), 8)
        if not (table := builder.module.globals.get(name := f'packing_{count}')):
            is_left_out = (~np.arange(2**count)[:, None] >> (np.arange(8) * count // 8)) & 1
            orders = np.argsort(is_left_out, kind='stable')
            kind = ir.ArrayType(row.element, orders.size)
            table = ir.GlobalVariable(builder.module, kind, name)
            table.initializer = kind(bytearray(orders.astype(np.uint8)))
            table.linkage, table.global_constant = 'private', True
        bits = builder.zext(builder.bitcast(mask, ir.IntType(count)), _INDEX)
        order = builder.load(builder.gep(builder.bitcast(table, row.as_pointer()), [bits]), align=1)
        order = builder.zext(order, ir.VectorType(_WORD, 8))
        packed = words = builder.bitcast(part, order.type)
        for lane in map(_WORD, range(8)):
            word = builder.extract_element(words, builder.extract_element(order, lane))
            packed = builder.insert_element(packed, word, lane)
        return packed

    def _repeated(builder: Any, value: Any) -> Any:
        zeros = ir.Constant(ir.VectorType(value.type, LANES), None)
        first = ir.Constant(ir.VectorType(_WORD, LANES), None)
        return builder.shuffle_vector(builder.insert_element(zeros, value, _WORD(0)), zeros, first)

    def _define_for(lanes: _Vector, number: Any, compare: Any, prefix: str) -> None:
        place, element = (number[::1], types.int64), _ELEMENTS[lanes.elements]
        _define(load, lanes(*place), functools.partial(_load, element))
        _define(store, types.none(*place, lanes), _store)
        _define(pack, types.none(*place, lanes, _MASK), _pack)
        _define(repeated, lanes(number), _repeated)
        _define(where, lanes(_MASK, lanes, lanes), ir.IRBuilder.select)
        _define(minimum, lanes(lanes, lanes), lambda b, *two: b.select(compare(b, '<', *two), *two))
        for name in ('add', 'sub', 'mul'):
            emit = getattr(ir.IRBuilder, prefix + name)
            _define(getattr(operator, name), lanes(lanes, lanes), emit)
        for name, sign in {'lt': '<', 'le': '<=', 'eq': '==', 'ne': '!='}.items():
            emit = lambda b, *two, sign=sign: compare(b, sign, *two)  # noqa: E731
            _define(getattr(operator, name), _MASK(lanes, lanes), emit)

    _MASK, _WORDS = _Vector('bits'), _Vector('words')
    _define_for(_WORDS, types.uint32, ir.IRBuilder.icmp_unsigned, '')
    _define_for(_Vector('floats'), types.float64, ir.IRBuilder.fcmp_ordered, 'f')
    _define(lowest, types.int64(_WORDS), lambda b, it: b.zext(_call(b, _LOWEST, _WORD, it), _INDEX))
    _define(count_of, types.int64(_MASK), _count_of)
    _define(
        numbered, _WORDS(types.uint32), lambda b, n: b.add(_repeated(b, n), _indices(range(LANES)))
    )
    _define(operator.and_, _MASK(_MASK, _MASK), ir.IRBuilder.and_)
    _define(operator.or_, _MASK(_MASK, _MASK), ir.IRBuilder.or_)
