"""Annealing in runs, each of which lowers the rate of uphill swaps geometrically."""

import math

import numpy as np

from lkgym.core.parameters import Integer, Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import running
from lkgym.kernels.structs import Struct
from lkgym.problems.qap.solvers.pool import Pool, new_pool, next_run, take
from lkgym.problems.qap.solvers.sweep import Sweep, propose
from lkgym.problems.qap.solvers.thermostat import Thermostat, regulate, trial_seconds
from lkgym.problems.qap.solvers.walk import Walk, WalkSolver, arrive, swap

STAGES = 64  # of a run, each with its own rate; a plain descent follows
OPENING = 4  # stages that the temperature takes to settle
MAX_POPULATION = 50


class Anneal(Struct):
    sweep: Sweep
    pool: Pool
    thermostat: Thermostat  # its lag is the length of a stage
    hot: float  # the share of trials that should climb at the start of a run
    cooling: float  # the factor by which that falls during a run
    stage: int
    trials: int  # in this stage, or in the descent since the cost last fell
    opening: float  # the temperature that suited the start of the last run


class Annealing(WalkSolver):
    name = "anneal"
    space = {
        "hot": Real(0.1, 20, 2.5, log=True),
        "cold": Real(0.01, 20, 0.04, log=True),
        "runs": Real(1, 1000, 8, log=True),
        "population": Integer(1, MAX_POPULATION, 1),
    }
    live = tuple(space)

    def __init__(
        self, context: Context, seed: int, hot: float, cold: float, runs: float, population: int
    ) -> None:
        super().__init__(context, seed)
        self.budget, self.pairs = context.budget, max(1, context.tables.pairs)
        self.trial = trial_seconds(context.tables)
        pool = new_pool(self.n, MAX_POPULATION, 0.2)
        self.anneal = Anneal(sweep=Sweep(), pool=pool, thermostat=Thermostat(temperature=1))
        self.steer(hot, cold, runs, population)

    def steer(self, hot: float, cold: float, runs: float, population: int) -> None:
        anneal = self.anneal
        anneal.hot, anneal.cooling, anneal.pool.size = hot * self.n / self.pairs, cold / hot, population
        anneal.thermostat.lag = int(min(self.budget / runs / self.trial / STAGES, 2.0**50)) or 1

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if take(self.anneal.pool, self.walk, self.read(solution), cost) and self.anneal.stage == STAGES:
            self.anneal.trials = 0

    def search(self) -> None:
        _search(self.anneal, self.walk)


@kernel
def _search(anneal: Anneal, walk: Walk) -> None:
    sweep, thermostat = anneal.sweep, anneal.thermostat
    _set_rate(anneal)
    while running(walk.ledger):
        if walk.loaded < len(walk.place):
            arrive(walk)
            continue
        accepted = propose(sweep, walk, thermostat.temperature)
        anneal.trials += sweep.tried
        if accepted:
            swap(walk, sweep.r, sweep.s, sweep.change)
        if anneal.stage < STAGES:
            regulate(thermostat, sweep.tried, accepted and sweep.change > 0)
            if anneal.trials >= thermostat.lag:
                _next_stage(anneal)
        elif accepted:
            anneal.trials = 0
        elif anneal.trials >= walk.tables.pairs:
            next_run(anneal.pool, walk)
            anneal.stage, anneal.trials, thermostat.temperature = 0, 0, anneal.opening
            _set_rate(anneal)


@kernel
def _set_rate(anneal: Anneal) -> None:
    """hot × cooling ^ ((stage + 1) / 64). Unlike powers, roots and products are the same on every machine."""
    ratio, parts, fall = anneal.cooling, 1, 1.0
    while parts < STAGES:
        ratio, parts = math.sqrt(ratio), 2 * parts
    for _ in range(anneal.stage + 1):
        fall *= ratio
    anneal.thermostat.rate = anneal.hot * fall


@kernel
def _next_stage(anneal: Anneal) -> None:
    anneal.trials = 0
    anneal.stage += 1
    _set_rate(anneal)
    if anneal.stage == OPENING:
        anneal.opening = anneal.thermostat.temperature
    elif anneal.stage == STAGES:
        anneal.thermostat.temperature = 0.0
