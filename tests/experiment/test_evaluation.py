import json
import os
import pickle
import random
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest

import lkgym
from lkgym.env.budget import BudgetWarning
from lkgym.env.control import ControlEnv
from lkgym.env.settings import Settings
from lkgym.experiment.evaluation import Experiment, run_experiment
from lkgym.store.episodes import read_episodes
from lkgym.store.folder import Destination
from tests.toys import Descent, Hill, walkers

TOY = {"portfolio": walkers(100, 300, noise=5), "budget": 1.0, "seeds": 2, "workers": 1}
STATE = {"calls": 0}


def run(agents, **changes):
    return lkgym.evaluate(agents, Descent, **TOY | changes)


def coin(observation, info, rng):
    return rng.integers(2)


def fussy(observation, info):
    return 1 // (info["initial_cost"] != 1001)


def counter(observation, info):
    STATE["calls"] += 1
    return STATE["calls"] % 2


class Remembers(lkgym.Agent):
    slices, sharing = 4, "none"

    def __init__(self):
        self.seen = []

    def act(self, observation, info):
        self.seen.append(info["step"])
        return len(self.seen) > 1


def test_the_table_has_a_row_an_episode_in_the_order_of_the_plan():
    table = run({"mine": coin, "paper": "rl_double", "one": "single:m1"}, seeds=[7, 3])
    assert table.agent.tolist() == ["mine"] * 6 + ["paper"] * 6 + ["one"] * 6
    assert table[["instance", "seed"]][:3].to_numpy().tolist() == [["test0", 3], ["test0", 7], ["test1", 3]]
    assert table.key.nunique() == 18 and (table["time:m1"][12:] == 1).all()


def test_results_depend_on_neither_workers_nor_company():
    alone = run([coin])
    together = run(["simple_random", coin], workers=2)
    pd.testing.assert_frame_equal(alone, together[6:].reset_index(drop=True))


def test_each_episode_gets_a_fresh_agent_with_its_own_settings():
    table = run(Remembers(), slices=100)
    assert (table["time:m0"] == 0.25).all() and (table.initial_cost - table.cost < 250).all()


@pytest.mark.parametrize("policy", [counter, lambda observation, info: random.randrange(2)])
def test_a_policy_that_carries_state_is_caught(policy):
    with pytest.raises(lkgym.InputError, match="acts differently"):
        run(policy)


def test_a_policy_that_raises_loses_only_those_episodes(tmp_path):
    with pytest.raises(
        lkgym.EvaluationError, match=r"2 of 12 .*\n.*fussy on test1.*ZeroDivisionError"
    ) as raised:
        run([fussy, coin], output=tmp_path)
    error = pickle.loads(pickle.dumps(raised.value))
    assert len(error.table) == len(pd.read_csv(tmp_path / "results.csv")) == 10
    assert [record.instance for record in error.failures] == ["test1"] * 2


def test_a_worker_that_crashes_loses_only_its_episode():
    def crasher(observation, info):
        return os._exit(1) if info["initial_cost"] == 1001 else 0

    with pytest.raises(lkgym.EvaluationError, match="crashed") as raised:
        run(crasher, seeds=1, workers=2)
    assert raised.value.table.instance.tolist() == ["test0", "test2"]


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.999])
def test_resuming_after_a_torn_line_runs_only_what_is_missing(tmp_path, kept):
    whole = run([coin, "pcost_min"], output=tmp_path)
    file = tmp_path / "episodes.jsonl"
    torn = file.read_bytes()[: int(file.stat().st_size * kept)]
    file.write_bytes(torn)
    pd.testing.assert_frame_equal(run([coin, "pcost_min"], resume=tmp_path), whole)
    assert file.read_bytes().startswith(torn)
    assert sorted(record.key for record in read_episodes(tmp_path)) == sorted(whole.key)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"agents": {"a": {"name": "ucb", "alpha": 9}}}, "the policy 'a'"),
        ({"portfolio": walkers(100, 301, noise=5)}, "the portfolio"),
        ({"instances": [Hill(5, name="test0"), "test1", "test2"]}, "the instance test0"),
        ({"budget": 2}, "the budget"),
        ({"slices": 5}, "the slices or sharing of 'a'"),
    ],
)
def test_resuming_refuses_a_change(tmp_path, changes, cause):
    run({"a": "ucb"}, output=tmp_path)
    before = (tmp_path / "episodes.jsonl").read_bytes()
    with pytest.raises(lkgym.InputError, match=cause):
        run(**{"agents": {"a": "ucb"}, "resume": tmp_path} | changes)
    assert (tmp_path / "episodes.jsonl").read_bytes() == before


