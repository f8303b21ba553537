"""The scaling of a network's inputs.

What tells one kind of instance from another lies in a few hundredths of a field's range, and a few hundred
updates would not grow weights large enough to see it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

REACH = 2.5  # standard deviations; an instance unlike all in training is treated as the most like it


@dataclass(frozen=True)
class Scaling:
    """x ↦ (clip(x, low, high) − (low + high) / 2) × scale, field by field along the last axis."""

    low: np.ndarray
    high: np.ndarray
    scale: np.ndarray

    @classmethod
    def measured(cls, samples: np.ndarray, size: float | np.ndarray = REACH) -> Self:
        """The one that maps mean ± 2.5 (σ + 0.01) of the samples [..., field] to ± size."""
        samples = samples.reshape(-1, samples.shape[-1])
        mean, reach = samples.mean(axis=0), REACH * (samples.std(axis=0) + 0.01)
        low, high = np.array([mean - reach, mean + reach], float)
        return cls(low, high, 2 * size / (high - low))

    @classmethod
    def none(cls, fields: int, limit: float) -> Self:
        """For inputs that are centred already, and within ± limit."""
        return cls(np.full(fields, -limit), np.full(fields, limit), np.ones(fields))

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return (values.clip(self.low, self.high) - (self.low + self.high) / 2) * self.scale
