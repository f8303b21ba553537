"""Bootstrap intervals and the randomised paired t test. Both resample from a fixed seed."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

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

type Samples = Sequence[np.ndarray]  # for each agent, [training seed, instance]


class Estimate(NamedTuple):
    """A statistic of some agents, on the data and on each resample of it."""

    value: np.ndarray  # [agent]
    resampled: np.ndarray  # [agent, resample]

    def columns(self, name: str) -> dict[str, np.ndarray]:
        low, high = percentiles(self.resampled)
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}


class Bootstrap:
    """Resamples of the instances, the same for every agent, and of each agent's own training seeds.

    One model plays every instance, so a training seed is drawn with all its results. A resample is held as
    the number of times that each is drawn. SciPy's bootstrap has one axis, and is slow to import.
    """

    def __init__(self, samples: Samples) -> None:
        rng = np.random.default_rng(_SEED)
        self._instances = _draw_counts(rng, samples[0].shape[1])
        self._seeds = [_draw_counts(rng, len(sample)) for sample in samples]

    def means(self, samples: Samples) -> Estimate:
        by_seed = np.split(
            self._means(np.vstack(samples)), np.cumsum([len(each) for each in samples[:-1]], dtype=int)
        )
        resampled = [(seeds.T * own).mean(axis=0) for seeds, own in zip(self._seeds, by_seed, strict=True)]
        return Estimate(np.array([sample.mean() for sample in samples]), np.array(resampled))

    def interquartile_means(self, samples: Samples) -> Estimate:
        """The mean of each agent's values without their lowest and highest quarter."""
        values, resampled = [], []
        for sample, seeds in zip(samples, self._seeds, strict=True):
            seed, instance = np.unravel_index(np.argsort(sample, axis=None), sample.shape)
            ordered, cut = sample[seed, instance], sample.size // 4
            values.append(ordered[cut : sample.size - cut].mean())
            for part in _batches(sample.size):
                drawn = self._instances[part][:, instance] * seeds[part][:, seed].astype(np.int32)
                kept = np.diff(drawn.cumsum(axis=1).clip(cut, sample.size - cut), prepend=cut)
                resampled.append(np.einsum("ri,i->r", kept, ordered) / (sample.size - 2 * cut))
        return Estimate(np.array(values), np.concatenate(resampled).reshape(len(samples), -1))

    def improvements(self, samples: Samples, first: np.ndarray, second: np.ndarray) -> Estimate:
        """For pairs of agents, the probability that the first has the lower value. A tie counts half."""
        values, resampled = np.empty(len(first)), np.empty((len(first), _BOOTSTRAPS))
        for place, (one, other) in enumerate(zip(first, second, strict=True)):
            ours, theirs = samples[one][:, None], samples[other]
            tied = np.abs(ours - theirs) <= ROUNDING * (1 + np.abs(ours) + np.abs(theirs))
            wins = np.where(tied, 0.5, ours < theirs)  # [our seed, their seed, instance]
            means = self._means(wins.reshape(-1, wins.shape[2])).reshape(*wins.shape[:2], -1)
            values[place] = wins.mean()
            resampled[place] = (self._seeds[one].T[:, None] * means * self._seeds[other].T).mean(axis=(0, 1))
        return Estimate(values, resampled)

    def _means(self, values: np.ndarray) -> np.ndarray:
        """From [row, instance] to [row, resample]."""
        counts = (self._instances[part].astype(float) for part in _batches(values.shape[1]))
        return np.hstack([np.einsum("ai,ri->ar", values, each) for each in counts]) / values.shape[1]


def percentiles(resampled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ends of each row's percentile interval."""
    method: Literal["linear", "nearest"] = "linear" if np.isfinite(resampled).all() else "nearest"
    low, high = np.quantile(resampled, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], axis=1, method=method)
    return low, high


def resampled_means(values: np.ndarray) -> Estimate:
    """From [agent, instance], for agents with one training seed or none."""
    samples = list(values[:, None])
    return Bootstrap(samples).means(samples)


def bootstrap_interval(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The percentile interval of each row's mean, from [agent, instance]. One instance gives only itself."""
    return percentiles(resampled_means(values).resampled)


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


def _batches(width: int) -> Iterator[slice]:
    step = max(_BATCH // width, 1)
    return (slice(start, start + step) for start in range(0, _BOOTSTRAPS, step))


def _draw_counts(rng: np.random.Generator, size: int) -> np.ndarray:
    """[resample, item]: how often each item comes up in as many draws with replacement."""
    counts = np.empty((_BOOTSTRAPS, size), np.uint8)  # a count's mean is 1, however many items there are
    for part in _batches(size):
        draws = rng.integers(size, size=counts[part].shape)
        draws += size * np.arange(len(draws))[:, None]
        counts[part] = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape)
    return counts


def _signs(instances: int, flips: int, exact: bool, batch: int) -> Iterator[np.ndarray]:
    """Batches of ±1, as [instance, flip]."""
    rng = np.random.default_rng(_SEED)
    for start in range(0, flips, batch):
        numbers = np.arange(start, min(start + batch, flips))
        if exact:
            yield 1.0 - 2.0 * (numbers >> np.arange(instances)[:, None] & 1)
        else:
            yield 1.0 - 2.0 * rng.integers(2, size=(instances, len(numbers)), dtype=bool)
