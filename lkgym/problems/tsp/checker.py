"""A tour's length, in plain NumPy. It shares no code with the solvers."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lkgym.core.cost import Cost
from lkgym.core.instance import permutation
from lkgym.problems.tsp.instance import ARC_RADIUS, EARTH_RADIUS, TSP


def tour_length(instance: TSP, solution: ArrayLike) -> Cost:
    tour = permutation(solution, instance.size)
    lengths = edge_lengths(instance, tour, np.roll(tour, -1)) * (len(tour) > 1)
    # An exact sum gives a tour one length, wherever it starts and whichever way it runs.
    return math.fsum(lengths.data) if lengths.dtype.kind == "f" else int(lengths.sum())


def edge_lengths(instance: TSP, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """The distance from each city of `tails` to the one at the same place in `heads`."""
    if instance.metric == "EXPLICIT":
        return instance.distances[tails, heads]
    a, b = (instance.coordinates.take(cities, axis=0).T for cities in (tails, heads))
    if instance.metric == "GREAT_CIRCLE":
        return _great_circle(np.radians(a), np.radians(b))
    gaps = np.abs(a - b)
    if instance.metric == "EUCLIDEAN":
        power = math.frexp(gaps.max())[1]  # so that no square overflows or vanishes
        return np.ldexp(_norm(np.ldexp(gaps, -power)), power)
    match instance.metric[:3]:
        case "EUC":
            lengths = _norm(gaps) + 0.5
        case "MAN":
            lengths = sum(gaps) + 0.5
        case "MAX":
            lengths = gaps.max(axis=0) + 0.5
        case "ATT":
            lengths = np.ceil(np.sqrt(sum(gaps * gaps) / 10))
        case "GEO":
            lengths = _geographical(_radians(a), _radians(b))
        case "ARC":
            lengths = 2 * ARC_RADIUS * np.arctan2(_norm(gaps), _norm(a + b)) + 0.5
        case _:
            lengths = np.ceil(_norm(gaps))
    return lengths.astype(np.int64)


def _norm(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(sum(vectors * vectors))


def _great_circle(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The haversine formula. The second term is 1 − the first, in a form that stays exact at antipodes."""
    (north, east), rings = np.abs(a - b) / 2, np.cos(a[0]) * np.cos(b[0])
    near = np.sin(north) ** 2 + rings * np.sin(east) ** 2
    far = np.sin((a[0] + b[0]) / 2) ** 2 + rings * np.cos(east) ** 2
    return 2 * EARTH_RADIUS * np.arctan2(np.sqrt(near), np.sqrt(far))


def _radians(angles: np.ndarray) -> np.ndarray:
    """From degrees.minutes, with TSPLIB's value of pi."""
    degrees = np.trunc(angles)
    return 3.141592 * (degrees + 5.0 * (angles - degrees) / 3.0) / 180.0


def _geographical(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    q1, q2, q3 = np.cos(a[1] - b[1]), np.cos(a[0] - b[0]), np.cos(a[0] + b[0])
    return 6378.388 * np.arccos(np.clip(0.5 * ((1.0 + q1) * q2 - (1.0 - q1) * q3), -1.0, 1.0)) + 1.0
