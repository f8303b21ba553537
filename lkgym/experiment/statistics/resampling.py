"""Bootstrap intervals and the randomised paired t test. Both resample instances, from a fixed seed."""

from collections.abc import Iterator

import numpy as np

from lkgym.experiment.statistics.ties import ROUNDING

LEVEL = 0.05
STRICT_LEVEL = 0.005  # Carchrae and Beck's
CONFIDENCE = 0.95

_SEED = 2005
_BOOTSTRAPS = 4_000
_LEAST_FLIPS = 20_000
_MOST_WORK = 600_000_000  # flips times pairs
_BATCH = 50_000  # numbers held at a time, so that they stay in the CPU's cache


def bootstrap_interval(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The percentile interval of each row's mean, from [agent, instance]. One instance gives only itself."""
    rng, instances, batch = np.random.default_rng(_SEED), values.shape[1], max(_BATCH // values.size, 1)
    # SciPy's bootstrap does the same, but scipy.stats takes longer to import than a small report to write.
    means = [
        values[:, rng.integers(instances, size=(min(batch, left), instances))].mean(axis=2)
        for left in range(_BOOTSTRAPS, 0, -batch)
    ]
    low, high = np.quantile(np.hstack(means), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=1)
    return low, high


def flips_for(pairs: int) -> int:
    """Enough sign flips for a p-value to reach half the strict level after Holm's correction."""
    return max(_LEAST_FLIPS, min(round(2 * pairs / STRICT_LEVEL), _MOST_WORK // max(pairs, 1)))


def least_p(instances: int, pairs: int) -> float:
    """The smallest corrected p-value that so many instances can give."""
    return min(pairs * max(2 * 0.5**instances, 1 / (flips_for(pairs) + 1)), 1.0)


def paired_t_test(values: np.ndarray, first: np.ndarray, second: np.ndarray, flips: int) -> np.ndarray:
    """Two-sided p-values for pairs of rows of [agent, instance]. They are exact where `flips` allows.

    Flipping signs leaves the differences' sum of squares alone, so |t| orders the flips as |sum| does. And
    sums are linear, so one matrix product serves every pair, where SciPy would resample for each.
    """
    instances, totals, sizes = values.shape[1], values.sum(axis=1), (1 + np.abs(values)).sum(axis=1)
    # A flip that ties with the data must count, whatever the rounding.
    observed = np.abs(totals[first] - totals[second]) - ROUNDING * (sizes[first] + sizes[second])
    exact = 2 ** (instances - 1) <= flips
    if exact:
        flips = 2 ** (instances - 1)  # the other half are their mirror images
    extreme = np.zeros(len(first))
    for signs in _signs(instances, flips, exact, max(_BATCH // max(instances, len(first)), 64)):
        sums = np.einsum("ai,if->af", values, signs)  # BLAS's threads would spin on a busy machine
        differences = sums[first]
        differences -= sums[second]
        extreme += (np.abs(differences, out=differences) >= observed[:, None]).sum(axis=1, dtype=np.int32)
    return extreme / flips if exact else (extreme + 1) / (flips + 1)


def holm(p_values: np.ndarray) -> np.ndarray:
    """As in statsmodels, whose version runs a full garbage collection at each call."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1.0)


def _signs(instances: int, flips: int, exact: bool, batch: int) -> Iterator[np.ndarray]:
    """Batches of ±1, as [instance, flip]."""
    rng = np.random.default_rng(_SEED)
    for start in range(0, flips, batch):
        numbers = np.arange(start, min(start + batch, flips))
        if exact:
            yield 1.0 - 2.0 * (numbers >> np.arange(instances)[:, None] & 1)
        else:
            yield 1.0 - 2.0 * rng.integers(2, size=(instances, len(numbers)), dtype=bool)
