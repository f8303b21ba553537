"""What the two complete searches share: the whole shop as a model, the best schedule, and the horizon."""

import numpy as np

from lkgym.core.parameters import Real
from lkgym.core.solver import Context, KernelSolver
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge, prove, record
from lkgym.kernels.structs import Struct
from lkgym.problems.jsp.shop import Shop, to_solution, to_starts
from lkgym.problems.jsp.solvers.graph import COPIED, OFFERS
from lkgym.problems.jsp.solvers.tree.decisions import clear
from lkgym.problems.jsp.solvers.tree.engine import (
    COUNTERS,
    VISITS,
    Engine,
    add,
    begin_model,
    new_engine,
)

LOADED_A_UNIT = 8192
LEAP = Real(0.0, 0.5, 0.35)
GROWTH, DECAY = 1.7, 0.88  # of the leap, after a schedule and after any run


class Bounds(Struct):
    engine: Engine
    shop: Shop
    counts: np.ndarray  # [machine], its operations
    starts: np.ndarray  # [operation of the shop], the best schedule
    least: int  # no schedule is shorter
    leap: float  # a run aims this share of the way from the best makespan down to `least`


class TreeSolver(KernelSolver):
    counters = COUNTERS

    def __init__(self, context: Context, seed: int, leap: float) -> None:
        super().__init__(context, seed)
        shop = context.tables
        self.bounds = Bounds(
            engine=new_engine(shop, shop.size, self.ledger),
            shop=shop,
            counts=np.diff(shop.machine_first),
            starts=np.zeros(shop.size, np.int64),
            least=max(self.ledger.bound, 0),
            leap=leap,
        )

    def offer(self, solution: np.ndarray, cost: int) -> None:
        bounds, ledger = self.bounds, self.ledger
        if cost < ledger.best:
            bounds.starts[:] = to_starts(bounds.shop, solution)
            ledger.best = ledger.current = cost
            bounds.engine.horizon = min(bounds.engine.horizon, cost - 1)
            charge(ledger, OFFERS, 1)
            charge(ledger, COPIED, bounds.shop.size)

    def best(self) -> np.ndarray:
        return to_solution(self.bounds.shop, self.bounds.starts)


@kernel
def load(bounds: Bounds) -> bool:
    """Load some more of the shop. True once all of it is there."""
    e, shop = bounds.engine, bounds.shop
    if e.size == 0:
        begin_model(e, bounds.counts)
    count = min(LOADED_A_UNIT, shop.size - e.size)
    for operation in range(e.size, e.size + count):
        add(e, shop, operation, 0, 0, shop.job_prev[operation] != shop.size)
    charge(e.ledger, VISITS, 4 * count)
    return e.size == shop.size


@kernel
def leaping(bounds: Bounds) -> bool:
    """Whether the present run ignores some schedules that would beat the best."""
    return bounds.engine.horizon < bounds.engine.ledger.best - 1


@kernel
def start_run(bounds: Bounds) -> None:
    """Go back to the root.

    A dive ends just under its horizon, so aiming one unit below the best would descend a unit a dive.
    The leap dies away as runs fail, which leaves plain branch and bound.
    """
    e = bounds.engine
    room = e.ledger.best - 1 - bounds.least
    if room < 0:
        prove(e.ledger)
    clear(e, e.ledger.best - 1 - int(bounds.leap * max(room, 0)))
    bounds.leap *= DECAY


@kernel
def keep_schedule(bounds: Bounds) -> bool:
    """The earliest starts are a schedule. Note it, and say whether to leap again or to go on from here."""
    e, cost, leapt = bounds.engine, 0, leaping(bounds)
    charge(e.ledger, VISITS, e.size)
    for i in range(e.size):
        cost = max(cost, e.bound[2 * i] + e.duration[i])
    if cost < e.ledger.best:
        for i in range(e.size):
            bounds.starts[e.operation[i]] = e.bound[2 * i]
        e.ledger.current = cost
        record(e.ledger, cost)
    e.horizon = min(e.horizon, cost - 1)
    bounds.leap = min(bounds.leap * GROWTH, 0.5)
    return leapt


@kernel
def exhausted(bounds: Bounds) -> None:
    """A whole tree held no schedule within its horizon. The next `start_run` draws the conclusion."""
    bounds.least = max(bounds.least, bounds.engine.horizon + 1)
