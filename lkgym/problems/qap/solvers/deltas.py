"""The delta of every swap, kept up to date as the walk moves."""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge
from lkgym.kernels.structs import Struct
from lkgym.problems.qap.lanes import aligned, lanes, load, lowest, minimum, padded, spread, store
from lkgym.problems.qap.solvers import walk as walking
from lkgym.problems.qap.solvers.walk import NEVER, UNIT, Walk, scan
from lkgym.problems.qap.tables import Tables

COUNTERS = (*walking.COUNTERS, "updated", "mended")
UPDATED, MENDED = range(len(walking.COUNTERS), len(COUNTERS))
BLOCK = 16  # vectors that are scanned between two comparisons


class Deltas(Struct):
    """The table is cut into strips one vector wide, so that an update runs down a strip in one long loop."""

    values: np.ndarray  # the slots that no swap owns hold the ceiling
    columns: np.ndarray  # [facility], the slot that its swap with facility 0 would have
    tops: np.ndarray  # [strip], the first facility with a partner in it
    tail: np.ndarray  # a vector of ones and one of zeros, from which masks are cut
    x: np.ndarray  # [plane, facility], how the rows of the last swap differ in `a`
    y: np.ndarray  # and in `b`
    r: int  # the last swap
    s: int
    shared: int  # the part of `_mend`'s identity that all facilities share
    built: int  # facilities whose deltas have been computed since the last jump
    updated: int  # strips that have caught up with the last swap
    mended: int  # facilities whose swaps with r and s have


def new_deltas(tables: Tables) -> Deltas:
    kind, n = tables.ceiling.dtype, len(tables.facilities)
    count = padded(1, kind)
    tops = np.searchsorted(tables.partners, np.arange(0, n, count), side="right")
    starts = np.cumsum(n - tops) - n  # in vectors, of a facility 0
    size = int((n - tops).sum()) * count
    values = aligned((size + -size % (BLOCK * count),), kind)
    values[size:] = tables.ceiling[0]
    return Deltas(
        values=values,
        columns=(starts[:, None] * count + np.arange(count)).ravel(),
        tops=tops,
        tail=np.repeat(np.array([-1, 0], kind), count),
        x=aligned((tables.planes, padded(n, kind)), kind),
        y=aligned((tables.planes, padded(n, kind)), kind),
    )


@kernel
def slot(deltas: Deltas, r: int, s: int) -> np.uint64:
    """Where the delta of two facilities that are not twins is kept."""
    return np.uint64(deltas.columns[np.uint64(min(r, s))] + max(r, s) * lanes(deltas.values))


@kernel
def pair(deltas: Deltas, where: int) -> tuple[int, int]:
    """The facilities that own a slot, the higher first."""
    step, strip = lanes(deltas.values), 0
    for later in range(1, len(deltas.tops)):
        strip += deltas.columns[later * step] + deltas.tops[later] * step <= where
    r, lane = divmod(where - deltas.columns[strip * step], step)
    return r, strip * step + lane


@kernel
def twins(tables: Tables, r: int, s: int) -> bool:
    return tables.partners[np.uint64(r)] == tables.partners[np.uint64(s)]


