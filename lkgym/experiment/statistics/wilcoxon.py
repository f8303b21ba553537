"""Wilcoxon's signed-rank test, and the ranks of Gunawan, Lau and Mısır's Table 3."""

import math

import numpy as np

from lkgym.experiment.statistics.resampling import LEVEL
from lkgym.experiment.statistics.ties import ROUNDING, dense_ranks

_EXACT_UP_TO = 50  # differences that are not zero


def signed_rank_test(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, ...]:
    """For pairs of rows: the two-sided p-value without zeros, and whether the first tends to be lower."""
    p_values, lower = np.ones(len(first)), np.zeros(len(first), bool)
    for place, rows in enumerate(zip(first, second, strict=True)):
        one, other = values[list(rows)]
        signed = _signed_ranks(one - other, 1 + np.abs(one) + np.abs(other))
        p_values[place] = _exact_p(signed) if len(signed) <= _EXACT_UP_TO else _normal_p(signed)
        lower[place] = signed.sum() < 0
    return p_values, lower


def tied_ranks(p_values: np.ndarray, lower: np.ndarray) -> list[int]:
    """Going down a ranking, the next rank begins at an agent that one of the current rank beats.

    Both arguments are [agent, agent], best first, with the row's agent as the first of the pair.
    """
    ranks, rank, leader = [], 1, 0
    beats = (p_values <= LEVEL) & lower
    for agent in range(len(beats)):
        if beats[leader:agent, agent].any():
            rank, leader = rank + 1, agent
        ranks.append(rank)
    return ranks


def _signed_ranks(differences: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Zeros are dropped, and ties share their mean rank."""
    kept = np.abs(differences) > ROUNDING * sizes
    group = dense_ranks(np.abs(differences[kept]), sizes[kept])
    counts = np.bincount(group)
    return np.sign(differences[kept]) * (counts.cumsum() - (counts - 1) / 2)[group]


def _normal_p(signed_ranks: np.ndarray) -> float:
    """Under random signs, the variance of the sum is the sum of the squares, with or without ties."""
    return math.erfc(abs(signed_ranks.sum()) / math.sqrt(2 * np.square(signed_ranks).sum()))


def _exact_p(signed_ranks: np.ndarray) -> float:
    """SciPy's exact distribution assumes no ties, and costs often tie. Doubling makes mid-ranks whole."""
    doubled = np.rint(2 * np.abs(signed_ranks)).astype(int)
    smaller = min(doubled[signed_ranks > 0].sum(), doubled[signed_ranks < 0].sum())
    ways = np.zeros(smaller + 1)  # of picking ranks with each sum
    ways[0] = 1
    for rank in doubled:
        ways[rank:] += ways[:-rank].copy()
    return min(2 * ways.sum() / 2.0 ** len(doubled), 1.0)
