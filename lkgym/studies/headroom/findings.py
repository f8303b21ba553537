"""Each controller's gain over the best single member, and what that says of the portfolio."""

from typing import Any

import numpy as np
import pandas as pd

from lkgym.experiment.report import figures, tables
from lkgym.experiment.report.cells import BLANK, Cell, Table, number, p_text, percent_format, words
from lkgym.experiment.report.findings import Findings
from lkgym.experiment.report.handicaps import marked
from lkgym.experiment.report.results import Results, ranked
from lkgym.experiment.report.section import Section
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import (
    CONFIDENCE,
    LEVEL,
    bootstrap_interval,
    flips_for,
    holm,
    least_p,
    paired_t_test,
)
from lkgym.studies.headroom import expert
from lkgym.studies.headroom.stages import AHEAD, EXPERT, LABEL, TEST, TRAIN

MEMBER, BASELINE, CONTROL, ORACLE, UPPER = "member", "baseline", "control", "oracle", "upper"
_UNFAIR = (
    "The look-ahead is not a fair agent. It starts from the best episode of the fair rows on an instance and "
    "seed, tries other endings on snapshots, and is charged only for the one that it keeps. So it also picks "
    "lucky random streams, and no policy should be expected to reach it. It is a search, not a proven bound."
)
_CHOSEN = (
    "The oracle picks each instance's member on the seeds that it is measured on, so it has some luck too."
)


def report(results: Results) -> Findings:
    failure = next((gap.cause for gap in results.section(AHEAD).episodes.gaps if gap.status == "failed"), "")
    section, training = results.section(TEST, *([] if failure else [AHEAD])), results.section(TRAIN)
    comparison = ranked(section)
    exact = gains(section, comparison, baseline=ranked(training).ranking.query("not oracle")["agent"].iloc[0])

    def named(role: str) -> list[str]:
        return exact["agent"][exact["role"] == role].tolist()

    notes = [f"There is no look-ahead. {failure}" if failure else _UNFAIR, _CHOSEN]
    # The section's own cautions on significance are about testing every pair, which is not done here.
    notes += [note for note in section.notes if not note.startswith(("Too few", "Too many"))]
    if least_p(len(comparison.pairing.instances), (exact["role"] == CONTROL).sum()) > LEVEL:
        notes.append(f"There are too few instances for any gain to be significant at p ≤ {LEVEL}.")
    findings = Findings(
        f"Headroom: {section.title}",
        verdicts(exact),
        section.facts(),
        [*notes, *results.gaps(training, section)],
        [_table(exact, comparison)],
        [
            figures.anytime(section, comparison),
            figures.allocation(section, comparison),
            tables.instances(section, comparison, unfair=[LABEL, *named(EXPERT)]),
        ],
    )
    if named(EXPERT):
        best = exact["agent"][exact["role"].isin([BASELINE, MEMBER])].iloc[0]
        beside = expert.against(comparison, named(EXPERT)[0], named(CONTROL), named(BASELINE)[0], best)
        findings.tables.append(expert.table(beside))
        findings.verdicts.append(expert.verdict(beside))
    return marked(findings, section)


def gains(section: Section, comparison: Comparison, baseline: str) -> pd.DataFrame:
    """A row for each agent and the per-instance oracle, from the lowest MRE. Gains are over `baseline`."""
    base, errors = comparison.agents.index(baseline), comparison.errors
    exact = comparison.ranking[["agent", "mre", "mre_low", "mre_high"]].copy()
    experts = expert.experts(section, comparison)
    roles = [EXPERT if agent in experts else _role(section, agent, baseline) for agent in comparison.agents]
    exact.insert(1, "role", roles)
    exact["gain"] = (errors[base] - errors).mean(axis=1)
    exact["gain_low"], exact["gain_high"] = bootstrap_interval(errors[base] - errors)
    # Below a reference, errors have no meaningful ratio.
    has_ratio = exact["mre"][base] > 0 and exact["mre"].min() >= 0
    exact["share_removed"] = exact["gain"] / exact["mre"][base] if has_ratio else np.nan
    fair = np.flatnonzero(exact["role"] == CONTROL)
    exact["p_value"] = np.nan
    if len(fair):
        p_values = paired_t_test(errors, fair, np.full_like(fair, base), flips_for(len(fair)))
        exact.loc[fair, "p_value"] = holm(p_values)
    return exact[exact["role"] != ""].assign(reference=comparison.references.kind)


