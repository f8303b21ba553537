"""The parts of `anneal` without its schedule: a controller says how hot it is, and when to go back."""

import numpy as np

from lkgym.core.clock import TICKS
from lkgym.core.parameters import Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import running
from lkgym.kernels.structs import Struct
from lkgym.problems.qap.solvers.pool import Pool, new_pool, next_run, take
from lkgym.problems.qap.solvers.sweep import Sweep, propose
from lkgym.problems.qap.solvers.thermostat import Thermostat, regulate, trial_seconds
from lkgym.problems.qap.solvers.walk import Walk, WalkSolver, arrive, swap

LAG = 1 / 256  # of the budget: the time that the temperature takes to follow a new rate


class Chain(Struct):
    sweep: Sweep
    pool: Pool  # holds the best solution
    thermostat: Thermostat
    period: float  # ticks of work, after which a run ends with a descent
    began: int  # the work when this run began
    idle: int  # trials in the descent since the cost last fell


class Metropolis(WalkSolver):
    name = "metropolis"
    space = {"rate": Real(0.01, 10, 0.5, log=True), "period": Real(0.001, 1, 1, log=True)}
    live = tuple(space)

    def __init__(self, context: Context, seed: int, rate: float, period: float) -> None:
        super().__init__(context, seed)
        self.share, self.ticks = self.n / max(1, context.tables.pairs), context.budget * TICKS
        thermostat = Thermostat(lag=LAG * context.budget / trial_seconds(context.tables), temperature=1)
        self.chain = Chain(sweep=Sweep(), pool=new_pool(self.n, 1), thermostat=thermostat)
        self.steer(rate, period)

    def steer(self, rate: float, period: float) -> None:
        self.chain.thermostat.rate, self.chain.period = rate * self.share, period * self.ticks

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if take(self.chain.pool, self.walk, self.read(solution), cost):
            self.chain.idle = 0

    def search(self) -> None:
        _search(self.chain, self.walk)


@kernel
def _search(chain: Chain, walk: Walk) -> None:
    sweep = chain.sweep
    while running(walk.ledger):
        if walk.loaded < len(walk.place):
            arrive(walk)
            continue
        descending = walk.ledger.work - chain.began >= chain.period
        accepted = propose(sweep, walk, 0.0 if descending else chain.thermostat.temperature)
        if accepted:
            swap(walk, sweep.r, sweep.s, sweep.change)
        chain.idle = chain.idle + sweep.tried if descending and not accepted else 0
        if not descending:
            regulate(chain.thermostat, sweep.tried, accepted and sweep.change > 0)
        elif chain.idle >= walk.tables.pairs:
            next_run(chain.pool, walk)
            chain.began, chain.idle = walk.ledger.work, 0
