"""Kicks: cut a few edges that lie near each other, and put the paths between them in reverse order."""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge
from lkgym.kernels.rng import Rng, below
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.tsp.counters import HOPS
from lkgym.problems.tsp.solvers.descent import Descent, exchange, push
from lkgym.problems.tsp.solvers.tour import place, successor

MAX_CUTS = 8


class Kicker(Struct):
    rng: Rng
    cuts: int  # 3 swaps two paths; 4 is the double bridge
    walk: int  # random steps along candidate edges from one cut to the next
    focus: int  # the first cut is the most wasteful of this many random edges
    tails: np.ndarray = zeros(np.int64, MAX_CUTS)  # in tour order
    heads: np.ndarray = zeros(np.int64, MAX_CUTS)


def new_kicker(rng: Rng, cuts: int, walk: int, focus: int) -> Kicker:
    return Kicker(rng=rng, cuts=cuts, walk=walk, focus=focus)


@kernel
def kick(kicker: Kicker, descent: Descent) -> int:
    """Kick the tour and queue the cities at the cuts. Returns the mean length of the edges cut."""
    tour, tables, rng, tails, heads = descent.tour, descent.tables, kicker.rng, kicker.tails, kicker.heads
    size = len(tables.degrees)
    if size <= 3:
        return 0
    cuts = min(kicker.cuts, size)
    city, most = 0, -1
    for _ in range(kicker.focus):
        drawn = below(rng, size)
        waste = abs(tour.spans[drawn, place(tour, drawn) & 1] - tables.lengths[drawn, 0])
        if waste > most:
            city, most = drawn, waste
    for count in range(cuts):
        for _ in range(kicker.walk if count else 0):
            city = tables.neighbours[city, below(rng, tables.degrees[city])]
        i = 0
        while i < count:  # move on to a city that is not cut yet
            city, i = (successor(tour, city), 0) if tails[i] == city else (city, i + 1)
        while i > 0 and place(tour, tails[i - 1]) > place(tour, city):
            tails[i] = tails[i - 1]
            i -= 1
        tails[i] = city
    charge(tour.ledger, HOPS, kicker.focus + cuts * kicker.walk)
    removed = 0
    for i in range(cuts):
        heads[i] = successor(tour, tails[i])
        removed += tour.spans[tails[i], place(tour, tails[i]) & 1]
        push(descent, tails[i])
        push(descent, heads[i])
    # Reverse each inner path, and then all of them as one.
    last = tails[0]
    for i in range(1, cuts):
        exchange(descent, last, heads[i - 1], tails[i], heads[i])
        last = heads[i - 1]
    exchange(descent, tails[0], tails[1], last, heads[cuts - 1])
    return removed // cuts
