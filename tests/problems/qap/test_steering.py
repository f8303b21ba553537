import copy

import numpy as np
import pytest

import lkgym
from lkgym.core.parameters import complete
from lkgym.instances.qap import generate, taillard
from lkgym.problems.qap.solvers.anneal import STAGES, Annealing
from lkgym.problems.qap.solvers.metropolis import Metropolis
from lkgym.problems.qap.solvers.pool import admit, new_pool
from lkgym.problems.qap.solvers.tabu import IteratedTabu, Memetic
from lkgym.problems.qap.solvers.walk import RUNS
from tests.problems.qap.naive import PROBLEM, SHAPES, cost, optimum, random_instance, run, started

GRID = generate("steered", "grid", 30)


def steer(member, **changes):
    member.steer(**complete(member.space, changes))


@pytest.mark.parametrize(
    ("solver", "name"),
    [(solver, name) for solver in (IteratedTabu, Memetic, Annealing, Metropolis) for name in solver.space],
)
def test_each_parameter_takes_effect_during_a_run(solver, name):
    usual = {"depth": 1} if solver is IteratedTabu else {}  # short runs, so that there are kicks
    member = started(solver, GRID, **usual)
    run(member, 0.002)
    twin, kind = copy.deepcopy(member), solver.space[name]
    steer(twin, **usual | {name: kind.low if kind.default == kind.high else kind.high})
    for each in member, twin:
        run(each, 0.008)
        assert PROBLEM.evaluate(GRID, each.current()) == each.ledger.current
    assert member.ledger.counts.tolist() != twin.ledger.counts.tolist()


def test_a_population_that_is_steered_smaller_keeps_its_best():
    pool, first = new_pool(10, 4), np.arange(10, dtype=np.uint32)
    for shift, value in enumerate([9, 5, 8, 3]):
        admit(pool, np.roll(first, shift), value)
    pool.size = 2
    admit(pool, np.roll(first, 7), 6)
    assert pool.costs[: pool.count].tolist() == [3, 5]
    assert pool.places[:2].tolist() == [np.roll(first, 3).tolist(), np.roll(first, 1).tolist()]


def test_annealing_keeps_its_place_in_a_new_schedule():
    member = started(Annealing, GRID, runs=1)
    while member.anneal.stage < STAGES // 2 - 1:
        member.run(1)
    steer(member, hot=4, cold=0.25, runs=1)
    member.run(1)
    assert member.anneal.thermostat.rate == pytest.approx(30 / 435)  # half way, √(4 × 0.25) a facility


def test_the_search_climbs_at_the_rate_that_it_is_steered_to():
    member = started(Metropolis, GRID, budget=0.05)
    for rate in 2, 0.1, 0.5:
        steer(member, rate=rate)
        run(member, 0.005)
        climbs = trials = 0
        while trials < 300 * 435 / rate**0.5:
            before = member.ledger.current
            climbs += member.run(1)[2] > before
            trials += member.chain.sweep.tried
        assert climbs / (trials / 435) / 30 == pytest.approx(rate, rel=0.15)
    assert not member.ledger.counts[RUNS]


def test_a_period_ends_with_a_descent_and_a_return_to_the_best():
    member = started(Metropolis, GRID, rate=2)
    run(member, 0.003)
    steer(member, rate=2, period=0.1)  # which has passed
    costs = [member.ledger.current]
    while not member.ledger.counts[RUNS]:
        costs.append(member.run(1)[2])
    assert costs == sorted(costs, reverse=True) and costs[-1] < costs[0]
    for r, s in zip(*np.triu_indices(GRID.n, 1), strict=True):
        swapped = member.current()
        swapped[[r, s]] = swapped[[s, r]]
        assert cost(GRID, swapped) >= costs[-1]
    for runs in range(1, 6):
        while member.ledger.counts[RUNS] < runs * GRID.n:
            member.run(1)
        member.run(1)
        assert member.ledger.current == member.ledger.best
    assert 0.007 < member.ledger.work / 1e12 < 0.008  # four more periods of 1 ms


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [1, 2, 3, 7])
def test_small_instances_are_solved(n, shape):
    instance = random_instance(n, shape, (150, 150))
    member = started(Metropolis, instance, budget=0.005)
    run(member, 0.005)
    assert PROBLEM.evaluate(instance, member.best()) == member.ledger.best == optimum(instance)


def test_the_portfolio_s_own_agent_finds_the_optimum_of_tai12a():
    assert lkgym.solve(taillard(12), 0.05, portfolio="steer", clock="work").cost == 224416
