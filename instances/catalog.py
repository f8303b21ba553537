"""From what a user writes, be it a name, a set's name, a file or a folder, to instances."""

import copy
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from lkgym.catalog.problems import ProblemSpec, all_problems, get_problem
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem, lineage
from lkgym.errors import InputError
from lkgym.instances import files
from lkgym.instances.names import Names, unknown_name

_NAME_ONLY = "lkgym:"  # before a name that a file in the current folder also has

type InstanceFunction = Callable[[np.random.Generator], Instance]
type InstancesSpec = str | os.PathLike[str] | Instance | Iterable[InstancesSpec] | InstanceFunction


def load(source: str | os.PathLike[str], problem: ProblemSpec | None = None) -> Instance | list[Instance]:
    """The instance with this name or in this file; a list for a set, a folder or a file of several.

    Args:
        source: The name of an instance or a set, or the path of a file or a folder.
        problem: A problem, its class, name or id. Needed only where neither the name nor the file tells it.
    """
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected an instance's name, a set's name or a path, not {source!r:.60}.")
    problems = all_problems() if problem is None else [get_problem(problem)]
    found = _find(source, [Names(each) for each in problems])
    return found if isinstance(found, Instance) else _distinct(found)


def resolve(spec: InstancesSpec, problem: Problem) -> list[Instance]:
    """What `instances=` means: a name, a set's name, a path, an instance, or a list of these."""
    instances = _distinct(_expand(spec, Names(problem)))
    if not instances:
        raise InputError(f"There are no instances in instances={spec!r:.60}.")
    for instance in instances:
        if (owner := getattr(instance, "problem", problem.name)) not in lineage(problem):
            raise InputError(f"{instance.label} is an instance of {owner!r}, not of {problem.name!r}.")
    return instances


def set_names(problem: ProblemSpec) -> list[str]:
    return list(Names(get_problem(problem)).sets)


def _expand(spec: InstancesSpec, names: Names) -> list[Instance]:
    if isinstance(spec, str | os.PathLike):
        spec = _find(spec, [names])
    if isinstance(spec, Instance):
        return [spec]
    if callable(spec):
        raise InputError("A function that draws instances cannot be used here, or as part of a list.")
    if not isinstance(spec, Iterable) or isinstance(spec, Mapping | bytes):
        raise InputError(
            "instances= takes a name, a set's name, a path, an instance or a list of these, "
            f"not {spec!r:.60}. To use arrays, make an instance of them first."
        )
    return [instance for part in files.as_list(spec) for instance in _expand(part, names)]


def _find(source: str | os.PathLike[str], candidates: list[Names]) -> Instance | list[Instance]:
    problems = [names.problem for names in candidates]
    path = Path(os.path.expanduser(source))
    if not isinstance(source, str):
        return files.read(path, problems)
    name = source.removeprefix(_NAME_ONLY)
    on_disk = name == source and os.path.exists(os.path.expanduser(source))
    owners = [names for names in candidates if name in names]
    if not owners:
        if on_disk or os.sep in source or "/" in source:
            return files.read(path, problems)
        raise unknown_name(name, candidates)
    if len(owners) > 1:
        choices = " or ".join(f"problem={names.problem.name!r}" for names in owners)
        raise InputError(f"Several problems have {name!r}. Say which you mean, with {choices}.")
    if on_disk and not owners[0].is_library(path) and files.holds_instances(path, problems):
        return _name_or_path(name, owners[0], problems)
    return owners[0].get(name)


def _name_or_path(name: str, names: Names, problems: list[Problem]) -> Instance | list[Instance]:
    """A name that is also a file or folder here is fine only if it makes no difference."""
    with suppress(InputError):  # a broken file may still be the one that was meant
        local = files.read(Path(name), problems)
        if {each.digest for each in files.as_list(local)} == names.digests(name):
            return local
    kind = "folder" if os.path.isdir(name) else "file"
    raise InputError(
        f"{name!r} is both a name in lkgym and a {kind} here, with other content. "
        f"Write './{name}' for the {kind}, or '{_NAME_ONLY}{name}' for lkgym's."
    )


def _distinct(instances: list[Instance]) -> list[Instance]:
    """The same content counts once, and different content never shares a label."""
    by_content: dict[str, Instance] = {}
    for instance in instances:
        by_content.setdefault(instance.digest, instance)
    uses = Counter(instance.label for instance in by_content.values())
    return [each if uses[each.label] == 1 else _relabelled(each) for each in by_content.values()]


def _relabelled(instance: Instance) -> Instance:
    twin = copy.copy(instance)  # unlike `replace`, this keeps the digest and skips the checks
    object.__setattr__(twin, "name", f"{instance.label}-{instance.digest[:8]}")
    return twin
