"""An instance as kernels read it: flat arrays with one entry for each operation."""

import numpy as np

from lkgym.kernels.structs import Struct
from lkgym.problems.jsp.instance import JobShop


class Shop(Struct):
    """Operations are numbered job by job, from 0 to `size - 1`.

    Arrays marked [size + 1] end in a sentinel, `size`, that has no duration and stands for "no operation".
    Times are int64 and all else is uint32.
    """

    size: int
    jobs: int
    machines: int  # those in use, numbered afresh without gaps
    width: int  # the length of the longest job
    horizon: int  # the sum of the durations
    duration: np.ndarray  # [size + 1]
    job_prev: np.ndarray  # [size + 1]
    job_next: np.ndarray  # [size + 1]
    job: np.ndarray  # [size]
    machine: np.ndarray  # [size]
    cell: np.ndarray  # [size], the place in a flattened solution
    job_first: np.ndarray  # [jobs + 1]: job j has the operations job_first[j] to job_first[j + 1] - 1
    machine_first: np.ndarray  # [machines + 1]: where each machine's operations begin in `by_machine`
    by_machine: np.ndarray  # [size]


def new_shop(instance: JobShop) -> Shop:
    jobs, width = instance.machines.shape
    cell = np.flatnonzero(instance.machines >= 0)
    size, job, label = len(cell), cell // width, instance.machines.take(cell)
    machine = (np.cumsum(np.bincount(label) > 0) - 1)[label]
    job_first, machine_first = _offsets(job), _offsets(machine)
    job_prev, job_next = np.arange(-1, size), np.arange(1, size + 2)
    job_prev[job_first] = job_next[job_first[1:] - 1] = job_next[size] = size
    indices = {
        "job_prev": job_prev,
        "job_next": job_next,
        "job": job,
        "machine": machine,
        "cell": cell,
        "job_first": job_first,
        "machine_first": machine_first,
        "by_machine": np.argsort(machine, kind="stable"),
    }
    return Shop(
        size=size,
        jobs=jobs,
        machines=len(machine_first) - 1,
        width=width,
        horizon=instance.durations.sum(),
        duration=np.append(instance.durations.take(cell), 0),
        **{name: values.astype(np.uint32) for name, values in indices.items()},
    )


def _offsets(groups: np.ndarray) -> np.ndarray:
    return np.concatenate(([0], np.cumsum(np.bincount(groups))))


def to_solution(shop: Shop, starts: np.ndarray) -> np.ndarray:
    """A new [job, position] array from one start for each operation. A sentinel's is ignored."""
    solution = np.full((shop.jobs, shop.width), -1, np.int64)
    solution.put(shop.cell, starts[: shop.size])
    return solution


def to_starts(shop: Shop, solution: np.ndarray) -> np.ndarray:
    """A new int64 array with one start for each operation.

    Sorting by start, then end, then number puts each operation after all that must precede it,
    even where durations are zero.
    """
    return solution.take(shop.cell).astype(np.int64, copy=False)
