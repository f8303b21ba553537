"""The quadratic assignment problem, as the rest of lkgym sees it."""

import numpy as np

from lkgym.core.problem import KernelProblem
lazy from lkgym.kernels.ledger import Ledger
lazy from lkgym.kernels.rng import Rng
lazy from lkgym.problems.qap import checker, start
lazy from lkgym.problems.qap.instance import QAP
lazy from lkgym.problems.qap.tables import Tables


class QAPProblem(KernelProblem):
    name = "qap"
    suffix = ".sln"
    revision = 2
    solvers = {
        "sa_ts": "lkgym.problems.qap.solvers.sa_ts:AnnealingTabu",
        "tabu": "lkgym.problems.qap.solvers.tabu:IteratedTabu",
        "memetic": "lkgym.problems.qap.solvers.tabu:Memetic",
        "anneal": "lkgym.problems.qap.solvers.anneal:Annealing",
        "metropolis": "lkgym.problems.qap.solvers.metropolis:Metropolis",
    }
    suite = {"Steer": 0.01, "Wide": 0.01}

    @property
    def counters(self) -> tuple[str, ...]:
        return start.COUNTERS

    def evaluate(self, instance: QAP, solution: np.ndarray) -> int:
        return checker.evaluate(instance, solution)

    def build(self, instance: QAP, ledger: Ledger, rng: Rng) -> tuple[np.ndarray, int, Tables]:
        return start.build(instance, ledger, rng)

    def bound(self, instance: QAP) -> int:
        return start.lower_bound(instance)
