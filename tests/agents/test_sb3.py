import copy
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.env.registration import BUILT_IN
from lkgym.env.settings import Settings
from lkgym.env.suite import task_names
from lkgym.learning import rounds
from lkgym.play.parsing import parse_agent
from lkgym.play.player import make_player
from tests.learning.steered import Dial, dials
from tests.toys import Descent, walkers

sb3 = pytest.importorskip("stable_baselines3")

from stable_baselines3.common.env_checker import check_env  # noqa: E402
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize  # noqa: E402

from lkgym.sb3 import MemberPolicy, MemberQPolicy  # noqa: E402

TOY = {"portfolio": walkers(0, 0, 400, 0, noise=3), "budget": 1.0, "workers": 1}
NAMES = ["ppo", "a2c", "dqn", "sac"]


def run(agents, **changes):
    return lkgym.evaluate(agents, Descent, seeds=1, **TOY | changes)


def trained(name, folder, env=Descent, **changes):
    agent = {"name": name, "episodes": 48, "parallel": 4, "rivals": 2, "checks": 1}
    return (lkgym.train_model(agent, env, folder, **TOY | changes) / "model.json").read_text()


@pytest.mark.parametrize("env_id", [env_id for env_id, _ in BUILT_IN.values()])
def test_the_environments_pass_sb3_s_checker(env_id):
    check_env(gym.make(env_id, budget=0.02))


@pytest.mark.parametrize("task", task_names())
def test_the_suite_passes_sb3_s_checker(task):
    with warnings.catch_warnings(action="error"):
        check_env(gym.make(f"lkgym/{task}-v0"))


def test_a_model_of_anonymous_members_plays_another_problem_and_width_with_a_label(tmp_path):
    task = {"portfolio": {"drawn": 4, "members": dials()}, "budget": 1.0, "workers": 0}
    agent = {"name": "ppo", "episodes": 4, "parallel": 4, "held_out": 0}
    folder = lkgym.train_model(agent, Descent, tmp_path / "model", **task)
    small = {"instances": "tiny", "budget": 0.001, "seeds": 1, "workers": 0}
    table = lkgym.evaluate({"mine": folder}, "lkgym/QAP-Wide-v0", output=tmp_path / "run", **small)
    assert table.agent.tolist().count("mine") == 3
    assert "transferred from the problem descent" in (tmp_path / "run/report.html").read_text()


@pytest.mark.parametrize("loaded", [False, True])
def test_a_user_s_model_sees_the_observation_that_it_was_trained_on(loaded):
    env = lkgym.CentredObservation(
        lkgym.ControlEnv(Descent, portfolio=TOY["portfolio"], budget=1.0, slices=8)
    )
    model = sb3.PPO(MemberPolicy, lkgym.NormalisedReward(env), seed=1)
    model.env = None if loaded else model.env
    observation, info = env.reset(seed=0, options={"instance": "test0"})
    for _ in range(8):
        observation, *_, info = env.step(model.predict(observation, deterministic=True)[0])
    table = run(model, instances="test0", slices=8, workers=0).filter(like="time:")
    assert table.iloc[0].tolist() == pytest.approx(info["member_time"]) and max(info["member_time"]) < 1


@pytest.mark.parametrize("name", ["PPO", "DQN"])
def test_a_user_s_member_policy_plays_another_number_of_members(name):
    env = lkgym.ControlEnv(Descent, portfolio=walkers(1, 2), observation="centred")
    model = getattr(sb3, name)(MemberQPolicy if name == "DQN" else MemberPolicy, env, seed=0)
    assert len(run(model, workers=0)) == len(run(model, portfolio=walkers(1, 2), workers=0)) == 3


def test_a_loaded_model_that_sets_parameters_is_known_by_its_spaces():
    model = sb3.PPO(
        "MlpPolicy", lkgym.ControlEnv(Descent, portfolio=dials(), action="parameters", observation="compact")
    )
    model.env = None
    assert set(run(model, portfolio=dials(), workers=0).action) == {"parameters"}


