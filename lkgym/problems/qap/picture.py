"""An assignment, drawn to show what a good one does: it keeps heavy flows short."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from lkgym.problems.maps import embed
from lkgym.problems.qap.instance import QAP

_FAITHFUL = 0.85  # the correlation between a map's distances and the true ones
_MOST_FLOWS = 300
_BANDS = 10


def draw(axes: Axes, instance: QAP, solution: np.ndarray) -> None:
    """A floor plan if either matrix holds distances on a plane; otherwise how far each size of flow goes."""
    p = np.asarray(solution)
    matrices = [instance.a, instance.b[np.ix_(p, p)]]  # both by facility
    # Files differ in which matrix comes first. Mapping B itself, not its permutation, keeps a video steady.
    maps = [embed(instance.a), embed(instance.b)]
    fits = [_fit(maps[0], instance.a), _fit(maps[1], instance.b)]
    if max(fits) < _FAITHFUL:
        _profile(axes, *matrices)
    elif fits[1] >= fits[0]:
        _floor_plan(axes, maps[1][p], matrices[0], labels=np.arange(len(p)))
    else:
        _floor_plan(axes, maps[0], matrices[1], labels=p)
    axes.set_title(f"cost {int(np.vdot(*matrices)):,}", loc="left")


def _fit(points: np.ndarray, distances: np.ndarray) -> float:
    sample = np.arange(0, len(points), 1 + len(points) // 100)
    i, j = (sample[side] for side in np.triu_indices(len(sample), 1))
    drawn, true = np.linalg.norm(points[i] - points[j], axis=1), distances[i, j]
    if len(true) < 2 or drawn.std() == 0 or true.std() == 0:
        return 0.0
    return float(np.corrcoef(drawn, true)[0, 1])


def _floor_plan(axes: Axes, points: np.ndarray, flows: np.ndarray, labels: np.ndarray) -> None:
    size = len(points)
    both_ways = np.triu(np.abs(flows) + np.abs(flows.T), 1).ravel()
    used = np.random.default_rng(0).permutation(np.flatnonzero(both_ways))  # ties favour no corner
    count = min(len(used), 2 * size, _MOST_FLOWS)
    heaviest = used[np.argsort(both_ways[used], kind="stable")[len(used) - count :]]
    weights = np.sqrt(both_ways[heaviest] / both_ways.max(initial=1))
    ends = points[np.column_stack(np.divmod(heaviest, size))]
    colours = colormaps["Oranges"](0.3 + 0.6 * weights)
    widths = (0.4 + 1.8 * weights) * min(1, 60 / max(count, 1))
    axes.add_collection(LineCollection(list(ends), colors=colours, linewidths=widths))
    if size <= 50:
        axes.scatter(points[:, 0], points[:, 1], s=170, c="white", edgecolors="0.4", linewidths=0.6, zorder=3)
        for (x, y), label in zip(points, labels, strict=True):
            axes.text(x, y, str(label), ha="center", va="center", fontsize=7, zorder=4)
    else:
        axes.scatter(points[:, 0], points[:, 1], s=2000 / size + 2, c="0.3", linewidths=0, zorder=3)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xticks=[], yticks=[], xlabel=f"locations, mapped by distance, and the {count} heaviest flows")


def _profile(axes: Axes, a: np.ndarray, b: np.ndarray) -> None:
    """The mean entry of B that each band of A's entries is paired with."""
    pairs = ~np.eye(len(a), dtype=bool) | (len(a) == 1)
    a, b = a[pairs], b[pairs]
    lows = np.unique(np.quantile(a, np.linspace(0, 1, _BANDS + 1)[:-1], method="lower"))
    if len(lows) == 1 and a.max() > lows[0]:  # so sparse that every band starts at the least entry
        lows = np.append(lows, a[a > lows[0]].min())
    band = np.searchsorted(lows, a, side="right") - 1
    means = np.bincount(band, b) / np.bincount(band)
    axes.bar(range(len(lows)), means - b.mean(), bottom=b.mean(), color="tab:orange", label="this assignment")
    axes.axhline(b.mean(), color="0.2", linewidth=1, label="a random one")
    axes.set_xticks(range(len(lows)), [f"{low:.4g}" for low in lows])
    axes.set(xlabel="entries of A, from this value up to the next", ylabel="mean entry of B paired with them")
    axes.use_sticky_edges = False
    axes.margins(y=0.2)
    axes.legend(loc="upper center", ncols=2, frameon=False)
