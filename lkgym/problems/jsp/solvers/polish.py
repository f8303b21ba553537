"""A short large-neighbourhood search inside another solver."""

from dataclasses import replace

import numpy as np

from lkgym.core.parameters import complete
from lkgym.core.solver import Context
from lkgym.problems.jsp.solvers.tree.lns import LargeNeighbourhood

# Its length is a plain sum of counts, since the outer search's path may not depend on calibration.
_WEIGHTS = {LargeNeighbourhood.name: dict.fromkeys(LargeNeighbourhood.counters, 1)}
_SECONDS_A_COUNT = 6e-9
_UNIT = 30_000  # counts


class Polish:
    def __init__(self, context: Context, seed: int, solution: np.ndarray, cost: int) -> None:
        context = replace(context, weights=_WEIGHTS)
        self.solver = LargeNeighbourhood(context, seed, **complete(LargeNeighbourhood.space, {}))
        self.solver.offer(solution, cost)
        self.cost, self.counts = cost, 0

    def has_run(self, seconds: float) -> bool:
        return self.counts >= round(seconds / _SECONDS_A_COUNT)

    def advance(self) -> int:
        """Search a little, and return the counts that it took."""
        used, cost, *_ = self.solver.run(_UNIT)
        self.cost, self.counts = int(cost), self.counts + used
        return used
