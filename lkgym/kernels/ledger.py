"""What a kernel tells the episode: the work that it did and the costs that it reached."""

from collections.abc import Sequence

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.structs import Struct, zeros

NO_COST = 2**63 - 1
_CAPACITY = 256


class Ledger(Struct):
    """`KernelSolver.run` reads the first seven fields at once, in this order."""

    work: int  # ticks so far: the sum of counts × weights
    until: int  # the search returns once its work reaches this
    best: int  # the cost of the best solution that the solver holds, found or offered
    current: int  # the cost of the solution that it stands on; the solver keeps this up to date
    bound: int  # a cost this low is optimal
    proved: bool
    records: int  # new bests since the episode last looked
    record_work: np.ndarray = zeros(np.int64, _CAPACITY)
    record_cost: np.ndarray = zeros(np.int64, _CAPACITY)
    counts: np.ndarray = zeros(np.int64, "counter")  # which calibration regresses CPU time on
    weights: np.ndarray  # [counter], ticks a count


def new_ledger(weights: Sequence[int], bound: int = -NO_COST) -> Ledger:
    ticks = np.array(weights, np.int64)
    return Ledger({"counter": len(ticks)}, best=NO_COST, current=NO_COST, bound=bound, weights=ticks)


@kernel
def running(ledger: Ledger) -> bool:
    """A search is `while running(ledger): one small unit of work`."""
    return ledger.work < ledger.until


@kernel
def charge(ledger: Ledger, counter: int, count: int) -> None:
    ledger.counts[counter] += count
    ledger.work += count * ledger.weights[counter]


@kernel
def prove(ledger: Ledger) -> None:
    """Nothing costs less than `ledger.best`."""
    ledger.proved = True
    ledger.until = 0


@kernel
def record(ledger: Ledger, cost: int) -> None:
    """The solver found a solution that costs less than `ledger.best`."""
    ledger.best = cost
    slot = min(ledger.records, _CAPACITY - 1)
    ledger.record_work[slot] = ledger.work
    ledger.record_cost[slot] = cost
    ledger.records = slot + 1
    if ledger.records == _CAPACITY:
        ledger.until = 0  # the episode empties the records and calls again
    if cost <= ledger.bound:
        prove(ledger)
