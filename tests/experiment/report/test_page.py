import base64
import json
import logging
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import lkgym
from lkgym.experiment.report import figures, tables
from lkgym.experiment.report.build import join, write_report
from lkgym.experiment.report.cells import Table
from lkgym.experiment.report.comparison import comparison_findings, verdict_of
from lkgym.experiment.report.latex import escape
from lkgym.experiment.report.page import render
from lkgym.experiment.report.picture import best_picture
from lkgym.experiment.statistics.summary import summarise
from tests.experiment.report.runs import write_run

NAMES = ["<script>", "=1+1", "$x$", "a_b&c", "_first", "[1]", "\\input{x}%", "{{ 7*7 }}"]
FIGURES = ["ranking", "anytime", "profile", "allocation"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.ids, self.addresses = set(), [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.ids += [value for name, value in attributes if name == "id"]
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """A report in which agents, members and instances all have awkward names."""
    folder = write_run(
        tmp_path_factory.mktemp("report") / "run",
        NAMES,
        change=lambda record: None if record.seed and record.agent == "=1+1" else record,
        instances=NAMES,
        members=NAMES,
        portfolio="<script>",
        overrides={"<script>": "<script>"},
    )
    return write_report(folder).path


def test_a_real_run(tmp_path, caplog):
    caplog.set_level(logging.INFO)  # as Hydra does
    folder = tmp_path / "run"
    agents = ["singles", "rl_double"]
    table = lkgym.evaluate(agents, "qap", instances="tiny", budget=0.003, seeds=2, workers=1, output=folder)
    report = write_report(folder, tmp_path / "out")
    assert not [record for record in caplog.records if record.name.startswith("fontTools")]
    assert report.path == tmp_path / "out" / "report.html"
    expected, written = summarise(table), pd.read_csv(tmp_path / "out" / "report" / "ranking.csv")
    pd.testing.assert_frame_equal(written[expected.columns], expected, check_dtype=False)
    assert written["oracle"].sum() == 2
    limits = pd.read_csv(tmp_path / "out" / "report" / "time-limits.csv")
    assert list(limits["mre"][limits["share"] == 1]) == pytest.approx(list(expected["mre"]))
    picture = base64.b64encode((folder / "best.png").read_bytes()).decode()
    assert f"data:image/png;base64,{picture}" in Page(report.path).addresses
    assert str(tmp_path) not in report.path.read_text(encoding="utf-8")


def test_names_stay_text_in_html(hostile):
    page = Page(hostile)
    assert "script" not in page.tags
    assert all(name in page.texts for name in NAMES)


def test_the_page_stands_alone_and_its_links_lead_somewhere(hostile):
    page = Page(hostile)
    for address in page.addresses:
        assert address.startswith("data:") or address[1:] in page.ids or (hostile.parent / address).is_file()
    assert not re.search(r"url\((?!#)|@import", hostile.read_text(encoding="utf-8"))
    assert {"ranking", "pairwise", "time-limits", "instances", "unfinished", *FIGURES} <= set(page.ids)


@pytest.mark.parametrize("figure", FIGURES)
def test_names_stay_text_in_figures(hostile, figure):
    assert set(NAMES) <= set(
        ElementTree.parse(hostile.parent / "report" / f"{figure}.svg").getroot().itertext()
    )
    assert (hostile.parent / "report" / f"{figure}.pdf").read_bytes().startswith(b"%PDF")


def test_names_stay_text_in_csv(hostile):
    for path in (hostile.parent / "report").glob("*.csv"):
        cells = set(pd.read_csv(path, header=None, dtype=str).to_numpy().ravel())
        assert "'=1+1" in cells
        assert "=1+1" not in cells


def test_names_stay_text_in_latex(hostile):
    assert escape(r"a_b&c $x$ <s> \in{x}% [1] ~^#--") == (
        r"a\_b\&c \$x\$ \textless{}s\textgreater{} \textbackslash{}in\{x\}\% {[}1] "
        r"\textasciitilde{}\textasciicircum{}\#-{}-{}"
    )
    text = (hostile.parent / "report" / "ranking.tex").read_text(encoding="utf-8")
    assert all(escape(name) in text for name in NAMES)
    assert (
        len({len(re.findall(r"(?<!\\)&", line)) for line in text.splitlines() if line.endswith("\\\\")}) == 1
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_tables_compile(hostile, tmp_path):
    body = "".join(path.read_text(encoding="utf-8") for path in (hostile.parent / "report").glob("*.tex"))
    source = (
        rf"\documentclass{{article}}\usepackage{{booktabs,graphicx}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "all.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert result.returncode == 0, result.stdout[-1000:]


def test_a_sweep_with_nothing_to_rank_still_gets_a_page(tmp_path):
    for budget in (1.0, 2.0):
        write_run(tmp_path / str(budget), ["a"], change=lambda record: None, budget=budget, problem="../x")
    assert "Episodes: 0 finished, 0 failed, 6 missing." in Page(write_report(tmp_path).path).texts
    assert {path.name for path in (tmp_path / "report").glob("*.csv")} == {
        "1--x-unfinished.csv",
        "2--x-unfinished.csv",
    }


@pytest.mark.parametrize(
    "cost", [lambda a, i, seed: 0, lambda a, i, seed: -5.5 + a * i], ids=["zero", "negative"]
)
def test_awkward_costs_give_finite_tables_and_figures(tmp_path, cost):
    report = write_report(write_run(tmp_path / "run", ["a", "b"], cost=cost))
    assert not re.search(r"\b(nan|inf)\b", report.path.read_text(encoding="utf-8"), re.IGNORECASE)


def test_time_limits_subsets_and_instances(tmp_path):
    labels = [f"{family}{number}" for family in ("mc", "jc") for number in range(5)]
    folder = write_run(
        tmp_path / "run", ["a", "b"], lambda a, i, seed: 100 + 10 * a * (1 + i // 5), instances=labels
    )
    (section,) = join(folder).sections
    limits = tables.time_limits(section, section.comparison)
    assert [cell.text for cell in limits.rows[0]] == ["a", *["**100.0"] * 4, *["**0.0"] * 6]
    assert [cell.text for cell in limits.rows[1]] == ["b", *["115.0"] * 4, *["15.0"] * 6]
    subsets = tables.subsets(section.comparison).exact
    assert list(subsets["subset"]) == ["jc", "mc", "jc", "mc"]
    assert list(subsets["mre"]) == pytest.approx([0, 0, 0.2, 0.1])
    row = tables.instances(section, section.comparison).rows[4]
    assert [cell.text for cell in row] == ["jc4", "100", "comparison", "0.0", "20.0"]
    pairwise = tables.pairwise(section.comparison).rows
    assert (pairwise[0][2].text, pairwise[0][2].style.split()) == ("-15.0**", ["better", "strict"])


@pytest.mark.parametrize(
    ("costs", "instances", "words"),
    [
        ([100], 9, "a has an MRE of 0.00%."),
        ([110, 100], 9, "b has the lowest MRE, 0.0%, and is significantly better than a."),
        ([110, 100], 5, "cannot show significance"),
        ([100, 100], 9, "a shares the lowest MRE, 0.00%, but is not significantly better than b."),
        ([100, 100, 110], 9, "better than 1 of the other 2 agents, but not than b."),
    ],
)
def test_the_verdict(tmp_path, costs, instances, words):
    folder = write_run(tmp_path / "run", "abc"[: len(costs)], lambda a, *_: costs[a], instances=instances)
    assert words in verdict_of(join(folder).sections[0].comparison)


def test_the_performance_profile(tmp_path):
    costs = [[100, 100, 100, 120], [100, 105, 110, 100]]
    (section,) = join(
        write_run(tmp_path / "run", ["a", "b"], lambda a, i, seed: costs[a][i], instances=4)
    ).sections
    draw = figures.profile(section.comparison).draw
    assert render(draw)[0] == render(draw)[0]
    draw(figure := Figure())
    for line, expected in zip(figure.axes[0].lines, ([0.5, 0.75, 1, 1], [0.75, 0.75, 0.75, 1]), strict=True):
        distances, shares = line.get_data()
        assert list(shares[np.searchsorted(distances, [0, 6, 11, 21], side="right") - 1]) == expected


def test_an_anytime_curve_that_reaches_zero_leaves_no_empty_decades_below(tmp_path):
    (section,) = join(write_run(tmp_path / "run", ["a", "b"], lambda a, *_: 1000 + a)).sections
    figures.anytime(section, section.comparison).draw(figure := Figure())
    (axes,) = figure.axes
    low, zero, high = axes.yaxis.get_transform().transform([axes.get_ylim()[0], 0, axes.get_ylim()[1]])
    assert axes.get_yscale() == "symlog" and (zero - low) / (high - low) < 0.05


def test_the_picture_is_the_best_of_all_runs(tmp_path):
    for agent, cost in (("a", -5), ("b", -9), ("c", -7)):
        folder = write_run(tmp_path / agent, [agent], lambda *_, cost=cost: cost, maximise=True)
        (folder / "best.json").write_text(
            json.dumps({"key": join(folder).sections[0].episodes.table["key"][0]})
        )
        (folder / "best.png").write_bytes(b"\x89PNG\r\n\x1a\n" + agent.encode())
    (section,) = join(tmp_path).sections
    picture = best_picture(section)
    assert picture.caption == "toy0, as solved by b with seed 0: value 9."
    assert base64.b64decode(picture.address.partition(",")[2]).endswith(b"b")
    (tmp_path / "b" / "best.png").write_text("<svg onload=...>")
    with pytest.raises(lkgym.InputError, match=r"best\.png: This is not a PNG"):
        best_picture(section)


def test_instances_with_a_zero_reference_get_a_table_of_their_own(tmp_path):
    costs = [[4, 100, 100], [0, 110, 110]]
    (section,) = join(write_run(tmp_path / "run", ["a", "b"], lambda a, i, seed: costs[a][i])).sections
    findings = comparison_findings(section)
    assert findings.verdicts[0].startswith("a has the lowest MRE, 0.0%")
    exact = {each.name: each.exact for each in findings.exhibits if isinstance(each, Table)}
    assert set(exact["instances"]["instance"]) == {"toy1", "toy2"}
    assert exact["zero-references"].set_index("agent")["cost_mean"].to_dict() == {"a": 4, "b": 0}
