import shutil
import sys
from pathlib import Path

import pytest

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.play.parsing import default_agent
from tests.toys import walker

CLEAN = "version: 1\nproblem: qap\nsharing: current\nmembers:\n  hot: {solver: sa_ts, limit: 0.02}\n"


def from_text(tmp_path, text, problem="qap"):
    path = tmp_path / "my portfolio é.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_portfolio(path, get_problem(problem))


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "  \r\n\r\n"),
        "# café\n---\n" + CLEAN.replace("0.02", "2e-2"),
        CLEAN.encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_equals_the_clean_one(tmp_path, text):
    messy, clean = from_text(tmp_path, text), from_text(tmp_path, CLEAN)
    assert messy == clean and (messy.sharing, messy.members[0].parameters["limit"]) == ("current", 0.02)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("sa_ts", "sats"), "Member 'hot': Unknown qap solver 'sats'"),
        (CLEAN.replace("limit", "limt"), "Unknown parameter 'limt'"),
        (CLEAN.replace("0.02", "7"), "limit must be a number from"),
        (CLEAN.replace("qap", "tsp"), "for the problem 'tsp', not 'qap'"),
        (CLEAN.replace("version: 1", "version: 2"), "format version is 2"),
        (CLEAN.replace("sharing", "shareing"), "Unknown key 'shareing'"),
        (CLEAN + "  hot: {solver: sa_ts}\n", "line 6: .*'hot' appears twice"),
        (CLEAN.replace("  hot", "\thot"), "line 5: This is not valid YAML"),
        ("version: 1\nmembers:\n", "no members"),
        ("", "is a mapping"),
        (CLEAN.replace("0.02", "2024-13-01"), "not valid YAML: month"),
        ("members: {x: mine.solver}", "For one of your own, write {_target_"),
        ("members: {x: {_target_: nowhere.solver}}", "Cannot load 'nowhere.solver'"),
    ],
)
def test_a_wrong_file_is_refused_with_its_name_and_the_cause(tmp_path, text, cause):
    with pytest.raises(lkgym.InputError, match=f"my portfolio é.yaml.*{cause}"):
        from_text(tmp_path, text)


@pytest.mark.parametrize(
    "entry",
    [
        "!!python/object/apply:os.mkdir [{path}]",
        "{{_target_: os.makedirs, name: {path}}}",
        "{{_target_: subprocess.Popen, args: [mkdir, {path}]}}",
    ],
)
def test_loading_runs_nothing_that_the_file_names(tmp_path, entry):
    with pytest.raises(lkgym.InputError):
        from_text(tmp_path, "members:\n  x: " + entry.format(path=tmp_path / "made"))
    assert not (tmp_path / "made").exists()


def test_a_target_is_found_beside_the_file(tmp_path):
    (tmp_path / "beside_it.py").write_text("def idle(instance, solution, seconds, rng, depth=1): pass\n")
    text = "members:\n  a: {_target_: beside_it.idle, depth: 3}\n  b: {_target_: 'beside_it.py:idle'}\n"
    first, second = from_text(tmp_path, text).members
    assert first.solver is second.solver and first.parameters == {"depth": 3}


def test_a_list_joins_portfolios_and_solvers():
    joined = load_portfolio(["paper", walker], get_problem("jsp"))
    assert joined.names == ("tsab", "texture", "settimes", "walker")
    with pytest.raises(lkgym.InputError, match="Two members are called 'tsab'"):
        load_portfolio(["paper", "tsab"], get_problem("jsp"))


def test_the_digest_follows_parameters_but_not_their_order():
    def digest(**parameters):
        return load_portfolio({"m": {"solver": walker, **parameters}}, get_problem("jsp")).digest

    assert digest(speed=1, noise=2) == digest(noise=2, speed=1) != digest(speed=2, noise=2)


def test_two_files_never_share_a_module_of_the_same_name(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "namesake.py").write_text("def idle(instance, solution, seconds, rng): pass\n")
    from_text(tmp_path / "a", "members: {x: {_target_: namesake.idle}}")
    with pytest.raises(lkgym.InputError, match="another module is called 'namesake'"):
        from_text(tmp_path / "b", "members: {x: {_target_: namesake.idle}}")


def test_an_agent_is_found_beside_the_file(tmp_path):
    (tmp_path / "2nd-policy.py").write_text("def pick(observation, info, member=1): return member\n")
    (tmp_path / "policy_beside.py").write_text("def pick(observation, info, member=2): return member\n")
    for written, member in {
        "2nd-policy.py:pick": 1,
        "policy_beside.pick": 2,
        "{name: policy_beside.pick, member: 3}": 3,
        "{_target_: policy_beside.pick, member: 4}": 4,
    }.items():
        agent = default_agent(from_text(tmp_path, f"{CLEAN}agent: {written}")).agent
        agent.reset(list("abcde"), 1.0, None)
        assert agent.act(None, {}) == member


def test_an_agent_is_imported_only_when_it_is_played(tmp_path):
    (tmp_path / "unplayed.py").write_text("def pick(observation, info): return 0\n")
    portfolio = from_text(tmp_path, f"{CLEAN}agent: unplayed.pick")
    lkgym.ControlEnv("qap", "tai10a", portfolio=portfolio).reset()
    assert "unplayed" not in sys.modules
    assert default_agent(portfolio).label == "unplayed.pick" and "unplayed" in sys.modules


def test_a_model_is_found_beside_the_file_and_built_in_names_stay(tmp_path):
    model = shutil.copytree(Path(__file__).parents[1] / "stored/v1/ppo", tmp_path / "ppo")
    for written, folder in {
        "./ppo": model,
        "{name: ppo, model: ppo}": model,
        "ppo": None,
        "single:hot.1": None,
    }.items():
        assert default_agent(from_text(tmp_path, f"{CLEAN}agent: {written}")).model == folder


@pytest.mark.parametrize("name", ["x" * 5000, "~nobody-at-all/a.yaml", "~nobody-at-all/a.py:f"], ids=len)
def test_an_impossible_path_is_refused(name):
    with pytest.raises(lkgym.InputError):
        load_portfolio(name, get_problem("qap"))


def test_a_subclass_keeps_the_built_in_portfolios_and_work_weights():
    qap = get_problem("qap")

    class Mine(type(qap)):
        name = "mine"

    assert Mine().weights == qap.weights
    for name in "default", "paper":
        assert load_portfolio(name, Mine()) == load_portfolio(name, qap)


def test_a_space_of_plain_ranges_or_unordered_choices_is_refused():
    def solver(instance, solution, seconds, rng, depth=1): ...

    solver.space = {"depth": (1, 5)}
    with pytest.raises(lkgym.InputError, match=r"Member 'solver': Its space must map names to lkgym\.Real"):
        load_portfolio(solver, get_problem("qap"))
    with pytest.raises(lkgym.InputError, match="a list or a tuple"):
        lkgym.Categorical({"a", "b"}, "a")
