import sys

import gymnasium as gym
import numpy as np
import pytest

import lkgym
from tests.toys import Descent, walkers

minari = pytest.importorskip("minari")

TOY = {"portfolio": walkers(100, 300), "budget": 1.0, "slices": 2, "episodes": 2, "workers": 0}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))


@pytest.mark.parametrize(("agent", "workers"), [("ucb", 0), ("rl_double", 0), ("hindsight", 2)])
def test_the_recovered_environment_replays_each_episode(agent, workers):
    lkgym.record_dataset(agent, "lkgym/QAP-Wide-v0", "qap/one-v0", episodes=2, seed=5, workers=workers)
    dataset = minari.load_dataset("qap/one-v0")
    env, seeds = dataset.recover_environment(), dataset.storage.get_episode_metadata([0, 1])
    assert dataset.observation_space.low[0] == -4  # the id's, though ucb itself reads the plain one
    for episode, about in zip(dataset, seeds, strict=True):
        actions = episode.actions
        actions = (
            list(zip(actions["member"], actions["share"], strict=True))
            if isinstance(actions, dict)
            else actions
        )
        first, steps = env.reset(seed=about["seed"])[0], [env.step(action) for action in actions]
        assert np.array_equal(episode.observations, [first, *(step[0] for step in steps)])
        assert episode.rewards.tolist() == [step[1] for step in steps]
        assert episode.terminations.tolist() == [step[2] for step in steps]


def test_a_dataset_of_your_own_problem_is_never_replaced():
    dataset = lkgym.record_dataset("round_robin", Descent, "toy-v0", **TOY)
    assert sorted(dataset[0].actions) == [0, 1] and dataset[0].rewards.sum() == pytest.approx(0.1, rel=0.01)
    with pytest.raises(lkgym.InputError, match="exists already"):
        lkgym.record_dataset("round_robin", Descent, "toy-v0", **TOY)


@pytest.mark.parametrize(
    ("agent", "name", "cause"),
    [("pcost", "a-v0", "not fitted"), ("ucb", "a", "has the form"), (lambda o, i: 5, "a-v0", "action 5")],
)
def test_a_failure_is_named_and_leaves_nothing(agent, name, cause, tmp_path):
    with pytest.raises(lkgym.LkgymError, match=cause):
        lkgym.record_dataset(agent, Descent, name, **TOY)
    assert not list(tmp_path.iterdir())


def test_without_the_extra_the_message_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "minari", None)
    with pytest.raises(lkgym.InputError, match=r'pip install "\.\[minari\]"'):
        lkgym.record_dataset("ucb", Descent, "a-v0")


@pytest.mark.parametrize("agent", ["expert", "no_com"])
def test_an_agent_s_own_settings_do_not_change_the_reward(agent):
    task = {"instances": "qap-suite-train-000", "workers": 0}
    cost = lkgym.evaluate({"it": agent}, "QAP-Steer", seeds=1, **task).cost[0]
    dataset = lkgym.record_dataset(agent, "QAP-Steer", "a-v0", episodes=1, seed=0, **task)
    env = gym.make("lkgym/QAP-Steer-v0").unwrapped
    random = env.normaliser().reward(env.instances[0])
    assert dataset[0].rewards.sum() == pytest.approx(np.arcsinh((random.mean - cost) / random.deviation))
