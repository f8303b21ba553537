"""A symmetric travelling salesman instance: coordinates and a TSPLIB metric, or a distance matrix."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from lkgym.core.instance import Instance, as_array, whole_numbers
from lkgym.errors import InputError, require_choice

# TSPLIB's EDGE_WEIGHT_TYPE -> the number of coordinates that a city has
METRICS = {
    "EUC_2D": 2,
    "EUC_3D": 3,
    "MAN_2D": 2,
    "MAN_3D": 3,
    "MAX_2D": 2,
    "MAX_3D": 3,
    "CEIL_2D": 2,
    "ATT": 2,
    "GEO": 2,
    "EXPLICIT": 0,
}
MAX_CITIES = 200_000
MAX_DISTANCE = 2**42  # then a tour of MAX_CITIES costs under 2⁶⁰


def check_size(cities: int) -> None:
    if not 1 <= cities <= MAX_CITIES:
        raise InputError(f"A tour needs from 1 to {MAX_CITIES:,} cities, not {cities:,}.")


@dataclass(frozen=True, eq=False, repr=False)
class TSP(Instance):
    """Give `coordinates` and a `metric`, or `distances`. Distances are rounded as in TSPLIB."""

    problem: ClassVar[str] = "tsp"
    coordinates: Any = None  # float64 [city, axis]
    metric: str = "EUC_2D"
    distances: Any = None  # int64 [city, city], with a zero diagonal
    display: Any = field(default=None, compare=False)  # float64 [city, 2 or 3], only for pictures

    def __post_init__(self) -> None:
        require_choice("metric", self.metric, METRICS)
        if (self.coordinates is None) == (self.distances is None):
            raise InputError("A TSP needs either coordinates or distances, and not both.")
        if self.distances is not None:
            if self.metric not in ("EXPLICIT", "EUC_2D"):
                raise InputError(f"The metric {self.metric} needs coordinates, not distances.")
            object.__setattr__(self, "metric", "EXPLICIT")
            object.__setattr__(self, "distances", _matrix(self.distances))
        elif self.metric == "EXPLICIT":
            raise InputError("The metric EXPLICIT needs distances, not coordinates.")
        else:
            points = _points(f"{self.metric} coordinates", self.coordinates, (METRICS[self.metric],))
            _check_distance(sum(float(axis.max()) - float(axis.min()) for axis in points.T))
            object.__setattr__(self, "coordinates", points)
        if self.display is not None:
            object.__setattr__(self, "display", _points("display coordinates", self.display, (2, 3)))
            if len(self.display) != self.size:
                raise InputError(f"Found {len(self.display):,} display coordinates for {self.size:,} cities.")
        super().__post_init__()

    @property
    def size(self) -> int:
        return len(self.distances if self.coordinates is None else self.coordinates)


def _points(what: str, values: Any, widths: tuple[int, ...]) -> np.ndarray:
    points = as_array(f"the {what}", values)
    if points.dtype.kind not in "iuf":
        raise InputError(f"Expected the {what} as an array of numbers, not of {points.dtype}.")
    if points.ndim != 2 or points.shape[1] not in widths:
        raise InputError(f"The {what} have shape {points.shape}, but need (cities, {widths[0]}).")
    check_size(len(points))
    wrong = ~(np.abs(points.astype(np.float64)) < 2.0**53)
    if wrong.any():
        raise InputError(
            f"Found {points[wrong][0]} in row {wrong.any(axis=1).argmax()} of the {what}: "
            "a coordinate must be a finite number below 2^53, or costs could overflow."
        )
    return points.astype(np.float64) + 0.0  # -0.0 becomes 0.0, so that equal content hashes equally


def _matrix(values: Any) -> np.ndarray:
    matrix = whole_numbers("the distances", values)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The distances have shape {matrix.shape}, but need a square matrix.")
    check_size(len(matrix))
    if matrix.diagonal().any():  # no tour uses it, and files often fill it with a large number
        matrix = matrix.copy()
        np.fill_diagonal(matrix, 0)
    if (uneven := matrix != matrix.T).any():
        i, j = divmod(int(uneven.argmax()), len(matrix))
        raise InputError(
            f"The distances are asymmetric: [{i}, {j}] is {matrix[i, j]} but [{j}, {i}] is {matrix[j, i]}, "
            "counting from 0. Only the symmetric problem is supported."
        )
    if matrix.min() < 0:
        raise InputError(f"Found the negative distance {matrix.min()}. Add a constant to every distance.")
    _check_distance(int(matrix.max()))
    return matrix


def _check_distance(longest: float) -> None:
    if longest > MAX_DISTANCE:
        raise InputError(f"Distances reach {longest:.3g}, so costs could overflow. The limit is 2^42.")
