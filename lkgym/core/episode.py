"""One optimisation run: give a member a slice, share solutions, and record what happened."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from random import Random
from typing import Any

import numpy as np

from lkgym.core.clock import TICKS, timer
from lkgym.core.cost import Cost, same_cost
from lkgym.core.instance import Instance
from lkgym.core.plugin import PluginMember
from lkgym.core.portfolio import Portfolio
from lkgym.core.problem import Problem
from lkgym.core.solver import Context, Member, Progress
from lkgym.errors import SolverError
from lkgym.hashing import stream_seed

MAX_SLICES = 10_000  # so no slice is shorter than this part of the budget
TRACE_BINS = 240  # the trace keeps the last new best of each; prediction looks at every second edge

# A kernel returns after a chunk: on the work clock so that Ctrl-C is heard, on a real one to look at it.
_WORK_CHUNK = TICKS // 50
_REAL_CHUNK = TICKS // 2000

_warm: set[Any] = set()  # the problems and solvers that have run in this process


def warm_up(problem: Problem, instance: Instance, portfolio: Portfolio) -> None:
    """Call each kernel once, off the clock. The first call compiles or loads it, and numba imports more."""
    kernels = {index: recipe.solver for index, recipe in enumerate(portfolio.members) if recipe.is_kernel}
    parts = {type(problem), *kernels.values()}
    if not parts <= _warm:
        episode = Episode(problem, instance, portfolio, 0, 1.0, "current", "work")
        for index in [*kernels, *kernels][: len(kernels) + 1]:
            episode.run(index, 0)
            episode.best_solution  # noqa: B018 (reading it calls a kernel)
        _warm.update(parts)


class Episode:
    """All times are in ticks. Members are built on their first slice, which pays for it."""

    def __init__(
        self,
        problem: Problem,
        instance: Instance,
        portfolio: Portfolio,
        seed: int,
        budget: float,
        sharing: str,
        clock: str,
    ) -> None:
        self.problem, self.instance, self.portfolio = problem, instance, portfolio
        self.seed, self.sharing, self.clock = seed, sharing, clock
        self.budget = round(budget * TICKS)
        self._floor = self.budget // MAX_SLICES
        self._timer = timer(clock)
        if self._timer:
            warm_up(problem, instance, portfolio)

        start_seed = self.stream("start")
        mark = self._timer() if self._timer else 0
        start = problem.start(instance, start_seed)
        value = problem.bound(instance)
        self.elapsed = self.started = self._timer() - mark if self._timer else start.work
        bound = None if value is None else problem.signed(value)
        self._context = Context(instance, start.tables, bound, budget, problem.weights)

        self.initial_cost = self.best_cost = self.current_cost = start.cost
        self.optimal = bound is not None and bool(start.cost <= bound)
        self.stopped = False  # another thread or a signal handler may set it
        self.drops_late_finds = True
        self.trace: list[tuple[int, Cost]] = [(min(self.elapsed, self.budget), start.cost)]
        self.slices: list[tuple[int, int, Cost]] = []  # member, when it ended, the best cost then
        self.early_gain = 0.0  # each fall in best cost, times the share of the budget that was left
        self.last = -1  # the member that ran last

        count, nothing = len(portfolio.members), start.cost - start.cost
        self.member_best = [start.cost] * count  # of the best solution that it has held
        self.member_time = [0] * count
        self.member_calls = [0] * count
        self.member_slice = [0] * count  # the length of its last slice
        self.member_improvement = [nothing] * count  # the fall in its best cost during that slice

        self._members: list[Any] = [None] * count
        self._first = start.solution
        self._outside = start.solution  # the best solution, until a member holds one as good
        self._holder: Member | None = None
        self._standing: Member | None = None  # the member whose current solution is the episode's
        self._last_bin = -1

    def stream(self, name: str) -> int:
        """The seed of a named random stream. The agent and the order of runs play no part in it."""
        return stream_seed(self.instance.digest, self.seed, name)

    @cached_property
    def order(self) -> Random:
        """The stream that orders the members of a round."""
        return Random(self.stream("order"))

    @property
    def done(self) -> bool:
        return self.elapsed >= self.budget or self.optimal or self.stopped

    @property
    def best_solution(self) -> np.ndarray:
        # Fetched on demand: copying a large solution at each new best would cost more than finding it.
        return self._holder.best() if self._holder else self._outside.copy()

    @property
    def mean_cost(self) -> float:
        """The best cost so far, averaged over the whole budget if it falls no further."""
        return self.initial_cost - self.early_gain

    @property
    def repeatable(self) -> bool:
        plugins = (member for member in self._members if isinstance(member, PluginMember))
        return self.clock == "work" and all(plugin.counts_work for plugin in plugins)

    def run(self, index: int, deadline: int) -> None:
        """Let one member work until the clock reads `deadline`."""
        begun, clock = self.elapsed, self._timer
        if not begun + self._floor <= deadline <= self.budget:
            deadline = min(max(deadline, begun + self._floor), self.budget)
        mark = clock() if clock else 0
        member = self._members[index]
        if member is None or member is not self._standing:
            member = self._switch_to(index)
        chunk = _REAL_CHUNK if clock else _WORK_CHUNK
        work = member.run
        if type(member) is PluginMember:  # it takes its slice whole, and is timed by its adaptor
            chunk, clock, work = self.budget, None, partial(self._run_plugin, member)
        before = self.member_best[index]

        while True:
            left = deadline - self.elapsed
            used, best, self.current_cost, proved, found = work(left if left < chunk else chunk)
            pace = 1.0
            if clock:
                now = clock()
                pace, used, mark = (now - mark) / max(used, 1), now - mark, now
            if best <= self.best_cost:
                self._holder = member
                if best < self.best_cost:
                    self._record(found or [(0, best)], pace)
            self.elapsed += used
            if proved:
                self._accept_proof(index, best)
            if self.elapsed >= deadline or self.optimal or self.stopped:
                break

        self.member_best[index] = best
        self.member_improvement[index] = before - best
        self.member_slice[index] = self.elapsed - begun
        self.member_time[index] += self.elapsed - begun
        self.member_calls[index] += 1
        self.last = index
        self.slices.append((index, self.elapsed, self.best_cost))

    def charge(self, ticks: int) -> None:
        """Count time spent outside the members, such as the agent's."""
        self.elapsed += ticks

    def adopt(self, solution: np.ndarray, cost: Cost) -> None:
        """Take a better solution from outside. The next member is offered it, as after a switch."""
        if cost < self.best_cost:
            self._outside, self._holder, self._standing = solution, None, None
            self.current_cost = cost
            self._record([(0, cost)], 1.0)

    def verified_solution(self) -> np.ndarray:
        """The best solution, once the problem's checker has confirmed its cost."""
        solution = self.best_solution
        try:
            cost = self.problem.cost(self.instance, solution)
            if not same_cost(cost, self.best_cost):
                raise ValueError(f"It costs {cost}, not {self.best_cost}.")
        except ValueError as error:
            who = self.portfolio.names[self._members.index(self._holder)] if self._holder else "start"
            raise SolverError(f"The checker rejects the solution of the member {who!r}: {error}") from None
        return solution

    def _run_plugin(self, member: PluginMember, ticks: int) -> Progress:
        # An overrun must not win a comparison, but a solver that heeds its slice ends a little late too.
        grace = max(self.budget // 20, TICKS // 100) if self.drops_late_finds else math.inf
        try:
            return member.run(ticks, self.budget - self.elapsed + grace, lambda: self.stopped)
        except SolverError, KeyboardInterrupt:
            self.elapsed += ticks  # so that an episode ends even if its member always fails
            self.current_cost = member.current_cost
            if member.best_cost < self.best_cost:  # what it yielded before has been checked
                self._holder = member
                self._record([(0, member.best_cost)], 1.0)
            raise

    def _switch_to(self, index: int) -> Member:
        member = self._members[index]
        is_new = member is None
        if is_new:
            recipe = self.portfolio.members[index]
            seed = self.stream(f"member/{recipe.name}")
            member = self._members[index] = recipe.build(self.problem, self._context, seed, self.clock)
        if self.sharing != "none":
            if self.sharing == "current" and self._standing:
                solution, cost = self._standing.current(), self.current_cost
            else:
                solution, cost = self.best_solution, self.best_cost
            member.offer(solution, cost)
            if is_new or cost < self.member_best[index]:
                self.member_best[index] = cost
        elif is_new:
            member.offer(self._first.copy(), self.initial_cost)
        self._standing = member
        return member

    def _record(self, found: Sequence[tuple[int, Cost]], pace: float) -> None:
        """Note new bests, each at its offset from now. `pace` is real time for a tick of work."""
        budget, trace = self.budget, self.trace
        for offset, cost in found:
            if cost < self.best_cost:
                time = min(self.elapsed + (offset if pace == 1.0 else int(offset * pace)), budget)
                self.early_gain += (self.best_cost - cost) * (1 - time / budget)
                self.best_cost = cost
                place = -(-time * TRACE_BINS // budget)
                if place == self._last_bin:
                    trace[-1] = time, cost
                else:
                    trace.append((time, cost))
                    self._last_bin = place
        bound = self._context.bound
        self.optimal = self.optimal or (bound is not None and bool(self.best_cost <= bound))

    def _accept_proof(self, index: int, cost: Cost) -> None:
        if cost > self.best_cost:
            raise SolverError(
                f"The member {self.portfolio.names[index]!r} called {self.problem.signed(cost)} optimal, "
                f"but {self.problem.signed(self.best_cost)} has been reached."
            )
        self.optimal = True
