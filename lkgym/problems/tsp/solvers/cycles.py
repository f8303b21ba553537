"""Alternating cycles: closed walks whose edges are by turns in one tour alone and in another alone."""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.rng import Rng, below, bits
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.tsp.counters import COMPARES, TRACES

MAX_CYCLES = 300
LONGEST = 1000  # edges in a cycle
_EDGES = 16_384  # followed in one search


class Cycles(Struct):
    ledger: Ledger
    rng: Rng
    longest: int  # edges; longer cycles are dropped
    searches: int
    count: int
    starts: np.ndarray = zeros(np.int64, MAX_CYCLES + 1)  # [cycle + 1], into `cities`
    cities: np.ndarray = zeros(np.uint32, _EDGES)  # each cycle begins with an edge of the first tour
    path: np.ndarray = zeros(np.uint32, _EDGES + 1)
    used: np.ndarray = zeros(np.int64, "city", 2, 2)  # [city, tour, side], the last search along it
    seen: np.ndarray = zeros(np.uint16, "city", 2)  # [city, parity], where it last stood in `path`


@kernel
def find_cycles(cycles: Cycles, links: np.ndarray, first: int, second: int) -> None:
    """Find cycles that share no edge, from a random city on. `links` is [tour, city, side]."""
    path, used, seen, size = cycles.path, cycles.used, cycles.seen, links.shape[1]
    cycles.searches += 1
    cycles.count = 0
    search, start, compared, traced = cycles.searches, below(cycles.rng, size), 0, 0
    while compared < size and cycles.count < MAX_CYCLES and traced < _EDGES:
        compared += 1
        start = start + 1 if start + 1 < size else 0
        city = np.uint32(start)
        a, b, c, d = (
            links[first, city, 0],
            links[first, city, 1],
            links[second, city, 0],
            links[second, city, 1],
        )
        if ((a == c) | (a == d)) & ((b == c) | (b == d)):
            continue
        top, path[0], seen[city, 0] = 0, city, 0
        while cycles.count < MAX_CYCLES and traced < _EDGES:
            parity = top & 1
            own, other = (second, first) if parity else (first, second)
            a, b = links[own, city, 0], links[own, city, 1]
            c, d = links[other, city, 0], links[other, city, 1]
            free_a = (a != c) & (a != d) & (used[city, parity, 0] != search)
            free_b = (b != c) & (b != d) & (used[city, parity, 1] != search)
            if not (free_a | free_b):  # only ever back at the start
                break
            side = (bits(cycles.rng) | (not free_a)) & free_b
            previous, city = city, links[own, city, side]
            used[previous, parity, side] = used[city, parity, signed(links[own, city, 1] == previous)] = (
                search
            )
            top += 1
            traced += 1
            earlier = signed(seen[city, top & 1])
            if earlier >= top or path[earlier] != city or (earlier ^ top) & 1:
                path[top], seen[city, top & 1] = city, top
                continue
            if top - earlier <= cycles.longest:
                path[top], filled = city, cycles.starts[cycles.count]
                for i in range(top - earlier):
                    cycles.cities[filled + i] = path[earlier + (earlier & 1) + i]
                cycles.count += 1
                cycles.starts[cycles.count] = filled + top - earlier
            top = earlier
    charge(cycles.ledger, COMPARES, compared)
    charge(cycles.ledger, TRACES, traced)
