"""The group reward. A group is a few episodes on one instance and seed.

Instances differ far more than policies do. With its group's mean as the baseline, an episode's advantage
is free of that, and needs no reference cost.
"""

import numpy as np


def spreads(returns: np.ndarray, pooling: float = 0.0) -> np.ndarray:
    """s = (1 − pooling) σ + pooling √(mean σ² of all groups), from returns [group, episode] to [group, 1].

    With a group's own σ a quiet instance teaches too. With the pooled one a large loss counts for more.
    """
    own = returns.std(axis=-1, keepdims=True)
    return (1 - pooling) * own + pooling * np.sqrt(np.mean(own**2))


def advantages(returns: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """A = (R − the group's mean R) / s, for returns [..., episode]. A group that ties gets 0."""
    tied = np.ptp(returns, axis=-1, keepdims=True) == 0  # where only the mean's rounding error is left
    return (returns - returns.mean(axis=-1, keepdims=True)) / np.where(tied, np.inf, spread)
