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
        self._best = episode.best_cost
        self._info: dict[str, Any] = {"slices": slices, "budget": budget, "scale": abs(cost) or 1.0}
        self._info |= dict.fromkeys(("initial_cost", "best_cost", "mean_cost"), cost)
        self._costs, self._gains = [cost] * count, [0.0] * count
        self._times, self._lengths = [0.0] * count, [0.0] * count

    def info(self, episode: Episode, step: int, slices: Sequence[tuple[int, int, Cost]]) -> dict[str, Any]:
        """The figures after these, the latest of the episode's slices."""
        for member, _, _ in slices:
            self._costs[member] = float(episode.member_best[member])
            self._gains[member] = float(episode.member_improvement[member])
            self._times[member] = episode.member_time[member] / TICKS
            self._lengths[member] = episode.member_slice[member] / TICKS
        info = self._info = self._info.copy()  # quicker than building a new one
        info["improvement"] = 0.0
        if (best := episode.best_cost) < self._best:
            if self._best == info["initial_cost"] == 0:  # zero has no size, so the first improvement sets one
                info["scale"] = abs(float(best))
            info["improvement"], self._best = float(self._best - best), best
            info["best_cost"], info["mean_cost"] = float(best), episode.mean_cost
        info["step"], info["elapsed"] = step, episode.elapsed / TICKS
        info["current_cost"], info["optimal"] = float(episode.current_cost), episode.optimal
        info["member"], info["slice"] = episode.last, self._lengths[episode.last]
        info["member_best"], info["member_improvement"] = tuple(self._costs), tuple(self._gains)
        info["member_time"], info["member_slice"] = tuple(self._times), tuple(self._lengths)
        info["member_calls"] = tuple(episode.member_calls)
        return info
