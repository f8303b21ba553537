"""Short vectors of integers for kernels, 32 bytes at a time.

A QAP's rows are a few vectors long, so the checks and remainders around an automatically vectorised loop cost
more than the loop. These are LLVM's portable vectors: `+`, `-`, `*` and `&` work lane by lane and wrap, alike
on every CPU. Each function's Python body says what it does, and is what runs when the JIT is off.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

BYTES = 32


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """Zeros that start on a cache line. Only speed depends on that."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def padded(count: Any, dtype: Any) -> Any:
    """`count` rounded up to whole vectors."""
    return count + -count % (BYTES // np.dtype(dtype).itemsize)


class _Vector(types.Type):
    def __init__(self, bits: int) -> None:
        self.bits = bits
        super().__init__(f"Vector{bits}")


@register_model(_Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, _llvm(vector.bits))


def _llvm(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), 8 * BYTES // bits)


def _compiled[F: Callable[..., Any]](typer: Callable[..., Any], emit: Callable[..., Any]) -> Callable[[F], F]:
    """In kernels, the function has the type `typer(*types)` and the code `emit(builder, *values)`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def plain(kind: Any, value: Any) -> Any:
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            return value if isinstance(kind, _Vector) else context.cast(builder, value, kind, types.int64)

        result = emit(builder, *map(plain, signature.args, values, strict=True))
        return context.get_dummy_value() if signature.return_type == types.none else result

    def register(function: F) -> F:
        type_callable(function)(lambda context: typer)
        lower_builtin(function, types.VarArg(types.Any))(lower)
        return function

    return register


def _address(builder: Any, data: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), _llvm(data.type.pointee.width).as_pointer())


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(list(lanes)))


def _spread(builder: Any, data: Any, value: Any) -> Any:
    kind = _llvm(data.type.pointee.width)
    vector = builder.insert_element(kind(None), builder.trunc(value, kind.element), ir.IntType(32)(0))
    return _pick(builder, vector, [0] * kind.count)


def _products(builder: Any, x: Any, y: Any) -> Any:
    if x.type.element.width > 16:
        return builder.mul(x, y)
    wide = ir.VectorType(ir.IntType(32), 16)  # this pattern is one instruction on x86
    both = builder.mul(builder.sext(x, wide), builder.sext(y, wide))
    return builder.add(_pick(builder, both, range(0, 16, 2)), _pick(builder, both, range(1, 16, 2)))


def _totals(builder: Any, *vectors: Any) -> Any:
    def shuffled_sum(x: Any, y: Any, left: list[int], right: list[int]) -> Any:
        orders = (ir.VectorType(ir.IntType(32), len(order))(order) for order in (left, right))
        return builder.add(*(builder.shuffle_vector(x, y, order) for order in orders))

    def fold(x: Any, y: Any) -> Any:
        # Neighbours are added within each 16-byte half, where shuffles are cheap.
        count = x.type.count
        evens = [
            half + side + k
            for half in (0, count // 2)
            for side in (0, count)
            for k in range(0, count // 2, 2)
        ]
        return shuffled_sum(x, y, evens, [k + 1 for k in evens])

    first, second = fold(*vectors[:2]), fold(*vectors[2:])
    if first.type.count == 4:
        return shuffled_sum(first, second, [0, 1, 4, 5], [2, 3, 6, 7])
    halves = fold(first, second)
    return builder.sext(shuffled_sum(halves, halves, [0, 1, 2, 3], [4, 5, 6, 7]), _llvm(64))


def _load_four(builder: Any, data: Any, index: Any) -> Any:
    address = builder.bitcast(builder.gep(data, [index]), ir.VectorType(data.type.pointee, 4).as_pointer())
    return builder.sext(builder.load(address, align=1), _llvm(64))


def _reduction(name: str) -> Callable[[Any, Any], Any]:
    def emit(builder: Any, vector: Any) -> Any:
        kind = vector.type
        function = cgutils.get_or_insert_function(
            builder.module,
            ir.FunctionType(kind.element, [kind]),
            f"llvm.vector.reduce.{name}.v{kind.count}i{kind.element.width}",
        )
        return builder.sext(builder.call(function, [vector]), ir.IntType(64))

    return emit


def _any_below(builder: Any, x: Any, y: Any) -> Any:
    bits = builder.bitcast(builder.icmp_signed("<", x, y), ir.IntType(x.type.count))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@_compiled(lambda array: types.int64, lambda _, data: ir.IntType(64)(_llvm(data.type.pointee.width).count))
def lanes(array: np.ndarray) -> int:
    """How many of the array's items a vector holds."""
    return BYTES // array.itemsize


@_compiled(
    lambda array, index: _Vector(array.dtype.bitwidth),
    lambda builder, data, index: builder.load(_address(builder, data, index), align=1),
)
def load(array: np.ndarray, index: int) -> np.ndarray:
    """The vector that starts at a flat index."""
    return array.ravel()[index : index + lanes(array)].copy()


@_compiled(
    lambda array, index, vector: types.none,
    lambda builder, data, index, vector: builder.store(vector, _address(builder, data, index), align=1),
)
def store(array: np.ndarray, index: int, vector: np.ndarray) -> None:
    array.ravel()[index : index + lanes(array)] = vector


@_compiled(lambda array, value: _Vector(array.dtype.bitwidth), _spread)
def spread(array: np.ndarray, value: int) -> np.ndarray:
    """A vector like the array's, with the value in every lane."""
    return np.full(lanes(array), value).astype(array.dtype)


@_compiled(lambda x, y: _Vector(max(x.bits, 32)), _products)
def products(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A vector whose total is the dot product, in lanes of at least 32 bits."""
    return x * y if x.itemsize > 2 else (x.astype(np.int32) * y).reshape(-1, 2).sum(axis=1, dtype=np.int32)


@_compiled(lambda x, y: x, lambda builder, x, y: builder.select(builder.icmp_signed("<", x, y), x, y))
def minimum(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.minimum(x, y)


@_compiled(lambda x, y: types.boolean, _any_below)
def any_below(x: np.ndarray, y: np.ndarray) -> bool:
    return bool((x < y).any())


@_compiled(lambda vector: types.int64, _reduction("add"))
def total(vector: np.ndarray) -> int:
    return int(vector.sum(dtype=vector.dtype))


@_compiled(lambda w, x, y, z: _Vector(64), _totals)
def totals(w: np.ndarray, x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The totals of four results of `products`, in 64-bit lanes."""
    return np.array([total(w), total(x), total(y), total(z)])


@_compiled(lambda array, index: _Vector(64), _load_four)
def load_four(array: np.ndarray, index: int) -> np.ndarray:
    """Four items from a flat index, in 64-bit lanes."""
    return array.ravel()[index : index + 4].astype(np.int64)


@_compiled(lambda vector: types.int64, _reduction("smin"))
def lowest(vector: np.ndarray) -> int:
    return int(vector.min())


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda context: lambda x, y: x if isinstance(x, _Vector) and x == y else None)
    lower_builtin(operation, _Vector, _Vector)(
        lambda context, builder, signature, values: getattr(builder, instruction)(*values)
    )


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
_define(operator.and_, "and_")
