"""How far the fair rows are from the portfolio's expert."""

import numpy as np
import pandas as pd

from lkgym.experiment.report.cells import Table, number, p_text, percent_format, words
from lkgym.experiment.report.section import Section
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.resampling import LEVEL, flips_for, holm, paired_t_test
from lkgym.studies.headroom.stages import RANDOM
from lkgym.studies.ratios import HEADER, error_ratios, ratio_cells, ratio_text

TRAINED, HINDSIGHT = "best in training", "best here"


def experts(section: Section, comparison: Comparison) -> list[str]:
    """Whatever its label, an expert is an agent that gave the members no time when others did."""
    idle = ~section.time_shares().any(axis=1)
    return (
        []
        if idle.all()
        else [agent for agent, is_idle in zip(comparison.agents, idle, strict=True) if is_idle]
    )


def against(
    comparison: Comparison, expert: str, controllers: list[str], trained: str, best: str
) -> pd.DataFrame:
    """A row for each controller, and for the best single member in training and here, which may be one."""
    choices = dict.fromkeys(controllers, "")
    choices |= {trained: f"{TRAINED} and here"} if trained == best else {trained: TRAINED, best: HINDSIGHT}
    rows, base = (
        np.array([comparison.agents.index(agent) for agent in choices]),
        comparison.agents.index(expert),
    )
    errors = comparison.errors
    p_values = paired_t_test(errors, rows, np.full_like(rows, base), flips_for(len(rows)))
    exact = pd.DataFrame(
        {"agent": list(choices), "choice": list(choices.values()), "mre": comparison.mre[rows]}
    )
    exact = exact.assign(expert_mre=comparison.mre[base]).join(error_ratios(errors[rows], errors[base]))
    return exact.assign(p_value=holm(p_values), reference=comparison.references.kind)


def verdict(exact: pd.DataFrame) -> str:
    percent = percent_format(exact[["mre", "expert_mre"]].to_numpy())
    lines = [f"The expert has an MRE of {percent(exact['expert_mre'][0])}%."]
    for row in exact.itertuples():
        if row.agent != RANDOM and not row.choice:
            continue
        who = f"The fixed member that is {row.choice}, {row.agent}," if row.choice else "Random choice"
        size = (
            f"{percent(row.mre)}%" if np.isnan(row.ratio) else f"{ratio_text(row)} times the expert's error"
        )
        side = "more" if row.mre > row.expert_mre else "less"
        sure = f"significantly {side}" if row.p_value <= LEVEL else "no significant difference"
        lines.append(f"{who} has {size}: {sure}.")
    return " ".join(lines)


def table(exact: pd.DataFrame) -> Table:
    percent = percent_format(exact[["mre", "expert_mre"]].to_numpy())
    rows = [
        [
            words(row.agent + (row.choice and f" ({row.choice})")),
            number(row.mre, percent),
            *ratio_cells(row),
            number(row.p_value, p_text),
        ]
        for row in exact.itertuples()
    ]
    caption = (
        f"The ratio is the row's MRE over the expert's, which is {percent(exact['expert_mre'][0])}%, with a "
        "paired bootstrap interval over instances. It is blank if the expert has no error, or the row is "
        "below the references. p is the randomised paired t test against the expert, Holm-corrected over "
        "these rows."
    )
    return Table(
        "expert", "Error beside the expert's", caption, ["Agent", "MRE %", *HEADER, "p"], rows, exact
    )