def test_resuming_may_add_seeds_but_a_new_run_never_reuses_a_folder(tmp_path):
    run(coin, output=tmp_path)
    pd.testing.assert_frame_equal(run(coin, resume=tmp_path, seeds=3), run(coin, seeds=3))
    with pytest.raises(lkgym.InputError, match="already holds results"):
        run(coin, output=tmp_path)


def test_closures_and_lambdas_have_their_own_keys():
    def always(member):
        return lambda observation, info: member

    table = run({"a": always(0), "b": always(1), "c": lambda o, i: 0, "d": lambda o, i: 1, "e": always(1)})
    keys = table.groupby("agent").key.first()
    assert keys.nunique() == 4 and keys["b"] == keys["e"]


def test_an_episode_is_stored_whole_under_a_version(tmp_path):
    table = run("round_robin", output=tmp_path, slices=4, seeds=1, instances="test0")
    line = json.loads((tmp_path / "episodes.jsonl").read_text())
    assert (line["version"], line["solution"], line["key"]) == (1, [table.cost[0]], table.key[0])
    assert (line["slice_member"], line["slice_end"]) == ([0, 1, 0, 1], [0.25, 0.5, 0.75, 1])
    (tmp_path / "episodes.jsonl").write_text(json.dumps(line | {"version": 2}))
    with pytest.raises(lkgym.InputError, match=r"line 1: .*format version is 2"):
        list(read_episodes(tmp_path))


def test_names_stay_text_in_the_csv(tmp_path):
    run({"=1+1": coin, "-x": coin}, output=tmp_path, instances=Hill(-5, name="@cmd"))
    table = pd.read_csv(tmp_path / "results.csv")
    assert (
        set(table.agent) == {"'=1+1", "'-x"} and table.instance[0] == "'@cmd" and table.initial_cost[0] == -5
    )


@pytest.mark.parametrize(
    ("agents", "changes", "cause"),
    [
        ("rl_dubble", {}, "Did you mean 'rl_double'"),
        ("single:m7", {}, "Unknown member 'm7'"),
        ("nowhere.Policy", {}, "Cannot load"),
        ("subprocess.Popen", {}, "not an agent"),
        ({"name": "ucb", "alfa": 1}, {}, "unexpected keyword argument 'alfa'"),
        (lambda observation: 0, {}, "must take"),
        ([], {}, "No agents"),
        (["ucb", "ucb"], {}, "Two agents"),
        ("ucb", {"seeds": 0}, "seeds must be"),
        ("ucb", {"seed": 1}, "Unknown setting 'seed'. Did you mean 'seeds'"),
        ("ucb", {"workers": -1}, "workers must be"),
    ],
)
def test_bad_input_is_named(agents, changes, cause):
    with pytest.raises(lkgym.InputError, match=cause):
        run(agents, **changes)


def test_workers_see_what_was_set_in_a_module_after_its_import(tmp_path, monkeypatch):
    (tmp_path / "favourite.py").write_text("MEMBER = 0\ndef policy(observation, info): return MEMBER\n")
    monkeypatch.syspath_prepend(tmp_path)
    import favourite

    favourite.MEMBER = 1
    assert (run(favourite.policy, workers=2)["time:m1"] == 1).all()


def test_state_that_builds_up_slowly_reaches_no_other_episode():
    class Tires(lkgym.Agent):
        steps = [0]

        def act(self, observation, info):
            self.steps[0] += 1
            return self.steps[0] > 400

    assert (run(Tires, seeds=8)["time:m0"] == 1).all()


def test_a_problem_s_own_settings_are_in_the_key():
    keys = set()
    for slope in (1, 2):
        problem = Descent()
        problem.slope = slope
        keys.add(lkgym.evaluate("ucb", problem, **TOY).key[0])
    assert len(keys) == 2


def test_switching_shares_the_best_unless_the_user_says_otherwise():
    portfolio = {"sharing": "none", "members": walkers(200, 200)}
    assert run("nl_double", portfolio=portfolio).cost[0] == 800
    assert run("nl_double", portfolio=portfolio, sharing="none").cost[0] == 900


def test_a_function_may_take_its_rng_by_name_and_make_requests():
    def policy(observation, info, greed=0.1, rng=None):
        return rng.integers(1) + (info["slices"] == 4)

    policy.slices = 4
    assert (run(policy)["time:m1"] == 1).all()


