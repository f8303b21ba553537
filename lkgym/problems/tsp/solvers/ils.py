"""The iterated local search of Gunawan, Lau and Mısır (2016), section 5.2."""

from lkgym.core.parameters import Categorical, Integer
from lkgym.core.solver import Context
from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import running
from lkgym.kernels.structs import Struct
from lkgym.problems.tsp.neighbours import WIDTH
from lkgym.problems.tsp.solvers.descent import push_all, undo
from lkgym.problems.tsp.solvers.kicks import Kicker, kick, new_kicker
from lkgym.problems.tsp.solvers.tour import load, write
from lkgym.problems.tsp.solvers.walk import Walk, WalkingSolver, before_kick, repair


class Cycle(Struct):
    walk: Walk
    kicker: Kicker
    iterations: int
    strength: int
    tolerance: int
    done: int  # perturbations in this cycle
    failures: int  # perturbations since the last new best, or the last return to it
    best_before: int


class IteratedLocalSearch(WalkingSolver):
    """Perturb, descend by 3-opt, go on from there, and return to the best tour after too many failures."""

    name = "ils"
    space = {
        "iterations": Integer(100, 900, 500),  # Iter_max
        "strength": Integer(1, 10, 2),  # P_s
        "tolerance": Integer(1, 10, 5),  # Tl_nip
        "kick": Categorical((3, 4), 4),  # P_c
    }
    live = tuple(space)

    def __init__(
        self, context: Context, seed: int, iterations: int, strength: int, tolerance: int, kick: int
    ) -> None:
        super().__init__(context, seed, depth=1, breadth=WIDTH)
        kicker = new_kicker(self.rng, cuts=4, walk=5, focus=1)
        self.cycle = Cycle(walk=self.walk, kicker=kicker)
        self.steer(iterations, strength, tolerance, kick)

    def steer(self, iterations: int, strength: int, tolerance: int, kick: int) -> None:
        cycle = self.cycle
        cycle.iterations, cycle.strength, cycle.tolerance = iterations, strength, tolerance
        cycle.kicker.cuts = kick

    def search(self) -> None:
        _search(self.cycle)


@kernel
def _search(cycle: Cycle) -> None:
    walk, descent = cycle.walk, cycle.walk.descent
    tour, ledger = descent.tour, descent.tour.ledger
    while running(ledger):
        if descent.waiting == 0:
            before_kick(walk)
            for _ in range(cycle.strength):
                kick(cycle.kicker, descent)
            cycle.done += 1
            cycle.failures += 1
        if not repair(walk):
            continue
        if ledger.best != cycle.best_before:
            cycle.failures, cycle.best_before = 0, ledger.best
        if cycle.failures >= cycle.tolerance or cycle.done >= cycle.iterations:
            if not walk.in_step:
                write(walk.best, walk.order)
                load(tour, walk.order)
                descent.logged, walk.in_step = 0, True
            undo(descent, 0)
            cycle.failures, walk.kicked, ledger.current = 0, False, tour.cost
        if cycle.done >= cycle.iterations:
            push_all(descent)
            cycle.done = 0
