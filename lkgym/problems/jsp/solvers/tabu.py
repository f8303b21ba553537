"""One long tabu walk in the N7 neighbourhood."""

import numpy as np

from lkgym.core.parameters import Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger, running
from lkgym.kernels.rng import Rng
from lkgym.kernels.structs import Struct
from lkgym.problems.jsp.solvers.base import LocalSearch
from lkgym.problems.jsp.solvers.graph import Graph
from lkgym.problems.jsp.solvers.loading import begin_load, continue_load
from lkgym.problems.jsp.solvers.walk import Walk, advance, forget, new_walk


class State(Struct):
    patience: int
    idle: int
    walk: Walk


class Tabu(LocalSearch):
    name = "tabu"
    space = {
        "tenure": Real(2, 50, 7, log=True),
        "patience": Real(0.1, 10_000, 2000, log=True),  # idle iterations per operation, then back to the best
    }
    live = tuple(space)

    def __init__(self, context: Context, seed: int, tenure: float, patience: float) -> None:
        super().__init__(context, seed)
        self.state = State(walk=new_walk(self.shop.size, tenure))
        self.steer(tenure, patience)

    def steer(self, tenure: float, patience: float) -> None:
        self.state.walk.tenure, self.state.patience = tenure, int(patience * self.shop.size)

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if cost != self.ledger.best:
            self.stand_on(solution, cost)
            self.state.idle = 0
            forget(self.state.walk)

    def search(self) -> None:
        _search(self.state, self.graph, self.ledger, self.rng)


@kernel
def _search(state: State, graph: Graph, ledger: Ledger, rng: Rng) -> None:
    while running(ledger):
        if graph.stage:
            continue_load(graph, ledger)
        elif state.idle > state.patience:
            state.idle = 0
            forget(state.walk)
            begin_load(graph, graph.best, ledger)
        else:
            best = state.walk.aspiration = ledger.best
            advance(state.walk, graph, ledger, rng)
            state.idle = 0 if ledger.best < best else state.idle + 1
