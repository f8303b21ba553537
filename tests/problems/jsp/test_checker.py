from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lkgym.errors import InputError
from lkgym.problems.jsp.checker import makespan
from lkgym.problems.jsp.instance import JobShop

SHOP = JobShop(machines=[[0, 1], [1, 0], [0]], durations=[[3, 2], [4, 1], [0]])


@pytest.mark.parametrize(("instant", "cost"), [(0, 6), (3, 6), (4, 6), (9, 9)])
def test_an_operation_without_duration_may_touch_another(instant, cost):
    assert makespan(SHOP, [[0, 4], [0, 4], [instant, -1]]) == cost


@pytest.mark.parametrize(
    ("starts", "cause"),
    [
        ([[0, 4], [0, 4]], "shape"),
        ([[0, 4], [0, 4], [0, 0]], "must be -1"),
        ([[-1, 4], [0, 4], [3, -1]], "before time 0"),
        ([[0, 4.5], [0, 4], [0, -1]], "4.5"),
        ([[0, 2**63 - 1], [0, 4], [0, -1]], "overflow"),
        ([[0, 4], [0, 3], [0, -1]], "Operation 0 of job 1 .* next operation"),
        ([[0, 3], [0, 4], [0, -1]], "job 1 and operation 1 of job 0 overlap on machine 1"),
        ([[0, 4], [0, 4], [1, -1]], "job 0 and operation 0 of job 2 overlap on machine 0"),
    ],
)
def test_an_infeasible_schedule_is_refused_with_its_cause(starts, cause):
    with pytest.raises(InputError, match=cause):
        makespan(SHOP, starts)


@settings(max_examples=200)
@given(st.data())
def test_it_agrees_with_comparing_every_pair(data):
    operation = st.tuples(st.integers(0, 1), st.integers(0, 2), st.integers(0, 3))  # machine, duration, wait
    jobs = data.draw(st.lists(st.lists(operation, min_size=1, max_size=3), min_size=1, max_size=3))
    starts, spans = np.full((len(jobs), max(map(len, jobs))), -1), []
    for job, operations in enumerate(jobs):
        end = 0
        for position, (machine, duration, wait) in enumerate(operations):
            starts[job, position], end = end + wait, end + wait + duration
            spans.append((machine, end - duration, end))
    shop = JobShop(
        machines=[[op[0] for op in job] for job in jobs], durations=[[op[1] for op in job] for job in jobs]
    )
    if any(m == n and a < d and c < b for (m, a, b), (n, c, d) in combinations(spans, 2)):
        with pytest.raises(InputError, match="overlap"):
            makespan(shop, starts)
    else:
        assert makespan(shop, starts) == max(end for *_, end in spans)
