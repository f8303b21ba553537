"""A tour that reverses any path in about √n steps.

Cities lie in an array that is cut into segments. The tour is a sequence of those segments, each run forwards
or backwards. A flip cuts at most two segments and reverses part of the sequence. When the segments grow too
many, the array is rewritten as one.

Each city also knows its two neighbours and how far they are. Which of its two sides faces forward is the
XOR of a bit of its own and a bit of its segment, so a reversal need not visit it.
"""

import math

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.tsp.counters import COPIES, FLIPS, SHIFTS
from lkgym.problems.tsp.geometry import Geometry, distance

_SLOT_MASK = (1 << 20) - 1  # holds any slot
_RANK_SHIFT = 21  # with a bit to spare, so that places in different segments are never close
PLACE_MASK = (1 << 32) - 1  # differences between places, taken modulo this plus one, go round the tour


class Tour(Struct):
    geometry: Geometry
    ledger: Ledger
    cost: int
    signature: int  # changes with the edges, and returns with them
    segments: int
    links: np.ndarray = zeros(np.uint32, "city", 2)  # [city, side], its neighbour
    spans: np.ndarray = zeros(np.int64, "city", 2)  # [city, side], the distance to it
    entries: np.ndarray = zeros(np.uint32, "position")  # 2 × city + the city's bit
    slots: np.ndarray = zeros(np.uint32, "city")  # 2 × position + the city's bit
    owners: np.ndarray = zeros(np.uint16, "position")  # its segment
    bounds: np.ndarray = zeros(np.uint32, "segment", 2)  # [segment, 2], its first and last position
    sequence: np.ndarray = zeros(np.uint32, "segment")  # by rank, 2 × segment + the segment's bit
    ranks: np.ndarray = zeros(np.uint32, "segment")  # 2 × rank + the segment's bit
    spare: np.ndarray = zeros(np.uint32, "position")


def new_tour(geometry: Geometry, ledger: Ledger) -> Tour:
    size = len(geometry.labels)
    lengths = {"city": size, "position": size, "segment": 2 * math.isqrt(size) + 8}
    return Tour(lengths, geometry=geometry, ledger=ledger)


def solution_of(tour: Tour) -> np.ndarray:
    """The order of the cities, by the instance's own numbers."""
    order = np.empty(len(tour.entries), np.uint32)
    write(tour, order)
    return tour.geometry.labels.take(order)


@kernel
def place(tour: Tour, city: int) -> int:
    """A number that grows along the tour. Its lowest bit is the side of the city that faces forward."""
    slot = signed(tour.slots[np.uint32(city)])
    rank = signed(tour.ranks[tour.owners[slot >> 1]])
    return (rank >> 1 << _RANK_SHIFT) + (slot ^ (-(rank & 1) & _SLOT_MASK))


@kernel
def successor(tour: Tour, city: int) -> int:
    return signed(tour.links[city, place(tour, city) & 1])


@kernel
def adjacent(tour: Tour, a: int, b: int) -> bool:
    return (tour.links[np.uint32(a), 0] == b) | (tour.links[np.uint32(a), 1] == b)


@kernel
def load(tour: Tour, order: np.ndarray) -> None:
    """Become the tour that visits the cities in this order."""
    total, previous = 0, order[len(order) - 1]
    for position in range(len(order)):
        city = order[position]
        tour.entries[position], tour.slots[city] = 2 * city, 2 * position
        tour.links[previous, 0], tour.links[city, 1] = city, previous
        tour.spans[previous, 0] = tour.spans[city, 1] = span = distance(tour.geometry, previous, city)
        total, previous = total + span, city
    tour.cost = total
    _unite(tour)
    charge(tour.ledger, COPIES, 4 * len(order))


@kernel
def write(tour: Tour, order: np.ndarray) -> None:
    """Put the cities into `order`. This changes nothing, not even the work."""
    _gather(tour, order)
    for position in range(len(order)):
        order[position] >>= 1


