"""Opening a run folder for writing: a new one, or one to go on in."""

import json
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.core.record import Record
from lkgym.env.picture import picture_bytes
from lkgym.errors import InputError
from lkgym.experiment.report.folders import already_begun
from lkgym.experiment.store import (
    EPISODES,
    MANIFEST,
    PICTURE,
    PICTURE_FACTS,
    RESULTS,
    Manifest,
    read_manifest,
)
from lkgym.files.writing import replace_file, writing

_SETTINGS = {
    "problem": "the problem",
    "revision": "the solver revision",
    "portfolio_digest": "the portfolio",
    "budget": "the budget",
    "clock": "the clock",
    "shard": "the shard",
    "shards": "the number of shards",
}


def named_folder(output: str | os.PathLike[str] | None, resume: str | os.PathLike[str] | None) -> Path | None:
    if output and resume:
        raise InputError("Give output= for a new run or resume= for an old one, not both.")
    return Path(given).expanduser() if (given := output or resume) else None


@contextmanager
def claimed(folder: Path, resume: bool, launch: str) -> Iterator[Manifest | None]:
    """Be the folder's one writer. Yields the manifest of the run to go on with, if there is one."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".lock").acquire(timeout=2)
        except Timeout:
            raise InputError(f"Another run is writing to {folder}.") from None
    with lock:
        old = read_manifest(folder) if (folder / MANIFEST).exists() else None
        requeued = old is not None and bool(launch) and old.launch == launch
        taken = any((folder / name).exists() for name in (MANIFEST, EPISODES, RESULTS))
        if taken and not (requeued or (resume and old)):
            raise already_begun(folder)
        yield old


def require_same_run(folder: Path, old: Manifest, new: Manifest) -> None:
    """A resumed run may add agents, instances and seeds, but change nothing that has been planned."""
    changes = [what for name, what in _SETTINGS.items() if getattr(old, name) != getattr(new, name)]
    agents = {entry.label: entry for entry in new.agents}
    for entry in old.agents if not changes else ():
        if entry.label not in agents or agents[entry.label].agent_id != entry.agent_id:
            changes.append(f"the policy {entry.label!r}")
        elif agents[entry.label].identity != entry.identity:
            changes.append(f"the slices or sharing of {entry.label!r}")
    changes += [f"the instance {label}" for key, label in old.instances.items() if key not in new.instances]
    changes += [f"the seed {seed}" for seed in set(old.seeds) - set(new.seeds)]
    if changes:
        raise InputError(f"Cannot resume {folder}. Changed or gone since it began: {', '.join(changes[:5])}.")


def save_picture(folder: Path, problem: Problem, instance: Instance, record: Record) -> None:
    """Drawn now, so that a report needs neither the instance nor the problem's code."""
    try:
        image = picture_bytes(problem, instance, np.asarray(record.solution))
    except Exception as error:  # a user's `draw` must not cost them the results
        warnings.warn(f"The best solution could not be drawn: {error!r}", stacklevel=2)
        return
    replace_file(folder / PICTURE, image)
    facts = {name: getattr(record, name) for name in ("key", "agent", "instance", "digest", "seed", "cost")}
    replace_file(folder / PICTURE_FACTS, json.dumps(facts))
