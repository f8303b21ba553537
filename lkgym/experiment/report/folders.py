"""What some folders hold: runs, in comparable groups, and the studies and designs among them."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lkgym.errors import InputError
from lkgym.experiment import store

PAGE = "report.html"
STUDY, DESIGN = "study.json", "design.json"  # a folder with one of these has a page of its own
SWEEP = "multirun.yaml"  # Hydra writes it at a sweep's root

Folders = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
Runs = dict[Path, store.Manifest]


def given_folders(folders: Folders) -> list[Path]:
    listed = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    if not listed:
        raise InputError("Name at least one folder of a run or a sweep.")
    return [Path(folder).expanduser() for folder in listed]


def holds_results(folder: Path) -> bool:
    return bool(store.find_runs(folder) or with_own_pages(folder))


def already_begun(folder: Path, what: str = "results") -> InputError:
    return InputError(f"{folder} already holds {what}. Go on with resume={folder}, or choose another folder.")


def require_free(folder: Path, names: Iterable[str] = (), sweep: bool = False) -> None:
    """Something new will write these files and a page, which may not replace anyone else's.

    A sweep, new or old, owns the folders below it too.
    """
    if (sweep or (folder / SWEEP).exists()) and holds_results(folder):
        raise already_begun(folder)
    if taken := [name for name in (STUDY, DESIGN, *names, PAGE) if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {taken[0]}. Choose another folder.")


def in_order(paths: Iterable[Path]) -> list[Path]:
    """Each once. Shorter names come first, so that a sweep's job 2 comes before its job 10."""
    return sorted({path.resolve() for path in paths}, key=lambda path: [(len(p), p) for p in path.parts])


def with_own_pages(folder: Path) -> list[Path]:
    """The outermost studies and designs at or below a folder."""
    homes = {path.parent for name in (STUDY, DESIGN) for path in folder.rglob(name)}
    return sorted(home for home in homes if homes.isdisjoint(home.parents))


def comparable_runs(folders: list[Path]) -> list[Runs]:
    """The runs at or below the folders, in groups whose costs may be compared."""
    groups: dict[tuple[Any, ...], Runs] = defaultdict(dict)
    for path in in_order(run for folder in folders for run in _runs_in(folder)):
        plan = store.read_manifest(path)
        groups[plan.problem, plan.portfolio_digest, plan.revision, plan.clock, plan.budget][path] = plan
    return [groups[key] for key in sorted(groups)]


def _runs_in(folder: Path) -> list[Path]:
    """A study's stages count only if they are named: they hold training runs and unfair references."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    homes = with_own_pages(folder)
    if found := [run for run in store.find_runs(folder) if set(homes).isdisjoint(run.parents)]:
        return found
    homes += [above for above in folder.resolve().parents if _has_own_page(above)]
    if homes:
        raise InputError(
            f"There is no run to compare in {folder}. An experiment or a design has a page of its own, "
            f"which this writes: lkgym report {homes[0]}"
        )
    raise InputError(f"There is no run in {folder}: no folder at or below it has a {store.MANIFEST}.")


def _has_own_page(folder: Path) -> bool:
    return (folder / STUDY).is_file() or (folder / DESIGN).is_file()
