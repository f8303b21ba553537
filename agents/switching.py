"""Algorithm switching (Carchrae and Beck 2005, section 6.1) and its ablations."""

from collections.abc import Sequence

import numpy as np

from lkgym.core.agent import Agent
from lkgym.env.rewards import Info
from lkgym.errors import require_number

_PARTS = 20  # the paper's first round is 60 s of 1,200
_DOUBLING_ENDS = (1, 2, 4, 8, 16, 20)


class Switching(Agent):
    """Rounds in which every member runs once, in random order, for a share given by its weight.

    After each round but the first, w ← (1 − α) w + α p, where p is each member's improvement per second,
    scaled to sum to 1. Where nobody improved, the weights stay.
    """

    action = "timed"
    usual_sharing = "best"

    def __init__(self, doubling: bool = True, alpha: float = 0.5, sharing: str | None = None) -> None:
        self.ends = _DOUBLING_ENDS if doubling else tuple(range(1, _PARTS + 1))
        self.alpha = require_number("alpha", alpha, 0, 1)
        self.sharing = sharing

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        self.weights = np.full(len(members), 1 / len(members))
        self._round = 0  # rounds begun
        self._waiting: list[tuple[int, float]] = []  # this round's members, each with the share it ends at

    def act(self, observation: np.ndarray, info: Info) -> dict[str, float]:
        now = info["elapsed"] / self.budget
        if not self._waiting:
            if self._round >= 2 and info["step"]:
                self.learn(info["member_improvement"], info["member_slice"])
            self._begin_round(now)
        member, end = self._waiting.pop(0)
        last_of_all = not self._waiting and self._round == len(self.ends)
        return {"member": member, "share": 1.0 if last_of_all else min(max(end - now, 0.0), 1.0)}

    def learn(self, improvements: Sequence[float], seconds: Sequence[float]) -> None:
        pairs = zip(improvements, seconds, strict=True)
        rates = np.array([fall / time if fall else 0.0 for fall, time in pairs])
        if rates.any():
            self.weights = (1 - self.alpha) * self.weights + self.alpha * rates / rates.sum()

    def _begin_round(self, now: float) -> None:
        # Rounds keep their places in the budget. One that an overrun has swallowed is dropped.
        swallowed = sum(end / _PARTS <= now for end in self.ends[self._round :])
        self._round = min(self._round + swallowed + 1, len(self.ends))
        order = self.rng.permutation(len(self.members))
        ends = now + (self.ends[self._round - 1] / _PARTS - now) * np.cumsum(self.weights[order])
        self._waiting = list(zip(order.tolist(), ends.tolist(), strict=True))