def verdicts(exact: pd.DataFrame) -> list[str]:
    best = {row.role: row for row in reversed(list(exact.itertuples()))}
    percent = percent_format(exact["mre"].to_numpy())
    base, control, upper = best[BASELINE], best.get(CONTROL), best.get(UPPER)

    def gain(row: Any) -> str:
        share = "" if np.isnan(row.share_removed) else f" ({row.share_removed:.0%} of its error)"
        return f"{percent(row.gain)} points{share}"

    if control is None:
        opening = "No controller was run."
    elif control.gain <= 0:
        opening = f"No fair controller here beats the best single member. The nearest is {control.agent}."
    else:
        sure = "significant" if control.p_value <= LEVEL else "not significant"
        opening = (
            f"Control gains {gain(control)} on the best single member, with {control.agent}. That is {sure}."
        )
    baseline = (
        f"The best single member in training is {base.agent}, with an MRE of {percent(base.mre)}% here."
    )
    if (member := best[MEMBER]).gain > 0:
        baseline += f" With no control at all, {member.agent} gains {gain(member)} on it."
    lines = [
        opening,
        baseline,
        f"Knowing the best member for each instance would gain {gain(best[ORACLE])} on it.",
    ]
    if upper and EXPERT in best and best[EXPERT].gain > max(upper.gain, 0):
        lines.append(f"The look-ahead gains {gain(upper)}, and the expert more: {gain(best[EXPERT])}.")
    elif upper and upper.gain > 0:
        lines.append(f"A policy is unlikely to gain more than the look-ahead, which gains {gain(upper)}.")
    elif upper:
        lines.append(
            "Even the look-ahead gains nothing, so control is of no use with these members and this budget."
        )
    return lines


def _role(section: Section, agent: str, baseline: str) -> str:
    if (contestant := section.episodes.contestants.get(agent)) is None:
        return ORACLE if agent.startswith("best-instance") else ""
    if contestant.entry.member is None:
        return UPPER if agent == LABEL else CONTROL
    return BASELINE if agent == baseline else MEMBER


def _table(exact: pd.DataFrame, comparison: Comparison) -> Table:
    percent, rows = percent_format(exact["mre"].to_numpy()), []
    for row in exact.itertuples():
        style = {BASELINE: "best", ORACLE: "oracle", UPPER: "oracle", EXPERT: "oracle"}.get(row.role, "")
        name = row.agent + {BASELINE: " (best in training)", ORACLE: " (oracle)"}.get(row.role, "")
        interval = f"[{percent(row.gain_low)}, {percent(row.gain_high)}]"
        gain = [
            number(row.gain, percent, style),
            Cell(interval if len(comparison.pairing.instances) > 1 else BLANK, style),
            number(row.share_removed, "z.0%", style),
            number(row.p_value, p_text, style),
        ]
        if row.role == BASELINE:
            gain = [Cell(BLANK, style)] * len(gain)
        rows.append([words(name, style), number(row.mre, percent, style), *gain])
    header = ["Agent", "MRE %", "Gain", f"{CONFIDENCE:.0%} interval", "Share", "p"]
    caption = (
        "The gain is the MRE of the best single member in training less the row's, in percentage points, "
        "with a bootstrap interval over instances, and as a share of that member's MRE. p is the randomised "
        "paired t test against it, Holm-corrected over the fair controllers. "
        f"{comparison.references.describe()}"
    )
    return Table("headroom", "Gain over the best single member", caption, header, rows, exact)
