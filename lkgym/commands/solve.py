"""`lkgym solve`."""

import argparse
import itertools
import os
import re
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from lkgym.env.picture import picture_bytes
from lkgym.env.settings import Settings
from lkgym.errors import InputError, LkgymError, require_choice
from lkgym.files.writing import replace_file, writing
from lkgym.play.display import console, handling
from lkgym.solving.search import Result, Search, one_instance


def solve(arguments: argparse.Namespace) -> None:
    instance, problem = one_instance(arguments.source, arguments.problem, arguments.instance)
    settings = Settings(_portfolio(arguments.portfolio), arguments.budget, clock=arguments.clock)
    search = Search(instance, problem, settings, arguments.agent, arguments.seed, arguments.workers)
    output = arguments.output or Path(re.sub(r"[^\w.-]|^\.", "_", instance.label)[:100] + problem.suffix)
    _check_paths(output, arguments)

    search.compile(show=True)
    with handling(search.interrupt, signal.SIGINT, signal.SIGTERM):  # also while saving
        console().print(f"Solving {instance.label} for {arguments.budget:g} s with {search.player.label}.")
        try:
            result = search.run(show=True)
        except LkgymError as error:
            if error.result:
                _save(search, error.result, output, arguments)
            raise
        _save(search, result, output, arguments)


def _portfolio(text: str) -> str | list[str]:
    """A list is written as in an experiment's `portfolio=[a,b]`, and may do without the brackets."""
    if os.path.exists(os.path.expanduser(text)):
        return text
    parts = [part.strip() for part in text.removeprefix("[").removesuffix("]").split(",")]
    return parts if len(parts) > 1 else parts[0]


def _check_paths(output: Path, arguments: argparse.Namespace) -> None:
    _check_writable(output)
    source = Path(os.path.expanduser(arguments.source))
    if arguments.output and output.exists() and source.exists() and output.samefile(source):
        raise InputError(f"{output} is the instance itself. Choose another --output.")
    if arguments.picture:
        require_choice("picture format", arguments.picture.suffix.lower(), (".png", ".svg", ".pdf"))
        _check_writable(arguments.picture)


def _check_writable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    if not _is_stream(path):
        with writing(path), tempfile.TemporaryFile(dir=path.resolve().parent):
            pass


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _unused(path: Path) -> Path:
    """Create the file, or one numbered after it. Two commands at once cannot get the same."""
    candidate, numbers = path, itertools.count(1)
    while True:
        with writing(candidate), suppress(FileExistsError):
            candidate.touch(exist_ok=False)
            return candidate
        candidate = path.with_stem(f"{path.stem}-{next(numbers)}")


def _save(search: Search, result: Result, output: Path, arguments: argparse.Namespace) -> None:
    state = "optimal" if result.optimal else "stopped early" if result.interrupted else "best found"
    kind = "value" if search.problem.maximise else "cost"
    print(f"{search.instance.label}: {kind} {result.value} ({state}) in {result.elapsed:.2f} s")
    if result.speeds:
        print(f"Members were charged as if they ran at other speeds: {result.speeds}")
    text = search.problem.format_solution(search.instance, result.solution)
    try:
        output = output if arguments.output else _unused(output)
        if _is_stream(output):
            with writing(output):
                output.write_text(text, encoding="utf-8")
        else:
            replace_file(output.resolve(), text)
    except LkgymError:
        sys.stdout.write(text)  # the search is not lost
        raise
    print(f"Solution: {output}")
    if arguments.picture:
        form = arguments.picture.suffix[1:].lower()
        image = picture_bytes(search.problem, search.instance, result.solution, form)
        picture = _unused(arguments.picture)
        replace_file(picture, image)
        print(f"Picture: {picture}")
