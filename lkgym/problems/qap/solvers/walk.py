"""A solution that moves by swaps: what every member stands on."""

import math
from typing import ClassVar

import numpy as np

from lkgym.core.solver import Context, KernelSolver
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import NO_COST, Ledger, charge, prove, record
from lkgym.kernels.rng import Rng, below, exponential
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.qap.lanes import (
    aligned,
    any_below,
    lanes,
    load,
    load_four,
    products,
    spread,
    store,
    total,
    totals,
)
from lkgym.problems.qap.tables import Tables

COUNTERS = (
    "offers",
    "gathered",
    "scans",
    "deltas",
    "vectors",
    "swaps",
    "swapped",
    "setups",
    "runs",
    "misses",  # of the branch predictor
)
OFFERS, GATHERED, SCANS, DELTAS, VECTORS, SWAPS, SWAPPED, SETUPS, RUNS, MISSES = range(len(COUNTERS))
NEVER = -1.0  # the temperature of a scan that accepts nothing
NOISE = 512
UNIT = 2**17  # matrix entries in one unit of work


class Walk(Struct):
    tables: Tables
    ledger: Ledger
    rng: Rng
    place: np.ndarray  # [facility], its location; this costs `ledger.current`
    best: np.ndarray
    low: np.ndarray  # the best solution since the last jump
    low_cost: int
    b: np.ndarray  # `tables.b` in the order of `place`, so that a delta reads four contiguous rows
    scanned: np.ndarray  # [facility], the deltas that `scan` has computed
    # Exponential numbers. `scan` reads a stretch and renews one, which is cheaper than drawing.
    noise: np.ndarray = zeros(np.float32, NOISE)
    target: np.ndarray  # where the walk is jumping to
    loaded: int  # the rows of `b` that follow `target`; the jump is over when all do
    measure: int  # `scale` times this is four times the cost of those rows, less a constant
    constant: int
    priced: bool  # whether `constant` is known


class WalkSolver(KernelSolver):
    counters: ClassVar[tuple[str, ...]] = COUNTERS

    def __init__(self, context: Context, seed: int) -> None:
        super().__init__(context, seed)
        tables = context.tables
        self.n = len(tables.facilities)
        place, best, low, target, self._offered = (np.arange(self.n, dtype=np.uint32) for _ in range(5))
        self.walk = Walk(
            tables=tables,
            ledger=self.ledger,
            rng=self.rng,
            place=place,
            best=best,
            low=low,
            b=aligned(tables.b.shape, tables.b.dtype),
            scanned=np.zeros(self.n + 3, np.int64),
            target=target,
        )
        _prepare(self.walk)

    def read(self, solution: np.ndarray) -> np.ndarray:
        """A solution in the numbering of the tables."""
        tables = self.walk.tables
        self._offered[:] = (np.argsort(solution) if tables.flipped else solution)[tables.facilities]
        return self._offered

    def best(self) -> np.ndarray:
        return self._write(self.walk.best)

    def current(self) -> np.ndarray:
        return self._write(self.walk.place)

    def _write(self, place: np.ndarray) -> np.ndarray:
        tables = self.walk.tables
        solution = np.empty(self.n, np.int64)
        solution[tables.facilities] = place
        return np.argsort(solution) if tables.flipped else solution


@kernel
def _prepare(walk: Walk) -> None:
    for k in range(NOISE):
        walk.noise[k] = exponential(walk.rng)
    charge(walk.ledger, SETUPS, 1)


@kernel
def assign(target: np.ndarray, source: np.ndarray) -> None:
    for i in range(len(target)):
        target[i] = source[i]


@kernel
def distance(first: np.ndarray, second: np.ndarray) -> int:
    count = 0
    for i in range(len(first)):
        count += first[i] != second[i]
    return count


@kernel
def keep(walk: Walk, place: np.ndarray, cost: int) -> None:
    """Hold an offered solution if it is the best."""
    charge(walk.ledger, OFFERS, 1)
    if cost < walk.ledger.best:
        walk.ledger.best = cost
        assign(walk.best, place)


@kernel
def stand_on(walk: Walk, place: np.ndarray, cost: int) -> None:
    """Jump to a solution of known cost."""
    if distance(walk.target, place):
        assign(walk.target, place)
        walk.loaded = 0
    assign(walk.place, place)
    assign(walk.low, place)
    walk.ledger.current = walk.low_cost = cost


@kernel
def jump(walk: Walk) -> None:
    """Set off for the solution that the caller has written into `target`."""
    walk.loaded = 0
    walk.low_cost = NO_COST


