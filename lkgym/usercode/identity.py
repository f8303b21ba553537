"""What identifies a user's policy, solver or problem: its code, and every value that the code reads.

Users' functions go by their bytecode, which is what runs, in a notebook and after a reload too. A library's
go by the file that defines them.
"""

import functools
import hashlib
import inspect
import sys
import types
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from lkgym.hashing import digest

_SPECIAL = ("__init__", "__post_init__", "__call__")  # of a class's dunder names, the rest are bookkeeping


def fingerprint(thing: Any) -> str:
    return digest(_Walk().describe(thing))


def is_library(module: str | None) -> bool:
    """Whether a module is installed code, which does not change while users work."""
    name = module or "builtins"
    parts = Path(getattr(sys.modules.get(name), "__file__", None) or "").parts
    installed = "site-packages" in parts or "dist-packages" in parts
    return installed or name.partition(".")[0] in ("lkgym", *sys.stdlib_module_names)


class _Walk:
    def __init__(self) -> None:
        self._seen: dict[int, tuple[Any, str]] = {}  # holding each thing keeps its id from being reused

    def describe(self, thing: Any) -> Any:
        if thing is None or isinstance(thing, str | int | float | np.number | np.bool_):
            return thing
        if id(thing) not in self._seen:
            self._seen[id(thing)] = thing, "cycle"
            self._seen[id(thing)] = thing, digest([self.describe(part) for part in _parts(thing)])
        return self._seen[id(thing)][1]


def _parts(thing: Any) -> list[Any]:
    match thing:
        case np.ndarray():
            return [digest(thing)] if thing.dtype.kind in "biuf" else [thing.tolist()]
        case Mapping():
            return list(thing.items())
        case list() | tuple():
            return list(thing)
        case set() | frozenset():
            return sorted(map(fingerprint, thing))
        case types.ModuleType():
            return [thing.__name__, _source_hash(thing.__name__)]
        case types.CodeType():
            return [thing.co_code.hex(), thing.co_names, thing.co_consts]
        case types.FunctionType():
            return _function_parts(thing)
        case types.MethodType():
            return [thing.__func__, thing.__self__]
        case functools.partial():
            return [thing.func, thing.args, thing.keywords]
        case property():
            return [thing.fget]
        case functools.cached_property():
            return [thing.func]
        case type():
            return _class_parts(thing)
    if hasattr(thing, "__wrapped__"):  # by numba, a cache or staticmethod
        return [thing.__wrapped__]
    if hasattr(thing, "detach") and hasattr(thing, "tolist"):  # a tensor, whose pickle holds addresses
        return [digest(thing.tolist())]
    if hasattr(thing, "__dict__") and type(thing).__module__.partition(".")[0] not in sys.stdlib_module_names:
        return [type(thing), vars(thing)]
    if hasattr(thing, "fileno"):  # a log
        return [type(thing)]
    try:
        return [hashlib.sha256(cloudpickle.dumps(thing)).hexdigest()]
    except Exception:
        return [type(thing)]  # a lock or the like, which holds no setting


def _function_parts(function: types.FunctionType) -> list[Any]:
    closure = inspect.getclosurevars(function).nonlocals
    if function.__module__ and is_library(function.__module__):  # one made by `eval` may have none
        return [function.__qualname__, _source_hash(function.__module__), closure]
    names = [name for name in _names(function.__code__) if name in function.__globals__ and name[:2] != "__"]
    used = {name: function.__globals__[name] for name in names}
    return [function.__code__, function.__defaults__, function.__kwdefaults__, closure, used]


def _names(code: types.CodeType) -> list[str]:
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return [*code.co_names, *(name for nested in inner for name in _names(nested))]


def _class_parts(cls: type) -> list[Any]:
    if is_library(cls.__module__):
        return [cls.__qualname__, _source_hash(cls.__module__), cls.__bases__]
    own = {
        name: value
        for name, value in vars(cls).items()
        if name in _SPECIAL or not name.startswith(("__", "_abc_"))
    }
    return [cls.__qualname__, own, cls.__bases__]


def _source_hash(module: str) -> str | None:
    if module.partition(".")[0] in sys.stdlib_module_names:
        return None
    file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    return (
        digest(file.read_bytes().replace(b"\r\n", b"\n").hex())
        if file.suffix == ".py" and file.is_file()
        else None
    )
