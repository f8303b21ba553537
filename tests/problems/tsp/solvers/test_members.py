from itertools import permutations

import numpy as np
import pytest

import lkgym
from lkgym.problems.tsp.instance import METRICS, TSP
from lkgym.problems.tsp.solvers.evolution import population_size
from tests.problems.tsp.cases import PROBLEM, edges_of, matrix_of, random_instance, started

every_solver = pytest.mark.parametrize("solver", PROBLEM.solvers)


def run_checked(member, instance, counts, slices=10):
    for _ in range(slices):
        _, best, current, _, _ = member.run(counts * 1000 // slices)
        assert best == PROBLEM.evaluate(instance, member.best())
        assert current == PROBLEM.evaluate(instance, member.current())
    return best


@every_solver
@pytest.mark.parametrize("size", range(1, 9))
def test_small_instances_are_solved_exactly(solver, size):
    for metric in ("EUC_2D", "EXPLICIT"):
        instance = random_instance(size, metric, seed=size)
        tours = np.array([(0, *rest) for rest in permutations(range(1, size))])
        optimum = matrix_of(instance)[tours, np.roll(tours, 1, axis=1)].sum(axis=1).min()
        assert run_checked(started(solver, instance), instance, 200_000) == optimum


@every_solver
@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_improves_with_true_costs(solver, metric):
    instance = random_instance(100, metric)
    assert run_checked(started(solver, instance), instance, 1_000_000) < PROBLEM.start(instance, 1).cost


@every_solver
def test_known_optima_with_ties_duplicates_and_a_line(solver):
    grid = np.indices((8, 8)).reshape(2, -1).T * 100
    line = np.arange(50)[:, None] * (3, 4)
    for points, optimum in ((grid, 6400), (np.repeat(grid[:16], 9, axis=0), 1600), (line, 490)):
        instance = TSP(points, "EUC_2D")
        assert run_checked(started(solver, instance), instance, 5_000_000) == optimum


@every_solver
@pytest.mark.parametrize(("name", "optimum"), [("kroA100", 21282), ("gr120", 6942), ("gr96", 55209)])
def test_published_optima(data, solver, name, optimum):
    instance = lkgym.load(name)
    assert run_checked(started(solver, instance), instance, 20_000_000) == optimum


@pytest.mark.parametrize("solver", ["ils", "chained_lk"])
def test_a_worse_offer_is_stood_on_and_the_best_is_kept(solver):
    instance, worse = random_instance(300), np.arange(300)
    member = started(solver, instance)
    best = run_checked(member, instance, 1_000_000)
    member.offer(worse, PROBLEM.evaluate(instance, worse))
    assert edges_of(member.current()) == edges_of(worse)
    assert PROBLEM.evaluate(instance, member.best()) == best
    assert run_checked(member, instance, 3_000_000, slices=100) <= best


def test_only_a_warm_chain_stands_on_longer_tours():
    instance = random_instance(500)
    for temperature in (0, 1):
        member = started("chained_lk", instance, temperature=temperature)
        above = [progress[2] > progress[1] for progress in (member.run(10**8) for _ in range(60))]
        assert (np.mean(above[20:]) > 0.5) == (temperature > 0)


def test_a_population_stays_consistent_through_offers_and_restarts():
    instance = random_instance(400)
    member, helper = started("eax", instance, budget=0.015), started("chained_lk", instance)
    population, labels, stages = member.population, member.geometry.labels, set()
    for _ in range(150):
        run_checked(member, instance, 50_000, slices=1)
        helper.run(10**7)
        member.offer(helper.best(), helper.ledger.best)
        born = member.evolution.born
        for order, cost in zip(population.assembly.orders[:born], population.costs, strict=False):
            assert PROBLEM.evaluate(instance, labels[order]) == cost
        assert population.tallies.min() == 0 and population.tallies.sum() == born * instance.size
        stages.add(member.evolution.restarted)
    assert stages == {False, True}


def test_a_population_grows_with_the_budget_within_its_memory():
    assert population_size(2000, 1e-3) == 4 < population_size(2000, 0.25) < population_size(2000, 1)
    assert (population_size(100, 1e6), population_size(200_000, 1e6)) == (400, 20)


def test_without_time_for_a_population_one_tour_is_kicked():
    instance = random_instance(2000)
    member = started("eax", instance, budget=0.01)
    assert run_checked(member, instance, 2_000_000) < PROBLEM.start(instance, 1).cost
    counts = dict(zip(member.counters, member.ledger.counts, strict=True))
    assert counts["hops"] > counts["traces"] == 0
