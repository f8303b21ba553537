"""Annealing that steers its temperature by how often it climbs, so that it fits any scale of costs."""

import math

import numpy as np

from lkgym.core.parameters import Integer, Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import running
from lkgym.kernels.structs import Struct
from lkgym.problems.qap.lanes import BYTES
from lkgym.problems.qap.solvers.pool import Pool, new_pool, next_run, take
from lkgym.problems.qap.solvers.sweep import Sweep, propose
from lkgym.problems.qap.solvers.walk import Walk, WalkSolver, arrive, swap

STAGES = 64  # of a run, each with its own rate; a plain descent follows
OPENING = 4  # stages that the temperature takes to settle
MAX_POPULATION = 50


class Anneal(Struct):
    sweep: Sweep
    pool: Pool
    hot: float  # the share of trials that should climb at the start of a run
    cooling: float  # the factor by which that falls during a run
    rate: float  # that share in this stage
    length: int  # trials in a stage
    stage: int
    trials: int  # in this stage, or in the descent since the cost last fell
    temperature: float  # in units of delta
    opening: float  # the temperature that suited the start of the last run
    age: float  # climbs that should have happened so far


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
        self.trial = (4 + 0.9 * context.tables.b[0].nbytes / BYTES) * 1e-9  # roughly, in seconds
        self.anneal = Anneal(sweep=Sweep(), pool=new_pool(self.n, MAX_POPULATION, 0.2), temperature=1)
        self.steer(hot, cold, runs, population)

    def steer(self, hot: float, cold: float, runs: float, population: int) -> None:
        anneal = self.anneal
        anneal.hot, anneal.cooling, anneal.pool.size = hot * self.n / self.pairs, cold / hot, population
        anneal.length = int(min(self.budget / runs / self.trial / STAGES, 2.0**50)) or 1

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if take(self.anneal.pool, self.walk, self.read(solution), cost) and self.anneal.stage == STAGES:
            self.anneal.trials = 0

    def search(self) -> None:
        _search(self.anneal, self.walk)


@kernel
def _search(anneal: Anneal, walk: Walk) -> None:
    sweep = anneal.sweep
    _set_rate(anneal)
    while running(walk.ledger):
        if walk.loaded < len(walk.place):
            arrive(walk)
            continue
        accepted = propose(sweep, walk, anneal.temperature)
        anneal.trials += sweep.tried
        if accepted:
            swap(walk, sweep.r, sweep.s, sweep.change)
        if anneal.stage < STAGES:
            _regulate(anneal, accepted and sweep.change > 0)
        elif accepted:
            anneal.trials = 0
        elif anneal.trials >= walk.tables.pairs:
            next_run(anneal.pool, walk)
            anneal.stage, anneal.trials, anneal.temperature = 0, 0, anneal.opening
            _set_rate(anneal)


@kernel
def _set_rate(anneal: Anneal) -> None:
    """hot × cooling ^ ((stage + 1) / 64). Unlike powers, roots and products are the same on every machine."""
    ratio, parts, fall = anneal.cooling, 1, 1.0
    while parts < STAGES:
        ratio, parts = math.sqrt(ratio), 2 * parts
    for _ in range(anneal.stage + 1):
        fall *= ratio
    anneal.rate = min(anneal.hot * fall, 0.2)


@kernel
def _regulate(anneal: Anneal, climbed: bool) -> None:
    """Every trial warms a little and every climb cools. They balance at the stage's rate."""
    rate = anneal.rate
    due = rate * anneal.sweep.tried
    anneal.age += due
    # Quick while the scale is still unknown, and then just quick enough to follow the stages.
    gain = 1 / (20 + min(anneal.age / 8, rate * anneal.length))
    anneal.temperature = min(anneal.temperature * (1 + gain * (due - climbed)), 2.0**62)
    if anneal.trials >= anneal.length:
        anneal.trials = 0
        anneal.stage += 1
        _set_rate(anneal)
        if anneal.stage == OPENING:
            anneal.opening = anneal.temperature
        elif anneal.stage == STAGES:
            anneal.temperature = 0.0
