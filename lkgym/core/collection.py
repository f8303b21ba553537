"""A problem's named instances: generated sets, a public library, and the costs to measure against."""

import csv
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lkgym.core.instance import Instance

type Shape = tuple[Any, ...]  # the arguments of a problem's `generate`, after the name


SPLITS = ("train", "validation", "test", "large")


def split_set(split: str) -> str:
    return f"suite-{split}"


def suite_sets(small: Sequence[Shape], large: Sequence[Shape]) -> dict[str, list[Shape]]:
    """The sets of the suite's splits, each with several instances of every shape."""
    shapes = [*small] * 10, [*small] * 3, [*small] * 5, [*large] * 2
    return dict(zip(map(split_set, SPLITS), shapes, strict=True))


class Reference(NamedTuple):
    """A best-known cost: "published" in the literature, or "stored" from our own long runs."""

    cost: int
    kind: Literal["published", "stored"]


class Download(NamedTuple):
    file: str  # below the data folder, such as "qaplib/nug12.dat"
    sha256: str
    address: str


class Public(NamedTuple):
    """An instance of a public library."""

    name: str
    digest: str  # of its content; empty if lkgym cannot load it
    best_known: int
    lower_bound: int
    instance: Download
    solution: Download | None


@dataclass(frozen=True, eq=False)
class Collection:
    """What a problem has by name.

    Args:
        problem: The name of the problem whose costs the tables hold.
        generate: Makes an instance from a name, which is its seed, and a shape.
        generated: For each generated set, the shapes of its instances.
        classics: Published instances that need no download, each with the function that makes it.
        listed: For each other set, the names of its instances or of earlier sets.
        library: The name of the public library, for `lkgym fetch`. It is a set too.
        tables: The folder of `<problem>.csv`, which lists the library, and `<problem>-stored.csv`.
    """

    problem: str = ""
    generate: Callable[..., Instance] | None = None
    generated: Mapping[str, Sequence[Shape]] = field(default_factory=dict)
    classics: Mapping[str, Callable[[], Instance]] = field(default_factory=dict)
    listed: Mapping[str, Sequence[str]] = field(default_factory=dict)
    library: str = ""
    tables: Path | None = None

    @cached_property
    def generators(self) -> dict[str, Callable[[], Instance]]:
        return {
            name: partial(self.make, name, shape)
            for title, shapes in self.generated.items()
            for name, shape in zip(self.sets[title], shapes, strict=True)
        } | dict(self.classics)

    @cached_property
    def sets(self) -> dict[str, list[str]]:
        """The names in each set. A generated instance's name is its seed, so their pattern is frozen."""
        sets = {
            title: [f"{self.problem}-{title}-{index:03}" for index in range(len(shapes))]
            for title, shapes in self.generated.items()
        }
        for title, parts in self.listed.items():
            sets[title] = [name for part in parts for name in sets.get(part, [part])]
        if self.library:
            sets[self.library] = [entry.name for entry in self.public.values() if entry.digest]
        return sets

    @cached_property
    def public(self) -> dict[str, Public]:
        return {row["name"]: _public(row) for row in self.rows(f"{self.problem}.csv")}

    @cached_property
    def references(self) -> dict[str, Reference]:
        """By digest alone, so that another file of the same name never gets an instance's value."""
        stored = {row["digest"]: Reference(int(row["cost"]), "stored") for row in self.rows(self.stored)}
        entries = (entry for entry in self.public.values() if entry.digest)
        return stored | {entry.digest: Reference(entry.best_known, "published") for entry in entries}

    @property
    def stored(self) -> str:
        return f"{self.problem}-stored.csv"

    @property
    def random_play(self) -> str:
        """The table of what random play reaches on the suite's training instances."""
        return f"{self.problem}-random.csv"

    def make(self, name: str, shape: Shape) -> Instance:
        assert self.generate, f"{self.problem} has shapes, but nothing to generate them with"
        return self.generate(name, *shape)

    def rows(self, table: str) -> list[dict[str, str]]:
        if self.tables is None or not (self.tables / table).is_file():
            return []
        return list(csv.DictReader((self.tables / table).read_text(encoding="utf-8").splitlines()))


def _public(row: dict[str, str]) -> Public:
    instance = Download(row["file"], row["sha256"], row["address"])
    solution = Download(row["solution"], row["solution_sha256"], row["solution_address"])
    costs = int(row["best_known"]), int(row["lower_bound"])
    return Public(row["name"], row["digest"], *costs, instance, solution if solution.file else None)
