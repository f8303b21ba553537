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
    real = instance.machines >= 0
    _refuse(~real & (starts != -1), "does not exist, so its start must be -1")
    _refuse(real & (starts < 0), "starts before time 0")
    _refuse(starts > 2**62, "starts so late that its end could overflow")
    ends = starts + instance.durations
    _refuse(real[:, 1:] & (starts[:, 1:] < ends[:, :-1]), "ends after the job's next operation starts")

    machine, start, end = instance.machines[real], starts[real], ends[real]
    order = np.lexsort(((start + end).view(np.uint64), machine))  # by machine, then by midpoint
    first, second = order[:-1], order[1:]
    clash = (machine[first] == machine[second]) & (start[second] < end[first])
    if np.count_nonzero(clash):
        pair = sorted(order[clash.argmax() :][:2], key=start.item)
        (job, position), (other_job, other_position) = np.argwhere(real)[pair]
        raise InputError(
            f"Operation {position} of job {job} and operation {other_position} of job {other_job} "
            f"overlap on machine {machine[pair[0]]} (counting from 0)."
        )
    return int(end.max())


def _refuse(cells: np.ndarray, fault: str) -> None:
    if np.count_nonzero(cells):  # several times as quick as `any` on a small shop
        job, position = np.argwhere(cells)[0]
        raise InputError(f"Operation {position} of job {job} (counting from 0) {fault}.")
