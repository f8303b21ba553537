"""The learning automaton of Gunawan, Lau and Mısır 2016, section 4.2."""

import numpy as np

from lkgym.agents.online import OnlineRule, Outcome
from lkgym.env.rewards import Info
from lkgym.errors import require_choice, require_number

_SCHEMES = {"inaction": 0.0, "epsilon_penalty": 0.1, "penalty": 1.0}  # λ₂ as a share of λ₁


class LearningAutomaton(OnlineRule):
    """Equations 2 and 3, for the member i that ran and every other j of the r members.

    Success: pᵢ ← pᵢ + λ₁ (1 − pᵢ) and pⱼ ← pⱼ − λ₁ pⱼ, with one λ₁ for a new best and one for a better
    current solution. Failure: pᵢ ← pᵢ − λ₂ pᵢ and pⱼ ← pⱼ + λ₂ (1 / (r − 1) − pⱼ).
    """

    def __init__(self, best_rate: float = 0.1, current_rate: float = 0.01, scheme: str = "inaction") -> None:
        self.best_rate = require_number("best_rate", best_rate, 0, 1)
        self.current_rate = require_number("current_rate", current_rate, 0, 1)
        self.penalty = self.best_rate * _SCHEMES[require_choice("scheme", scheme, _SCHEMES)]

    def start(self, members: int) -> None:
        self.probabilities = np.full(members, 1 / members)

    def learn(self, member: int, outcome: Outcome, observation: np.ndarray, info: Info) -> None:
        p = self.probabilities
        if outcome != Outcome.NOTHING:
            rate = self.best_rate if outcome == Outcome.NEW_BEST else self.current_rate
            p *= 1 - rate
            p[member] += rate
        elif self.penalty and len(p) > 1:
            p *= 1 - self.penalty
            p[np.arange(len(p)) != member] += self.penalty / (len(p) - 1)

    def scores(self, info: Info) -> np.ndarray:
        return self.probabilities
