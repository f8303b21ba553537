"""A stored command may come from anyone. On its own it may name only the user's code, outside its folder."""

import os
import re
import site
import sys
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

import yaml


def needs_consent(key: str, value: Any, folder: Path, base: Path = Path()) -> bool:
    """Whether a value could lead to any other code. Names are sought from `base`, and nothing is imported."""
    if isinstance(value, dict):
        return any(needs_consent(f"{key}.{name}", item, folder, base) for name, item in value.items())
    if isinstance(value, list):
        return any(needs_consent(key, item, folder, base) for item in value)
    text = os.path.expanduser(str(value))
    if "${" in text or (key in ("experiment", "scale") and "/" in text):  # these could stand for anything
        return True
    if key.endswith("instances") and os.path.exists(text):  # data, though test.dat could name a module
        return False
    if key.startswith("portfolio") and os.path.isfile(file := Path(text)):
        try:
            document = yaml.safe_load(file.read_bytes())
            return _reaches(file, folder) or needs_consent("", document, folder, file.parent)
        except yaml.YAMLError, OSError, ValueError:
            return True
    return ("." in text or ":" in text or key.endswith("_target_")) and _is_foreign(text, folder, base)


def _is_foreign(name: str, folder: Path, base: Path) -> bool:
    path, is_file, attribute = name.rpartition(".py:")
    files, rest = ([base / f"{path}.py"], attribute.split(".")) if is_file else _modules(name, base)
    if not files:
        return rest[0] in sys.builtin_module_names if rest else False
    homes = [str(folder), sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    # With a second attribute, as in mine.os.system, a name can leave the user's module.
    return len(rest) > 1 or any(_reaches(file, Path(home)) for file in files for home in homes)


def _modules(name: str, base: Path) -> tuple[list[Path], list[str]]:
    """The files that importing a dotted name would run, and the attributes that follow them."""
    files, rest, places = [], re.split("[.:]", name), [*sys.path, str(base.resolve())]
    while rest and (spec := PathFinder.find_spec(rest[0], places)):
        files += [Path(spec.origin)] if spec.origin else []
        places, rest = list(spec.submodule_search_locations or ()), rest[1:]
    return files, rest


def _reaches(file: Path, home: Path) -> bool:
    """Beside a link lies its bytecode, and the current folder can supply any module that a file imports."""
    return any(place.resolve().is_relative_to(home.resolve()) for place in (file, file.parent, Path.cwd()))
