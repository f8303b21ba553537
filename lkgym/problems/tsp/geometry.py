"""Distances inside kernels, which number the cities their own way so that near ones are near in memory."""

import math
from typing import Any, Self

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.structs import Struct
from lkgym.problems.tsp.instance import ARC, ARC_RADIUS, TSP, on_sphere

PLANE, CEILING, MATRIX, SPACE, MANHATTAN, MAXIMUM, ATT, GLOBE, SPHERE = range(9)
_KINDS = {
    "EUC_2D": PLANE,
    "CEIL_2D": CEILING,
    "EXPLICIT": MATRIX,
    "EUC_3D": SPACE,
    "MAN_2D": MANHATTAN,
    "MAN_3D": MANHATTAN,
    "MAX_2D": MAXIMUM,
    "MAX_3D": MAXIMUM,
    "ATT": ATT,
    "GEO": GLOBE,
    ARC: SPHERE,
}


class Shared(Struct):
    """Nothing changes it once it is built, so snapshots share it."""

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class Geometry(Shared):
    kind: int
    points: np.ndarray  # [city, 3]; latitude and longitude in radians on the globe
    matrix: np.ndarray  # [label, label], or empty
    labels: np.ndarray  # [city], its number in the instance
    cities: np.ndarray  # [label], the inverse


def new_geometry(instance: TSP, labels: np.ndarray) -> Geometry:
    instance = _whole(instance)
    cities = np.empty(instance.size, np.uint32)
    cities[labels] = np.arange(instance.size)
    return Geometry(
        kind=_KINDS[instance.metric],
        points=_padded(instance).take(labels, axis=0),
        matrix=np.zeros((0, 0), np.int64) if instance.distances is None else instance.distances,
        labels=labels.astype(np.int64),
        cities=cities,
    )


def embedding(instance: TSP) -> np.ndarray:
    """[label, 3]: points in space, such that cities near each other in a straight line are near."""
    points = _padded(_whole(instance))
    # Rounding hides any difference between maths libraries.
    return np.rint(on_sphere(points) * 2**20) if instance.metric == "GEO" else points


def _whole(instance: TSP) -> Any:
    return instance.whole_form.instance if instance.whole_form else instance


def _padded(instance: TSP) -> np.ndarray:
    points = np.zeros((instance.size, 3))
    if instance.coordinates is not None:
        points[:, : instance.coordinates.shape[1]] = instance.coordinates
    if instance.metric == "GEO":
        minutes, degrees = np.modf(points)
        return 3.141592 * (degrees + 5.0 * minutes / 3.0) / 180.0
    return points


@kernel
def distance(geometry: Geometry, a: int, b: int) -> int:
    if geometry.kind != PLANE:
        return _other_distance(geometry, a, b)  # apart, so that the usual case is small enough to inline
    x = geometry.points[np.uint32(a), 0] - geometry.points[np.uint32(b), 0]
    y = geometry.points[np.uint32(a), 1] - geometry.points[np.uint32(b), 1]
    return int(math.sqrt(x * x + y * y) + 0.5)


@kernel
def _other_distance(geometry: Geometry, a: int, b: int) -> int:
    kind, points = geometry.kind, geometry.points
    if kind == MATRIX:
        return geometry.matrix[geometry.labels[a], geometry.labels[b]]
    x, y = abs(points[a, 0] - points[b, 0]), abs(points[a, 1] - points[b, 1])
    if kind == CEILING:
        return math.ceil(math.sqrt(x * x + y * y))
    if kind == ATT:
        return math.ceil(math.sqrt((x * x + y * y) / 10.0))
    if kind == GLOBE:
        q1, q2, q3 = math.cos(y), math.cos(x), math.cos(points[a, 0] + points[b, 0])
        cosine = max(-1.0, min(1.0, 0.5 * ((1.0 + q1) * q2 - (1.0 - q1) * q3)))
        return int(6378.388 * math.acos(cosine) + 1.0) if a != b else 0
    z = abs(points[a, 2] - points[b, 2])
    if kind == SPHERE:  # the half angle from the chord and its complement is exact at any distance
        u, v, w = points[a, 0] + points[b, 0], points[a, 1] + points[b, 1], points[a, 2] + points[b, 2]
        half = math.atan2(math.sqrt(x * x + y * y + z * z), math.sqrt(u * u + v * v + w * w))
        return int(2 * ARC_RADIUS * half + 0.5)
    if kind == SPACE:
        return int(math.sqrt(x * x + y * y + z * z) + 0.5)
    return int((x + y + z if kind == MANHATTAN else max(x, y, z)) + 0.5)


@kernel
def length_of(geometry: Geometry, order: np.ndarray) -> int:
    total = 0
    for i in range(len(order)):
        total += distance(geometry, order[i - 1], order[i])
    return total
