"""The first schedule: a machine that falls idle takes the waiting job with the most work left.

The more the routes agree, the more that gives way to one order of the jobs, as in a flow shop.
"""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.rng import Rng, uniform
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.jsp.shop import Shop

COUNTERS = ("calls", "operations")
CALLS, OPERATIONS = range(2)
NOISE = 0.25  # a priority is the work left, stretched at random by up to this share


class Heaps(Struct):
    """Binary heaps of operations, side by side in one array, each with its least key first."""

    first: np.ndarray  # [heap]
    count: np.ndarray = zeros(np.int64, "heap")
    item: np.ndarray = zeros(np.int64, "operation")
    key: np.ndarray = zeros(np.int64, "operation")


def new_heaps(first: np.ndarray, size: int) -> Heaps:
    return Heaps({"heap": len(first), "operation": size}, first=first.astype(np.int64))


@kernel
def push(heaps: Heaps, heap: int, operation: int) -> None:
    item, key, base, hole = heaps.item, heaps.key, heaps.first[heap], heaps.count[heap]
    heaps.count[heap] += 1
    while hole > 0 and key[item[base + (hole - 1) // 2]] > key[operation]:
        item[base + hole] = item[base + (hole - 1) // 2]
        hole = (hole - 1) // 2
    item[base + hole] = operation


@kernel
def pop(heaps: Heaps, heap: int) -> int:
    item, key, base = heaps.item, heaps.key, heaps.first[heap]
    count = heaps.count[heap] = heaps.count[heap] - 1
    top, last = item[base], item[base + count]
    hole, child = 0, 1
    while child < count:
        child += child + 1 < count and key[item[base + child + 1]] < key[item[base + child]]
        if key[item[base + child]] >= key[last]:
            break
        item[base + hole] = item[base + child]
        hole, child = child, 2 * child + 1
    item[base + hole] = last
    return top


def job_delays(shop: Shop) -> np.ndarray:
    """What each job's priority loses to Johnson's rule: little early work and much late work goes first.

    A local search is slow to move whole jobs, so a good order is worth more to it than a short makespan.
    """
    job, machine, duration = shop.job, shop.machine, shop.duration[:-1]
    lateness = (np.arange(shop.size) - shop.job_first[job] + 0.5) / np.diff(shop.job_first)[job] - 0.5
    stage = np.bincount(machine, lateness) / np.diff(shop.machine_first)
    load = np.bincount(machine, duration) + 1
    # The share of the variance in position that the machine explains: 1 in a flow shop, near 0 at random.
    agreement = np.square(stage)[machine].sum() / (np.square(lateness).sum() + 1e-9)
    work = duration * (stage * np.square(np.square(load / load.max())))[machine]
    early, late = np.bincount(job, np.maximum(-work, 0)), np.bincount(job, np.maximum(work, 0))
    rank = np.argsort(np.argsort(early / (early + late + 1e-9), kind="stable"))
    return (rank * (4 * agreement * agreement * load.max() / shop.jobs)).astype(np.int64)


def construct(shop: Shop, ledger: Ledger, rng: Rng) -> tuple[np.ndarray, int]:
    """One start for each operation, and the makespan."""
    waiting, active = new_heaps(shop.machine_first, shop.size), new_heaps(np.zeros(1), shop.size)
    waiting.key[:] = job_delays(shop)[shop.job]
    cost = _dispatch(shop, waiting, active, np.zeros(shop.machines, np.bool_), ledger, rng)
    return active.key - shop.duration[:-1], cost


@kernel
def _dispatch(shop: Shop, waiting: Heaps, active: Heaps, busy: np.ndarray, ledger: Ledger, rng: Rng) -> int:
    """`waiting` has a heap for each machine, by priority. `active` has one, by end time."""
    charge(ledger, CALLS, 1)
    charge(ledger, OPERATIONS, shop.size)
    left = 0
    for operation in range(shop.size - 1, -1, -1):
        if shop.job_next[operation] == shop.size:
            left = 0
        waiting.key[operation] -= left + int(left * NOISE * uniform(rng))
        left += shop.duration[operation]
        if shop.job_prev[operation] == shop.size:
            push(waiting, shop.machine[operation], operation)
    now = 0
    for machine in range(shop.machines):
        _serve(shop, waiting, active, busy, machine, now)
    while active.count[0]:
        done = pop(active, 0)
        now, following = active.key[done], shop.job_next[done]
        busy[shop.machine[done]] = False
        if following != shop.size:
            push(waiting, shop.machine[following], following)
            _serve(shop, waiting, active, busy, shop.machine[following], now)
        _serve(shop, waiting, active, busy, shop.machine[done], now)
    return now


@kernel
def _serve(shop: Shop, waiting: Heaps, active: Heaps, busy: np.ndarray, machine: int, now: int) -> None:
    if not busy[machine] and waiting.count[machine]:
        operation = pop(waiting, machine)
        busy[machine] = True
        active.key[operation] = now + shop.duration[operation]
        push(active, 0, operation)
