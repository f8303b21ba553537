"""The rules that reason on sets of one machine's operations: energy precedence and edge finding.

Both are quadratic, but cheap tests skip nearly all of their inner loops. They speak of starts; on side 1
time is reversed, and the same code lowers latest ends.
"""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import charge
from lkgym.problems.jsp.solvers.graph import at
from lkgym.problems.jsp.solvers.tree.engine import SETS, STEPS, UNIT, Engine, lift

START, LENGTH, LATEST, URGENT, MEMBER, LONGEST, FINISH = range(7)  # the columns of `Engine.table`
NEVER = -(2**61)


@kernel
def sort_ends(e: Engine, machine: int, side: int) -> bool:
    """Insertion sort, since the order changes little. False if it needs another unit of work."""
    order, bound, low = e.order[side], e.bound, signed(e.first[machine])
    steps = 0
    for k in range(low + 1, e.first[machine + 1]):
        end, hole = order[k], k
        value = bound[end]
        while hole > low and bound[order[at(hole - 1)]] > value:
            order[at(hole)] = order[at(hole - 1)]
            hole -= 1
        order[at(hole)] = end
        steps += k - hole
        if steps > UNIT:
            break
    charge(e.ledger, STEPS, steps)
    return steps <= UNIT


@kernel
def tabulate(e: Engine, ends: np.ndarray) -> None:
    """List a machine's sorted ends by rank, and close its precedences under transitivity."""
    table, count, steps = e.table, len(ends), 0
    urgent = table[URGENT, count] = -NEVER  # the least latest start from this rank on
    for k in range(count - 1, -1, -1):
        rank = at(k)
        end = ends[rank]
        duration = e.duration[end >> 1]
        latest = -e.bound[end ^ 1] - duration
        urgent = min(urgent, latest)
        e.rank[end >> 1] = k
        table[START, rank], table[LENGTH, rank], table[LATEST, rank] = e.bound[end], duration, latest
        table[URGENT, rank], table[MEMBER, rank] = urgent, 0
    for word in range((count + 63) >> 6):
        earlier = e.earlier[word]
        for k in range(count):
            bits, arc = 0, e.last_arc[ends[k] ^ 1]
            while arc:
                other = signed(e.rank[e.target[arc] >> 1])
                if other < k:  # always, but for ties among operations of no duration
                    bits |= earlier[other] | signed(other >> 6 == word) << (other & 63)
                arc = e.next_arc[arc]
                steps += 2
            earlier[k] = bits
    charge(e.ledger, STEPS, steps)


@kernel
def precedes(e: Engine, rank: int, later: int) -> bool:
    """Whether the tabulated machine's precedences order these two."""
    return e.earlier[at(rank >> 6), at(later)] >> (rank & 63) & 1 != 0


@kernel
def reason(e: Engine, machine: int) -> None:
    """Apply both rules once in each direction. The pairwise rules must have nothing left to do."""
    low, high = e.first[machine], e.first[machine + 1]
    charge(e.ledger, SETS, signed(high - low))
    for side in range(2):
        while not sort_ends(e, machine, side):
            pass
    for side in range(2):
        ends = e.order[side, low:high]
        tabulate(e, ends)
        _energy_precedence(e, ends)
        if not e.failed:
            _edge_finding(e, ends, e.order[1 - side, low:high])
        # What was lifted has spoilt the order, and will bring this machine back.
        if e.failed or e.moved.front < e.moved.back:
            return


@kernel
def _energy_precedence(e: Engine, ends: np.ndarray) -> None:
    """An operation starts no earlier than all its known predecessors can end.

    A predecessor is known from the precedences, or because it must start before the operation can end.
    """
    start, length, latest, urgent = e.table[START], e.table[LENGTH], e.table[LATEST], e.table[URGENT]
    busy, steps = NEVER, 0  # all ranks before k can be done by `busy`
    first, settled = 0, NEVER  # those before `first` matter only in that they end at `settled`
    for k in range(len(ends)):
        earliest, finish = start[k], start[k] + length[k]
        if busy <= earliest:
            first, settled = k, NEVER
        else:
            while latest[at(first)] < earliest:
                settled = max(settled, start[at(first)]) + length[at(first)]
                first += 1
            ready = settled
            if e.last_arc[ends[k] ^ 1] or urgent[at(first)] < finish:
                for i in range(max(first, 0), k):
                    known = precedes(e, i, k) | (latest[i] < finish)
                    ready = max(ready, start[i]) + length[i] if known else ready
                steps += k - first
            if ready > earliest:
                lift(e, ends[k], ready)
        busy = max(busy, earliest) + length[k]
    charge(e.ledger, STEPS, steps)


@kernel
def _edge_finding(e: Engine, ends: np.ndarray, mirrors: np.ndarray) -> None:
    """If a set and one more operation cannot all end by the set's deadline, that one follows the set.

    The set grows in order of latest end.
    """
    start, length, member = e.table[START], e.table[LENGTH], e.table[MEMBER]
    longest, finish = e.table[LONGEST], e.table[FINISH]
    count, steps = len(ends), 0
    longest[0], start[count], member[count] = 0, -NEVER, 0
    for k in range(count):
        longest[k + 1] = max(longest[k], e.duration[mirrors[k] >> 1])
    done = NEVER  # the set can be done by this time
    outside, settled, load = 0, NEVER, 0  # the first rank not in the set; the end before it; the load after
    for k in range(count - 1, -1, -1):
        mirror = mirrors[at(k)]
        rank, deadline = e.rank[mirror >> 1], -e.bound[mirror]
        member[rank] = 1
        load += length[rank]
        done = max(done, start[rank]) + length[rank]
        if done + longest[at(k)] <= deadline:
            continue
        while member[at(outside)]:
            settled = max(settled, start[at(outside)]) + length[at(outside)]
            load -= length[at(outside)]
            outside += 1
        ready, left, latest, stop = settled, load, NEVER, max(outside, 0)
        while start[at(stop)] < done:
            i = at(stop)
            after = max(ready, start[i]) + length[i]
            finish[i] = NEVER if member[i] else after + left
            latest = max(latest, finish[i])
            ready = after if member[i] else ready
            left -= length[i] * member[i]
            stop += 1
        steps += stop - outside
        if ready > deadline:
            e.failed, e.culprit = True, mirror >> 1
            break
        # A member that was not scanned has no duration and starts at `done`.
        done = ready if start[at(stop)] > done else done
        if latest > deadline:
            for j in range(max(outside, 0), stop):
                if finish[j] > deadline and ready > e.bound[ends[j]]:
                    lift(e, ends[j], ready)
    charge(e.ledger, STEPS, steps)
