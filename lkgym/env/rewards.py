"""Rewards. A user's own is any function `(info before the step, info after it) -> float`."""

from collections.abc import Callable, Mapping
from typing import Any

Info = Mapping[str, Any]
Reward = Callable[[Info, Info], float]


def improvement(before: Info, after: Info) -> float:
    """The fall in best cost, over the size of the initial cost."""
    return (before["best_cost"] - after["best_cost"]) / after["scale"]


def anytime(before: Info, after: Info) -> float:
    """Each fall in best cost, times the share of the budget that was left, over the same size."""
    return (before["mean_cost"] - after["mean_cost"]) / after["scale"]


REWARDS: dict[str, Reward] = {"improvement": improvement, "anytime": anytime}
NORMALISED = "normalised"  # the reward that is another function for each instance
