"""A symmetric travelling salesman instance: coordinates and a metric, or a distance matrix."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from lkgym.core.instance import Instance, WholeForm, as_array, real_numbers, whole_numbers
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
TRUE_METRICS = ("EUCLIDEAN", "GREAT_CIRCLE")  # these round nothing
ARC = "ARC_3D"  # the whole form of GREAT_CIRCLE: arcs between points on a sphere, in its own units
ARC_RADIUS = 2**36
EARTH_RADIUS = 6371.0088  # the mean, in km
MAX_CITIES = 200_000
MAX_DISTANCE = 2**42  # then a tour of MAX_CITIES costs under 2⁶⁰


def check_size(cities: int) -> None:
    if not 1 <= cities <= MAX_CITIES:
        raise InputError(f"A tour needs from 1 to {MAX_CITIES:,} cities, not {cities:,}.")


@dataclass(frozen=True, eq=False, repr=False, init=False)
class TSP(Instance):
    """Cities to visit in one closed tour. Give `coordinates` or `distances`.

    Args:
        coordinates: A row of two or three numbers for each city.
        metric: "EUCLIDEAN", the default, is the true straight line. "GREAT_CIRCLE" is kilometres, from
            latitude and longitude in decimal degrees. TSPLIB's metrics, such as "EUC_2D", round.
        distances: A symmetric matrix, whose diagonal is ignored.
        display: Coordinates that only pictures use.
        name: What tables and reports call it.
    """

    problem: ClassVar[str] = "tsp"
    coordinates: np.ndarray | Any  # float64 [city, axis], or None
    metric: str
    distances: np.ndarray | Any  # [city, city], int64 unless it has fractions; or None
    display: np.ndarray | None = field(compare=False)

    def __init__(
        self,
        coordinates: ArrayLike | None = None,
        metric: str | None = None,
        distances: ArrayLike | None = None,
        display: ArrayLike | None = None,
        *,
        name: str = "",
    ) -> None:
        if (coordinates is None) == (distances is None):
            raise InputError("A TSP needs either coordinates or distances, and not both.")
        if metric not in (None, ARC):
            metric = require_choice("metric", str(metric).upper(), [*TRUE_METRICS, *METRICS])
        if distances is not None:
            if metric not in (None, "EXPLICIT"):
                raise InputError(f"The metric {metric} needs coordinates, not distances.")
            metric, distances = "EXPLICIT", _matrix(distances)
        else:
            coordinates, metric = _coordinates(coordinates, metric), metric or "EUCLIDEAN"
        display = None if display is None else _points("display coordinates", display, (2, 3))
        vars(self).update(
            coordinates=coordinates, metric=metric, distances=distances, display=display, name=name
        )
        if display is not None and len(display) != self.size:
            raise InputError(f"Found {len(display):,} display coordinates for {self.size:,} cities.")
        self.__post_init__()

    @property
    def size(self) -> int:
        return len(self.distances if self.coordinates is None else self.coordinates)

    @cached_property
    def whole_form(self) -> WholeForm | None:
        # In each edge, rounding its ends moves it by at most √3, and rounding its length by a half.
        if self.metric == "GREAT_CIRCLE":
            whole = TSP(np.rint(on_sphere(np.radians(self.coordinates), centred=True) * ARC_RADIUS), ARC)
            return WholeForm(whole, ARC_RADIUS / EARTH_RADIUS, 3 * self.size)
        if self.metric == "EUCLIDEAN":
            points = self.coordinates - self.coordinates.min(axis=0)
            scale = _scale(points.max())
            return WholeForm(TSP(np.rint(points * scale), f"EUC_{points.shape[1]}D"), scale, 3 * self.size)
        if self.metric == "EXPLICIT" and self.distances.dtype.kind == "f":
            scaled = self.distances * (scale := _scale(self.distances.max()))
            return WholeForm(TSP(distances=np.rint(scaled)), scale, self.size if (scaled % 1).any() else 0)
        return None

    def part(self, cities: np.ndarray) -> TSP:
        """Some of the cities, for a solver. They are not checked: only the whole has to make sense."""
        part = object.__new__(TSP)
        vars(part).update(coordinates=None, metric=self.metric, distances=None, display=None)
        if self.coordinates is None:
            vars(part)["distances"] = self.distances[np.ix_(cities, cities)]
        else:
            vars(part)["coordinates"] = self.coordinates[cities]
        part.__post_init__()
        return part


def on_sphere(radians: np.ndarray, centred: bool = False) -> np.ndarray:
    """Unit vectors from latitude and longitude. If `centred`, the first axis points east among the cities."""
    latitude, longitude = radians[:, 0], radians[:, 1] - (np.median(radians[:, 1]) if centred else 0)
    ring = np.cos(latitude)
    return np.column_stack([ring * np.sin(longitude), np.sin(latitude), ring * np.cos(longitude)])


def _scale(longest: float) -> float:
    """A power of two, which multiplies exactly, that takes this length to about 2⁴⁰."""
    return 2.0 ** min(40 - math.frexp(longest)[1], 1000)


def _points(what: str, values: ArrayLike | None, widths: tuple[int, ...]) -> np.ndarray:
    points = as_array(f"the {what}", values)
    if points.ndim != 2 or points.shape[1] not in widths:
        needed = " or ".join(map(str, widths))
        raise InputError(f"The {what} have shape {points.shape}, but need {needed} columns, a row a city.")
    check_size(len(points))
    return real_numbers(f"the {what}", points)


def _coordinates(values: ArrayLike | None, metric: str | None) -> np.ndarray:
    if metric == "EXPLICIT":
        raise InputError("The metric EXPLICIT needs distances, not coordinates.")
    axes = {**METRICS, "GREAT_CIRCLE": 2, ARC: 3}
    points = _points("coordinates", values, (axes[metric],) if metric in axes else (2, 3))
    if metric is None and points.shape == (3, 3) and (points == points.T).all() and not points.trace():
        raise InputError('These look like distances. Give them as distances=, or add metric="EUCLIDEAN".')
    if metric in ("GEO", "GREAT_CIRCLE"):
        _check_angles(points, metric)
    if metric in METRICS:
        _check_rounding(points, metric)
    return points


def _check_angles(points: np.ndarray, metric: str) -> None:
    if (outside := np.abs(points) > (90, 180)).any():
        row, axis = np.argwhere(outside)[0]
        raise InputError(
            f"Found the {('latitude', 'longitude')[axis]} {points[row, axis]:g} in row {row} (from 0). "
            f"{metric} needs a latitude within ±90, then a longitude within ±180. EUCLIDEAN takes a plane."
        )
    impossible = np.abs(points) % 1 > 0.6 - 1e-9
    if metric == "GEO" and impossible.mean() > 0.01:  # TSPLIB's ali535 has three such slips
        raise InputError(
            f"GEO reads degrees.minutes, but {points[impossible][0]} has 60 minutes or more. "
            "For decimal degrees, use the metric GREAT_CIRCLE."
        )


def _check_rounding(points: np.ndarray, metric: str) -> None:
    """Refuse a TSPLIB metric where costs could overflow, or where a short tour's mean edge is under 1."""
    sides = np.sort(np.ptp(points, axis=0))
    _check_distance(sides.sum())
    *_, width, length = sides * {"ATT": 10**-0.5, "GEO": 185}.get(metric, 1)  # a minute is 1.85 km
    tour = 2 * length + 0.7 * math.sqrt(len(points) * width * length)
    if 0 < tour < len(points) and (points % 1).any():
        raise InputError(
            f"{metric} rounds distances to whole numbers, which wipes out those between these cities. "
            "Use the metric EUCLIDEAN, or GREAT_CIRCLE for decimal degrees, or scale the coordinates up."
        )


