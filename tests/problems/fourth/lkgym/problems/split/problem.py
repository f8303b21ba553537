import numpy as np

from lkgym.core.problem import KernelProblem
from lkgym.kernels.ledger import charge


class SplitProblem(KernelProblem):
    """A solution has a sign for each weight."""

    name = "split"
    counters = ("calls",)
    solvers = {"flip": "lkgym.problems.split.solver:Flip"}

    def evaluate(self, instance, solution):
        if not np.isin(solution, (-1, 1)).all():
            raise ValueError("it holds other numbers than signs")
        return abs(int(instance.weights @ solution))

    def build(self, instance, ledger, rng):
        charge(ledger, 0, 1)
        return np.ones_like(instance.weights), instance.weights.sum(), None
