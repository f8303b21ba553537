"""The tables of a section."""

from collections import defaultdict
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from lkgym.experiment.report.cells import (
    BLANK,
    STARS,
    Cell,
    Table,
    cost_text,
    number,
    p_text,
    percent_format,
    stars,
    words,
)
from lkgym.experiment.report.section import Section
from lkgym.experiment.report.timelines import TENTHS, TIMES
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.oracles import family
from lkgym.experiment.statistics.resampling import CONFIDENCE, LEVEL
from lkgym.experiment.statistics.wording import counted

MOST_ROWS = 200  # of instances or episodes on the page; the CSV file has all
MOST_SUBSETS = 12
MOST_AGENTS = 40  # as the columns of a table
_INTERVAL, _P = f"{CONFIDENCE:.0%} interval", "p against first"
_SHADES = {"": "", "*": " {}", "**": " {} strict"}


def ranking(section: Section, comparison: Comparison) -> Table:
    remarks = ["; ".join(section.remarks(agent)) for agent in comparison.agents]
    columns, instances = _ranking_columns(comparison), len(comparison.pairing.instances)
    if any(remarks):
        columns["Remarks"] = [words(remark) for remark in remarks]
    caption = (
        f"{counted(comparison.rows.shape[1], 'episode')} for each agent, on {counted(instances, 'instance')}."
        f" {comparison.references.describe()} MRE is the mean deviation from it, and MFB the share of "
        "episodes that reach it. Best deviation takes each instance's best seed, and the anytime score "
        "is the mean error over the budget. p is the randomised paired t test, with Holm's correction over "
        f"all pairs ({STARS}). A new Wilcoxon rank begins where an agent is beaten at p ≤ {LEVEL}, "
        "uncorrected. Pairing by run treats seeds as independent, so it speaks only of these instances."
    )
    if comparison.oracle.any():
        caption += " Oracles pick a single member with hindsight."
    exact = comparison.ranking.assign(remarks=remarks)
    return Table("ranking", "Ranking", caption, list(columns), zip(*columns.values(), strict=True), exact)


def brief(section: Section, comparison: Comparison) -> list[Table]:
    """The ranking and the shares of the time, narrow enough for a terminal."""
    columns = _ranking_columns(comparison)
    agents = [
        agent._replace(text=f"{agent.text} ({'; '.join(remarks)})")
        if (remarks := section.remarks(agent.text))
        else agent
        for agent in columns["Agent"]
    ]
    rows = zip(agents, *(columns[title] for title in ("MRE %", _INTERVAL, "MFB", _P)), strict=True)
    test = f"p: paired t test against the first, Holm-corrected ({STARS}).\n" if len(agents) > 1 else ""
    header = ["Agent", "MRE %", _INTERVAL, "MFB", "p"]
    tables = [Table("ranking", "", test + comparison.references.describe(), header, rows)]
    shares = section.time_shares()
    lists = [
        [agent, _largest_first(section.members, shares[place])]
        for place in comparison.contenders
        if section.episodes.contestants[agent := comparison.agents[place]].entry.member is None
        or len(agents) == 1
    ]
    if lists:
        tables.append(Table("time-shares", "", "", ["Agent", "Members' shares of the time"], lists))
    return tables


def _ranking_columns(comparison: Comparison) -> dict[str, list[Cell]]:
    percent, columns = percent_format(comparison.mre), defaultdict(list)
    for place, row in enumerate(comparison.ranking.itertuples()):
        style = "oracle" if row.oracle else "best" if row.rank == 1 else ""
        interval = f"[{percent(row.mre_low)}, {percent(row.mre_high)}]"
        p = f"{stars(row.p_value)} {p_text(row.p_value)}".strip()
        cells = {
            "Rank": number(row.rank),
            "Agent": words(row.agent, style),
            "MRE %": number(row.mre, percent, style),
            _INTERVAL: Cell(interval if row.instances > 1 else BLANK, style),
            _P: Cell(BLANK if place == comparison.contenders[0] else p, style),
            "MFB": number(row.mfb, ".3f", style),
            "Best dev. %": number(row.best_deviation / 100, percent, style),
            "Anytime %": number(row.anytime, percent, style),
            "Wilcoxon rank": number(row.wilcoxon_rank, "", style),
            "Wilcoxon by run": number(row.wilcoxon_by_run_rank, "", style),
        }
        for title, cell in cells.items():
            columns[title].append(cell)
    return columns


