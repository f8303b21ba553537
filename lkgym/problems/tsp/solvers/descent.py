"""Lin-Kernighan descent whose step is a sequential 3-opt move, so it includes 2-opt and Or-opt.

Only queued cities are searched from (don't-look bits), and a journal of flips makes any change cheap to undo.
A step removes t1-t2, t3-t4 and t5-t6, and adds t2-t3, t4-t5 and t6-t1.
"""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.tsp.counters import COPIES, STEPS, TRIALS
from lkgym.problems.tsp.geometry import distance
from lkgym.problems.tsp.neighbours import WIDTH, Tables
from lkgym.problems.tsp.solvers.tour import PLACE_MASK, Tour, adjacent, flip, new_tour, place

MAX_DEPTH = 30
JOURNAL = 2048
_TWO_OPT, _TWO_FLIPS, _REVERSE_BOTH, _SWAP = range(4)  # how a step reconnects the tour


class Descent(Struct):
    tables: Tables
    tour: Tour
    depth: int  # the most steps in a move; 1 is plain 3-opt
    breadth: int  # the most candidates for t3, and for t5, after a move's first step
    head: int
    waiting: int
    queue: np.ndarray = zeros(np.uint32, "city")  # a ring of cities, `waiting` of them from `head`
    queued: np.ndarray = zeros(np.bool_, "city")
    logged: int
    journal: np.ndarray = zeros(np.uint32, JOURNAL + 3 * MAX_DEPTH, 4)  # [flip, 4]
    moves: int  # tried so far
    touched: np.ndarray = zeros(np.int64, "city")  # the last move that changed its edges
    step: np.ndarray = zeros(np.int64, 5)  # the chosen step: t3, t4, t5, t6, how it reconnects


def new_descent(tables: Tables, ledger: Ledger, depth: int, breadth: int) -> Descent:
    tour = new_tour(tables.geometry, ledger)
    return Descent({"city": len(tables.degrees)}, tables=tables, tour=tour, depth=depth, breadth=breadth)


@kernel
def push(descent: Descent, city: int) -> None:
    if not descent.queued[city]:
        slot = descent.head + descent.waiting
        descent.queue[slot if slot < len(descent.queue) else slot - len(descent.queue)] = city
        descent.queued[city] = True
        descent.waiting += 1


@kernel
def push_all(descent: Descent) -> None:
    for city in range(len(descent.queue)):
        push(descent, city)
    charge(descent.tour.ledger, COPIES, 2 * len(descent.queue))


@kernel
def pop(descent: Descent) -> int:
    city = descent.queue[descent.head]
    descent.queued[city] = False
    descent.head = descent.head + 1 if descent.head + 1 < len(descent.queue) else 0
    descent.waiting -= 1
    return signed(city)


@kernel
def exchange(descent: Descent, a: int, b: int, c: int, d: int) -> None:
    """A flip that goes into the journal."""
    journal, row = descent.journal, descent.logged
    journal[row, 0], journal[row, 1], journal[row, 2], journal[row, 3] = a, b, c, d
    descent.logged += 1
    flip(descent.tour, a, b, c, d)


@kernel
def undo(descent: Descent, logged: int) -> None:
    """Go back to when the journal had this many flips."""
    journal = descent.journal
    for row in range(descent.logged - 1, logged - 1, -1):
        flip(descent.tour, journal[row, 0], journal[row, 2], journal[row, 1], journal[row, 3])
    descent.logged = logged


@kernel
def improve_next(descent: Descent) -> None:
    """Search from both edges of the next queued city."""
    t1 = pop(descent)
    for t2 in (descent.tour.links[t1, 0], descent.tour.links[t1, 1]):
        if improve(descent, t1, t2):
            break


