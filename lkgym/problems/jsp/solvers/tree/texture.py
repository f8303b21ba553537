"""Texture-based search: order the operations that compete most, with restarts (Carchrae and Beck, 3.3)."""

import math

import numpy as np

from lkgym.core.parameters import Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge, running
from lkgym.kernels.rng import Rng, below
from lkgym.kernels.structs import Struct
from lkgym.problems.jsp.solvers.tree.bounding import (
    LEAP,
    Bounds,
    TreeSolver,
    exhausted,
    keep_schedule,
    load,
    start_run,
)
from lkgym.problems.jsp.solvers.tree.contention import Peaks, better_order, find_peak, new_peaks
from lkgym.problems.jsp.solvers.tree.decisions import descend, precede, reverse
from lkgym.problems.jsp.solvers.tree.engine import STEPS
from lkgym.problems.jsp.solvers.tree.propagation import FAILED, STABLE, propagate

LOAD, RESTART, PROPAGATE, MEASURE = range(4)
MAX_CANDIDATES = 10


class State(Struct):
    bounds: Bounds
    peaks: Peaks
    rng: Rng
    top: float
    phase: int
    machine: int  # the next to measure
    runs: int
    backtracks: int  # left in this run
    truncated: bool  # this run met a branch too deep to store


class Texture(TreeSolver):
    name = "texture"
    space = {"top": Real(0.0, 1.0, 0.1), "leap": LEAP}
    live = ("top",)

    def __init__(self, context: Context, seed: int, top: float, leap: float) -> None:
        super().__init__(context, seed, leap)
        self.state = State(bounds=self.bounds, peaks=new_peaks(self.bounds.engine), rng=self.rng, top=top)

    def steer(self, top: float) -> None:
        self.state.top = top

    def search(self) -> None:
        _search(self.state)


@kernel
def backtrack_limit(run: int) -> int:
    """1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 4, 8, ... for runs 1, 2, 3, ...

    Row m of the sequence is ⌈2^(k − 2)⌉ for k = 1 to m + 1, from m = 2.
    """
    k, row = run, 3
    while k > row:
        k, row = k - row, row + 1
    return 1 << min(max(k - 2, 0), 62)


@kernel
def _search(s: State) -> None:
    bounds, e = s.bounds, s.bounds.engine
    while running(e.ledger):
        if s.phase == PROPAGATE:
            outcome = propagate(e)
            if outcome == STABLE:
                s.phase, s.machine = MEASURE, 0
            elif outcome == FAILED:
                _backtrack(s)
        elif s.phase == MEASURE:
            while s.machine < e.machines and not e.changed[s.machine]:
                s.machine += 1
            if s.machine == e.machines:
                _branch(s)
            elif find_peak(e, s.peaks, s.machine):
                e.changed[s.machine] = False
        elif s.phase == RESTART:
            s.runs += 1
            s.phase, s.backtracks, s.truncated = PROPAGATE, backtrack_limit(s.runs), False
            start_run(bounds)
        elif load(bounds):
            s.phase = RESTART


@kernel
def _backtrack(s: State) -> None:
    if not reverse(s.bounds.engine):
        if not s.truncated:
            exhausted(s.bounds)
        s.phase = RESTART
    elif s.backtracks == 0:
        s.phase = RESTART
    s.backtracks -= 1


@kernel
def _branch(s: State) -> None:
    e, machine = s.bounds.engine, _choose(s)
    s.phase = PROPAGATE
    if machine < 0:
        if keep_schedule(s.bounds):
            s.phase, s.runs = RESTART, s.runs - 1  # only a run that fails moves the limit on
    elif e.depth == len(e.second):
        e.failed = s.truncated = True
    else:
        a, b = better_order(e, s.peaks, machine)
        descend(e, False)
        precede(e, a, b)


@kernel
def _choose(s: State) -> int:
    """One of the machines with the highest peaks, or -1 if none has a peak."""
    height, count = s.peaks.height, 0
    for machine in range(len(height)):
        count += height[machine] > 0.0
    candidates = min(max(math.ceil(s.top * count), 2), count, MAX_CANDIDATES)
    rank, chosen, ceiling = below(s.rng, candidates), -1, np.inf
    for _ in range(rank + 1):
        previous, best = chosen, 0.0
        for machine in range(len(height)):
            value = height[machine]
            if value > best and (value < ceiling or (value == ceiling and machine > previous)):
                chosen, best = machine, value
        ceiling = best
    charge(s.bounds.engine.ledger, STEPS, (rank + 2) * len(height))
    return chosen
