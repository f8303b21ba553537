import numpy as np
import pytest

from lkgym.learning import episodes
from lkgym.learning.agent import NetworkAgent
from lkgym.learning.sb3.hyperparameters import ALGORITHMS, Hyperparameters
from lkgym.learning.scaling import Scaling
from tests.learning.steered import dials
from tests.toys import toy_env

pytest.importorskip("stable_baselines3")

from lkgym.learning.sb3 import algorithms
from lkgym.learning.sb3.groups import Groups
from lkgym.learning.sb3.training import split
from lkgym.training.envpool import ParallelEnvs


def groups(decisions, action="select", **settings):
    env = toy_env(100, 200, 300, action=action, **settings)
    scaling = Scaling.measured(np.random.default_rng(0).normal(0.5, 0.1, (9, len(env.observation_names))))
    made = Groups(ParallelEnvs(None, env, 2, 0), decisions, scaling)
    made.starts = [(0, 0)]
    return made


@pytest.mark.parametrize(("name", "form"), [(name, form) for name in ALGORITHMS for form in ALGORITHMS[name]])
def test_the_saved_network_acts_as_sb3_does(name, form, tmp_path, monkeypatch):
    env, agent, rng = groups(4, form, portfolio=dials()), NetworkAgent(), np.random.default_rng(0)
    model = algorithms.build(name, env, [8, 8], {})
    for weights in model.policy.parameters():  # large enough for some actions to be clipped
        weights.data.numpy()[:] = rng.normal(0, 0.3, weights.shape)
    agent.use(algorithms.network_of(model, env))
    agent.save(tmp_path)
    agent.load(tmp_path)
    agent.reset("abc", 1.0, rng)
    taken = []  # by the environments, as in training
    monkeypatch.setattr(episodes, "hold_if_running", lambda env, running, action, until: taken.append(action))
    for pair in rng.random((15, 2, *env.observation_space.shape), np.float32):
        env.reset()
        env.step(model.predict(env.scaling(pair), deterministic=True)[0])
        for observation, expected in zip(pair, taken[-2:], strict=True):
            assert agent.act(observation, {"step": 0, "slices": 4}) == pytest.approx(expected, abs=1e-5)
    assert agent.action == form and len(np.unique(taken, axis=0)) > 1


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


def test_stages_and_the_split_on_worked_values():
    assert Hyperparameters("ppo", episodes=9 * 16).decisions_by_round(6) == [1, 2, 2, 4, 4, 4, 6, 6, 6]
    seen, held_out = split(10, 0.2, 0)
    assert len(held_out) == 2 and sorted(seen + held_out) == list(range(10))
