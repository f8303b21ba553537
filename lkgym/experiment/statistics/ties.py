"""Errors that differ only by rounding are equal, or the unit of cost would decide ties."""

import numpy as np

ROUNDING = 32 * np.finfo(float).eps  # of a relative error, as a share of 1 + its size


def dense_ranks(values: np.ndarray, sizes: np.ndarray | None = None) -> np.ndarray:
    """Along the last axis, 0 for the lowest values, 1 for the next, and so on.

    `sizes` are those of the numbers that each value was computed from.
    """
    sizes = 1 + np.abs(values) if sizes is None else sizes
    order, ranks = np.argsort(values), np.empty(values.shape, int)
    ordered, slack = np.take_along_axis(values, order, -1), ROUNDING * np.take_along_axis(sizes, order, -1)
    rises = np.diff(ordered, prepend=ordered[..., :1]) > slack
    np.put_along_axis(ranks, order, rises.cumsum(axis=-1), -1)
    return ranks
