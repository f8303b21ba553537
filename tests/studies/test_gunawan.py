import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from omegaconf import OmegaConf

import lkgym
from lkgym import InputError
from lkgym.design import pipeline
from lkgym.experiment.keys import DEFAULTS
from lkgym.experiment.report.folders import outermost_runs
from lkgym.experiment.report.results import study_results
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.pairing import pair
from lkgym.instances.references import public
from lkgym.store.episodes import read_episodes
from lkgym.store.folder import Destination
from lkgym.store.plan import read_plan
from lkgym.studies import gunawan
from lkgym.studies.gunawan.claims import Claim, weigh
from lkgym.studies.gunawan.groups import _compare, favourite_share, percentages
from lkgym.studies.gunawan.published import PAPERS
from lkgym.studies.job import run_study
from tests.commands.conftest import Shell

ROOT = Path(__file__).parents[2]


def config_of(problem="qap", scale="smoke", **changes):
    given = OmegaConf.load(ROOT / "conf" / "experiment" / f"gunawan_{problem}.yaml")
    own = (
        {}
        if scale == "default"
        else OmegaConf.load(ROOT / f"conf/experiment_scale/gunawan_{problem}_{scale}.yaml")
    )
    return OmegaConf.to_container(
        OmegaConf.merge(DEFAULTS, given, own, {"scale": scale, "workers": 1}, changes)
    )


def conduct(folder, resume=False, overrides=None, **changes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pipeline, "compose", lambda _: ("", {}))
        run_study(config_of(**changes), Destination(folder, resume, overrides=overrides or {}))
    return folder


def tables_of(*folders):
    (results,) = study_results(outermost_runs(folders))
    findings = gunawan.report(results)
    return findings, {table.name: table.exact for table in findings.tables}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return conduct(tmp_path_factory.mktemp("gunawan"))


@pytest.fixture
def copy(done, tmp_path):
    return shutil.copytree(done, tmp_path / "copy")


def test_table_2_follows_from_the_episodes_and_stands_beside_the_published_one(done):
    findings, tables = tables_of(done)
    episodes = pd.DataFrame(map(vars, read_episodes(done / "contest-III")))
    tests = episodes[episodes["instance"].isin(["tai15a", "tai25a"])]
    known = tests["instance"].map(lambda name: public("qap")[name].best_known)
    deviations = (100 * (tests["cost"] / known - 1)).groupby([tests["agent"], tests["instance"]])
    table = tables["deviations"].set_index(["Metric", "Source"])
    for metric, values in ("Mean, test", deviations.mean()), ("Best, test", deviations.min()):
        for method in PAPERS["qap"].methods:
            assert table.loc[(metric, "lkgym"), method] == pytest.approx(values[method].mean())
    assert table.loc[("Mean, test", "paper"), ["P", "SR-Ct"]].tolist() == [1.196, 0.636]
    assert len(episodes) == 2 * (5 * 10 + 2 * 2)  # the controls run on the test instances alone
    titles = [part.title[:8] for part in (*findings.tables, *findings.exhibits)]
    assert {"Table 1:", "Table 2:", "Table 3:", "Figure 1", "Figure 2", "Figure 3"} <= set(titles)
    assert len(tables["claims"]) == 9


def test_the_design_sees_no_test_instance_and_the_contest_plays_its_files(done):
    trials = list(read_episodes(done / "design-III" / "trials"))
    assert {record.instance for record in trials} == {f"qap-tiny-00{n}" for n in range(3)}
    played = {(one.agent, one.instance, one.seed): one for one in read_episodes(done / "contest-III")}
    for label, file, agent, settings in (
        ("LA-Ct", "contour", "learning_automata", {"slices": 50}),
        ("LA-Ct-apart", "contour", "learning_automata", {"slices": 50, "sharing": "none"}),
        ("SR-Cl", "cluster", "simple_random", {"slices": 50}),
        ("RCS", "rcs", "single", {"slices": 1}),
    ):
        portfolio = done / "design-III" / "portfolios" / f"{file}.yaml"
        table = lkgym.evaluate(
            agent,
            "qap",
            instances="tai25a",
            seeds=[1],
            portfolio=portfolio,
            budget=0.001 + 0.0001 * 25,
            **settings,
        )
        assert (table["key"][0], table["cost"][0]) == (
            played[label, "tai25a", 1].key,
            played[label, "tai25a", 1].cost,
        )


def test_resuming_plays_what_is_missing_and_refuses_a_change(done, copy):
    file = copy / "contest-III" / "episodes.jsonl"
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:-3]))
    assert any("3 missing episodes" in note for note in tables_of(copy)[0].notes)
    with pytest.raises(InputError, match="Cannot resume"):
        conduct(copy, resume=True, slices=60)
    conduct(copy, resume=True)
    stored = [[(one.key, one.cost) for one in read_episodes(home / "contest-III")] for home in (done, copy)]
    assert stored[0] == stored[1]