class Learns(lkgym.Agent):
    action, slices = "weights", 8

    def __init__(self):
        self.first_weights = os.urandom(4).hex()

    def fit(self, training):
        settings = training.make_env().settings
        self.learned = f"{settings.action} {settings.slices} {settings.reward} {self.first_weights}"

    def save(self, folder):
        (folder / "model").write_text(self.learned)

    def load(self, folder):
        self.learned = (folder / "model").read_text()

    def act(self, observation, info):
        return [1, 1]


def test_jobs_share_a_model_only_if_it_was_fitted_under_their_settings(tmp_path):
    keys = []
    for job, (reward, shard) in enumerate([("improvement", 0), ("improvement", 1), ("anytime", 0)]):
        settings = Settings(portfolio=TOY["portfolio"], reward=reward)
        experiment = Experiment(Learns, Descent, shard=shard, shards=2, workers=1, settings=settings)
        keys += list(run_experiment(experiment, Destination(tmp_path / str(job), models=tmp_path), False).key)
    models = sorted(path.read_text()[:-9] for path in tmp_path.glob("*/model"))
    assert models == ["weights 8 anytime", "weights 8 improvement"] and len(set(keys)) == len(keys) > 9


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize(
    "name",
    "run.json design.json episodes.jsonl results.csv best.png best.json report.html config.yaml".split(),  # noqa: SIM905
)
def test_a_run_takes_over_no_file_of_the_user_s(tmp_path, name, resume):
    (tmp_path / name).write_text("mine")
    destination = Destination(tmp_path, resume, files={"config.yaml": "new", "command.json": "new"})
    with pytest.raises(lkgym.InputError, match=name):
        run_experiment(Experiment("ucb", Descent, settings=Settings(walkers(1))), destination, False)
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*")} == {name: "mine"}


def test_a_run_that_stopped_before_its_plan_may_begin_anew(tmp_path):
    experiment = Experiment("pcost", Descent, seeds=1, workers=1, settings=Settings(walkers(1)))
    with pytest.raises(lkgym.InputError, match="training instances"):
        run_experiment(
            replace(experiment, train_instances="test"), Destination(tmp_path, files={"a": "old"}), False
        )
    assert (tmp_path / "a").read_text() == "old"
    run_experiment(experiment, Destination(tmp_path, files={"a": "new"}), False)
    assert (tmp_path / "a").read_text() == "new"


def test_a_failure_names_the_user_s_line_and_not_the_library_s():
    with pytest.raises(lkgym.EvaluationError, match=r"JSONDecodeError.*test_evaluation\.py, line"):
        run(lambda observation, info: json.loads(""))


def test_a_made_environment_is_refused_with_advice():
    with pytest.raises(lkgym.InputError, match="Give the environment's id"):
        lkgym.evaluate("ucb", ControlEnv(Descent, portfolio=walkers(1)))


def test_a_mistyped_keyword_is_matched_with_all_the_keywords(tmp_path):
    for call in (
        partial(ControlEnv, Descent),
        partial(lkgym.evaluate, "ucb", Descent),
        partial(lkgym.train_model, "pcost", Descent, tmp_path),
        partial(lkgym.save_model, "pcost", Descent, tmp_path),
    ):
        with pytest.raises(lkgym.InputError, match="Did you mean 'instances'"):
            call(instance="test")


@pytest.mark.parametrize("file", ["mine.py", "code/mine.py"])
def test_a_file_of_code_needs_the_name_in_it(tmp_path, monkeypatch, file):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").touch()
    for given in {"agents": file}, {"env": file}, {"portfolio": file}:
        with pytest.raises(lkgym.InputError, match=f"as in {file}:NAME"):
            lkgym.evaluate(**{"agents": "ucb", "env": Descent} | TOY | given)


@pytest.mark.parametrize(
    "call",
    [
        lambda folder, **keys: lkgym.evaluate(["ucb", "single"], "qap", seeds=2, workers=1, **keys),
        lambda folder, **keys: lkgym.train_model("pcost_min", "qap", folder, workers=1, **keys),
        lambda folder, **keys: lkgym.design_portfolio("qap", replicates=2, trials=120, workers=1, **keys),
    ],
)
def test_a_budget_that_set_up_overruns_is_named_once(tmp_path, call):
    with pytest.warns(BudgetWarning, match=r"A budget of .* s would leave") as caught:
        call(tmp_path, instances=["qap-train-000", "qap-train-001"], budget=1e-6)
    assert sum(each.category is BudgetWarning for each in caught) == 1
