"""The one decorator that compiles kernels, with a disk cache that cannot go stale."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import platformdirs
from filelock import FileLock
from llvmlite import binding
from numba.core import config, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from lkgym.core.errors import LkgymError

Function = TypeVar("Function", bound=Callable[..., Any])

_IMPORT = re.compile(r"^from (lkgym[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)

# Kernels store indices unsigned, which is faster. Arithmetic needs them signed, and `int` would not do that.
signed = cast(Callable[[Any], int], np.int64)


class _Kernel(CPUDispatcher):
    lock: FileLock

    def compile(self, signature: Any) -> Any:
        # numba writes its cache without a lock, and a sweep's jobs all start at once.
        with global_compiler_lock, self.lock:
            return super().compile(signature)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Otherwise a helper is compiled again for each constant and each integer width it is called with.
        return super().get_call_template(tuple(map(_widen, arguments)), keywords)


def _widen(argument: Any) -> Any:
    argument = types.unliteral(argument)
    return types.int64 if isinstance(argument, types.Integer) and argument.bitwidth < 64 else argument


def kernel(function: Function) -> Function:
    """Compile on first use. A kernel releases the GIL, counts no references and so cannot allocate."""
    if config.DISABLE_JIT:
        return function
    options = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = _Kernel(function, targetoptions={**options, "_nrt": False})
    folder, dispatcher.lock = _cache_of(function.__module__)
    # numba reads this setting only here, so each module can have a folder of its own.
    previous, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        dispatcher.enable_caching()
    finally:
        config.CACHE_DIR = previous
    return cast(Function, dispatcher)


@cache
def _cache_of(module: str) -> tuple[Path, FileLock]:
    """A folder named by all that the machine code depends on. numba itself watches only one file."""
    parts = [numba.__version__, config.BOUNDSCHECK, config.CPU_NAME, config.CPU_FEATURES, _host()]
    parts += [_source(name) for name in sorted(_dependencies(module))]
    name = hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
    root = Path(config.CACHE_DIR) if config.CACHE_DIR else platformdirs.user_cache_path("lkgym") / "kernels"
    folder = root / f"{module}-{name}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = f"Cannot keep compiled solvers in {root}: {error.strerror}."
        raise LkgymError(f"{cause} Name another folder with NUMBA_CACHE_DIR.") from None
    return folder, FileLock(folder / "lock")


@cache
def _host() -> str:
    return binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()


@cache
def _source(module: str) -> str:
    file = getattr(sys.modules[module], "__file__", None)
    return Path(file).read_text(encoding="utf-8") if file else ""


def _dependencies(module: str) -> set[str]:
    """The module, and every lkgym module that it imports, directly or not."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name in sys.modules:
            found.add(name)
            for package, names in _IMPORT.findall(_source(name)):
                waiting += [package, *(f"{package}.{word}" for word in re.findall(r"\w+", names))]
    return found
