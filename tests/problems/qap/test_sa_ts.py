import math

import numpy as np
import pytest

import lkgym
from lkgym.instances.qap import taillard
from lkgym.problems.qap.instance import QAP
from lkgym.problems.qap.solvers.sa_ts import COLD, MEMORY, PARTS, SPARE, AnnealingTabu
from lkgym.problems.qap.solvers.walk import SWAPS
from tests.problems.qap.naive import run, started

SLOWEST = {"temperature": 7000, "alpha": 0.95, "tabu_length": 6, "limit": 0.01}


def temperature(member):
    return member.hybrid.temperature * member.walk.tables.scale / 2


def small_costs(n=60):
    """Every temperature in the range is far above its deltas."""
    rng = np.random.default_rng(0)
    return QAP(rng.integers(0, 2, (n, n)), rng.integers(0, 4, (n, n)))


def next_temperature(member):
    before = temperature(member)
    while temperature(member) == before:
        member.run(1)
    return temperature(member)


def test_the_constants_cover_the_whole_space():
    space = AnnealingTabu.space
    assert math.log(COLD / space["temperature"].high, space["alpha"].high) < PARTS - SPARE
    assert space["tabu_length"].high < MEMORY


def test_a_switch_keeps_the_place_in_the_schedule():
    member = started(AnnealingTabu, small_costs(), **SLOWEST | {"temperature": 4000, "alpha": 0.5})
    assert [next_temperature(member) for _ in range(3)] == [4000, 2000, 1000]
    member.steer(**SLOWEST | {"temperature": 6000, "alpha": 0.75})
    assert [next_temperature(member) for _ in range(3)] == [1500, 1125, 843.75]


@pytest.mark.parametrize("budget", [0.005, 0.05])
def test_the_slowest_schedule_freezes_before_the_quench(budget):
    member = started(AnnealingTabu, small_costs(), budget, **SLOWEST | {"limit": 0.1})
    seen = []
    for _ in range(90):
        run(member, budget / 100)
        seen.append(temperature(member))
    assert seen[0] > 5000 and min(seen) < 0.5  # the least climb is 1


@pytest.mark.parametrize("alpha", [0.5, 0.8, 0.9])
def test_any_cycle_ends_cold_and_a_search_past_its_budget_warms_again(alpha):
    member = started(AnnealingTabu, taillard(30), 0.02, **SLOWEST | {"alpha": alpha})
    run(member, 0.0199)
    assert temperature(member) <= COLD
    run(member, 0.0002)
    assert max(next_temperature(member) for _ in range(100)) == 7000


@pytest.mark.parametrize("length", [5, 10])
def test_the_tabu_list_has_the_length_that_is_set(length):
    """Six swaps, all accepted when hot: a list of five lets them go on, and one of ten bars them all."""
    member = started(AnnealingTabu, small_costs(4), 10, **SLOWEST | {"tabu_length": 15 - length})
    member.steer(**SLOWEST | {"tabu_length": length})
    member.run(member.ledger.work + 10**7)
    assert member.walk.tables.pairs == 6 and (member.ledger.counts[SWAPS] > 30) == (length == 5)


def test_the_paper_s_portfolio_solves_an_instance_whose_costs_are_tiny(data):
    table = lkgym.evaluate("simple_random", "qap", instances="esc64a", portfolio="paper", seeds=1, workers=0)
    assert table["cost"].tolist() == [116]
