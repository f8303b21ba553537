"""The paper's four tables with its marks. Under each of our rows stands the published one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from lkgym.agents.prediction import LOOKS
from lkgym.experiment.report.cells import BLANK, Cell, Table, number, p_text, words
from lkgym.experiment.statistics.oracles import ORACLES
from lkgym.experiment.statistics.resampling import STRICT_LEVEL
from lkgym.studies.carchrae_beck import published
from lkgym.studies.carchrae_beck.methods import ALL, ENDS, FULL, NO_COM, PREDICTORS, SWITCHING, Methods
from lkgym.studies.ratios import HEADER, error_ratios, ratio_cells

BEST_PURE = "best-pure"
BEST_SUBSET, BEST_INSTANCE = ORACLES
_CHOOSERS = [*PREDICTORS, *ORACLES]  # which end on one member
_SHARES = ENDS / LOOKS
_LIMITS = ["Method", *(f"{share:.0%}" for share in _SHARES)]
_TEST = f"Marks are the randomised paired t test over instances, at p ≤ {STRICT_LEVEL}:"
_BY_SET = "MFB, and MRE in percent, against the best cost of any"
_BY_LIMIT = "MRE in percent on all test instances, at each tenth of the budget."

type Published = Mapping[str, list[published.Figure]]


def table_1(learning: Methods) -> Table:
    def mark(method: str, subset: str) -> str:
        if learning.beats(method, learning.pure, subset):
            return "*"
        return "†" if all(learning.beats(other, [method], subset) for other in learning.pure) else ""

    exact = _by_set(learning, learning.pure, mark, published.TABLE_1)
    caption = f"{_BY_SET} single run. {_TEST} * better than all other members, † worse than all."
    return _table(1, "the members on the learning set", " ".join([caption, *learning.notes]), exact)


def table_2(test: Methods) -> Table:
    switching = [*SWITCHING[:2], *_users(test)]

    def mark(method: str, subset: str) -> str:
        rivals = _CHOOSERS if method in _CHOOSERS else [*PREDICTORS, BEST_SUBSET, *switching]
        return "" if method in test.pure else _mark(test, method, rivals, subset, FULL)

    exact = _by_set(test, [*test.pure, *_CHOOSERS, *switching], mark, published.TABLE_2)
    caption = (
        f"{_BY_SET} run. {_TEST} * better than every member, † worse than the best member, ‡ better than "
        "all the other predictors and oracles or, for switching, than all other control but best-instance."
    )
    return _table(2, "the test set", " ".join([caption, *test.notes]), exact)


def table_3(test: Methods) -> Table:
    control = [*PREDICTORS, *SWITCHING, NO_COM, *_users(test)]

    def mark(method: str, limit: int) -> str:
        return "" if method == BEST_PURE else _mark(test, method, [*control, *test.pure], ALL, limit)

    exact = _by_limit(test, [BEST_PURE, *control], mark, published.TABLE_3)
    marks = "* better than every member, ‡ better than all others, † worse than the best member."
    return _table(3, "time limits", f"{_BY_LIMIT} {_TEST} {marks}", exact)


def table_4(test: Methods) -> Table:
    contests = {"rl_double": (BEST_SUBSET, "*"), BEST_INSTANCE: ("rl_double", "‡")}

    def mark(method: str, limit: int) -> str:
        rival, sign = contests.get(method, (method, ""))
        return sign if test.beats(method, [rival], ALL, limit) else ""

    exact = _by_limit(test, ["rl_double", *ORACLES], mark, published.TABLE_4)
    marks = "* rl_double is better than best-subset, ‡ best-instance is better than rl_double."
    return _table(4, "switching against the oracles", f"{_BY_LIMIT} {_TEST} {marks}", exact)


def ratios(test: Methods) -> Table:
    """The paper's main result, in one figure for each way of switching."""
    pure, names = test.best_pure(), [*SWITCHING, NO_COM, *_users(test)]
    errors = np.array([test.errors(name) for name in names])
    exact = pd.DataFrame({"method": names, "member": pure, "mre": errors.mean(axis=1)})
    exact = exact.join(error_ratios(errors, test.errors(pure)))
    exact["p_value"] = [test.p(name, pure) for name in names]
    paper = {name: row[FULL][0] for name, row in published.TABLE_3.items()}
    exact["paper_ratio"] = exact["method"].map(paper) / paper[BEST_PURE]
    rows = [
        [
            words(row.method),
            number(100 * row.mre, ".2f"),
            *ratio_cells(row),
            number(row.p_value, p_text),
            number(row.paper_ratio, ".2f", "published"),
        ]
        for row in exact.itertuples()
    ]
    caption = (
        f"Each MRE at the whole budget, over the {100 * test.mre(pure):.2f}% of {pure}, the best member "
        "here. The interval is a paired bootstrap over instances, and p the randomised paired t test."
    )
    header = ["Method", "MRE %", *HEADER, "p", "Paper"]
    return Table("ratios", "Error beside the best member's", caption, header, rows, exact)


