"""What identifies a policy, a solver or a problem: all that a worker needs to play it.

That is its state as pickle sees it (config and weights), the functions and classes of the user's that it
uses, the source file of each module that a worker imports for it, and the values that it reads in those.
What it reads from elsewhere, such as a file of weights, shows only when stored episodes are played again.
"""

import importlib
import inspect
import pickle
import sys
from collections.abc import Iterator, Sized
from contextlib import suppress
from functools import cached_property
from importlib.util import resolve_name
from types import CellType, FunctionType, LazyImportType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher

from lkgym.hashing import digest
from lkgym.usercode.compiled import Compiled, compiled
from lkgym.usercode.sources import imported_by, is_library, module_of, package_of, source_hash

_POLICIES = ("lkgym.agents", "lkgym.learning")  # the solver revision stands for the rest of lkgym
_PLAIN = {str, int, float, bool, type(None), tuple, list, dict}
_COMPUTED_NAMES = {"getattr", "attrgetter", "eval", "globals", "vars", "__dict__"}  # these may read any value


def identify(code: Any, *state: Any) -> str:
    """A hash of a function, a class or an object, with any arguments."""
    return Needs([code], *state).identity


class Needs(NumpyHasher):
    """Pickles into a hash, and notes on the way what a worker must import.

    The modules that define `code` go to a worker by value, so of these only what is used counts: a script
    may be edited around its policy. The user's other modules are imported there.
    """

    def __init__(self, code: list[Any], *state: Any) -> None:
        super().__init__("sha256")
        homes = {module_of(each) for each in code if each is not None}
        self.by_value = {name for name in homes if not is_library(name)} | {"__main__"}
        self.values: dict[tuple[str, str], Any] = {}  # by module and name, in the imported ones
        self.imported: set[str] = set()
        self.functions: list[FunctionType] = []  # the user's
        self._installed = (*_POLICIES, *({package_of(name) for name in homes - self.by_value} - {"lkgym"}))
        self._sources: set[str] = set()
        self._attributes: set[str] = set()
        self._globals: set[tuple[str, str]] = set()
        self.save((code, [_sorted(each) if type(each) is dict else each for each in state]))  # as keywords
        while unseen := sorted(set(self._read_in_modules()) - self.values.keys()):
            for module, name in unseen:
                self.values[module, name] = resolved(vars(sys.modules[module])[name])
                self.save((name, self.values[module, name]))

    @property
    def identity(self) -> str:
        return digest(self.hash([source_hash(name) for name in sorted(self._sources | self.imported)]))

    def save(self, obj: Any) -> None:
        try:
            super().save(resolved(obj))
        except Exception:  # a lock, an open file or the like, which holds no setting
            super().save(type(obj).__qualname__)

    # A policy may depend on a dict's order, which joblib's hash leaves out.
    _batch_setitems = pickle._Pickler._batch_setitems  # type: ignore[attr-defined]

    def reducer_override(self, obj: Any) -> Any:
        parts = self._parts(obj)
        return NotImplemented if parts is None else (list, (), parts)  # as state, since it may hold itself

    def _parts(self, obj: Any) -> Any:
        """What stands for the things that pickle would only name, or would write with their addresses."""
        match obj:
            case ModuleType():
                self._note(obj.__name__, imported=True)
                return obj.__name__
            case FunctionType() | type() if self._note(module_of(obj), imported=False):
                return self._function(obj) if isinstance(obj, FunctionType) else self._class(obj)
            case FunctionType():
                return obj.__module__, obj.__qualname__, _closure(obj)
            case property():
                return obj.fget, obj.fset
            case cached_property():
                return obj.func
            case frozenset():
                return [set(obj)]
            case type():
                return None
        kind = type(obj)
        if kind in _PLAIN:
            return None
        if inspect.getattr_static(obj, "__wrapped__", None):  # by numba, a cache or staticmethod
            return obj.__wrapped__ if is_library(kind.__module__) else (kind, vars(obj))
        if any((base.__module__, base.__name__) == ("torch", "Tensor") for base in kind.__mro__):
            return obj.numpy(force=True)
        cached = {
            name for base in kind.__mro__ for name, one in vars(base).items() if type(one) is cached_property
        }
        if cached and not isinstance(obj, Sized):  # whether they have been read yet is no setting
            return kind, {name: value for name, value in vars(obj).items() if name not in cached}
        return None

    def _note(self, module: str, imported: bool) -> bool:
        """Whether the module is the user's."""
        if is_library(module):
            self._sources |= imported_by(module, self._installed)
            return False
        if module in sys.modules and module != "__main__" and (imported or module not in self.by_value):
            self.imported.add(module)
        return True

    def _function(self, function: FunctionType) -> tuple[Any, ...]:
        code = compiled(function.__code__)
        self.functions.append(function)
        self._attributes |= code.attributes | (code.globals & _COMPUTED_NAMES)
        namespace = function.__globals__
        self._globals |= {(namespace.get("__name__", ""), name) for name in code.globals}
        read = {name: namespace[name] for name in sorted(code.globals & namespace.keys()) if _is_own(name)}
        defaults = function.__defaults__, function.__kwdefaults__
        imports = list(_deferred_imports(code, namespace.get("__package__")))
        return code.hash, defaults, _closure(function), vars(function), read, imports

    def _class(self, cls: type) -> tuple[Any, ...]:
        own = {name: value for name, value in vars(cls).items() if _is_own(name) or _is_method(name, value)}
        return cls.__qualname__, cls.__bases__, _sorted(own)

    def _read_in_modules(self) -> Iterator[tuple[str, str]]:
        reads_any = self._attributes & _COMPUTED_NAMES
        for module in self.imported:
            for name in filter(_is_own, vars(sys.modules[module])):
                if reads_any or name in self._attributes or (module, name) in self._globals:
                    yield module, name


def resolved(value: Any) -> Any:
    """What a `lazy import` stands for. One that fails is None, since the code may never use it."""
    if type(value) is not LazyImportType:
        return value
    with suppress(ImportError):
        return value.resolve()
    return None


def _sorted(named: dict[str, Any]) -> dict[str, Any]:
    return {name: named[name] for name in sorted(named)}


def _is_own(name: str) -> bool:
    """Whether a name is a setting, and not Python's bookkeeping."""
    return not name.startswith(("__", "_abc_"))


def _is_method(name: str, value: Any) -> bool:
    return isinstance(value, FunctionType) and name != "__annotate_func__"


def _closure(function: FunctionType) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or () if cell != CellType()]  # if it is set


def _deferred_imports(code: Compiled, package: str | None) -> Iterator[ModuleType]:
    """The user's modules that a function imports when it is called."""
    for name, names in code.imports:
        with suppress(ImportError):
            if not is_library(module := resolve_name(name, package)):
                importlib.__import__(module, fromlist=names)
                yield sys.modules[module]
