"""The few processor instructions that Numba does not emit by itself: prefetches and vectors.

Without them, a loop over a large table takes several times as long. LLVM translates them for any
processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from .compiling import Array, inlined

VECTOR_BYTES, CACHE_LINE_BYTES = 32, 64

_INT = ir.IntType(32)


class Vector(types.Type):
    """Numba's type for the ``VECTOR_BYTES`` of numbers that a processor handles in one step."""

    def __init__(self, dtype: Any):
        self.dtype, self.n_lanes = dtype, 8 * VECTOR_BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector):
        lane = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, vector.n_lanes))


def _address(context: Any, builder: Any, signature: Any, values: Any, pointee: Any) -> Any:
    """The address of ``array[index]``, where those are a call's first two arguments."""
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), pointee.as_pointer())


def _in_every_lane(builder: Any, number: Any, vector: Any) -> Any:
    in_first = builder.insert_element(vector(None), number, _INT(0))
    return builder.shuffle_vector(in_first, in_first, ir.VectorType(_INT, vector.count)(None))


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """``prefetch(array, index)`` starts to load that item into the cache. Any index is safe."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        for_reading, into_all_caches, as_data = _INT(0), _INT(3), _INT(1)
        builder.call(function, [address, for_reading, into_all_caches, as_data])

    return types.void(array, types.intp), build


@intrinsic
def _load(typing_context: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, signature, values, vector), align=1)

    return Vector(array.dtype)(array, types.intp), build


@intrinsic
def _store(typing_context: Any, array: Any, index: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, values[2].type), 1)

    return types.void(array, types.intp, Vector(array.dtype)), build


@intrinsic
def add_scaled(typing_context: Any, vector: Any, factor: Any, other: Any) -> Any:
    """``add_scaled(vector, factor, other)`` is ``vector + factor * other``."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        factors = _in_every_lane(builder, values[1], values[0].type)
        return builder.fadd(values[0], builder.fmul(factors, values[2]))

    return vector(vector, vector.dtype, vector), build


@intrinsic
def first_equal(typing_context: Any, vector: Any, number: Any) -> Any:
    """``first_equal(vector, integer)`` is the first lane that holds it, or one past the last."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        are_equal = builder.icmp_unsigned(
            "==", values[0], _in_every_lane(builder, values[1], values[0].type)
        )
        bits = builder.bitcast(are_equal, ir.IntType(vector.n_lanes))
        return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), ir.IntType(64))

    return types.uint64(vector, vector.dtype), build


@intrinsic
def add_in_any_order(typing_context: Any, total: Any, term: Any) -> Any:
    """``total + term``, where a loop may keep several partial totals in the lanes of a vector."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fadd(*values, flags=("reassoc", "nsz"))

    return total(total, total), build


@inlined
def n_lanes(array: Array) -> int:
    return VECTOR_BYTES // array.itemsize


@inlined
def load(array: Array, start: int) -> Any:
    """The vector ``array[start : start + n_lanes(array)]``."""
    _ = array[start + n_lanes(array) - 1]  # free, unless NUMBA_BOUNDSCHECK makes it a check
    return _load(array, start)


@inlined
def store(array: Array, start: int, vector: Any) -> None:
    _ = array[start + n_lanes(array) - 1]
    _store(array, start, vector)


def aligned_zeros(size: int, dtype: Any) -> Array:
    """Zeros that start on a cache line, so that a table's rows span as few lines as they can."""
    spare = np.zeros(size + CACHE_LINE_BYTES, dtype)
    start = -spare.ctypes.data % CACHE_LINE_BYTES // spare.itemsize
    return spare[start : start + size]


@inlined
def ahead(values: Array, i: int) -> Any:
    """The value that a loop will reach in a while, or else the last: what to prefetch for."""
    return values[np.uint64(min(i + 32, len(values) - 1))]
