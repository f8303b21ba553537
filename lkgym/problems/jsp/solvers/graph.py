"""The disjunctive graph that every local search walks on, and its one kind of move.

Nodes are the operations with an empty node between jobs, so a job's neighbours are `node ± 1` and no
loop asks whether they exist. Node 0 also ends each machine's list. Much of the code works in both
directions of time: `step` is 1 with (`end`, `before`), and -1 with (`tail`, `after`).
"""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import Ledger, charge, record
from lkgym.kernels.rng import Rng, below, bits
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.jsp.shop import Shop

COUNTERS = ("iterations", "swept", "reordered", "traced", "copied", "sorted", "offers", "setups", "allocated")
ITERATIONS, SWEPT, REORDERED, TRACED, COPIED, SORTED, OFFERS, SETUPS, ALLOCATED = range(len(COUNTERS))

at = np.uint64  # an unsigned index skips the check for counting from the end


class Graph(Struct):
    size: int  # operations
    makespan: int
    length: int  # of the critical path
    blocks: int
    stage: int  # of loading a schedule; 0 when there is none to load
    unsorted: int  # the bits in which the keys may differ and that loading has yet to sort by
    node: np.ndarray  # [operation]
    sources: np.ndarray  # [job], its first node
    duration: np.ndarray = zeros(np.int64, "node")
    machine: np.ndarray = zeros(np.uint32, "node")
    before: np.ndarray = zeros(np.uint32, "node")  # the previous one on its machine
    after: np.ndarray = zeros(np.uint32, "node")
    end: np.ndarray = zeros(np.int64, "node")  # the longest path up to its end: this is the current schedule
    tail: np.ndarray = zeros(np.int64, "node")  # the longest path from its start
    best: np.ndarray = zeros(np.int64, "node")  # `end` in the best schedule held
    order: np.ndarray = zeros(np.uint32, "node")  # the operations' nodes in a topological order
    place: np.ndarray = zeros(np.uint32, "node")  # in `order`
    path: np.ndarray = zeros(np.uint32, "node")  # a critical path
    block_first: np.ndarray = zeros(np.uint32, "node")  # where in `path` each block begins, then `length`
    key: np.ndarray = zeros(np.uint64, "node")  # what loading sorts by
    carried: np.ndarray = zeros(np.uint8, "node")  # scratch, all zero between moves
    spare: np.ndarray = zeros(np.uint32, "node")  # scratch
    tally: np.ndarray = zeros(np.uint32, "bucket")  # scratch, [digit] or [machine]


def new_graph(shop: Shop) -> Graph:
    node = np.arange(1, shop.size + 1, dtype=np.uint32) + shop.job
    lengths = {"node": shop.size + shop.jobs + 1, "bucket": max(256, shop.machines)}
    graph = Graph(lengths, size=shop.size, node=node, sources=node[shop.job_first[:-1]])
    graph.duration[node], graph.machine[node] = shop.duration[:-1], shop.machine
    return graph


@kernel
def copy(source: np.ndarray, target: np.ndarray, ledger: Ledger) -> None:
    for i in range(len(source)):
        target[i] = source[i]
    charge(ledger, COPIED, len(source))


@kernel
def _relax(near: np.ndarray, behind: np.ndarray, duration: np.ndarray, node: int, step: int) -> None:
    near[at(node)] = max(near[at(node - step)], near[behind[at(node)]]) + duration[at(node)]


