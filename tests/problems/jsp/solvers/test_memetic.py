import pickle

import numpy as np
import pytest

from lkgym.instances.jsp import generate
from lkgym.problems.jsp.solvers.evolution import POLISH, mix
from lkgym.problems.jsp.solvers.loading import begin_sort
from lkgym.problems.jsp.solvers.memetic import Memetic
from lkgym.problems.jsp.solvers.pool import least_useful, new_pool
from tests.problems.jsp.shops import PROBLEM, loaded, member, run, sequences, unit

SHOP = generate("memetic", "rand", 10, 10)


def precedences(graph):
    return {(a, b) for order in sequences(graph) for i, a in enumerate(order) for b in order[i + 1 :]}


def test_a_child_keeps_what_its_parents_agree_on_and_differs_from_both():
    mother, father = (member(Memetic, SHOP, seed) for seed in (1, 2))
    run(father, 0.002)
    parents = [precedences(loaded(parent)) for parent in (mother, father)]
    child = member(Memetic, SHOP)
    mix(child.graph, mother.graph.end, father.graph.end, False, 0.0, child.rng)
    begin_sort(child.graph, child.ledger)
    assert parents[0] & parents[1] < precedences(loaded(child)) not in parents


@pytest.mark.parametrize(("radius", "dropped"), [(1, 2), (6, 3), (50, 3)])
def test_the_pool_drops_a_crowded_member_before_its_worst(radius, dropped):
    pool, places = new_pool(3, 1), np.array([0, 40, 80, 5])
    pool.cost[:], pool.distance[:] = [10, 11, 19, 12], abs(places[:, None] - places)
    assert least_useful(pool, float(radius)) == dropped


def test_the_pool_holds_the_best_and_its_distances_are_true():
    solver = member(Memetic, SHOP, budget=0.2, population=4, patience=0.01, polish=0)
    run(solver, 0.1)
    pool = solver.state.pool
    turn, cost = pool.turn[:-1], pool.cost[:-1]
    assert pool.count == pool.capacity > 5 and cost.min() == solver.ledger.best
    assert np.array_equal(pool.end[:-1].max(axis=1), cost)
    between = ~np.eye(pool.count, dtype=bool)
    distance = abs(turn[:, None] - turn).sum(axis=2)[between]
    assert np.array_equal(pool.distance[:-1, :-1][between], distance) and distance.min() > 0


def test_a_new_cycle_begins_when_one_has_run_out():
    solver = member(Memetic, SHOP, budget=0.002, patience=0.01, polish=0)
    run(solver, 0.02)
    assert solver.state.spent < 2 * solver.state.cycle < solver.ledger.counts[0]


def test_the_pool_gets_a_walks_best_once_polishing_has_improved_it():
    shop = generate("memetic")
    solver = member(Memetic, shop, patience=0.001, polish=0.1)
    while solver.state.phase != POLISH:
        unit(solver)
    walked, solver.ledger.records = solver.ledger.best, 0
    while not solver.state.pool.count:
        unit(solver)
    recorded = solver.ledger.record_cost[solver.ledger.records - 1]
    assert solver.state.pool.cost[0] == recorded == PROBLEM.evaluate(shop, solver.best()) < walked


def test_a_copy_made_while_polishing_goes_on_alike():
    solver = member(Memetic, generate("memetic"), patience=0.001, polish=0.05)
    while solver.polish is None:
        unit(solver)
    twin = pickle.loads(pickle.dumps(solver))
    for _ in range(200):
        unit(solver)
        unit(twin)
    assert solver.state.pool.count and np.array_equal(solver.current(), twin.current())
