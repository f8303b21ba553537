"""The three ways from promising ranges to a portfolio (section 4.1)."""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from lkgym.core.parameters import Space
from lkgym.design.lab import rank
from lkgym.design.sampling import Sample, Surface
from lkgym.design.space import Configuration, grid, grid_size, latin_hypercube
from lkgym.errors import InputError

MAX_MEMBERS = 1024
BANDS = 10  # of the contour plot, each a tenth of the ranges' volume
MAX_CLUSTERS = 8
_USUAL_GRID = 32
_CANDIDATES = 2000


def constant_step(ranges: Space, steps: int | None = None) -> list[Configuration]:
    """The grid with `steps` values a parameter: by default the most, up to 5, within 32 members."""
    steps = steps or next((count for count in (5, 4, 3) if grid_size(ranges, count) <= _USUAL_GRID), 2)
    if (size := grid_size(ranges, steps)) > MAX_MEMBERS:
        raise InputError(f"steps={steps} makes a grid of {size:,} members, and the limit is {MAX_MEMBERS:,}.")
    return grid(ranges, steps)


@dataclass(frozen=True)
class Contour:
    members: list[Configuration]
    bands: list[str]  # "A" or "B", for each member
    surface: Surface
    lines: np.ndarray  # the predicted responses at the edges of the bands


def contour_sampling(ranges: Space, sample: Sample, size: int, rng: np.random.Generator) -> Contour:
    """Random points: just over half from the surface's best band, A, and the rest from the next, B."""
    surface = Surface(ranges, sample)
    candidates = latin_hypercube(ranges, _CANDIDATES, rng)
    heights = surface.predict(candidates)
    order = np.argsort(heights.round(9), kind="stable")
    first = size // 2 + 1
    width = max(len(candidates) // BANDS, first)
    members, bands = [], []
    for name, band, count in ("A", order[:width], first), ("B", order[width : 2 * width], size - first):
        chosen = rng.permutation(np.sort(band))[:count]
        members += [candidates[index] for index in chosen]
        bands += [name] * len(chosen)
    edges = np.arange(BANDS) * width - 0.5  # between the last candidate of a band and the first of the next
    lines = np.interp([*edges, len(order)], np.arange(len(order)), heights[order])
    return Contour(members, bands, surface, lines)


@dataclass(frozen=True)
class Clusters:
    members: list[Configuration]  # one a cluster, the best first
    chosen: list[int]  # their places in the sample
    labels: np.ndarray  # each sampled configuration's cluster, as a place in `members`
    features: np.ndarray  # [configuration, block], from 0 for the block's best to 1 for its worst
    mean_ranks: np.ndarray
    silhouettes: dict[int, float]  # by the number of clusters


def clustering(sample: Sample, rng: np.random.Generator) -> Clusters:
    """k-means on performance, with k by the silhouette, and the best mean rank from each cluster."""
    excess = sample.responses - sample.responses.min(axis=0)
    features = excess / np.where(excess.any(axis=0), excess.max(axis=0), 1)
    kinds = len(np.unique(features.round(6), axis=0))
    seed = int(rng.integers(2**31))
    counts = range(2, min(kinds, len(features) - 1, MAX_CLUSTERS) + 1)  # a silhouette needs k < n
    partitions = {k: KMeans(k, n_init=10, random_state=seed).fit_predict(features) for k in counts}
    silhouettes = {k: round(float(silhouette_score(features, found)), 6) for k, found in partitions.items()}
    labels = partitions[max(counts, key=silhouettes.__getitem__)] if counts else np.zeros(len(features), int)
    mean_ranks = rank(sample.responses).mean(axis=1)
    leaders: dict[int, int] = {}
    for index in np.argsort(mean_ranks, kind="stable").tolist():
        leaders.setdefault(labels[index], index)
    chosen = list(leaders.values())
    members = [sample.configurations[index] for index in chosen]
    labels = np.array([list(leaders).index(label) for label in labels])
    return Clusters(members, chosen, labels, features, mean_ranks, silhouettes)
