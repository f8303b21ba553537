"""What holds for every local search."""

import numpy as np
import pytest

import lkgym
from lkgym.instances.jsp import generate
from lkgym.problems.jsp.solvers.memetic import Memetic
from lkgym.problems.jsp.solvers.steered import Steered
from lkgym.problems.jsp.solvers.tabu import Tabu
from lkgym.problems.jsp.solvers.tsab import Tsab
from tests.problems.jsp.shops import PROBLEM, awkward, member, run, unit

IMPATIENT = {
    Tsab: {"patience": 10, "kicks": 2},
    Tabu: {"patience": 0.5},
    Memetic: {"patience": 0.002, "polish": 0.005},
    Steered: {"patience": 0.15, "polish": 0.8, "start": "founder"},
}
every_solver = pytest.mark.parametrize("solver", IMPATIENT)


@every_solver
def test_schedules_stay_feasible_on_awkward_shops(solver):
    for seed in range(150):
        search = member(solver, awkward(seed), seed, budget=0.001, **IMPATIENT[solver])
        for _ in range(8):
            run(search, 1e-4)
            assert PROBLEM.evaluate(awkward(seed), search.current()) == search.ledger.current
            assert PROBLEM.evaluate(awkward(seed), search.best()) == search.ledger.best


@every_solver
@pytest.mark.parametrize(("name", "optimum"), [("ft06", 55), ("la16", 945), ("orb07", 397)])
def test_it_finds_a_known_optimum(data, solver, name, optimum):
    search = member(solver, lkgym.load(data / "jsplib" / name), bound=optimum)
    run(search, 5)
    assert search.ledger.best == optimum


@every_solver
def test_the_path_does_not_depend_on_the_weights(solver):
    ends = []
    for weights in PROBLEM.weights, {}:
        search = member(
            solver, generate("a", "flow", 8, 8), budget=0.001, weights=weights, **IMPATIENT[solver]
        )
        for _ in range(3000):
            unit(search)
        ends.append(search.current())
    assert np.array_equal(*ends)


@every_solver
def test_units_stay_short_on_the_largest_shop(solver):
    search = member(solver, generate("a", "rand", 2000, 100))
    first = search.ledger.best
    for _ in range(60):
        before = search.ledger.work
        unit(search)
        assert search.ledger.work - before < 3e9
    assert search.ledger.best < first


@pytest.mark.parametrize("solver", [Tabu, Memetic])
def test_being_offered_its_own_best_changes_nothing(solver):
    left, offered = (member(solver, generate("a")) for _ in range(2))
    for _ in range(5):
        offered.offer(offered.best(), offered.ledger.best)
        run(left, 0.001)
        run(offered, 0.001)
    assert np.array_equal(left.current(), offered.current())
