"""Random numbers for generated instances. They are our own, so that no NumPy release can change a set."""

from statistics import NormalDist

import numpy as np

from lkgym.hashing import stream_seed


class Stream:
    """splitmix64, started from an instance's name and drawn an array at a time."""

    def __init__(self, name: str) -> None:
        self._state = stream_seed(name, 0, "instance")

    def uniform(self, *shape: int) -> np.ndarray:
        """Numbers strictly between 0 and 1."""
        count, step = int(np.prod(shape)), 0x9E3779B97F4A7C15
        z = np.uint64(self._state) + np.arange(1, count + 1, dtype=np.uint64) * np.uint64(step)
        self._state = (self._state + count * step) % 2**64
        z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
        return ((((z ^ (z >> 31)) >> 12) + 0.5) * 2.0**-52).reshape(shape)

    def integers(self, low: int, high: int, *shape: int) -> np.ndarray:
        """Whole numbers from `low` to `high`, both included."""
        return low + (self.uniform(*shape) * (high - low + 1)).astype(np.int64)

    def normal(self, *shape: int) -> np.ndarray:
        """Standard normal numbers, rounded so that maths libraries agree on them."""
        quantile = NormalDist().inv_cdf
        values = np.array([quantile(u) for u in self.uniform(*shape).ravel().tolist()])
        return (np.rint(values * 2**20) / 2**20).reshape(shape)

    def permutations(self, *shape: int) -> np.ndarray:
        """Random orders along the last axis."""
        return np.argsort(self.uniform(*shape), axis=-1, kind="stable")


class TaillardStream:
    """The generator behind Taillard's job shops and assignment problems."""

    _MODULUS = 2**31 - 1

    def __init__(self, seed: int) -> None:
        self._state = seed

    def draw(self, low: int, high: int) -> int:
        self._state = 16807 * self._state % self._MODULUS
        return low + self._state * (high - low + 1) // self._MODULUS
