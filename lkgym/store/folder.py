"""Opening a run folder for writing: a new one, or one to go on in."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lkgym.errors import InputError
from lkgym.files.owned import require_own, write_own
from lkgym.files.writing import make_folder, writing
from lkgym.store.episodes import EPISODES
from lkgym.store.migration import adopt_files
from lkgym.store.plan import MODELS, Plan, find_runs, plan_file, read_plan, write_plan

PAGE, RESULTS, PICTURE, PICTURE_FACTS = "report.html", "results.csv", "best.png", "best.json"

type FolderName = str | os.PathLike[str]


@dataclass(frozen=True)
class Destination:
    """Where a run is stored."""

    folder: Path
    resume: bool = False
    models: Path | None = None  # shared by the jobs of a sweep; otherwise inside the folder
    launch: str = ""
    overrides: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # name -> text, to write with the plan
    parent: RunFolder | None = None  # the study that it is a stage of


def named_folder(output: FolderName | None, resume: FolderName | None) -> Path | None:
    if output and resume:
        raise InputError("Give output= for a new run or resume= for an old one, not both.")
    return Path(given).expanduser() if (given := output or resume) else None


def named_destination(output: FolderName | None, resume: FolderName | None) -> Destination | None:
    """From a function's `output=` and `resume=`."""
    folder = named_folder(output, resume)
    if folder and resume and not (folder / MODELS).is_dir():  # version 1 wrote no plan until it had fitted
        read_plan(folder)  # a mistyped folder must not begin a new run
    return Destination(folder, bool(resume)) if folder else None


@dataclass
class RunFolder:
    """A folder that this process has claimed. Nothing is written to it until `save`."""

    destination: Destination
    old: Plan | None  # of the run to go on with
    plan: Plan  # a study's, or else the last one saved

    @property
    def path(self) -> Path:
        return self.destination.folder

    @property
    def models(self) -> Path:
        return self.destination.models or self.path / MODELS

    def save(self, plan: Plan | None = None) -> None:
        """Write the plan and the destination's files, here and in the studies above.

        A stage does this once it has accepted its settings, so a refused key never enters the stored command.
        """
        own, self.plan = self.destination, plan or self.plan
        if own.parent:
            own.parent.save()
        write_own(self.path, own.files)
        write_plan(self.path, replace(self.plan, launch=own.launch, overrides=own.overrides))

    def stage(self, name: str, home: Path | None = None) -> Destination:
        """A folder to go on in, below this one or below `home`. All stages share fitted models."""
        folder = (home or self.path) / name
        own = self.destination
        return replace(own, folder=folder, resume=True, models=self.models, files={}, parent=self)


@contextmanager
def claimed(
    destination: Destination, study: str | None = None, writes: Iterable[str] = (), **fields: Any
) -> Iterator[RunFolder]:
    """Be the one writer of a folder that is new, or holds a run of this kind to go on with.

    Args:
        destination: The folder, and whether to resume it.
        study: The name of the sweep, design or experiment, whose stages are run folders below this one.
        writes: Files that the caller will write, besides the page and those of the destination.
        **fields: More fields of a study's plan.
    """
    folder = destination.folder
    with writing(make_folder(folder)):
        try:
            lock = FileLock(folder / ".lkgym.lock").acquire(timeout=2)
        except Timeout:
            raise InputError(f"Another run is writing to {folder}.") from None
    with lock:
        old = read_plan(folder) if plan_file(folder) else None
        if old and not any(read_plan(run).tasks for run in find_runs(folder)):
            old = None  # it stopped before it had planned an episode, so it may begin anew
        if old and not (destination.resume or (destination.launch and old.launch == destination.launch)):
            raise InputError(
                f"{folder} already holds results. Go on with resume={folder}, or choose another folder."
            )
        if old and old.study != study:
            began, asked = (f"a {name}" if name else "a plain run" for name in (old.study, study))
            raise InputError(f"Cannot resume {folder} as {asked}: it began as {began}.")
        adopt_files(folder)
        require_own(folder, [PAGE, *writes, *destination.files, *([] if plan_file(folder) else [EPISODES])])
        yield RunFolder(destination, old, Plan(study=study, **fields))
