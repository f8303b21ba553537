"""The selection rule of AdapHH (Mısır and others), without the rest of that hyper-heuristic."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lkgym.agents.online import OnlineRule, Outcome


class AdapHH(OnlineRule):
    """Roulette on ((new bests + 1) / time)^(1 + 3f³), where f is the share of the budget left."""

    tries_each_first = True

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        self.new_bests = np.zeros(len(members))

    def learn(self, member: int, outcome: Outcome, observation: np.ndarray, info: Mapping[str, Any]) -> None:
        self.new_bests[member] += outcome == Outcome.NEW_BEST

    def weights(self, info: Mapping[str, Any]) -> np.ndarray:
        left = 1 - info["elapsed"] / self.budget
        return ((self.new_bests + 1) / info["member_time"]) ** (1 + 3 * left**3)

    def choose(self, info: Mapping[str, Any]) -> int:
        return self.spin(self.weights(info))
