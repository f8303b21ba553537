"""The costs that results are measured against, by the name of their problem."""

from collections.abc import Iterable
from pathlib import Path

from lkgym.catalog.problems import get_problem, problem_names
from lkgym.core.collection import Collection, Public, Reference, Shape

TABLES = Path(__file__).with_name("data")


def reference(problem_name: str, digest: str) -> Reference | None:
    return _collection(problem_name).references.get(digest)


def shapes(problem_name: str, digests: Iterable[str]) -> list[Shape | None]:
    """The kind and size of each instance, if it belongs to a generated set with stored references."""
    collection = _collection(problem_name)
    by_name = {
        name: shape
        for title, own in collection.generated.items()
        for name, shape in zip(collection.sets[title], own, strict=True)
    }
    by_digest = {row["digest"]: by_name.get(row["name"]) for row in collection.rows(collection.stored)}
    return [by_digest.get(digest) for digest in digests]


def public(problem_name: str) -> dict[str, Public]:
    """A problem's public instances, by name."""
    return _collection(problem_name).public


def _collection(name: str) -> Collection:
    """The name may come from a run folder, so it is never imported. A renamed problem has other costs."""
    if name in problem_names() and (found := get_problem(name).collection()).problem == name:
        return found
    return Collection()