@kernel
def arrive(walk: Walk) -> None:
    """One unit of a jump."""
    tables, target, b, n = walk.tables, walk.target, walk.b, len(walk.place)
    width, last = b.shape[1], tables.planes * n
    first = walk.loaded
    walk.loaded = min(n, first + UNIT // width)
    measure = walk.measure if first else 0
    for i in range(first, walk.loaded):
        row, source = b[i], tables.b[target[i]]
        for start in range(0, last, n):
            for j in range(n):
                row[np.uint64(start + j)] = source[np.uint64(start + target[j])]
        if tables.diagonal:
            row[last] = source[last]
            measure += np.int64(tables.a[i, last]) * row[last]
        sums = products(spread(b, 0), spread(b, 0))
        for k in range(i * width, (i + 1) * width, lanes(b)):
            sums = sums + products(load(tables.a, k), load(b, k))
        measure += total(sums)
    walk.measure = measure
    charge(walk.ledger, GATHERED, (walk.loaded - first) * width)
    if walk.loaded == n:
        if not walk.priced:  # the first jump is to an offered solution
            walk.constant, walk.priced = 4 * walk.ledger.current - tables.scale * measure, True
        assign(walk.place, target)
        _reach(walk, (walk.constant + tables.scale * measure) >> 2)
        if tables.pairs == 0:  # all facilities are twins, so all solutions cost the same
            walk.loaded = 0  # and no search may begin
            prove(walk.ledger)


@kernel
def scan(walk: Walk, r: int, first: int, last: int, temperature: float) -> int:
    """Compute the deltas of r with `first` to `last - 1`, until the Metropolis rule accepts one.

    Returns that facility, or else `last`. Four swaps share their loads of row r, and one random threshold.
    """
    a, b, scanned = walk.tables.a, walk.b, walk.scanned
    width, accepted, s = a.shape[1], last, first
    cursor = 0
    if temperature != NEVER:
        cursor = below(walk.rng, NOISE)
        walk.noise[cursor] = exponential(walk.rng)
    while s < last and accepted == last:
        sum0 = sum1 = sum2 = sum3 = products(spread(b, 0), spread(b, 0))
        for k in range(r * width, (r + 1) * width, lanes(b)):
            ar, br, at = load(a, k), load(b, k), k + (s - r) * width
            sum0 = sum0 + products(ar - load(a, at), load(b, at) - br)
            sum1 = sum1 + products(ar - load(a, at + width), load(b, at + width) - br)
            sum2 = sum2 + products(ar - load(a, at + 2 * width), load(b, at + 2 * width) - br)
            sum3 = sum3 + products(ar - load(a, at + 3 * width), load(b, at + 3 * width) - br)
        mutual = load_four(a, r * width + s) * load_four(b, r * width + s)
        four = totals(sum0, sum1, sum2, sum3) + mutual + mutual
        store(scanned, s, four)
        if temperature != NEVER:
            threshold = math.ceil(min(temperature * walk.noise[cursor], 2.0**62))
            cursor = (cursor + 1) % NOISE
            if any_below(four, spread(scanned, threshold)):
                accepted = s
                while accepted < last and scanned[accepted] >= threshold:
                    accepted += 1
        s += 4
    charge(walk.ledger, SCANS, 1)
    charge(walk.ledger, DELTAS, s - first)
    charge(walk.ledger, VECTORS, (s - first) * (width // lanes(b)))
    return accepted


@kernel
def cost_after(walk: Walk, change: int) -> int:
    """The cost after a swap with this delta."""
    return walk.ledger.current + (change * walk.tables.scale >> 1)


@kernel
def swap(walk: Walk, r: int, s: int, change: int) -> None:
    b, place, n = walk.b, walk.place, len(walk.place)
    width = b.shape[1]
    for k in range(0, width, lanes(b)):
        first, second = load(b, r * width + k), load(b, s * width + k)
        store(b, r * width + k, second)
        store(b, s * width + k, first)
    for plane in range(walk.tables.planes):
        left, right = np.uint64(plane * n + r), np.uint64(plane * n + s)
        for i in range(n):
            b[i, left], b[i, right] = b[i, right], b[i, left]
    place[r], place[s] = place[s], place[r]
    walk.target[r], walk.target[s] = place[r], place[s]
    charge(walk.ledger, SWAPS, 1)
    charge(walk.ledger, SWAPPED, walk.tables.planes * n)
    _reach(walk, cost_after(walk, change))


@kernel
def _reach(walk: Walk, cost: int) -> None:
    walk.ledger.current = cost
    if cost < walk.low_cost:
        walk.low_cost = cost
        assign(walk.low, walk.place)
        if cost < walk.ledger.best:
            assign(walk.best, walk.place)
            record(walk.ledger, cost)
