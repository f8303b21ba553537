"""The one form that every instance takes for the solvers, whatever its symmetry, diagonal and scale.

Each matrix M becomes rows of up to three parts: M + Mᵀ without its diagonal; M − Mᵀ, if both matrices are
asymmetric; and one column for the diagonal, if both diagonals vary. The first two are called planes. With the
rows and plane columns of `b` put in the order of the solution, swapping r and s changes the cost by

    scale / 2 × ((a[r] − a[s]) · (b[s] − b[r]) + 2 a[r, s] b[r, s])

and the part in brackets is called the swap's delta.
"""

from typing import Any, Self

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.structs import Struct
from lkgym.problems.qap.instance import QAP
from lkgym.problems.qap.lanes import aligned, padded


class Tables(Struct):
    a: np.ndarray  # [facility, column], padded with zeros to whole vectors, and with three rows for `scan`
    b: np.ndarray  # [location, column]
    planes: int
    diagonal: bool  # whether the column after the planes holds the diagonal
    scale: int
    flipped: bool  # the instance's matrices have changed places, so solutions are inverted
    facilities: np.ndarray  # [facility], its number in the instance
    partners: np.ndarray  # [facility], it is swapped with the facilities below this number
    ends: np.ndarray  # [facility], its twins and itself are numbered from `partners` to below this
    pairs: int
    ceiling: np.ndarray  # one number above every delta, of the narrowest type that holds it

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def new_tables(instance: QAP) -> Tables:
    """Twins, facilities whose swap never changes the cost, are numbered together and never swapped."""
    a, b = instance.a, instance.b
    twins_a, twins_b = _first_twins(a), _first_twins(b)
    flipped = np.square(np.bincount(twins_b)).sum() > np.square(np.bincount(twins_a)).sum()
    a, b, twins = (b, a, twins_b) if flipped else (a, b, twins_a)
    facilities = np.argsort(twins, kind="stable")
    partners = np.searchsorted(twins[facilities], twins[facilities])

    planes = 1 if np.array_equal(a, a.T) or np.array_equal(b, b.T) else 2
    diagonal = bool(np.ptp(a.diagonal()) and np.ptp(b.diagonal()))
    a_shape, b_shape = np.zeros((2, 4), np.int64)
    sides = (a, facilities, 2 * diagonal, a_shape), (b, np.arange(instance.n), int(diagonal), b_shape)
    for matrix, _, weight, shape in sides:
        _measure(matrix, planes, weight, shape)
    (a_unit, a_range, a_sum), (b_unit, b_range, b_sum) = _reduced(a_shape), _reduced(b_shape)

    # A delta is a sum of products of differences, so it cannot exceed this.
    reach = max(2 * min(a_sum * b_range, b_sum * a_range), a_range, b_range)
    delta_type = _narrowest(reach)
    entry_type = np.int64 if delta_type == np.int64 else _narrowest(max(a_range, b_range))
    rows = [
        aligned((instance.n + 3, padded(planes * instance.n + diagonal, entry_type)), entry_type)
        for _ in sides
    ]
    for (matrix, order, weight, _), unit, target in zip(sides, (a_unit, b_unit), rows, strict=True):
        _fill(matrix, order, planes, weight, unit.bit_length() - 1, target)
    return Tables(
        a=rows[0],
        b=rows[1],
        planes=planes,
        diagonal=diagonal,
        scale=a_unit * b_unit,
        flipped=flipped,
        facilities=facilities,
        partners=partners,
        ends=np.searchsorted(partners, partners, side="right"),
        pairs=partners.sum(),
        ceiling=np.array([np.iinfo(delta_type).max], delta_type),
    )


def _narrowest(reach: int) -> Any:
    return np.int16 if reach < 2**15 - 1 else np.int32 if reach < 2**31 - 1 else np.int64


def _reduced(shape: np.ndarray) -> tuple[int, int, int]:
    """The power of two that divides all entries and, in that unit, their range and the heaviest row."""
    ones, low, high, heaviest = shape.tolist()
    unit = ones & -ones or 1
    return unit, (high - low) // unit, heaviest // unit


@kernel
def _measure(matrix: np.ndarray, planes: int, weight: int, shape: np.ndarray) -> None:
    ones = low = high = heaviest = 0
    for i in range(len(matrix)):
        entry = weight * matrix[i, i]
        ones, low, high, row = ones | entry, min(low, entry), max(high, entry), abs(entry)
        for plane in range(planes):
            for j in range(len(matrix)):
                entry = _entry(matrix, plane, i, j)
                ones, low, high, row = ones | entry, min(low, entry), max(high, entry), row + abs(entry)
        heaviest = max(heaviest, row)
    shape[0], shape[1], shape[2], shape[3] = ones, low, high, heaviest


@kernel
def _fill(
    matrix: np.ndarray, order: np.ndarray, planes: int, weight: int, shift: int, rows: np.ndarray
) -> None:
    n = len(matrix)
    for i in range(n):
        for plane in range(planes):
            for j in range(n):
                rows[i, plane * n + j] = _entry(matrix, plane, order[i], order[j]) >> shift
        if weight:
            rows[i, planes * n] = weight * matrix[order[i], order[i]] >> shift


@kernel
def _entry(matrix: np.ndarray, plane: int, i: int, j: int) -> int:
    return 0 if i == j else matrix[i, j] + (1 - 2 * plane) * matrix[j, i]


def _first_twins(matrix: np.ndarray) -> np.ndarray:
    """For each row, the first row that it can change places with, leaving the matrix as it is."""
    weights = np.arange(1, len(matrix) + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    weights ^= weights >> 29
    unsigned = matrix.view(np.uint64)
    first = np.arange(len(matrix))
    _find_twins(unsigned, weights, unsigned @ weights - unsigned.diagonal() * weights, first)
    return first


@kernel
def _find_twins(matrix: np.ndarray, weights: np.ndarray, hashes: np.ndarray, first: np.ndarray) -> None:
    for i in range(len(matrix)):
        for j in range(i):
            alike = hashes[i] - matrix[i, j] * weights[j] == hashes[j] - matrix[i, j] * weights[i]
            if alike and first[j] == j and matrix[i, i] == matrix[j, j] and matrix[i, j] == matrix[j, i]:
                for k in range(len(matrix)):
                    if k != i and k != j and (matrix[i, k] != matrix[j, k] or matrix[k, i] != matrix[k, j]):
                        break
                else:
                    first[i] = j
                    break
