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


class Anneal(Struct):
    sweep: Sweep
    pool: Pool
    rates: np.ndarray  # [stage], the share of trials that should climb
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
        "population": Integer(1, 50, 1),
    }

    def __init__(
        self, context: Context, seed: int, hot: float, cold: float, runs: float, population: int
    ) -> None:
        super().__init__(context, seed)
        tables = context.tables
        ratio = cold / hot
        for _ in range(STAGES.bit_length() - 1):  # unlike powers, square roots are the same on every machine
            ratio = math.sqrt(ratio)
        rates = hot * self.n / max(1, tables.pairs) * np.cumprod(np.full(STAGES, ratio))
        trial = (4 + 0.9 * tables.b[0].nbytes / BYTES) * 1e-9  # roughly, in seconds
        self.anneal = Anneal(
            sweep=Sweep(),
            pool=new_pool(self.n, population, 0, 0.2),
            rates=np.minimum(rates, 0.2),
            length=max(1, min(context.budget / runs / trial / STAGES, 2**50)),
            temperature=1,
        )

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if take(self.anneal.pool, self.walk, self.read(solution), cost) and self.anneal.stage == STAGES:
            self.anneal.trials = 0

    def search(self) -> None:
        _search(self.anneal, self.walk)


@kernel
def _search(anneal: Anneal, walk: Walk) -> None:
    sweep = anneal.sweep
    while running(walk.ledger):
        if walk.loaded < len(walk.place):
            arrive(walk)
            continue
        accepted = propose(sweep, walk, anneal.temperature)
        anneal.trials += sweep.tried
        if accepted:
            swap(walk, sweep.r, sweep.s, sweep.change)
        if anneal.stage < STAGES:
            _steer(anneal, accepted and sweep.change > 0)
        elif accepted:
            anneal.trials = 0
        elif anneal.trials >= walk.tables.pairs:
            next_run(anneal.pool, walk)
            anneal.stage, anneal.trials, anneal.temperature = 0, 0, anneal.opening


@kernel
def _steer(anneal: Anneal, climbed: bool) -> None:
    """Every trial warms a little and every climb cools. They balance at the stage's rate."""
    rate = anneal.rates[anneal.stage]
    due = rate * anneal.sweep.tried
    anneal.age += due
    # Quick while the scale is still unknown, and then just quick enough to follow the stages.
    gain = 1 / (20 + min(anneal.age / 8, rate * anneal.length))
    anneal.temperature = min(anneal.temperature * (1 + gain * (due - climbed)), 2.0**62)
    if anneal.trials >= anneal.length:
        anneal.trials = 0
        anneal.stage += 1
        if anneal.stage == OPENING:
            anneal.opening = anneal.temperature
        elif anneal.stage == STAGES:
            anneal.temperature = 0.0
