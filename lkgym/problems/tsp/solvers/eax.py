"""A genetic algorithm with edge assembly crossover, sized to converge within the budget."""

import math

import numpy as np

from lkgym.core.parameters import Integer, Real, complete
from lkgym.core.solver import Context, KernelSolver
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge, prove, record, running
from lkgym.kernels.rng import below, shuffle
from lkgym.kernels.structs import Struct
from lkgym.problems.tsp.construction import Construction, begin, extend, new_construction, write_path
from lkgym.problems.tsp.counters import CALLS, COPIES, COUNTERS
from lkgym.problems.tsp.solvers.assembly import store
from lkgym.problems.tsp.solvers.chained_lk import ChainedLinKernighan
from lkgym.problems.tsp.solvers.cycles import LONGEST
from lkgym.problems.tsp.solvers.descent import MAX_DEPTH, Descent, improve_next, new_descent, push_all
from lkgym.problems.tsp.solvers.population import Population, cross, new_population, pair, tally
from lkgym.problems.tsp.solvers.tour import load, write

_BEGIN, _CONSTRUCT, _LOAD, _DESCEND, _JOIN, _BREED, _RETIRE = range(7)
_CHAMPION_ODDS = 8  # one pair in this many is followed by a crossing of the champion
_LATE, _CONVERGED = 2, 6  # idle generations
FEWEST_TOURS, _MOST_TOURS, _MOST_CITIES = 8, 400, 4_000_000  # in a population
_ALONE = {"walk": 30, "focus": 1, "depth": 20}


class Evolution(Struct):
    population: Population
    construction: Construction
    descent: Descent
    phase: int
    born: int  # tours in the population
    pairing: np.ndarray  # each tour crosses with the one before it
    turn: int
    idle: int  # generations in which few tours changed
    order: np.ndarray  # scratch
    restarted: bool


def seconds_a_tour(cities: int) -> float:
    """What each tour adds to a population's time to converge, by a fit at 1,000 to 15,000 cities."""
    return 5.5e-7 * max(cities, 100) * math.sqrt(math.sqrt(max(cities, 1000)))


def population_size(cities: int, seconds: float) -> int:
    return max(4, int(min(seconds / seconds_a_tour(cities), _MOST_TOURS, _MOST_CITIES / cities)))


class EdgeAssembly(KernelSolver):
    """Grows a population of Lin-Kernighan tours, breeds it until it converges, and begins again.

    Its best tour, found or offered, is the champion, which crosses with the population all along.
    Where the whole budget would not breed even a small population, it kicks that one tour instead.
    """

    name = "eax"
    counters = COUNTERS
    space = {
        "share": Real(0.01, 2, 1, log=True),
        "selectivity": Integer(1, 100, 20),
        "depth": Integer(1, MAX_DEPTH, 5),
    }

    def __init__(self, context: Context, seed: int, share: float, selectivity: int, depth: int) -> None:
        super().__init__(context, seed)
        tables, ledger, cities = context.tables, self.ledger, context.instance.size
        self.chain = None
        if population_size(cities, context.budget) < FEWEST_TOURS:
            self.chain = ChainedLinKernighan(context, seed, **complete(ChainedLinKernighan.space, _ALONE))
            self.ledger = self.chain.ledger
            return
        tours = population_size(cities, share * context.budget)
        self.geometry = tables.geometry
        selectivity = min(selectivity, tours // 2)  # few tours mean little time, so be less choosy
        self.population = new_population(tables, ledger, self.rng, tours, selectivity)
        self.evolution = Evolution(
            population=self.population,
            construction=new_construction(tables, ledger, self.rng),
            descent=new_descent(tables, ledger, depth, breadth=5),
            pairing=np.arange(tours),
            order=np.zeros(cities, np.uint32),
        )
        charge(ledger, CALLS, 20)

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if self.chain:
            self.chain.offer(solution, cost)
        elif cost < self.ledger.best:
            champion = self.population.champion
            store(self.population.assembly, champion, self.geometry.cities.take(solution))
            self.population.costs[champion] = self.ledger.best = self.ledger.current = cost
            charge(self.ledger, CALLS, 1)

    def best(self) -> np.ndarray:
        if self.chain:
            return self.chain.best()
        return self.geometry.labels.take(self.population.assembly.orders[self.population.champion])

    def current(self) -> np.ndarray:
        return self.chain.current() if self.chain else self.best()

    def search(self) -> None:
        if self.chain:
            self.chain.search()
        else:
            _search(self.evolution)


@kernel
def _search(state: Evolution) -> None:
    population, descent, order = state.population, state.descent, state.order
    assembly, costs, champion = population.assembly, population.costs, population.champion
    ledger = assembly.ledger
    if len(order) <= 3:
        prove(ledger)
    while running(ledger):
        if population.crossing:
            cross(population)
            if not population.crossing:
                _challenge(population, population.tour)
        elif state.phase == _BEGIN:
            state.phase = _CONSTRUCT
            if state.born or state.restarted:
                begin(state.construction)
            else:  # the very first tour descends from the champion
                for position in range(len(order)):
                    order[position] = assembly.orders[champion, position]
                charge(ledger, COPIES, len(order))
                state.phase = _LOAD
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
                store(assembly, state.born, order)
                costs[state.born] = descent.tour.cost
                state.phase = _JOIN
        elif state.phase == _JOIN:
            tally(population, state.born, 1)
            _challenge(population, state.born)
            _set_stage(state)
            pair(population, champion, state.born)
            state.born += 1
            state.phase = _BREED if state.born == champion else _BEGIN
        elif state.phase == _BREED:
            _breed(state)
        else:
            state.born -= 1
            tally(population, state.born, -1)
            state.phase = _RETIRE if state.born else _BEGIN
        if costs[champion] < ledger.best:
            ledger.current = costs[champion]
            record(ledger, costs[champion])


@kernel
def _challenge(population: Population, tour: int) -> None:
    if population.costs[tour] < population.costs[population.champion]:
        store(population.assembly, population.champion, population.assembly.orders[tour])
        population.costs[population.champion] = population.costs[tour]


@kernel
def _set_stage(state: Evolution) -> None:
    """Small children are cheap and at first plentiful. Once they run out, look further."""
    population, assembly, late = state.population, state.population.assembly, state.idle >= _LATE
    population.cycles.longest = LONGEST if late else 200
    assembly.reach = 200 if late else 50
    assembly.blocks = late and below(population.cycles.rng, 2) == 0
    assembly.slack = population.costs[population.champion] // (2 * len(state.order))


@kernel
def _breed(state: Evolution) -> None:
    """Choose the next pair, or end the population's life."""
    population, pairing, rng = state.population, state.pairing, state.population.cycles.rng
    if state.turn == len(pairing):
        if 5 * population.adopted <= len(pairing):
            state.idle += 1
        else:
            state.idle = _LATE if state.idle >= _LATE else 0
        state.turn = population.adopted = 0
        shuffle(rng, pairing)
    if state.idle == _CONVERGED:
        state.phase, state.idle, state.restarted = _RETIRE, 0, True
        return
    _set_stage(state)
    tour, donor = pairing[state.turn], pairing[state.turn - 1]
    if below(rng, _CHAMPION_ODDS + 1):
        state.turn += 1
    else:
        tour = population.champion
    pair(population, tour, donor)
