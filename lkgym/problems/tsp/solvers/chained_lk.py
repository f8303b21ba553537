"""Chained Lin-Kernighan with local kicks, which may accept a longer tour as annealing does."""

import numpy as np

from lkgym.core.parameters import Integer, Real
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import running
from lkgym.kernels.rng import exponential
from lkgym.kernels.structs import Struct
from lkgym.problems.tsp.neighbours import WIDTH
from lkgym.problems.tsp.solvers.descent import MAX_DEPTH, undo
from lkgym.problems.tsp.solvers.kicks import MAX_CUTS, Kicker, kick, new_kicker
from lkgym.problems.tsp.solvers.walk import Walk, WalkingSolver, before_kick, repair


class Chain(Struct):
    walk: Walk
    kicker: Kicker
    temperature: float
    allowance: float  # how much longer the last kick may leave the tour


class ChainedLinKernighan(WalkingSolver):
    """Kick, repair, and undo both if the tour is longer than the temperature allows."""

    name = "chained_lk"
    space = {
        "temperature": Real(0, 2, 0),
        "walk": Integer(1, 1000, 50, log=True),
        "focus": Integer(1, 100, 3, log=True),
        "depth": Integer(1, MAX_DEPTH, 10),
        "breadth": Integer(2, WIDTH, 6),
        "cuts": Integer(3, MAX_CUTS, 4),
    }
    live = tuple(space)

    def __init__(
        self,
        context: Context,
        seed: int,
        temperature: float,
        walk: int,
        focus: int,
        depth: int,
        breadth: int,
        cuts: int,
    ) -> None:
        super().__init__(context, seed, depth, breadth)
        kicker = new_kicker(self.rng, cuts=cuts, walk=walk, focus=focus)
        self.chain = Chain(walk=self.walk, kicker=kicker, temperature=temperature)

    def steer(self, temperature: float, walk: int, focus: int, depth: int, breadth: int, cuts: int) -> None:
        kicker, descent = self.chain.kicker, self.walk.descent
        self.chain.temperature, descent.depth, descent.breadth = temperature, depth, breadth
        kicker.cuts, kicker.walk, kicker.focus = cuts, walk, focus

    def offer(self, solution: np.ndarray, cost: int) -> None:
        if cost != self.ledger.best:  # else it is this member's own, and its walk goes on
            super().offer(solution, cost)

    def search(self) -> None:
        _search(self.chain)


@kernel
def _search(chain: Chain) -> None:
    while running(chain.walk.descent.tour.ledger):
        advance(chain)


@kernel
def advance(chain: Chain) -> None:
    """One unit of repair, after a kick if the last repair has ended."""
    walk, descent, tour = chain.walk, chain.walk.descent, chain.walk.descent.tour
    if descent.waiting == 0:
        before_kick(walk)
        scale = kick(chain.kicker, descent)
        chain.allowance = chain.temperature * scale * exponential(chain.kicker.rng)
    if repair(walk) and walk.kicked and tour.cost - walk.cost_before > chain.allowance:
        undo(descent, walk.mark)
        tour.ledger.current = tour.cost
