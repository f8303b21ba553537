"""Finding a user's function or class from its name."""

import importlib
import os
import pkgutil
import re
import sys
from operator import attrgetter
from pathlib import Path
from typing import Any

from lkgym.errors import InputError
from lkgym.usercode.faults import described


def locate(target: str, folder: Path = Path()) -> Any:
    """The object called `module.name` or `path/to/file.py:name`. Nothing is called.

    Modules are also sought in `folder`.
    """
    if target.endswith(".py"):
        raise InputError(f"{target} is a file. Name the function or class in it, as in {target}:NAME.")
    file, is_file, attribute = target.rpartition(".py:")
    path = (folder / os.path.expanduser(f"{file if is_file else re.split('[.:]', target)[0]}.py")).resolve()
    if is_file and not os.path.isfile(path):
        raise InputError(f"Cannot load {target!r}: there is no file {path}.")
    _search_in(path.parent if is_file else folder.resolve())
    try:
        if "__main__" in re.split("[.:]", target)[1:]:
            raise ValueError("it is a program")
        if path.is_file():
            imported = getattr(importlib.import_module(path.stem), "__file__", None)
            if Path(imported or "").resolve() != path:
                raise ValueError(f"another module is called {path.stem!r}, so rename {path}")
        # A file such as 2opt.py can be imported, but `resolve_name` refuses its name.
        return attrgetter(attribute)(sys.modules[path.stem]) if is_file else pkgutil.resolve_name(target)
    except Exception as error:
        raise InputError(f"Cannot load {target!r}: {described(error)}") from error


def _search_in(folder: Path) -> None:
    # Last on the path, so that a file beside a portfolio cannot stand in for an installed package.
    if os.fspath(folder) not in sys.path:
        sys.path.append(os.fspath(folder))
    importlib.invalidate_caches()
