"""The hybrid of simulated annealing and tabu search that Gunawan, Lau and Mısır (2016) configure."""

import numpy as np

from lkgym.core.parameters import Integer, Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import running
from lkgym.kernels.structs import Struct
from lkgym.problems.qap.solvers.sweep import Sweep, propose
from lkgym.problems.qap.solvers.walk import Walk, WalkSolver, arrive, cost_after, keep, stand_on, swap

LEVEL = 500  # trials at one temperature, for each facility
RUN = 100  # `limit` is a share of this many levels


class Hybrid(Struct):
    sweep: Sweep
    initial: float  # in units of delta, like `temperature`
    temperature: float
    alpha: float
    level: int
    patience: int
    trials: int  # at this temperature
    idle: int  # trials since the cost last fell
    recent: np.ndarray  # the last swaps, as r × n + s
    cursor: int  # where the next one goes


class AnnealingTabu(WalkSolver):
    name = "sa_ts"
    space = {
        "temperature": Real(100, 7000, 5000),
        "alpha": Real(0.5, 0.95, 0.94),
        "tabu_length": Integer(5, 10, 6),
        "limit": Real(0.01, 0.1, 0.01),
    }

    def __init__(
        self, context: Context, seed: int, temperature: float, alpha: float, tabu_length: int, limit: float
    ) -> None:
        super().__init__(context, seed)
        initial = 2 * temperature / context.tables.scale
        self.hybrid = Hybrid(
            sweep=Sweep(),
            initial=initial,
            temperature=initial,
            alpha=alpha,
            level=LEVEL * self.n,
            patience=round(limit * RUN * LEVEL * self.n),
            recent=np.zeros(tabu_length, np.int64),
        )

    def offer(self, solution: np.ndarray, cost: int) -> None:
        _take(self.hybrid, self.walk, self.read(solution), cost)

    def search(self) -> None:
        _search(self.hybrid, self.walk)


@kernel
def _take(hybrid: Hybrid, walk: Walk, place: np.ndarray, cost: int) -> None:
    keep(walk, place, cost)
    stand_on(walk, place, cost)
    for slot in range(len(hybrid.recent)):
        hybrid.recent[slot] = 0


@kernel
def _search(hybrid: Hybrid, walk: Walk) -> None:
    sweep = hybrid.sweep
    while running(walk.ledger):
        if walk.loaded < len(walk.place):
            arrive(walk)
            continue
        accepted = propose(sweep, walk, hybrid.temperature)
        hybrid.trials += sweep.tried
        hybrid.idle += sweep.tried
        if accepted:
            _move_unless_tabu(hybrid, walk)
        if hybrid.idle >= hybrid.patience:
            _take(hybrid, walk, walk.best, walk.ledger.best)
            hybrid.temperature, hybrid.trials, hybrid.idle = hybrid.initial, 0, 0
        elif hybrid.trials >= hybrid.level:
            hybrid.temperature *= hybrid.alpha
            hybrid.trials -= hybrid.level


@kernel
def _move_unless_tabu(hybrid: Hybrid, walk: Walk) -> None:
    sweep, recent = hybrid.sweep, hybrid.recent
    pair = sweep.r * len(walk.place) + sweep.s
    tabu = False
    for slot in range(len(recent)):
        tabu |= recent[slot] == pair
    if not tabu or cost_after(walk, sweep.change) < walk.ledger.best:
        swap(walk, sweep.r, sweep.s, sweep.change)
        recent[hybrid.cursor] = pair
        hybrid.cursor = hybrid.cursor + 1 if hybrid.cursor + 1 < len(recent) else 0
        if sweep.change < 0:
            hybrid.idle = 0
