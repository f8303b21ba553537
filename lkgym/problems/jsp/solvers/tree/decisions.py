"""Taking decisions, and taking them back."""

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge
from lkgym.problems.jsp.solvers.graph import at
from lkgym.problems.jsp.solvers.tree.engine import NODES, STEPS, Engine, lift


@kernel
def descend(e: Engine, second: bool) -> None:
    """Open a level for one decision, which is the first or the second branch of its node."""
    charge(e.ledger, NODES, 1)
    level = e.depth
    e.level_top[level], e.level_arcs[level], e.level_imposed[level] = e.top, e.arcs, e.imposed
    e.second[level] = second
    e.depth += 1


@kernel
def precede(e: Engine, a: int, b: int) -> None:
    """Operation a ends before b starts."""
    e.era += 1
    for source, target in ((2 * a, 2 * b), (2 * b + 1, 2 * a + 1)):
        e.target[e.arcs], e.next_arc[e.arcs] = target, e.last_arc[source]
        e.last_arc[source] = e.arcs
        e.arcs += 1
        e.reached[target] = e.era
        ready = e.bound[source] + e.duration[source >> 1]
        if ready > e.bound[target] and not e.stale:
            lift(e, target, ready)
    e.changed[e.machine[a]] = True


@kernel
def pin(e: Engine, operation: int) -> None:
    """The operation starts as early as it now can. The caller resets `pinned` on its way back."""
    start = e.pinned[operation] = e.bound[2 * operation]
    if -start - e.duration[operation] > e.bound[2 * operation + 1]:
        lift(e, 2 * operation + 1, -start - e.duration[operation])


@kernel
def retreat(e: Engine, depth: int) -> None:
    """Undo every level from this one down."""
    while e.arcs > e.level_arcs[depth]:
        e.arcs -= 1
        source = e.target[e.arcs ^ 1] ^ 1
        e.last_arc[source] = e.next_arc[e.arcs]
        e.changed[e.machine[source >> 1]] = True
    e.era += 1
    e.depth, e.imposed, e.failed = depth, e.level_imposed[depth], False
    e.oldest = max(e.oldest, e.top - len(e.trail_end))
    top = e.level_top[depth]
    if top < e.oldest:
        e.stale = True
        return
    charge(e.ledger, STEPS, e.top - top)
    for entry in range(e.top - 1, top - 1, -1):
        place = at(entry & (len(e.trail_end) - 1))
        end = e.trail_end[place]
        e.bound[end] = e.trail_bound[place]
        e.changed[e.machine[end >> 1]] = True
    e.top = top


@kernel
def clear(e: Engine, horizon: int) -> None:
    """Go back to the root, under a new horizon."""
    e.oldest = e.top + 1
    if e.depth:
        retreat(e, 0)
    e.horizon, e.stale = horizon, True


@kernel
def reverse(e: Engine) -> bool:
    """In a tree of precedences, go to the next untried branch. False if there is none."""
    level = e.depth - 1
    while level >= 0 and e.second[level]:
        level -= 1
    if level < 0:
        return False
    arc = e.level_arcs[level]
    b, a = e.target[arc] // 2, e.target[arc + 1] // 2
    retreat(e, level)
    descend(e, True)
    precede(e, b, a)
    return True
