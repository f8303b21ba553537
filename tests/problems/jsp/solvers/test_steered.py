import numpy as np
import pytest

from lkgym.core.parameters import complete
from lkgym.instances.jsp import generate
from lkgym.problems.jsp.solvers.evolution import ADMIT, POLISH, WALK
from lkgym.problems.jsp.solvers.graph import ITERATIONS
from lkgym.problems.jsp.solvers.memetic import Memetic
from lkgym.problems.jsp.solvers.steered import Steered
from lkgym.problems.jsp.solvers.tabu import Tabu
from tests.problems.jsp.shops import PROBLEM, loaded, member, run, unit

SHOP = generate("steered", "flow", 16, 16)


def steer(solver, **values):
    values = complete(Steered.space, values)
    solver.steer(**{name: values[name] for name in Steered.live})


def until(solver, phase):
    while solver.state.phase != phase:
        unit(solver)


def next_start(solver, **values):
    """End the walk at once, and return the schedule from which the next one starts."""
    steer(solver, patience=0.01, **values)
    until(solver, ADMIT)
    until(solver, WALK)
    steer(solver)
    return loaded(solver).end.copy()


def two_walks():
    """A search whose pool holds its best schedule, and whose second walk is still far behind."""
    solver = member(Steered, SHOP)
    run(solver, 0.005)
    next_start(solver, start="founder", scatter=1)
    run(solver, 1e-5)
    assert solver.state.walk.aspiration > solver.ledger.best == solver.state.pool.cost[0]
    return solver


def test_with_memetic_s_lengths_it_follows_memetic_s_path():
    expert = member(Memetic, SHOP, budget=0.05, cycle=2, patience=2**-6, polish=2**-6, spacing=0)
    solver = member(Steered, SHOP, patience=75 / 64, polish=2 / 3, start="child", spacing=0)
    for search in expert, solver:
        run(search, 0.02)
    assert solver.state.pool.count == 2 and solver.ledger.counts[-1] > 0
    assert np.array_equal(solver.ledger.counts, expert.ledger.counts)
    assert np.array_equal(solver.current(), expert.current())


def test_left_alone_it_is_one_tabu_walk():
    searches = [member(solver, SHOP) for solver in (Steered, Tabu)]
    for search in searches:
        while search.ledger.counts[ITERATIONS] < 3000:
            unit(search)
    assert np.array_equal(*(search.current() for search in searches))


@pytest.mark.parametrize("start", ["here", "best"])
def test_going_back_leaves_the_pool_alone(start):
    solver = two_walks()
    end = next_start(solver, start=start)
    own, best = solver.state.walk_best, solver.graph.best
    assert not np.array_equal(own, best) and solver.state.pool.count == 1
    assert np.array_equal(end, own if start == "here" else best)


def test_a_child_keeps_the_orders_that_the_pool_agrees_on_and_a_founder_does_not():
    def kept(start):
        solver = two_walks()
        end, pool, graph = next_start(solver, start=start, jobwise=0), solver.state.pool, solver.graph
        machine = graph.machine[graph.node]
        child, mother, father = (
            (ends[graph.node, None] < ends[graph.node])[machine[:, None] == machine]
            for ends in (end, *pool.end[:2])
        )
        assert pool.count == 2 and (child != mother).any() and (child != father).any()
        return child[mother & father].all()

    assert kept("child") and not kept("founder")


def test_polishing_lasts_until_it_is_steered_away_and_the_walk_goes_on_from_its_result():
    solver = member(Steered, SHOP, patience=0.01, polish=1)
    until(solver, POLISH)
    walked, iterations = solver.ledger.best, solver.ledger.counts[ITERATIONS]
    run(solver, 0.01)
    assert solver.state.phase == POLISH and solver.ledger.counts[ITERATIONS] == iterations
    polishing = solver.ledger.counts[-1]
    steer(solver)
    until(solver, WALK)
    assert solver.ledger.counts[-1] == polishing
    assert loaded(solver).makespan == PROBLEM.evaluate(SHOP, solver.best()) < walked
