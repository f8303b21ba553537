"""The paper's claims, each judged by its own test at the whole budget."""

from typing import NamedTuple

import pandas as pd

from lkgym.experiment.report.cells import Table, p_text, words
from lkgym.experiment.statistics.oracles import ORACLES
from lkgym.experiment.statistics.resampling import STRICT_LEVEL, least_p
from lkgym.studies.carchrae_beck.methods import ALL, FULL, NO_COM, Methods
from lkgym.studies.carchrae_beck.published import BEYOND_PURE
from lkgym.studies.ratios import ratio_text

HELD, NOT_SHOWN, FAILED, UNTESTED = "held", "not shown", "failed", "too few instances"


class Claim(NamedTuple):
    claim: str
    verdict: str
    evidence: str


def judge(learning: Methods, test: Methods) -> list[Claim]:
    pure, (best_subset, best_instance) = test.best_pure(), ORACLES
    return [
        _no_member_dominates(learning),
        _better(test, "Sharing helps", "nl_double", NO_COM),
        _better(test, "Doubling helps", "rl_double", "rl_static"),
        _better(test, "Learning helps, with doubling", "rl_double", "nl_double"),
        _better(test, "Learning helps, with equal rounds", "rl_static", "nl_static"),
        _better(test, "rl_double beats the best member", "rl_double", pure),
        _better(test, "nl_double beats the best member", "nl_double", pure),
        _better(test, "rl_double beats best-subset", "rl_double", best_subset),
        _no_worse(test, "rl_double matches best-instance", "rl_double", best_instance),
        _no_worse(test, "Prediction matches the best member", "bayes", pure),
        _no_worse(test, "Prediction matches best-subset", "bayes", best_subset),
        _no_worse(test, "The simple rule matches Bayes", "pcost_min", "bayes"),
    ]


def summary(claims: list[Claim]) -> str:
    verdicts = [claim.verdict for claim in claims]
    words = {NOT_SHOWN: "not shown", FAILED: "failed", UNTESTED: "with too few instances to test"}
    rest = "".join(
        f", {verdicts.count(verdict)} {text}" for verdict, text in words.items() if verdict in verdicts
    )
    return f"Of the paper's {len(claims)} claims: {verdicts.count(HELD)} held{rest}."


def main_ratio(ratios: pd.DataFrame) -> str:
    row = next(row for row in ratios.itertuples() if row.method == "rl_double")
    if pd.isna(row.ratio):
        return f"The best member, {row.member}, has no error, so there is no ratio to it."
    return (
        f"rl_double has {ratio_text(row)} times the MRE of the best member, {row.member} "
        f"(paper: {row.paper_ratio:.2f})."
    )


def beyond_pure(test: Methods) -> str:
    def lowest(name: str) -> pd.Series:
        return pd.Series(test.pairing.least(test.costs[name][:, FULL]))

    pure = pd.concat(map(lowest, test.pure), axis=1).min(axis=1)
    counts = [
        f"{name} on {(lowest(name) < pure).sum()} (paper: {count} of 120)"
        for name, count in BEYOND_PURE.items()
    ]
    return f"Of {len(pure):,} test instances, every single run was beaten by {' and '.join(counts)}."


def table(claims: list[Claim]) -> Table:
    caption = (
        f"At the whole budget and p ≤ {STRICT_LEVEL}, with MREs in percent. A claim that one method is "
        "better has held if it is significantly so, has failed if it is significantly worse, and is "
        "otherwise not shown. A claim of a match holds unless it is significantly worse. A member dominates "
        "if it beats all the others on the learning set (*) and none beats it on any subset."
    )
    rows = [[words(claim), words(verdict, "best"), words(why, "long")] for claim, verdict, why in claims]
    header = ["Claim", "Verdict", "Evidence"]
    return Table("claims", "The paper's claims", caption, header, rows, pd.DataFrame(claims))


def _no_member_dominates(learning: Methods) -> Claim:
    leader = learning.best_pure()
    others = [name for name in learning.pure if name != leader]
    beaten = any(learning.beats(other, [leader], subset) for other in others for subset in learning.set_names)
    dominates = learning.beats(leader, others) and not beaten
    evidence = "; ".join(
        f"{subset}: {(best := learning.best_pure(subset))}{'*' * learning.beats(best, learning.pure, subset)}"
        for subset in learning.set_names
    )
    return _claim(learning, "No member dominates", FAILED if dominates else HELD, f"The best on {evidence}")


def _better(test: Methods, text: str, method: str, rival: str) -> Claim:
    verdict = HELD if test.beats(method, [rival]) else FAILED if test.beats(rival, [method]) else NOT_SHOWN
    return _claim(test, text, verdict, _contest(test, method, rival))


def _no_worse(test: Methods, text: str, method: str, rival: str) -> Claim:
    return _claim(test, text, FAILED if test.beats(rival, [method]) else HELD, _contest(test, method, rival))


def _claim(methods: Methods, text: str, verdict: str, evidence: str) -> Claim:
    """Where no test can be significant, a match would hold by default."""
    return Claim(text, verdict if least_p(len(methods.subsets), 1) <= STRICT_LEVEL else UNTESTED, evidence)


def _contest(test: Methods, method: str, rival: str) -> str:
    figures = [f"{name} {100 * test.mre(name, ALL):.2f}" for name in (method, rival)]
    return f"{', '.join(figures)}, p {p_text(test.p(method, rival))}"
