"""What some folders hold: runs, in comparable groups, and studies."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from lkgym.errors import InputError
from lkgym.store.plan import PLAN, SWEEP, Plan, find_runs, read_plan

SHARED = "shared"  # in a sweep: the stages that the shards of a study have in common

type Folders = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
type Runs = dict[Path, Plan]
type Budgets = dict[tuple[str, int], float | None]  # by instance and seed


def given_folders(folders: Folders) -> list[Path]:
    listed = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    if not listed:
        raise InputError("Name at least one folder of a run or a sweep.")
    return [Path(folder).expanduser() for folder in listed]


def outermost_runs(folders: Iterable[Path]) -> Runs:
    """The runs and studies at or below the folders. A sweep stands for its jobs.

    A study's stages count only if they are named: they hold training runs and unfair references.
    """
    found: Runs = {}
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder.")
        plans = {path.resolve(): read_plan(path) for path in find_runs(folder)}
        homes = {path / SHARED if plan.study == SWEEP else path for path, plan in plans.items() if plan.study}
        plans = {path: plan for path, plan in plans.items() if plan.tasks or plan.study not in (None, SWEEP)}
        if not plans:
            raise InputError(f"There is no run in {folder}: no {PLAN} at or below it plans an episode.")
        found |= {path: plan for path, plan in plans.items() if homes.isdisjoint(path.parents)}
    # Shorter names come first, so that a sweep's job 2 comes before its job 10.
    return dict(sorted(found.items(), key=lambda item: [(len(part), part) for part in item[0].parts]))


def first_hashes(plans: Iterable[Plan]) -> dict[str, str]:
    """What joins the shards that were resumed after an upgrade to those that were not."""
    return {now: before for plan in plans for now, before in plan.formerly.items()}


def comparable(runs: Runs) -> list[Runs]:
    """In groups whose costs may be compared."""
    first = first_hashes(runs.values())
    groups: dict[tuple[Any, ...], Runs] = defaultdict(dict)
    for path, plan in runs.items():
        budgets = tuple(sorted({task.budget or 0 for task in plan.tasks}))
        groups[plan.problem, first.get(plan.solvers, plan.solvers), plan.clock, plan.suite, budgets][path] = (
            plan
        )
    # Runs that drew their budgets from one range have other budgets if they have other instances or seeds.
    drawn = {key: _budgets(group) for key, group in groups.items() if len(key[-1]) > 1}
    homes: list[tuple[Any, ...]] = []
    for key in sorted(drawn, key=lambda key: -len(drawn[key])):
        if home := next(
            (one for one in homes if one[:-1] == key[:-1] and _agree(drawn[one], drawn[key])), None
        ):
            groups[home] |= groups.pop(key)
            drawn[home] |= drawn[key]
        else:
            homes.append(key)
    return [{path: plan for path, plan in runs.items() if path in groups[key]} for key in sorted(groups)]


def _budgets(runs: Runs) -> Budgets:
    tasks = (task for plan in runs.values() for task in plan.tasks)
    return {(task.instance, seed): task.budget for task in tasks for seed in task.seeds}


def _agree(one: Budgets, other: Budgets) -> bool:
    shared = one.keys() & other.keys()
    return bool(shared) and all(one[run] == other[run] for run in shared)
