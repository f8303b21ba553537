"""The kernels' random numbers: splitmix64, which is the same on every machine and costs a nanosecond."""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.structs import Struct

# Quantiles of the exponential distribution. Rounding them hides any difference between maths libraries.
_EXPONENTIAL = np.round(-np.log((np.arange(4096) + 0.5) / 4096) * 2**20) / 2**20


class Rng(Struct):
    state: int


@kernel
def bits(rng: Rng) -> int:
    """The next 63 random bits."""
    z = np.uint64(np.int64(rng.state)) + np.uint64(0x9E3779B97F4A7C15)
    rng.state = int(np.int64(z))
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1)))


@kernel
def below(rng: Rng, limit: int) -> int:
    """A whole number from 0 to `limit - 1`, for a limit under 2³¹."""
    return ((bits(rng) >> 31) * limit) >> 32


@kernel
def uniform(rng: Rng) -> float:
    """A number in [0, 1)."""
    return (bits(rng) >> 10) * 2.0**-53


@kernel
def exponential(rng: Rng) -> float:
    """−ln u. Annealing accepts a move when `delta < temperature * exponential(rng)`."""
    return _EXPONENTIAL[bits(rng) & 4095]


@kernel
def shuffle(rng: Rng, values: np.ndarray) -> None:
    for i in range(len(values) - 1, 0, -1):
        j = below(rng, i + 1)
        values[i], values[j] = values[j], values[i]
