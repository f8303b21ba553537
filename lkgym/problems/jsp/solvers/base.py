"""What the local searches share on the Python side."""

from typing import ClassVar

import numpy as np

from lkgym.core.solver import Context, KernelSolver
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger, charge
from lkgym.problems.jsp.shop import Shop, to_solution, to_starts
from lkgym.problems.jsp.solvers.graph import ALLOCATED, COUNTERS, OFFERS, SETUPS, Graph, copy, new_graph
from lkgym.problems.jsp.solvers.loading import begin_load


class LocalSearch(KernelSolver):
    counters: ClassVar[tuple[str, ...]] = COUNTERS

    def __init__(self, context: Context, seed: int) -> None:
        super().__init__(context, seed)
        self.shop: Shop = context.tables
        self.graph = new_graph(self.shop)
        charge(self.ledger, SETUPS, 1)
        charge(self.ledger, ALLOCATED, self.shop.size)

    def stand_on(self, solution: np.ndarray, cost: int) -> None:
        """Make this the current schedule. The search loads it before its next move."""
        _stand_on(self.graph, to_starts(self.shop, solution), cost, self.ledger)

    def best(self) -> np.ndarray:
        return self._solution(self.graph.best)

    def current(self) -> np.ndarray:
        return self._solution(self.graph.end)

    def _solution(self, end: np.ndarray) -> np.ndarray:
        return to_solution(self.shop, end.take(self.graph.node) - self.shop.duration[:-1])


@kernel
def _stand_on(graph: Graph, starts: np.ndarray, cost: int, ledger: Ledger) -> None:
    for operation, node in enumerate(graph.node):
        graph.end[node] = starts[operation] + graph.duration[node]
    ledger.current = cost
    if cost < ledger.best:
        ledger.best = cost
        copy(graph.end, graph.best, ledger)
    begin_load(graph, graph.end, ledger)
    charge(ledger, OFFERS, 1)
