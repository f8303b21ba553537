"""The members in turn."""

import numpy as np

from lkgym.core.agent import Agent
from lkgym.env.rewards import Info


class RoundRobin(Agent):
    def act(self, observation: np.ndarray, info: Info) -> int:
        return info["step"] % len(self.members)
