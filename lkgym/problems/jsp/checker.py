"""The plain check of a schedule. It shares no code with the solvers."""

import numpy as np
from numpy.typing import ArrayLike

from lkgym.core.instance import whole_numbers
from lkgym.errors import InputError
from lkgym.problems.jsp.instance import JobShop


def makespan(instance: JobShop, solution: ArrayLike) -> int:
    """The latest end, given start times as [job, position] with -1 past the end of a short job."""
    starts = whole_numbers("the solution", solution)
    if starts.shape != instance.machines.shape:
        raise InputError(
            f"The solution has shape {starts.shape}, but the instance needs {instance.machines.shape}."
        )
    machines, ends = instance.machines, starts + instance.durations
    if np.count_nonzero(wrong := np.minimum(starts, 0) != np.minimum(machines, 0)):
        _refuse(wrong & (machines < 0), "does not exist, so its start must be -1")
        _refuse(wrong, "starts before time 0")
    _refuse(starts > 2**62, "starts so late that its end could overflow")
    # Unsigned, an operation that does not exist starts last of all and takes no time, so it meets none.
    start, end = starts.view(np.uint64), ends.view(np.uint64)
    _refuse(start[:, 1:] < end[:, :-1], "ends after the job's next operation starts")

    order = np.lexsort(((start + end).ravel(), machines.ravel()))  # by machine, then by midpoint
    machine = machines.take(order)
    clash = (machine[1:] == machine[:-1]) & (start.take(order[1:]) < end.take(order[:-1]))
    if np.count_nonzero(clash):
        pair = sorted(order[clash.argmax() :][:2], key=start.item)
        (job, other_job), (position, other_position) = np.unravel_index(pair, starts.shape)
        raise InputError(
            f"Operation {position} of job {job} and operation {other_position} of job {other_job} "
            f"overlap on machine {machines[job, position]} (counting from 0)."
        )
    return ends.item(ends.argmax())


def _refuse(cells: np.ndarray, fault: str) -> None:
    if np.count_nonzero(cells):  # several times as quick as `any` on a small shop
        job, position = np.argwhere(cells)[0]
        raise InputError(f"Operation {position} of job {job} (counting from 0) {fault}.")
