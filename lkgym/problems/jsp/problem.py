"""The job shop as lkgym sees it."""

import numpy as np

from lkgym.core.problem import KernelProblem
lazy from lkgym.kernels.ledger import Ledger
lazy from lkgym.kernels.rng import Rng
lazy from lkgym.problems.jsp.checker import makespan
lazy from lkgym.problems.jsp.construction import COUNTERS, construct
lazy from lkgym.problems.jsp.instance import JobShop
lazy from lkgym.problems.jsp.shop import Shop, new_shop, to_solution

_SOLVERS = "lkgym.problems.jsp.solvers"


class JobShopProblem(KernelProblem):
    name = "jsp"
    suffix = ".sol"
    solvers = {
        "tsab": f"{_SOLVERS}.tsab:Tsab",
        "tabu": f"{_SOLVERS}.tabu:Tabu",
        "memetic": f"{_SOLVERS}.memetic:Memetic",
        "steered": f"{_SOLVERS}.steered:Steered",
        "texture": f"{_SOLVERS}.tree.texture:Texture",
        "settimes": f"{_SOLVERS}.tree.settimes:SetTimes",
        "lns": f"{_SOLVERS}.tree.lns:LargeNeighbourhood",
        "cpsat": f"{_SOLVERS}.cpsat:CpSat",
    }
    undrawn = ("cpsat", "texture", "settimes")  # one needs an extra, and two far more than milliseconds
    suite = {"Steer": 0.01, "Wide": 0.01}

    @property
    def counters(self) -> tuple[str, ...]:
        return COUNTERS

    def evaluate(self, instance: JobShop, solution: np.ndarray) -> int:
        return makespan(instance, solution)

    def build(self, instance: JobShop, ledger: Ledger, rng: Rng) -> tuple[np.ndarray, int, Shop]:
        shop = new_shop(instance)
        starts, cost = construct(shop, ledger, rng)
        return to_solution(shop, starts), cost, shop

    def bound(self, instance: JobShop) -> int:
        """The longest job, or a machine's load plus the least work that must precede and follow it."""
        real = instance.machines >= 0
        machine, duration = instance.machines[real], instance.durations[real]
        ends = instance.durations.cumsum(axis=1)
        longest = ends[:, -1].max()
        load = np.zeros(machine.max() + 1, np.int64)
        before, after = load + longest, load + longest
        np.add.at(load, machine, duration)
        np.minimum.at(before, machine, ends[real] - duration)
        np.minimum.at(after, machine, (ends[:, -1:] - ends)[real])
        return int(max(longest, (before + load + after)[machine].max()))
