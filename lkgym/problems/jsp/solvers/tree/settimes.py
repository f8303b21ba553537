"""SetTimes: build the schedule from left to right, with a growing limit on discrepancies."""

import numpy as np

from lkgym.core.parameters import Integer
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge, running
from lkgym.kernels.structs import Struct, zeros
from lkgym.problems.jsp.solvers.tree.bounding import (
    LEAP,
    Bounds,
    TreeSolver,
    exhausted,
    keep_schedule,
    leaping,
    load,
    start_run,
)
from lkgym.problems.jsp.solvers.tree.decisions import descend, pin, retreat
from lkgym.problems.jsp.solvers.tree.engine import CHOICES, NONE, STEPS
from lkgym.problems.jsp.solvers.tree.propagation import FAILED, STABLE, propagate

LOAD, RESTART, SEARCH = range(3)
COMPLETE, DEAD = -1, -2
PATIENCE = 10  # a run that leaps may fail this often for each run so far


class State(Struct):
    bounds: Bounds
    phase: int
    width: int  # of a slice
    limit: int  # on the discrepancies of a branch
    discrepancies: int
    truncated: bool  # this run left a branch out
    runs: int
    failures: int  # left to a run that leaps
    front: np.ndarray = zeros(np.uint32, "job")  # its first operation without a start, or NONE
    postponed: np.ndarray = zeros(np.int64, "operation")  # its earliest start when postponed, or -1
    chosen: np.ndarray = zeros(np.uint32, "level")  # an operation
    previous: np.ndarray = zeros(np.int64, "level")  # what `postponed` held for it


class SetTimes(TreeSolver):
    name = "settimes"
    space = {"width": Integer(1, 100, 2), "leap": LEAP}
    live = ("width",)

    def __init__(self, context: Context, seed: int, width: int, leap: float) -> None:
        super().__init__(context, seed, leap)
        shop = context.tables
        lengths = {"job": shop.jobs, "operation": shop.size, "level": len(self.bounds.engine.second)}
        self.state = State(lengths, bounds=self.bounds)
        self.steer(width)

    def steer(self, width: int) -> None:
        self.state.width = width
        if self.state.phase == LOAD:  # the first limit is yet to be used
            self.state.limit = width

    def search(self) -> None:
        _search(self.state)


@kernel
def _search(s: State) -> None:
    e = s.bounds.engine
    while running(e.ledger):
        if s.phase == SEARCH:
            outcome = propagate(e)
            if outcome == STABLE:
                _branch(s)
            elif outcome == FAILED:
                _backtrack(s)
        elif s.phase == RESTART:
            _restart(s)
        elif load(s.bounds):
            s.phase = RESTART


@kernel
def _restart(s: State) -> None:
    e, shop = s.bounds.engine, s.bounds.shop
    charge(e.ledger, STEPS, e.size)
    for i in range(e.size):
        e.pinned[i] = s.postponed[i] = -1
    for job in range(shop.jobs):
        s.front[job] = e.slot[shop.job_first[job]]
    s.runs += 1
    s.phase, s.discrepancies, s.failures, s.truncated = SEARCH, 0, PATIENCE * s.runs, False
    start_run(s.bounds)


@kernel
def _choose(s: State) -> int:
    """The operation to start next, COMPLETE, or DEAD if a left-shifted schedule cannot lie below."""
    e = s.bounds.engine
    charge(e.ledger, CHOICES, len(s.front))
    chosen, start, finish = COMPLETE, 2**62, 2**62
    least_finish = least_latest = 2**62  # of the postponed operations
    for i in s.front:
        if i == NONE:
            continue
        its_start = e.bound[2 * i]
        its_finish = its_start + e.duration[i]
        if its_start <= s.postponed[i]:
            least_finish = min(least_finish, its_finish)
            least_latest = min(least_latest, -e.bound[2 * i + 1] - e.duration[i])
        elif its_start < start or (its_start == start and its_finish < finish):
            chosen, start, finish = i, its_start, its_finish
    if least_finish == 2**62:
        return chosen
    # An operation of no duration may yet push a postponed one to exactly its own start.
    return DEAD if least_finish <= start or least_latest < min(start + 1, finish) else chosen


@kernel
def _branch(s: State) -> None:
    e, i = s.bounds.engine, _choose(s)
    if i == COMPLETE:
        if keep_schedule(s.bounds):
            s.phase = RESTART
    elif i == DEAD:
        e.failed = True
    elif e.depth == len(e.second):
        e.failed = s.truncated = True
    else:
        s.chosen[e.depth] = i
        # An operation with one start left has no second branch.
        descend(e, e.bound[2 * i] + e.duration[i] + e.bound[2 * i + 1] == 0)
        pin(e, i)
        following = e.follower[2 * i]
        s.front[e.job[i]] = NONE if following == NONE else following // 2


@kernel
def _backtrack(s: State) -> None:
    """Postpone the operation of the deepest level that may still take its second branch."""
    bounds, e = s.bounds, s.bounds.engine
    s.failures -= 1
    if s.failures < 0 and leaping(bounds):
        s.phase = RESTART
        return
    for level in range(e.depth - 1, -1, -1):
        charge(e.ledger, STEPS, 2)
        i = s.chosen[level]
        start = e.pinned[i]
        if start < 0:
            s.postponed[i] = s.previous[level]
            s.discrepancies -= 1
            continue
        e.pinned[i], s.front[e.job[i]] = -1, i
        if e.second[level]:
            continue
        if s.discrepancies < (1 if leaping(bounds) else s.limit):
            retreat(e, level)
            descend(e, True)
            s.previous[level], s.postponed[i] = s.postponed[i], start
            s.discrepancies += 1
            return
        s.truncated = True
    s.phase = RESTART
    if not s.truncated:
        exhausted(bounds)
    elif not leaping(bounds):
        s.limit += s.width
