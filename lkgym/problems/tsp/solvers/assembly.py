"""A child of edge assembly crossover: swap an alternating cycle into a tour, and merge the rings left.

The child is built in the parent's own links, with a journal of changes. The parent's order stays as it was,
cut into segments at the changed edges, so a child costs time for what it changes and not for the tour's size.
"""

import numpy as np

from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.tsp.counters import COMPARES, COPIES, PIECES, PROBES
from lkgym.problems.tsp.geometry import distance
from lkgym.problems.tsp.neighbours import ENDLESS, WIDTH, Tables
from lkgym.problems.tsp.solvers.cycles import LONGEST, Cycles

_MOST = 3 * LONGEST + 2  # changes, segments or rings in a child


class Assembly(Struct):
    tables: Tables
    ledger: Ledger
    blocks: bool  # a child takes further cycles, to join its rings as the donor does
    reach: int  # a merge is looked for this many cities from each end of a segment
    slack: int  # how much longer than the parent the rings may be before the last merge
    links: np.ndarray = zeros(np.uint32, "tour", "city", 2)  # [tour, city, side]
    orders: np.ndarray = zeros(np.uint32, "tour", "city")  # the cities, by position
    positions: np.ndarray = zeros(np.uint32, "tour", "city")
    changed: int
    changes: np.ndarray = zeros(np.int64, _MOST, 3)  # [change, 3]: a city, its old neighbour, its new one
    segments: int
    starts: np.ndarray = zeros(np.int64, _MOST)  # [segment + 1], positions in the parent's order
    rings: np.ndarray = zeros(np.int64, _MOST)  # [segment], the ring that it is in
    sizes: np.ndarray = zeros(np.int64, _MOST)  # [ring], its cities
    route: np.ndarray = zeros(np.int64, _MOST)  # one ring in order: 2 × segment + whether it is reversed
    inside: np.ndarray = zeros(np.bool_, "city")  # by position, whether it is in the ring being merged
    spare: np.ndarray = zeros(np.uint32, "city")


@kernel
def store(assembly: Assembly, tour: int, order: np.ndarray) -> None:
    previous = order[len(order) - 1]
    for position in range(len(order)):
        city = assembly.orders[tour, position] = order[position]
        assembly.positions[tour, city] = position
        assembly.links[tour, previous, 0], assembly.links[tour, city, 1] = city, previous
        previous = city
    charge(assembly.ledger, COPIES, 2 * len(order))


@kernel
def _relink(assembly: Assembly, tour: int, city: int, old: int, new: int) -> None:
    links, changes, row = assembly.links, assembly.changes, assembly.changed
    links[tour, city, signed(links[tour, city, 1] == old)] = new
    changes[row, 0], changes[row, 1], changes[row, 2] = city, old, new
    assembly.changed += 1


@kernel
def discard(assembly: Assembly, tour: int) -> None:
    links, changes = assembly.links, assembly.changes
    for row in range(assembly.changed - 1, -1, -1):
        city = changes[row, 0]
        links[tour, city, signed(links[tour, city, 1] == changes[row, 2])] = changes[row, 1]
    assembly.changed = 0


@kernel
def assemble(assembly: Assembly, tour: int, cycles: Cycles, centre: int) -> int:
    """Turn the tour into this cycle's child, and return the gain. Without one it is left unfinished."""
    sizes = assembly.sizes
    gain = _swap_in(assembly, tour, cycles, centre, -ENDLESS if assembly.blocks else -assembly.slack)
    if assembly.changed == 0:
        return 0
    rings = _find_rings(assembly, tour)
    if assembly.blocks and rings > 1:
        gain += _swap_in_block(assembly, tour, cycles, centre, rings)
        if gain + assembly.slack <= 0:
            return 0
        rings = _find_rings(assembly, tour)
    for remaining in range(rings - 1, 0, -1):
        smallest = 0
        for ring in range(rings):
            if sizes[ring] < sizes[smallest]:
                smallest = ring
        limit = gain + (assembly.slack if remaining > 1 else 0)
        cost = _merge(assembly, tour, smallest, limit)
        if cost >= limit:
            return 0
        gain -= cost
    return gain


