import subprocess
import sys
from dataclasses import replace

import pytest
import yaml

import lkgym
from lkgym import InputError, SolverError
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.design import pipeline
from lkgym.design.target import find_target, training_instances
from lkgym.store.episodes import read_episodes
from tests.design.synthetic import SPACE, Digging, digger

SMALL = {"replicates": 2, "trials": 120, "workers": 1}
OWN_SOLVER = """
import lkgym

def mine(instance, solution, seconds, rng, skill):
    return lkgym.Found([instance.depth + round(1000 * (skill - 0.8) ** 2)], work=seconds)

mine.space = {"skill": lkgym.Real(0, 1, 0.5)}
"""


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return lkgym.design_portfolio(Digging, output=tmp_path_factory.mktemp("design"), **SMALL)


@pytest.fixture
def design(monkeypatch):
    """Without the report, which takes longer than all these trials."""
    monkeypatch.setattr(pipeline, "compose", lambda _: ("", {}))
    return lambda **options: lkgym.design_portfolio(Digging, **SMALL | options)


def stored(folder):
    return list(read_episodes(folder / "trials"))


def test_the_portfolio_is_accepted_and_beats_the_default_configuration(done):
    def mean_cost(portfolio):
        return lkgym.evaluate("simple_random", Digging, portfolio=portfolio, workers=1)["cost"].mean()

    assert mean_cost(done.path) == mean_cost(done.portfolio) < 0.99 * mean_cost("digger")
    for name, document in done.portfolios.items():
        assert yaml.safe_load((done.path.parent / "portfolios" / f"{name}.yaml").read_text()) == document


def test_the_report_has_the_effects_and_three_figures(done):
    page = done.report.read_text(encoding="utf-8")
    assert page.count("<svg") == 3 and "heat × rate × depth × kick" in page
    assert f">{done.study.screening.fit.terms['heat'].t:.2f}</td>" in page


def test_trials_see_only_training_instances_and_are_all_stored(done):
    records = stored(done.path.parent)
    assert {record.instance for record in records} == {f"train{i}" for i in range(5)}
    assert len({record.key for record in records}) == len(records) == sum(done.study.trials.values()) <= 120


def test_the_seed_alone_decides_the_file(done, design, tmp_path):
    backwards = Digging().sets()["train"][::-1]
    assert (
        design(output=tmp_path / "a", workers=2, instances=backwards).path.read_bytes()
        == done.path.read_bytes()
    )
    assert design(seed=1).portfolio != done.portfolio


def test_it_says_how_many_trials_before_it_starts(design, capsys):
    design(progress=True)
    log = capsys.readouterr().err
    assert log.index("takes 32 trials") < log.index("at most 120 trials") < log.index("Screening: 32/32")


def test_resuming_runs_only_what_is_missing(done, design, tmp_path):
    design(output=tmp_path)
    whole, file = stored(tmp_path), tmp_path / "trials" / "episodes.jsonl"
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    (tmp_path / "portfolio.yaml").unlink()
    assert design(resume=tmp_path).path.read_bytes() == done.path.read_bytes()
    assert design(resume=tmp_path, method="cluster").portfolio == done.portfolios["cluster"]
    assert yaml.safe_load((tmp_path / "portfolio.yaml").read_text()) == done.portfolios["cluster"]
    assert [record.key for record in stored(tmp_path)] == [record.key for record in whole]


def test_resuming_keeps_an_edited_portfolio(design, tmp_path):
    path = design(output=tmp_path).path
    path.write_text(edited := path.read_text().replace("contour_1", "favourite"))
    assert design(resume=tmp_path).path == tmp_path / "portfolios" / "contour.yaml"
    assert path.read_text() == edited


@pytest.mark.parametrize(
    "change",
    [{"seed": 1}, {"budget": 1}, {"trials": 130}, {"instances": "train0"}, {"parameters": {"depth": [2, 9]}}],
)
def test_resuming_after_a_change_is_refused(done, design, change):
    with pytest.raises(InputError, match=f"Changed since it began: .*{next(iter(change))}"):
        design(resume=done.path.parent, **change)


def test_a_folder_is_not_overwritten(done, design, tmp_path):
    with pytest.raises(InputError, match="already holds results"):
        design(output=done.path.parent)
    (tmp_path / "portfolio.yaml").write_text("mine")
    with pytest.raises(InputError, match=r"portfolio\.yaml is in the way"):
        design(output=tmp_path)
    with pytest.raises(InputError, match=r"run\.json"):
        design(resume=tmp_path)


