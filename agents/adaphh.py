"""The selection rule of AdapHH (Mısır and others), without the rest of that hyper-heuristic."""

import numpy as np

from lkgym.agents.online import OnlineRule, Outcome
from lkgym.env.rewards import Info


class AdapHH(OnlineRule):
    """Roulette on ((new bests + 1) / time)^(1 + 3f³), where f is the share of the budget left."""

    tries_each_first = True

    def scores(self, info: Info) -> np.ndarray:
        left = 1 - info["elapsed"] / self.budget
        return ((self.counts[Outcome.NEW_BEST] + 1) / info["member_time"]) ** (1 + 3 * left**3)
