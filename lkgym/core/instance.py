"""The base of every problem's instances."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from lkgym.errors import InputError
from lkgym.hashing import digest


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """A frozen dataclass of arrays and plain values.

    Its content identifies it. Fields with `compare=False`, such as the name, are only for display.
    """

    problem: ClassVar[str]  # the name of its problem
    name: str = field(default="", kw_only=True, compare=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str | None):
            raise InputError(f"An instance's name must be text, not {self.name!r:.60}.")
        # Private, read-only copies: neither the caller nor a plug-in can change a hashed instance.
        for key, value in list(vars(self).items()):
            if isinstance(value, np.ndarray):
                frozen = value.copy()
                frozen.flags.writeable = False
                object.__setattr__(self, key, frozen)

    @cached_property
    def digest(self) -> str:
        builder = next(cls for cls in type(self).__mro__ if "__init__" in vars(cls))
        if "__dataclass_fields__" not in vars(builder) or builder is Instance:
            raise InputError(
                f"Declare {type(self).__name__} with @dataclass(frozen=True, eq=False) and fields."
            )
        try:
            return digest({f.name: getattr(self, f.name) for f in fields(self) if f.compare})
        except TypeError as error:
            raise InputError(f"The fields of {type(self).__name__} cannot be hashed: {error}.") from None

    @property
    def label(self) -> str:
        return self.name or f"unnamed-{self.digest[:8]}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.label}>"

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        Instance.__post_init__(self)


def as_array(what: str, values: Any) -> np.ndarray:
    try:
        return np.asarray(values)
    except ValueError:
        raise InputError(f"The rows of {what} differ in length.") from None


def whole_numbers(what: str, values: Any) -> np.ndarray:
    """`values` as an int64 array, or an error that says why they are not whole numbers."""
    array = as_array(what, values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"Expected {what} as an array of 64-bit whole numbers, not of {array.dtype}.")
    if array.dtype.kind == "f" or array.dtype == np.uint64:
        wrong = ~(np.abs(array.astype(np.float64)) < 2.0**63) | (array != np.floor(array))
        if wrong.any():
            raise InputError(f"Found {array[wrong][0]} in {what}, which is not a 64-bit whole number.")
    return array.astype(np.int64, copy=False)


def permutation(values: Any, size: int) -> np.ndarray:
    """`values` as an int64 array, or an error that says why they are not an order of 0 to `size - 1`."""
    order = whole_numbers("the solution", values)
    if order.shape != (size,):
        raise InputError(f"The solution has shape {order.shape}, but the instance needs ({size},).")
    missing = np.ones(size, bool)
    missing[order[(order >= 0) & (order < size)]] = False
    if missing.any():
        raise InputError(
            f"The solution is not a permutation of 0 to {size - 1}: it lacks {missing.argmax()}."
        )
    return order
