import numpy as np

from lkgym.core.solver import KernelSolver
from lkgym.kernels.ledger import charge, record, running
from lkgym.kernels.rng import below


class Flip(KernelSolver):
    name = "flip"
    counters = ("flips",)

    def __init__(self, context, seed):
        super().__init__(context, seed)
        self.weights = context.instance.weights

    def offer(self, solution, cost):
        if cost < self.ledger.best:
            self.signs, self.ledger.best, self.ledger.current = solution.copy(), cost, cost

    def search(self):
        while running(self.ledger):
            signs = self.best()
            signs[below(self.rng, len(signs))] *= -1
            charge(self.ledger, 0, 1)
            if (cost := abs(int(self.weights @ signs))) < self.ledger.best:
                self.signs, self.ledger.current = signs, cost
                record(self.ledger, cost)

    def best(self):
        return np.array(self.signs)
