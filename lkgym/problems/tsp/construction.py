"""A randomised Quick-Borůvka tour: cities take turns to join the nearest end of another path."""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.rng import Rng, below
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.tsp.counters import COPIES, JOINS
from lkgym.problems.tsp.kdtree import ANYWHERE, Finder, close, nearest, new_finder, open_all
from lkgym.problems.tsp.neighbours import NEAREST, Tables

_WINDOW = 256  # the next turn is drawn from this many waiting cities, which keeps the work in the cache


class Construction(Struct):
    tables: Tables
    finder: Finder
    rng: Rng
    missing: int  # edges
    head: int
    waiting: int
    turns: np.ndarray = zeros(np.uint32, "city")  # a ring of cities, `waiting` of them from `head`
    partners: np.ndarray = zeros(np.uint32, "city")  # the other end of its path
    joined: np.ndarray = zeros(np.uint32, "city")  # the XOR of the cities that it is joined to


def new_construction(tables: Tables, ledger: Ledger, rng: Rng) -> Construction:
    finder = new_finder(tables.tree, tables.geometry, ledger)
    return Construction({"city": len(tables.degrees)}, tables=tables, finder=finder, rng=rng)


@kernel
def begin(state: Construction) -> None:
    size = len(state.turns)
    open_all(state.finder)
    for city in range(size):
        state.turns[city] = state.partners[city] = city
        state.joined[city] = 0
    state.missing, state.waiting, state.head = size - 1, size, below(state.rng, size)
    charge(state.finder.ledger, COPIES, size)


@kernel
def extend(state: Construction, limit: int) -> bool:
    """Give up to `limit` cities their turn. Returns whether one path now holds every city."""
    turns, partners, finder, size = state.turns, state.partners, state.finder, len(state.turns)
    for _ in range(limit):
        if state.missing == 0:
            break
        charge(finder.ledger, JOINS, 1)
        drawn = (state.head + below(state.rng, min(state.waiting, _WINDOW))) % size
        city = signed(turns[drawn])
        turns[drawn] = turns[state.head]
        state.head, state.waiting = (state.head + 1) % size, state.waiting - 1
        if not finder.is_open[city]:
            continue
        other, far_end = -1, partners[city]
        for i in range(min(NEAREST, state.tables.degrees[city])):
            candidate = state.tables.neighbours[city, i]
            if finder.is_open[candidate] and candidate != far_end:
                other = candidate
                break
        if other < 0:
            nearest(finder, city, 2, ANYWHERE)
            other = finder.found[1] if finder.found[0] == far_end else finder.found[0]
        other_end = partners[other]
        if other_end != other:
            close(finder, other)
        if far_end != city:
            close(finder, city)
        else:
            turns[(state.head + state.waiting) % size] = city
            state.waiting += 1
        partners[far_end], partners[other_end] = other_end, far_end
        state.joined[city] ^= other
        state.joined[other] ^= city
        state.missing -= 1
    return state.missing == 0


@kernel
def write_path(state: Construction, order: np.ndarray) -> None:
    previous = city = 0
    while not state.finder.is_open[city]:
        city += 1
    for i in range(len(order)):
        order[i] = city
        previous, city = city, state.joined[city] ^ previous
    charge(state.finder.ledger, COPIES, 2 * len(order))
