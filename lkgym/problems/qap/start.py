"""The first solution and the lower bound."""

from typing import Any

import numpy as np

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.rng import Rng, below
from lkgym.problems.qap.instance import QAP
from lkgym.problems.qap.tables import new_tables

COUNTERS = ("calls", "entries")
CALLS, ENTRIES = range(2)
CANDIDATES = 4


def build(instance: QAP, ledger: Ledger, rng: Rng) -> tuple[np.ndarray, int, Any]:
    """Heaviest facility first, each goes to one of the few most central locations that are still free."""
    facilities = np.argsort(-_totals(instance.a), kind="stable")
    locations = np.argsort(_totals(instance.b), kind="stable")
    solution = np.empty(instance.n, np.int64)
    cost = _assign(instance.a, instance.b, facilities, locations, solution, ledger, rng)
    return solution, cost, new_tables(instance)


def _totals(matrix: np.ndarray) -> np.ndarray:
    return matrix.sum(axis=0) + matrix.sum(axis=1)


@kernel
def _assign(
    a: np.ndarray,
    b: np.ndarray,
    facilities: np.ndarray,
    locations: np.ndarray,
    solution: np.ndarray,
    ledger: Ledger,
    rng: Rng,
) -> int:
    n = len(solution)
    for rank in range(n):
        pick = rank + below(rng, min(CANDIDATES, n - rank))
        solution[facilities[rank]] = locations[pick]
        locations[pick] = locations[rank]
    cost = 0
    for i in range(n):
        for j in range(n):
            cost += a[i, j] * b[solution[i], solution[j]]
    charge(ledger, CALLS, 1)
    charge(ledger, ENTRIES, n * n)
    return cost


def lower_bound(instance: QAP) -> int:
    """The cost if the entries could be paired freely: largest with smallest, diagonal with diagonal."""
    a, b = instance.a, instance.b
    return _least_product(a.diagonal(), b.diagonal()) + _least_product(_off_diagonal(a), _off_diagonal(b))


def _off_diagonal(matrix: np.ndarray) -> np.ndarray:
    return matrix.ravel()[1:].reshape(-1, len(matrix) + 1)[:, :-1]


def _least_product(x: np.ndarray, y: np.ndarray) -> int:
    return int(np.sort(x, axis=None) @ np.sort(y, axis=None)[::-1])