@kernel
def improve(descent: Descent, t1: int, t2: int) -> bool:
    """Shorten the tour by a move that first removes t1-t2, and queue its cities; or change nothing."""
    tour, step = descent.tour, descent.step
    cost, logged = tour.cost, descent.logged
    descent.moves += 1
    for level in range(descent.depth):
        breadth = WIDTH if level == 0 else descent.breadth
        if not _choose_step(descent, t1, t2, cost - tour.cost, breadth, level + 1 < descent.depth):
            break
        t3, t4, t5, t6, kind = step[0], step[1], step[2], step[3], step[4]
        if kind <= _TWO_FLIPS:
            exchange(descent, t1, t2, t4, t3)
            if kind == _TWO_FLIPS:
                exchange(descent, t1, t4, t6, t5)
        else:
            before, after = (t5, t6) if kind == _SWAP else (t6, t5)
            exchange(descent, t1, t2, before, after)
            exchange(descent, t2, after, t3, t4)
            if kind == _SWAP:
                exchange(descent, t1, t5, t6, t4)
        if tour.cost < cost:
            for row in range(logged, descent.logged):
                for column in range(4):
                    push(descent, descent.journal[row, column])
            return True
        touched = descent.touched
        touched[t2] = touched[t3] = touched[t4] = touched[t5] = descent.moves
        t2 = t6
    undo(descent, logged)
    return False


@kernel
def _choose_step(descent: Descent, t1: int, t2: int, gain: int, breadth: int, may_go_on: bool) -> bool:
    """Choose the first step that brings the move's gain above zero, or else the best one to go on from."""
    tour, step, geometry = descent.tour, descent.step, descent.tables.geometry
    neighbours, lengths = descent.tables.neighbours, descent.tables.lengths
    links, spans, touched = tour.links, tour.spans, descent.touched
    t1, t2 = np.uint32(t1), np.uint32(t2)  # type: ignore[assignment]
    origin = place(tour, t2)
    turned = signed(links[t2, origin & 1] == t1)  # 1 if t1 to t2 runs against the tour's direction
    sign = 1 - 2 * turned
    g0 = gain + spans[t2, (origin ^ turned ^ 1) & 1]
    most, trials = 0, 0
    charge(tour.ledger, STEPS, 1)
    for i in range(breadth):
        g1, t3 = g0 - lengths[t2, i], neighbours[t2, i]
        if g1 <= 0:
            break
        if adjacent(tour, t2, t3):
            continue
        place3 = place(tour, t3)
        reach = sign * (place3 - origin) & PLACE_MASK
        for ahead in range(2):  # whether t4 comes after t3, which splits off the ring t2...t3
            side3 = (place3 ^ turned ^ ahead ^ 1) & 1
            t4, g2 = links[t3, side3], g1 + spans[t3, side3]
            trials += 1
            if not ahead and g2 > distance(geometry, t4, t1):
                step[0], step[1], step[4] = t3, t4, _TWO_OPT
                charge(tour.ledger, TRIALS, trials)
                return True
            if touched[t3] == descent.moves and touched[t4] == descent.moves:
                continue
            for j in range(breadth):
                g3, t5 = g2 - lengths[t4, j], neighbours[t4, j]
                if g3 <= 0:
                    break
                trials += 1
                place5 = place(tour, t5)
                inside = signed(sign * (place5 - origin) & PLACE_MASK < reach)
                if adjacent(tour, t4, t5) | (ahead > inside):
                    continue
                for back in range(1 + (ahead & (t5 != t2))):
                    side5 = (place5 ^ turned ^ inside ^ back ^ 1) & 1
                    t6, g4 = links[t5, side5], g3 + spans[t5, side5]
                    if g4 <= lengths[t6, 0]:
                        continue
                    closes = g4 > distance(geometry, t6, t1)
                    if not closes and (
                        g4 <= most or (touched[t5] == descent.moves and touched[t6] == descent.moves)
                    ):
                        continue
                    most, step[0], step[1], step[2], step[3] = g4, t3, t4, t5, t6
                    step[4] = _SWAP - back if ahead else _TWO_FLIPS
                    if closes:
                        charge(tour.ledger, TRIALS, trials)
                        return True
    charge(tour.ledger, TRIALS, trials)
    return may_go_on and most > 0
