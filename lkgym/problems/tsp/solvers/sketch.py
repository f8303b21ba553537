"""Chained Lin-Kernighan from a tour that follows a good tour of a sample of the cities.

Kicks are local, so they seldom mend the order in which a tour visits its clusters. In a sample a cluster is
only a few cities, and a population can be bred in a small part of the time that all the cities would need.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from lkgym.core.parameters import Integer, Real, complete
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel, signed
from lkgym.kernels.ledger import Ledger, charge, running
from lkgym.kernels.rng import bits
from lkgym.kernels.structs import Struct
from lkgym.problems.tsp.counters import COPIES, COUNTERS, PROBES
from lkgym.problems.tsp.geometry import distance
from lkgym.problems.tsp.neighbours import Tables
from lkgym.problems.tsp.problem import TSPProblem
from lkgym.problems.tsp.solvers.chained_lk import ChainedLinKernighan
from lkgym.problems.tsp.solvers.eax import FEWEST_TOURS, EdgeAssembly
from lkgym.problems.tsp.solvers.evolution import seconds_a_tour
from lkgym.problems.tsp.solvers.walk import take_over

# The sample's search moves in plain counts, since the path may not depend on calibration.
_WEIGHTS = {EdgeAssembly.name: dict.fromkeys(COUNTERS, 1)}
_UNIT = 20_000  # counts
_MOST_TOURS = 30


class Filling(Struct):
    """A ring of cities that doubles: those halfway between its cities' numbers join it in turn."""

    tables: Tables
    ledger: Ledger
    step: int  # the cities that are joining are its odd multiples; 0 when all have
    city: int
    after: np.ndarray  # [city], -1 while it is outside
    before: np.ndarray


class Sketch(ChainedLinKernighan):
    name = "sketch"
    space = {
        **ChainedLinKernighan.space,
        "share": Real(0.01, 0.2, 0.15, log=True),
        "halvings": Integer(1, 8, 2),
    }
    live = ChainedLinKernighan.live  # the sample is drawn once

    def __init__(self, context: Context, seed: int, share: float, halvings: int, **chain: Any) -> None:
        super().__init__(context, seed, **chain)
        size, seconds = context.instance.size, share * context.budget
        after, before = np.full((2, size), -1, np.int64)
        self.filling = Filling(tables=context.tables, ledger=self.ledger, after=after, before=before)
        self.breeder: EdgeAssembly | None = None
        for stride in (1 << power for power in range(halvings, size.bit_length())):
            sample = self.geometry.labels[::stride]  # near cities have near numbers, so it is evenly spread
            if seconds > FEWEST_TOURS * seconds_a_tour(len(sample)):
                self.stride, seconds = stride, min(seconds, _MOST_TOURS * seconds_a_tour(len(sample)))
                self.breeder = self._new_breeder(replace(context, budget=seconds), sample)
                break

    def _new_breeder(self, context: Context, sample: np.ndarray) -> EdgeAssembly:
        part = context.instance.part(sample)
        tour, cost, tables = TSPProblem().build(part, self.ledger, self.rng)
        context = replace(context, instance=part, tables=tables, bound=None, weights=_WEIGHTS)
        breeder = EdgeAssembly(context, bits(self.rng), **complete(EdgeAssembly.space, {}))
        breeder.offer(tour, cost)
        return breeder

    def search(self) -> None:
        while self.breeder and running(self.ledger):
            self._breed(self.breeder)
        if _fill(self.filling, self.walk.order):
            take_over(self.walk)
        super().search()

    def _breed(self, breeder: EdgeAssembly) -> None:
        breeder.run(_UNIT)
        _charge_for(breeder.ledger, self.ledger)
        if breeder.evolution.restarted or breeder.ledger.proved:
            ring, filling = breeder.best() * self.stride, self.filling
            filling.after[ring], filling.before[ring] = np.roll(ring, -1), np.roll(ring, 1)
            filling.step = filling.city = self.stride // 2
            self.breeder = None


@kernel
def _charge_for(inner: Ledger, ledger: Ledger) -> None:
    for counter in range(len(inner.counts)):
        charge(ledger, counter, inner.counts[counter])
        inner.counts[counter] = 0


@kernel
def _fill(filling: Filling, order: np.ndarray) -> bool:
    """Whether the last city has just joined, and the ring is now in `order`."""
    while filling.step and running(filling.ledger):
        if filling.city < len(order):
            _insert(filling, filling.city)
            filling.city += 2 * filling.step
        elif filling.step > 1:
            filling.step = filling.city = filling.step // 2
        else:
            filling.step = order[0] = 0
            for position in range(1, len(order)):
                order[position] = filling.after[order[position - 1]]
            charge(filling.ledger, COPIES, 2 * len(order))
            return True
    return False


@kernel
def _insert(filling: Filling, city: int) -> None:
    """Into the cheapest edge at one of its neighbours, or at the two cities that it is numbered between."""
    tables, after, before = filling.tables, filling.after, filling.before
    geometry, degree = tables.geometry, signed(tables.degrees[city])
    least, chosen, probes = 2**62, 0, 0
    for i in range(degree + 2):
        flank = city + (2 * (i - degree) - 1) * filling.step
        other = signed(tables.neighbours[city, i]) if i < degree else flank
        if other < len(after) and after[other] >= 0:
            for tail in (other, before[other]):
                head = after[tail]
                added = distance(geometry, tail, city) + distance(geometry, city, head)
                added -= distance(geometry, tail, head)
                if added < least:
                    least, chosen = added, tail
            probes += 2
    after[city], before[city] = after[chosen], chosen
    before[after[chosen]] = after[chosen] = city
    charge(filling.ledger, PROBES, probes)
