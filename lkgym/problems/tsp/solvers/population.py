"""Tours that cross in pairs and keep their edges diverse, after Nagata and Kobayashi (2013).

The last tour is the champion. It stands outside the tallies, gives to nobody, and takes every gain.
"""

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.rng import Rng
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.tsp.counters import COMPARES, COPIES, PROBES
from lkgym.problems.tsp.neighbours import Tables
from lkgym.problems.tsp.solvers.assembly import Assembly, adopt, assemble, discard
from lkgym.problems.tsp.solvers.cycles import LONGEST, MAX_CYCLES, Cycles, find_cycles

# An edge is tallied under its lower city, by the low bits of the other. Near cities have near numbers, so
# few edges collide, and a collision only blurs the measure of diversity.
_BUCKETS = 32


class Population(Struct):
    assembly: Assembly
    cycles: Cycles
    champion: int
    costs: np.ndarray = zeros(np.int64, "tour")
    tallies: np.ndarray = zeros(np.int16, "city", _BUCKETS)  # the tours that have such an edge
    entropies: np.ndarray  # [tally], what one more tour with the edge adds to the entropy
    crossing: bool
    tour: int  # the one being crossed
    tried: int  # of its children
    places: int  # children that it may still adopt
    scores: np.ndarray = zeros(np.float64, MAX_CYCLES)  # [child]
    adopted: int  # children, by all tours but the champion


def new_population(tables: Tables, ledger: Ledger, rng: Rng, tours: int) -> Population:
    lengths, tallies = {"tour": tours + 1, "city": len(tables.degrees)}, np.arange(2 * tours + 2)
    return Population(
        lengths,
        assembly=Assembly(lengths, tables=tables, ledger=ledger),
        cycles=Cycles(lengths, ledger=ledger, rng=rng, longest=LONGEST),
        champion=tours,
        # Rounding hides any difference between maths libraries.
        entropies=np.rint(np.diff(-tallies * np.log(np.maximum(tallies, 1))) * 1024).astype(np.int64),
    )


@kernel
def tally(population: Population, tour: int, amount: int) -> None:
    """Count the tour's edges into the population (1) or out of it (-1)."""
    order = population.assembly.orders[tour]
    for i in range(len(order)):
        a, b = order[i - 1], order[i]
        population.tallies[min(a, b), max(a, b) & (_BUCKETS - 1)] += amount
    charge(population.assembly.ledger, COPIES, 3 * len(order))


@kernel
def _retally(population: Population, amount: int) -> int:
    """Count the child's changes in (1) or out again (-1). Counting in returns the rise in entropy."""
    changes, tallies, entropies = population.assembly.changes, population.tallies, population.entropies
    rise, top = 0, len(entropies) - 1
    for row in range(population.assembly.changed):
        city, old, new = changes[row, 0], changes[row, 1] & (_BUCKETS - 1), changes[row, 2] & (_BUCKETS - 1)
        if city < changes[row, 1]:
            tallies[city, old] -= amount
            rise -= entropies[max(0, min(tallies[city, old], top))]
        if city < changes[row, 2]:
            rise += entropies[max(0, min(tallies[city, new], top))]
            tallies[city, new] += amount
    charge(population.assembly.ledger, PROBES, population.assembly.changed)
    return rise


@kernel
def pair(population: Population, tour: int, donor: int, selectivity: int) -> None:
    """Begin a crossing. Each alternating cycle is a child, and one in `selectivity` may be adopted."""
    find_cycles(population.cycles, population.assembly.links, tour, donor)
    population.crossing, population.tour, population.tried = True, tour, 0
    population.places = (population.cycles.count + selectivity - 1) // selectivity


@kernel
def cross(population: Population) -> None:
    """Try one child, or adopt one, or end the crossing.

    A tour first scores all its children, by gain for the entropy lost, and then adopts the best.
    """
    assembly, cycles, scores = population.assembly, population.cycles, population.scores
    tour, child = population.tour, population.tried
    counted, trying = tour != population.champion, child < cycles.count
    if trying:
        population.tried += 1
    else:
        child = 0
        for i in range(cycles.count):
            if scores[i] > scores[child]:
                child = i
        charge(assembly.ledger, COMPARES, cycles.count + 1)
        if population.places == 0 or scores[child] == 0:
            population.crossing = False
            return
        population.places -= 1
    gain = assemble(assembly, tour, cycles, child)
    scores[child] = 0
    if gain > 0:
        loss = -_retally(population, 1) if counted else 0
        if counted and trying:
            scores[child] = gain / max(loss, 1)
            _retally(population, -1)
        else:
            adopt(assembly, tour)
            population.costs[tour] -= gain
            population.adopted += counted
    discard(assembly, tour)
