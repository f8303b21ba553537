"""Propagation to a fixed point, a unit of work at a time: precedences and disjunctions, then sets."""

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import charge
from lkgym.problems.jsp.solvers.tree.engine import (
    EVENTS,
    NONE,
    PAIRS,
    SET_LIMIT,
    STEPS,
    UNIT,
    Engine,
    lift,
    put,
    take,
)
from lkgym.problems.jsp.solvers.tree.sets import reason

BUSY, STABLE, FAILED = range(3)


@kernel
def propagate(e: Engine) -> int:
    """One unit of propagation. Call it until it is no longer BUSY; after FAILED, undo a level."""
    moved, crowded = e.moved, e.crowded
    if e.stale or e.horizon < e.imposed:
        _impose(e)
        return BUSY
    steps = 0
    while not e.failed:
        if steps > UNIT // 4:
            return BUSY
        if moved.front < moved.back:
            steps += 20 + _spread(e, take(moved))
        elif crowded.front < crowded.back:
            machine = take(crowded)
            count = signed(e.first[machine + 1] - e.first[machine])
            if 2 < count <= SET_LIMIT:
                reason(e, machine)
                steps += count * (count + 20)
        else:
            return STABLE
    for queue in (moved, crowded):
        while queue.front < queue.back:
            take(queue)
    return FAILED


@kernel
def _impose(e: Engine) -> None:
    """Apply the margins under the present horizon. If the bounds are stale, start them from nothing."""
    charge(e.ledger, STEPS, 4 * e.size + 1)
    if e.stale:
        e.stale = e.failed = False
        e.top = e.oldest = e.top + 1  # no level can be restored from the trail any more
        for k in range(e.size):
            i = e.sequence[k]
            start, mirror = e.margin[2 * i], e.margin[2 * i + 1] - e.horizon
            if e.pinned[i] >= 0:
                start, mirror = e.pinned[i], max(mirror, -e.pinned[i] - e.duration[i])
            e.bound[2 * i], e.bound[2 * i + 1] = start, mirror
            if start + e.duration[i] + mirror > 0:
                e.failed, e.culprit = True, i
            put(e.moved, 2 * i)
    else:
        for i in range(e.size):
            if e.margin[2 * i + 1] - e.horizon > e.bound[2 * i + 1]:
                lift(e, 2 * i + 1, e.margin[2 * i + 1] - e.horizon)
    # Against the order of loading, so that one sweep carries the horizon through a whole job.
    for k in range(e.size - 1, -1, -1):
        put(e.moved, 2 * e.sequence[k] + 1)
    e.imposed = e.horizon


@kernel
def _spread(e: Engine, end: int) -> int:
    """Pass a raised bound on to the operation's job and machine. Returns the pairs looked at."""
    bound, duration, side = e.bound, e.duration, end & 1
    i, machine = end >> 1, e.machine[end >> 1]
    low, high = e.first[machine], e.first[machine + 1]
    count = signed(high - low)
    charge(e.ledger, EVENTS, 1)
    charge(e.ledger, PAIRS, count)
    e.changed[machine] = True
    put(e.crowded, machine)
    reached = e.reached[end]
    if reached == e.era and e.target[(e.arcs - 1) ^ side] == end ^ 1:
        # The newest precedence closes a cycle, round which the bounds would creep up to the horizon.
        e.failed, e.culprit = True, i
        return count

    start = bound[end]
    finish, rest = start + duration[i], bound[end ^ 1] + duration[i]
    other, arc = e.follower[end], e.last_arc[end]
    while True:
        if other != NONE and finish > bound[other]:
            lift(e, other, finish)
            e.reached[other] = max(e.reached[other], reached)
        if not arc:
            break
        other, arc = e.target[arc], e.next_arc[arc]

    for j in range(low, high):
        like = 2 * j + side
        its_start, its_mirror = bound[like], bound[like ^ 1]
        its_finish = its_start + duration[j]
        # One test that seldom holds is faster than several that are hard to predict.
        trails = (its_finish + rest > 0) & (its_start < finish)
        leads = (finish + duration[j] + its_mirror > 0) & ((its_mirror < rest) | (start < its_finish))
        if (trails | leads) & (j != i):
            if trails:
                lift(e, like, finish)
            if leads and its_mirror < rest:
                lift(e, like ^ 1, rest)
            if leads and its_finish > bound[end]:
                lift(e, end, its_finish)
    return count
