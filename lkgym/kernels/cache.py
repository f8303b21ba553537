"""Compiled kernels on disk, in a cache that cannot go stale and whose faults cost only time.

numba's own cache watches one source file, fails on a damaged entry and needs a folder that it can write to.
Here an entry is one file, named by all that its machine code depends on, so writers need no lock either.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from llvmlite import binding
from numba.core import config, serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from lkgym.errors import LkgymError
from lkgym.files.writing import replace_file
from lkgym.hashing import digest

_IMPORT = re.compile(r"^(?:from|import) (lkgym[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_CHECKSUM = hashlib.sha256().digest_size


class KernelCache(NullCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._folder, self._name = _folder_of(function.__module__), function.__qualname__

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        target_context.refresh()
        with suppress(OSError, RuntimeError):  # the second: there is no home folder
            content = self._file(sig).read_bytes()
            if hashlib.sha256(entry := content[_CHECKSUM:]).digest() == content[:_CHECKSUM]:
                return CompileResult._rebuild(target_context, *pickle.loads(entry))
        return None

    def save_overload(self, sig: Any, cres: CompileResult) -> None:
        if not cres.library.has_dynamic_globals:  # which are addresses in this process
            entry = serialize.dumps(cres._reduce())
            with suppress(LkgymError, RuntimeError):
                replace_file(self._file(sig), hashlib.sha256(entry).digest() + entry)

    def _file(self, signature: Any) -> Path:
        root = Path(config.CACHE_DIR or platformdirs.user_cache_path("lkgym") / "kernels")
        return root / self._folder / f"{self._name}-{digest(repr(signature))}"


@cache
def _folder_of(module: str) -> str:
    versions = numba.__version__, binding.llvm_version_info, sys.implementation.cache_tag
    target = config.BOUNDSCHECK, int(config.OPT), config.CPU_NAME, config.CPU_FEATURES, _host()
    return f"{module}-{digest(versions, target, [_source(name) for name in sorted(_dependencies(module))])}"


@cache
def _host() -> str:
    """Unlike nodes of a cluster may share a home folder."""
    return (
        binding.get_process_triple() + binding.get_host_cpu_name() + binding.get_host_cpu_features().flatten()
    )


@cache
def _source(module: str) -> str:
    file = getattr(sys.modules[module], "__file__", None)
    return Path(file).read_text(encoding="utf-8") if file else ""


def _dependencies(module: str) -> set[str]:
    """The module, and every lkgym module that it imports at its top, directly or not."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and name in sys.modules:
            found.add(name)
            for package, names in _IMPORT.findall(_source(name)):
                waiting += [package, *(f"{package}.{word}" for word in re.findall(r"\w+", names))]
    return found
