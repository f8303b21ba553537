"""What the genetic algorithms share: making a tour, crossing a pair, and retiring the population.

Each of these takes many units of work. A solver begins one whenever the last has ended.
"""

import math

import numpy as np

from lkgym.core.solver import Context, KernelSolver
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge, record
from lkgym.kernels.rng import below, shuffle
from lkgym.kernels.structs import Struct
from lkgym.problems.tsp.construction import Construction, begin, extend, new_construction, write_path
from lkgym.problems.tsp.counters import CALLS, COPIES, COUNTERS
from lkgym.problems.tsp.solvers.assembly import store
from lkgym.problems.tsp.solvers.cycles import LONGEST
from lkgym.problems.tsp.solvers.descent import Descent, improve_next, new_descent, push_all
from lkgym.problems.tsp.solvers.population import Population, cross, new_population, pair, tally
from lkgym.problems.tsp.solvers.tour import load, write

_READY, _CONSTRUCT, _LOAD, _DESCEND, _JOIN, _RETIRE = range(6)
_CHAMPION_ODDS = 8  # one pair in this many is followed by a crossing of the champion
MIN_TOURS, _MAX_TOURS, _MAX_CITIES = 4, 400, 4_000_000  # in a population


class Evolution(Struct):
    population: Population
    construction: Construction
    descent: Descent
    selectivity: int  # a tour adopts the best one in this many of its children
    phase: int
    born: int  # tours in the population
    latest: int  # the one that was made or crossed last
    pairing: np.ndarray  # each tour crosses with the one before it
    turn: int
    order: np.ndarray  # scratch
    restarted: bool


def seconds_a_tour(cities: int) -> float:
    """What each tour adds to a population's time to converge, by a fit at 1,000 to 15,000 cities."""
    return 5.5e-7 * max(cities, 100) * math.sqrt(math.sqrt(max(cities, 1000)))


def population_size(cities: int, seconds: float) -> int:
    return max(MIN_TOURS, int(min(seconds / seconds_a_tour(cities), _MAX_TOURS, _MAX_CITIES / cities)))


class EvolvingSolver(KernelSolver):
    """Its best tour, found or offered, is the champion, which crosses with the population all along."""

    counters = COUNTERS

    def make_room(self, context: Context, tours: int, selectivity: int, depth: int) -> None:
        """Set up an empty population that can hold this many tours."""
        tables, ledger = context.tables, self.ledger
        self.geometry = tables.geometry
        self.population = new_population(tables, ledger, self.rng, tours)
        self.evolution = Evolution(
            population=self.population,
            construction=new_construction(tables, ledger, self.rng),
            descent=new_descent(tables, ledger, depth, breadth=5),
            selectivity=selectivity,
            pairing=np.arange(tours),
            order=np.zeros(context.instance.size, np.uint32),
        )
        charge(ledger, CALLS, 20)

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if cost < self.ledger.best:
            champion = self.evolution.latest = self.population.champion
            store(self.population.assembly, champion, self.geometry.cities.take(solution))
            self.population.costs[champion] = self.ledger.best = self.ledger.current = cost
            charge(self.ledger, CALLS, 1)

    def best(self) -> np.ndarray:
        return self._solution(self.population.champion)

    def _solution(self, tour: int) -> np.ndarray:
        return self.geometry.labels.take(self.population.assembly.orders[tour])


@kernel
def busy(state: Evolution) -> bool:
    return state.population.crossing or state.phase != _READY


@kernel
def begin_tour(state: Evolution) -> None:
    """The very first tour descends from the champion, and every other from a new construction."""
    if state.born or state.restarted:
        begin(state.construction)
        state.phase = _CONSTRUCT
    else:
        copy_champion(state.population, state.order)
        state.phase = _LOAD


@kernel
def begin_generation(state: Evolution) -> None:
    """It ends when `turn` reaches `born`."""
    state.turn = state.population.adopted = 0
    shuffle(state.population.cycles.rng, state.pairing[: state.born])


@kernel
def begin_crossing(state: Evolution, wide: bool) -> None:
    """Of the generation's next pair, or now and then of the champion with that pair's donor."""
    population, pairing = state.population, state.pairing[: state.born]
    _size_children(state, wide)
    tour, donor = pairing[state.turn], pairing[state.turn - 1]
    if below(population.cycles.rng, _CHAMPION_ODDS + 1):
        state.turn, state.latest = state.turn + 1, tour
    else:
        tour = population.champion
    pair(population, tour, donor, min(state.selectivity, state.born // 2))  # few tours mean little time


@kernel
def begin_retirement(state: Evolution) -> None:
    state.phase, state.restarted = _RETIRE, True


@kernel
def carry_on(state: Evolution) -> None:
    """One unit of the work that has begun."""
    population, descent, order = state.population, state.descent, state.order
    costs, champion, ledger = population.costs, population.champion, population.assembly.ledger
    if population.crossing:
        cross(population)
        if not population.crossing:
            _challenge(population, population.tour)
    elif state.phase == _CONSTRUCT:
        if extend(state.construction, 64):
            write_path(state.construction, order)
            state.phase = _LOAD
    elif state.phase == _LOAD:
        load(descent.tour, order)
        push_all(descent)
        state.phase = _DESCEND
    elif state.phase == _DESCEND:
        descent.logged = 0
        improve_next(descent)
        if descent.waiting == 0:
            write(descent.tour, order)
            store(population.assembly, state.born, order)
            costs[state.born] = descent.tour.cost
            state.phase = _JOIN
    elif state.phase == _JOIN:
        tally(population, state.born, 1)
        _challenge(population, state.born)
        _size_children(state, False)
        pair(population, champion, state.born, 1)
        state.phase, state.latest, state.born = _READY, state.born, state.born + 1
    else:
        state.born -= 1
        tally(population, state.born, -1)
        state.phase, state.latest = _RETIRE if state.born else _READY, champion
    if costs[champion] < ledger.best:
        ledger.current = costs[champion]
        record(ledger, costs[champion])


@kernel
def copy_champion(population: Population, order: np.ndarray) -> None:
    for position in range(len(order)):
        order[position] = population.assembly.orders[population.champion, position]
    charge(population.assembly.ledger, COPIES, len(order))


@kernel
def _challenge(population: Population, tour: int) -> None:
    if population.costs[tour] < population.costs[population.champion]:
        store(population.assembly, population.champion, population.assembly.orders[tour])
        population.costs[population.champion] = population.costs[tour]


@kernel
def _size_children(state: Evolution, wide: bool) -> None:
    """Wide children take longer cycles, half the time in blocks, and look further for merges."""
    population, assembly = state.population, state.population.assembly
    population.cycles.longest = LONGEST if wide else 200
    assembly.reach = 200 if wide else 50
    assembly.blocks = wide and below(population.cycles.rng, 2) == 0
    assembly.slack = population.costs[population.champion] // (2 * len(state.order))