def test_stock_ppo_runs_on_the_environment_as_it_stands():
    model = sb3.PPO("MlpPolicy", gym.make("lkgym/QAP-v0"), n_steps=32, batch_size=32).learn(32)
    assert [episode["r"] > 0 for episode in model.ep_info_buffer] == [True]


@pytest.mark.parametrize("name", NAMES)
def test_each_agent_learns_to_prefer_the_one_useful_member(name):
    assert run({"name": name, "episodes": 160, "checks": 2})["time:m2"].min() > 0.8


@pytest.mark.parametrize("name", ["ppo", "a2c", "sac"])
def test_an_agent_learns_to_change_a_parameter_during_the_run(name):
    agent = {"name": name, "action": "parameters", "episodes": 480, "checks": 2}
    table = run(agent, portfolio=dials(), slices=2, workers=0)
    assert (table.initial_cost - table.cost).min() > 300  # no fixed setting gains more than 240


@pytest.mark.parametrize(
    "change",
    [
        {"live": ("step", "heat")},
        {"space": Dial.space | {"heat": lkgym.Real(1, 100, 10)}},
        {"space": Dial.space | {"step": lkgym.Categorical([0, 1], 0)}},
    ],
)
def test_a_model_sets_as_many_other_parameters_with_a_label(change, tmp_path):
    agent = {"name": "ppo", "action": "parameters", "episodes": 1, "checks": 1}
    folder = lkgym.train_model(agent, Descent, tmp_path / "model", portfolio=dials(), workers=0)
    assert len(run(folder, portfolio=dials(type("Same", (Dial,), {})), workers=0)) == 3
    other = load_portfolio(dials(type("Other", (Dial,), change)), Descent())
    assert make_player(parse_agent(folder), Descent(), Settings(other)).caveat.endswith(
        "to set other parameters"
    )
    with pytest.raises(lkgym.InputError, match=r"trained to set heat \(Real 1 to 100, log\), step .*, not"):
        run(folder, portfolio=dials(type("Fewer", (Dial,), {"live": ("heat",)})), workers=0)


