"""The hybrid of simulated annealing and tabu search that Gunawan, Lau and Mısır (2016) configure.

The temperature is the parameter `temperature` times the product of the `alpha` of each level so far in the
cycle. That product is the place in the schedule, which a change of parameters leaves alone.
"""

import numpy as np

from lkgym.core.clock import TICKS
from lkgym.core.parameters import Integer, Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import running
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.qap.solvers.sweep import Sweep, propose
from lkgym.problems.qap.solvers.walk import Walk, WalkSolver, arrive, cost_after, keep, stand_on, swap

LEVEL = 500  # the most trials at one temperature, for each facility
RUN = 100  # `limit` is a share of the trials of this many full levels
COLD = 0.1  # costs are whole numbers, so at this temperature the least climb has a chance of e^-10
PARTS = 230  # of the budget; a level gets one at most, and the slowest schedule is cold after 218
SPARE = 4  # the last parts are cold, since the first solution took some of the budget
QUENCH = 4.0  # before them, a ceiling on the temperature falls by this factor a part
MEMORY = 16  # swaps; a power of two, and more than the longest tabu list


class Hybrid(Struct):
    sweep: Sweep
    initial: float  # in units of delta, like all temperatures here
    alpha: float
    tabu_length: int
    patience: int
    cooled: float  # the product of this cycle's cooling factors
    cold: float
    temperature: float
    level: int  # in trials
    part: int  # in ticks
    begun: int  # the work when this level began
    trials: int  # in this level
    idle: int  # trials since the cost last fell
    recent: np.ndarray = zeros(np.int64, MEMORY)  # the last swaps, as r × n + s
    cursor: int  # where the last one is


class AnnealingTabu(WalkSolver):
    name = "sa_ts"
    space = {
        "temperature": Real(100, 7000, 5000),
        "alpha": Real(0.5, 0.95, 0.94),
        "tabu_length": Integer(5, 10, 6),
        "limit": Real(0.01, 0.1, 0.01),
    }
    live = tuple(space)

    def __init__(
        self, context: Context, seed: int, temperature: float, alpha: float, tabu_length: int, limit: float
    ) -> None:
        super().__init__(context, seed)
        self._unit, self._run = 2 / context.tables.scale, RUN * LEVEL * self.n
        self.hybrid = Hybrid(
            sweep=Sweep(),
            cooled=1,
            cold=COLD * self._unit,
            level=LEVEL * self.n,
            part=max(1, min(context.budget * TICKS / PARTS, 2**60)),
        )
        self.steer(temperature, alpha, tabu_length, limit)

    def steer(self, temperature: float, alpha: float, tabu_length: int, limit: float) -> None:
        hybrid = self.hybrid
        hybrid.initial, hybrid.alpha = temperature * self._unit, alpha
        hybrid.tabu_length, hybrid.patience = tabu_length, round(limit * self._run)

    def offer(self, solution: np.ndarray, cost: int) -> None:
        _take(self.hybrid, self.walk, self.read(solution), cost)

    def search(self) -> None:
        _search(self.hybrid, self.walk)


@kernel
def _take(hybrid: Hybrid, walk: Walk, place: np.ndarray, cost: int) -> None:
    keep(walk, place, cost)
    stand_on(walk, place, cost)
    for slot in range(MEMORY):
        hybrid.recent[slot] = 0


@kernel
def _search(hybrid: Hybrid, walk: Walk) -> None:
    sweep, ledger = hybrid.sweep, walk.ledger
    _set_temperature(hybrid)  # the parameters may have changed
    while running(ledger):
        if walk.loaded < len(walk.place):
            arrive(walk)
            continue
        accepted = propose(sweep, walk, hybrid.temperature)
        hybrid.trials += sweep.tried
        hybrid.idle += sweep.tried
        if accepted:
            _move_unless_tabu(hybrid, walk)
        if hybrid.idle >= hybrid.patience:
            _take(hybrid, walk, walk.best, ledger.best)
            hybrid.idle = 0
            _begin_level(hybrid, 1.0, ledger.work)
        elif hybrid.trials >= hybrid.level or ledger.work - hybrid.begun >= hybrid.part:
            _begin_level(hybrid, hybrid.cooled * hybrid.alpha, ledger.work)


@kernel
def _begin_level(hybrid: Hybrid, cooled: float, work: int) -> None:
    hybrid.cooled, hybrid.begun, hybrid.trials = cooled, work, 0
    _set_temperature(hybrid)


@kernel
def _set_temperature(hybrid: Hybrid) -> None:
    """A later cycle that the budget cuts short is quenched. A search that outlasts its budget warms again."""
    left = PARTS - SPARE - hybrid.begun // hybrid.part % PARTS
    hybrid.temperature = min(hybrid.initial * hybrid.cooled, hybrid.cold * QUENCH ** max(left, 0))


@kernel
def _move_unless_tabu(hybrid: Hybrid, walk: Walk) -> None:
    sweep, recent = hybrid.sweep, hybrid.recent
    pair = sweep.r * len(walk.place) + sweep.s
    tabu = False
    for age in range(hybrid.tabu_length):
        tabu |= recent[(hybrid.cursor - age) & (MEMORY - 1)] == pair
    if not tabu or cost_after(walk, sweep.change) < walk.ledger.best:
        swap(walk, sweep.r, sweep.s, sweep.change)
        hybrid.cursor = (hybrid.cursor + 1) & (MEMORY - 1)
        recent[hybrid.cursor] = pair
        if sweep.change < 0:
            hybrid.idle = 0
