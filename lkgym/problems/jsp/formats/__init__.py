"""Job-shop files: every usual layout of an instance, and start times as a solution."""

from pathlib import Path

from lkgym.files.text import data_lines, first_words, reading, top
from lkgym.problems.jsp.formats import records, text
from lkgym.problems.jsp.formats.schedule import format_solution, read_solution
from lkgym.problems.jsp.instance import JobShop

__all__ = ["format_solution", "read", "read_solution", "resembles"]


def resembles(path: Path) -> bool:
    lines = top(path)
    if records.is_json(path, lines):
        start = " ".join(line for _, line in lines).lower()
        return start.startswith("[") or ("machine" in start and "data" in start) or "_matrix" in start
    if any("_section" in line.lower() for _, line in lines):
        return False
    return len(first_words(next(data_lines(lines), (0, ""))[1])) in text.HEADER_LENGTHS


def read(path: Path) -> list[JobShop]:
    """Every instance in a file."""
    path = Path(path)
    with reading(path):
        return [records.read(path)] if records.is_json(path, top(path, 1)) else text.read(path)
