"""`episodes.jsonl`, which gains a line for each episode."""

import os
from collections.abc import Iterator
from pathlib import Path

import orjson

from lkgym.core.record import Record
from lkgym.errors import InputError
from lkgym.files.text import file_error, reading
from lkgym.files.versioned import fields_of
from lkgym.files.writing import writing

EPISODES, FORMAT_VERSION = "episodes.jsonl", 1

type Slot = tuple[str, str, int]  # an agent's label, an instance's digest and a seed


def read_episodes(folder: Path) -> Iterator[Record]:
    """The stored episodes, one at a time. A slot may recur: a failure can be followed by a success."""
    return (record for _, record in read_with_offsets(folder))


def read_with_offsets(folder: Path, start: int = 0) -> Iterator[tuple[int, Record]]:
    """A line that a crash tore is passed over, so its episode counts as missing."""
    if not (path := folder / EPISODES).exists():
        return
    with reading(path), path.open("rb") as file:
        offset = file.seek(start)
        for number, line in enumerate(file, 1):
            try:
                yield offset, Record(**fields_of(orjson.loads(line), FORMAT_VERSION))
            except orjson.JSONDecodeError:
                pass
            except (InputError, TypeError) as error:
                raise file_error(path, f"This is not an episode: {error}", number) from None
            offset += len(line)


def append_episode(folder: Path, record: Record) -> None:
    fields = {"version": FORMAT_VERSION, **vars(record)}
    append_line(folder / EPISODES, orjson.dumps(fields, default=lambda array: array.tolist()))


def append_line(path: Path, line: bytes) -> None:
    with writing(path), path.open("a+b") as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                line = b"\n" + line  # close a torn line, which would otherwise spoil this one
        file.write(line + b"\n")