@kernel
def _swap_in(assembly: Assembly, tour: int, cycles: Cycles, index: int, floor: int) -> int:
    """Swap the cycle's edges and return the gain, if that exceeds `floor` and the cycle still fits."""
    geometry, links, gain = assembly.tables.geometry, assembly.links, 0
    cycle = cycles.cities[cycles.starts[index] : cycles.starts[index + 1]]
    charge(assembly.ledger, PROBES, len(cycle))
    for i in range(0, len(cycle), 2):
        city, before, after = cycle[i], cycle[i - 1], cycle[i + 1]
        left, right = links[tour, city, 0], links[tour, city, 1]
        if ((left != after) & (right != after)) | (left == before) | (right == before):
            return 0
        gain += distance(geometry, city, after) - distance(geometry, city, before)
    if gain <= floor:
        return 0
    for i in range(0, len(cycle), 2):
        _relink(assembly, tour, cycle[i], cycle[i + 1], cycle[i - 1])
        _relink(assembly, tour, cycle[i - 1], cycle[i - 2], cycle[i])
    return gain


@kernel
def _swap_in_block(assembly: Assembly, tour: int, cycles: Cycles, centre: int, rings: int) -> int:
    """Also swap in each shorter cycle that joins the largest ring to another, as the donor does."""
    starts, largest, gain = cycles.starts, 0, 0
    for ring in range(rings):
        if assembly.sizes[ring] > assembly.sizes[largest]:
            largest = ring
    for segment in range(assembly.segments):
        if assembly.rings[segment] != largest:
            _mark(assembly, segment, True)
    for index in range(cycles.count):
        length, inside = starts[index + 1] - starts[index], 0
        if index != centre and length <= min(
            starts[centre + 1] - starts[centre], cycles.longest - assembly.changed
        ):
            for city in cycles.cities[starts[index] : starts[index + 1]]:
                inside += assembly.inside[assembly.positions[tour, city]]
            charge(assembly.ledger, COMPARES, length + 4)
            if 0 < inside < length:
                gain += _swap_in(assembly, tour, cycles, index, -ENDLESS)
    for segment in range(assembly.segments):
        if assembly.rings[segment] != largest:
            _mark(assembly, segment, False)
    return gain


@kernel
def _find_rings(assembly: Assembly, tour: int) -> int:
    _cut(assembly, tour)
    rings = 0
    for segment in range(assembly.segments):
        if assembly.rings[segment] < 0:
            _follow(assembly, tour, segment, rings)
            rings += 1
    return rings


@kernel
def adopt(assembly: Assembly, tour: int) -> None:
    """Put the finished child in its parent's place. The longest segment stays where it is."""
    _cut(assembly, tour)
    starts, orders, spare, longest = assembly.starts, assembly.orders, assembly.spare, 0
    for segment in range(assembly.segments):
        if starts[segment + 1] - starts[segment] > starts[longest + 1] - starts[longest]:
            longest = segment
    _follow(assembly, tour, longest, 0)
    filled = 0
    for step in assembly.route[1 : assembly.segments]:
        low, count = starts[step >> 1], starts[(step >> 1) + 1] - starts[step >> 1]
        if step & 1:
            for i in range(count):
                spare[np.uint64(filled + i)] = orders[tour, np.uint64(low + count - 1 - i)]
        else:
            for i in range(count):
                spare[np.uint64(filled + i)] = orders[tour, np.uint64(low + i)]
        filled += count
    position = starts[longest + 1]
    for i in range(filled):
        position = position if position < len(spare) else 0
        orders[tour, np.uint64(position)], assembly.positions[tour, spare[i]] = spare[i], position
        position += 1
    assembly.changed = 0
    charge(assembly.ledger, COPIES, filled)