def _largest_first(members: list[str], shares: np.ndarray) -> str:
    used = [
        (members[place], shares[place]) for place in np.argsort(-shares, kind="stable") if shares[place] > 0
    ]
    return " ".join(f"{member}={share:.{0 if share >= 0.0095 else 1}%}" for member, share in used) or BLANK


def pairwise(comparison: Comparison) -> Table:
    mre, rows = comparison.mre, []
    percent = percent_format(mre)
    for place, agent in enumerate(_agents(comparison)):
        rows.append([agent])
        for other, p in enumerate(comparison.corrected[place, :MOST_AGENTS]):
            shade = _SHADES[stars(p)].format("better" if place < other else "worse")
            rows[-1].append(
                Cell("" if other == place else percent(mre[place] - mre[other]) + stars(p), shade)
            )
    caption = (
        "The row's MRE less the column's, in percentage points, so that below zero the row is better. "
        f"Marks are the randomised paired t test over instances, with Holm's correction for "
        f"{counted(len(comparison.p_values), 'pair')} ({STARS}). {comparison.references.describe()}"
        f"{_cut(len(mre), MOST_AGENTS, 'columns')}"
    )
    header = ["Agent", *_as_columns(_agents(comparison)[:MOST_AGENTS])]
    return Table("pairwise", "Pairwise tests", caption, header, rows, comparison.pairwise(), len(mre) > 8)


def time_limits(section: Section, comparison: Comparison) -> Table:
    errors = [comparison.errors_of(section.episodes.curves[:, tenth]) for tenth in TENTHS]
    mre = np.array([each.mean(axis=1) for each in errors]).T
    rows = _grid(comparison, mre, percent_format(mre[:, -1]))
    leads = np.full(mre.shape, np.nan)
    for column, (leader, p) in enumerate(map(comparison.lead_p, errors)):
        cell, leads[leader, column] = rows[leader][column + 1], p
        rows[leader][column + 1] = cell._replace(text=f"{stars(p)}{cell.text}")
    caption = (
        "MRE in percent at each tenth of the budget, read from the same episodes. The lowest is bold, and "
        f"marked if it beats every other agent in an uncorrected t test of its own ({STARS}). "
        f"{comparison.references.describe()}"
    )
    seconds = TIMES[TENTHS] * (comparison.budget or np.nan)
    limits = {"share": TIMES[TENTHS].round(1), "seconds": seconds.round(12)}
    exact = _long(comparison, limits, mre=mre, lead_p=leads)
    header = ["Agent", *(f"{share:.0%}" for share in TIMES[TENTHS])]
    return Table("time-limits", "Time limits", caption, header, rows, exact)


def subsets(comparison: Comparison) -> Table | None:
    """Nothing where the labels give one subset, or so many that they are no subsets."""
    subset, names = pd.factorize(np.array([family(label) for label in comparison.pairing.instances]))
    if not 1 < len(names) <= min(MOST_SUBSETS, len(subset) - 1):
        return None
    sizes = np.bincount(subset)
    weights = (subset[:, None] == np.arange(len(names))) / sizes
    mre, mfb = comparison.errors @ weights, comparison.fraction_best @ weights
    rows = _grid(comparison, mre, percent_format(mre))
    for row, shares in zip(rows, mfb, strict=True):
        row[1:] = [
            Cell(f"{cell.text} ({share:.2f})", cell.style)
            for cell, share in zip(row[1:], shares, strict=True)
        ]
    caption = (
        "MRE in percent, with MFB in brackets, for each family of instance names. "
        f"{comparison.references.describe()}"
    )
    header = ["Agent", *(f"{name}, n = {size:,}" for name, size in zip(names, sizes, strict=True))]
    exact = _long(comparison, {"subset": names, "instances": sizes}, mre=mre, mfb=mfb)
    return Table("subsets", "Subsets", caption, header, rows, exact, len(names) > 6)


def time_shares(section: Section, comparison: Comparison) -> Table:
    shares = section.time_shares()
    rows = [
        [agent, *(Cell(f"{100 * share:.1f}" if share else BLANK, _shade(share)) for share in row)]
        for agent, row in zip(_agents(comparison), shares, strict=True)
    ]
    header = ["Agent", *_as_columns([Cell(name) for name in section.members])]
    exact = _long(comparison, {"member": section.members}, share=shares).drop(columns="reference")
    caption = "Each member's percentage of the time that the members used, on the ranked episodes."
    return Table("time-shares", "Shares of the time", caption, header, rows, exact, len(section.members) > 8)


