"""One member for the whole budget: the papers' pure algorithm."""

from collections.abc import Sequence

import numpy as np

from lkgym.core.agent import Agent
from lkgym.env.rewards import Info
from lkgym.errors import require_choice


class Single(Agent):
    """Always picks `member`, a name. Without one it picks the portfolio's first."""

    def __init__(self, member: str | None = None) -> None:
        self.member = None if member is None else str(member)

    def reset(self, members: Sequence[str], budget: float, rng: np.random.Generator) -> None:
        super().reset(members, budget, rng)
        name = members[0] if self.member is None else require_choice("member", self.member, members)
        self._index = members.index(name)

    def act(self, observation: np.ndarray, info: Info) -> int:
        return self._index
