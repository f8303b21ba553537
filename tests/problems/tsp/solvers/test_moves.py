import numpy as np
import pytest

from lkgym.kernels.ledger import new_ledger
from lkgym.kernels.rng import Rng
from lkgym.problems.tsp.counters import COUNTERS
from lkgym.problems.tsp.neighbours import WIDTH
from lkgym.problems.tsp.solvers.descent import improve, new_descent, undo
from lkgym.problems.tsp.solvers.kicks import kick, new_kicker
from lkgym.problems.tsp.solvers.tour import flip, load, write
from tests.problems.tsp.cases import PROBLEM, edges_of, random_instance


def random_descent(size, depth=1):
    instance = random_instance(size)
    descent = new_descent(PROBLEM.start(instance, 0).tables, new_ledger([1] * len(COUNTERS)), depth, WIDTH)
    load(descent.tour, np.random.default_rng(size).permutation(size).astype(np.uint32))
    return instance, descent


def checked_order(instance, tour):
    order = np.zeros(instance.size, np.uint32)
    write(tour, order)
    assert tour.cost == PROBLEM.evaluate(instance, tour.geometry.labels[order])
    assert edges_of(order) == {frozenset((a, b)) for a, pair in enumerate(tour.links.tolist()) for b in pair}
    return order


@pytest.mark.parametrize("size", [4, 5, 30, 400])
def test_flips_match_reversals_of_an_array(size):
    instance, descent = random_descent(size)
    rng, naive = np.random.default_rng(0), checked_order(instance, descent.tour)
    for _ in range(300):
        naive, end = np.roll(naive, rng.integers(size)), rng.integers(1, size)
        flip(descent.tour, *naive[[0, 1, end, (end + 1) % size]].tolist())
        naive[1 : end + 1] = naive[end:0:-1]
        assert edges_of(checked_order(instance, descent.tour)) == edges_of(naive)


@pytest.mark.parametrize("depth", [1, 10])
def test_a_search_shortens_the_tour_or_leaves_it_alone(depth):
    instance, descent = random_descent(60, depth)
    tour, outcomes = descent.tour, set()
    for city in list(range(60)) * 4:
        cost, edges, descent.logged = tour.cost, edges_of(checked_order(instance, tour)), 0
        improved = improve(descent, city, int(tour.links[city, 0]))
        changed = len(edges - edges_of(checked_order(instance, tour)))
        assert (tour.cost < cost and changed <= 2 * depth + 1) if improved else changed == 0
        outcomes.add(improved)
    assert outcomes == {True, False}


@pytest.mark.parametrize("cuts", [3, 4, 6])
def test_a_kick_changes_as_many_edges_as_it_cuts_and_can_be_undone(cuts):
    instance, descent = random_descent(200)
    kicker, tour = new_kicker(Rng(state=1), cuts, walk=20, focus=2), descent.tour
    edges, signature, changed = edges_of(checked_order(instance, tour)), tour.signature, []
    for _ in range(40):
        kick(kicker, descent)
        changed.append(len(edges - edges_of(checked_order(instance, tour))))
        assert (tour.signature != signature) == (changed[-1] > 0)
        undo(descent, 0)
        assert (edges_of(checked_order(instance, tour)), tour.signature) == (edges, signature)
    assert max(changed) == np.median(changed) == cuts
