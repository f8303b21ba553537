"""Instance files: the coordinates of the cities, or their distances in any of TSPLIB's matrix layouts."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from lkgym.errors import require_choice
from lkgym.files.text import Line, file_error, numbers, order, reading
from lkgym.problems.tsp.formats.keywords import Document
from lkgym.problems.tsp.instance import METRICS, TRUE_METRICS, TSP, check_size

MAX_EXPLICIT = 10_000  # cities; their matrix takes 800 MB

# Layout -> whether its rows start at the diagonal, not end there, and whether they include it.
# The matrix is symmetric, so one triangle's columns are the other's rows.
_TRIANGLES = {
    "UPPER_ROW": (True, False),
    "LOWER_COL": (True, False),
    "UPPER_DIAG_ROW": (True, True),
    "LOWER_DIAG_COL": (True, True),
    "LOWER_ROW": (False, False),
    "UPPER_COL": (False, False),
    "LOWER_DIAG_ROW": (False, True),
    "UPPER_DIAG_COL": (False, True),
}


def read(path: Path) -> list[TSP]:
    path = Path(path)
    document, arrays = Document(path), {}
    for name, line, rows in document.sections():
        if name == "TOUR_SECTION":
            raise file_error(path, "This is a tour, not an instance.", line)
        size, metric = _settings(document)
        with reading(path, line):
            solid = name == "NODE_COORD_SECTION" and document.get("NODE_COORD_TYPE", "") == "THREED_COORDS"
            if name == "NODE_COORD_SECTION" and metric != "EXPLICIT":
                arrays["coordinates"] = _points(rows, path, size, METRICS.get(metric, 3 if solid else 2))
            elif name in ("NODE_COORD_SECTION", "DISPLAY_DATA_SECTION"):
                arrays["display"] = _points(rows, path, size, 3 if solid else 2)
            elif name == "EDGE_WEIGHT_SECTION" and metric == "EXPLICIT":
                arrays["distances"] = _matrix(rows, document, size)
            elif name == "FIXED_EDGES_SECTION":
                if any(text != "-1" for _, text in rows):
                    raise file_error(path, "Fixed edges (FIXED_EDGES_SECTION) are not supported.", line)
            else:
                raise file_error(path, f"{name} is not supported in a TSP of type {metric}.", line)
    if not document.settings:
        raise file_error(path, "Found no TSP: there is no TSPLIB header, such as 'DIMENSION : 52'.")
    _, metric = _settings(document)
    if not arrays.keys() - {"display"}:
        section = "EDGE_WEIGHT_SECTION" if metric == "EXPLICIT" else "NODE_COORD_SECTION"
        raise file_error(path, f"{section} is missing. Is the file truncated?")
    with reading(path):
        return [TSP(metric=metric, name=path.stem, **arrays)]


def _settings(document: Document) -> tuple[int, str]:
    """The number of cities and the metric, if the header describes a problem that we solve."""
    kind = document.get("TYPE", "TSP")
    if kind == "ATSP":
        raise document.error("TYPE", "This is an asymmetric TSP. Only the symmetric problem is supported.")
    if kind not in ("TSP", "STSP"):
        raise document.error("TYPE", f"Expected TYPE : TSP, but found {kind[:40]!r}.")
    size = document.dimension()
    with reading(document.path, document.settings["DIMENSION"][0]):
        check_size(size)
    metric = _choice(document, "EDGE_WEIGHT_TYPE", [*METRICS, *TRUE_METRICS])
    if metric == "EXPLICIT" and size > MAX_EXPLICIT:
        cause = f"The limit for a matrix of distances is {MAX_EXPLICIT:,} cities, not {size:,}."
        raise document.error("DIMENSION", cause)
    return size, metric


def _choice(document: Document, key: str, choices: Iterable[str]) -> str:
    value = document.get(key)
    with reading(document.path, document.settings[key][0]):
        return require_choice(key, value[:40], choices)


def _points(rows: Iterable[Line], path: Path, size: int, axes: int) -> np.ndarray:
    """Coordinates in the order of the cities' numbers, whatever the order of the lines."""

    def checked() -> Iterator[Line]:
        for line, text in rows:
            if len(text.split()) != axes + 1:
                cause = f"Expected a city's number and {axes} coordinates, but found {text[:60]!r}."
                raise file_error(path, f"{cause} Is the line truncated, or is a number surplus?", line)
            yield line, text

    values = numbers(checked(), path, size * (axes + 1), f"{size:,} cities", whole=False)
    table = values.reshape(size, axes + 1)
    return table[np.argsort(order(table[:, 0], "the cities")), 1:]


def _matrix(rows: Iterable[Line], document: Document, size: int) -> np.ndarray:
    layout = _choice(document, "EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *_TRIANGLES])
    what = f"{size:,} cities in the layout {layout}"
    if layout == "FULL_MATRIX":
        return numbers(rows, document.path, size * size, what).reshape(size, size)
    upper, diagonal = _TRIANGLES[layout]
    values = numbers(rows, document.path, size * (size - 1) // 2 + size * diagonal, what)
    lower = np.tri(size, k=0 if diagonal else -1, dtype=bool)
    triangle = lower.T if upper else lower
    matrix = np.zeros((size, size), np.int64)
    matrix[triangle] = matrix.T[triangle] = values
    return matrix
