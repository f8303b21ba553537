"""The state of the propagation engine, and how a shop or a part of one is loaded into it.

The engine numbers its operations machine by machine. Operation i has two ends: `bound[2 * i]` is its
earliest start, and `bound[2 * i + 1]` is minus its latest end. Both only rise, and the second is the
first with time reversed, so each rule is written once for an end `x` and its mirror `x ^ 1`.
"""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.jsp.shop import Shop
from lkgym.problems.jsp.solvers import graph
from lkgym.problems.jsp.solvers.graph import at

# One ledger serves the engine and, in large-neighbourhood search, the graph of the current schedule.
COUNTERS = (*graph.COUNTERS, "nodes", "events", "pairs", "sets", "steps", "choices", "points", "visits")
NODES, EVENTS, PAIRS, SETS, STEPS, CHOICES, POINTS, VISITS = range(len(graph.COUNTERS), len(COUNTERS))

NONE = 2**32 - 1
UNIT = 400_000  # inner-loop steps that make one unit of work
SET_LIMIT = 1000  # on a machine with more operations, the quadratic rules give way to the pairwise one
MAX_DECISIONS = 2**19
MAX_TRAIL = 2**18


class Queue(Struct):
    """First in, first out, with no item twice. The ring's length is a power of two."""

    front: int
    back: int
    ring: np.ndarray = zeros(np.uint32, "place")
    waiting: np.ndarray = zeros(np.bool_, "item")


class Engine(Struct):
    ledger: Ledger
    size: int
    machines: int
    horizon: int  # every job must end by this. Lower it at any time; raise it only with `clear`
    imposed: int  # the horizon that the bounds reflect
    stale: bool  # the bounds must be derived afresh
    failed: bool
    culprit: int  # the operation whose window closed
    # The model
    first: np.ndarray = zeros(np.uint32, "machine + 1")  # where each machine's operations begin
    filled: np.ndarray = zeros(np.uint32, "machine + 1")  # while loading
    operation: np.ndarray = zeros(np.uint32, "operation")  # its number in the shop
    slot: np.ndarray = zeros(np.uint32, "shop's operation")  # the inverse
    sequence: np.ndarray = zeros(np.uint32, "operation")  # the operations as they were added
    machine: np.ndarray = zeros(np.uint32, "operation")
    job: np.ndarray = zeros(np.uint32, "operation")
    duration: np.ndarray = zeros(np.int64, "operation")
    margin: np.ndarray = zeros(np.int64, "end")  # the time kept free after 0, or before the horizon
    follower: np.ndarray = zeros(np.uint32, "end")  # the like end of the job's next operation that way
    # What the search has decided, and what follows from it
    bound: np.ndarray = zeros(np.int64, "end")
    pinned: np.ndarray = zeros(np.int64, "operation")  # a start, or -1
    arcs: int  # arcs 2k and 2k + 1 are one precedence, seen from both ends; 0 ends a list
    last_arc: np.ndarray = zeros(np.uint32, "end")
    next_arc: np.ndarray = zeros(np.uint32, "arc")
    target: np.ndarray = zeros(np.uint32, "arc")  # an end
    era: int
    reached: np.ndarray = zeros(np.int64, "end")  # `era` if a path leads here from the newest precedence
    moved: Queue  # of ends
    crowded: Queue  # of machines that await the rules on sets
    changed: np.ndarray = zeros(np.bool_, "machine")  # for a search that caches, and clears these
    # The trail is a ring, so a deep search forgets its oldest entries and derives those levels again
    top: int
    oldest: int
    trail_end: np.ndarray = zeros(np.uint32, "trail")
    trail_bound: np.ndarray = zeros(np.int64, "trail")
    depth: int
    level_top: np.ndarray = zeros(np.int64, "level")
    level_arcs: np.ndarray = zeros(np.int64, "level")
    level_imposed: np.ndarray = zeros(np.int64, "level")
    second: np.ndarray = zeros(np.bool_, "level")  # whether its second branch is being searched
    # Scratch
    order: np.ndarray = zeros(np.uint32, 2, "operation")  # for each side, a machine's ends as last sorted
    rank: np.ndarray = zeros(np.uint32, "operation")  # its place in its machine's order
    table: np.ndarray = zeros(np.int64, 7, "rank + 1")  # [column, rank]
    earlier: np.ndarray = zeros(np.int64, "word", "rank")  # a bit for each rank that must come before this


