import numpy as np
import pytest

from lkgym.play.parsing import parse_agent
from tests.toys import toy_env


def rounds(name, *speeds, **settings):
    """Each round's times by member, and the agent."""
    agent = parse_agent(name).agent
    env = toy_env(*speeds, height=10**9, action="timed", budget=20.0, sharing=agent.sharing, **settings)
    seen, info = env.reset(seed=0)
    agent.reset(env.member_names, 20.0, np.random.default_rng(0))
    times, ended = [], False
    while not ended:
        seen, _, ended, _, info = env.step(agent.act(seen, info))
        if info["step"] % len(speeds) == 0:
            assert set(info["member_calls"]) == {len(times) + 1}
            times.append(info["member_slice"])
    return np.array(times), env


def test_rl_double_has_the_worked_weights():
    # p = (3/4, 1/4) in every round. The first update follows round 2, and each halves the distance to p.
    times, _ = rounds("rl_double", 3e6, 1e6)
    assert times.sum(axis=1) == pytest.approx([1, 1, 2, 4, 8, 4])
    assert times[:, 0] / times.sum(axis=1) == pytest.approx([0.5, 0.5, 0.625, 0.6875, 0.71875, 0.734375])


def test_rl_static_has_twenty_equal_rounds():
    times, _ = rounds("rl_static", 3e6, 1e6)
    assert times.sum(axis=1) == pytest.approx([1] * 20)
    assert times[[1, 2, 19], 0] == pytest.approx([0.5, 0.625, 0.75 - 0.25 / 2**18], abs=1e-5)


@pytest.mark.parametrize(("name", "count"), [("nl_double", 6), ("nl_static", 20), ("no_com", 6)])
def test_without_learning_the_shares_stay_equal(name, count):
    times, env = rounds(name, 3e6, 1e6)
    assert len(times) == count and times[:, 0] == pytest.approx(times[:, 1])
    assert 10**9 - env.episode.best_cost == pytest.approx(3e7 if name == "no_com" else 4e7)


def test_the_weights_follow_improvement_per_second_and_stay_when_nobody_improves():
    agent = parse_agent("rl_double").agent
    agent.reset("abc", 1.0, np.random.default_rng(0))
    agent.learn([10, 10, 0], [1, 4, 1])
    assert agent.weights == pytest.approx([1 / 6 + 0.4, 1 / 6 + 0.1, 1 / 6])
    agent.learn([0, 0, 0], [1, 1, 1])
    assert agent.weights == pytest.approx([1 / 6 + 0.4, 1 / 6 + 0.1, 1 / 6])


def test_each_round_has_its_own_order():
    _, env = rounds("nl_static", 1, 1, 1)
    orders = np.reshape([member for member, *_ in env.episode.slices], (20, 3))
    assert len(set(map(tuple, orders))) >= 5
