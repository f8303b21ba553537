"""Fit or check the work weights of a built-in problem.

    python scripts/calibrate.py jsp                 # fit every solver, and write work.json
    python scripts/calibrate.py jsp --solver tsab   # fit one ("start" is the construction)
    python scripts/calibrate.py jsp --check         # print CPU time per work second, and change nothing

Fitting regresses CPU time on a solver's counts, without negative weights, over the problem's calibration set.
Run it on a quiet machine. New weights change episodes: raise the revision and run scripts/golden.py.
"""

import argparse
import json
import statistics
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.optimize import nnls

from lkgym.catalog.portfolios import load_portfolio, portfolio_names
from lkgym.catalog.problems import get_problem
from lkgym.core.clock import TICKS, cpu_ticks
from lkgym.core.cost import Cost
from lkgym.core.episode import Episode
from lkgym.core.portfolio import Portfolio, Recipe, named_solver
from lkgym.core.problem import KernelProblem, Problem
from lkgym.core.solver import UNCALIBRATED, Context
from lkgym.files.writing import replace_file
from lkgym.instances.catalog import resolve
from lkgym.kernels.ledger import new_ledger
from lkgym.kernels.rng import Rng

Sample = tuple[np.ndarray, int, float]  # counts, CPU ticks, weight in the fit


def recipes(problem: KernelProblem, solver: str | None) -> list[Recipe]:
    """Every built-in member, and the solver asked for if no portfolio has it yet."""
    found: list[Recipe] = []
    for name in portfolio_names(problem):
        for recipe in load_portfolio(name, problem).members:
            if recipe.is_kernel and solver in (None, recipe.solver.name) and recipe not in found:
                found.append(recipe)
    if not found and solver not in (None, "start"):
        return [Recipe(str(solver), named_solver(problem, solver))]
    return found


def sample_start(problem: KernelProblem, instance: Any) -> Sample:
    times = []
    for _ in range(3):
        ledger = new_ledger([0] * len(problem.counters))
        mark = cpu_ticks()
        problem.build(instance, ledger, Rng(state=1))
        times.append(cpu_ticks() - mark)
    return ledger.counts, min(times), 1.0


def new_member(
    problem: Problem, instance: Any, recipe: Recipe, seconds: float, bound: Cost | None = None
) -> tuple[Any, int]:
    """A member on its first solution, with warm caches, and the CPU ticks that its set-up took."""
    start = problem.start(instance, 1)
    context = Context(instance, start.tables, bound, seconds, problem.weights)
    warm = recipe.solver(context, 0, **recipe.parameters)
    warm.offer(start.solution, start.cost)
    warm.run(1)
    mark = cpu_ticks()
    member = recipe.solver(context, 1, **recipe.parameters)
    member.offer(start.solution, start.cost)
    return member, cpu_ticks() - mark


def sample_member(problem: KernelProblem, instance: Any, recipe: Recipe, seconds: float) -> Iterator[Sample]:
    """Set-up, take-overs and plain search, apart, so that the fit can tell their counters apart."""
    member, ticks = new_member(problem, instance, recipe, seconds)
    yield member.ledger.counts.copy(), ticks, 0.1

    def timed(share: float, offers: list[tuple[np.ndarray, int]], weight: float) -> Sample:
        counts, mark, calls = member.ledger.counts.copy(), cpu_ticks(), 0
        while (used := cpu_ticks() - mark) < share * seconds * TICKS and not member.ledger.proved:
            if offers:
                member.offer(*offers[calls % len(offers)])
            member.run(TICKS // (5000 if offers else 500))
            calls += 1
        return member.ledger.counts - counts, used, weight

    yield timed(0.3, [], 1.0)
    earlier = member.best(), member.ledger.best
    yield timed(0.55, [], 1.0)
    yield timed(0.15, [earlier, (member.best(), member.ledger.best)], 0.3)


def fit(samples: list[Sample], counters: tuple[str, ...]) -> dict[str, int]:
    """Weights with the least squared relative error. Each is at least 1, so that all work takes time."""
    rows = [(counts * weight / ticks, weight) for counts, ticks, weight in samples if counts.any()]
    matrix = np.array([row for row, _ in rows])
    sizes = np.abs(matrix).max(axis=0)
    weights = nnls(matrix / np.where(sizes, sizes, 1), np.array([weight for _, weight in rows]))[0]
    return {
        counter: max(1, round(weight / size)) if size else UNCALIBRATED
        for counter, weight, size in zip(counters, weights, sizes, strict=True)
    }


def calibrate(problem: KernelProblem, solver: str | None, seconds: float) -> None:
    instances = resolve(problem.benchmarks().calibration, problem)
    fitted = {}
    if solver in (None, "start"):
        fitted["start"] = fit([sample_start(problem, instance) for instance in instances], problem.counters)
    members = recipes(problem, solver)
    for kind in dict.fromkeys(recipe.solver for recipe in members):
        samples = [
            sample
            for recipe in members
            if recipe.solver is kind
            for instance in instances
            for sample in sample_member(problem, instance, recipe, seconds)
        ]
        fitted[kind.name] = fit(samples, kind.counters)
    problem.weights = {**json.loads(problem.weights_file.read_text()), **fitted}
    replace_file(problem.weights_file, json.dumps(problem.weights, indent=2) + "\n")


def check(problem: KernelProblem, solver: str | None, seconds: float) -> None:
    instances = resolve(problem.benchmarks().calibration, problem)
    print("CPU time per work second on", ", ".join(instance.name for instance in instances))
    ratios = []
    for recipe in recipes(problem, solver):
        row = []
        for instance in instances:
            episode = Episode(problem, instance, Portfolio((recipe,)), 2, seconds, "best", "work")
            mark = cpu_ticks()
            episode.run(0, episode.budget)
            used, work = cpu_ticks() - mark, episode.member_time[0]
            row.append(used / work if work > episode.budget / 20 else None)  # None: solved almost at once
        print(f"{recipe.name:>16}", *(f"{ratio:5.2f}" if ratio else "    -" for ratio in row))
        ratios += [ratio for ratio in row if ratio]
    if ratios:
        median = statistics.median(ratios)
        print(f"median {median:.2f}, from {min(ratios) / median - 1:+.0%} to {max(ratios) / median - 1:+.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("problem")
    parser.add_argument("--solver")
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--seconds", type=float, default=0.15, help="for each member and instance")
    arguments = parser.parse_args()
    problem = get_problem(arguments.problem)
    assert isinstance(problem, KernelProblem)
    if not arguments.check:
        calibrate(problem, arguments.solver, arguments.seconds)
    check(problem, arguments.solver, arguments.seconds)


if __name__ == "__main__":
    main()
