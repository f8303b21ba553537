"""α-UCB, the bandit of SCIP's adaptive large-neighbourhood search."""

import numpy as np

from lkgym.agents.online import OnlineRule, Outcome
from lkgym.env.observation import GLOBAL_FIELDS
from lkgym.env.rewards import Info
from lkgym.errors import require_number

_IMPROVEMENT = GLOBAL_FIELDS.index("improvement")


class UCB(OnlineRule):
    """The highest mean + √(α ln(1 + all calls) / calls). A slice pays its log-scaled improvement."""

    tries_each_first = True
    greedy = True
    observation_form = "plain"

    def __init__(self, alpha: float = 0.1) -> None:
        self.alpha = require_number("alpha", alpha, 0, 1e6)

    def start(self, members: int) -> None:
        self.total = np.zeros(members)

    def learn(self, member: int, outcome: Outcome, observation: np.ndarray, info: Info) -> None:
        self.total[member] += observation[_IMPROVEMENT]

    def scores(self, info: Info) -> np.ndarray:
        calls = np.array(info["member_calls"])
        return self.total / calls + np.sqrt(self.alpha * np.log1p(calls.sum()) / calls)
