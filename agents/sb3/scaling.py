"""What the network sees: each field within the range that it has on the training instances, stretched.

What tells one kind of instance from another lies in a few hundredths of a field's range, and a few hundred
updates would not grow weights large enough to see it.
"""

import numpy as np

from lkgym.env.observation import GLOBAL_FIELDS

_REACH = 2.5  # standard deviations
_GLOBAL_SIZE, _MEMBER_SIZE = 4.0, 1.0  # the members' many fields are mostly noise, so they are quieter


def usual_limits(observations: np.ndarray) -> np.ndarray:
    """[low or high, field], from [case, field]."""
    mean, reach = observations.mean(axis=0), _REACH * (observations.std(axis=0) + 0.01)
    return np.array([mean - reach, mean + reach], float)


def input_map(limits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The network sees `observation.clip(*limits) * scale + shift`."""
    low, high = limits
    size = np.where(np.arange(len(low)) < len(GLOBAL_FIELDS), _GLOBAL_SIZE, _MEMBER_SIZE)
    scale = 2 * size / (high - low)
    return scale, -scale * (low + high) / 2