def _matrix(values: ArrayLike) -> np.ndarray:
    matrix = as_array("the distances", values)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"The distances have shape {matrix.shape}, but need a square matrix.")
    check_size(len(matrix))
    if matrix.diagonal().any():  # no tour uses it, and files often fill it with a large number
        matrix = matrix.copy()
        np.fill_diagonal(matrix, 0)
    is_whole = matrix.dtype.kind != "f" or (matrix == np.floor(matrix)).all()
    matrix = (whole_numbers if is_whole else real_numbers)("the distances", matrix)
    if (uneven := matrix != matrix.T).any():
        i, j = divmod(int(uneven.argmax()), len(matrix))
        raise InputError(
            f"The distances are asymmetric: [{i}, {j}] is {matrix[i, j]} but [{j}, {i}] is {matrix[j, i]}, "
            "counting from 0. Only the symmetric problem is supported."
        )
    if matrix.min() < 0:
        raise InputError(f"Found the negative distance {matrix.min()}. Add a constant to every distance.")
    longest = matrix.max()
    if is_whole:
        _check_distance(longest)
    elif np.median(matrix.min(axis=1, where=matrix > 0, initial=longest)) * _scale(longest) < 100:
        raise InputError(f"Beside the distance {longest:.3g}, the short ones would be lost. Make it smaller.")
    return matrix


def _check_distance(longest: float) -> None:
    if longest > MAX_DISTANCE:
        raise InputError(f"Distances reach {longest:.3g}, so costs could overflow. The limit is 2^42.")
