"""Instance files: the size n, then two matrices of n by n."""

from itertools import chain, islice
from pathlib import Path

import numpy as np

from lkgym.files.text import data_lines, file_error, first_words, integer, lines, numbers, reading, top
from lkgym.problems.qap.instance import QAP, check_size

_SUFFIXES = (".dat", ".qap")


def resembles(path: Path) -> bool:
    """A size alone is a QAP's header. A size and an optimum look like a job shop's, so more must fit."""
    found = top(path)
    rows = [text for _, text in islice(data_lines(found), 2)]
    if not rows or any("_section" in text.lower() for _, text in found):
        return False
    header = first_words(rows[0])
    if len(header) == 1 or Path(path).suffix.lower() in _SUFFIXES:
        return True
    # A job shop's rows have one or two numbers for each machine.
    width = len(rows[-1].split())
    return len(header) == 2 and header[0] == str(width) and header[1] not in (str(width), f"{width / 2:g}")


def read(path: Path) -> list[QAP]:
    path = Path(path)
    rows = data_lines(lines(path))
    line, text = next(rows, (0, ""))
    if not text:
        raise file_error(path, "Found no QAP: no line gives the size.")
    header = first_words(text)
    size = integer(header[0], path, line)
    with reading(path, line):
        check_size(size)
    # Some files give the optimum, or bounds, after the size. More numbers than that are the matrices.
    if len(header) > 3 or (size == 1 and len(header) == 3):
        rows = chain([(line, text.split(maxsplit=1)[1])], rows)
    values = numbers(rows, path, 2 * size * size, f"two matrices of {size} by {size}")
    if header[1:] == header[:1] and _is_job_shop(values, size):
        raise file_error(
            path,
            f"The layout is ambiguous: this looks like a job shop of {size} jobs and {size} machines. "
            "If it is a QAP, leave only the size on this line.",
            line,
        )
    a, b = values.reshape(2, size, size)
    with reading(path):
        return [QAP(a, b, name=path.stem)]


def _is_job_shop(values: np.ndarray, size: int) -> bool:
    """A square job shop has as many numbers as a QAP, but each of its jobs lists every machine."""
    places = (values[::2], values[size * size :])  # of the machines, in pairs and in two matrices
    return size > 2 and any(
        (np.sort(machines.reshape(size, size)) - machines.min() == np.arange(size)).all()
        for machines in places
    )
