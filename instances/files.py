"""Instances from a file or a folder, with the problem told from the file where it was not given."""

from collections.abc import Iterable, Iterator, Sized
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from lkgym.catalog.problems import all_problems
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.errors import InputError
from lkgym.files.text import FileError, file_error, file_warning, lines, reading

_NOTES = ("readme", "license", "licence", "copying", "notice", "thumbs.db", "desktop.ini")
_DOCUMENTS = (".md", ".rst", ".html", ".pdf", ".png", ".svg", ".py", ".ipynb", ".log")
_BACKUPS = ("~", ".bak", ".orig")
_MOST_DRAWN, _MOST_BYTES = 10_000, 2**28  # from a generator, which may be endless


def read(path: Path, problems: list[Problem]) -> Instance | list[Instance]:
    """The instance in a file; a list for a file of several, or for a folder."""
    with reading(path):
        if not path.is_dir():
            instances = read_file(path, problems)
            return instances[0] if len(instances) == 1 else instances
        instances, skipped = [], []
        for file in sorted(_files(path, problems)):
            if suited := _suited(file, problems):
                instances += read_file(file, suited)
            else:
                skipped.append(file.name)
    others = ", ".join(skipped[:10]) + (", ..." if len(skipped) > 10 else "")
    kind = f"{problems[0].name} instances" if len(problems) == 1 else "instances"
    if not instances:
        hint = f"These files do not look like any: {others}." if skipped else "Subfolders are not searched."
        raise file_error(path, f"This folder holds no {kind}. {hint}")
    if len(kinds := {getattr(instance, "problem", "") for instance in instances}) > 1:
        raise file_error(path, f"This folder mixes the problems {', '.join(sorted(kinds))}. Pass problem=.")
    if skipped:
        file_warning(path, f"Skipped files that do not look like {kind}: {others}.")
    return instances


def read_file(path: Path, problems: list[Problem]) -> list[Instance]:
    """Every instance in a file, read as the one of `problems` that it fits."""
    if not path.is_file():
        raise file_error(path, "This is not a regular file." if path.exists() else "There is no such file.")
    if len(problems) == 1:
        return _read_as_told(path, problems[0])
    readings, errors = {}, {}
    for problem in problems:
        if problem.resembles(path):
            try:
                readings[problem.name] = _read_as(path, problem)
            except InputError as error:
                errors[problem.name] = error
    if len(readings) == 1:
        return readings.popitem()[1]
    if len(errors) == 1 and not readings:
        raise errors.popitem()[1]
    if errors and not readings:
        causes = " ".join(f"As {name}: {error}" for name, error in errors.items())
        raise InputError(f"No problem can read this file. {causes}")
    if next(lines(path), None) is None:  # or it raises, for a file that is not text
        raise file_error(path, "The file is empty.")
    choices = " or ".join(f"problem={name!r}" for name in readings or [each.name for each in problems])
    cause = "The layout is ambiguous: it fits several problems." if readings else "Cannot tell its problem."
    raise file_error(path, f"{cause} Pass {choices}.")


def holds_instances(path: Path, problems: list[Problem]) -> bool:
    """A quick guess, which must stay quick for a folder of a million images that is called "train"."""
    try:
        files = islice(_files(path, problems), 100) if path.is_dir() else [path]
        return any(_suited(file, problems) for file in files)
    except OSError:
        return False


def _read_as_told(path: Path, problem: Problem) -> list[Instance]:
    """`problem=` has a default, so a file that cannot be read may only be another problem's."""
    try:
        return _read_as(path, problem)
    except FileError as error:
        others = [other.name for other in all_problems() if other.resembles(path)]
        if problem.resembles(path) or not others:
            raise
        choices = " or ".join(f"problem={name!r}" for name in others)
        raise FileError(f"{error} It was read for {problem.name!r}. Did you mean {choices}?") from error


def _read_as(path: Path, problem: Problem) -> list[Instance]:
    try:
        found = problem.read(path)
    except FileError:
        raise
    except (ValueError, OSError) as error:  # from a user's reader, which need not name the file
        raise file_error(path, str(error).removeprefix(f"{path}: ")) from error
    instances = as_list(found)
    if not instances or not all(isinstance(instance, Instance) for instance in instances):
        raise file_error(path, f"{type(problem).__name__}.read must return a list of lkgym.Instance objects.")
    return instances


def as_list(found: Any) -> list[Any]:
    """What a user gave in place of a list of instances, as a list that can be checked."""
    if isinstance(found, Instance) or not isinstance(found, Iterable):
        return [found]
    if isinstance(found, Sized):
        return list(found)
    drawn, size = [], 0
    for item in found:
        drawn.append(item)
        fields = vars(item).values() if isinstance(item, Instance) else ()
        size += sum(value.nbytes for value in fields if isinstance(value, np.ndarray))
        if len(drawn) > _MOST_DRAWN or size > _MOST_BYTES:
            raise InputError(
                f"A generator of instances had not ended after {len(drawn):,}, so it may be endless. "
                "Give a list, such as list(itertools.islice(generator, 1000))."
            )
    return drawn


def _files(folder: Path, problems: list[Problem]) -> Iterator[Path]:
    """All but hidden files, backups, documents and solutions."""
    suffixes = (*_DOCUMENTS, *_BACKUPS, *(each.suffix for each in problems if each.suffix != Problem.suffix))
    for path in folder.iterdir():
        name = path.name.lower()
        if not name.startswith((".", *_NOTES)) and not name.endswith(suffixes) and path.is_file():
            yield path


def _suited(path: Path, problems: list[Problem]) -> list[Problem]:
    """A lone problem that reads files, but cannot recognise them, is given them all."""
    kind = type(problems[0])
    if len(problems) == 1 and kind.resembles is Problem.resembles and kind.read is not Problem.read:
        return problems
    return [problem for problem in problems if problem.resembles(path)]