@pytest.mark.parametrize(
    "name", ["study.json", "report.html", "portfolios/rcs.yaml", "trials/episodes.jsonl"]
)
def test_no_file_of_the_user_s_is_taken_over(design, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        design(output=tmp_path)
    assert (tmp_path / name).read_text() == "mine"


def test_a_failed_trial_is_named_and_runs_again_on_resuming(done, design, tmp_path):
    broken = tmp_path / "broken"

    def fragile(instance, solution, seconds, rng, **parameters):
        if parameters["heat"] == 7000 and broken.exists():
            raise OverflowError("too hot")
        return digger(instance, solution, seconds, rng, **parameters)

    fragile.space = SPACE
    broken.touch()
    with pytest.raises(SolverError, match=r"trial of heat=7000\.0, .* on train\d, .*OverflowError: too hot"):
        design(solver=fragile, output=tmp_path)
    broken.unlink()
    found = design(solver=fragile, resume=tmp_path)
    assert len(stored(tmp_path)) == sum(found.study.trials.values()) + 1
    assert "Other programs cannot import fragile" in found.study.notes[-1]
    assert load_portfolio(found.portfolio, Digging()).members[0].solver is fragile


@pytest.mark.parametrize(("module", "spec"), [("by_file", "by_file.py:mine"), ("by_name", "by_name.mine")])
def test_a_users_solver_is_written_so_that_any_folder_finds_it(design, tmp_path, monkeypatch, module, spec):
    (tmp_path / f"{module}.py").write_text(OWN_SOLVER)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    path = design(solver=spec, output="out").path
    member = yaml.safe_load(path.read_text())["members"]["contour_1"]
    assert member == {"_target_": f"{tmp_path / module}.py:mine", "skill": pytest.approx(0.8, abs=0.05)}
    assert load_portfolio(path, Digging()).members[0].solver.__name__ == "mine"


def test_parameters_can_be_held_or_narrowed(design):
    found = design(parameters={"heat": [1000, 2000], "depth": 3, "kick": ["bridge"]})
    assert found.study.screening.runs == 8
    for member in found.portfolio["members"].values():
        assert 1000 <= member["heat"] <= 2000 and (member["depth"], member["kick"]) == (3, "bridge")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"instances": "test"}, "training instances only, and the set 'test' holds 2"),
        ({"instances": ["train", replace(Digging().sets()["test"][0], name="renamed")]}, "such as renamed"),
        ({"solver": "diger"}, "Did you mean 'digger'"),
        ({"solver": "tests.toys.walker"}, "walker declares no parameter space"),
        ({"parameters": {"head": 3}}, "Unknown parameter 'head'"),
        ({"parameters": {"heat": [1, 500]}}, "heat must be a number from 100 to 7000"),
        ({"parameters": {"heat": [600, 500]}}, "low and high bounds"),
        ({"parameters": {"heat": 100, "rate": 1, "depth": 1, "kick": "swap"}}, "nothing to design"),
        ({"budget": 0}, "The budget in seconds"),
        ({"trails": 5}, "Did you mean 'trials'"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(design, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        design(output=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("solver: digger", "solver: driller", "Member 'contour_1': Unknown pit solver 'driller'"),
        ("heat:", "head:", "Member 'contour_1'.*head"),
        ("heat: ", "heat: 99", "Member 'contour_1': heat must be a number from 100 to 7000"),
        ("  contour_", "# contour_", "no members"),
        ("problem: pit", "problem: qap", "for the problem 'qap', not 'pit'"),
        ("version: 1", "version: 2", "format version is 2"),
    ],
)
def test_a_spoiled_portfolio_file_is_refused_with_its_cause(done, tmp_path, old, new, cause):
    (tmp_path / "spoiled.yaml").write_text(done.path.read_text().replace(old, new))
    with pytest.raises(InputError, match=rf"spoiled\.yaml.*{cause}"):
        load_portfolio(tmp_path / "spoiled.yaml", Digging())


@pytest.mark.parametrize(("problem", "solver"), [("qap", "sa_ts"), ("tsp", "ils"), ("jsp", "tsab")])
def test_each_built_in_problem_has_its_target(problem, solver):
    assert find_target(get_problem(problem), None, None).entry == {"solver": solver}
    found = lkgym.design_portfolio(problem, instances="tiny", budget=0.001, **SMALL)
    table = lkgym.evaluate(
        "simple_random", problem, portfolio=found.portfolio, instances="tiny", budget=0.005
    )
    assert (table["cost"] < table["initial_cost"]).all()


def test_a_public_test_split_is_refused():
    with pytest.raises(InputError, match="'group1-test' holds 1"):
        training_instances(get_problem("qap"), ["tai12a", "tai20a"])


def test_the_command_writes_what_python_does_and_resumes(done, tmp_path, pytestconfig):
    def command(*arguments):
        line = [sys.executable, "-m", "lkgym.doe", *arguments]
        return subprocess.run(line, cwd=pytestconfig.rootpath, capture_output=True, text=True)

    options = [f"{key}={value}" for key, value in SMALL.items()]
    first = command("problem=tests.design.synthetic.Digging", f"output={tmp_path}", *options)
    assert f"Portfolio: {tmp_path / 'portfolio.yaml'}" in first.stdout, first.stderr
    assert (tmp_path / "portfolio.yaml").read_bytes() == done.path.read_bytes()
    changed = command(f"resume={tmp_path}", "parameters={heat:[200,300]}")
    assert changed.returncode == 1 and "Traceback" not in changed.stderr
    assert "Changed since it began: parameters." in changed.stderr
