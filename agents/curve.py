"""A learning curve that can be read although each episode is on another instance."""

import numpy as np

from lkgym.core.agent import Training

MEASURE = "100 × return below the instance's best"
_POINTS = 25


def log_gaps(training: Training, instances: np.ndarray, returns: np.ndarray) -> None:
    """From each training episode's instance and return, in the order played."""
    best = np.full(training.instance_count, -np.inf)
    np.maximum.at(best, instances.astype(int), returns)
    gaps = 100 * (best[instances.astype(int)] - returns)
    for part in np.array_split(np.arange(len(gaps)), min(_POINTS, len(gaps))):
        training.log(part[-1] + 1, gaps[part].mean(), MEASURE, "training, exploring")
