"""Built-in solvers as members: on the work clock or a real one, and in whole numbers or the user's units."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lkgym.core.clock import TICKS, timer
from lkgym.core.cost import Cost
from lkgym.core.handicap import HandicappedMember
from lkgym.core.instance import Instance, WholeForm
from lkgym.core.plugin import CheckedMember, PluginMember
from lkgym.core.portfolio import Recipe
from lkgym.core.problem import Problem
from lkgym.core.solver import Context, KernelSolver, Member, Progress
from lkgym.core.timeline import Timeline
from lkgym.errors import SolverError


def new_member(
    recipe: Recipe, problem: Problem, instance: Instance, context: Context, seed: int, clock: str
) -> Member:
    """Kernels work on the context's instance, which may be rounded. Plug-ins get the user's own."""
    if recipe.speed != 1:  # it plans by the time that it will have
        context, own = replace(context, budget=context.budget * recipe.speed), replace(recipe, speed=1.0)
        return HandicappedMember(new_member(own, problem, instance, context, seed, clock), recipe.speed)
    if not recipe.is_kernel:
        return PluginMember(recipe.name, recipe.solver, recipe.parameters, problem, instance, seed, clock)
    build = partial(recipe.solver, context, seed, **recipe.parameters)
    kernel = TimedMember(build, read) if (read := timer(clock)) else KernelMember(build())
    if context.instance is instance or not instance.whole_form:
        return kernel
    return RoundedMember(recipe.name, problem, instance, instance.whole_form, kernel)


class KernelMember:
    """Charged the work that it counts."""

    chunk = TICKS // 50  # the kernel returns this often, so that Ctrl-C is heard

    def __init__(self, solver: KernelSolver) -> None:
        self.best_cost: Cost = math.inf
        self.current_cost: Cost = math.inf
        self.proved, self.repeatable = False, True
        self.solver, self._work = solver, solver.run
        self.offer: Callable[[np.ndarray, Any], None] = solver.offer
        self.best, self.current = solver.best, solver.current

    def steer(self, parameters: Mapping[str, Any]) -> None:
        self.solver.steer(**parameters)

    def run(
        self, timeline: Timeline, deadline: int, record: Callable[[int, Cost], None] | None = None
    ) -> None:
        """`record` takes each new best in place of the timeline."""
        while True:
            begun, left = timeline.elapsed, deadline - timeline.elapsed
            ticks = left if left < self.chunk else self.chunk
            used, best, self.current_cost, self.proved, found = self._work(ticks)
            if best < self.best_cost:
                self.best_cost = best
                for offset, cost in found or [(0, best)]:
                    (record or timeline.record)(begun + offset, cost)
            timeline.elapsed = begun + used
            if used >= left or self.proved or timeline.optimal or timeline.stopped:
                return


class TimedMember(KernelMember):
    """Charged real time, for its set-up and take-overs too."""

    chunk = TICKS // 2000  # a kernel cannot read the clock

    def __init__(self, build: Callable[[], KernelSolver], read: Callable[[], int]) -> None:
        mark = read()
        super().__init__(build())
        self.offer, self._work = self._timed_offer, self._timed_work
        self._read, self._unpaid = read, read() - mark

    def _timed_offer(self, solution: np.ndarray, cost: int) -> None:
        mark = self._read()
        self.solver.offer(solution, cost)
        self._unpaid += self._read() - mark

    def _timed_work(self, ticks: int) -> Progress:
        mark, self._unpaid = self._read() - self._unpaid, 0
        work, best, current, proved, found = self.solver.run(ticks)
        used = self._read() - mark
        return used, best, current, proved, [(offset * used // max(work, 1), cost) for offset, cost in found]


class RoundedMember(CheckedMember):
    """A kernel on an instance's whole form. After each slice the checker gives its true costs."""

    def __init__(
        self, name: str, problem: Problem, instance: Instance, form: WholeForm, kernel: KernelMember
    ) -> None:
        super().__init__(name, problem, instance)
        self._form, self._kernel = form, kernel

    def offer(self, solution: np.ndarray, cost: Cost) -> None:
        super().offer(solution, cost)
        self._kernel.offer(solution, self.problem.cost(self._form.instance, solution))

    def steer(self, parameters: Mapping[str, Any]) -> None:
        self._kernel.steer(parameters)

    def run(self, timeline: Timeline, deadline: int) -> None:
        kernel, finds = self._kernel, []
        kernel.run(timeline, deadline, lambda time, cost: finds.append((time, cost)))
        if finds:
            self._take(kernel.best(), kernel.best_cost)
        if kernel.current_cost == kernel.best_cost:
            self._stand_on(self._best, self.best_cost)
        else:
            self._take(kernel.current(), kernel.current_cost)
        for time, cost in finds[:-1]:  # their solutions are gone, so these costs are true only to rounding
            timeline.record(time, max(cost / self._form.scale, self.best_cost))
        timeline.record(finds[-1][0] if finds else timeline.elapsed, self.best_cost)
        self.proved = kernel.proved and not self._form.error
        if kernel.proved and not self.proved:  # it can do no more, but has proved only the rounded instance
            timeline.elapsed = max(timeline.elapsed, deadline)

    def _take(self, solution: np.ndarray, claimed: Cost) -> None:
        cost, scale = self.problem.cost(self.instance, solution), self._form.scale
        if not math.isclose(cost * scale, claimed, rel_tol=1e-12, abs_tol=self._form.error):
            raise SolverError(
                f"The member {self.name!r} said {claimed / scale} of a solution that costs {cost}."
            )
        self._stand_on(solution, cost)
