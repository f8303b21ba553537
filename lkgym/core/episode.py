"""One optimisation run: give a member a slice, share solutions, and count what each member did."""

from collections.abc import Mapping
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from lkgym.core.clock import TICKS, timer
from lkgym.core.cost import Cost, beats, same_cost
from lkgym.core.instance import Instance
from lkgym.core.members import new_member
from lkgym.core.portfolio import Portfolio
from lkgym.core.problem import KernelProblem, Problem
from lkgym.core.solver import Context, Member
from lkgym.core.timeline import Timeline
from lkgym.errors import SolverError
from lkgym.hashing import stream_seed

MAX_SLICES = 10_000  # so no slice is shorter than this part of the budget

_warm: set[object] = set()  # the problems and solvers that have run in this process


def warm_up(problem: Problem, instance: Instance, portfolio: Portfolio) -> None:
    """Call each kernel once, off the clock. The first call compiles or loads it, and numba imports more."""
    kernels = {index: recipe.solver for index, recipe in enumerate(portfolio.recipes) if recipe.is_kernel}
    parts = {type(problem), *kernels.values()}
    if not parts <= _warm:
        episode = Episode(problem, instance, Portfolio(portfolio.recipes), 0, 1.0, "current", "work")
        for index in [*kernels, *kernels][: len(kernels) + 1]:
            episode.run(index, 0)
            episode.best_solution  # noqa: B018 (reading it calls a kernel)
        _warm.update(parts)


class Episode(Timeline):
    """Members are built on their first slice, which pays for it."""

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
        self._begin(budget)
        self.current_cost = self.initial_cost
        self.slices: list[tuple[int, int, Cost]] = []  # member, when it ended, the best cost then
        self.last = -1  # the member that ran last

        count = len(portfolio.members)
        self.member_best = [self.initial_cost] * count  # of the best solution that it has held
        self.member_time = [0] * count
        self.member_calls = [0] * count
        self.member_slice = [0] * count  # the length of its last slice
        self.member_improvement: list[Cost] = [0] * count  # the fall in its best cost during that slice

        self._shortest = self.budget // MAX_SLICES
        self._members: list[Member | None] = [None] * count
        self._outside = self._first  # the best solution, until a member holds one as good
        self._holder: Member | None = None
        self._standing: Member | None = None  # the member whose current solution is the episode's
        self._ready = -1  # the member that can go on with no switch
        self._steered: Mapping[str, Any] | None = None
        self._searches = portfolio.searches if sharing == "search" else range(count)

    def run(self, index: int, deadline: int) -> None:
        """Let one member work until the clock reads `deadline`."""
        begun, member = self.elapsed, self._standing
        if not begun + self._shortest <= deadline <= self.budget:
            deadline = min(max(deadline, begun + self._shortest), self.budget)
        if member is None or index != self._ready:
            member = self._switch_to(index)

        try:
            member.run(self, deadline)
        finally:  # what it found before a fault or Ctrl-C counts
            self.current_cost = member.current_cost
            if member.best_cost <= self.best_cost:
                self._holder = member
        if member.proved:
            self._accept_proof(index, member.best_cost)

        self.member_improvement[index] = self.member_best[index] - member.best_cost
        self.member_best[index] = member.best_cost
        self.member_slice[index] = length = self.elapsed - begun
        self.member_time[index] += length
        self.member_calls[index] += 1
        self.last = index
        self.slices.append((index, self.elapsed, self.best_cost))

    def steer(self, parameters: Mapping[str, Any]) -> None:
        """From now on, use these live parameters in place of the members' own."""
        self._steered, self._ready = parameters, -1

    def stream(self, name: str) -> int:
        """The seed of a named random stream. The agent and the order of runs play no part in it."""
        return stream_seed(self.instance.digest, self.seed, name)

    @cached_property
    def order(self) -> Random:
        """The stream that orders the members of a round."""
        return Random(self.stream("order"))

    @property
    def best_solution(self) -> np.ndarray:
        # Fetched on demand: copying a large solution at each new best would cost more than finding it.
        return self._holder.best() if self._holder else self._outside.copy()

    @property
    def repeatable(self) -> bool:
        return self.clock == "work" and all(member.repeatable for member in self._members if member)

    def adopt(self, solution: np.ndarray, cost: Cost) -> None:
        """Take a better solution from outside. The next member is offered it, as after a switch."""
        if cost < self.best_cost:
            self._outside, self._holder, self._standing = solution, None, None
            self.current_cost = cost
            self.record(self.elapsed, cost)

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

    def _begin(self, budget: float) -> None:
        """Build the first solution, and start the timeline at its cost."""
        problem, instance, seed = self.problem, self.instance, self.stream("start")
        form = instance.whole_form if isinstance(problem, KernelProblem) else None
        whole = form.instance if form else instance
        if read := timer(self.clock):
            warm_up(problem, instance, self.portfolio)
        mark = read() if read else 0
        start, bound = problem.start(whole, seed), _bound(problem, whole)
        started = read() - mark if read else start.work
        self._first, cost = start.solution, start.cost
        self._context = Context(whole, start.tables, bound, budget, problem.weights)
        if form:
            cost, bound = problem.cost(instance, start.solution), _bound(problem, instance)
        super().__init__(round(budget * TICKS), started, cost, bound)

    def _switch_to(self, index: int) -> Member:
        """Within one live search only the parameters change."""
        member, self._ready = self._members[self._searches[index]], index
        if member is None or member is not self._standing:
            member = self._hand_over(index)
        if self.sharing == "search":
            member.steer(self._steered or self.portfolio.members[index].live)
            self.member_best[index] = self.best_cost
        return member

    def _hand_over(self, index: int) -> Member:
        """Offer a member what the sharing mode gives it."""
        search = self._searches[index]
        member = known = self._members[search]
        if member is None:
            recipes = self.portfolio.members
            seed = self.stream(f"member/{recipes[search].name}")
            member = new_member(recipes[index], self.problem, self.instance, self._context, seed, self.clock)
            self._members[search] = member
        if self.sharing != "none":
            if self.sharing == "current" and self._standing:
                solution, cost = self._standing.current(), self.current_cost
            else:
                solution, cost = self.best_solution, self.best_cost
            member.offer(solution, cost)
            if not known or cost < self.member_best[index]:
                self.member_best[index] = cost
        elif not known:
            member.offer(self._first.copy(), self.initial_cost)
        self._standing = member
        return member

    def _accept_proof(self, index: int, cost: Cost) -> None:
        if beats(self.best_cost, cost):
            raise SolverError(
                f"The member {self.portfolio.names[index]!r} called {self.problem.signed(cost)} optimal, "
                f"but {self.problem.signed(self.best_cost)} has been reached."
            )
        self.optimal = True


def _bound(problem: Problem, instance: Instance) -> Cost | None:
    value = problem.bound(instance)
    return None if value is None else problem.signed(value)
