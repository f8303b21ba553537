"""Small instances, and members outside an episode."""

import pkgutil

import numpy as np

from lkgym.core.parameters import complete
from lkgym.core.solver import Context
from lkgym.problems.tsp.checker import edge_lengths
from lkgym.problems.tsp.instance import METRICS, TSP
from lkgym.problems.tsp.problem import TSPProblem

PROBLEM = TSPProblem()


def random_instance(size, metric="EUC_2D", seed=0):
    rng = np.random.default_rng(seed)
    if metric == "EXPLICIT":
        upper = np.triu(rng.integers(0, 100, (size, size)))
        return TSP(distances=upper + upper.T)
    points = rng.uniform(-80, 80, (size, METRICS[metric]))
    if metric == "GEO":  # degrees.minutes
        points = np.trunc(points) + np.fmod(points, 1) * 0.59
    return TSP(points.round(2), metric)


def matrix_of(instance):
    tails, heads = np.indices((instance.size, instance.size)).reshape(2, -1)
    return edge_lengths(instance, tails, heads).reshape(instance.size, -1)


def edges_of(order):
    return {frozenset(edge) for edge in zip(order.tolist(), np.roll(order, 1).tolist(), strict=True)}


def started(solver, instance, budget=0.02, **parameters):
    """A member that holds the first tour. Every count weighs a nanosecond, whatever the calibration."""
    start, kind = PROBLEM.start(instance, 1), pkgutil.resolve_name(PROBLEM.solvers[solver])
    member = kind(Context(instance, start.tables, None, budget, {}), 2, **complete(kind.space, parameters))
    member.offer(start.solution, start.cost)
    return member
