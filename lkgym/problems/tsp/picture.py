"""A tour, on the cities' own coordinates or on a map made from their distances."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from lkgym.core.cost import cost_text
from lkgym.problems.maps import embed
from lkgym.problems.tsp.checker import tour_length
from lkgym.problems.tsp.instance import TSP

_MAP = "longitude and latitude"
_PIECE = 500  # edges in one path: Agg is slow on a long, tangled one, and may refuse it


def draw(axes: Axes, instance: TSP, solution: np.ndarray) -> None:
    size, tour = instance.size, np.asarray(solution)
    points, caption = _positions(instance)
    path = points[np.append(tour, tour[0])]
    if caption == _MAP:
        path = _round_the_globe(path)
    pieces = [path[start : start + _PIECE + 1] for start in range(0, len(path) - 1, _PIECE)]
    width = float(np.clip(40 / np.sqrt(size), 0.15, 1.3))
    axes.add_collection(
        LineCollection(pieces, colors="tab:blue", linewidths=width, rasterized=size > 5000), autolim=False
    )
    if size <= 5000:
        axes.plot(*points.T, ".", color="0.15", markersize=min(6, 70 / np.sqrt(size)), markeredgewidth=0)
    axes.update_datalim(points)
    axes.autoscale_view()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xticks=[], yticks=[], xlabel=caption)
    axes.set_title(f"length {cost_text(tour_length(instance, tour))}", loc="left")


def _positions(instance: TSP) -> tuple[np.ndarray, str]:
    points = instance.coordinates if instance.display is None else instance.display
    if points is None:
        return embed(instance.distances), "cities placed by their distances"
    if points.shape[1] == 3:
        centred = points - points.mean(axis=0)
        widest = np.linalg.eigh(centred.T @ centred)[1][:, :0:-1]
        return centred @ widest, "3D cities, seen from their widest side"
    if instance.metric in ("GEO", "GREAT_CIRCLE") and instance.display is None:
        fraction, degrees = np.modf(points[:, ::-1])
        return degrees + fraction * (100 / 60 if instance.metric == "GEO" else 1), _MAP
    return points, ""


def _round_the_globe(path: np.ndarray) -> np.ndarray:
    """An edge across the date line leaves by one side of the map and comes back by the other."""
    crossings = np.flatnonzero(np.abs(np.diff(path[:, 0])) > 180)
    tails, heads = path[crossings], path[crossings + 1]
    turn = np.sign(heads - tails) * [360, 0]
    detours = np.stack([heads - turn, np.full_like(turn, np.nan), tails + turn], axis=1)
    return np.insert(path, np.repeat(crossings + 1, 3), detours.reshape(-1, 2), axis=0)
