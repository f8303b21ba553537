"""The instances and sets that a problem has by name: its own, the generated ones and the public ones."""

import difflib
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path

from lkgym.catalog.problems import all_problems
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.errors import InputError
from lkgym.files.text import file_warning
from lkgym.instances import files
from lkgym.instances.library import data_folder


class Names:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._collection = problem.collection()
        self._public, self._generators = self._collection.public, self._collection.generators

    @cached_property
    def _own_sets(self) -> dict[str, list[Instance]]:
        sets = {name: files.as_list(members) for name, members in self.problem.sets().items()}
        for name, members in sets.items():
            if not all(isinstance(member, Instance) for member in members):
                raise InputError(
                    f"The set {name!r} of {self.problem.name!r} must hold only lkgym.Instance objects."
                )
        return sets

    @cached_property
    def _own(self) -> dict[str, list[Instance]]:
        named: dict[str, dict[str, Instance]] = {}
        for members in self._own_sets.values():
            for member in members:
                named.setdefault(member.label, {})[member.digest] = member
        return {label: list(by_content.values()) for label, by_content in named.items()}

    @cached_property
    def sets(self) -> dict[str, Sequence[str | Instance]]:
        return {**self._collection.sets, **self._own_sets}

    def all(self) -> list[str]:
        return [*self.sets, *self._own, *self._generators, *self._public]

    def __contains__(self, name: str) -> bool:
        return name in self.sets or name in self._generators or name in self._public or name in self._own

    def get(self, name: str) -> Instance | list[Instance]:
        if name in self.sets:
            return [self._one(each) if isinstance(each, str) else each for each in self.sets[name]]
        if len(self._own.get(name, ())) > 1:
            raise InputError(f"The sets of {self.problem.name!r} have several instances named {name!r}.")
        return self._own[name][0] if name in self._own else self._one(name)

    def digests(self, name: str) -> set[str]:
        """The content that a name stands for, known even where it has not been fetched."""
        members = self.sets.get(name) or self._own.get(name) or [name]
        return {self._digest(each) if isinstance(each, str) else each.digest for each in members}

    def is_library(self, path: Path) -> bool:
        return path.name in self.sets and path.resolve() == (data_folder() / path.name).resolve()

    def _digest(self, name: str) -> str:
        return self._public[name].digest if name in self._public else self._one(name).digest

    def _one(self, name: str) -> Instance:
        if name in self._generators:
            return _generated(self._generators[name])
        entry, library = self._public[name], self._collection.library
        path = data_folder() / entry.instance.file
        if not path.is_file():
            raise InputError(
                f"{name} is not in {path.parent}. Get it with `lkgym fetch {library}`, "
                f"or set LKGYM_DATA to a folder that holds {library}/."
            )
        instance = files.read_file(path, [self.problem])[0]
        if instance.digest != entry.digest:
            file_warning(path, f"This is not the published {name}. `lkgym fetch {library}` restores it.")
        return instance


def unknown_name(name: str, searched: list[Names]) -> InputError:
    """The error for a word that is neither a name nor a path."""
    mine = {names.problem.name for names in searched}
    others = [Names(other) for other in all_problems() if other.name not in mine]
    owners = [names.problem.name for names in others if name in names]
    if len(owners) == 1:
        return InputError(
            f"{name!r} belongs to the problem {owners[0]!r}, not to {searched[0].problem.name!r}."
        )
    known = {each.lower(): each for names in searched for each in names.all()}
    close = [repr(known[each]) for each in difflib.get_close_matches(name.lower()[:100], known)]
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    sets = ", ".join(dict.fromkeys(each for names in searched for each in names.sets))
    return InputError(
        f"There is no instance, set or file named {name!r:.100}.{hint} The sets are: {sets or 'none'}."
    )


@cache
def _generated(generator: Callable[[], Instance]) -> Instance:
    return generator()
