from math import log, sqrt

import numpy as np
import pytest

import lkgym
from lkgym.agents.online import Outcome
from lkgym.play.parsing import built_in_agents, parse_agent
from tests.toys import Descent, walkers

TRAINED = ("schedule", "learned", "ppo", "a2c", "dqn", "sac")  # these take long, and have tests of their own
NAMES = [name for name in built_in_agents() if name not in TRAINED]
LEARNERS = ["learning_automata", "adaphh", "fs_ils", "thompson", "ucb", "roulette", "rl_double", "rl_static"]


def started(name, members=3, **arguments):
    agent = parse_agent({"name": name, **arguments}).agent
    agent.reset([f"m{i}" for i in range(members)], 10.0, np.random.default_rng(0))
    return agent


def test_the_automaton_follows_equations_2_and_3():
    agent = started("learning_automata", 4)
    agent.learn(0, Outcome.NEW_BEST, None, None)
    assert agent.probabilities == pytest.approx([0.325, 0.225, 0.225, 0.225])
    agent.learn(1, Outcome.BETTER_CURRENT, None, None)
    agent.learn(2, Outcome.NOTHING, None, None)
    assert agent.probabilities == pytest.approx([0.32175, 0.23275, 0.22275, 0.22275])
    drawn = np.bincount([agent.choose(agent.scores(None)) for _ in range(20000)]) / 20000
    assert drawn == pytest.approx(agent.probabilities, abs=0.01)


@pytest.mark.parametrize(("scheme", "rate"), [("penalty", 0.1), ("epsilon_penalty", 0.01)])
def test_the_automaton_s_penalties(scheme, rate):
    agent = started("learning_automata", scheme=scheme)
    agent.learn(0, Outcome.NOTHING, None, None)
    assert agent.probabilities == pytest.approx([1 / 3 - rate / 3, *[1 / 3 + rate * (1 / 2 - 1 / 3)] * 2])


def test_outcomes_come_from_the_two_costs():
    agent = started("learning_automata", 2)
    for member, improvement, current in (-1, 0, 100), (0, 0, 120), (0, 0, 110), (1, 5, 95):
        agent.act(None, {"member": member, "improvement": improvement, "current_cost": current})
    assert agent.probabilities == pytest.approx([0.505 * 0.9, 0.495 * 0.9 + 0.1])


def test_adaphh_and_fair_share_weights():
    info = {"elapsed": 5.0, "member_time": (1.0, 2.0, 2.0)}
    adaphh, fair = started("adaphh"), started("fs_ils")
    for agent in adaphh, fair:
        for member, outcome in (0, Outcome.NEW_BEST), (1, Outcome.BETTER_CURRENT), (2, Outcome.NOTHING):
            agent.learn(member, outcome, None, None)
    assert adaphh.scores(info) == pytest.approx([2**1.375, 0.5**1.375, 0.5**1.375])
    assert fair.scores(info) == pytest.approx([2, 1, 0.5])


def test_thompson_s_updates_add_up_to_the_batch_posterior():
    agent, gains = started("thompson", spread=0.1), np.array([0.1, 0.0, 0.2])
    for gain in gains:
        agent.learn(1, None, None, {"improvement": 100 * gain, "best_cost": 100 - 100 * gain})
    rate = 0.01 + 0.02 / 2 + 0.01 * 3 * 0.1**2 / (2 * 3.01)
    assert (agent.mean[1], agent.count[1], agent.shape[1], agent.rate[1]) == pytest.approx(
        (0.3 / 3.01, 3.01, 2.5, rate)
    )


def test_ucb_scores():
    agent = started("ucb", 2, alpha=0.5)
    for member, pay in (0, 0.5), (0, 0.25), (1, 0.125):
        agent.learn(member, None, [0, pay], None)
    expected = [0.375 + sqrt(0.5 * log(4) / 2), 0.125 + sqrt(0.5 * log(4))]
    assert agent.scores({"member_calls": (2, 1)}) == pytest.approx(expected)


def test_roulette_weights_and_their_floor():
    agent = started("roulette", 2)
    agent.learn(0, Outcome.NEW_BEST, None, None)
    for _ in range(5000):
        agent.learn(1, Outcome.NOTHING, None, None)
    assert agent.weights == pytest.approx([1.8, 0.1])


def test_a_schedule_shares_each_phase_by_its_weights():
    agent = started("schedule", phases=[{"m2": 1}, {"m0": 3, "m1": 1}])
    assert [agent.act(None, {"step": step, "slices": 8}) for step in range(8)] == [2, 2, 2, 2, 0, 0, 1, 0]


def test_the_learning_rules_come_to_prefer_the_one_useful_member():
    table = lkgym.evaluate(LEARNERS, Descent, portfolio=walkers(0, 0, 1e5), budget=1.0, slices=200, workers=1)
    assert (table.groupby("agent")["time:m2"].mean() > 0.6).all()


@pytest.mark.parametrize(("members", "budget"), [(1, 1.0), (27, 1.0), (3, 1e-6)])
def test_every_agent_runs_on_any_number_of_members(members, budget):
    speeds = np.arange(1, members + 1) * 1e5 / budget
    own = walkers(*speeds.tolist())
    portfolio = {"members": own, "expert": own["m0"]}
    table = lkgym.evaluate(NAMES, Descent, portfolio=portfolio, budget=budget, seeds=1, workers=1)
    assert len(table) == 3 * len(NAMES) and (table.cost < 1000).all()
    assert table.elapsed.to_numpy() == pytest.approx(budget)


@pytest.mark.parametrize(
    ("instance", "budget"),
    [(lkgym.JobShop(machines=[[0, 1, 2]], durations=[[3, 4, 5]]), 0.002), ("ta01", 1e-6)],
)
def test_every_agent_runs_on_a_one_job_shop_and_on_a_tiny_budget(instance, budget):
    settings = {"portfolio": "paper", "budget": budget, "seeds": 1, "train_instances": "tiny"}
    table = lkgym.evaluate(NAMES, instances=instance, **settings)
    assert len(table) == len(NAMES) and table.cost.nunique() == 1
    assert instance == "ta01" or (table.optimal.all() and table.cost[0] == 12)
