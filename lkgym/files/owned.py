"""lkgym replaces only files that it wrote, and only while they are as it wrote them.

Each output folder has a list of their checksums. Lines are only added to it, each before its file is
written, so neither a crash nor a second writer can disown a file.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from lkgym.errors import InputError
from lkgym.files.text import reading
from lkgym.files.writing import make_folder, replace_file, writing

CHECKSUMS = "lkgym.sha256"


def own_files(folder: Path) -> set[str]:
    """The files at or below a folder that are as lkgym wrote them, named from there."""
    with reading(folder):
        listed = _listed(folder)
        names = {line.partition("  ")[2] for line in listed}
        return {name for name in names if _is_inside(folder, name) and _line_of(folder, name) in listed}


def require_own(folder: Path, names: Iterable[str]) -> None:
    """Refuse unless each of these files can be written without harm to one of the user's."""
    own = own_files(folder)
    for name in names:
        blocking = [path for path in (folder / name).parents if os.path.lexists(path) and not path.is_dir()]
        blocking += [folder / name] if os.path.lexists(folder / name) and name not in own else []
        if blocking:
            raise InputError(
                f"{blocking[0]} is in the way: lkgym did not write it, or it has been changed since. "
                "Move it, or choose another folder."
            )


def write_own(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write files, by their names from the folder. A refusal comes before any change."""
    contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    require_own(folder, contents)
    _add(folder, (_line(name, content) for name, content in contents.items()))
    for name, content in contents.items():
        replace_file(folder / name, content)


def remove_own(folder: Path, names: Iterable[str]) -> None:
    """Delete those of these files that are lkgym's."""
    for name in own_files(folder).intersection(names):
        with writing(folder / name):
            (folder / name).unlink(missing_ok=True)


def adopt(folder: Path, names: Iterable[str]) -> None:
    """Count files as lkgym's that were written for it by other means."""
    with reading(folder):
        _add(folder, [_line_of(folder, name) for name in names if _is_inside(folder, name)])


def _is_inside(folder: Path, name: str) -> bool:
    """The list may come from anyone, and name anything."""
    escapes = Path(name).is_absolute() or ".." in Path(name).parts
    return not escapes and (folder / name).is_file(follow_symlinks=False)


def _line(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _line_of(folder: Path, name: str) -> str:
    return _line(name, (folder / name).read_bytes())


def _listed(folder: Path) -> set[str]:
    path = folder / CHECKSUMS
    return set(path.read_text(encoding="utf-8", errors="replace").splitlines()) if path.is_file() else set()


def _add(folder: Path, lines: Iterable[str]) -> None:
    if new := sorted(set(lines) - _listed(folder)):
        path = make_folder(folder) / CHECKSUMS
        with writing(path), path.open("a", encoding="utf-8") as file:
            file.write("\n" + "\n".join(new))  # the first break closes a line that a crash tore
