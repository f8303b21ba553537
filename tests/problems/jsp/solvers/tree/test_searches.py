import math
from functools import cache

import numpy as np
import pytest

import lkgym
from lkgym.instances.jsp import generate
from lkgym.problems.jsp.instance import JobShop
from lkgym.problems.jsp.solvers.tree import engine
from lkgym.problems.jsp.solvers.tree.lns import LargeNeighbourhood
from lkgym.problems.jsp.solvers.tree.settimes import SetTimes
from lkgym.problems.jsp.solvers.tree.texture import Texture, backtrack_limit
from tests.problems.jsp.solvers.tree.small import (
    FT06,
    PROBLEM,
    SECOND,
    as_solution,
    finish,
    makespans,
    member,
    random_shop,
    schedules,
)

SOLVERS = [Texture, SetTimes, LargeNeighbourhood]
every_solver = pytest.mark.parametrize("solver", SOLVERS)
every_tree = pytest.mark.parametrize("solver", SOLVERS[:2])


@cache
def solved(seed):
    instance = random_shop(seed)
    starts = schedules(instance)
    costs = makespans(instance, starts)
    return instance, starts[np.argsort(-costs)], costs.min()


@every_solver
def test_it_proves_ft06(solver):
    search = member(solver, FT06)
    assert finish(search) == PROBLEM.evaluate(FT06, search.best()) == 55


def test_texture_proves_ft10(data):
    assert finish(member(Texture, lkgym.load(data / "jsplib" / "ft10", "jsp")), seconds=20) == 930


@every_solver
@pytest.mark.parametrize("offers", [False, True])
def test_it_agrees_with_brute_force(solver, offers):
    for seed in range(300):
        (instance, worst_first, optimum), rng = solved(seed), np.random.default_rng(seed)
        parameters = {"leap": 0.0} if "leap" in solver.space and seed % 5 < 2 else {}
        search = member(solver, instance, seed, as_solution(instance, worst_first[0]), **parameters)
        for starts in rng.choice(worst_first, 4 * offers):
            for _ in range(rng.integers(12)):
                search.search() if search.ledger.proved else search.run(1)
                assert PROBLEM.evaluate(instance, search.current()) == search.ledger.current
            solution = as_solution(instance, starts)
            search.offer(solution, PROBLEM.evaluate(instance, solution))
        assert finish(search) == PROBLEM.evaluate(instance, search.best()) == optimum, seed


@pytest.mark.parametrize("trail", [16, engine.MAX_TRAIL])
def test_the_searches_agree_where_proofs_need_deep_trees(monkeypatch, trail):
    monkeypatch.setattr(engine, "MAX_TRAIL", trail)
    for seed in range(24):
        plain = generate(f"deep-{seed}", "flow", 7, 5)
        zeros = np.random.default_rng(seed).random((7, 5)) < 0.2 * (seed % 2)
        instance = JobShop(machines=plain.machines, durations=np.where(zeros, 0, plain.durations))
        assert len({finish(member(solver, instance, seed), 5) for solver in SOLVERS}) == 1, seed


@every_tree
def test_a_tree_that_was_cut_short_proves_nothing(monkeypatch, solver):
    monkeypatch.setattr(engine, "MAX_DECISIONS", -FT06.machines.size)  # leaves room for one level
    search = member(solver, FT06)
    search.run(SECOND // 50)
    assert search.ledger.best > 55 and not search.ledger.proved


@every_tree
def test_an_offer_tightens_the_bound_and_keeps_the_place(solver):
    instance = generate("offer")
    helper = member(LargeNeighbourhood, instance)
    helper.run(SECOND // 20)
    search = member(solver, instance, leap=0.0)
    e, poor = search.bounds.engine, (search.best(), search.ledger.best)
    while e.depth < 50:
        search.run(1)
    search.offer(helper.best(), helper.ledger.best)
    search.offer(*poor)
    assert (e.depth, e.horizon) == (50, helper.ledger.best - 1)
    assert np.array_equal(search.best(), helper.best())


def test_backtrack_limits_are_the_papers():
    assert [backtrack_limit(i) for i in range(1, 19)] == [
        1,
        1,
        2,
        1,
        1,
        2,
        4,
        1,
        1,
        2,
        4,
        8,
        1,
        1,
        2,
        4,
        8,
        16,
    ]
    for i in range(1, 1000):
        n = i + 2
        m = (math.isqrt(8 * n + 1) - 1) // 2
        assert backtrack_limit(i) == math.ceil(2 ** (n - m * (m + 1) // 2 + 1 - 2))


def test_discrepancy_limits_rise_by_two_and_are_kept():
    search, limits = member(SetTimes, generate("slices", "flow", 8, 6), leap=0.0), {}
    while not search.ledger.proved and len(limits) < 4:
        search.run(1)
        state = search.state
        limits[state.limit] = max(limits.get(state.limit, 0), state.discrepancies)
    assert list(limits.items())[:3] == [(2, 2), (4, 4), (6, 6)]


@every_solver
@pytest.mark.parametrize("shape", [(3000, 2), (2, 3000)])
def test_units_of_work_stay_small_on_lopsided_shops(solver, shape):
    instance = generate("lopsided", "flow", *shape)
    search = member(solver, instance)
    search.run(1)
    while search.ledger.work < SECOND // 5 and not search.ledger.proved:
        assert search.run(1)[0] < SECOND // 300
    assert PROBLEM.evaluate(instance, search.best()) == search.ledger.best