@kernel
def catch_up(deltas: Deltas, walk: Walk) -> bool:
    """One unit of work on the table. Whether it is ready."""
    n, strips = len(walk.place), len(deltas.tops)
    if deltas.built < n:
        _build(deltas, walk)
        return False
    if deltas.updated < strips:
        _update(
            deltas, walk, deltas.updated, min(strips, deltas.updated + UNIT // (n * lanes(deltas.values)))
        )
    if deltas.updated == strips and deltas.mended < n:
        _mend(deltas, walk, deltas.mended, min(n, deltas.mended + UNIT // walk.b.shape[1]))
    return deltas.mended == n


@kernel
def _build(deltas: Deltas, walk: Walk) -> None:
    r, values = deltas.built, deltas.values
    count, row = walk.tables.partners[r], r * lanes(values)
    scan(walk, r, 0, count, NEVER)
    for s in range(count + -count % lanes(values)):
        values[np.uint64(deltas.columns[s] + row)] = walk.scanned[s] if s < count else walk.tables.ceiling[0]
    deltas.built += 1
    deltas.updated, deltas.mended = len(deltas.tops), len(walk.place)


@kernel
def move(deltas: Deltas, walk: Walk, r: int, s: int) -> None:
    """Swap r with a lower s. The table must be ready, and then has to catch up."""
    a, b, x, y, n = walk.tables.a, walk.b, deltas.x, deltas.y, len(walk.place)
    change = deltas.values[slot(deltas, r, s)]
    for plane in range(len(x)):
        for k in range(n):
            column = np.uint64(plane * n + k)
            x[plane, k] = a[r, column] - a[s, column]
            y[plane, k] = b[s, column] - b[r, column]
    deltas.r, deltas.s, deltas.updated, deltas.mended = r, s, 0, 0
    deltas.shared = change - _shift(deltas, r, s) - 2 * np.int64(a[r, s]) * b[r, s]
    walking.swap(walk, r, s, change)
    deltas.values[slot(deltas, r, s)] = -change + _shift(deltas, r, s)


@kernel
def _shift(deltas: Deltas, i: int, j: int) -> int:
    """What `_update` takes from the delta of i and j."""
    x, y, shift = deltas.x, deltas.y, 0
    for plane in range(len(x)):
        shift += (np.int64(x[plane, i]) - x[plane, j]) * (np.int64(y[plane, i]) - y[plane, j])
    return shift


@kernel
def _update(deltas: Deltas, walk: Walk, first: int, last: int) -> None:
    """Taillard's update, which is right for all swaps that share no facility with the last one."""
    values, x, y, partners = deltas.values, deltas.x, deltas.y, walk.tables.partners
    step, n, vectors = lanes(values), len(partners), 0
    for plane in range(len(x)):
        xs, ys = x[plane], y[plane]
        for strip in range(first, last):
            j, i = strip * step, deltas.tops[strip]
            xj, yj, start = load(xs, j), load(ys, j), deltas.columns[j]
            vectors += n - i
            while i < n and partners[np.uint64(i)] < j + step:
                shift = (xj - spread(x, xs[np.uint64(i)])) * (yj - spread(y, ys[np.uint64(i)]))
                owned = load(deltas.tail, j + step - partners[np.uint64(i)])
                store(values, start + i * step, load(values, start + i * step) - (shift & owned))
                i += 1
            for k in range(i, n):
                shift = (xj - spread(x, xs[np.uint64(k)])) * (yj - spread(y, ys[np.uint64(k)]))
                store(values, start + k * step, load(values, start + k * step) - shift)
    deltas.updated = last
    charge(walk.ledger, UPDATED, vectors)


@kernel
def _mend(deltas: Deltas, walk: Walk, first: int, last: int) -> None:
    """The swaps of r or s with a third facility.

    The updated table gives the sum of the two deltas, so only one is computed, and neither for a twin.
    """
    values, tables, r, s = deltas.values, walk.tables, deltas.r, deltas.s
    x, y, shared = deltas.x[0], deltas.y[0], deltas.shared
    edges = 0, tables.partners[s], tables.ends[s], tables.partners[r], tables.ends[r], last
    for part in range(5):
        low, high = max(first, edges[part]), min(last, edges[part + 1])
        if part % 2 == 0:
            scan(walk, r, low, high, NEVER)
            for k in range(low, high):
                third, with_r = np.uint64(k), slot(deltas, r, k)
                change = walk.scanned[third]
                values[slot(deltas, s, k)] += (
                    values[with_r] + 2 * np.int64(x[third]) * y[third] - shared - change
                )
                values[with_r] = change
        else:
            twin, other = (s, r) if part == 1 else (r, s)
            for k in range(low, high):
                if k != twin:
                    values[slot(deltas, other, k)] += (
                        2 * np.int64(x[k]) * y[k] - shared - _shift(deltas, twin, k)
                    )
    deltas.mended = last
    charge(walk.ledger, MENDED, last - first)


@kernel
def cheapest(deltas: Deltas) -> int:
    """The first slot with the least value."""
    values = deltas.values
    step = lanes(values)
    least, start = lowest(load(values, 0)), 0
    for block in range(0, len(values), BLOCK * step):
        low = load(values, block)
        for k in range(1, BLOCK):
            low = minimum(low, load(values, block + k * step))
        value = lowest(low)
        if value < least:
            least, start = value, block
    while lowest(load(values, start)) != least:
        start += step
    while values[np.uint64(start)] != least:
        start += 1
    return start
