"""Splitting a text file into its instances: each is a header, then rows of numbers."""

import re
from collections.abc import Iterator
from pathlib import Path

from lkgym.files.text import Line, file_error, integers, is_header, is_title, lines, reading
from lkgym.problems.jsp.formats.layouts import Block, interpret
from lkgym.problems.jsp.instance import MAX_CELLS, MAX_OPERATIONS, JobShop

HEADER_LENGTHS = (2, 3, 6)  # plain; .fjs, with the mean number of choices; Taillard's, with seeds and bounds

_NEXT_INSTANCE = re.compile(r"instance[\s:]+(\S+)$|n(?:b|umber)\s+of\s+jobs", re.IGNORECASE)
_LABEL = re.compile(r"(?:processing\s+)?(times|durations|machines)\s*:?", re.IGNORECASE)


def read(path: Path) -> list[JobShop]:
    blocks = list(_blocks(path))
    if not blocks:
        raise file_error(path, "Found no job shop: no line gives the numbers of jobs and machines.")
    shops = []
    for index, block in enumerate(blocks, 1):
        name = path.stem if len(blocks) == 1 else block.name or f"{path.stem}-{index:02}"
        jobs = interpret(block)
        with reading(path, block.line if len(blocks) > 1 else None):
            shops.append(JobShop(machines=jobs.machines, durations=jobs.durations, name=name))
    return shops


def _blocks(path: Path) -> Iterator[Block]:
    """A title such as OR-Library's "instance abz5" or Taillard's "Nb of jobs, ..." starts a new instance."""
    block, name, room = None, "", 0
    rows: list[Line] = []
    titles: list[int] = []
    for number, text in lines(path):
        if (match := _NEXT_INSTANCE.match(text)) and (rows or not block):
            if block:
                yield _filled(block, rows)
            block, name, rows = None, match[1] or name, []
            titles.append(number)
        elif block is None:
            if is_header(text):
                block, name = _header(path, number, text, name), ""
                room = (4 if block.flexible else 2) * MAX_OPERATIONS
        elif not is_title(text):
            # Jobs may be short, so the header alone does not give the size. Counting words is quick.
            room -= len(text.split(maxsplit=2 * MAX_CELLS)) - text.count("-1")
            if room < 0:
                block.check_size()
                cause = f"Too many numbers: the limit is {MAX_OPERATIONS:,} operations, on one machine each."
                raise file_error(path, cause, number)
            rows.append((number, text))
        elif match := _LABEL.fullmatch(text):
            block.labels["machines" if match[1].lower() == "machines" else "times"] = len(rows)
    if block:
        yield _filled(block, rows)
    elif len(titles) > 1:
        raise file_error(path, "No instance follows this title. Is the file truncated?", titles[-1])


def _filled(block: Block, rows: list[Line]) -> Block:
    block.rows = [integers(text.split(), block.path, number) for number, text in rows]
    block.row_lines = [number for number, _ in rows]
    return block


def _header(path: Path, number: int, text: str, name: str) -> Block:
    words = text.split(maxsplit=max(HEADER_LENGTHS))
    if len(words) not in HEADER_LENGTHS:
        raise file_error(
            path, f"Expected a job shop's header, 'jobs machines', but found {text[:40]!r}.", number
        )
    jobs, machines = integers(words[:2], path, number)
    if jobs < 1 or machines < 1:
        raise file_error(path, f"A shop needs a job and a machine, but has {jobs} and {machines}.", number)
    flexible = len(words) == 3 or path.suffix.lower() == ".fjs"
    block = Block(path, number, name, jobs, machines, flexible=flexible)
    if jobs > MAX_OPERATIONS:
        block.check_size()
    return block
