"""Tabu walks from points between the members of a pool, which narrows as its cycle runs out.

Members must keep a distance that shrinks to nothing, so that the pool converges when its time ends.
"""

import math

from lkgym.core.parameters import Real
from lkgym.core.solver import Context
from lkgym.problems.jsp.solvers.evolution import Evolution, iteration_seconds


class Memetic(Evolution):
    name = "memetic"
    space = {
        "tenure": Real(2, 50, 7, log=True),
        "cycle": Real(0.01, 2, 0.5, log=True),  # as a share of the budget
        "population": Real(0.1, 10, 1, log=True),  # relative to what suits the cycle
        "patience": Real(0.001, 10, 1, log=True),  # idle iterations that end a walk, relative to the same
        "polish": Real(0, 10, 1),  # time for large-neighbourhood search after each walk, relative to the same
        "spacing": Real(0, 1, 0.4),  # the least distance between members at first, relative to the mean
        "scatter": Real(0.01, 1, 0.3),  # how far a founder's jobs are shifted, relative to the makespan
        "jobwise": Real(0, 1, 0.3),  # the share of children that take each job whole from one parent
    }
    live = ("tenure", "patience", "polish", "spacing", "scatter", "jobwise")  # the others size the pool

    def __init__(self, context: Context, seed: int, cycle: float, population: float, **live: float) -> None:
        size = context.tables.size
        iterations = cycle * context.budget / iteration_seconds(size)
        # Walks and polishing pay only when they are long, so a short cycle has few of them.
        scale = max(75.0, math.sqrt(iterations / size))
        super().__init__(context, seed, round(population * scale / 35), iterations + 1)
        self.length = math.sqrt(75 * scale) * size
        self.steer(**live)

    def steer(
        self, tenure: float, patience: float, polish: float, spacing: float, scatter: float, jobwise: float
    ) -> None:
        state = self.state
        state.patience, state.polish = int(patience * self.length), int(polish * 2 * self.length)
        state.walk.tenure, state.spacing, state.scatter, state.jobwise = tenure, spacing, scatter, jobwise
