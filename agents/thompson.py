"""Thompson sampling with a Normal-Gamma posterior on each member's improvement."""

import numpy as np

from lkgym.agents.online import OnlineRule, Outcome
from lkgym.core.ratios import relative_fall
from lkgym.env.rewards import Info
from lkgym.errors import require_number

_PRIOR_COUNT, _PRIOR_SHAPE = 0.01, 1.0  # around a prior mean of zero


class Thompson(OnlineRule):
    """Draws a mean improvement for each member and takes the highest.

    Improvements are relative to the best cost. `spread` is the prior's guess at their standard deviation.
    """

    greedy = True

    def __init__(self, spread: float = 0.001) -> None:
        self.spread = require_number("spread", spread, 1e-12, 1)

    def start(self, members: int) -> None:
        self.mean = np.zeros(members)
        self.count = np.full(members, _PRIOR_COUNT)
        self.shape = np.full(members, _PRIOR_SHAPE)
        self.rate = np.full(members, _PRIOR_SHAPE * self.spread**2)

    def learn(self, member: int, outcome: Outcome, observation: np.ndarray, info: Info) -> None:
        improvement = relative_fall(info["best_cost"] + info["improvement"], info["best_cost"])
        deviation, count = improvement - self.mean[member], self.count[member]
        self.rate[member] += count * deviation**2 / (2 * (count + 1))
        self.mean[member] += deviation / (count + 1)
        self.count[member] += 1
        self.shape[member] += 0.5

    def scores(self, info: Info) -> np.ndarray:
        # Under a Normal-Gamma posterior the mean alone follows Student's t.
        scale = np.sqrt(self.rate / (self.shape * self.count))
        return self.mean + scale * self.rng.standard_t(2 * self.shape)
