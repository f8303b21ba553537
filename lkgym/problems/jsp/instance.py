"""A job-shop instance."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lkgym.core.instance import Instance, whole_numbers
from lkgym.errors import InputError

MAX_OPERATIONS = 200_000
MAX_CELLS = 10 * MAX_OPERATIONS  # jobs × the longest job, the shape of a solution
MAX_TOTAL = 2**60  # of the durations, so that a few path lengths can be added in 64 bits


def check_size(operations: int) -> None:
    if operations > MAX_OPERATIONS:
        raise InputError(f"The shop has {operations:,} operations, but the limit is {MAX_OPERATIONS:,}.")


@dataclass(frozen=True, eq=False, repr=False, init=False)
class JobShop(Instance):
    """Jobs, each a sequence of operations. The tables are keywords, since data sets differ in their order.

    Args:
        machines: [job, position in the job], counted from 0. Lists of rows may differ in length; in an
            array, -1 fills a short job.
        durations: Whole numbers in the same shape, with 0 where the machine is -1.
        name: What tables and reports call it.
    """

    problem: ClassVar[str] = "jsp"
    machines: np.ndarray
    durations: np.ndarray

    def __init__(self, *, machines: ArrayLike, durations: ArrayLike, name: str = "") -> None:
        machines, durations = _rows(machines), _rows(durations)
        if _row_lengths("machines", machines) != _row_lengths("durations", durations):
            raise InputError("The machines and the durations differ in shape.")
        machines, durations = _table("machines", machines, -1), _table("durations", durations, 0)
        _check(machines, durations)
        width = (machines >= 0).sum(axis=1).max()
        vars(self).update(machines=machines[:, :width], durations=durations[:, :width], name=name)
        self.__post_init__()


def _rows(table: Any) -> Any:
    """Iterating over a data frame would give its column labels."""
    return np.asarray(table) if hasattr(table, "__array__") else table


def _row_lengths(what: str, rows: Any) -> list[int]:
    try:
        check_size(len(rows))
        lengths = [len(row) for row in rows]
    except TypeError:
        raise InputError(f"Expected the {what} as a table with one row for each job.") from None
    if not any(lengths):
        raise InputError("The shop has no operations.")
    if len(lengths) * max(lengths) > MAX_CELLS:
        raise InputError(
            f"The shop has {len(lengths):,} jobs of up to {max(lengths):,} operations, but the limit is "
            f"{MAX_OPERATIONS:,} operations in a table of {MAX_CELLS:,} cells."
        )
    return lengths


def _table(what: str, rows: Any, filler: int) -> np.ndarray:
    if not isinstance(rows, np.ndarray) or rows.dtype == object:
        width = max(map(len, rows))
        rows = [[*row, *[filler] * (width - len(row))] for row in rows]
    table = whole_numbers(f"the {what}", rows)
    if table.ndim != 2:
        raise InputError(f"Expected the {what} as [job, position], not with shape {table.shape}.")
    return table


def _check(machines: np.ndarray, durations: np.ndarray) -> None:
    real = machines >= 0
    check_size(int(real.sum()))
    faults = {
        "has a negative duration": durations < 0,
        f"has a machine outside 0 to {MAX_OPERATIONS - 1:,}": (machines < -1) | (machines >= MAX_OPERATIONS),
        "has a duration but no machine": ~real & (durations != 0),
        "follows machine -1, which ends a job": real & ~np.logical_and.accumulate(real, axis=1),
    }
    for fault, cells in faults.items():
        if cells.any():
            job, position = np.argwhere(cells)[0]
            raise InputError(f"Operation {position} of job {job} (counting from 0) {fault}.")
    if not real[:, 0].all():
        raise InputError(f"Job {real[:, 0].argmin()} (counting from 0) has no operations.")
    if durations.sum(dtype=np.float64) > MAX_TOTAL:
        raise InputError("The durations add up to more than 2**60, so a makespan could overflow.")
