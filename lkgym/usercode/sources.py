"""Whose code a module is, and what its source says."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from lkgym.hashing import digest


def package_of(module: str) -> str:
    return module.partition(".")[0]


def module_of(code: Any) -> str:
    """The module that defines a function, a class or an object's class."""
    return getattr(getattr(code, "func", code), "__module__", None) or "__main__"


def is_library(module: str) -> bool:
    """Whether a module is installed code. Any other is the user's, who may change it at any time."""
    if (package := package_of(module)) == "lkgym" or package in sys.stdlib_module_names:
        return True
    with suppress(ImportError, ValueError):  # it is not a file, as in a notebook
        if package != "__main__" and (spec := find_spec(package)):
            place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
            return not {"site-packages", "dist-packages"}.isdisjoint(Path(place).parts)
    return False


def source_hash(module: str) -> str:
    """A hash of a module's statements, in which comments, docstrings and layout play no part."""
    return _statements(_source(module))[0]


def imported_by(module: str, within: tuple[str, ...]) -> set[str]:
    """The module, and those in these packages that it imports, directly or not. None is run."""
    found, waiting = set(), [module]
    while waiting:
        name = waiting.pop()
        if name not in found and f"{name}.".startswith(tuple(f"{package}." for package in within)):
            found.add(name)
            waiting += _imports(name)
    return found


def _imports(module: str) -> Iterator[str]:
    for name in _statements(_source(module))[1]:
        spec = find_spec(module)
        yield resolve_name(name, spec.parent if spec else None)


def _source(module: str) -> bytes:
    parent = module.rpartition(".")[0]
    with suppress(ImportError, ValueError, OSError):
        # `from module import name` may name a module or not, and asking must not import a plain one.
        if not parent or ((home := find_spec(parent)) and home.submodule_search_locations):
            spec = find_spec(module)
            return Path(spec.origin).read_bytes() if spec and spec.origin else b""
    return b""


@cache
def _statements(source: bytes) -> tuple[str, list[str]]:
    """Their hash, and the names that they import."""
    try:
        tree = ast.parse(source, optimize=2)  # which drops the docstrings
    except SyntaxError:  # a compiled module, or a file that is being edited
        return digest(source.hex()), []
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            home = "." * node.level + (node.module or "")
            names += [home, *(f"{home}{'.' if node.module else ''}{alias.name}" for alias in node.names)]
    return digest(ast.unparse(tree)), names
