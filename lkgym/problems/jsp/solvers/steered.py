"""The search of `memetic` with its decisions left to a controller: when to stop, and what to do next."""

from typing import Any

from lkgym.core.parameters import Categorical, Integer, Real
from lkgym.core.solver import Context
from lkgym.problems.jsp.solvers.evolution import BEST, CHILD, ENDLESS, FOUNDER, HERE, MAX_POOL, Evolution
from lkgym.problems.jsp.solvers.memetic import Memetic

STARTS = {"here": HERE, "best": BEST, "child": CHILD, "founder": FOUNDER}


class Steered(Evolution):
    name = "steered"
    space = {
        "tenure": Memetic.space["tenure"],
        "patience": Real(0.01, 2000, 2000, log=True),  # idle iterations per operation that end a walk
        "polish": Real(0, 1, 0),  # its share of the time that it and those iterations take; 1 never ends
        "start": Categorical(tuple(STARTS), "here"),  # of the next walk
        **{name: Memetic.space[name] for name in ("spacing", "scatter", "jobwise")},
        "population": Integer(2, MAX_POOL, 2, log=True),
    }
    live = tuple(name for name in space if name != "population")

    def __init__(self, context: Context, seed: int, population: int, **live: Any) -> None:
        super().__init__(context, seed, population, ENDLESS)
        self.steer(**live)

    def steer(
        self,
        tenure: float,
        patience: float,
        polish: float,
        start: str,
        spacing: float,
        scatter: float,
        jobwise: float,
    ) -> None:
        state, idle = self.state, patience * self.shop.size
        state.patience, state.start = int(idle), STARTS[start]
        state.polish = min(round(idle * polish / (1 - polish)), ENDLESS) if polish < 1 else ENDLESS
        state.walk.tenure, state.spacing, state.scatter, state.jobwise = tenure, spacing, scatter, jobwise