def instances(
    section: Section, comparison: Comparison, unfair: Collection[str] = (), name: str = "instances"
) -> Table:
    """Like the oracles, the `unfair` agents do not compete for the lowest of a row."""
    aside = comparison.oracle | [agent in unfair for agent in comparison.agents]
    errors, references, pairing = comparison.errors, comparison.references, comparison.pairing
    percent, maximise, rows = percent_format(errors), section.plan.maximise, []
    behind = (errors - errors[~aside].min(axis=0))[:, :MOST_ROWS]
    # Each shade takes an equal number of the cells that are behind.
    shades = np.searchsorted(np.sort(behind[behind > 0]), behind, side="right") / max((behind > 0).sum(), 1)
    for place, label in enumerate(pairing.instances[:MOST_ROWS]):
        row = [
            words(label),
            Cell(cost_text(references.costs[place], maximise)),
            words(references.kinds[place]),
        ]
        for agent, oracle in enumerate(aside[:MOST_AGENTS]):
            style = f"{_emphasis(behind[agent, place] == 0, oracle)} {_shade(shades[agent, place])}"
            row.append(Cell(percent(errors[agent, place]), style))
        rows.append(row)
    caption = (
        "Mean relative error over the seeds, in percent. The lowest of a row is bold, and darker is further "
        f"behind. {references.describe()}{_cut(len(pairing.instances))}"
        f"{_cut(len(errors), MOST_AGENTS, 'agents')}"
    )
    header = ["Instance", "Reference", "Kind", *_as_columns(_agents(comparison)[:MOST_AGENTS])]
    costs = comparison.column("cost")
    about = {
        "instance": pairing.instances,
        "seeds": np.bincount(pairing.instance),
        "reference_cost": references.costs,
    }
    exact = _long(
        comparison,
        about | {"reference": references.kinds},
        cost_mean=pairing.mean(costs),
        cost_best=pairing.least(costs),
        mre=errors,
        mfb=comparison.fraction_best,
    )
    return Table(name, name.replace("-", " ").capitalize(), caption, header, rows, exact, len(errors) > 6)


def gaps(section: Section) -> Table:
    listed = section.episodes.gaps
    rows = [
        [gap.status, gap.agent, gap.instance, number(gap.seed), gap.key, words(gap.cause, "long")]
        for gap in listed[:MOST_ROWS]
    ]
    header = ["Status", "Agent", "Instance", "Seed", "Key", "Cause"]
    caption = (
        f"{section.tally()} Run the same command with resume=FOLDER to play the rest.{_cut(len(listed))}"
    )
    exact = pd.DataFrame(listed)
    return Table("unfinished", "Failed and missing episodes", caption, header, rows, exact, dense=True)


def _agents(comparison: Comparison) -> list[Cell]:
    return [
        words(f"{agent} (oracle)", "oracle") if oracle else words(agent)
        for agent, oracle in zip(comparison.agents, comparison.oracle, strict=True)
    ]


def _as_columns(names: list[Cell]) -> list[Cell]:
    """Many names are turned on their side, so that the table fits the page."""
    return [Cell(name.text, "turned" if len(names) > 6 else "") for name in names]


def _grid(comparison: Comparison, values: np.ndarray, write: Callable[[float], str]) -> list[list[Cell]]:
    """A row an agent, with the lowest of each column in bold."""
    lowest = values == values[comparison.contenders].min(axis=0)
    return [
        [agent, *(Cell(write(value), _emphasis(low, oracle)) for value, low in zip(row, lows, strict=True))]
        for agent, oracle, row, lows in zip(
            _agents(comparison), comparison.oracle, values, lowest, strict=True
        )
    ]


def _long(comparison: Comparison, columns: dict[str, object], **values: np.ndarray) -> pd.DataFrame:
    """A row for each cell of some [agent, column] arrays, so that no name becomes a CSV header."""
    agents = pd.DataFrame({"agent": comparison.agents, "oracle": comparison.oracle})
    frame = agents.merge(pd.DataFrame(columns), how="cross")
    frame = frame.assign(**{name: array.ravel() for name, array in values.items()})
    return frame if "reference" in frame else frame.assign(reference=comparison.references.kind)


def _emphasis(lowest: bool, oracle: bool) -> str:
    return "oracle" if oracle else "best" if lowest else ""


def _shade(share: float) -> str:
    return f"shade{int(np.ceil(4 * share))}" if share > 0 else ""


def _cut(count: int, limit: int = MOST_ROWS, noun: str = "rows") -> str:
    return f" These are the first {limit} of {count:,} {noun}; the CSV file has all." if count > limit else ""
