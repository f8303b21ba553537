"""Awkward shops, and slow but plain twins of the local searches' kernels."""

from functools import cache
from graphlib import TopologicalSorter
from itertools import pairwise

import numpy as np

from lkgym.core.clock import TICKS
from lkgym.core.parameters import complete
from lkgym.core.solver import Context
from lkgym.problems.jsp.instance import JobShop
from lkgym.problems.jsp.problem import JobShopProblem
from lkgym.problems.jsp.solvers.loading import continue_load

PROBLEM = JobShopProblem()


@cache
def awkward(seed):
    """Ragged jobs that skip and revisit machines, with many ties and zeros, or with huge durations."""
    rng = np.random.default_rng(seed)
    lengths, machines = rng.integers(1, 8, rng.integers(1, 8)), rng.integers(1, 5)
    top = rng.choice([2, 4, 99, 2**54])
    return JobShop(
        machines=[3 * rng.integers(machines, size=length) for length in lengths],
        durations=[rng.integers(top, size=length) for length in lengths],
    )


def member(solver, instance, seed=0, budget=1.0, bound=None, weights=None, **parameters):
    """A solver that has been offered the first schedule."""
    start = PROBLEM.start(instance, seed)
    context = Context(instance, start.tables, bound, budget, PROBLEM.weights if weights is None else weights)
    built = solver(context, seed, **complete(solver.space, parameters))
    built.offer(start.solution, start.cost)
    return built


def run(solver, seconds):
    left = round(seconds * TICKS)
    while left > 0 and not solver.ledger.proved:
        left -= solver.run(left)[0]


def unit(solver):
    """Exactly one unit of the search."""
    solver.ledger.until = solver.ledger.work + 1
    solver.search()


def loaded(solver):
    while solver.graph.stage:
        continue_load(solver.graph, solver.ledger)
    return solver.graph


def sequences(graph):
    """The nodes of each machine, in order."""
    found = [[node] for node in graph.node.tolist() if not graph.before[node]]
    for sequence in found:
        while following := int(graph.after[sequence[-1]]):
            sequence.append(following)
    return sorted(found, key=min)


def longest_paths(graph, orders):
    """Ends and tails by node, from nothing but the orders. Raises on a cycle."""
    nodes = graph.node.tolist()
    arcs = [(a, b) for a, b in pairwise(nodes) if b == a + 1]
    arcs += [arc for order in orders for arc in pairwise(order)]
    both = []
    for directed in arcs, [(b, a) for a, b in arcs]:
        sources = {node: [a for a, b in directed if b == node] for node in nodes}
        length = [0] * len(graph.end)
        for node in TopologicalSorter(sources).static_order():
            length[node] = int(graph.duration[node]) + max((length[a] for a in sources[node]), default=0)
        both.append(length)
    return both


def moved(orders, mover, anchor):
    """The orders with `mover` just past `anchor`."""
    orders = [list(order) for order in orders]
    order = next(order for order in orders if mover in order)
    target = order.index(anchor)
    order.remove(mover)
    order.insert(target, mover)
    return orders


def blocks(graph):
    edges = graph.block_first[: graph.blocks + 1]
    return [graph.path[low:high].tolist() for low, high in pairwise(edges)]
