"""A user's solver as a member. Nothing that it returns is believed until the checker agrees.

A plug-in is a function, called once a slice:

    def solver(instance, solution, seconds, rng, **parameters): ...

or a class that keeps its state between slices:

    class Solver:
        def __init__(self, instance, rng, **parameters): ...
        def offer(self, solution, value): ...
        def run(self, seconds): ...

        live = ("depth",)  # optional: the parameters that may change during a run
        def steer(self, depth): ...

The function or `run` returns a solution, a pair (solution, value), a `Found`, or None for nothing new.
It may instead yield these as it goes: each is then timed, and the generator is closed when the slice ends.
"""

import inspect
import math
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from lkgym.core.clock import TICKS, timer, wall_ticks
from lkgym.core.cost import Cost, same_cost
from lkgym.core.instance import Instance
from lkgym.core.parameters import same_value
from lkgym.core.problem import Problem
from lkgym.core.timeline import Timeline
from lkgym.errors import InputError, LkgymError, SolverError, require_number
from lkgym.usercode.faults import described


@dataclass(frozen=True)
class Found:
    """What a plug-in has to say, when a bare solution is not enough.

    Args:
        solution: The solution that it now stands on, or None for nothing new.
        value: The solution's objective value, which is then checked.
        optimal: Whether nothing beats the best solution that it has found or been offered.
        work: The work seconds that it has used so far in this slice, by its own count.
    """

    solution: np.ndarray | Any = None  # or whatever NumPy makes one of
    value: Cost | None = None
    optimal: bool = False
    work: float | None = None


def check_signature(solver: Any, parameters: Mapping[str, Any]) -> None:
    """Refuse what is not a plug-in, without calling it: a portfolio file can name any function."""
    name = getattr(solver, "__name__", repr(solver))
    is_class = isinstance(solver, type)
    needed = ["instance", "rng"] if is_class else ["instance", "solution", "seconds", "rng"]
    try:
        signature = inspect.signature(solver)
    except TypeError, ValueError:
        raise InputError(f"{name} is not a solver: expected a Python function or class.") from None
    if is_class and not all(callable(getattr(solver, method, None)) for method in ("offer", "run")):
        raise InputError(f"{name} is not a solver: a class needs offer(solution, value) and run(seconds).")
    if is_class and getattr(solver, "live", None) and not callable(getattr(solver, "steer", None)):
        raise InputError(
            f"{name} has live parameters, so it needs steer(**parameters) to be told of a change."
        )
    if list(signature.parameters)[: len(needed)] != needed:
        raise InputError(f"{name} is not a solver: its arguments must begin with ({', '.join(needed)}).")
    try:
        signature.bind(*needed, **parameters)
    except TypeError as error:
        raise InputError(f"{name} {error}.") from None


class CheckedMember:
    """A member that keeps its own copies of solutions, at the costs that the checker gave them."""

    def __init__(self, name: str, problem: Problem, instance: Instance) -> None:
        self.name, self.problem, self.instance = name, problem, instance
        self.best_cost: Cost = math.inf
        self.current_cost: Cost = math.inf
        self.proved, self.repeatable = False, True

    def offer(self, solution: np.ndarray, cost: Cost) -> None:
        self._stand_on(solution.copy(), cost)

    def best(self) -> np.ndarray:
        return self._best.copy()

    def current(self) -> np.ndarray:
        return self._current.copy()

    def _stand_on(self, solution: np.ndarray, cost: Cost) -> None:
        self._current, self.current_cost = solution, cost
        if cost < self.best_cost:
            self._best, self.best_cost = solution, cost


