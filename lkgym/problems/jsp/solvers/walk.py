"""A tabu walk in the N7 neighbourhood of Zhang et al. (2007), with each move estimated in constant time.

A move takes the first or last operation of a critical block inside it, or an inner one to either end.
Its estimate is the longest path through the operations that it reorders (Balas and Vazacopoulos, 1998).
"""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import NO_COST, Ledger
from lkgym.kernels.rng import Rng, bits, uniform
from lkgym.kernels.structs import Struct
from lkgym.problems.jsp.solvers.graph import Graph, at, can_pass, move, swap_at_random, trace
from lkgym.problems.jsp.solvers.loading import begin_load

_REFRESH = 256  # iterations; moves bunch dependent nodes in the order, which slows the sweeps


class Walk(Struct):
    tenure: float  # a reversed arc stays so for between one and two times this many iterations
    time: int
    aspiration: int  # a move estimated below this is never tabu
    coins: int  # random bits that break ties
    value: int  # the estimate of the best allowed move so far
    mover: int
    anchor: int
    tabu_until: np.ndarray  # by a hash of the arc: a table of all arcs would not fit large shops


def new_walk(size: int, tenure: float) -> Walk:
    return Walk(tenure=tenure, tabu_until=np.zeros(1 << max(11, size.bit_length()), np.int64))


@kernel
def forget(walk: Walk) -> None:
    """Let every tabu run out."""
    walk.time += 1 << 16


@kernel
def _slot(walk: Walk, mover: int, anchor: int, step: int) -> np.uint64:
    """The same for an arc from either end, and different for its reverse."""
    code = (mover - anchor) * step * 0x9E3779B1 + (mover + anchor) * 0x2545F491
    return at(code >> 12 & len(walk.tabu_until) - 1)


@kernel
def _consider(
    walk: Walk, graph: Graph, far: np.ndarray, mover: int, anchor: int, step: int, value: int
) -> None:
    if value <= walk.value:
        free = (walk.tabu_until[_slot(walk, mover, anchor, step)] < walk.time) | (value < walk.aspiration)
        wins = (value < walk.value) | (walk.coins >> (mover & 31) & 1)
        if free & wins & can_pass(graph, far, mover, anchor, step):
            walk.value, walk.mover, walk.anchor = value, mover, anchor


@kernel
def scan(walk: Walk, graph: Graph, start: int, count: int, step: int) -> None:
    """Consider each move that changes the operation at one end of a block, `graph.path[start]`."""
    near, far = (graph.end, graph.tail) if step > 0 else (graph.tail, graph.end)
    behind, ahead = (graph.before, graph.after) if step > 0 else (graph.after, graph.before)
    first = graph.path[at(start)]
    free, first_length = near[behind[first]], graph.duration[first]
    first_ready, first_rest = near[at(first - step)], far[at(first + step)]
    # With `first` taken out, the others so far end at `early`, and the longest path leaves them at `longest`.
    early, longest = free, 0
    # With it left in, they are one segment. Its longest paths run from machine to machine (`through`),
    # from a job to the machine (`into`), from the machine to a job (`out`) and from job to job (`across`).
    through, into, out = first_length, first_ready + first_length, first_length + first_rest
    across = into + first_rest
    for offset in range(1, count):
        node = graph.path[at(start + step * offset)]
        length, ready, rest = graph.duration[node], near[at(node - step)], far[at(node + step)]
        beyond = far[ahead[node]]

        early = max(early, ready) + length
        longest = max(longest, early + rest)
        value = max(longest, max(early, first_ready) + first_length + max(first_rest, beyond))
        _consider(walk, graph, far, first, node, step, value)
        if offset > 1:
            value = max(free, ready) + length + max(rest, out, through + beyond)
            _consider(walk, graph, near, node, first, -step, max(value, across, into + beyond))

        through += length
        into = max(into, ready) + length
        out, across = max(out, through + rest), max(across, into + rest)


@kernel
def advance(walk: Walk, graph: Graph, ledger: Ledger, rng: Rng) -> None:
    """Make the best move that is not tabu, or a random swap if there is none."""
    trace(graph, ledger, rng)
    walk.time += 1
    walk.value, walk.coins = NO_COST, bits(rng)
    for block in range(graph.blocks):
        start = signed(graph.block_first[block])
        count = graph.block_first[block + 1] - start
        # A new first operation cannot shorten the first block, nor a new last one the last.
        if (count > 1) & (block > 0):
            scan(walk, graph, start, count, 1)
        if (count > 1 + (block > 0)) & (block < graph.blocks - 1):
            scan(walk, graph, start + count - 1, count, -1)
    if walk.value == NO_COST:
        swap_at_random(graph, ledger, rng)
        return
    mover = node = walk.mover
    step = 1 if graph.place[mover] < graph.place[walk.anchor] else -1
    ahead = graph.after if step > 0 else graph.before
    until = walk.time + int(walk.tenure * (1 + uniform(rng)))
    while node != walk.anchor:
        node = ahead[at(node)]
        walk.tabu_until[_slot(walk, node, mover, step)] = until
    move(graph, mover, walk.anchor, ledger)
    if walk.time % _REFRESH == 0:
        begin_load(graph, graph.end, ledger)
