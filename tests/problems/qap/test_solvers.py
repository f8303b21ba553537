import numpy as np
import pytest

from lkgym.instances.qap import generate, taillard
from lkgym.problems.qap.instance import QAP
from lkgym.problems.qap.solvers.anneal import OPENING, Annealing
from lkgym.problems.qap.solvers.deltas import catch_up, slot
from lkgym.problems.qap.solvers.pool import admit, new_pool
from lkgym.problems.qap.solvers.sa_ts import AnnealingTabu
from lkgym.problems.qap.solvers.tabu import IteratedTabu, Memetic
from lkgym.problems.qap.solvers.walk import SWAPS
from lkgym.problems.qap.tables import new_tables
from tests.problems.qap.naive import PROBLEM, SHAPES, WIDTHS, optimum, random_instance, run, started

SOLVERS = [AnnealingTabu, IteratedTabu, Memetic, Annealing]


def assert_exact(member, instance):
    assert PROBLEM.evaluate(instance, member.best()) == member.ledger.best
    assert PROBLEM.evaluate(instance, member.current()) == member.ledger.current


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("types", WIDTHS)
def test_the_table_holds_every_delta_after_many_swaps(types, shape):
    instance = random_instance(21, shape, WIDTHS[types])
    member = started(IteratedTabu, instance, depth=1000)
    run(member, 0.002)
    tables, deltas, place = member.walk.tables, member.tabu.deltas, member.walk.place
    assert (tables.a.dtype.name, deltas.values.dtype.name) == types
    assert member.ledger.counts[SWAPS] > 200 and catch_up(deltas, member.walk)
    assert (deltas.values != tables.ceiling[0]).sum() == tables.pairs
    for r in range(instance.n):
        for s in range(r):
            place[[r, s]] = place[[s, r]]
            change = PROBLEM.evaluate(instance, member.current()) - member.ledger.current
            place[[r, s]] = place[[s, r]]
            held = int(deltas.values[slot(deltas, r, s)]) if s < tables.partners[r] else 0
            assert held * tables.scale == 2 * change


@pytest.mark.parametrize("top", [1023, 1024, 4095, 2**26 - 1, 2**26, 2**28])
def test_deltas_at_the_edge_of_a_type_stay_exact(top):
    signs = np.where(np.arange(9) < 4, 1, -1)
    noise = random_instance(9, "symmetric", (1, 1)).a != 0
    instance = QAP(np.outer(signs, signs) * (top - noise), np.outer(signs, signs) * ~np.eye(9, dtype=bool))
    member = started(IteratedTabu, instance)
    run(member, 0.002)
    assert_exact(member, instance)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [1, 2, 3, 7])
def test_small_instances_are_solved(n, shape, solver):
    instance = random_instance(n, shape, (150, 150))
    member = started(solver, instance)
    run(member, 0.02)
    assert_exact(member, instance)
    assert member.ledger.best == optimum(instance)


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_optimum_of_tai12a_is_found(solver):
    member = started(solver, taillard(12), budget=0.05)
    run(member, 0.1)
    assert member.ledger.best == 224416


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_large_instance_is_exact_after_every_small_unit(solver):
    instance = random_instance(400, "asymmetric", (150, 150))
    member = started(solver, instance)
    first = member.run(1)[1]
    for unit in range(900):
        assert member.run(1)[0] < 10**9
        if unit < 8 or unit % 101 == 0:
            assert_exact(member, instance)
    assert member.ledger.best < first


def test_twins_are_found_in_either_matrix_and_only_twins():
    pattern = np.zeros((10, 10), int)
    pattern[:4, :4] = 1
    other = random_instance(10, "symmetric").a
    assert new_tables(QAP(pattern, other)).pairs == new_tables(QAP(other, pattern)).pairs == 4 * 6
    pattern[0, 9] = 1  # facility 9 still has the row of a twin, but not the column
    assert new_tables(QAP(pattern, other)).pairs == 45 - 3 - 10


def test_the_hybrid_cools_geometrically_and_then_begins_again_from_its_best():
    member = started(AnnealingTabu, taillard(12), temperature=7000, alpha=0.5, limit=0.01)
    hybrid, seen = member.hybrid, [7000.0]
    while len(seen) < 2 or seen[-1] < 7000:
        member.run(1)
        if (temperature := hybrid.temperature * member.walk.tables.scale / 2) != seen[-1]:
            seen.append(temperature)
    assert seen[:-1] == [7000 / 2**level for level in range(len(seen) - 1)]
    assert member.ledger.current == member.ledger.best


def test_the_hybrid_moves_to_any_offer_and_keeps_its_temperature():
    instance = taillard(20)
    member, worse = started(AnnealingTabu, instance), np.arange(20)
    run(member, 0.002)
    best, temperature = member.ledger.best, member.hybrid.temperature
    assert member.hybrid.recent.all()
    member.offer(worse, PROBLEM.evaluate(instance, worse))
    assert member.current().tolist() == worse.tolist() and not member.hybrid.recent.any()
    assert (member.ledger.best, member.hybrid.temperature) == (best, temperature)


@pytest.mark.parametrize(("solver", "moves"), [(IteratedTabu, True), (Annealing, True), (Memetic, False)])
def test_a_default_member_takes_only_offers_that_are_new(solver, moves):
    instance = taillard(20)
    member, new = started(solver, instance), np.arange(20)
    run(member, 0.003)
    before = member.current().tolist()
    member.offer(member.best(), member.ledger.best)
    assert member.current().tolist() == before
    member.offer(new, PROBLEM.evaluate(instance, new))
    assert member.current().tolist() == (new.tolist() if moves else before)


def test_annealing_finds_the_scale_of_the_costs():
    instance, temperatures = generate("scale", "grid", 40), []
    for factor in 1, 1001:
        member = started(Annealing, QAP(instance.a, instance.b * factor), budget=0.02, runs=1)
        while member.anneal.stage < 4 * OPENING:
            run(member, 1e-5)
        temperatures.append(member.anneal.thermostat.temperature * member.walk.tables.scale / factor)
    assert temperatures[1] == pytest.approx(temperatures[0], rel=0.3)


def test_a_newcomer_competes_with_its_relative_or_else_the_worst():
    pool, first = new_pool(10, 2, 0.2), np.arange(10, dtype=np.uint32)
    relative = first[[1, 0, *range(2, 10)]]
    for place, cost, costs in [
        (first, 5, [5]),
        (relative, 6, [5]),
        (np.roll(first, 3), 9, [5, 9]),
        (relative, 4, [4, 9]),
        (np.roll(first, 6), 7, [4, 7]),
    ]:
        admit(pool, place, cost)
        assert pool.costs[: pool.count].tolist() == costs
