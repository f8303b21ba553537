import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import lkgym
from lkgym import InputError
from lkgym.design import report
from lkgym.design.options import Options
from lkgym.design.replay import replay, script_of
from lkgym.design.target import find_target
from lkgym.experiment.report.build import write_report
from lkgym.store.episodes import read_episodes
from tests.design.synthetic import Digging

FROZEN = Path(__file__).parents[1] / "stored" / "v1" / "design"
SMALL = {"replicates": 2, "trials": 120, "workers": 1}


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr(report, "draw", lambda *_: {})


@pytest.fixture
def frozen(tmp_path):
    return shutil.copytree(FROZEN, tmp_path / "design")


def test_a_replay_finds_what_the_design_did(tmp_path):
    options = {"comparators": ["rcs", "paramils_portfolio"], "run_trials": 10, "seed": np.int64(3)}
    design = lkgym.design_portfolio(Digging, output=tmp_path, **SMALL, **options)
    again = replay(tmp_path).study
    assert (again.members, again.ranges) == (design.study.members, design.study.ranges)
    assert list(again.members) == ["constant", "contour", "cluster", "rcs", "paramils_portfolio"]
    assert (again.trials["rcs"], again.trials["paramils_portfolio"]) == (120, 50)
    assert (tmp_path / "portfolios" / "rcs.yaml").exists()
    narrowing = again.trials["screening"] + again.trials["exploration"]
    for method, own in ("contour", again.trials["sampling"]), ("rcs", 120):
        assert f"from {narrowing + own} trials" in (tmp_path / "portfolios" / f"{method}.yaml").read_text()


def test_budgets_grow_with_the_solution(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    lkgym.design_portfolio(
        Digging, output="~/out", budget=1, growth=0.5, method="rcs", ranges="initial", **SMALL
    )
    assert {record.elapsed for record in read_episodes(tmp_path / "out" / "trials")} == {1.5}
    with pytest.raises(InputError, match="Changed since it began: growth"):
        lkgym.design_portfolio(Digging, resume="~/out", budget=1, **SMALL)


def target_with(space, parameters=None):
    def solver(instance, solution, seconds, rng, **parameters):
        return solution

    solver.space = space
    return find_target(Digging(), solver, parameters)


@pytest.mark.parametrize(
    ("space", "cause"),
    [
        ({"solver": lkgym.Real(0, 1, 0)}, "own use for the name 'solver'"),
        ({"x": lkgym.Real(0, np.inf, 0)}, "finite bounds for x"),
        ({"x": lkgym.Categorical((1, "1"), 1)}, "read alike"),
    ],
)
def test_a_space_that_cannot_be_stored_is_refused(space, cause):
    with pytest.raises(InputError, match=cause):
        target_with(space)


def test_numpys_numbers_and_narrowed_bounds_can_be_stored():
    space = {
        "x": lkgym.Real(0, np.inf, np.float64(0.5)),
        "n": lkgym.Integer(*np.array([1, 9, 3])),
        "c": lkgym.Categorical((1, 2), np.int64(2)),
    }
    script = script_of(target_with(space, {"x": [0, 1]}), 1, Options())
    stored = yaml.safe_load(yaml.safe_dump(script, sort_keys=False))["space"]
    assert [kind["default"] for kind in stored.values()] == [0.5, 3, 2]


def test_the_report_command_reads_a_design_of_format_version_1(frozen, tmp_path):
    assert write_report([frozen]).path == frozen / "report.html"
    page = (frozen / "report.html").read_text(encoding="utf-8")
    assert "Portfolio design for sa_ts on qap" in page and '<td class="text">5 to 7</td>' in page
    assert [one["tabu_length"] for one in replay(frozen).study.members["constant"]] == [5, 6, 7]
    write_report([frozen])  # its own page is not in the way
    write_report([frozen], tmp_path / "elsewhere")
    assert (tmp_path / "elsewhere" / "report.html").read_text(encoding="utf-8") == page


def test_a_design_of_the_first_procedure_reports_and_resumes_as_it_began(tmp_path):
    stored = FROZEN.with_name("plugin-design")
    folder = shutil.copytree(stored, tmp_path / "design")
    options = {"replicates": 3, "trials": 66, "parameters": {"depth": 8, "kick": "swap"}, "workers": 1}
    before = replay(folder).study
    assert before.trials == {"screening": 12, "exploration": 22, "sampling": 30}
    trials = folder / "trials" / "episodes.jsonl"
    trials.write_bytes(b"".join(trials.read_bytes().splitlines(keepends=True)[:20]))
    for _ in range(2):  # the second time from today's plan
        assert lkgym.design_portfolio(Digging, resume=folder, **options).study.members == before.members
    assert (folder / "portfolio.yaml").read_bytes() == (stored / "portfolio.yaml").read_bytes()
    assert replay(folder).study.members == before.members
    assert lkgym.design_portfolio(Digging, **options).study.members != before.members


def test_the_report_command_replaces_no_other_page(frozen, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="in the way"):
        write_report([frozen], tmp_path)
    assert (tmp_path / "report.html").read_text() == "mine"
    shutil.copytree(frozen, tmp_path / "second")
    assert len(write_report([tmp_path], tmp_path / "joined").chapters) == 2


def test_an_unfinished_or_spoiled_design_is_refused(frozen):
    trials = frozen / "trials" / "episodes.jsonl"
    trials.write_bytes(trials.read_bytes()[:-20])
    with pytest.raises(InputError, match="is unfinished"):
        write_report([frozen])
    document = json.loads((frozen / "design.json").read_bytes())
    document["script"]["space"]["alpha"]["kind"] = "os.system"
    (frozen / "design.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=r"design\.json.*does not say all"):
        write_report([frozen])