def new_engine(shop: Shop, size: int, ledger: Ledger) -> Engine:
    """An engine with room for `size` operations of the shop."""
    counts = np.diff(shop.machine_first).astype(np.int64)
    decisions = min(int(counts @ (counts - 1)) // 2, 64 * size, MAX_DECISIONS) + size + 1
    ranks = min(int(counts.max()), size, SET_LIMIT)
    lengths = {
        "machine": shop.machines,
        "machine + 1": shop.machines + 1,
        "shop's operation": shop.size,
        "operation": size,
        "end": 2 * size,
        "arc": 2 * (decisions + size + 1),
        "trail": min(_power_of_two(64 * size), MAX_TRAIL),
        "level": decisions,
        "rank": ranks,
        "rank + 1": ranks + 1,
        "word": ranks // 64 + 1,
    }
    charge(ledger, graph.SETUPS, 1)
    charge(ledger, graph.ALLOCATED, size)
    moved, crowded = (Queue({"item": n, "place": _power_of_two(n)}) for n in (2 * size, shop.machines))
    return Engine(
        lengths, ledger=ledger, machines=shop.machines, horizon=shop.horizon, moved=moved, crowded=crowded
    )


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


@kernel
def put(queue: Queue, item: int) -> None:
    if not queue.waiting[item]:
        queue.waiting[item] = True
        queue.ring[at(queue.back & (len(queue.ring) - 1))] = item
        queue.back += 1


@kernel
def take(queue: Queue) -> int:
    item = queue.ring[at(queue.front & (len(queue.ring) - 1))]
    queue.front += 1
    queue.waiting[item] = False
    return item


@kernel
def lift(e: Engine, end: int, value: int) -> None:
    """Raise a bound to a higher value."""
    place = at(e.top & (len(e.trail_end) - 1))
    e.top += 1
    e.trail_end[place], e.trail_bound[place] = end, e.bound[end]
    e.bound[end] = value
    if value + e.duration[end >> 1] + e.bound[end ^ 1] > 0:
        e.failed, e.culprit = True, end >> 1
    put(e.moved, end)


@kernel
def begin_model(e: Engine, counts: np.ndarray) -> None:
    """Empty the engine, to `add` this many operations to each machine."""
    total = 0
    for machine in range(e.machines):
        e.first[machine] = e.filled[machine] = total
        total += counts[machine]
    e.first[e.machines] = total
    e.size, e.depth, e.arcs, e.stale = 0, 0, 2, True
    e.era += 1


@kernel
def add(e: Engine, shop: Shop, operation: int, before: int, after: int, linked: bool) -> int:
    """Load an operation, and return its new number. If `linked`, its job's previous one is loaded too."""
    machine = shop.machine[operation]
    i = e.filled[machine]
    e.filled[machine] += 1
    e.operation[i], e.slot[operation], e.sequence[e.size] = operation, i, i
    e.size += 1
    e.machine[i], e.job[i], e.duration[i] = machine, shop.job[operation], shop.duration[operation]
    e.pinned[i] = -1
    e.margin[2 * i], e.margin[2 * i + 1] = before, after
    e.order[0, i], e.order[1, e.first[machine + 1] - 1 - i + e.first[machine]] = 2 * i, 2 * i + 1
    for end in (2 * i, 2 * i + 1):
        e.follower[end], e.last_arc[end] = NONE, 0
    if linked:
        previous = e.slot[shop.job_prev[operation]]
        e.follower[2 * previous], e.follower[2 * i + 1] = 2 * i, 2 * previous + 1
    return i
