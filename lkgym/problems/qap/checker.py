"""The plain evaluation of an assignment. It shares no code with the solvers."""

from numpy.typing import ArrayLike

from lkgym.core.instance import permutation
from lkgym.problems.qap.instance import QAP


def evaluate(instance: QAP, solution: ArrayLike) -> int:
    order = permutation(solution, instance.n)
    return int(instance.a.ravel() @ instance.b.take(order, axis=0).take(order, axis=1).ravel())
