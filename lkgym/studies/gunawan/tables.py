"""The paper's tables, each row of ours above the published one."""

from collections.abc import Sequence

import numpy as np

from lkgym.design.report import effects_table
from lkgym.design.space import describe, describe_range
from lkgym.experiment.report.cells import BLANK, Cell, Table, number, p_text, words
from lkgym.experiment.statistics.cautions import on_zero_references
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import LEVEL
from lkgym.studies.gunawan.claims import Claim, weigh
from lkgym.studies.gunawan.groups import GroupResults, entrants, percentages
from lkgym.studies.gunawan.methods import CONTROLS, KEY, PORTFOLIOS
from lkgym.studies.gunawan.published import EFFECTS, METRICS, SCREENED, Paper

OURS, PUBLISHED = "lkgym", "paper"
_CONTROLLED = {  # the method that each control stands beside, and how it differs
    "SR-copies": ("P", "with random switching among copies of its configuration"),
    "LA-Ct-apart": ("LA-Ct", "without sharing"),
}


def deviations(paper: Paper, groups: Sequence[GroupResults]) -> Table:
    rows = []
    for group in groups:
        ours = _mean_and_best(group.paper_test, paper.methods) + _mean_and_best(
            group.paper_all, paper.methods
        )
        for metric, own, theirs in zip(METRICS, ours, paper.groups[group.name].deviations, strict=True):
            for source, values in (OURS, own), (PUBLISHED, theirs):
                rows.append(_row([group.name, metric], source, values, len(paper.methods), "z.3f"))
    caption = (
        "The deviation from the best-known cost, in percent: the mean or the best of the runs, averaged over "
        f"the test instances or all instances. The lowest of a row is bold. {KEY} {paper.caution}"
    )
    caption = " ".join([caption, *(note for group in groups for note in on_zero_references(group.paper_all))])
    header = ["Group", "Metric", "Source", *paper.methods]
    return Table("deviations", f"{paper.deviations_in}: deviations", caption.strip(), header, rows)


def ranks(paper: Paper, groups: Sequence[GroupResults]) -> Table:
    rows, count = [], len(paper.methods)
    for group in groups:
        ranking = group.paper_test.ranking.set_index("agent").loc[list(paper.methods)]
        for pairs, column in ("instance", "wilcoxon_rank"), ("instance and run", "wilcoxon_by_run_rank"):
            rows.append(_row([group.name, pairs], OURS, ranking[column].tolist(), count, "d"))
        rows.append(_row([group.name, BLANK], PUBLISHED, paper.groups[group.name].ranks, count, "d"))
    caption = (
        "Wilcoxon's signed-rank test on the test instances. Down the order of mean deviations, a new rank "
        f"begins at a method that one of the current rank beats at p ≤ {LEVEL}. Five instances cannot reach "
        "that level, so runs are paired too."
    )
    header = ["Group", "Paired by", "Source", *paper.methods]
    return Table("ranks", f"{paper.ranks_in}: ranks", caption, header, rows)


def verdicts(claims: Sequence[Claim], groups: Sequence[GroupResults], pooled: bool) -> Table:
    scopes = {"all": groups} if pooled else {group.name: [group] for group in groups}
    rows: list[tuple[str | Cell, ...]] = []
    for claim in claims:
        for scope, some in scopes.items():
            found = weigh(claim, [group.test for group in some])
            means = [number(mean, "z.3f") for mean in (found.first, found.second)]
            p = Cell(p_text(found.p) + " †" * found.by_run, value=found.p)
            rows.append((claim.text, scope, *means, number(found.lead, "+z.0%"), p, found.verdict))
    caption = (
        "On the test instances: the mean deviation of each side, in percent, and the first side's wins less "
        "its losses, as a share of the paired runs. p is from a randomised paired test of that lead over "
        "instances, or over runs (†) where there are fewer than six. A claim held, or was reversed, where "
        f"p ≤ {LEVEL} and the means agree. Each is tested alone, with no correction."
    )
    header = ["Claim", "Group", "First", "Second", "Lead", "p", "Verdict"]
    name, title = ("claims", "Claims") if pooled else ("claims-by-group", "Claims by group")
    return Table(name, title, caption, header, rows)


def controls(groups: Sequence[GroupResults]) -> Table:
    ran = [label for label in CONTROLS if label in entrants(groups)]
    labels = [label for control in ran for label in (_CONTROLLED[control][0], control)]
    rows = [
        [words(group.name), *(number(mean, "z.3f") for mean in _mean_and_best(group.test, labels)[0])]
        for group in groups
    ]
    caption = "Mean deviation on the test instances, in percent. The paper has no control."
    caption += "".join(f" {label} is {' '.join(_CONTROLLED[label])}." for label in ran)
    return Table("controls", "Controls", caption, ["Group", *labels], rows)


def ranges(paper: Paper, groups: Sequence[GroupResults]) -> Table:
    rows = []
    for group in groups:
        study, theirs = group.design.study, paper.groups[group.name]
        for name, kind in study.space.items():
            own = describe_range(study.ranges[name])
            rows.append([group.name, name, describe_range(kind), own, theirs.ranges.get(name, BLANK)])
        for method in PORTFOLIOS.values():
            sizes = len(study.members[method]), theirs.members.get(method, BLANK)
            rows.append([group.name, f"members, {method}", BLANK, *map(str, sizes)])
    caption = "The promising range or fixed value of each parameter, and the size of each portfolio."
    header = ["Group", "Item", "Initial range", OURS, PUBLISHED]
    return Table("ranges", f"{paper.ranges_in}: ranges", caption, header, rows)


def members(groups: Sequence[GroupResults]) -> Table:
    rows = [
        (group.name, f"{method}_{place}", describe(configuration))
        for group in groups
        for method, configurations in group.design.study.members.items()
        if method != PORTFOLIOS["Cs"]
        for place, configuration in enumerate(configurations, 1)
    ]
    caption = "The constant step's members are the grid over the ranges. Each design's folder has the files."
    return Table("members", "Members", caption, ["Group", "Member", "Configuration"], rows)


def effects(group: GroupResults) -> Table | None:
    if not (ours := effects_table(group.design.study, group.design.options)):
        return None
    header: list[str | Cell] = [*ours.header, *["Effect, paper", "P, paper"] * (group.name == SCREENED)]
    rows = ours.rows
    for row in rows if group.name == SCREENED else ():
        row += [number(value, ".3f", "published") for value in EFFECTS.get(row[0].text, (None, None))]
    return Table(f"screening-{group.name}", f"Figure 1: screening, {group.name}", ours.caption, header, rows)


def _mean_and_best(comparison: Comparison, labels: Sequence[str]) -> list[list[float]]:
    runs, pairing = percentages(comparison, labels), comparison.pairing
    return [pairing.mean(runs).mean(axis=1).tolist(), pairing.least(runs).mean(axis=1).tolist()]


def _row(names: list[str], source: str, values: Sequence[float], count: int, form: str) -> list[Cell]:
    style = "published" if source == PUBLISHED else ""
    lowest = np.round(min(values), 9) if len(values) == count else None
    numbers = [
        number(value, form, f"{style} best" if np.round(value, 9) == lowest else style) for value in values
    ]
    blanks = [number(None, form, style)] * (count - len(values))
    return [*(words(name, style) for name in (*names, source)), *numbers, *blanks]