def test_shards_join_to_the_same_tables(done, tmp_path):
    shards = [tmp_path / "a", tmp_path / "b"]
    for shard, folder in enumerate(shards):
        shutil.copytree(done / "design-III", folder / "design-III")
        conduct(folder, shard=shard, shards=2)
    assert sum(len(list(read_episodes(folder / "contest-III"))) for folder in shards) == 108
    with pytest.raises(InputError, match="Name the folders of all shards"):
        tables_of(shards[0])
    for whole, joined in zip(tables_of(done)[1].values(), tables_of(*shards)[1].values(), strict=True):
        pd.testing.assert_frame_equal(whole, joined)


def test_a_sweep_of_shards_designs_once_and_ends_in_a_report(tmp_path):
    arguments = "experiment=gunawan_tsp", "scale=smoke", "shards=2", "shard=0,1", "workers=1", "output=out"
    printed = Shell(tmp_path).succeed("lkgym.benchmark", "-m", *arguments)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "LA beats SR" in printed and "RCS" not in printed and "missing" not in page
    assert "Table 5: deviations" in page and "1.742" in page and "Figure 3: what" in page
    assert len(list(tmp_path.rglob("portfolio.yaml"))) == 1


@pytest.mark.parametrize(("problem", "library"), [("qap", "qaplib"), ("tsp", "tsplib")])
@pytest.mark.parametrize("scale", ["default", "full"])
def test_without_the_public_files_it_says_how_to_fetch_them(tmp_path, monkeypatch, problem, library, scale):
    monkeypatch.setenv("LKGYM_DATA", str(tmp_path / "empty"))
    with pytest.raises(InputError, match=f"lkgym fetch {library}"):
        conduct(tmp_path, problem=problem, scale=scale)
    assert not list(tmp_path.glob("design-*"))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"study": {"groups": ["IV"]}}, "Unknown group 'IV'"),
        ({"study": {"grwoth": 1}}, "Did you mean 'growth'"),
        ({"study": {"growth": -1}}, "growth must be a number"),
        ({"study": {"design": {"trails": 500}}}, "Did you mean 'trials'"),
        ({"study": {"design": {"budget": 1}}}, "cannot set budget"),
        ({"study": {"splits": {"III": {"test": "qap-tiny-001"}}}}, "are training instances too"),
        ({"overrides": {"instances": "test"}}, "does not use instances="),
        ({"slices": 0}, "slices must be"),
    ],
)
def test_bad_keys_are_refused_before_any_trial(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        conduct(tmp_path, **changes)
    assert not list(tmp_path.rglob("episodes.jsonl"))


def comparison_of(excesses, seeds=1):
    """Agent b costs 100 everywhere, and a costs each instance's excess more."""
    rows = [
        (agent, str(place), str(place), seed, 100 + excess * (agent == "a"), "none")
        for place, excess in enumerate(excesses)
        for seed in range(seeds)
        for agent in "ab"
    ]
    table = pd.DataFrame(rows, columns=["agent", "instance", "digest", "seed", "cost", "problem"])
    return Comparison(table, pair(table))


@pytest.mark.parametrize(
    ("excesses", "seeds", "verdict", "p", "by_run"),
    [
        ([-1] * 6, 1, "held", 2 / 2**6, False),
        ([1] * 6, 1, "reversed", 2 / 2**6, False),
        ([-1] * 5 + [1], 9, "not shown", 14 / 2**6, False),  # more runs of six instances do not help
        ([-1] * 5, 2, "held", 2 / 2**10, True),
        ([-1] * 11 + [90], 1, "not shown", 26 / 2**12, False),  # it wins more often, but has the higher mean
        ([0] * 8, 1, "not shown", 1, False),
    ],
)
def test_verdicts(excesses, seeds, verdict, p, by_run):
    found = weigh(Claim("a beats b", [("a", "b")]), [comparison_of(excesses, seeds)])
    assert (found.verdict, found.by_run) == (verdict, by_run)
    assert (found.p, found.lead) == pytest.approx((p, -np.sign(excesses).mean()))


def test_an_unknown_reference_is_the_same_in_every_table():
    table = comparison_of([25]).table
    assert percentages(_compare(table, ["a"]), ["a"]).tolist() == [[25]]
    assert percentages(_compare(table, ["b"]), ["b"]).tolist() == [[0]]
    assert _compare(table, ["c"]) is None


def test_the_favourite_counts_only_the_second_half():
    assert favourite_share([0, 0, 0, 0, 1, 2, 1, 1]) == 0.75


def test_a_contest_of_format_version_1_opens():
    folder = ROOT / "tests" / "stored" / "v1" / "contest"
    contest, (record,) = read_plan(folder), read_episodes(folder)
    assert contest.holds(record.slot, record.key) and contest.config["test"] == {record.digest: 15}
