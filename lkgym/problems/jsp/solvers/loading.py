"""Turning times into a graph, in stages that stay short on the largest shops."""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import Ledger, charge
from lkgym.problems.jsp.solvers.graph import SORTED, Graph, at, update

_SORT, _TIME = 1, 10  # stages 1 to 8 sort by one byte each, and the next links the machines


@kernel
def begin_sort(graph: Graph, ledger: Ledger) -> None:
    """Head for the schedule that orders each machine by `graph.key`, and ties by node.

    Keys that never fall along a job cannot make a cycle.
    """
    used = at(0)
    for place, node in enumerate(graph.node):
        graph.order[place] = node
        used |= graph.key[node]
    graph.stage, graph.unsorted = _SORT, signed(used)
    charge(ledger, SORTED, graph.size)


@kernel
def begin_load(graph: Graph, end: np.ndarray, ledger: Ledger) -> None:
    """Head for the schedule with these ends. Of two that start together, one with no duration goes first."""
    for node in range(len(end)):
        graph.key[node] = at(end[node] - graph.duration[node]) << at(1) | at(graph.duration[node] > 0)
    begin_sort(graph, ledger)


@kernel
def continue_load(graph: Graph, ledger: Ledger) -> None:
    """One stage. Until the last, `graph.end` still holds the previous schedule."""
    if graph.stage == _TIME:
        graph.stage = 0
        update(graph, 0, graph.size - 1, ledger)
        return
    order, tally = graph.order[: graph.size], graph.tally
    for i in range(len(tally)):
        tally[i] = 0
    if graph.unsorted:
        _sort_by_byte(graph, at(8 * (graph.stage - _SORT)))
        graph.unsorted = signed(at(graph.unsorted) >> at(8))
        graph.stage += 1
    else:
        for place, node in enumerate(order):
            previous = tally[graph.machine[node]]
            graph.before[node], graph.after[previous], graph.after[node] = previous, node, 0
            graph.place[node], tally[graph.machine[node]] = place, node
        graph.stage = _TIME
    charge(ledger, SORTED, graph.size + len(tally))


@kernel
def _sort_by_byte(graph: Graph, shift: np.uint64) -> None:
    order, spare, tally = graph.order, graph.spare, graph.tally
    for place in range(graph.size):
        node = spare[place] = order[place]
        tally[graph.key[node] >> shift & at(255)] += 1
    total = 0
    for digit in range(256):
        tally[digit], total = total, total + tally[digit]
    for node in spare[: graph.size]:
        byte = graph.key[node] >> shift & at(255)
        order[tally[byte]] = node
        tally[byte] += 1