class PluginMember(CheckedMember):
    """Calls a plug-in, checks what comes back, and charges for the time."""

    def __init__(
        self,
        name: str,
        solver: Callable[..., Any],
        parameters: Mapping[str, Any],
        problem: Problem,
        instance: Instance,
        seed: int,
        clock: str,
    ) -> None:
        super().__init__(name, problem, instance)
        self._solver, self._rng, self._timer = solver, np.random.default_rng(seed), timer(clock)
        self._object: Any = None  # a class's instance, built in its first slice so that it is charged
        self._parameters = dict(parameters)
        self._offered = False
        self._untold: Mapping[str, Any] = {}  # the live parameters, if they have changed since its last slice

    def steer(self, parameters: Mapping[str, Any]) -> None:
        if not isinstance(self._solver, type):
            self._parameters = dict(parameters)
        elif not all(same_value(self._parameters[name], value) for name, value in parameters.items()):
            self._parameters |= parameters
            self._untold = parameters

    def offer(self, solution: np.ndarray, cost: Cost) -> None:
        super().offer(solution, cost)
        self._offered = True

    def run(self, timeline: Timeline, deadline: int) -> None:
        begun, wall, real = timeline.elapsed, wall_ticks(), self._timer() if self._timer else 0
        work: float | None = None

        def now() -> int:
            if work is None:
                return begun + wall_ticks() - wall  # which covers its threads and subprocesses
            return begun + (self._timer() - real if self._timer else round(work * TICKS))

        # An overrun must not win a comparison, but a solver that heeds its slice ends a little late too.
        grace = max(timeline.budget // 20, TICKS // 100) if timeline.drops_late_finds else math.inf
        timeline.elapsed = deadline  # so that an episode ends even if its member always fails
        with closing(self._reports((deadline - begun) / TICKS)) as reports:  # it may own a thread
            for report in reports:
                work = work if report.work is None else report.work
                checked = None if report.solution is None else self._checked(report)
                if now() <= timeline.budget + grace:
                    if checked:
                        self._stand_on(*checked)
                        timeline.record(now(), self.best_cost)
                    self.proved |= bool(report.optimal)
                if self.proved or now() >= deadline or timeline.stopped:
                    break
        self.repeatable &= work is not None
        # Returning early forfeits the rest of the slice.
        timeline.elapsed = now() if self.proved or timeline.stopped else max(now(), deadline)

    def _reports(self, seconds: float) -> Generator[Found]:
        try:
            result = self._call(seconds)
            for item in result if isinstance(result, Iterator) else [result]:
                yield _as_found(item)
        except LkgymError as error:
            raise SolverError(f"The member {self.name!r} failed: {error}") from error
        except (Exception, SystemExit) as error:
            raise SolverError(f"The member {self.name!r} raised {described(error)}") from error

    def _call(self, seconds: float) -> Any:
        if not isinstance(self._solver, type):
            return self._solver(self.instance, self.current(), seconds, self._rng, **self._parameters)
        start = wall_ticks()
        if self._object is None:
            self._object = self._solver(self.instance, self._rng, **self._parameters)
        elif self._untold:
            self._object.steer(**self._untold)
        self._untold = {}
        if self._offered:
            self._object.offer(self.current(), self.problem.signed(self.current_cost))
            self._offered = False
        if not self.repeatable:
            seconds = max(seconds - (wall_ticks() - start) / TICKS, 0.0)
        return self._object.run(seconds)

    def _checked(self, report: Found) -> tuple[np.ndarray, Cost]:
        try:
            solution = np.array(report.solution)
            cost = self.problem.cost(self.instance, solution)
        except Exception as error:
            raise SolverError(f"The member {self.name!r} returned an infeasible solution: {error}") from error
        value = self.problem.signed(cost)
        if report.value is not None and not same_cost(value, report.value):
            raise SolverError(
                f"The member {self.name!r} returned a false cost: it said {report.value}, "
                f"but its solution's is {value}."
            )
        same_kind = solution.astype(self._best.dtype)
        return same_kind if np.array_equal(same_kind, solution) else solution, cost


def _as_found(item: Any) -> Found:
    if not isinstance(item, Found):
        pair = isinstance(item, tuple) and len(item) == 2 and np.ndim(item[0]) > 0 and np.ndim(item[1]) == 0
        item = Found(*item) if pair else Found(item)
    if item.work is not None:
        require_number("Its work", item.work, 0, 1e9)
    if item.value is not None and (np.ndim(item.value) or isinstance(item.value, str)):
        raise InputError(f"Its value must be a number, not {item.value!r:.60}.")
    return item
