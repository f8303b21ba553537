import re

import pytest

import lkgym
from lkgym.catalog.problems import get_problem
from lkgym.env.budget import BudgetWarning, check_budget
from lkgym.env.settings import Settings

pytestmark = pytest.mark.filterwarnings("error")


def test_an_environment_warns_once_with_a_budget_that_suits_every_instance():
    instances = lkgym.load("sizes", "tsp")[:4]
    env = lkgym.ControlEnv("tsp", instances, budget=1e-5)
    with pytest.warns(BudgetWarning) as said:
        for index in range(4):
            env.reset(seed=0, options={"instance": index})
    assert len(said) == 1
    budget = float(re.search(r"A budget of (\S+) s", str(said[0].message))[1])
    env = lkgym.ControlEnv("tsp", instances, budget=budget)
    shares = [env.reset(seed=1, options={"instance": index})[1]["elapsed"] / budget for index in range(4)]
    assert 0.05 < max(shares) < 0.2


def test_the_check_before_a_run_finds_one_large_instance_among_many():
    problem, small = get_problem("tsp"), [lkgym.TSP([[0, 0], [1, 0], [0, 1], [i, 9]]) for i in range(20)]
    settings = Settings(budget=0.002).resolved(problem)
    check_budget(problem, small, settings.budget, settings)
    with pytest.warns(BudgetWarning, match=r"whole budget of 0\.002 s"):
        check_budget(problem, [lkgym.load("train", "tsp")[-1], *small], settings.budget, settings)


def test_an_instance_that_set_up_solves_needs_no_more_budget():
    assert lkgym.solve(lkgym.TSP([[0, 0], [3, 4]]), 1e-6, clock="work").optimal