@kernel
def _cut(assembly: Assembly, tour: int) -> None:
    """Cut the parent's order at every edge of it that the journal removes."""
    starts, positions, changes = assembly.starts, assembly.positions, assembly.changes
    count = 1
    for row in range(assembly.changed):
        start = signed(positions[tour, changes[row, 1]])
        if start != positions[tour, changes[row, 0]] + 1:
            continue
        slot = count
        while starts[slot - 1] > start:
            slot -= 1
        if starts[slot - 1] < start:
            for i in range(count, slot, -1):
                starts[i] = starts[i - 1]
            starts[slot] = start
            count += 1
    starts[count], assembly.segments = len(assembly.spare), count
    for segment in range(count):
        assembly.rings[segment] = -1
    charge(assembly.ledger, PIECES, count + count * count // 128)


@kernel
def _segment_at(assembly: Assembly, position: int) -> int:
    low, width = 0, assembly.segments
    while width > 1:
        half = width >> 1
        low += half * (assembly.starts[low + half] <= position)
        width -= half
    return low


@kernel
def _follow(assembly: Assembly, tour: int, segment: int, ring: int) -> None:
    """Go round the ring that holds this segment, and note its segments, its route and its size."""
    starts, orders, links = assembly.starts, assembly.orders, assembly.links
    position, previous, steps, size = starts[segment], -1, 0, 0
    while assembly.rings[segment] < 0:
        low, high = starts[segment], starts[segment + 1] - 1
        backwards = position != low
        assembly.rings[segment], assembly.route[steps] = ring, 2 * segment + backwards
        steps, size = steps + 1, size + high - low + 1
        if low < high:
            previous = orders[tour, low + 1 if backwards else high - 1]
        end = orders[tour, low if backwards else high]
        position = assembly.positions[tour, links[tour, end, signed(links[tour, end, 0] == previous)]]
        previous, segment = end, _segment_at(assembly, position)
    assembly.sizes[ring] = size


@kernel
def _merge(assembly: Assembly, tour: int, ring: int, limit: int) -> int:
    """Join the ring to another by the cheapest exchange of two edges, if one costs less than `limit`."""
    tables, geometry, starts, rings = (
        assembly.tables,
        assembly.tables.geometry,
        assembly.starts,
        assembly.rings,
    )
    links, positions, inside = assembly.links, assembly.positions, assembly.inside
    for segment in range(assembly.segments):
        if rings[segment] == ring:
            _mark(assembly, segment, True)
    least, chosen, probes = limit, (0, 0, 0, 0), 0
    for segment in range(assembly.segments):
        if rings[segment] != ring:
            continue
        count = starts[segment + 1] - starts[segment]
        skipped = max(0, count - 2 * assembly.reach)
        for i in range(count - skipped):
            a = assembly.orders[tour, starts[segment] + i + skipped * (i >= assembly.reach)]
            a0, a1 = links[tour, a, 0], links[tour, a, 1]
            span0, span1 = distance(geometry, a, a0), distance(geometry, a, a1)
            probes += 2
            for j in range(WIDTH):
                length, b = tables.lengths[a, j], tables.neighbours[a, j]
                if length - max(span0, span1) >= max(least, 0):
                    break
                probes += 1
                if inside[positions[tour, b]]:
                    continue
                probes += 3
                for side in range(2):
                    b2 = links[tour, b, side]
                    base = length - distance(geometry, b, b2)
                    cost0, cost1 = distance(geometry, a0, b2) - span0, distance(geometry, a1, b2) - span1
                    if base + min(cost0, cost1) < least:
                        least = base + min(cost0, cost1)
                        chosen = signed(a), signed(a0 if cost0 < cost1 else a1), signed(b), signed(b2)
    for segment in range(assembly.segments):
        if rings[segment] == ring:
            _mark(assembly, segment, False)
    charge(assembly.ledger, PROBES, probes + assembly.segments // 4)
    if least < limit:
        p, q, r, s = chosen
        for city, old, new in ((p, q, r), (q, p, s), (r, s, p), (s, r, q)):
            _relink(assembly, tour, city, old, new)
        other = rings[_segment_at(assembly, positions[tour, r])]
        for segment in range(assembly.segments):
            if rings[segment] == ring:
                rings[segment] = other
        assembly.sizes[other] += assembly.sizes[ring]
        assembly.sizes[ring] = len(inside) + 1  # never the smallest again
    return least


@kernel
def _mark(assembly: Assembly, segment: int, value: bool) -> None:
    for position in range(np.uint32(assembly.starts[segment]), np.uint32(assembly.starts[segment + 1])):
        assembly.inside[position] = value
