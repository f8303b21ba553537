"""The roulette wheel of adaptive large-neighbourhood search."""

import numpy as np

from lkgym.agents.online import OnlineRule, Outcome
from lkgym.env.rewards import Info
from lkgym.errors import require_number


class Roulette(OnlineRule):
    """w ← θ w + (1 − θ) × score for the member that ran. The floor keeps a stall from zeroing them all."""

    def __init__(
        self, decay: float = 0.8, best_score: float = 5.0, current_score: float = 1.0, floor: float = 0.1
    ) -> None:
        self.decay = require_number("decay", decay, 0, 1)
        best_score = require_number("best_score", best_score, 0, 1e6)
        self.rewards = best_score, require_number("current_score", current_score, 0, 1e6), 0.0  # by outcome
        self.floor = require_number("floor", floor, 1e-9, 1)

    def start(self, members: int) -> None:
        self.weights = np.ones(members)

    def learn(self, member: int, outcome: Outcome, observation: np.ndarray, info: Info) -> None:
        weight = self.decay * self.weights[member] + (1 - self.decay) * self.rewards[outcome]
        self.weights[member] = max(weight, self.floor)

    def scores(self, info: Info) -> np.ndarray:
        return self.weights