@kernel
def flip(tour: Tour, a: int, b: int, c: int, d: int) -> None:
    """Replace the edges a-b and c-d, which run the same way, by a-c and b-d. `flip(a, c, b, d)` undoes it."""
    if tour.segments + 2 > len(tour.sequence):
        _rewrite(tour)
    if successor(tour, a) != b:
        a, b, c, d = b, a, d, c
    side_a, side_b = place(tour, a) & 1, ~place(tour, b) & 1
    side_c, side_d = place(tour, c) & 1, ~place(tour, d) & 1
    links, spans = tour.links, tour.spans
    first, second = distance(tour.geometry, a, c), distance(tour.geometry, b, d)
    tour.cost += first + second - spans[a, side_a] - spans[c, side_c]
    tour.signature ^= _mark(a, b) ^ _mark(c, d) ^ _mark(a, c) ^ _mark(b, d)
    links[a, side_a], links[b, side_b], links[c, side_c], links[d, side_d] = c, d, a, b
    spans[a, side_a] = spans[c, side_c] = first
    spans[b, side_b] = spans[d, side_d] = second
    charge(tour.ledger, FLIPS, 1)
    # Reversing either b...c or d...a will do. A short path within one segment is reversed where it lies.
    for start, end in ((b, c), (d, a)):
        if 0 <= (place(tour, end) >> 1) - (place(tour, start) >> 1) < len(tour.sequence):
            low, high = signed(tour.slots[start] >> 1), signed(tour.slots[end] >> 1)
            _reverse(tour.entries, tour.slots, min(low, high), abs(high - low) + 1, len(tour.entries))
            charge(tour.ledger, SHIFTS, abs(high - low))
            return
    _cut_after(tour, a)
    _cut_after(tour, c)
    low = place(tour, b) >> _RANK_SHIFT
    count = (place(tour, c) >> _RANK_SHIFT) - low + 1
    if count <= 0:
        count += tour.segments
    if 2 * count > tour.segments:
        low, count = place(tour, d) >> _RANK_SHIFT, tour.segments - count
    _reverse(tour.sequence, tour.ranks, low, count, tour.segments)
    charge(tour.ledger, SHIFTS, count)


@kernel
def _mark(a: int, b: int) -> int:
    return ((a + 1) * (b + 1) * 2654435761 & PLACE_MASK) * (a + b + 40503)


@kernel
def _reverse(items: np.ndarray, inverse: np.ndarray, low: int, count: int, size: int) -> None:
    """Reverse `count` items from `low` on, round a ring of `size`, and toggle their bits."""
    high = low + count - 1
    if high >= size:
        high -= size
    swaps = (count + 1) >> 1
    while swaps > 0:
        run = min(swaps, size - low, high + 1)
        for i in range(run):
            left, right = np.uint32(low + i), np.uint32(high - i)
            x, y = items[right] ^ 1, items[left] ^ 1
            items[left], items[right] = x, y
            inverse[x >> 1], inverse[y >> 1] = 2 * left + (x & 1), 2 * right + (y & 1)
        swaps -= run
        low = low + run if low + run < size else 0
        high = high - run if high >= run else size - 1


@kernel
def _cut_after(tour: Tour, city: int) -> None:
    """Make the city the last of its segment, in the tour's direction."""
    position = tour.slots[city] >> 1
    old, new = tour.owners[position], tour.segments
    rank, backwards = signed(tour.ranks[old] >> 1), tour.ranks[old] & 1
    low, high = signed(tour.bounds[old, 0]), signed(tour.bounds[old, 1])
    middle = position + 1 - backwards  # the first position of the upper part
    if middle == low or middle > high:
        return
    upper = high - middle < middle - low  # the smaller part becomes the new segment
    if upper:
        low, tour.bounds[old, 1] = middle, middle - 1
    else:
        high, tour.bounds[old, 0] = middle - 1, middle
    tour.bounds[new, 0], tour.bounds[new, 1] = low, high
    for i in range(np.uint32(low), np.uint32(high + 1)):
        tour.owners[i] = new
    rank += upper ^ backwards
    threshold = np.uint32(2 * rank)
    for i in range(new):
        tour.ranks[i] += 2 * (tour.ranks[i] >= threshold)
    for i in range(new - rank):
        tour.sequence[np.uint64(new - i)] = tour.sequence[np.uint64(new - i - 1)]
    tour.sequence[rank], tour.ranks[new] = 2 * new + backwards, 2 * rank + backwards
    tour.segments += 1
    charge(tour.ledger, SHIFTS, (new + ((high - low) >> 2)) >> 2)


@kernel
def _gather(tour: Tour, entries: np.ndarray) -> None:
    filled = 0
    for rank in range(tour.segments):
        segment = tour.sequence[rank] >> 1
        low, high = signed(tour.bounds[segment, 0]), signed(tour.bounds[segment, 1])
        if tour.sequence[rank] & 1:
            for i in range(high - low + 1):
                entries[np.uint64(filled + i)] = tour.entries[np.uint64(high - i)] ^ 1
        else:
            for i in range(high - low + 1):
                entries[np.uint64(filled + i)] = tour.entries[np.uint64(low + i)]
        filled += high - low + 1


@kernel
def _rewrite(tour: Tour) -> None:
    _gather(tour, tour.spare)
    for position in range(len(tour.spare)):
        entry = tour.entries[position] = tour.spare[position]
        tour.slots[entry >> 1] = 2 * position + (entry & 1)
    _unite(tour)
    charge(tour.ledger, COPIES, len(tour.spare))


@kernel
def _unite(tour: Tour) -> None:
    for position in range(len(tour.owners)):
        tour.owners[position] = 0
    tour.segments = 1
    tour.sequence[0] = tour.ranks[0] = tour.bounds[0, 0] = 0
    tour.bounds[0, 1] = len(tour.owners) - 1
