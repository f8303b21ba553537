"""The costs that results are measured against, by the name of their problem."""

from pathlib import Path

from lkgym.catalog.problems import get_problem, problem_names
from lkgym.core.collection import Collection, Public, Reference

TABLES = Path(__file__).with_name("data")


def reference(problem_name: str, digest: str) -> Reference | None:
    return _collection(problem_name).references.get(digest)


def public(problem_name: str) -> dict[str, Public]:
    """A problem's public instances, by name."""
    return _collection(problem_name).public


def _collection(name: str) -> Collection:
    """The name may come from a run folder, so it is never imported. A renamed problem has other costs."""
    if name in problem_names() and (found := get_problem(name).collection()).problem == name:
        return found
    return Collection()
