"""The one decorator that compiles kernels."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba.core import config, types
from numba.core.registry import CPUDispatcher

from lkgym.kernels.cache import KernelCache
lazy from lkgym.kernels.interpreter import interpreted

# Kernels store indices unsigned, which is faster. Arithmetic needs them signed, and `int` would not do that.
signed = cast(Callable[[Any], int], np.int64)


class _Kernel(CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Otherwise a helper is compiled again for each constant and each integer width it is called with.
        return super().get_call_template(tuple(map(_widen, arguments)), keywords)


def _widen(argument: Any) -> Any:
    argument = types.unliteral(argument)
    return types.int64 if isinstance(argument, types.Integer) and argument.bitwidth < 64 else argument


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use. A kernel releases the GIL, counts no references and so cannot allocate."""
    if config.DISABLE_JIT:
        return cast(Function, interpreted(function))
    options = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = _Kernel(function, targetoptions={**options, "_nrt": False})
    if function.__module__.startswith("lkgym."):  # the cache cannot tell when other code has changed
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)
