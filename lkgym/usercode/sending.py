"""Pickling a user's code so that a worker plays what this process would."""

import functools
import io
import marshal
import operator
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from importlib import import_module
from types import CodeType, FunctionType, LazyImportType, SimpleNamespace
from typing import Any

import cloudpickle

from lkgym.usercode.identity import Needs, resolved
from lkgym.usercode.sources import is_library, module_of

# The way to something that a worker has already: a module's name, a class or a function, and then the names
# of attributes or keys. The last of them is set to the value.
type Setting = tuple[tuple[Any, ...], Any]

_MEMOISED = type(functools.cache(len))


class Packer:
    """Packs jobs that use some `code`: functions, classes or objects.

    The modules that define them go by value. A worker imports the user's other modules, and sets the values
    that the code reads there to what they are here: a script may have changed them since the import.
    All goes in one pickle, so what is one object here is one object there.
    """

    def __init__(self, code: list[Any], *state: Any) -> None:
        needs = Needs(code, *state)
        self._by_value = needs.by_value - needs.imported
        self._settings = [part for setting in _settings(needs) for part in self._packable(*setting, set())]

    def pack(self, job: Any) -> bytes:
        return self._pickled((_torch_modes(), self._settings, job))

    def _packable(self, way: tuple[Any, ...], value: Any, seen: set[int]) -> Iterator[Setting]:
        """A lock or an open file stays as the worker's own import makes it, but not what lies beside it."""
        try:
            self._pickled(value)
        except Exception:
            if id(value) not in seen:
                for name, inner in _fields(value).items():
                    yield from self._packable((*way, name), inner, seen | {id(value)})
        else:
            yield way, value

    def _pickled(self, thing: Any) -> bytes:
        file = io.BytesIO()
        with ExitStack() as stack:
            known = cloudpickle.list_registry_pickle_by_value() | {"__main__"}
            for name in (self._by_value & sys.modules.keys()) - known:
                cloudpickle.register_pickle_by_value(sys.modules[name])
                stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            _Pickler(file, self._by_value).dump(thing)
        return file.getvalue()


def unpack(packed: bytes) -> Any:
    modes, settings, job = cloudpickle.loads(packed)
    if modes:
        torch = import_module("torch")
        torch.set_grad_enabled(modes[0])
        torch.set_default_dtype(modes[1])
    for (owner, *names, last), value in settings:
        owner = import_module(owner) if isinstance(owner, str) else owner
        for name in names:
            owner = owner[name] if isinstance(owner, dict) else getattr(owner, name)
        (operator.setitem if isinstance(owner, dict) else setattr)(owner, last, value)
    return job


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, by_value: set[str]) -> None:
        super().__init__(file)
        self._by_value = by_value

    def reducer_override(self, obj: Any) -> Any:
        if type(obj) is LazyImportType:
            return _same, (resolved(obj),)
        if type(obj) is CodeType:  # whole, with the file's name that a failure's message shows
            return marshal.loads, (marshal.dumps(obj),)
        if type(obj) is _MEMOISED and module_of(obj) in self._by_value:  # which pickle would only name
            return _memoised, (obj.__wrapped__, obj.cache_parameters())
        return super().reducer_override(obj)


def _same(value: Any) -> Any:
    return value


def _memoised(function: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
    return functools.lru_cache(**options)(function)


def _torch_modes() -> tuple[bool, Any] | None:
    """Scripts set these for the whole process."""
    if not (torch := sys.modules.get("torch")):
        return None
    modes = torch.is_grad_enabled(), torch.get_default_dtype()
    return None if modes == (True, torch.float32) else modes


def _fields(value: Any) -> dict[Any, Any]:
    """What a holder of settings holds. A library's object is left whole, since its fields are its own."""
    if isinstance(value, dict):
        return value
    is_holder = isinstance(value, SimpleNamespace) or not is_library(type(value).__module__)
    return getattr(value, "__dict__", {}) if is_holder else {}


def _settings(needs: Needs) -> Iterator[Setting]:
    for (module, name), value in needs.values.items():
        if not _is_defined_as(value, module, name):
            yield (module, name), value
        elif isinstance(value, type):  # which may hold settings too
            for field, inner in vars(value).items():
                is_code = hasattr(inner, "__get__") and not isinstance(inner, FunctionType)
                is_fixed = field.startswith("_") or is_code or isinstance(inner, value)  # as an enum's are
                if not is_fixed and not _is_defined_as(inner, module, f"{name}.{field}"):
                    yield (value, field), inner
    for function in needs.functions:
        if function.__module__ in needs.imported:  # a default may be a setting, or a sentinel that is set
            yield (function, "__defaults__"), function.__defaults__
            yield (function, "__kwdefaults__"), function.__kwdefaults__


def _is_defined_as(value: Any, module: str, name: str) -> bool:
    if not callable(value):
        return False
    return getattr(value, "__module__", "") == module and getattr(value, "__qualname__", "") == name
