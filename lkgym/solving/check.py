"""`check_solver`: what a plug-in gets wrong, found before an experiment is spent on it."""

import copy
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import cloudpickle

from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import ProblemSpec, get_problem
from lkgym.core.clock import TICKS
from lkgym.core.cost import beats
from lkgym.core.episode import Episode
from lkgym.core.instance import Instance
from lkgym.core.portfolio import Portfolio, Recipe
from lkgym.core.problem import Problem
from lkgym.errors import InputError, SolverError
from lkgym.instances.catalog import InstancesSpec, resolve

_SLICES = 3


def check_solver(
    solver: Callable[..., Any],
    env: ProblemSpec = "jsp",
    *,
    instances: InstancesSpec = "train",
    seconds: float = 0.05,
    **parameters: Any,
) -> list[str]:
    """Try a plug-in, and return advice on what is legal but wasteful.

    Args:
        solver: The function or class.
        env: The problem: its name, id or class.
        instances: The first two of these are tried.
        seconds: The length of a slice.
        **parameters: These go to the solver.

    Raises:
        SolverError: With a list of its faults.
    """
    problem = get_problem(env)
    recipe = Recipe(getattr(solver, "__name__", "solver"), solver, parameters)
    faults: list[str] = []
    advice: list[str] = []
    for instance in resolve(instances, problem)[:2]:
        trial = _Trial(problem, instance, recipe, seconds)
        try:
            faults.extend(trial.faults())
            advice.extend(trial.advice())
        except SolverError as error:
            raise SolverError("\n".join(dict.fromkeys([*faults, str(error)]))) from error
    if faults:
        raise SolverError("\n".join(dict.fromkeys(faults)))
    return list(dict.fromkeys(advice))


class _Trial:
    def __init__(self, problem: Problem, instance: Instance, recipe: Recipe, seconds: float) -> None:
        self.problem, self.instance, self.recipe = problem, instance, recipe
        self.budget, self.ticks = seconds * 1000, round(seconds * TICKS)
        self.who = f"The member {recipe.name!r}"

    def faults(self) -> Iterator[str]:
        self.alone = episode = self._played(self._episode(self.recipe), 1)
        try:
            twin = copy.deepcopy(episode)
            cloudpickle.dumps(episode)
        except Exception as error:
            yield f"{self.who} cannot be copied or pickled, so the environment has no snapshots: {error}"
            twin = None
        self._played(episode, _SLICES - 1)
        # Without the first slice, which may pay for imports.
        lengths = [end - start for start, end in pairwise(end for _, end, _ in episode.slices)]
        if lengths and min(lengths) > 1.5 * self.ticks + TICKS // 50:
            yield f"{self.who} overruns its slices by half or more, and is charged for it. Heed `seconds`."
        if episode.repeatable:
            again = self._played(self._episode(self.recipe), _SLICES)
            if again.slices != episode.slices or (
                twin and self._played(twin, _SLICES - 1).slices != episode.slices
            ):
                yield (
                    f"{self.who} counts its work, but the same seed gives another episode. Draw random "
                    "numbers only from `rng`, keep state only in the object, and never read the real time."
                )
        self.baseline = self._baseline()
        if episode.optimal and self.baseline and beats(self.baseline.best_cost, episode.best_cost):
            claimed, reached = (self.problem.signed(one.best_cost) for one in (episode, self.baseline))
            yield f"{self.who} called {claimed} optimal on {self.instance.label}, but {reached} is possible."

    def advice(self) -> Iterator[str]:
        if self.alone.best_cost == self.alone.initial_cost and not self.alone.optimal:
            yield f"{self.who} never improved the first solution of {self.instance.label}."
        if not self.alone.repeatable:
            yield f"{self.who} counts no work, so it is charged wall time and its results cannot be repeated."
        if self.baseline and self.baseline.best_cost < self.alone.best_cost:
            episode = self._episode(self.recipe)
            episode.adopt(self.baseline.best_solution, self.baseline.best_cost)
            self._played(episode, 1)
            if episode.current_cost >= self.alone.best_cost:
                yield f"{self.who} may ignore what it is offered: a better solution did not help it."

    def _episode(self, *recipes: Recipe) -> Episode:
        return Episode(self.problem, self.instance, Portfolio(recipes), 0, self.budget, "best", "work")

    def _played(self, episode: Episode, slices: int) -> Episode:
        for step in range(slices):
            if not episode.done:
                episode.run(step % len(episode.portfolio.members), episode.elapsed + self.ticks)
        return episode

    def _baseline(self) -> Episode | None:
        """The problem's own members, if it has any: a good solution to offer, and to test a proof against."""
        try:
            members = load_portfolio("default", self.problem).members
        except InputError:
            return None
        others = [member for member in members if member.solver is not self.recipe.solver]
        return self._played(self._episode(*others), len(others)) if others else None
