"""The paper's four tables with its marks. Under each of our rows stands the published one."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lkgym.agents.prediction import LOOKS
from lkgym.experiment.report.cells import BLANK, Cell, Table
from lkgym.experiment.statistics.oracles import ORACLES
from lkgym.experiment.statistics.resampling import STRICT_LEVEL
from lkgym.studies.carchrae_beck import published
from lkgym.studies.carchrae_beck.methods import ALL, ENDS, FULL, NO_COM, PREDICTORS, SWITCHING, Methods

BEST_PURE = "best-pure"
BEST_SUBSET, BEST_INSTANCE = ORACLES
_CHOOSERS = [*PREDICTORS, *ORACLES]  # which end on one member
_SHARES = ENDS / LOOKS
_TEST = f"Marks are the randomised paired t test over instances, at p ≤ {STRICT_LEVEL}:"
_BY_SET = "MFB, and MRE in percent, against the best cost of any"
_BY_LIMIT = "MRE in percent on all test instances, at each tenth of the budget."


def table_1(learning: Methods) -> Table:
    def mark(method: str, subset: str) -> str:
        if learning.beats(method, learning.pure, subset):
            return "*"
        return "†" if all(learning.beats(other, [method], subset) for other in learning.pure) else ""

    caption = f"{_BY_SET} single run. {_TEST} * better than all other members, † worse than all."
    rows, header, exact = _by_set(learning, learning.pure, mark, published.TABLE_1)
    return Table("table-1", "Table 1: the members on the learning set", caption, header, rows, exact)


def table_2(test: Methods) -> Table:
    switching = [*SWITCHING[:2], *_users(test)]

    def mark(method: str, subset: str) -> str:
        if method in test.pure:
            return ""
        rivals = _CHOOSERS if method in _CHOOSERS else [*PREDICTORS, BEST_SUBSET, *switching]
        return _mark(test, method, rivals, subset, FULL)

    caption = (
        f"{_BY_SET} run. {_TEST} * better than every member, † worse than the best member, ‡ better than "
        "all the other predictors and oracles or, for switching, than all other control but best-instance."
    )
    rows, header, exact = _by_set(test, [*test.pure, *_CHOOSERS, *switching], mark, published.TABLE_2)
    return Table("table-2", "Table 2: the test set", caption, header, rows, exact)


def table_3(test: Methods) -> Table:
    control = [*PREDICTORS, *SWITCHING, NO_COM, *_users(test)]

    def mark(method: str, limit: int) -> str:
        return "" if method == BEST_PURE else _mark(test, method, [*control, *test.pure], ALL, limit)

    caption = (
        f"{_BY_LIMIT} {_TEST} * better than every member, ‡ better than all others, "
        "† worse than the best member."
    )
    rows, header, exact = _by_limit(test, [BEST_PURE, *control], mark, published.TABLE_3)
    return Table("table-3", "Table 3: time limits", caption, header, rows, exact, dense=True)


def table_4(test: Methods) -> Table:
    contests = {"rl_double": (BEST_SUBSET, "*"), BEST_INSTANCE: ("rl_double", "‡")}

    def mark(method: str, limit: int) -> str:
        rival, sign = contests.get(method, (method, ""))
        return sign if test.beats(method, [rival], ALL, limit) else ""

    caption = (
        f"{_BY_LIMIT} {_TEST} * rl_double is better than best-subset, "
        "‡ best-instance is better than rl_double."
    )
    rows, header, exact = _by_limit(test, ["rl_double", *ORACLES], mark, published.TABLE_4)
    return Table(
        "table-4", "Table 4: switching against the oracles", caption, header, rows, exact, dense=True
    )


def prediction_times(looks: Mapping[str, Sequence[int]], members: int) -> Table:
    times = {name: members * np.array(counts) / LOOKS for name, counts in looks.items()}
    rows = [[Cell(name, "text"), *(Cell(f"{100 * time:.1f}") for time in row)] for name, row in times.items()]
    caption = (
        "The time for which the members are tried, in percent of the whole budget, as chosen on the learning "
        "set for each limit. At the last limit, the paper's Bayes took 22.5%."
    )
    exact = pd.DataFrame({"limit": _SHARES, **times})
    return Table("prediction-times", "Prediction times", caption, _limit_header(), rows, exact, dense=True)


def _users(test: Methods) -> list[str]:
    return [name for name in test.costs if name not in (*test.pure, *_CHOOSERS, *SWITCHING, NO_COM)]


def _mark(test: Methods, method: str, rivals: Sequence[str], subset: str, limit: int) -> str:
    if test.beats(test.best_pure(subset, limit), [method], subset, limit):
        return "†"
    if test.beats(method, rivals, subset, limit):
        return "‡"
    return "*" if test.beats(method, test.pure, subset, limit) else ""


Grid = tuple[list[list[Cell]], list[Cell], pd.DataFrame]
Published = Mapping[str, list[published.Figure]]


def _by_set(
    methods: Methods, names: Sequence[str], mark: Callable[[str, str], str], paper: Published
) -> Grid:
    entries = []
    for name in names:
        for subset in methods.set_names:
            entry = {"method": name, "set": subset, "mfb": methods.mfb(name, subset)}
            entry |= {"mre": methods.mre(name, subset), "mark": mark(name, subset)}
            if name in paper and subset in published.SETS:
                place = 2 * published.SETS.index(subset)
                (mfb, _), (mre, sign) = paper[name][place : place + 2]
                entry |= {"paper_mfb": mfb, "paper_mre": mre, "paper_mark": sign}
            entries.append(entry)
    titles = [f"{subset} {measure}" for subset in methods.set_names for measure in ("MFB", "MRE")]
    return _rows(entries, names), [Cell("Method", "text"), *map(Cell, titles)], pd.DataFrame(entries)


def _by_limit(test: Methods, names: Sequence[str], mark: Callable[[str, int], str], paper: Published) -> Grid:
    entries = []
    for name in names:
        for limit, share in enumerate(_SHARES):
            mre = test.mre(test.best_pure(ALL, limit) if name == BEST_PURE else name, ALL, limit)
            entry = {"method": name, "limit": share, "mre": mre, "mark": mark(name, limit)}
            if name in paper:
                entry["paper_mre"], entry["paper_mark"] = paper[name][limit]
            entries.append(entry)
    return _rows(entries, names), _limit_header(), pd.DataFrame(entries)


def _limit_header() -> list[Cell]:
    return [Cell("Method", "text"), *(Cell(f"{share:.0%}") for share in _SHARES)]


def _rows(entries: list[dict[str, Any]], names: Sequence[str]) -> list[list[Cell]]:
    rows = []
    for name in names:
        own = [entry for entry in entries if entry["method"] == name]
        sources = [(name.removeprefix("single:"), "", "")] + [("  paper", "paper_", "published")] * any(
            "paper_mre" in e for e in own
        )
        for label, prefix, style in sources:
            texts = [text for entry in own for text in _texts(entry, prefix)]
            rows.append([Cell(label, f"text {style}"), *(Cell(text, style) for text in texts)])
    return rows


def _texts(entry: dict[str, Any], prefix: str) -> list[str]:
    if f"{prefix}mre" not in entry:
        return [BLANK] * (1 + ("mfb" in entry))
    mre = f"{100 * entry[f'{prefix}mre']:.2f}{entry[f'{prefix}mark']}"
    return [f"{entry[f'{prefix}mfb']:.2f}", mre] if "mfb" in entry else [mre]
