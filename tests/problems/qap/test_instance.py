import numpy as np
import pytest
from scipy.sparse import coo_array

from lkgym.errors import InputError
from lkgym.problems.qap.instance import QAP
from tests.problems.qap.naive import PROBLEM, SHAPES, cost, optimum, random_instance


def test_a_worked_cost_counts_the_diagonal_and_both_directions():
    instance = QAP([[1, 2], [3, 4]], [[10, 20], [30, 50]])
    assert PROBLEM.evaluate(instance, [1, 0]) == 1 * 50 + 2 * 30 + 3 * 20 + 4 * 10


def test_equal_content_has_an_equal_digest():
    rows = [[0, 1], [2, 0]]
    assert QAP(rows, rows).digest == QAP(np.array(rows, float), np.array(rows, np.int8), name="x").digest


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        ([[1, 2]], [[1, 2]], "square"),
        (3, 3, "square"),
        ([], [], "from 1"),
        ([[1]], np.eye(2), "B has size 2"),
        ([[0.5]], [[1]], "whole number"),
        ([[1, 2], [3]], np.eye(2), "differ in length"),
        (coo_array(np.eye(2)), np.eye(2), "as an array"),
        ([[2**30]], [[-(2**30)]], "overflow"),
        ([[-(2**63)]], [[0]], "overflow"),
        (np.broadcast_to(0, (2001, 2001)), [[1]], "2,000"),
    ],
)
def test_bad_matrices_are_refused(a, b, cause):
    with pytest.raises(InputError, match=cause):
        QAP(a, b)


@pytest.mark.parametrize("solution", [[0, 0, 1], [1, 2, 3], [0, 1]])
def test_the_checker_wants_a_permutation(solution):
    with pytest.raises(InputError, match="solution"):
        PROBLEM.evaluate(random_instance(3, "symmetric"), solution)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("n", [1, 2, 6])
def test_the_bound_and_the_start_enclose_the_optimum(n, shape):
    instance = random_instance(n, shape)
    start = PROBLEM.start(instance, 5)
    assert PROBLEM.bound(instance) <= optimum(instance) <= start.cost
    assert start.cost == cost(instance, start.solution) == PROBLEM.evaluate(instance, start.solution)


def test_the_bound_is_met_when_all_solutions_cost_the_same():
    instance = QAP(np.zeros((5, 5)), random_instance(5, "asymmetric").b)
    assert PROBLEM.bound(instance) == PROBLEM.start(instance, 0).cost == 0


def test_the_start_is_greedy_and_depends_on_the_seed():
    weights = np.arange(40)
    instance = QAP(np.outer(weights, weights), np.outer(weights, weights))
    first, second = PROBLEM.start(instance, 0), PROBLEM.start(instance, 1)
    assert first.solution.tolist() != second.solution.tolist()
    assert first.cost < 1.3 * PROBLEM.evaluate(instance, weights[::-1])
