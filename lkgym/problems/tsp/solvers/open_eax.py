"""The genetic algorithm with its decisions left to a controller."""

import numpy as np

from lkgym.core.parameters import Categorical, Integer
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge, prove, running
from lkgym.kernels.structs import Struct
from lkgym.problems.tsp.counters import CALLS
from lkgym.problems.tsp.solvers.assembly import store
from lkgym.problems.tsp.solvers.chained_lk import Chain, ChainedLinKernighan, advance
from lkgym.problems.tsp.solvers.descent import MAX_DEPTH
from lkgym.problems.tsp.solvers.evolution import (
    MIN_TOURS,
    Evolution,
    EvolvingSolver,
    begin_crossing,
    begin_generation,
    begin_retirement,
    begin_tour,
    busy,
    carry_on,
    copy_champion,
    population_size,
)
from lkgym.problems.tsp.solvers.kicks import new_kicker
from lkgym.problems.tsp.solvers.tour import solution_of, write
from lkgym.problems.tsp.solvers.walk import new_walk, take_over

_MODES = ("restart", "grow", "breed", "breed_wide", "kick")
_RESTART, _GROW, _BREED, _BREED_WIDE, _KICK = range(len(_MODES))
_ROOM = 3  # times the tours that `eax` would have, which is about what the whole budget could make


class Steering(Struct):
    evolution: Evolution
    chain: Chain
    mode: int
    bred: bool  # tours of this population have crossed with each other
    kicking: bool  # the current tour is the chain's
    chain_best: int  # the best cost when the chain last ran


class OpenEdgeAssembly(EvolvingSolver):
    """Does what `mode` says, once the tour or the crossing in hand is finished."""

    name = "open_eax"
    space = {
        "mode": Categorical(_MODES, "kick"),
        "selectivity": Integer(1, 100, 20, log=True),
        "depth": Integer(1, MAX_DEPTH, 5, log=True),
        "walk": Integer(1, 1000, 30, log=True),
    }
    live = tuple(space)

    def __init__(
        self, context: Context, seed: int, mode: str, selectivity: int, depth: int, walk: int
    ) -> None:
        super().__init__(context, seed)
        tours = population_size(context.instance.size, _ROOM * context.budget)
        self.make_room(context, tours, selectivity, depth)
        breadth = int(ChainedLinKernighan.space["breadth"].default)
        self.walk = new_walk(context.tables, self.ledger, depth, breadth)
        self.kicker = new_kicker(self.rng, cuts=4, walk=walk, focus=1)
        chain = Chain(walk=self.walk, kicker=self.kicker)
        self.steering = Steering(
            evolution=self.evolution, chain=chain, mode=_MODES.index(mode), chain_best=-1
        )
        charge(self.ledger, CALLS, 10)

    def steer(self, mode: str, selectivity: int, depth: int, walk: int) -> None:
        self.steering.mode, self.kicker.walk = _MODES.index(mode), walk
        self.evolution.selectivity = selectivity
        self.evolution.descent.depth = self.walk.descent.depth = depth

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if cost < self.ledger.best:
            self.steering.kicking = False
        super().offer(solution, cost)

    def best(self) -> np.ndarray:
        behind = self.population.costs[self.population.champion] > self.ledger.best
        return solution_of(self.walk.best) if behind else super().best()

    def current(self) -> np.ndarray:
        """The tour last worked on. Its distance from the best shows how far the population has converged."""
        if self.steering.kicking:
            return solution_of(self.walk.descent.tour)
        return self._solution(self.evolution.latest)

    def search(self) -> None:
        _search(self.steering)


@kernel
def _search(steering: Steering) -> None:
    state, ledger = steering.evolution, steering.chain.walk.descent.tour.ledger
    if len(state.order) <= 3:
        prove(ledger)
    while running(ledger):
        if busy(state):
            carry_on(state)
        elif steering.mode == _KICK:
            _kick(steering)
        else:
            _leave_chain(steering)
            _decide(steering)
    if not steering.kicking:
        ledger.current = state.population.costs[state.latest]


@kernel
def _kick(steering: Steering) -> None:
    walk, ledger = steering.chain.walk, steering.chain.walk.descent.tour.ledger
    if ledger.best != steering.chain_best:  # the champion has improved since
        copy_champion(steering.evolution.population, walk.order)
        take_over(walk)
    advance(steering.chain)
    steering.kicking, steering.chain_best = True, ledger.best


@kernel
def _leave_chain(steering: Steering) -> None:
    """What the kicks have gained goes to the champion."""
    population, walk = steering.evolution.population, steering.chain.walk
    if population.assembly.ledger.best < population.costs[population.champion]:
        write(walk.best, walk.order)
        store(population.assembly, population.champion, walk.order)
        population.costs[population.champion] = walk.best.cost
    steering.kicking = False


@kernel
def _decide(steering: Steering) -> None:
    """A population that is too small to breed grows, and one that is full breeds."""
    state, mode = steering.evolution, steering.mode
    if mode == _RESTART and steering.bred:
        begin_retirement(state)
        steering.bred, state.turn = False, 0
        for tour in range(state.born):  # so that any number of new tours pair among themselves
            state.pairing[tour] = tour
    elif state.born < (len(state.pairing) if mode <= _GROW else MIN_TOURS):
        begin_tour(state)
    else:
        if state.turn == state.born:
            begin_generation(state)
        begin_crossing(state, mode == _BREED_WIDE)
        steering.bred = True
