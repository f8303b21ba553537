import numpy as np
import pytest

from lkgym.problems.tsp.instance import METRICS, TSP
from lkgym.problems.tsp.neighbours import NEAREST, PER_QUADRANT
from tests.problems.tsp.cases import PROBLEM, matrix_of, random_instance


@pytest.mark.parametrize("metric", METRICS)
def test_kernels_measure_as_the_checker_does(metric):
    instance = random_instance(120, metric)
    start = PROBLEM.start(instance, 0)
    tables, labels, matrix = start.tables, start.tables.geometry.labels, matrix_of(instance)
    assert start.cost == PROBLEM.evaluate(instance, start.solution)
    for city, degree in enumerate(tables.degrees):
        lengths = matrix[labels[city], labels[tables.neighbours[city, :degree]]]
        assert tables.lengths[city, :degree].tolist() == lengths.tolist() == sorted(lengths)
        if metric[:3] not in ("MAN", "MAX"):  # their candidates are the nearest in a straight line
            nearest = np.sort(np.delete(matrix[labels[city]], labels[city]))
            assert lengths[:NEAREST].tolist() == nearest[:NEAREST].tolist()


def test_candidates_are_the_nearest_overall_and_in_each_quadrant():
    tables = PROBLEM.start(TSP(np.random.default_rng(1).random((300, 2)) ** 3 * 1e6, "EUC_2D"), 0).tables
    for city, point in enumerate(tables.tree.points):
        x, y, _ = (tables.tree.points - point).T
        order = np.argsort(x * x + y * y)[1:]
        quadrant = (2 * (x > 0) + (y > 0))[order]
        wanted = set(order[:NEAREST]).union(*(order[quadrant == q][:PER_QUADRANT] for q in range(4)))
        assert sorted(tables.neighbours[city, : tables.degrees[city]]) == sorted(wanted)


def test_the_first_tour_follows_the_seed_and_not_the_order_of_cities():
    grid = np.indices((15, 15)).reshape(2, -1).T * 10
    shuffled = np.random.default_rng(0).permutation(grid)
    tour = grid[PROBLEM.start(TSP(grid, "EUC_2D"), 3).solution]
    assert np.array_equal(tour, shuffled[PROBLEM.start(TSP(shuffled, "EUC_2D"), 3).solution])
    assert not np.array_equal(tour, grid[PROBLEM.start(TSP(grid, "EUC_2D"), 4).solution])


@pytest.mark.parametrize("spread", [(0, 0), (1, 0), (1, 1)], ids=["one place", "level", "slanted"])
def test_degenerate_points_cost_no_more_work_than_random_ones(spread):
    instance = TSP(np.arange(5000)[:, None] * spread, "EUC_2D")
    start = PROBLEM.start(instance, 0)
    assert start.cost == PROBLEM.evaluate(instance, start.solution)
    assert start.work < 2 * PROBLEM.start(random_instance(5000), 0).work
