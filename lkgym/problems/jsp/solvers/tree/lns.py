"""Large-neighbourhood search: solve one window of the schedule after another by branch and bound.

A descent asks for a shorter schedule. A walk reverses a critical precedence and takes the best repair,
even if that is no shorter or slightly longer. Both try the order with more slack first rather than the
present one, so each new schedule differs throughout its window and leaves room for the next.
"""

from typing import Any

import numpy as np

from lkgym.core.parameters import Integer, Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge, prove, running
from lkgym.kernels.rng import Rng, below, exponential, uniform
from lkgym.kernels.structs import Struct
from lkgym.problems.jsp.solvers.base import LocalSearch
from lkgym.problems.jsp.solvers.graph import OFFERS
from lkgym.problems.jsp.solvers.loading import continue_load
from lkgym.problems.jsp.solvers.tree.conflicts import Conflicts, fade, worst_machine
from lkgym.problems.jsp.solvers.tree.decisions import descend, precede, reverse
from lkgym.problems.jsp.solvers.tree.engine import COUNTERS, Engine, new_engine
from lkgym.problems.jsp.solvers.tree.propagation import FAILED, STABLE, propagate
from lkgym.problems.jsp.solvers.tree.window import (
    EVERYTHING,
    FREE,
    KINDS,
    MACHINES,
    Window,
    adopt,
    new_window,
    note_schedule,
    open_window,
)

MOVES = DESCENT, WALK = range(2)
MIN_WINDOW, MAX_WINDOW = 8, 2048  # operations
GROWTH, SHRINKAGE = 1.05, 0.92  # of a window, after its tree is exhausted or abandoned
DEEPENING = 128  # failures without a new best that allow each descent one more
STRAY = 5  # a walk stays within this many temperatures of the best makespan


class State(Struct):
    engine: Engine
    window: Window
    conflicts: Conflicts
    rng: Rng
    patience: int
    walks: float
    partial: float
    temperature: float
    size: np.ndarray  # [move, kind], operations in the window
    credit: float  # failures that descents may spend before the next walk
    best: int
    idle: int  # failures since `best` fell
    # The window in hand
    is_open: bool
    move: int
    kind: int
    failures: int
    limit: int
    found: bool


class LargeNeighbourhood(LocalSearch):
    name = "lns"
    counters = COUNTERS
    space = {
        "patience": Integer(1, 100_000, 50, log=True),
        "walks": Real(0.0, 0.95, 0.6),
        "partial": Real(0.0, 1.0, 0.1),
        "temperature": Real(0.0, 1.0, 0.04),
    }
    live = tuple(space)

    def __init__(self, context: Context, seed: int, **live: Any) -> None:
        super().__init__(context, seed)
        shop = self.shop
        engine = new_engine(shop, min(shop.size, MAX_WINDOW), self.ledger)
        size = max(6.0 * shop.machines, 40.0)
        self.state = State(
            engine=engine,
            window=new_window(shop, self.graph),
            conflicts=Conflicts({"operation": shop.size, "machine": shop.machines}),
            rng=self.rng,
            size=np.array([[size if kind == EVERYTHING else size / FREE for kind in KINDS] for _ in MOVES]),
        )
        self._offered = b""
        self.steer(**live)

    def steer(self, patience: int, walks: float, partial: float, temperature: float) -> None:
        state = self.state
        state.patience, state.walks, state.partial = patience, walks, partial
        state.temperature = temperature * self.shop.horizon / self.shop.size

    def offer(self, solution: np.ndarray, cost: int) -> None:
        """It walks on if it has been offered this schedule last time, or holds it as its best."""
        previous, self._offered = self._offered, solution.tobytes()
        if previous == self._offered or (cost == self.ledger.best and np.array_equal(solution, self.best())):
            charge(self.ledger, OFFERS, 1)
        else:
            self.stand_on(solution, cost)
            self.state.is_open = False

    def search(self) -> None:
        _search(self.state)


@kernel
def _search(s: State) -> None:
    e = s.engine
    while running(e.ledger):
        if s.window.graph.stage:
            continue_load(s.window.graph, e.ledger)
        elif not s.is_open:
            _open(s)
        else:
            outcome = propagate(e)
            if outcome == STABLE:
                _branch(s)
            elif outcome == FAILED:
                _backtrack(s)


@kernel
def _backtrack(s: State) -> None:
    e = s.engine
    s.conflicts.failures[e.operation[e.culprit]] += 1
    s.failures += 1
    if not reverse(e):
        _close(s, True)
    elif s.failures > s.limit:
        _close(s, False)


@kernel
def _open(s: State) -> None:
    e, rng, makespan = s.engine, s.rng, s.window.graph.makespan
    if e.ledger.best != s.best:
        s.best, s.idle = e.ledger.best, 0
    s.move = DESCENT if s.credit >= 0 else WALK
    s.kind = MACHINES + below(rng, 2) if uniform(rng) < s.partial else EVERYTHING
    open_window(s.window, e, rng, min(int(s.size[s.move, s.kind]), len(e.operation)), s.kind, s.move == WALK)
    fade(s.conflicts, e)
    s.is_open, s.failures, s.found = True, 0, False
    if s.move == WALK:
        excess = min(s.temperature * exponential(rng), s.best - makespan + STRAY * s.temperature)
        e.horizon, s.limit = makespan + int(max(excess, 0.0)), s.patience
    else:
        # The longer the search stalls, the deeper its descents, and so the wider their windows.
        e.horizon, s.limit = makespan - 1, s.patience // 2 + s.idle // DEEPENING


@kernel
def _branch(s: State) -> None:
    e, machine = s.engine, worst_machine(s.conflicts, s.engine)
    if machine < 0:
        s.found, e.horizon = True, note_schedule(s.window, e) - 1
    elif e.depth == len(e.second):
        _close(s, False)
    else:
        descend(e, False)
        precede(e, s.conflicts.pair[machine, 0], s.conflicts.pair[machine, 1])


@kernel
def _close(s: State, exhausted: bool) -> None:
    e = s.engine
    size = s.size[s.move, s.kind] * (GROWTH if exhausted else SHRINKAGE)
    s.size[s.move, s.kind] = max(min(size, len(e.operation)), MIN_WINDOW)
    s.is_open = False
    s.idle += s.failures
    s.credit += s.failures * (1 - s.walks if s.move == WALK else -s.walks)
    whole = s.move == DESCENT and s.kind == EVERYTHING and e.size == s.window.shop.size
    if exhausted and whole and e.horizon >= e.ledger.best - 1:
        prove(e.ledger)
    if s.found:
        adopt(s.window, e)
