"""The tables of a section."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from lkgym.experiment.report import cells
from lkgym.experiment.report.cells import (
    BLANK,
    STARS,
    Cell,
    Table,
    estimate_text,
    interval_text,
    number,
    percent_format,
    stars,
    words,
)
from lkgym.experiment.report.section import Section
from lkgym.experiment.report.timelines import TENTHS, TIMES
from lkgym.experiment.statistics.cautions import counted
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.oracles import family
from lkgym.experiment.statistics.resampling import CONFIDENCE, LEVEL

MOST_ROWS = 200  # of instances or episodes on the page; the CSV file has all
MOST_SUBSETS = 12
MOST_AGENTS = 40  # as the columns of a table
_INTERVAL, _P = f"{CONFIDENCE:.0%} interval", "p against first"
_SHADES = {"": "", "*": " {}", "**": " {} strict"}


def ranking(section: Section, comparison: Comparison) -> Table:
    remarks = ["; ".join(section.remarks(agent)) for agent in comparison.agents]
    rows, instances = _ranking_rows(comparison), len(comparison.pairing.instances)
    if any(remarks):
        rows = [row | {"Remarks": words(remark)} for row, remark in zip(rows, remarks, strict=True)]
    caption = (
        f"{counted(comparison.rows.shape[1], 'episode')} for each agent"
        f"{' and training seed' if comparison.training_seeds else ''}, on {counted(instances, 'instance')}."
        f" {comparison.references.describe()} MRE is the mean deviation from it, and MFB the share of "
        "episodes that reach it. Best deviation takes each instance's best seed, and the anytime score "
        "is the mean error over the budget. p is the randomised paired t test, with Holm's correction over "
        f"all pairs ({STARS}). A new Wilcoxon rank begins where an agent is beaten at p ≤ {LEVEL}, "
        "uncorrected. Pairing by run treats seeds as independent, so it speaks only of these instances."
    )
    if comparison.score:
        caption += (
            f" {_on_score(comparison)} It is taken on errors that are normalised for each kind and size of "
            "instance, and so is the error ratio to the yardstick."
        )
    if comparison.training_seeds:
        caption += " Intervals and tests allow for the spread of a method's training seeds."
    if comparison.oracle.any():
        caption += " Oracles pick a single member with hindsight."
    exact = comparison.ranking.assign(remarks=remarks)
    return Table("ranking", "Ranking", caption, list(rows[0]), [row.values() for row in rows], exact)


def _on_score(comparison: Comparison) -> str:
    assert comparison.score
    random, yardstick = (
        comparison.agents[end] for end in (comparison.score.random, comparison.score.yardstick)
    )
    return f"The score is 0 for {random} and 1 for {yardstick}."


def brief(section: Section, comparison: Comparison) -> list[Table]:
    """The ranking and the shares of the time, narrow enough for a terminal."""
    titles, rows, shares = ["MRE %", _INTERVAL, "Score" if comparison.score else "MFB", _P], [], []
    ranked = _ranking_rows(comparison)
    for agent, row, share in zip(comparison.agents, ranked, section.time_shares(), strict=True):
        remarks = "; ".join(section.remarks(agent))
        name = Cell(f"{agent} ({remarks})" if remarks else agent, row["Agent"].style)
        rows.append([name, *(row[title] for title in titles)])
        if any(
            each.entry.member is None or len(comparison.agents) == 1 for each in section.contestants(agent)
        ):
            shares.append([agent, _largest_first(section.members, share)])
    test = f"p: paired t test against the first, Holm-corrected ({STARS}).\n" if len(rows) > 1 else ""
    caption = (
        test + comparison.references.describe() + (f"\n{_on_score(comparison)}" if comparison.score else "")
    )
    tables = [Table("ranking", "", caption, ["Agent", *titles[:-1], "p"], rows)]
    if shares and not section.is_drawn:
        tables.append(Table("time-shares", "", "", ["Agent", "Members' shares of the time"], shares))
    return tables


def _ranking_rows(comparison: Comparison) -> list[dict[str, Cell]]:
    percent, rows = percent_format(comparison.mre), []
    for place, row in enumerate(comparison.ranking.itertuples()):
        style = "oracle" if row.oracle else "best" if row.rank == 1 else ""
        interval = interval_text(row.mre_low, row.mre_high, percent)
        scores = {"Score": "score", "Error ratio": "error_ratio"} if comparison.score else {}
        p = f"{stars(row.p_value)} {cells.p_text(row.p_value)}".strip()
        columns = {
            "Rank": number(row.rank),
            "Agent": words(row.agent, style),
            "MRE %": number(row.mre, percent, style),
            _INTERVAL: Cell(interval if row.instances > 1 else BLANK, style),
            **{title: Cell(estimate_text(row, name), style) for title, name in scores.items()},
            _P: Cell(BLANK if place == comparison.contenders[0] else p, style),
            "MFB": number(row.mfb, ".3f", style),
            "Best dev. %": number(row.best_deviation / 100, percent, style),
            "Anytime %": number(row.anytime, percent, style),
            "Wilcoxon rank": number(row.wilcoxon_rank, "", style),
            "Wilcoxon by run": number(row.wilcoxon_by_run_rank, "", style),
        }
        rows.append(columns)
    return rows


def _largest_first(members: list[str], shares: np.ndarray) -> str:
    used = pd.Series(shares, members).sort_values(ascending=False, kind="stable")[: np.count_nonzero(shares)]
    texts = [f"{name}={share:.{0 if share >= 0.0095 else 1}%}" for name, share in used.items()]
    return " ".join(texts) or BLANK


def pairwise(comparison: Comparison) -> Table:
    mre, percent = comparison.mre, percent_format(comparison.mre)

    def cell(agent: int, other: int) -> Cell:
        mark = stars(comparison.corrected[agent, other])
        shade = _SHADES[mark].format("better" if agent < other else "worse")
        return Cell("" if other == agent else percent(mre[agent] - mre[other]) + mark, shade)

    caption = (
        "The row's MRE less the column's, in percentage points, so that below zero the row is better. "
        f"Marks are the randomised paired t test over instances, with Holm's correction for "
        f"{counted(len(comparison.p_values), 'pair')} ({STARS}). {comparison.references.describe()}"
        f"{_cut(len(mre), MOST_AGENTS, 'columns')}"
    )
    grid = _grid(comparison, _as_columns(comparison.labels[:MOST_AGENTS]), cell)
    return Table("pairwise", "Pairwise tests", caption, *grid, comparison.pairwise, len(mre) > 8)


def improvement(comparison: Comparison) -> Table:
    names = ["improvement", "improvement_low", "improvement_high"]
    square = np.full((len(comparison.agents),) * 2 + (3,), np.nan)
    square[comparison.pairs] = values = comparison.pairwise[names].to_numpy()
    square[comparison.pairs[::-1]] = 1 - values[:, [0, 2, 1]]

    def cell(agent: int, other: int) -> Cell:
        value, low, high = square[agent, other]
        return Cell("" if other == agent else f"{value:.2f} {interval_text(low, high)}")

    caption = (
        "The probability that the row has a lower mean error than the column on a random instance, each with "
        f"a random one of its training seeds. A tie counts half. {CONFIDENCE:.0%} intervals are in brackets."
        f"{_cut(len(square), MOST_AGENTS, 'columns')}"
    )
    grid = _grid(comparison, _as_columns(comparison.labels[:MOST_AGENTS]), cell)
    exact = comparison.pairwise[["agent", "other", *names]]
    return Table("improvement", "Probability of improvement", caption, *grid, exact, len(square) > 5)


def time_limits(section: Section, comparison: Comparison) -> Table:
    costs = section.episodes.curves.T[TENTHS]
    mre = np.array([comparison.errors_of(each).mean(axis=1) for each in costs]).T
    percent, styles = percent_format(mre[:, -1]), _emphasis(mre, comparison.oracle)
    leads = np.full(mre.shape, np.nan)
    for column, (leader, p) in enumerate(map(comparison.lead_p, costs)):
        leads[leader, column] = p
    header = [f"{share:.0%}" for share in TIMES[TENTHS]]
    grid = _grid(comparison, header, lambda *at: Cell(stars(leads[at]) + percent(mre[at]), styles[at]))
    caption = (
        "MRE in percent at each tenth of the budget, read from the same episodes. The lowest is bold, and "
        f"marked if it beats every other agent in an uncorrected t test of its own ({STARS}). "
        f"{comparison.references.describe()}"
    )
    seconds = TIMES[TENTHS] * (comparison.budget or np.nan)
    limits = {"share": TIMES[TENTHS].round(1), "seconds": seconds.round(12)}
    exact = _long(comparison, limits, mre=mre, lead_p=leads)
    return Table("time-limits", "Time limits", caption, *grid, exact)


def subsets(comparison: Comparison) -> Table | None:
    """Nothing where the labels give one subset, or so many that they are no subsets."""
    subset, names = pd.factorize(np.array([family(label) for label in comparison.pairing.instances]))
    if not 1 < len(names) <= min(MOST_SUBSETS, len(subset) - 1):
        return None
    sizes = np.bincount(subset)
    weights = (subset[:, None] == np.arange(len(names))) / sizes
    mre, mfb = comparison.errors @ weights, comparison.fraction_best @ weights
    percent, styles = percent_format(mre), _emphasis(mre, comparison.oracle)
    header = [f"{name}, n = {size:,}" for name, size in zip(names, sizes, strict=True)]
    grid = _grid(comparison, header, lambda *at: Cell(f"{percent(mre[at])} ({mfb[at]:.2f})", styles[at]))
    caption = (
        "MRE in percent, with MFB in brackets, for each family of instance names. "
        f"{comparison.references.describe()}"
    )
    exact = _long(comparison, {"subset": names, "instances": sizes}, mre=mre, mfb=mfb)
    return Table("subsets", "Subsets", caption, *grid, exact, len(names) > 6)


def time_shares(section: Section, comparison: Comparison) -> Table:
    shares, header = section.time_shares(), _as_columns(section.members)
    grid = _grid(comparison, header, lambda *at: number(100 * shares[at] or None, ".1f", _shade(shares[at])))
    exact = _long(comparison, {"member": section.members}, share=shares).drop(columns="reference")
    caption = "Each member's percentage of the time that the members used, on the ranked episodes."
    return Table("time-shares", "Shares of the time", caption, *grid, exact, len(section.members) > 8)


def instances(
    section: Section, comparison: Comparison, unfair: Collection[str] = (), name: str = "instances"
) -> Table:
    """Like the oracles, the `unfair` agents do not compete for the lowest of a row."""
    aside = comparison.oracle | [agent in unfair for agent in comparison.agents]
    errors, references, pairing = comparison.errors, comparison.references, comparison.pairing
    percent, styles, rows = percent_format(errors), _emphasis(errors, aside), []
    behind = (errors - errors[~aside].min(axis=0))[:, :MOST_ROWS]
    # Each shade takes an equal number of the cells that are behind.
    shades = np.searchsorted(np.sort(behind[behind > 0]), behind, side="right") / max((behind > 0).sum(), 1)
    for place, label in enumerate(pairing.instances[:MOST_ROWS]):
        reference = Cell(cells.cost_text(references.costs[place], section.plan.maximise))
        rows.append([words(label), reference, words(references.kinds[place])])
        for agent in range(min(len(errors), MOST_AGENTS)):
            at = agent, place
            rows[-1].append(Cell(percent(errors[at]), f"{styles[at]} {_shade(shades[at])}"))
    caption = (
        "Mean relative error over the seeds, in percent. The lowest of a row is bold, and darker is further "
        f"behind. {references.describe()}{_cut(len(pairing.instances))}"
        f"{_cut(len(errors), MOST_AGENTS, 'agents')}"
    )
    header: list[str | Cell] = [
        "Instance",
        "Reference",
        "Kind",
        *_as_columns(comparison.labels[:MOST_AGENTS]),
    ]
    about = {"instance": pairing.instances, "seeds": np.bincount(pairing.instance)}
    about |= {"reference_cost": references.costs, "reference": references.kinds}
    outcomes = {"cost_mean": pairing.mean(comparison.column("cost")), "cost_best": comparison.least("cost")}
    exact = _long(comparison, about, **outcomes, mre=errors, mfb=comparison.fraction_best)
    return Table(name, name.replace("-", " ").capitalize(), caption, header, rows, exact, len(errors) > 6)


def gaps(section: Section) -> Table:
    listed = section.episodes.gaps
    rows: list[list[str | Cell]] = [
        [gap.status, gap.agent, gap.instance, number(gap.seed), gap.key, words(gap.cause, "long")]
        for gap in listed[:MOST_ROWS]
    ]
    header = ["Status", "Agent", "Instance", "Seed", "Key", "Cause"]
    caption = (
        f"{section.tally()} Run the same command with resume=FOLDER to play the rest.{_cut(len(listed))}"
    )
    exact = pd.DataFrame(listed)
    return Table("unfinished", "Failed and missing episodes", caption, header, rows, exact, dense=True)


def _as_columns(names: list[str]) -> list[Cell]:
    """Many names are turned on their side, so that the table fits the page."""
    return [Cell(name, "turned" if len(names) > 6 else "") for name in names]


def _grid(
    comparison: Comparison, header: Sequence[str | Cell], cell: Callable[[int, int], Cell]
) -> tuple[list[str | Cell], list[list[Cell]]]:
    """The header and the rows of a table with a row for each agent."""
    rows = []
    for agent, label in enumerate(comparison.labels):
        name = words(label, "oracle" if comparison.oracle[agent] else "")
        rows.append([name, *(cell(agent, column) for column in range(len(header)))])
    return ["Agent", *header], rows


def _long(comparison: Comparison, columns: dict[str, object], **values: np.ndarray) -> pd.DataFrame:
    """A row for each cell of some [agent, column] arrays, so that no name becomes a CSV header."""
    agents = pd.DataFrame({"agent": comparison.agents, "oracle": comparison.oracle})
    frame = agents.merge(pd.DataFrame(columns), how="cross")
    frame = frame.assign(**{name: array.ravel() for name, array in values.items()})
    return frame if "reference" in frame else frame.assign(reference=comparison.references.kind)


def _emphasis(values: np.ndarray, aside: np.ndarray) -> np.ndarray:
    """Styles for [agent, column]. The lowest of a column is bold, and the agents aside do not compete."""
    return np.where(aside[:, None], "oracle", np.where(values == values[~aside].min(axis=0), "best", ""))


def _shade(share: float) -> str:
    return f"shade{int(np.ceil(4 * share))}" if share > 0 else ""


def _cut(count: int, limit: int = MOST_ROWS, noun: str = "rows") -> str:
    return f" These are the first {limit} of {count:,} {noun}; the CSV file has all." if count > limit else ""
