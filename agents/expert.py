"""The yardstick of steering."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lkgym.core.agent import Agent


class Expert(Agent):
    """Stands for the portfolio's `expert`: a solver that makes its own decisions, and gets the whole budget.

    It is no member, so its episodes have no slices.
    """

    def act(self, observation: np.ndarray, info: Mapping[str, Any]) -> int:
        return 0
