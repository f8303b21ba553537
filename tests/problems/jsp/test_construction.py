import numpy as np
import pytest

from lkgym.instances.jsp import generate
from lkgym.problems.jsp.construction import job_delays
from lkgym.problems.jsp.instance import JobShop
from lkgym.problems.jsp.shop import new_shop, to_solution, to_starts
from tests.problems.jsp.shops import PROBLEM, awkward


def test_the_tables_of_a_ragged_shop():
    shop = new_shop(JobShop(machines=[[7], [2, 7, 2]], durations=[[5], [1, 0, 3]]))
    assert (shop.size, shop.jobs, shop.machines, shop.horizon) == (4, 2, 2, 9)
    assert shop.machine.tolist() == [1, 0, 1, 0] and shop.by_machine.tolist() == [1, 3, 0, 2]
    assert shop.job_prev.tolist() == [4, 4, 1, 2, 4] and shop.job_next.tolist() == [4, 2, 3, 4, 4]
    solution = to_solution(shop, np.array([1, 0, 1, 2]))
    assert solution.tolist() == [[1, -1, -1], [0, 1, 2]]
    assert to_starts(shop, solution).tolist() == [1, 0, 1, 2]


def test_the_first_schedule_is_feasible_and_no_better_than_the_bound():
    for seed in range(300):
        start = PROBLEM.start(awkward(seed), seed)
        assert PROBLEM.evaluate(awkward(seed), start.solution) == start.cost >= PROBLEM.bound(awkward(seed))


def test_the_seed_decides_the_first_schedule():
    first, again, other = (PROBLEM.start(generate("a"), seed).solution.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_a_flow_shop_is_ordered_by_johnsons_rule_and_a_random_shop_is_not():
    flow = JobShop(machines=[[0, 1]] * 3, durations=[[9, 1], [1, 9], [5, 5]])
    assert np.argsort(job_delays(new_shop(flow))).tolist() == [1, 2, 0]
    assert PROBLEM.start(flow, 0).cost == 16
    assert job_delays(new_shop(generate("a"))).max() < 50


@pytest.mark.parametrize(
    ("machines", "durations", "bound"),
    [
        ([[0, 1, 2], [3]], [[4, 5, 6], [1]], 15),  # the longest job
        ([[0, 5, 1], [2, 5, 3]], [[2, 10, 4], [3, 10, 1]], 23),  # 2 before machine 5, and 1 after
    ],
)
def test_the_bound(machines, durations, bound):
    assert PROBLEM.bound(JobShop(machines=machines, durations=durations)) == bound
