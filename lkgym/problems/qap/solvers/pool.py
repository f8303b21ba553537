"""Where each run of a search begins: a kick away from one solution, or a child of two."""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import NO_COST, charge
from lkgym.kernels.rng import below, shuffle
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.qap.solvers.walk import RUNS, Walk, assign, distance, jump, keep, stand_on

PATIENCE = 10  # runs for each slot that may fail to improve a population, before it is replaced


class Pool(Struct):
    places: np.ndarray = zeros(np.uint32, "slot", "facility")
    costs: np.ndarray = zeros(np.int64, "slot")
    size: int  # the slots that it may use
    count: int  # those that are taken
    stale: int  # runs since it last improved
    kick: int  # facilities that a kick shuffles
    near: int  # solutions that differ in no more facilities than this compete for one slot
    offered: np.ndarray = zeros(np.uint32, "facility")  # the last offer
    order: np.ndarray  # the facilities, shuffled for each use
    holders: np.ndarray = zeros(np.uint32, "facility")  # by location, its facility in a child


def new_pool(n: int, slots: int, near: float = 0) -> Pool:
    order = np.arange(n, dtype=np.uint32)
    return Pool({"slot": slots, "facility": n}, size=slots, near=int(near * n), order=order)


@kernel
def take(pool: Pool, walk: Walk, place: np.ndarray, cost: int) -> bool:
    """Decline a solution seen before; add a new one to a population, or else move to it. Whether it moved."""
    first = walk.ledger.best == NO_COST
    seen = not first and (distance(place, walk.best) == 0 or distance(place, pool.offered) == 0)
    keep(walk, place, cost)
    assign(pool.offered, place)
    if seen:
        return False
    if first or pool.size == 1:
        pool.count = 0
        stand_on(walk, place, cost)
        return True
    admit(pool, place, cost)
    return False


@kernel
def admit(pool: Pool, place: np.ndarray, cost: int) -> None:
    """A solution competes with a close relative if it has one, and else with the worst."""
    while pool.count > pool.size:  # it has been steered to a smaller size
        slot = _worst(pool)
        pool.count -= 1
        pool.costs[slot] = pool.costs[pool.count]
        assign(pool.places[slot], pool.places[pool.count])
    slot, nearest = 0, len(place) + 1
    for k in range(pool.count):
        apart = distance(pool.places[k], place)
        if apart < nearest:
            slot, nearest = k, apart
    if nearest > pool.near and pool.count < pool.size:
        slot = pool.count
        pool.costs[slot] = NO_COST
        pool.count += 1
    elif nearest > pool.near:
        slot = _worst(pool)
    pool.stale = 0 if cost < pool.costs[slot] else pool.stale + 1
    if cost <= pool.costs[slot]:
        pool.costs[slot] = cost
        assign(pool.places[slot], place)


@kernel
def _worst(pool: Pool) -> int:
    worst = 0
    for k in range(pool.count):
        if pool.costs[k] > pool.costs[worst]:
            worst = k
    return worst


@kernel
def next_run(pool: Pool, walk: Walk) -> None:
    """File the best solution of the run that has ended, and jump to the start of the next."""
    rng, slots = walk.rng, pool.size
    admit(pool, walk.low, walk.low_cost)
    charge(walk.ledger, RUNS, len(walk.place))
    if slots > 1 and pool.stale > PATIENCE * slots:
        pool.count = 0
    jump(walk)
    shuffle(rng, pool.order)
    if pool.count < slots:
        _scramble(pool, walk, len(walk.place))
    elif slots == 1:
        assign(walk.target, pool.places[0])
        _scramble(pool, walk, pool.kick)
    else:
        mother = below(rng, slots)
        father = (mother + 1 + below(rng, slots - 1)) % slots
        _cross(pool, walk, pool.places[mother], pool.places[father])


@kernel
def _scramble(pool: Pool, walk: Walk, count: int) -> None:
    order, target = pool.order, walk.target
    for k in range(1, count):
        i, j = order[k], order[below(walk.rng, k + 1)]
        target[i], target[j] = target[j], target[i]


@kernel
def _cross(pool: Pool, walk: Walk, mother: np.ndarray, father: np.ndarray) -> None:
    """The mother, with the father's assignments swapped in wherever a random row is below its mean.

    In a matrix of distances that is a region round one site, as in Drezner's cohesive crossover. In one of
    flows it is a scattered subset. Both are useful, so there is no need to know which matrix is which.
    """
    child, holders, n = walk.target, pool.holders, len(mother)
    by_location = below(walk.rng, 2) == 1
    row = (walk.tables.b if by_location else walk.tables.a)[below(walk.rng, n)]
    mean = 0.0
    for i in range(n):
        child[i], holders[mother[i]] = mother[i], i
        mean += row[i]
    mean /= n
    for i in pool.order:
        if row[father[i] if by_location else i] < mean:
            j = holders[father[i]]
            child[i], child[j] = child[j], child[i]
            holders[child[i]], holders[child[j]] = i, j
