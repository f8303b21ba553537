"""Pickling a user's code so that a worker plays what this process would."""

import io
import marshal
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from types import CodeType, FunctionType, LazyImportType
from typing import Any

import cloudpickle

from lkgym.usercode.identity import Needs, resolved

type Setting = tuple[Any, str, Any]  # a module or a class, a name in it, and its value here


class Packer:
    """Packs jobs that use some `code`: functions, classes or objects.

    The modules that define them go by value. A worker imports the user's other modules, and sets the values
    that the code reads there to what they are here: a script may have changed them since the import.
    """

    def __init__(self, code: list[Any], *state: Any) -> None:
        needs = Needs(code, *state)
        self._by_value = needs.by_value - {"__main__"}
        self._settings = [setting for setting in _settings(needs) if self._can_pack(setting)]

    def pack(self, job: Any) -> bytes:
        return self._pickled((self._settings, job))

    def _can_pack(self, setting: Setting) -> bool:
        """A lock or an open file stays as the worker's own import makes it."""
        try:
            return type(setting[2]) is not object and bool(self._pickled(setting))  # and so does a sentinel
        except Exception:
            return False

    def _pickled(self, thing: Any) -> bytes:
        file = io.BytesIO()
        with ExitStack() as stack:
            for name in (self._by_value & sys.modules.keys()) - cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(sys.modules[name])
                stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            _Pickler(file).dump(thing)
        return file.getvalue()


def unpack(packed: bytes) -> Any:
    settings, job = cloudpickle.loads(packed)
    for owner, name, value in settings:
        setattr(import_module(owner) if isinstance(owner, str) else owner, name, value)
    return job


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, obj: Any) -> Any:
        if type(obj) is LazyImportType:
            return _same, (resolved(obj),)
        if type(obj) is CodeType:  # whole, with the file's name that a failure's message shows
            return marshal.loads, (marshal.dumps(obj),)
        return super().reducer_override(obj)


def _same(value: Any) -> Any:
    return value


def _settings(needs: Needs) -> Iterator[Setting]:
    for (module, name), value in needs.values.items():
        if not _is_defined_as(value, module, name):
            yield module, name, value
        elif isinstance(value, type):  # which may hold settings too
            for field, inner in vars(value).items():
                is_code = hasattr(inner, "__get__") and not isinstance(inner, FunctionType)
                is_fixed = field.startswith("_") or is_code or isinstance(inner, value)  # as an enum's are
                if not is_fixed and not _is_defined_as(inner, module, f"{name}.{field}"):
                    yield value, field, inner


def _is_defined_as(value: Any, module: str, name: str) -> bool:
    if not callable(value):
        return False
    return getattr(value, "__module__", "") == module and getattr(value, "__qualname__", "") == name
