import importlib
import signal
import sys
import threading

import numpy as np
import pytest

import lkgym
from lkgym.instances.jsp import generate
from lkgym.problems.jsp.instance import JobShop
from tests.problems.jsp.solvers.tree.small import FT06, PROBLEM, makespans, random_shop, schedules

MODULE = "lkgym.problems.jsp.solvers.cpsat"
PORTFOLIO = {"version": 1, "problem": "jsp", "members": {"cp": {"solver": "cpsat"}}}


@pytest.fixture
def cpsat():
    pytest.importorskip("ortools")
    return importlib.import_module(MODULE)


def test_it_proves_ft06_as_a_member(cpsat):
    result = lkgym.solve(FT06, budget=60, portfolio=PORTFOLIO, agent="single:cp")
    assert (result.cost, result.optimal) == (55, True)


def test_a_cold_start_agrees_with_brute_force(cpsat):
    for seed in [seed for seed in range(40) if seed % 6 != 3]:  # those have huge durations
        instance = random_shop(seed, 9)
        reports = list(cpsat.search(instance, 60, seed))
        costs = [
            PROBLEM.evaluate(instance, found.solution) for found in reports if found.solution is not None
        ]
        assert reports[-1].optimal and costs[-1] == makespans(instance, schedules(instance)).min(), seed


def test_it_starts_from_the_best_offer(cpsat):
    instance = generate("warm", "flow")
    poor, good = sorted((PROBLEM.start(instance, seed) for seed in range(2)), key=lambda start: -start.cost)
    solver = cpsat.CpSat(instance, np.random.default_rng(0))
    for start in good, poor:
        solver.offer(start.solution, start.cost)
    first = next(found for found in solver.run(60) if found.solution is not None)
    assert np.array_equal(first.solution, good.solution)


def test_the_next_slice_has_the_steered_linearization(cpsat, monkeypatch):
    levels = []

    def search(instance, seconds, seed, hint, linearization):
        levels.append(linearization)
        yield lkgym.Found()

    monkeypatch.setattr(cpsat, "search", search)
    members = {f"l{level}": {"solver": "cpsat", "linearization": level} for level in (0, 2)}
    env = lkgym.ControlEnv("jsp", FT06, portfolio=members, sharing="search", budget=600)
    env.reset(seed=0)
    for member in 0, 1, 0:
        env.step(member)
    assert levels == [0, 2, 0]


def test_running_out_of_time_proves_nothing(cpsat):
    assert not any(found.optimal for found in cpsat.search(generate("hard", "flow"), 0.2, 0))


def test_ctrl_c_ends_the_search_and_its_thread(cpsat):
    threads = set(threading.enumerate())
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        for count, _ in enumerate(cpsat.search(generate("hard", "flow"), 600, 0)):
            if not count:
                timer.start()
    timer.join()
    assert set(threading.enumerate()) <= threads


def test_durations_beyond_its_range_are_refused(cpsat):
    with pytest.raises(lkgym.InputError, match="CP-SAT cannot take this shop"):
        cpsat.build_model(JobShop(machines=[[0]] * 32, durations=[[2**55]] * 32))


def test_without_or_tools_the_error_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "ortools.sat.python", None)
    monkeypatch.delitem(sys.modules, MODULE, raising=False)
    with pytest.raises(lkgym.InputError, match=r'pip install "\.\[cpsat\]"'):
        lkgym.solve(FT06, portfolio=PORTFOLIO)
