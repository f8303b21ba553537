"""The travelling salesman problem, as the rest of lkgym sees it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lkgym.core.instance import Instance
from lkgym.core.problem import KernelProblem
from lkgym.kernels.ledger import Ledger, charge
from lkgym.kernels.rng import Rng
from lkgym.problems.tsp.checker import tour_length
from lkgym.problems.tsp.construction import begin, extend, new_construction, write_path
from lkgym.problems.tsp.counters import CALLS, COUNTERS
from lkgym.problems.tsp.geometry import length_of
from lkgym.problems.tsp.instance import TSP
from lkgym.problems.tsp.neighbours import Tables, new_tables

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TSPProblem(KernelProblem):
    name = "tsp"
    suffix = ".tour"
    counters = COUNTERS
    solvers = {
        "ils": "lkgym.problems.tsp.solvers.ils:IteratedLocalSearch",
        "chained_lk": "lkgym.problems.tsp.solvers.chained_lk:ChainedLinKernighan",
        "eax": "lkgym.problems.tsp.solvers.eax:EdgeAssembly",
        "sketch": "lkgym.problems.tsp.solvers.sketch:Sketch",
    }

    def evaluate(self, instance: TSP, solution: np.ndarray) -> int:
        return tour_length(instance, solution)

    def bound(self, instance: TSP) -> int:
        """Up to three cities have only one tour."""
        return tour_length(instance, np.arange(instance.size)) if instance.size <= 3 else 0

    def build(self, instance: TSP, ledger: Ledger, rng: Rng) -> tuple[np.ndarray, int, Tables]:
        charge(ledger, CALLS, 1)
        tables = new_tables(instance, ledger, rng)
        construction, order = new_construction(tables, ledger, rng), np.empty(instance.size, np.uint32)
        begin(construction)
        extend(construction, 2 * instance.size)  # no city takes more than two turns
        write_path(construction, order)
        return tables.geometry.labels.take(order), length_of(tables.geometry, order), tables

    def resembles(self, path: Path) -> bool:
        from lkgym.problems.tsp.formats import resembles

        return resembles(path)

    def read(self, path: Path) -> Sequence[Instance]:
        from lkgym.problems.tsp.formats import read

        return read(path)

    def format_solution(self, instance: TSP, solution: np.ndarray) -> str:
        from lkgym.problems.tsp.formats import format_solution

        return format_solution(instance, solution)

    def draw(self, axes: Axes, instance: TSP, solution: np.ndarray) -> None:
        from lkgym.problems.tsp.picture import draw

        draw(axes, instance, solution)
