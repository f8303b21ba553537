"""The selection rule of fair-share ILS (Adriaensen and others), without its acceptance and restarts."""

import numpy as np

from lkgym.agents.online import OnlineRule, Outcome
from lkgym.env.rewards import Info


class FairShare(OnlineRule):
    """Roulette on (1 + accepted) / time. A slice is accepted if it betters the best or current solution."""

    tries_each_first = True

    def scores(self, info: Info) -> np.ndarray:
        accepted = self.counts[Outcome.NEW_BEST] + self.counts[Outcome.BETTER_CURRENT]
        return (1 + accepted) / info["member_time"]
