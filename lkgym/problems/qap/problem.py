"""The quadratic assignment problem, as the rest of lkgym sees it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from lkgym.core.problem import KernelProblem
from lkgym.kernels.ledger import Ledger
from lkgym.kernels.rng import Rng
from lkgym.problems.qap import checker, start
from lkgym.problems.qap.instance import QAP

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class QAPProblem(KernelProblem):
    name = "qap"
    suffix = ".sln"
    counters = start.COUNTERS
    solvers = {
        "sa_ts": "lkgym.problems.qap.solvers.sa_ts:AnnealingTabu",
        "tabu": "lkgym.problems.qap.solvers.tabu:IteratedTabu",
        "memetic": "lkgym.problems.qap.solvers.tabu:Memetic",
        "anneal": "lkgym.problems.qap.solvers.anneal:Annealing",
    }

    def evaluate(self, instance: QAP, solution: np.ndarray) -> int:
        return checker.evaluate(instance, solution)

    def build(self, instance: QAP, ledger: Ledger, rng: Rng) -> tuple[np.ndarray, int, Any]:
        return start.build(instance, ledger, rng)

    def bound(self, instance: QAP) -> int:
        return start.lower_bound(instance)

    def resembles(self, path: Path) -> bool:
        from lkgym.problems.qap import formats

        return formats.resembles(path)

    def read(self, path: Path) -> list[QAP]:
        from lkgym.problems.qap import formats

        return list(formats.read(path))

    def format_solution(self, instance: QAP, solution: np.ndarray) -> str:
        from lkgym.problems.qap import formats

        return formats.format_solution(instance, solution)

    def draw(self, axes: Axes, instance: QAP, solution: np.ndarray) -> None:
        from lkgym.problems.qap import picture

        picture.draw(axes, instance, solution)
