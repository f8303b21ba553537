import signal
import threading

import pytest

import lkgym
from lkgym.catalog.problems import get_problem
from lkgym.core.clock import TICKS
from lkgym.env.budget import BudgetWarning
from lkgym.env.settings import Settings
from lkgym.problems.jsp.problem import JobShopProblem
from lkgym.solving.search import Search
from tests.toys import Descent, Hill, walkers


@pytest.mark.parametrize("problem", ["jsp", "qap", "tsp"])
@pytest.mark.parametrize("workers", [1, 3])
def test_the_cost_is_that_of_the_solution(problem, workers, monkeypatch):
    monkeypatch.setattr("lkgym.solving.search._checking_time", lambda _: 0)  # so the search gets it all
    instance = lkgym.load("train", problem)[0]
    result = lkgym.solve(instance, 0.05, workers=workers)
    assert get_problem(problem).evaluate(instance, result.solution) == result.cost == result.value
    assert result.elapsed >= 0.05 or result.optimal


def test_the_budget_leaves_time_for_the_final_check(monkeypatch):
    checks, steps, evaluate = [], [], JobShopProblem.evaluate
    monkeypatch.setattr(JobShopProblem, "evaluate", lambda *given: checks.append(1) or evaluate(*given))
    monkeypatch.setattr("lkgym.solving.search.wall_ticks", lambda: len(checks) * TICKS)  # a second each
    result = lkgym.solve("ta21", 2.0, agent=lambda observation, info: steps.append(1) or 0)
    assert (len(checks), len(steps), result.elapsed) == (2, 1, 2.0)


def test_the_work_clock_repeats_and_the_seed_matters():
    first, again, other = (lkgym.solve("ta21", 0.02, clock="work", seed=seed) for seed in (1, 1, 2))
    assert (first.solution == again.solution).all() and (first.solution != other.solution).any()


def test_a_proof_stops_every_worker():
    result = lkgym.solve(
        lkgym.JobShop(machines=[[0, 1], [0, 1]], durations=[[2, 5], [3, 1]]), 1000, workers=2
    )
    assert (result.cost, result.optimal) == (8, True)


def test_workers_build_on_each_other():
    search = Search(Hill(1000), Descent(), Settings(walkers(320), 1.0, clock="work"), "single", 0, 2)
    search._work(0)
    search._work(1)  # takes over the last solution that the first worker shared, a slice before its end
    assert search.best_value() == 1000 - 310 - 320


def test_ctrl_c_returns_the_best_so_far():
    def impatient(observation, info):
        if info["step"] == 3:
            signal.raise_signal(signal.SIGINT)
        return 0

    result = lkgym.solve("test0", 1.0, problem=Descent, portfolio=walkers(320), agent=impatient, clock="work")
    assert (result.cost, result.interrupted) == (970, True)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_an_instance_of_an_unregistered_problem_asks_for_its_class():
    class Knapsack(lkgym.Instance):
        problem = "no such knapsack"

    with pytest.raises(lkgym.InputError, match="as problem="):
        lkgym.solve(Knapsack())


def test_a_set_is_refused():
    with pytest.raises(lkgym.InputError, match="holds 80 instances"):
        lkgym.solve("taillard")


@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_reaches_into_a_plug_in(presses):
    def endless(instance, solution, seconds, rng):
        yield solution - 1
        for _ in range(presses):
            signal.raise_signal(signal.SIGINT)
        while True:
            yield None

    result = lkgym.solve("test0", 10**6, problem=Descent, portfolio=endless)
    assert (result.cost, result.interrupted) == (999, True)


def test_without_a_model_for_the_portfolio_the_online_rule_stands_in_and_is_named():
    portfolio = {"version": 1, "agent": "learned", "members": walkers(100, 100)}
    settings = {"problem": Descent, "portfolio": portfolio, "clock": "work"}
    result = lkgym.solve("test0", 1.0, **settings)
    assert result.agent == "rl_double" and result.cost < 910
    with pytest.raises(lkgym.InputError, match="has no model for this portfolio"):
        lkgym.solve("test0", 1.0, agent="learned", **settings)


def test_a_proof_that_a_best_known_cost_refutes_is_not_believed():
    def boasts(instance, solution, seconds, rng):
        return lkgym.Found(optimal=True)

    with pytest.warns(UserWarning, match="was called optimal, but 1231 is possible"):
        assert not lkgym.solve("ta01", 1, portfolio=boasts, clock="work").optimal
    assert lkgym.solve("test0", 1, problem=Descent, portfolio=boasts, clock="work").optimal


def test_a_proof_that_another_worker_refutes_is_not_believed():
    both = threading.Barrier(2, timeout=60)

    def boasts(instance, solution, seconds, rng):
        return lkgym.Found(solution - 1, optimal=True) if both.wait() else lkgym.Found(solution - 10)

    with pytest.warns(UserWarning, match="999 was called optimal, but 990"):
        result = lkgym.solve("test0", 100, problem=Descent, portfolio=boasts, agent=one_slice, workers=2)
    assert (result.cost, result.optimal) == (990, False)


def one_slice(observation, info):
    return 0


one_slice.slices = 1


def test_several_workers_warn_once_of_a_budget_that_set_up_overruns():
    with pytest.warns(BudgetWarning) as said:
        lkgym.solve("ta21", 1e-6, workers=3)
    assert len(said) == 1
