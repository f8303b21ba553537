"""What the online selection rules share: learn from the last slice, score the members, and choose one."""

from abc import abstractmethod
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from lkgym.core.agent import Agent
from lkgym.env.rewards import Info


class Outcome(IntEnum):
    NEW_BEST = 0
    BETTER_CURRENT = 1  # the slice ended on a better solution than the one before it did
    NOTHING = 2


class OnlineRule(Agent):
    tries_each_first = False
    greedy = False  # take the highest score, and not a member with a probability in proportion to its score

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        self._current_cost = np.inf
        self.start(len(members))

    def act(self, observation: np.ndarray, info: Info) -> int:
        if info["member"] >= 0:
            better = Outcome.BETTER_CURRENT if info["current_cost"] < self._current_cost else Outcome.NOTHING
            self.learn(info["member"], Outcome.NEW_BEST if info["improvement"] else better, observation, info)
        self._current_cost = info["current_cost"]
        if self.tries_each_first and 0 in info["member_calls"]:
            untried = [member for member, calls in enumerate(info["member_calls"]) if not calls]
            return untried[self.rng.integers(len(untried))]
        return self.choose(self.scores(info))

    def start(self, members: int) -> None:
        """Set up what `learn` updates. By default that is how often each member had each outcome."""
        self.counts = np.zeros((len(Outcome), members))

    def learn(self, member: int, outcome: Outcome, observation: np.ndarray, info: Info) -> None:
        self.counts[outcome, member] += 1

    @abstractmethod
    def scores(self, info: Info) -> np.ndarray: ...

    def choose(self, scores: np.ndarray) -> int:
        if self.greedy:
            return int(scores.argmax())
        edges = scores.cumsum()
        return int(edges[:-1].searchsorted(self.rng.random() * edges[-1], side="right"))
