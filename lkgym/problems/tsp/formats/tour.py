"""Solution files: TSPLIB's TOUR, with cities from 1."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from lkgym.catalog.problems import get_problem
from lkgym.files.text import Line, file_error, numbers, one_line, order, reading
from lkgym.problems.tsp.formats.keywords import Document
from lkgym.problems.tsp.instance import TSP


def format_solution(instance: TSP, solution: np.ndarray) -> str:
    """The file's text, for a solution that passes the checker.

    Args:
        instance: What was solved.
        solution: The order of the cities, from 0.
    """
    length = get_problem("tsp").evaluate(instance, solution)
    cities = (np.asarray(solution, np.int64) + 1).tolist()
    header = [
        f"NAME : {one_line(instance.label)}.tour",
        f"COMMENT : Length = {length}",
        "TYPE : TOUR",
        f"DIMENSION : {len(cities)}",
        "TOUR_SECTION",
    ]
    return "\n".join([*header, *map(str, cities), "-1", "EOF", ""])


def read_solution(path: Path, instance: TSP) -> np.ndarray:
    """The order of the cities, from 0.

    Args:
        path: The solution's file.
        instance: What it solves.
    """
    document, size, tour = Document(path), instance.size, None
    for name, line, rows in document.sections():
        if name != "TOUR_SECTION":
            raise file_error(path, f"Expected TOUR_SECTION, but found {name}.", line)
        if "DIMENSION" in document.settings and (stated := document.dimension()) != size:
            raise document.error("DIMENSION", f"This tour has {stated:,} cities, but the instance {size:,}.")
        with reading(path):
            tour = order(numbers(_without_ends(rows), path, size, "the tour"), "the cities")
    if tour is None:
        raise file_error(path, "Found no TOUR_SECTION.")
    return tour


def _without_ends(rows: Iterable[Line]) -> Iterator[Line]:
    """One -1 ends the tour, and another may end the section."""
    for line, text in rows:
        if words := [word for word in text.split() if word != "-1"]:
            yield line, " ".join(words)
