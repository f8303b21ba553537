"""A quadratic assignment instance."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lkgym.core.instance import Instance, as_array, whole_numbers
from lkgym.errors import InputError

MAX_SIZE = 2000
MAX_COST = 2**56  # leaves room in 64 bits for the sums and differences of costs that the solvers form


def check_size(n: int) -> None:
    if not 1 <= n <= MAX_SIZE:
        raise InputError(f"A QAP must have a size from 1 to the limit of {MAX_SIZE:,}, not {n:,}.")


@dataclass(frozen=True, eq=False, repr=False, init=False)
class QAP(Instance):
    """Find the permutation `p` with the least sum of `a[i, j] * b[p[i], p[j]]`, diagonal included.

    Args:
        a: A square matrix of whole numbers, usually the flows. Its rows are called facilities.
        b: Another of the same size, usually the distances. Its rows are called locations.
        name: What tables and reports call it.
    """

    problem: ClassVar[str] = "qap"
    a: np.ndarray
    b: np.ndarray

    def __init__(self, a: ArrayLike, b: ArrayLike, *, name: str = "") -> None:
        vars(self).update(a=_square("matrix A", a), b=_square("matrix B", b), name=name)
        if self.a.shape != self.b.shape:
            raise InputError(f"Matrix A has size {len(self.a)}, but matrix B has size {len(self.b)}.")
        _check_overflow(self.a, self.b)
        self.__post_init__()

    @property
    def n(self) -> int:
        return len(self.a)


def _square(what: str, values: ArrayLike) -> np.ndarray:
    if isinstance(values, list | tuple):
        check_size(len(values))  # before they are copied
    matrix = as_array(what, values)
    if matrix.ndim:
        check_size(len(matrix))
    matrix = whole_numbers(what, matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"Expected {what} to be square, not of shape {matrix.shape}.")
    return matrix


def _check_overflow(a: np.ndarray, b: np.ndarray) -> None:
    (sum_a, max_a), (sum_b, max_b) = _magnitudes(a), _magnitudes(b)
    reach = max(min(sum_a * max_b, sum_b * max_a), sum_a, sum_b)
    if reach > MAX_COST:
        raise InputError(
            f"Costs could overflow: sums of these entries reach {reach:.3g}, and the limit is {MAX_COST:.3g}."
        )


def _magnitudes(matrix: np.ndarray) -> tuple[float, float]:
    sizes = np.abs(matrix, dtype=np.float64)
    return float(sizes.sum()), float(sizes.max())
