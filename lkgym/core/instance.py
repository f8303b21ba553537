"""The base of every problem's instances."""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from lkgym.errors import InputError
from lkgym.hashing import digest


@dataclass(frozen=True, eq=False, repr=False)
class Instance:
    """A frozen dataclass of arrays and plain values, which identify it. Subclass it for a new problem.

    Args:
        name: What tables and reports call it. Like every field with `compare=False`, it is only for display.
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
    def whole_form(self) -> WholeForm | None:
        """What the built-in solvers work on, if this instance's own numbers are not whole."""
        return None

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


@dataclass(frozen=True)
class WholeForm:
    """An instance scaled up and rounded to whole numbers, with the same solutions."""

    instance: Instance
    scale: float  # a cost of 1 in the user's units is this much here
    error: float  # the most that rounding can change a cost here; only if it is 0 does a proof carry over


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


def real_numbers(what: str, array: np.ndarray) -> np.ndarray:
    """A table as a float64 array, or an error that says where it is not a finite number."""
    if array.dtype.kind not in "iuf":
        raise InputError(f"Expected {what} as an array of numbers, not of {array.dtype}.")
    array = array.astype(np.float64) + 0.0  # -0.0 becomes 0.0, so that equal content hashes equally
    if (wrong := ~(np.abs(array) < 1e300)).any():
        raise InputError(
            f"Found {array[wrong][0]} in row {np.argwhere(wrong)[0, 0]} of {what}: "
            "each must be a finite number below 1e300, or costs could overflow."
        )
    return array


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
