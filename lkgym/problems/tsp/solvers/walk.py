"""What the kick-and-repair solvers share: a current tour that descends, and a best tour that trails it."""

import numpy as np

from lkgym.core.solver import Context, KernelSolver
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger, charge, prove, record
from lkgym.kernels.structs import Struct
from lkgym.problems.tsp.counters import CALLS, COPIES, COUNTERS, TRIALS
from lkgym.problems.tsp.neighbours import Tables
from lkgym.problems.tsp.solvers.descent import JOURNAL, Descent, improve_next, new_descent, pop, push
from lkgym.problems.tsp.solvers.tour import Tour, adjacent, flip, load, new_tour, solution_of, write

_UNIT = 10_000  # trials; most repairs need fewer, so a slice seldom ends on a kicked tour


class Walk(Struct):
    descent: Descent
    best: Tour
    in_step: bool  # the journal leads from the best tour to the current one
    kicked: bool  # the journal from `mark` on is a kick and its repair
    mark: int
    cost_before: int
    signature_before: int
    order: np.ndarray  # scratch


def new_walk(tables: Tables, ledger: Ledger, depth: int, breadth: int) -> Walk:
    return Walk(
        descent=new_descent(tables, ledger, depth, breadth),
        best=new_tour(tables.geometry, ledger),
        order=np.zeros(len(tables.degrees), np.uint32),
    )


class WalkingSolver(KernelSolver):
    counters = COUNTERS

    def __init__(self, context: Context, seed: int, depth: int, breadth: int) -> None:
        super().__init__(context, seed)
        self.geometry = context.tables.geometry
        self.walk = new_walk(context.tables, self.ledger, depth, breadth)
        charge(self.ledger, CALLS, 10)

    def offer(self, solution: np.ndarray, cost: int) -> None:
        self.geometry.cities.take(solution, out=self.walk.order, mode="clip")
        take_over(self.walk)

    def best(self) -> np.ndarray:
        return solution_of(self.walk.best)

    def current(self) -> np.ndarray:
        return solution_of(self.walk.descent.tour)


@kernel
def take_over(walk: Walk) -> None:
    """Stand on `walk.order`, and queue the cities whose edges that changes."""
    descent, order = walk.descent, walk.order
    tour, ledger = descent.tour, descent.tour.ledger
    changed = False
    for i in range(len(order)):
        if tour.segments == 0 or not adjacent(tour, order[i - 1], order[i]):
            push(descent, order[i - 1])
            push(descent, order[i])
            changed = True
    charge(ledger, CALLS, 1)
    charge(ledger, COPIES, 2 * len(order))
    if changed:
        load(tour, order)
        _forget(walk)
        ledger.current = tour.cost
        if tour.cost < ledger.best:
            load(walk.best, order)
            ledger.best, walk.in_step = tour.cost, True


@kernel
def _forget(walk: Walk) -> None:
    walk.descent.logged = 0
    walk.in_step = walk.kicked = False


@kernel
def before_kick(walk: Walk) -> None:
    descent = walk.descent
    if 2 * descent.logged > JOURNAL:
        _forget(walk)
    walk.kicked, walk.mark = True, descent.logged
    walk.cost_before, walk.signature_before = descent.tour.cost, descent.tour.signature


@kernel
def repair(walk: Walk) -> bool:
    """Descend for one unit of work. Returns whether the queue is empty."""
    descent, tour, ledger = walk.descent, walk.descent.tour, walk.descent.tour.ledger
    budget = ledger.counts[TRIALS] + _UNIT
    for _ in range(_UNIT // 16):
        if descent.waiting == 0 or ledger.counts[TRIALS] > budget:
            break
        if descent.logged > JOURNAL:
            _forget(walk)
        improve_next(descent)
        if walk.kicked and tour.signature == walk.signature_before and tour.cost == walk.cost_before:
            # The usual end of a kick: the tour is as it was, so the searches still queued would fail.
            descent.logged = walk.mark
            while descent.waiting:
                pop(descent)
    if len(walk.order) <= 3:
        prove(ledger)  # there is no other tour, and nothing to kick
    ledger.current = tour.cost
    if tour.cost < ledger.best:
        _keep(walk)
        record(ledger, tour.cost)
    return descent.waiting == 0


@kernel
def _keep(walk: Walk) -> None:
    """Make the best tour the current one."""
    descent, journal = walk.descent, walk.descent.journal
    if walk.in_step:
        for row in range(descent.logged):
            flip(walk.best, journal[row, 0], journal[row, 1], journal[row, 2], journal[row, 3])
    else:
        write(descent.tour, walk.order)
        load(walk.best, walk.order)
    _forget(walk)
    walk.in_step = True
