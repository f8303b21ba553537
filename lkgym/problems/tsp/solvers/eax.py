"""A genetic algorithm with edge assembly crossover, sized to converge within the budget."""

import numpy as np

from lkgym.core.parameters import Integer, Real, complete
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import prove, running
from lkgym.kernels.structs import Struct
from lkgym.problems.tsp.solvers.chained_lk import ChainedLinKernighan
from lkgym.problems.tsp.solvers.descent import MAX_DEPTH
from lkgym.problems.tsp.solvers.evolution import (
    Evolution,
    EvolvingSolver,
    begin_crossing,
    begin_generation,
    begin_retirement,
    begin_tour,
    busy,
    carry_on,
    population_size,
)

_LATE, _CONVERGED = 2, 6  # idle generations
FEWEST_TOURS = 8
_ALONE = {"walk": 30, "focus": 1, "depth": 20}


class Convergence(Struct):
    idle: int  # generations in which few tours changed


class EdgeAssembly(EvolvingSolver):
    """Grows a population of Lin-Kernighan tours, breeds it until it converges, and begins again.

    Where the whole budget would not breed even a small population, it kicks one tour instead.
    """

    name = "eax"
    space = {
        "share": Real(0.01, 2, 1, log=True),
        "selectivity": Integer(1, 100, 20),
        "depth": Integer(1, MAX_DEPTH, 5),
    }
    live = ("selectivity", "depth")  # `share` sizes the population's arrays

    def __init__(self, context: Context, seed: int, share: float, selectivity: int, depth: int) -> None:
        super().__init__(context, seed)
        self.chain, cities = None, context.instance.size
        if population_size(cities, context.budget) < FEWEST_TOURS:
            self.chain = ChainedLinKernighan(context, seed, **complete(ChainedLinKernighan.space, _ALONE))
            self.ledger = self.chain.ledger
        else:
            self.make_room(context, population_size(cities, share * context.budget), selectivity, depth)
            self.convergence = Convergence()

    def steer(self, selectivity: int, depth: int) -> None:
        if not self.chain:
            self.evolution.selectivity, self.evolution.descent.depth = selectivity, depth

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if self.chain:
            self.chain.offer(solution, cost)
        else:
            super().offer(solution, cost)

    def best(self) -> np.ndarray:
        return self.chain.best() if self.chain else super().best()

    def current(self) -> np.ndarray:
        return self.chain.current() if self.chain else self.best()

    def search(self) -> None:
        if self.chain:
            self.chain.search()
        else:
            _search(self.evolution, self.convergence)


@kernel
def _search(state: Evolution, convergence: Convergence) -> None:
    ledger = state.population.assembly.ledger
    if len(state.order) <= 3:
        prove(ledger)
    while running(ledger):
        if busy(state):
            carry_on(state)
        elif state.born < len(state.pairing):
            begin_tour(state)
        else:
            _breed(state, convergence)


@kernel
def _breed(state: Evolution, convergence: Convergence) -> None:
    """Small children are cheap and at first plentiful. Once they run out, look further, and then restart."""
    if state.turn == state.born:
        if 5 * state.population.adopted <= state.born:
            convergence.idle += 1
        else:
            convergence.idle = _LATE if convergence.idle >= _LATE else 0
        begin_generation(state)
    if convergence.idle == _CONVERGED:
        convergence.idle = 0
        begin_retirement(state)
    else:
        begin_crossing(state, convergence.idle >= _LATE)
