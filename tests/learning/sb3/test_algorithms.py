import numpy as np
import pytest

import lkgym
from lkgym.learning import episodes
from lkgym.learning.agent import NetworkAgent
from lkgym.learning.sb3.hyperparameters import ALGORITHMS, Hyperparameters
from tests.learning.steered import dials
from tests.toys import toy_env

pytest.importorskip("stable_baselines3")

import torch
from stable_baselines3 import PPO

from lkgym.learning.sb3 import algorithms
from lkgym.learning.sb3.groups import Groups
from lkgym.learning.sb3.training import split
from lkgym.sb3 import MemberPolicy
from lkgym.training.envpool import ParallelEnvs


def groups(decisions, action="select", **settings):
    env = toy_env(100, 200, 300, action=action, **{"observation": "centred"} | settings)
    made = Groups(ParallelEnvs(env, 2, 0), decisions)
    made.starts = [(0, 0)]
    return made


DRAWN = {"drawn": 3, "members": dials()}
CASES = [(name, form, dials()) for name in ALGORITHMS for form in ALGORITHMS[name]]


@pytest.mark.parametrize(
    ("name", "form", "portfolio"), [*CASES, ("ppo", "select", DRAWN), ("dqn", "select", DRAWN)]
)
def test_the_saved_network_acts_as_sb3_does(name, form, portfolio, tmp_path, monkeypatch):
    env, agent, rng = groups(4, form, portfolio=portfolio), NetworkAgent(), np.random.default_rng(0)
    model = algorithms.build(name, env, [8, 8], {})
    for weights in model.policy.parameters():  # large enough for some actions to be clipped
        weights.data.numpy()[:] = rng.normal(0, 0.3, weights.shape)
    agent.use(algorithms.network_of(model, env))
    agent.save(tmp_path)
    agent.load(tmp_path)
    agent.reset("abc", 1.0, rng)
    taken = []  # by the environments, as in training
    monkeypatch.setattr(episodes, "hold_if_running", lambda env, running, action, until: taken.append(action))
    for pair in rng.uniform(-2, 2, (15, 2, *env.observation_space.shape)).astype(np.float32):
        env.reset()
        env.step(model.predict(pair, deterministic=True)[0])
        for observation, expected in zip(pair, taken[-2:], strict=True):
            assert agent.act(observation, {"step": 0, "slices": 4}) == pytest.approx(expected, abs=1e-5)
    assert agent.action == form and len(np.unique(taken, axis=0)) > 1
    assert agent.treats_members_alike == (portfolio is DRAWN)


@pytest.mark.parametrize("form", ["plain", "centred"])
def test_reordering_the_members_reorders_the_policy_and_keeps_the_value(form):
    env, order = toy_env(1, 2, 3, observation=form), [2, 0, 1]
    policy, names = PPO(MemberPolicy, env, seed=0).policy, env.observation_names
    seen = torch.randn(5, len(names), generator=torch.Generator().manual_seed(0))
    shared = sum("." not in name for name in names)
    reordered = torch.hstack([seen[:, :shared], seen[:, shared:].unflatten(1, (3, -1))[:, order].flatten(1)])
    before, after = (policy.get_distribution(each).distribution.logits for each in (seen, reordered))
    assert torch.allclose(before[:, order], after, atol=1e-6) and not torch.allclose(before, after, atol=1e-6)
    assert torch.allclose(policy.predict_values(seen), policy.predict_values(reordered), atol=1e-5)
    with pytest.raises(lkgym.InputError, match="action='select'"):
        PPO(MemberPolicy, toy_env(1, 2, action="weights"))


def test_without_rivals_each_step_pays_the_environment_s_reward():
    env = groups(2, slices=2)
    env.starts = [(0, 0), (0, 0)]
    env.reset()
    assert env.step(np.array([2, 0]))[1] == pytest.approx([0.15, 0.05])


def test_an_action_is_held_until_the_next_decision_and_only_the_last_step_pays():
    env = groups(2, slices=5)
    env.reset()
    assert env.step(np.array([2, 0]))[1].tolist() == [0, 0]
    assert env.returns == pytest.approx([0.18, 0.06])  # three slices of five
    _, rewards, ended, _ = env.step(np.array([0, 1]))
    assert rewards == pytest.approx([1, -1]) and ended.all()


def test_schedules_run_over_the_whole_training():
    env = groups(2, slices=2)
    options = {"learning_rate": lambda left: left / 10, "exploration_fraction": 1, "exploration_final_eps": 0}
    model = algorithms.build("dqn", env, [2], options)
    algorithms.learn_round(model, env, 0.25, 0)
    assert (model.exploration_rate, model.policy.optimizer.param_groups[0]["lr"]) == (0.75, 0.075)


def test_an_annealed_rate_falls_to_zero():
    env = groups(2, slices=2)
    model = algorithms.build("ppo", env, [2], {"learning_rate": 0.1}, anneal=True)
    algorithms.learn_round(model, env, 0.75, 0)
    assert model.policy.optimizer.param_groups[0]["lr"] == pytest.approx(0.025)


def test_the_defaults_follow_the_reward_and_yield_to_the_user():
    given = {"algorithm": "ppo", "rivals": 2, "options": {"n_epochs": 9}}
    usual, suite = (
        Hyperparameters.for_task(given, toy_env(1, budget=0.01, reward=reward).settings)
        for reward in ("improvement", "normalised")
    )
    assert (usual.episodes, usual.anneal, suite.episodes, suite.anneal) == (2000, False, 30_000, True)
    assert (suite.rivals, suite.options["n_epochs"], suite.options["learning_rate"]) == (2, 9, 0.003)


def test_stages_and_the_split_on_worked_values():
    assert Hyperparameters("ppo", episodes=9 * 16).decisions_by_round(6) == [1, 2, 2, 4, 4, 4, 6, 6, 6]
    seen, held_out = split(10, 0.2, 0)
    assert len(held_out) == 2 and sorted(seen + held_out) == list(range(10))
