"""The score of a task: 0 for random choice and 1 for the yardstick."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from lkgym.experiment.statistics.ratios import ratios_to
from lkgym.experiment.statistics.resampling import (
    LEVEL,
    Bootstrap,
    Estimate,
    Samples,
    flips_for,
    paired_t_test,
    percentiles,
)
from lkgym.experiment.statistics.ties import ROUNDING

_LEAST_SCALE = 0.1  # of the mean scale, or a stratum that everyone solves would turn noise into large errors


class Score:
    """`random` and `yardstick` are places among the agents, and `strata` has a key for each instance."""

    def __init__(
        self, errors: Samples, strata: Sequence[Hashable], random: int, yardstick: int, bootstrap: Bootstrap
    ) -> None:
        self.random, self.yardstick, self._bootstrap = random, yardstick, bootstrap
        self._scales = stratum_scales(
            (errors[random].mean(axis=0) + errors[yardstick].mean(axis=0)) / 2, strata
        )
        self._errors = errors if self._scales is None else [each / self._scales for each in errors]
        self._means = bootstrap.means(self._errors)
        self.exists = bool(self._gap(self._means.value) > 0)

    def columns(self) -> dict[str, np.ndarray]:
        return self._scores(self._means, "score") | self.ratios(self.yardstick).columns("error_ratio")

    def ratios(self, base: int) -> Estimate:
        """Each agent's normalised error over that of `base`."""
        return ratios_to(self._means, base)

    def interquartile_columns(self) -> dict[str, np.ndarray]:
        """Both ends are interquartile means too, so that they stay at 0 and 1 however skewed errors are."""
        return self._scores(self._bootstrap.interquartile_means(self._errors), "score_iqm")

    def of_seeds(self, agent: int) -> np.ndarray:
        """The score of each of an agent's training seeds."""
        means = self._means.value
        return (means[self.random] - self._errors[agent].mean(axis=1)) / self._gap(means)

    def notes(self, agents: Sequence[str]) -> list[str]:
        yardstick, random = (
            f"the yardstick, {agents[self.yardstick]},",
            f"random choice, {agents[self.random]}",
        )
        if not self.exists:
            return [f"There is no score: {yardstick} is not better than {random}, in normalised error."]
        notes = []
        ends = np.array([self._errors[end].mean(axis=0) for end in (self.random, self.yardstick)])
        if (p := paired_t_test(ends, np.array([0]), np.array([1]), flips_for(1))[0]) > LEVEL:
            notes.append(
                f"Scores are unreliable: {yardstick} is not significantly better than {random} (p = {p:.2f})."
            )
        if self._scales is None:
            notes.append(
                "The score's errors are not normalised, since its two ends match or beat the references."
            )
        return notes

    def _gap(self, values: np.ndarray) -> np.ndarray:
        """How far the yardstick is ahead of random choice, or NaN where it is not."""
        random, yardstick = values[self.random], values[self.yardstick]
        is_ahead = random - yardstick > ROUNDING * (1 + np.abs(random) + np.abs(yardstick))
        return np.where(is_ahead, random - yardstick, np.nan)

    def _scores(self, errors: Estimate, name: str) -> dict[str, np.ndarray]:
        scores, resampled = ((each[self.random] - each) / self._gap(each) for each in errors)
        resampled[self.random], resampled[self.yardstick] = 0, 1
        # A resample that has no score counts against both ends of the interval.
        low, _ = percentiles(np.where(np.isnan(resampled), -np.inf, resampled))
        _, high = percentiles(np.where(np.isnan(resampled), np.inf, resampled))
        columns = {name: scores, f"{name}_low": low, f"{name}_high": high}
        return {
            key: np.where(np.isnan(scores) | (not self.exists), np.nan, each) for key, each in columns.items()
        }


def stratum_scales(errors: np.ndarray, strata: Sequence[Hashable]) -> np.ndarray | None:
    """For each instance, the mean error of its stratum. There are none unless their mean is positive."""
    stratum, _ = pd.factorize(pd.Series(strata, dtype=object))
    scales = np.bincount(stratum, errors) / np.bincount(stratum)
    return np.maximum(scales, _LEAST_SCALE * scales.mean())[stratum] if scales.mean() > ROUNDING else None