@kernel
def update(graph: Graph, low: int, high: int, ledger: Ledger) -> None:
    """Recompute ends from place `low` on and tails from `high` back, and keep a new best."""
    order, duration, end, tail = graph.order, graph.duration, graph.end, graph.tail
    # Each sweep waits on its own results, so two at once are faster than one after the other.
    both = min(graph.size - low, high + 1)
    for offset in range(both):
        _relax(end, graph.before, duration, order[at(low + offset)], 1)
        _relax(tail, graph.after, duration, order[at(high - offset)], -1)
    for place in range(low + both, graph.size):
        _relax(end, graph.before, duration, order[at(place)], 1)
    for place in range(high - both, -1, -1):
        _relax(tail, graph.after, duration, order[at(place)], -1)
    makespan = 0
    for node in graph.sources:
        makespan = max(makespan, tail[node])
    charge(ledger, SWEPT, graph.size - low + high + 1 + len(graph.sources))
    graph.makespan = ledger.current = makespan
    if makespan < ledger.best:
        copy(end, graph.best, ledger)
        record(ledger, makespan)


@kernel
def trace(graph: Graph, ledger: Ledger, rng: Rng) -> None:
    """Find a random critical path and its blocks."""
    tail, path, block_first, sources = graph.tail, graph.path, graph.block_first, graph.sources
    job = below(rng, len(sources))
    while tail[sources[at(job)]] != graph.makespan:
        job = job + 1 if job + 1 < len(sources) else 0
    node, coins = signed(sources[job]), bits(rng)
    length, blocks = 0, 1
    while True:
        path[at(length)] = node
        length += 1
        following = signed(graph.after[at(node)])
        by_job, by_machine = tail[at(node + 1)], tail[at(following)]
        if by_job | by_machine == 0:
            break
        # No branches here, since no processor can predict where a block ends.
        stays = (by_machine + (coins >> (length & 31) & 1) > by_job) & (following != node + 1)
        block_first[at(blocks)] = length
        blocks += 1 - stays
        node = following if stays else node + 1
    block_first[blocks] = length
    graph.length, graph.blocks = length, blocks
    charge(ledger, ITERATIONS, 1)
    charge(ledger, TRACED, length)


@kernel
def can_pass(graph: Graph, far: np.ndarray, mover: int, anchor: int, step: int) -> bool:
    """Whether `mover` can go just past `anchor`, because its job surely does not lead there."""
    successor = at(mover + step)
    return (far[successor] - graph.duration[successor] < far[at(anchor)]) & (mover + step != anchor)


@kernel
def move(graph: Graph, mover: int, anchor: int, ledger: Ledger) -> None:
    """Take `mover` just past `anchor` on their machine. The caller knows that this makes no cycle."""
    order, place, carried, spare = graph.order, graph.place, graph.carried, graph.spare
    first, last = signed(place[at(mover)]), signed(place[at(anchor)])
    step = 1 if first < last else -1
    behind, ahead = (graph.before, graph.after) if first < last else (graph.after, graph.before)
    ahead[behind[mover]], behind[ahead[mover]] = ahead[mover], behind[mover]
    behind[mover], ahead[mover] = anchor, ahead[anchor]
    behind[ahead[anchor]] = ahead[anchor] = mover

    # Between the two, the mover carries along all that depends on it. The rest closes up.
    carried[mover], spare[0] = 1, mover
    count, free = 1, first
    for offset in range(1, abs(last - first) + 1):
        node = order[at(first + step * offset)]
        follows = carried[node] = carried[at(node - step)] | carried[behind[node]]
        spare[at(count)] = order[at(free)] = node
        place[node] = free
        count += follows
        free += step - step * follows
    for i in range(count):
        node = spare[i]
        order[at(free)], place[node], carried[node] = node, free, 0
        free += step
    charge(ledger, REORDERED, abs(last - first))
    update(graph, min(first, last), max(first, last), ledger)


@kernel
def swap_at_random(graph: Graph, ledger: Ledger, rng: Rng) -> None:
    """Swap a node of the traced path with the next on its machine, where that is safe."""
    start = below(rng, graph.length)
    for offset in range(graph.length):
        node = graph.path[(start + offset) % graph.length]
        following = graph.after[node]
        if following and can_pass(graph, graph.tail, node, following, 1):
            move(graph, node, following, ledger)
            return
