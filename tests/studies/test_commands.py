"""`experiment=` as users run it."""

from pathlib import Path

import pandas as pd
import yaml

from lkgym.experiment.report.build import join, write_report
from lkgym.experiment.report.folders import outermost_runs
from lkgym.experiment.report.results import study_results
from lkgym.studies import headroom

V1 = Path(__file__).parents[1] / "stored" / "v1"

PORTFOLIO = """
members:
  <b>: {_target_: tests.studies.members.early}
  late: {_target_: tests.studies.members.Late}
"""


def test_the_2005_paper_ends_in_its_tables(shell, tmp_path):
    out = shell.succeed(
        "lkgym.benchmark", "experiment=carchrae_beck", "scale=smoke", "budget=0.005", "output=run"
    )
    page = (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    for text in (
        "Table 1",
        "Table 2",
        "Table 3",
        "Table 4",
        "with leap 0, 0.005 s",
        "Sharing helps",
        "1.08‡",
    ):
        assert text in out and text in page
    assert yaml.safe_load((tmp_path / "run" / "config.yaml").read_text())["seeds"] == 1
    table = pd.read_csv(tmp_path / "run" / "report" / "table-1.csv")
    assert table.groupby("set").mre.min()[["MC", "Rand", "JC"]].tolist() == [
        0,
        0,
        0,
    ]  # not the stored references
    assert "already holds results" in shell.run("lkgym.train", "output=run").stderr


def test_a_sweep_of_shards_joins_to_the_report_of_one_run(shell, study, tmp_path):
    (tmp_path / "toy.yaml").write_text(PORTFOLIO)
    keys = {
        "problem": "tests.toys.Descent",
        "portfolio": str(tmp_path / "toy.yaml"),
        "instances": "test",
        "budget": 1,
    }
    given = [f"{key}={value}" for key, value in keys.items()]
    sweep = [
        "-m",
        "experiment=headroom",
        "scale=smoke",
        "study.phases=4",
        "shards=4",
        "shard=range(4)",
        "workers=1",
    ]
    out = shell.succeed("lkgym.benchmark", *sweep, *given, "output=sweep")
    assert all(
        word in out for word in ("single:<b>", "schedule", "nl_double", "not a fair agent", "best-instance")
    )
    assert "single:&lt;b&gt;" in (tmp_path / "sweep" / "report.html").read_text(encoding="utf-8")

    (joined,) = study_results(outermost_runs([tmp_path / "sweep"]))
    whole = study("headroom", seeds=1, study=joined.config["study"], **keys)
    assert joined.config["study"]["phases"] == 4
    pd.testing.assert_frame_equal(*(headroom.report(each).tables[0].exact for each in (joined, whole)))
    (partial,) = study_results(outermost_runs(list(joined.shards)[:3]))
    assert joined.gaps() == [] and partial.gaps() == ["These shards are not here: 3."]
    assert join(tmp_path / "run" / "test").sections  # a stage is an ordinary run


def test_a_study_of_format_version_1_reports(tmp_path):
    (findings,) = write_report(V1 / "study", tmp_path).chapters
    assert findings.tables[0].exact.set_index("role").mre["upper"] == 0
    assert "in training is single:early" in (tmp_path / "report.html").read_text(encoding="utf-8")
