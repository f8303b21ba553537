"""Simple random selection (Gunawan, Lau and Mısır 2016, section 4.2)."""

import numpy as np

from lkgym.core.agent import Agent
from lkgym.env.rewards import Info


class SimpleRandom(Agent):
    def act(self, observation: np.ndarray, info: Info) -> int:
        return int(self.rng.integers(len(self.members)))