def prediction_times(looks: Mapping[str, Sequence[int]], members: int) -> Table:
    times = {name: members * np.array(counts) / LOOKS for name, counts in looks.items()}
    rows: list[list[str | Cell]] = [
        [name, *(number(100 * time, ".1f") for time in row)] for name, row in times.items()
    ]
    caption = (
        "The time for which the members are tried, in percent of the whole budget, as chosen on the learning "
        "set for each limit. At the last limit, the paper's Bayes took 22.5%."
    )
    exact = pd.DataFrame({"limit": _SHARES, **times})
    return Table("prediction-times", "Prediction times", caption, _LIMITS, rows, exact, dense=True)


def _users(test: Methods) -> list[str]:
    return [name for name in test.costs if name not in (*test.pure, *_CHOOSERS, *SWITCHING, NO_COM)]


def _mark(test: Methods, method: str, rivals: Sequence[str], subset: str, limit: int) -> str:
    if test.beats(test.best_pure(subset, limit), [method], subset, limit):
        return "†"
    if test.beats(method, rivals, subset, limit):
        return "‡"
    return "*" if test.beats(method, test.pure, subset, limit) else ""


def _by_set(
    methods: Methods, names: Sequence[str], mark: Callable[[str, str], str], paper: Published
) -> pd.DataFrame:
    entries = []
    for name, subset in product(names, methods.set_names):
        entry = {"method": name, "set": subset, "mfb": methods.mfb(name, subset)}
        entry |= {"mre": methods.mre(name, subset), "mark": mark(name, subset)}
        if name in paper and subset in published.SETS:
            place = 2 * published.SETS.index(subset)
            (mfb, _), (mre, sign) = paper[name][place : place + 2]
            entry |= {"paper_mfb": mfb, "paper_mre": mre, "paper_mark": sign}
        entries.append(entry)
    return pd.DataFrame(entries)


def _by_limit(
    test: Methods, names: Sequence[str], mark: Callable[[str, int], str], paper: Published
) -> pd.DataFrame:
    entries = []
    for name, (limit, share) in product(names, enumerate(_SHARES)):
        mre = test.mre(test.best_pure(ALL, limit) if name == BEST_PURE else name, ALL, limit)
        entry = {"method": name, "limit": share, "mre": mre, "mark": mark(name, limit)}
        if name in paper:
            entry["paper_mre"], entry["paper_mark"] = paper[name][limit]
        entries.append(entry)
    return pd.DataFrame(entries)


def _table(place: int, title: str, caption: str, exact: pd.DataFrame) -> Table:
    """`exact` has a row for each method and set, or for each method and limit."""
    rows = []
    for method, own in exact.groupby("method", sort=False):
        rows.append([words(method.removeprefix("single:")), *_cells(own, "", "")])
        if "paper_mre" in own and own["paper_mre"].notna().any():
            rows.append([words("  paper", "published"), *_cells(own, "paper_", "published")])
    header = _LIMITS
    if by_set := "set" in exact:
        header = [
            "Method",
            *(f"{name} {measure}" for name in exact["set"].unique() for measure in ("MFB", "MRE")),
        ]
    return Table(f"table-{place}", f"Table {place}: {title}", caption, header, rows, exact, dense=not by_set)


def _cells(entries: pd.DataFrame, prefix: str, style: str) -> Iterator[Cell]:
    for entry in entries.to_dict("records"):
        if "mfb" in entry:
            yield number(entry[f"{prefix}mfb"], ".2f", style)
        mre = entry[f"{prefix}mre"]
        yield Cell(BLANK if np.isnan(mre) else f"{100 * mre:.2f}{entry[f'{prefix}mark']}", style)
