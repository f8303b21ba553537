"""The travelling salesman problem, as the rest of lkgym sees it."""

import numpy as np

from lkgym.core.cost import Cost
from lkgym.core.problem import KernelProblem
lazy from lkgym.kernels.ledger import Ledger, charge
lazy from lkgym.kernels.rng import Rng
lazy from lkgym.problems.tsp.checker import tour_length
lazy from lkgym.problems.tsp.construction import begin, extend, new_construction, write_path
lazy from lkgym.problems.tsp.counters import CALLS, COUNTERS
lazy from lkgym.problems.tsp.geometry import length_of
lazy from lkgym.problems.tsp.instance import TSP
lazy from lkgym.problems.tsp.neighbours import Tables, new_tables


class TSPProblem(KernelProblem):
    name = "tsp"
    suffix = ".tour"
    revision = 2
    solvers = {
        "ils": "lkgym.problems.tsp.solvers.ils:IteratedLocalSearch",
        "chained_lk": "lkgym.problems.tsp.solvers.chained_lk:ChainedLinKernighan",
        "eax": "lkgym.problems.tsp.solvers.eax:EdgeAssembly",
        "sketch": "lkgym.problems.tsp.solvers.sketch:Sketch",
        "open_eax": "lkgym.problems.tsp.solvers.open_eax:OpenEdgeAssembly",
    }
    suite = {"Steer": 0.015, "Wide": 0.015}  # with less, too few tours fit for breeding

    @property
    def counters(self) -> tuple[str, ...]:
        return COUNTERS

    def evaluate(self, instance: TSP, solution: np.ndarray) -> Cost:
        return tour_length(instance, solution)

    def bound(self, instance: TSP) -> Cost:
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
