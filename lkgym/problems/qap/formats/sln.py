"""Solution files: the size and the cost, then the permutation, from 1."""

from pathlib import Path

import numpy as np

from lkgym.catalog.problems import get_problem
from lkgym.files.text import (
    data_lines,
    file_error,
    file_warning,
    first_words,
    integer,
    lines,
    numbers,
    order,
    reading,
)
from lkgym.problems.qap.instance import QAP


def format_solution(instance: QAP, solution: np.ndarray) -> str:
    """The file's text, for a solution that passes the checker.

    Args:
        instance: What was solved.
        solution: The location of each facility, from 0.
    """
    cost = get_problem("qap").evaluate(instance, solution)
    labels = (np.asarray(solution, np.int64) + 1).tolist()
    return f"{len(labels)} {cost}\n{' '.join(map(str, labels))}\n"


def read_solution(path: Path, instance: QAP) -> np.ndarray:
    """The permutation, from 0. Some published files hold its inverse, which their stated cost reveals.

    Args:
        path: The solution's file.
        instance: What it solves.
    """
    size = len(instance.a)
    rows = list(data_lines(lines(path)))
    if rows and (stated_size := integer(first_words(rows[0][1])[0], path, rows[0][0])) != size:
        raise file_error(path, f"This solution has size {stated_size}, but the instance {size}.", rows[0][0])
    values = numbers(rows, path, size + 2, "the size, the cost and the permutation")
    with reading(path):
        written = order(values[2:], "the locations")
    evaluate = get_problem("qap").evaluate
    for solution in written, np.argsort(written):
        if evaluate(instance, solution) == values[1]:
            return solution
    cost = evaluate(instance, written)
    file_warning(path, f"It states the cost {values[1]}, but its permutation costs {cost}.")
    return written
