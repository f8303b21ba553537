"""Where the methods get their trials, and how costs become responses.

A trial runs one configuration on one block, which is an instance with a seed. All configurations on a block
start from the same solution with the same random stream, so they are compared within it.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.stats import rankdata

from lkgym.core.ratios import relative_error
from lkgym.design.space import Configuration
from lkgym.play.display import console, counting

# A report works a design out again from its trials, so a design keeps the procedure that it began with.
# In 1, each phase went on to further instances, exploration could have fewer replicates than screening,
# and screening did not halve the important ranges.
PROCEDURE = 2
LAP = 10**9  # blocks whose numbers differ by a multiple of this have the same instance

Trial = tuple[Configuration, int]
Measure = Callable[
    [Sequence[Trial]], Iterator[tuple[int, float]]
]  # each trial's index and cost, in any order


def deviation(costs: np.ndarray) -> np.ndarray:
    return 100 * relative_error(costs, costs.min(axis=0))


def standardised(costs: np.ndarray) -> np.ndarray:
    excess = costs - costs.min(axis=0)
    spread = excess.std(axis=0)
    return excess / np.where(spread > 0, spread, 1)


def rank(costs: np.ndarray) -> np.ndarray:
    return rankdata(costs, axis=0)


# Each takes costs as [configuration, block]. None needs a best-known value.
RESPONSES = {"deviation": deviation, "standardised": standardised, "rank": rank}
UNITS = {
    "deviation": "% above the block's best trial",
    "standardised": "standard deviations above the block's best trial",
    "rank": "rank within the block",
}


class Lab:
    """Runs each trial once, and counts them."""

    def __init__(
        self, measure: Measure, response: str = "deviation", show: bool = False, procedure: int = PROCEDURE
    ) -> None:
        self._measure, self._show, self.procedure = measure, show, procedure
        self.scale = RESPONSES[response]
        self._costs: dict[tuple[tuple[Any, ...], int], float] = {}
        self._blocks = 0
        self._advance: Callable[[], None] = lambda: None

    @property
    def spent(self) -> int:
        return len(self._costs)

    def fresh_blocks(self, count: int, instances: int = LAP) -> Sequence[int]:
        """Blocks with new seeds, which go round the first so many training instances."""
        first = self._blocks
        if self.procedure == 1:
            self._blocks += count
            return range(first, first + count)
        self._blocks += math.ceil(count / instances) * LAP
        return [first + place // instances * LAP + place % instances for place in range(count)]

    def say(self, message: str) -> None:
        console(self._show).print(message)

    @contextmanager
    def phase(self, title: str, at_most: int) -> Iterator[None]:
        idle = self._advance
        with counting(title, at_most, self._show) as self._advance:
            yield
        self._advance = idle

    def run(self, trials: Sequence[Trial]) -> list[float]:
        keys = [(tuple(configuration.values()), block) for configuration, block in trials]
        missing = {key: trial for key, trial in zip(keys, trials, strict=True) if key not in self._costs}
        order = list(missing)
        for index, cost in self._measure(list(missing.values())):
            self._costs[order[index]] = cost
            self._advance()
        return [self._costs[key] for key in keys]

    def costs(self, configurations: Sequence[Configuration], blocks: Sequence[int]) -> np.ndarray:
        """[configuration, block]"""
        costs = self.run([(one, block) for one in configurations for block in blocks])
        return np.array(costs, float).reshape(len(configurations), len(blocks))

    def responses(self, configurations: Sequence[Configuration], blocks: Sequence[int]) -> np.ndarray:
        return self.scale(self.costs(configurations, blocks))
