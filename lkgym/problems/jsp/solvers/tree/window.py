"""A neighbourhood of the current schedule: a run of its operations, in order of time, as a small shop.

All that comes before or after the run keeps its order, and shrinks to margins on the operations inside.
"""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import charge
from lkgym.kernels.rng import Rng, below
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.jsp.shop import Shop
from lkgym.problems.jsp.solvers.graph import COPIED, Graph, trace
from lkgym.problems.jsp.solvers.loading import begin_load
from lkgym.problems.jsp.solvers.tree.decisions import precede
from lkgym.problems.jsp.solvers.tree.engine import VISITS, Engine, add, begin_model

KINDS = EVERYTHING, MACHINES, JOBS = range(3)  # what is set free inside the window
FREE = 0.6  # the share of the machines or jobs


class Window(Struct):
    shop: Shop
    graph: Graph
    low: int  # places in `graph.order`
    high: int
    operation: np.ndarray = zeros(np.uint32, "node")
    end: np.ndarray = zeros(np.int64, "node")  # the schedule that is being put together
    counts: np.ndarray = zeros(np.uint32, "machine")
    last: np.ndarray = zeros(np.int64, "machine")  # its latest operation that keeps its order
    free: np.ndarray = zeros(np.bool_, "group")  # [machine] or [job]


def new_window(shop: Shop, graph: Graph) -> Window:
    lengths = {"node": len(graph.end), "machine": shop.machines, "group": max(shop.jobs, shop.machines)}
    window = Window(lengths, shop=shop, graph=graph)
    window.operation[graph.node] = np.arange(shop.size)
    return window


@kernel
def open_window(w: Window, e: Engine, rng: Rng, count: int, kind: int, kick: bool) -> None:
    """Load a random window of `count` operations. A kick reverses one of its critical precedences."""
    shop, graph = w.shop, w.graph
    # Drawing past the ends gives the first and last operations their share of windows.
    w.low = min(max(below(rng, shop.size - count // 2 + 1) - count // 4, 0), shop.size - count)
    w.high = w.low + count
    if kind != EVERYTHING:
        groups = shop.machines if kind == MACHINES else shop.jobs
        wanted = int(FREE * groups) + 1
        for group in range(groups):
            w.free[group] = below(rng, groups - group) < wanted
            wanted -= w.free[group]
        charge(e.ledger, VISITS, groups)
    node = _critical_node(w, e, rng) if kick else 0
    if node:
        w.free[graph.machine[node] if kind == MACHINES else shop.job[w.operation[node]]] = True
    _load(w, e, kind)
    if node:
        precede(e, e.slot[w.operation[graph.after[node]]], e.slot[w.operation[node]])


@kernel
def _critical_node(w: Window, e: Engine, rng: Rng) -> int:
    """A random node that a critical path leaves along its machine, within the window; 0 if there is none."""
    graph, chosen, seen = w.graph, 0, 0
    trace(graph, e.ledger, rng)
    for k in range(graph.length - 1):
        node, following = signed(graph.path[k]), signed(graph.path[k + 1])
        if following != node + 1 and graph.place[node] >= w.low and graph.place[following] < w.high:
            seen += 1
            chosen = chosen if below(rng, seen) else node
    return chosen


@kernel
def _load(w: Window, e: Engine, kind: int) -> None:
    shop, graph = w.shop, w.graph
    nodes = graph.order[w.low : w.high]
    for machine in range(shop.machines):
        w.counts[machine], w.last[machine], e.changed[machine] = 0, -1, True
    for node in nodes:
        w.counts[graph.machine[node]] += 1
    begin_model(e, w.counts)
    for node in nodes:
        operation, machine = w.operation[node], graph.machine[node]
        linked = shop.job_prev[operation] != shop.size and graph.place[node - 1] >= w.low
        after = graph.tail[node + 1] if graph.place[node + 1] >= w.high else 0
        i = add(e, shop, operation, 0 if linked else graph.end[node - 1], after, linked)
        if kind != EVERYTHING and not w.free[machine if kind == MACHINES else shop.job[operation]]:
            if w.last[machine] >= 0:
                precede(e, w.last[machine], i)
            w.last[machine] = i
    for machine in range(shop.machines):
        low, high = e.first[machine], e.first[machine + 1]
        if low < high:
            before = graph.end[graph.before[graph.node[e.operation[low]]]]
            after = graph.tail[graph.after[graph.node[e.operation[high - 1]]]]
            for i in range(low, high):
                e.margin[2 * i] = max(e.margin[2 * i], before)
                e.margin[2 * i + 1] = max(e.margin[2 * i + 1], after)
    charge(e.ledger, VISITS, 4 * len(nodes) + shop.machines)


@kernel
def note_schedule(w: Window, e: Engine) -> int:
    """Keep the engine's earliest starts. Returns the longest path through the window."""
    cost = 0
    for i in range(e.size):
        end = w.end[w.graph.node[e.operation[i]]] = e.bound[2 * i] + e.duration[i]
        cost = max(cost, end + e.margin[2 * i + 1])
    charge(e.ledger, VISITS, e.size)
    return cost


@kernel
def adopt(w: Window, e: Engine) -> None:
    """Have the graph load the noted schedule, with all after the window delayed to make room for it."""
    graph, delay = w.graph, 0
    for node in graph.order[: w.low]:
        w.end[node] = graph.end[node]
    for node in graph.order[w.low : w.high]:
        delay = max(delay, w.end[node] - graph.end[node])
    for node in graph.order[w.high : graph.size]:
        w.end[node] = graph.end[node] + delay
    charge(e.ledger, COPIED, graph.size)
    begin_load(graph, w.end, e.ledger)
