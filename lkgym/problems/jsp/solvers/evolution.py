"""One tabu walk after another, each polished by large-neighbourhood search and then bred from.

A child takes each start time from between its parents', so it is made by one sort, whatever their distance.
`memetic` and `steered` are this search. They differ in who sets its lengths and says where a walk starts.
"""

import numpy as np

from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import NO_COST, Ledger, charge, prove, record, running
from lkgym.kernels.rng import Rng, below, bits, uniform
from lkgym.kernels.structs import Struct
from lkgym.problems.jsp.solvers.base import LocalSearch
from lkgym.problems.jsp.solvers.graph import COUNTERS, SORTED, Graph, copy
from lkgym.problems.jsp.solvers.loading import begin_load, begin_sort, continue_load
from lkgym.problems.jsp.solvers.polish import Polish
from lkgym.problems.jsp.solvers.pool import Pool, admit, new_pool
from lkgym.problems.jsp.solvers.walk import Walk, advance, forget, new_walk

WALK, POLISH, ADMIT = range(3)
HERE, BEST, CHILD, FOUNDER = range(4)  # where the next walk starts
POLISHED = len(COUNTERS)
ENDLESS = 2**62  # iterations
MAX_POOL = 48
MAX_POOL_NODES = 1_000_000  # keeps one round of distances short


class State(Struct):
    cycle: int  # iterations
    spent: int  # of this cycle
    patience: int
    idle: int
    start: int
    spacing: float
    scatter: float
    jobwise: float
    polish: int  # what polishing a walk's best takes, in iterations' worth of time
    phase: int
    walk_best: np.ndarray  # [node], `end` at the cost `walk.aspiration`
    walk: Walk
    pool: Pool


def iteration_seconds(size: int) -> float:
    """A fixed guess: the search path may not depend on calibration."""
    return 250e-9 + 1.9e-9 * size


class Evolution(LocalSearch):
    counters = (*COUNTERS, "polished")

    def __init__(self, context: Context, seed: int, capacity: int, cycle: float) -> None:
        super().__init__(context, seed)
        self.context, self.pace, nodes = context, iteration_seconds(self.shop.size), len(self.graph.end)
        self.state = State(
            cycle=min(cycle, ENDLESS),
            start=CHILD,
            walk_best=np.zeros(nodes, np.int64),
            walk=new_walk(self.shop.size, 0),
            pool=new_pool(max(2, min(capacity, MAX_POOL, MAX_POOL_NODES // nodes)), nodes),
        )
        self.polish: Polish | None = None

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if cost != self.ledger.best:
            self.stand_on(solution, cost)
            _begin_walk(self.state)
            self.polish = None

    def search(self) -> None:
        while True:
            _search(self.state, self.graph, self.ledger, self.rng)
            if not running(self.ledger):
                return
            self._polish()  # the kernel returns early only for this

    def _polish(self) -> None:
        state, ledger = self.state, self.ledger
        if not state.polish or (self.polish and self.polish.has_run(state.polish * self.pace)):
            state.phase, self.polish = ADMIT, None
            return
        if self.polish is None:
            if state.cycle < ENDLESS:
                state.spent += state.polish
            self.polish = Polish(self.context, bits(self.rng), self.current(), ledger.current)
        charge(ledger, POLISHED, self.polish.advance())
        if self.polish.cost < ledger.current:
            is_best = self.polish.cost < ledger.best
            self.stand_on(self.polish.solver.best(), self.polish.cost)
            if is_best:
                record(ledger, ledger.best)
        if self.polish.solver.ledger.proved:
            prove(ledger)


@kernel
def _search(state: State, graph: Graph, ledger: Ledger, rng: Rng) -> None:
    walk, pool = state.walk, state.pool
    while running(ledger):
        if graph.stage:
            continue_load(graph, ledger)
        elif state.phase == POLISH:
            return
        elif state.phase == ADMIT:
            if state.start == BEST:
                begin_load(graph, graph.best, ledger)
            elif state.start != HERE:
                admit(pool, graph, state.spacing * (1 - state.spent / state.cycle), ledger)
                _breed(state, graph, ledger, rng)
            _begin_walk(state)
        elif graph.makespan < walk.aspiration:
            walk.aspiration, state.idle = graph.makespan, 0
            copy(graph.end, state.walk_best, ledger)
        elif state.idle > state.patience:
            state.phase = POLISH if state.polish else ADMIT
            begin_load(graph, state.walk_best, ledger)
        else:
            state.idle += 1
            state.spent += 1
            advance(walk, graph, ledger, rng)


@kernel
def _begin_walk(state: State) -> None:
    state.phase, state.walk.aspiration = WALK, NO_COST
    forget(state.walk)


@kernel
def _breed(state: State, graph: Graph, ledger: Ledger, rng: Rng) -> None:
    """Head for the next walk's start: a founder if asked for or while the pool fills, and else a child."""
    pool = state.pool
    if state.spent > 1.25 * state.cycle:  # the slack is for processors faster than the guess
        state.spent, pool.count, pool.spread = 0, 0, 0.0
    if pool.count < pool.capacity or state.start == FOUNDER:
        mother = father = graph.best
        reach = state.scatter * ledger.best if pool.count else 0.0
    else:
        first = below(rng, pool.count)
        mother, father = pool.end[first], pool.end[(first + 1 + below(rng, pool.count - 1)) % pool.count]
        reach = 0.0
    mix(graph, mother, father, uniform(rng) < state.jobwise, reach, rng)
    charge(ledger, SORTED, graph.size)
    begin_sort(graph, ledger)


@kernel
def mix(graph: Graph, mother: np.ndarray, father: np.ndarray, jobwise: bool, reach: float, rng: Rng) -> None:
    """Set each key between the parents' starts, and delay each job at random by up to `reach`."""
    share, delay, previous = 0.3 + 0.4 * uniform(rng), 0.0, -1
    for node in graph.node:
        if node != previous + 1:
            share, delay = float(below(rng, 2)) if jobwise else share, reach * uniform(rng)
        length, previous = graph.duration[node], node
        graph.key[node] = int((mother[node] - length) * (1 - share) + (father[node] - length) * share + delay)
