"""Reactive tabu search over all swaps: long runs from kicks, or short ones on a population's children."""

import math

import numpy as np

from lkgym.core.parameters import Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge, running
from lkgym.kernels.rng import bits
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.qap.solvers import deltas as table
from lkgym.problems.qap.solvers.deltas import Deltas, catch_up, cheapest, move, new_deltas, pair
from lkgym.problems.qap.solvers.pool import Pool, new_pool, next_run, take
from lkgym.problems.qap.solvers.walk import Walk, WalkSolver, arrive, cost_after

COUNTERS = (*table.COUNTERS, "barred")
BARRED = len(table.COUNTERS)
DECAY = 0.005  # of the tenure, at each step to a solution that is new
MEMORY = 4096  # solutions that can be recognised
MAX_POPULATION = 200


class Tabu(Struct):
    deltas: Deltas
    pool: Pool
    depth: int  # a run ends after this many swaps without a new low
    idle: int
    swaps: int  # in this run
    tenure: float
    longest: int  # below the number of pairs, so that some swap is always allowed
    reaction: float
    recent: np.ndarray = zeros(np.uint32, "ring")  # a ring of the slots of the last swaps
    hidden: np.ndarray = zeros(np.int64, "facility")  # their deltas, while the table is searched
    key: int  # a hash: the sum of salt[0, facility] × salt[1, location], less that at the start of the run
    salt: np.ndarray = zeros(np.int64, 2, "facility")
    visited: np.ndarray = zeros(np.int64, MEMORY)  # keys


class _TabuSolver(WalkSolver):
    counters = COUNTERS

    def __init__(self, context: Context, seed: int, slots: int) -> None:
        super().__init__(context, seed)
        longest = min(self.n, context.tables.pairs - 1)
        self.tabu = Tabu(
            {"ring": 1 << self.n.bit_length(), "facility": self.n},
            deltas=new_deltas(context.tables),
            pool=new_pool(self.n, slots),
            tenure=min(2, longest),
            longest=longest,
        )
        _draw_salt(self.tabu, self.walk)

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if take(self.tabu.pool, self.walk, self.read(solution), cost):
            self.tabu.idle = 0

    def search(self) -> None:
        _search(self.tabu, self.walk)


class IteratedTabu(_TabuSolver):
    name = "tabu"
    space = {
        "depth": Real(0.1, 1000, 100, log=True),
        "kick": Real(0.05, 1, 0.4),
        "reaction": Real(0.01, 1, 0.02, log=True),
    }
    live = tuple(space)

    def __init__(self, context: Context, seed: int, depth: float, kick: float, reaction: float) -> None:
        super().__init__(context, seed, 1)
        self.steer(depth, kick, reaction)

    def steer(self, depth: float, kick: float, reaction: float) -> None:
        tabu, n = self.tabu, self.n
        tabu.depth, tabu.reaction, tabu.pool.kick = round(depth * n), reaction, round(kick * n)


class Memetic(_TabuSolver):
    name = "memetic"
    space = {
        "depth": Real(0.01, 100, 0.2, log=True),
        "breadth": Real(0.05, 2, 0.35, log=True),
        "near": Real(0, 0.5, 0.2),
        "reaction": Real(0.01, 1, 0.1, log=True),
    }
    live = tuple(space)

    def __init__(
        self, context: Context, seed: int, depth: float, breadth: float, near: float, reaction: float
    ) -> None:
        super().__init__(context, seed, MAX_POPULATION)
        self.budget = context.budget
        self.steer(depth, breadth, near, reaction)

    def steer(self, depth: float, breadth: float, near: float, reaction: float) -> None:
        tabu, n = self.tabu, self.n
        child = (0.8 + depth) * n * (300 + n * n / 6) * 1e-9  # roughly, in seconds
        tabu.pool.size = min(max(2, round(breadth * math.sqrt(self.budget / child))), MAX_POPULATION)
        tabu.depth, tabu.reaction, tabu.pool.near = round(depth * n), reaction, int(near * n)


@kernel
def _draw_salt(tabu: Tabu, walk: Walk) -> None:
    for i in range(len(walk.place)):
        tabu.salt[0, i], tabu.salt[1, i] = bits(walk.rng) >> 39, bits(walk.rng) >> 39


@kernel
def _search(tabu: Tabu, walk: Walk) -> None:
    while running(walk.ledger):
        if walk.loaded < len(walk.place):
            arrive(walk)
            tabu.deltas.built = tabu.swaps = tabu.idle = tabu.key = 0
        elif catch_up(tabu.deltas, walk):
            if tabu.idle > tabu.depth:
                next_run(tabu.pool, walk)
            else:
                _step(tabu, walk)


@kernel
def _step(tabu: Tabu, walk: Walk) -> None:
    chosen = _choose(tabu, walk)
    r, s = pair(tabu.deltas, chosen)
    salt, place, low = tabu.salt, walk.place, walk.low_cost
    tabu.key += (salt[0, r] - salt[0, s]) * (salt[1, place[s]] - salt[1, place[r]])
    tabu.recent[tabu.swaps & (len(tabu.recent) - 1)] = chosen
    tabu.swaps += 1
    move(tabu.deltas, walk, r, s)
    tabu.idle = 0 if walk.low_cost < low else tabu.idle + 1

    # The best tenure is the shortest that does not cycle, so it falls until solutions come round again.
    slot = (tabu.key >> 12) & (MEMORY - 1)
    tenure = tabu.tenure * (1 + tabu.reaction if tabu.visited[slot] == tabu.key else 1 - DECAY)
    tabu.tenure = min(max(tenure, 1.0), tabu.longest)
    tabu.visited[slot] = tabu.key


@kernel
def _choose(tabu: Tabu, walk: Walk) -> int:
    """The slot of the cheapest swap that is not a recent one, unless that gives a new low."""
    values, recent, mask = tabu.deltas.values, tabu.recent, len(tabu.recent) - 1
    count = min(int(tabu.tenure), tabu.swaps)
    first = tabu.swaps - count
    for k in range(count):
        where = recent[np.uint64((first + k) & mask)]
        change = tabu.hidden[k] = values[where]
        if cost_after(walk, min(change, 0)) >= walk.low_cost:
            values[where] = walk.tables.ceiling[0]
    chosen = cheapest(tabu.deltas)
    for k in range(count - 1, -1, -1):  # backwards, since a swap may be listed twice
        values[recent[np.uint64((first + k) & mask)]] = tabu.hidden[k]
    charge(walk.ledger, BARRED, count)
    return chosen
