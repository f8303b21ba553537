"""Kernels as plain Python, for stepping through them with NUMBA_DISABLE_JIT=1.

Compiled code computes in 64 bits and wraps in silence, whereas NumPy keeps an item's narrow type and
complains. So a kernel sees its arrays and structs through views that compute as the machine does.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import numpy as np

from lkgym.kernels.structs import Struct


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def run(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*map(_view, arguments))

    return run


def _view(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, Struct):
        return _Fields(value)
    if isinstance(value, float):
        return np.float64(value)  # a plain float times a float32 would be a float32
    return value.item() if isinstance(value, np.integer | np.bool_) and value.dtype != np.uint64 else value


class _Array(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        return _view(super().__getitem__(index))

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(index, np.asarray(value).astype(self.dtype))

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))


class _Fields:
    def __init__(self, struct: Struct) -> None:
        vars(self)["struct"] = struct

    def __getattr__(self, name: str) -> Any:
        return _view(getattr(self.struct, name))

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.struct, name, type(getattr(self.struct, name))(value))
