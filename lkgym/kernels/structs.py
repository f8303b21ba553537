"""Named state that Python and kernels both read and write.

A kernel gets a `Struct` as one pointer and sees its arrays as views that nobody counts references to.
So passing state between helpers is free, nothing is compiled to build it, and since Python owns every
array, `pickle` and `deepcopy` give exact snapshots.
"""

import hashlib
import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar, cast

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)
from numba.np.arrayobj import populate_array

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}
_ARRAY_WORDS = 4  # the address, and up to three dimensions
_WORD = ir.IntType(64)


def zeros(dtype: type, *axes: int | str) -> Any:
    """The default of an array field. An axis is a length, or a name whose length the constructor is given."""
    return dtype, axes


class Struct:
    """Subclass it and annotate the fields: `int`, `float`, `bool`, `np.ndarray` or another `Struct`.

    Scalars start at zero unless given. Structs, and arrays (C-contiguous) with no default, must be given.
    Both stay bound for life: change their contents. Kernels are compiled for the dtypes that they meet.
    """

    _layout: ClassVar[dict[str, tuple[int, Any]]] = {}  # field -> its first word, its annotation
    _size: ClassVar[int] = 0

    def __init_subclass__(cls) -> None:
        cls._layout = dict(cls._layout)
        for name, annotation in inspect.get_annotations(cls, eval_str=True).items():
            cls._layout[name] = cls._size, annotation
            if annotation in _SCALARS:
                setattr(cls, name, _scalar(cls._size, annotation))
            cls._size += 1 if annotation in _SCALARS else _ARRAY_WORDS

    def __init__(self, lengths: Mapping[str, int] = frozendict(), /, **fields: Any) -> None:
        memory = np.zeros(self._size, np.int64)
        words = self._words = memory.data.cast("B").cast("q")
        self._reals = words.cast("B").cast("d")
        self._address = memory.ctypes.data
        kinds: list[Any] = []
        for name, (word, annotation) in self._layout.items():
            if annotation in _SCALARS:
                if name in fields:
                    setattr(self, name, annotation(fields.pop(name)))
                continue
            if name not in fields:
                dtype, axes = getattr(type(self), name)
                fields[name] = np.zeros([lengths.get(axis, axis) for axis in axes], dtype)
            value = self.__dict__[name] = fields.pop(name)
            if isinstance(value, Struct):
                words[word] = value._address
                kinds.append(value._numba_type_)
            elif value.flags.c_contiguous and value.ndim < _ARRAY_WORDS:
                for offset, number in enumerate((value.ctypes.data, *value.shape)):
                    words[word + offset] = number
                kinds.append((value.dtype, value.ndim))
            else:
                raise TypeError(f"{name} must be C-contiguous, with at most three dimensions")
        if fields:
            raise TypeError(f"{type(self).__name__} has no field {next(iter(fields))}")
        self._numba_type_: StructType = _numba_type(cast(Any, type(self)), tuple(kinds))

    def integers(self, count: int) -> list[int]:
        """The first fields, which must be whole numbers, at the cost of reading two."""
        return self._words[:count].tolist()

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._layout}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        Struct.__init__(self, **fields)


def _scalar(word: int, kind: type) -> property:
    def write(self: Struct, value: Any) -> None:
        (self._reals if kind is float else self._words)[word] = value

    if kind is float:
        return property(lambda self: self._reals[word], write)
    if kind is bool:
        return property(lambda self: self._words[word] != 0, write)
    return property(lambda self: self._words[word], write)


class StructType(types.Type):
    """numba's view of a struct. `title` is the class's name, for overloads that depend on it."""

    def __init__(self, title: str, fields: dict[str, tuple[int, Any]]) -> None:
        self.title, self.fields = title, fields
        super().__init__(f"{title}_{hashlib.sha256(repr(fields).encode()).hexdigest()[:12]}")


@cache
def _numba_type(cls: Any, kinds: tuple[Any, ...]) -> StructType:
    bound = (
        kind if isinstance(kind, StructType) else types.Array(from_dtype(kind[0]), kind[1], "C")
        for kind in kinds
    )
    fields = {
        name: (word, _SCALARS[annotation] if annotation in _SCALARS else next(bound))
        for name, (word, annotation) in cls._layout.items()
    }
    return StructType(cls.__name__, fields)


@register_model(StructType)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, struct: StructType) -> None:
        super().__init__(manager, struct, _WORD.as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        return struct.fields[name][1] if name in struct.fields else None


@unbox(StructType)
def _unbox(struct: StructType, value: Any, c: Any) -> Any:
    number = c.pyapi.object_getattr_string(value, "_address")
    address = c.pyapi.long_as_voidptr(number)
    c.pyapi.decref(number)
    return NativeValue(c.builder.bitcast(address, _WORD.as_pointer()))


def _pointer(builder: Any, struct: Any, word: int, target: Any) -> Any:
    return builder.bitcast(builder.gep(struct, [_WORD(word)], inbounds=True), target.as_pointer())


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, value: Any, name: str) -> Any:
    word, kind = struct.fields[name]

    def fixed(offset: int, target: Any) -> Any:
        # Telling LLVM that addresses and shapes never change lets it lift them out of loops.
        load = builder.load(_pointer(builder, value, word + offset, target))
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
        return load

    if isinstance(kind, StructType):
        return fixed(0, _WORD.as_pointer())
    if not isinstance(kind, types.Array):
        return context.unpack_value(
            builder, kind, _pointer(builder, value, word, context.get_data_type(kind))
        )
    item = context.get_data_type(kind.dtype)
    shape = [fixed(1 + axis, _WORD) for axis in range(kind.ndim)]
    strides = [_WORD(context.get_abi_sizeof(item))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    populate_array(array, fixed(0, item.as_pointer()), shape, strides, strides[-1], meminfo=None)
    return array._getvalue()


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    word, kind = signature.args[0].fields[name]
    if kind not in _SCALARS.values():
        raise TypeError(f"{name} stays bound for life: change its contents")
    value = context.cast(builder, arguments[1], signature.args[1], kind)
    context.pack_value(
        builder, kind, value, _pointer(builder, arguments[0], word, context.get_data_type(kind))
    )
