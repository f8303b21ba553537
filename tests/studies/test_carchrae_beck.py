import json
from dataclasses import replace

import numpy as np
import pytest

import lkgym
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import get_problem
from lkgym.errors import InputError
from lkgym.experiment.statistics.pairing import Pairing
from lkgym.files.owned import write_own
from lkgym.store.episodes import read_episodes
from lkgym.studies.carchrae_beck import claims, published, report, stages, tables
from lkgym.studies.carchrae_beck.methods import FULL, Methods, all_methods, pure_methods

PURE = ["single:tsab", "single:texture", "single:settimes"]


def methods(**by_set):
    """Ten instances a set, with one seed. Each method's cost is 100 more than given, for a set or for all."""
    labels = [f"jsp-{kind}-test-{i:03}" for kind in ("rand", "mc", "jc") for i in range(10)]
    names = {
        name: f"single:{name}" if f"single:{name}" in PURE else name.replace("best_", "best-")
        for name in by_set
    }
    costs = {
        names[name]: np.tile(100 + np.repeat(np.broadcast_to(cost, 3), 10)[:, None], 10)
        for name, cost in by_set.items()
    }
    return Methods(Pairing([], labels, labels, np.arange(30), np.zeros(0)), costs, PURE, np.zeros(0))


def marks(table, **where):
    exact = table.exact
    for column, value in where.items():
        exact = exact[exact[column] == value]
    return {method: mark for method, mark in zip(exact.method, exact.mark, strict=True) if mark}


LEARNING = methods(tsab=(1, 0, 3), texture=(1, 3, 0), settimes=(0, 9, 9))
TEST = {
    "tsab": 4,
    "texture": 5,
    "settimes": 9,
    "bayes": 3,
    "pcost_min": 3,
    "best_subset": 4,
    "best_instance": 1,
}
TEST |= {"rl_double": 0, "rl_static": 4, "nl_double": 2, "nl_static": 4, "no_com": 6}


def test_table_1_has_the_papers_measures_and_marks():
    table = tables.table_1(LEARNING)
    tsab = table.exact[table.exact.method == "single:tsab"].set_index("set")
    assert tsab.index.tolist() == ["MC", "Rand", "JC", "All"]
    assert tsab.mre.tolist() == pytest.approx([0, 0.01, 0.03, 0.04 / 3])
    assert tsab.mfb.tolist() == pytest.approx([1, 0, 0, 1 / 3])
    assert (tsab.paper_mre["MC"], tsab.paper_mark["MC"], tsab.paper_mfb["JC"]) == (0.0074, "*", 0.2)
    assert marks(table, set="MC") == {"single:tsab": "*", "single:settimes": "†"}
    assert marks(table, set="Rand") == {"single:settimes": "*"}
    assert marks(table, set="All") == {"single:settimes": "†"}


def test_tables_2_to_4_have_the_papers_marks():
    test = methods(**TEST)
    stars = {"bayes": "*", "pcost_min": "*"}
    assert marks(tables.table_2(test), set="All") == stars | {"best-instance": "‡", "rl_double": "‡"}
    assert marks(tables.table_3(test), limit=1) == stars | {"rl_double": "‡", "nl_double": "*", "no_com": "†"}
    assert marks(tables.table_4(test), limit=1) == {"rl_double": "*"}
    assert marks(tables.table_4(methods(**TEST | {"rl_double": 4})), limit=1) == {"best-instance": "‡"}


def test_claims_can_hold_fail_or_stay_open():
    verdicts = {claim: verdict for claim, verdict, _ in claims.judge(LEARNING, methods(**TEST))}
    assert verdicts.pop("Learning helps, with equal rounds") == "not shown" and set(verdicts.values()) == {
        "held"
    }
    judged = claims.judge(
        methods(tsab=0, texture=(0, 2, 2), settimes=3), methods(**TEST | {"no_com": 1, "pcost_min": 4})
    )
    failed = [claim for claim, verdict, _ in judged if verdict == "failed"]
    assert failed == ["No member dominates", "Sharing helps", "The simple rule matches Bayes"]
    assert claims.summary(judged) == "Of the paper's 12 claims: 8 held, 1 not shown, 3 failed."


def test_the_published_tables_agree_with_each_other():
    for row in [*published.TABLE_1.values(), *published.TABLE_2.values()]:
        assert np.mean([mre for mre, _ in row[1:6:2]]) == pytest.approx(row[7][0], abs=1e-4)
        assert np.mean([mfb for mfb, _ in row[0:6:2]]) == pytest.approx(row[6][0], abs=1e-3)
    for name, row in (published.TABLE_3 | published.TABLE_4).items():
        assert len(row) == 10 and row[-1][0] == pytest.approx(
            published.TABLE_2.get(name, row)[-1][0], abs=1e-4
        )


def test_the_tree_searches_run_without_leaps():
    portfolio = stages.with_leap(load_portfolio("paper", get_problem("jsp")), 0.0)
    assert [recipe.parameters.get("leap") for recipe in portfolio.members] == [None, 0, 0]


