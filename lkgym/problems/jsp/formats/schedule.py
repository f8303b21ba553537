"""Solution files: a line of start times for each job."""

from pathlib import Path

import numpy as np

from lkgym.catalog.problems import get_problem
from lkgym.files.text import data_lines, lines, numbers, one_line, reading
from lkgym.problems.jsp.instance import JobShop


def format_solution(instance: JobShop, solution: np.ndarray) -> str:
    """The file's text, for a solution that passes the checker.

    Args:
        instance: What was solved.
        solution: Start times, as [job, operation].
    """
    makespan = get_problem("jsp").evaluate(instance, solution)
    lengths = (instance.machines >= 0).sum(axis=1).tolist()
    starts = np.asarray(solution, np.int64).tolist()
    rows = [" ".join(map(str, row[:length])) for row, length in zip(starts, lengths, strict=True)]
    title = f"# {one_line(instance.label)}: makespan {makespan}. A line of start times for each job."
    return "\n".join([title, *rows, ""])


def read_solution(path: Path, instance: JobShop) -> np.ndarray:
    """The checked start times, with -1 past a short job's end.

    Args:
        path: The solution's file.
        instance: What it solves.
    """
    real = instance.machines >= 0
    starts = np.full(real.shape, -1, np.int64)
    starts[real] = numbers(data_lines(lines(path)), path, int(real.sum()), "the start times")
    with reading(path):
        get_problem("jsp").evaluate(instance, starts)
    return starts
