"""The `info` of each step: exact figures, with times in seconds."""

from collections.abc import Sequence
from typing import Any

from lkgym.core.clock import TICKS
from lkgym.core.cost import Cost
from lkgym.core.episode import Episode


class Reporter:
    """Costs are always floats, since a vector environment casts each key to its first copy's type."""

    def __init__(self, episode: Episode, slices: int, budget: float) -> None:
        count, cost = len(episode.portfolio.members), float(episode.initial_cost)
        self._slices, self._budget, self._initial = slices, budget, cost
        self._best, self._scale = episode.best_cost, abs(cost)
        self._costs, self._gains = [cost] * count, [0.0] * count
        self._times, self._lengths = [0.0] * count, [0.0] * count

    def info(self, episode: Episode, step: int, slices: Sequence[tuple[int, int, Cost]]) -> dict[str, Any]:
        """The figures after these, the latest of the episode's slices."""
        for member, _, _ in slices:
            self._costs[member] = float(episode.member_best[member])
            self._gains[member] = float(episode.member_improvement[member])
            self._times[member] = episode.member_time[member] / TICKS
            self._lengths[member] = episode.member_slice[member] / TICKS
        before, self._best = self._best, episode.best_cost
        # A cost that starts at zero has no size, so its first improvement sets one.
        self._scale = self._scale or abs(float(self._best))
        return {
            "step": step,
            "slices": self._slices,
            "budget": self._budget,
            "elapsed": episode.elapsed / TICKS,
            "initial_cost": self._initial,
            "best_cost": float(self._best),
            "current_cost": float(episode.current_cost),
            "mean_cost": episode.mean_cost,
            "improvement": float(before - self._best),
            "scale": self._scale or 1.0,
            "optimal": episode.optimal,
            "member": episode.last,
            "slice": self._lengths[episode.last],
            "member_best": tuple(self._costs),
            "member_time": tuple(self._times),
            "member_calls": tuple(episode.member_calls),
            "member_slice": tuple(self._lengths),
            "member_improvement": tuple(self._gains),
        }
