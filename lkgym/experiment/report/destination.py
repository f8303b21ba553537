"""Where a report goes. It replaces the files of an earlier report, and no others."""

import json
from pathlib import Path

import pandas as pd

from lkgym.errors import InputError
from lkgym.experiment.report.folders import PAGE
from lkgym.experiment.table import write_csv
from lkgym.files.text import reading
from lkgym.files.writing import replace_file, writing
from lkgym.hashing import digest

EXPORTS = "report"
GENERATOR = "lkgym comparison"  # in the head of the page
_LISTING = ".files.json"

type Content = str | bytes | pd.DataFrame


def default_folder(folders: list[Path]) -> Path:
    """One folder holds its own report. Several get one here, whose name is theirs alone."""
    paths = sorted({str(folder.resolve()) for folder in folders})
    return folders[0] if len(paths) == 1 else Path(f"lkgym-report-{digest(paths)[:8]}")


def save(folder: Path, page: str, exports: dict[str, Content]) -> Path:
    """Write the page, and a folder of tables and figures. A refusal comes before any change."""
    path, beside = folder / PAGE, folder / EXPORTS
    with reading(folder):
        ours = _listed(beside)
        taken = [each for each in (folder, beside) if each.exists() and not each.is_dir()]
        taken += [beside / name for name in exports if name not in ours and (beside / name).exists()]
        taken += [path] if path.exists() and not is_our_page(path) else []
    if taken:
        raise InputError(
            f"{taken[0]} is in the way, and is no part of a report. Choose another output folder."
        )
    with writing(beside):
        beside.mkdir(parents=True, exist_ok=True)
        for name in ours - exports.keys():
            (beside / name).unlink(missing_ok=True)
    replace_file(beside / _LISTING, json.dumps(sorted(exports)))  # first, so that a crash disowns nothing
    for name, content in exports.items():
        if isinstance(content, str | bytes):
            replace_file(beside / name, content)
        else:
            write_csv(content, beside / name)
    replace_file(path, page)
    return path


def is_our_page(path: Path, generator: str = GENERATOR) -> bool:
    with path.open("rb") as file:
        return f'<meta name="generator" content="{generator}">'.encode() in file.read(500)


def _listed(beside: Path) -> set[str]:
    """The files of the last report. Only the folder's own entries count, whatever the listing names."""
    if not (beside / _LISTING).is_file():
        return set()
    try:
        names = set(json.loads((beside / _LISTING).read_bytes()))
    except ValueError, TypeError:
        return set()
    return {path.name for path in beside.iterdir() if path.name in names}
