"""One learning curve for all the training seeds of a method."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from lkgym.experiment.statistics.resampling import bootstrap_interval

_MOST_POINTS = 200  # of a mean curve


class Series(NamedTuple):
    episodes: np.ndarray
    values: np.ndarray
    band: tuple[np.ndarray, np.ndarray] | None = None  # the interval of the mean over the training seeds


def mean_curves(curves: Iterable[dict[str, Any]]) -> dict[str, dict[str, Series]]:
    """By measure and series, from what each training seed logged."""
    logs: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for curve in curves:
        for measure, series in curve.items():
            for name, points in series.items():
                if points:
                    logs[measure][name].append(np.array(points, float).reshape(-1, 2))
    return {measure: {name: _mean(own[name]) for name in sorted(own)} for measure, own in logs.items()}


def _mean(logs: list[np.ndarray]) -> Series:
    """Seeds may log at different times, so each is interpolated, over the span that all of them cover."""
    if len(logs) == 1:
        return Series(logs[0][:, 0], logs[0][:, 1])
    logs = [log[np.argsort(log[:, 0], kind="stable")] for log in logs]
    start, end = max(log[0, 0] for log in logs), min(log[-1, 0] for log in logs)
    # Without such a span, this leaves one point, which takes each seed's nearest value.
    episodes = np.unique(np.concatenate(logs)[:, 0].clip(start, end))
    if len(episodes) > _MOST_POINTS:
        episodes = np.linspace(start, end, _MOST_POINTS)
    values = np.column_stack([np.interp(episodes, *log.T) for log in logs])
    return Series(episodes, values.mean(axis=1), bootstrap_interval(values))