def test_methods_read_from_traces_end_as_their_agents_do(study):
    speeds = {"slow": 240, "fast": 1200, "middle": 720}
    portfolio = {name: {"_target_": "tests.toys.walker", "speed": speed} for name, speed in speeds.items()}
    keys = {"portfolio": portfolio, "budget": 0.5, "seeds": 1, "slices": 120}
    problem = "tests.toys.Descent"
    results = study("carchrae_beck", problem=problem, instances="test", train_instances="train", **keys)
    learning = pure_methods(results.section("learning"), results.records("learning"))
    test, _ = all_methods(results.section("test"), results.records("test"), learning)
    # A toy rounds its steps, which these speeds and slices leave whole.
    played = lkgym.evaluate(["bayes", "pcost_min"], problem, workers=1, **keys)
    for name in ("bayes", "pcost_min"):
        assert (
            test.costs[name][:, FULL].tolist()
            == played[played.agent == name].cost.tolist()
            == [410, 411, 412]
        )
    assert test.costs["no_com"][0].tolist() == list(range(980, 799, -20))
    assert test.costs["best-instance"][0].tolist() == list(range(940, 399, -60))
    assert {claim.verdict for claim in claims.judge(learning, test)} == {"too few instances"}


def test_balanced_is_the_paper_s_portfolio_with_only_tsab_slowed():
    paper, balanced = (load_portfolio(name, get_problem("jsp")) for name in ("paper", "balanced"))
    assert [recipe.speed < 1 for recipe in balanced.members] == [True, False, False]
    assert tuple(replace(one, speed=1) for one in balanced.members) == stages.with_leap(paper, 0.0).members
    assert stages.with_leap(balanced, 0.0).name == "balanced"


def test_the_first_instances_of_each_kind_are_taken():
    config = {"problem": "jsp", "instances": "paper-test", "study": {"test_per_kind": 2}}
    assert [one.label for one in stages.instances_of(config, "test")] == [
        f"jsp-{kind}-test-00{number}" for kind in ("rand", "mc", "jc") for number in (0, 1)
    ]
    assert len(stages.instances_of(config | {"study": {"test_per_kind": None}}, "test")) == 120
    with pytest.raises(InputError, match=r"study\.test_per_kind must be"):
        stages.instances_of(config | {"study": {"test_per_kind": 0}}, "test")


def test_the_ratio_is_to_the_best_member():
    exact = tables.ratios(methods(**TEST | {"rl_double": (0, 1, 2), "nl_static": 0})).exact
    row = exact.set_index("method").loc["rl_double"]
    assert (row.member, row.ratio, round(row.paper_ratio, 2)) == ("single:tsab", pytest.approx(0.25), 0.57)
    margin = 1.96 * np.std([0, 0.25, 0.5]) / np.sqrt(30)
    assert [row.ratio_low, row.ratio_high] == pytest.approx([0.25 - margin, 0.25 + margin], abs=0.01)
    assert claims.main_ratio(exact).startswith("rl_double has 0.25 [")
    assert "no ratio" in claims.main_ratio(tables.ratios(methods(**TEST | {"tsab": 0})).exact)


def test_a_handicap_is_in_every_title_and_table(study):
    members = {name: {"_target_": "tests.toys.walker"} for name in "ab"}
    keys = {"problem": "tests.toys.Descent", "instances": "test", "train_instances": "train", "budget": 0.5}
    results = study("carchrae_beck", portfolio={"members": members, "speeds": {"a": 0.5}}, **keys)
    findings = report(results)
    parts = [*findings.tables, *findings.exhibits]
    assert all("at speeds a=0.5" in part.title for part in (findings, *parts))
    assert all(set(table.exact.speeds) == {"a=0.5"} for table in parts)
    assert any(note.startswith("Handicap") for note in findings.notes)


def test_a_command_from_before_the_balanced_default_is_told_how_to_go_on(shell, tmp_path):
    typed = [
        "experiment=carchrae_beck",
        "instances=ta21",
        "train_instances=ta22",
        "budget=0.002",
        "workers=0",
    ]
    former = ["portfolio=paper", "seeds=2", "study.train_per_kind=null", "study.test_per_kind=null"]
    shell.succeed("lkgym.benchmark", *typed, *former, "output=run")
    command, plan = (
        json.loads((tmp_path / "run" / name).read_text()) for name in ("command.json", "run.json")
    )
    plan["config"]["study"] = {"name": "carchrae_beck", "leap": 0.0}
    (tmp_path / "run" / "run.json").write_text(json.dumps(plan))
    write_own(tmp_path / "run", {"command.json": json.dumps(command | {"overrides": typed})})
    before = list(read_episodes(tmp_path / "run" / "test"))

    assert shell.run("lkgym.benchmark", "resume=run").stderr.strip().endswith(" ".join(former))
    assert "Table 2" in shell.succeed("lkgym.benchmark", "resume=run", *former)
    assert list(read_episodes(tmp_path / "run" / "test")) == before