def test_a_model_sets_parameters_without_torch(tmp_path):
    settings = {"portfolio": "anneal", "budget": 0.002}
    agent = {"name": "sac", "action": "parameters", "episodes": 16, "checks": 1}
    folder = lkgym.train_model(agent, "qap", tmp_path / "model", instances="tiny", workers=1, **settings)
    code = f"""
import sys, lkgym
table = lkgym.evaluate(sys.argv[1], "qap", instances="tai50a", seeds=1, workers=0, **{settings})
result = lkgym.solve("tai50a", agent=sys.argv[1], clock="work", **{settings})
print(table.sharing[0], table.cost[0] == result.cost < table.initial_cost[0], "torch" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", code, folder], text=True)
    assert printed.split() == ["search", "True", "False"]


@pytest.mark.parametrize(
    ("name", "options", "updates"),
    [
        ("sac", {}, 6 * 16),  # 6 rounds of 16 gradient steps
        ("sac", {"target_update_interval": 4}, 6 * 4),
        ("dqn", {}, 27),  # 1 + 2 + 4 + 4 + 8 + 8 steps of 4 environments, over four stages
        ("dqn", {"target_update_interval": 36}, 3),
    ],
)
def test_target_networks_are_updated_as_often_as_sb3_means(name, options, updates, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(f"stable_baselines3.{name}.{name}.polyak_update", lambda *given: calls.append(given))
    agent = {"name": name, "episodes": 24, "parallel": 4, "checks": 1, "options": options}
    lkgym.train_model(agent, Descent, tmp_path / "model", **TOY)
    assert len(calls) == 2 * updates  # one call for the weights, and one for the batch statistics


def test_the_curve_is_in_the_report_and_the_model_plays_without_torch(tmp_path):
    run({"name": "ppo", "episodes": 32}, output=tmp_path)
    assert "held out" in (tmp_path / "report/learning.svg").read_text()
    code = "import sys; from lkgym.play.parsing import parse_agent as m; print(m(sys.argv[1]).agent.network.head, 'torch' in sys.modules)"  # noqa: E501
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True).split()[1] == "False"


@pytest.mark.parametrize("name", NAMES)
def test_a_stopped_training_ends_on_the_same_weights(name, tmp_path, monkeypatch):
    whole, write, written = trained(name, tmp_path / "whole"), rounds._write, []

    def stopping(file, state):
        write(file, state)
        written.append(len(state["played"]))
        if written[-1] == 24:
            raise KeyboardInterrupt

    monkeypatch.setattr(rounds, "_write", stopping)
    with pytest.raises(KeyboardInterrupt):
        trained(name, tmp_path / "broken")
    assert trained(name, tmp_path / "broken") == whole and written == list(range(4, 49, 4))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "whole"]


@pytest.mark.parametrize(
    "changes", [{}, {"env": "jsp", "portfolio": "paper", "budget": 0.001, "instances": ["ta51", "ta52"]}]
)
def test_processes_and_threads_train_the_same_model_as_one_core(changes, tmp_path):
    assert trained("ppo", tmp_path / "1", **changes) == trained("ppo", tmp_path / "2", workers=2, **changes)


@pytest.mark.parametrize("action", ["select", "ladder", "weights"])
def test_a_user_s_model_is_evaluated_with_its_normaliser(action):
    make = lambda: lkgym.ControlEnv(Descent, portfolio=TOY["portfolio"], action=action, slices=4)  # noqa: E731
    normaliser = VecNormalize(DummyVecEnv([make]), clip_obs=2.0)
    model = sb3.PPO("MlpPolicy", normaliser, n_steps=16, batch_size=16, n_epochs=1, seed=0).learn(16)
    agent, rng = copy.deepcopy(lkgym.SB3Model(model)), np.random.default_rng(0)
    agent.reset(list(TOY["portfolio"]), 1.0, rng)
    for observation in rng.random((20, *model.observation_space.shape), np.float32):
        expected = model.predict(normaliser.normalize_obs(observation), deterministic=True)[0]
        assert agent.act(observation, {"step": 0}) == pytest.approx(expected, abs=1e-6)
    sampling = lkgym.SB3Model(model, deterministic=False)
    table = run({"greedy": model, "a": sampling, "b": sampling})
    assert table.key.nunique() == 6 and table.cost[3:6].tolist() == table.cost[6:].tolist()
    with pytest.raises(lkgym.InputError, match="with the members m0, m1, m2, m3, not m0"):
        run(model, portfolio=walkers(1))
    model.env = None
    with pytest.raises(lkgym.InputError, match="takes observations of shape"):
        run(model, portfolio=walkers(1))


@pytest.mark.parametrize(
    "wrap", [gym.wrappers.NormalizeObservation, lambda env: gym.wrappers.RescaleAction(env, -1.0, 1.0)]
)
def test_a_model_that_saw_the_environment_through_a_wrapper_is_refused(wrap):
    env = lkgym.ControlEnv(Descent, portfolio=TOY["portfolio"], action="weights")
    with pytest.raises(lkgym.InputError, match="trained under a Gymnasium wrapper"):
        run(sb3.PPO("MlpPolicy", wrap(env)))


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ({"name": "ppo", "episode": 5}, "Did you mean 'episodes'"),
        ({"name": "ppo", "options": {"learning_rat": 1}}, "Did you mean 'learning_rate'"),
        ({"name": "ppo", "rivals": 5}, "multiple of rivals"),
        ({"name": "dqn", "action": "weights"}, "trains on the action form 'select'"),
        ({"name": "dqn", "action": "parameters"}, "trains on the action form 'select'. For 'parameters'"),
        ({"name": "sac", "action": "select"}, "'weights' or 'parameters'"),
        ({"name": "ppo", "action": "parameters"}, "declares live parameters"),
        ("mine.zip", "unpickles"),
    ],
)
def test_bad_input_is_named(agent, cause):
    with pytest.raises(lkgym.InputError, match=cause):
        run(agent)


def test_a_training_that_diverges_says_so():
    with pytest.raises(lkgym.LkgymError, match=r"Training (failed|diverged)"):
        run({"name": "sac", "episodes": 16, "options": {"learning_rate": 1e30}})


def test_without_the_extra_the_message_gives_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(lkgym.InputError, match=r'pip install "\.\[sb3\]"'):
        run("sac")
