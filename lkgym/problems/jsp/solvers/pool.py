"""A pool of good schedules that keeps its members apart."""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.jsp.solvers.graph import COPIED, SORTED, Graph, copy


class Pool(Struct):
    """Each array has one row more than the capacity, for the newcomer."""

    capacity: int
    count: int
    spread: float  # the mean distance between members when the pool first filled
    cost: np.ndarray = zeros(np.int64, "member")
    end: np.ndarray = zeros(np.int64, "member", "node")
    turn: np.ndarray = zeros(np.int32, "member", "node")  # the position on its machine
    distance: np.ndarray = zeros(np.int64, "member", "member")  # the sum of the differences in `turn`


def new_pool(capacity: int, nodes: int) -> Pool:
    return Pool({"member": capacity + 1, "node": nodes}, capacity=capacity)


@kernel
def admit(pool: Pool, graph: Graph, spacing: float, ledger: Ledger) -> None:
    """Add the graph's schedule. A full pool then drops one, which may be the newcomer.

    Members closer than `spacing` times the pool's first spread count as crowded.
    """
    new, turn = pool.capacity, pool.turn[pool.capacity]
    pool.cost[new] = graph.makespan
    for node in graph.order[: graph.size]:
        turn[node] = turn[graph.before[node]] + 1
    for member in range(pool.count):
        total, other = 0, pool.turn[member]
        for node in range(len(turn)):
            total += abs(turn[node] - other[node])
        pool.distance[member, new] = pool.distance[new, member] = total
    charge(ledger, SORTED, graph.size)
    charge(ledger, COPIED, pool.count * len(turn))

    if pool.count < pool.capacity:
        slot = pool.count
        pool.count += 1
        for member in range(slot):
            pool.spread += pool.distance[member, new] / (new * (new - 1) / 2)
    else:
        slot = least_useful(pool, max(1.0, spacing * pool.spread))
    pool.cost[slot] = graph.makespan
    copy(graph.end, pool.end[slot], ledger)
    copy(turn, pool.turn[slot], ledger)
    for member in range(pool.count):
        pool.distance[member, slot] = pool.distance[slot, member] = pool.distance[member, new]


@kernel
def least_useful(pool: Pool, radius: float) -> int:
    """The member nearest to a better one if any is within the radius, or else the worst.

    Of two with one cost, the later counts as better, so that the pool can drift along a plateau.
    """
    chosen, chosen_room = 0, radius + 1
    for member in range(pool.capacity + 1):
        room = radius
        for other in range(pool.capacity + 1):
            if pool.cost[other] < pool.cost[member] + (other > member):
                room = min(room, pool.distance[member, other])
        if room < chosen_room or (room == chosen_room and pool.cost[member] > pool.cost[chosen]):
            chosen, chosen_room = member, room
    return chosen
