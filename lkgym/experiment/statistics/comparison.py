"""Agents measured on the episodes that all of them finished."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from lkgym.experiment.statistics.oracles import ORACLES, oracle_choices
from lkgym.experiment.statistics.pairing import Pairing
from lkgym.experiment.statistics.references import find_references
from lkgym.experiment.statistics.resampling import bootstrap_interval, flips_for, holm, paired_t_test
from lkgym.experiment.statistics.ties import dense_ranks
from lkgym.experiment.statistics.wilcoxon import signed_rank_test, tied_ranks

_LEAD_FLIPS = 4_096  # an uncorrected test needs few
_SAME_FLOAT = 1e-9  # float costs this close differ only by rounding


class Comparison:
    """Arrays here list the agents, and any oracles among them, from the lowest MRE to the highest.

    `singles` names one agent for each member of the portfolio, or is empty. The pairing has at least one run.
    Instances whose reference is zero have no relative error, so unless all are such they go to `apart`.
    """

    def __init__(self, table: pd.DataFrame, pairing: Pairing, singles: Sequence[str] = ()) -> None:
        self.table, self.unpaired = table, len(table) - pairing.rows.size
        self.references = find_references(table, pairing.digests)
        self.apart: Comparison | None = None
        if (zero := self.references.zero).any() and not zero.all():
            self.apart, pairing = Comparison(table, pairing.only(zero), singles), pairing.only(~zero)
            self.references = find_references(table, pairing.digests)
        self.pairing = pairing
        self._singles = [pairing.agents.index(label) for label in singles] if len(singles) > 1 else []

        costs = table["cost"].to_numpy()
        inexact = costs.dtype.kind == "f"
        self.slack = _SAME_FLOAT * inexact  # the error within which a cost equals the reference
        rows = self._rows_with_oracles(costs)
        names = pairing.agents + [_unused(name, pairing.agents) for name in ORACLES if self._singles]
        errors = pairing.mean(self.relative(costs[rows]))
        places = dense_ranks(errors.mean(axis=1), np.abs(errors).mean(axis=1) + inexact)
        self._order = np.argsort(places, kind="stable")

        self.agents = [names[place] for place in self._order]
        self.places = places[self._order]  # the same for the same MRE
        self.oracle = self._order >= len(pairing.agents)
        self.labels = np.where(self.oracle, np.add(self.agents, " (oracle)"), self.agents).tolist()
        self.contenders = np.flatnonzero(~self.oracle)  # the first of them is the leader
        self.rows = rows[self._order]  # [agent, run]
        self.run_errors = self.relative(costs[self.rows])
        self.errors = errors[self._order]  # [agent, instance]
        self.mre = self.errors.mean(axis=1)

    def relative(self, costs: np.ndarray) -> np.ndarray:
        """The relative errors of costs given as [..., run]."""
        instance = self.pairing.instance
        return (costs - self.references.costs[instance]) / self.references.scales[instance]

    def column(self, name: str) -> np.ndarray:
        """One of the table's columns, as [agent, run]."""
        return self.table[name].to_numpy()[self.rows]

    @cached_property
    def budget(self) -> float | None:
        """That of all the ranked episodes, if they have but one."""
        budgets = self.table["budget"].iloc[self.rows.ravel()].astype(float)
        return budgets.iloc[0] if (budgets == budgets.iloc[0]).all() else None

    def errors_of(self, costs: np.ndarray) -> np.ndarray:
        """[agent, instance] for the episodes' costs at another time. The oracles pick anew."""
        return self.pairing.mean(self.relative(costs[self._rows_with_oracles(costs)[self._order]]))

    @cached_property
    def fraction_best(self) -> np.ndarray:
        """[agent, instance]: the share of seeds that reached the reference or beat it."""
        return self.pairing.mean(self.run_errors <= self.slack)

    @cached_property
    def pairs(self) -> tuple[np.ndarray, ...]:
        """Every pair of agents, the one with the lower MRE first."""
        return np.triu_indices(len(self.agents), 1)

    @cached_property
    def p_values(self) -> np.ndarray:
        """[pair]: the randomised paired t test, before correction."""
        first, second = self.pairs
        return paired_t_test(self.errors, first, second, flips_for(len(first)))

    @cached_property
    def corrected(self) -> np.ndarray:
        """[agent, agent]: after Holm's correction over all pairs, since the data chose the leader."""
        return self._symmetric(holm(self.p_values))

    @cached_property
    def wilcoxon(self) -> dict[str, tuple[np.ndarray, ...]]:
        """[pair] p-values and directions, paired by instance and by run."""
        samples = {"wilcoxon": self.errors, "wilcoxon_by_run": self.run_errors}
        return {name: signed_rank_test(values, *self.pairs) for name, values in samples.items()}

    @cached_property
    def ranking(self) -> pd.DataFrame:
        places, (low, high) = self.places[self.contenders], bootstrap_interval(self.errors)
        anytime = self.pairing.mean(self.relative(self.column("mean_cost")))
        among = np.ix_(self.contenders, self.contenders)
        wilcoxon_ranks = {
            f"{name}_rank": self._ranks(
                tied_ranks(self._square(p, 1.0)[among], self._square(lower, False)[among])
            )
            for name, (p, lower) in self.wilcoxon.items()
        }
        ranking = pd.DataFrame(
            {
                "agent": self.agents,
                "rank": self._ranks(np.searchsorted(places, places) + 1),
                "mre": self.mre,
                "mre_low": low,
                "mre_high": high,
                "mfb": self.fraction_best.mean(axis=1),
                "mean_deviation": 100 * self.mre,
                "best_deviation": 100 * self.pairing.least(self.run_errors).mean(axis=1),
                "anytime": anytime.mean(axis=1),
                "p_value": self.corrected[self.contenders[0]],
                "p_uncorrected": self._symmetric(self.p_values)[self.contenders[0]],
                **wilcoxon_ranks,
                "oracle": self.oracle,
                "instances": len(self.pairing.instances),
                "episodes": self.rows.shape[1],
                "reference": self.references.kind,
            }
        )
        if self.apart:
            scores = self.apart.ranking.set_index("agent")[["mre", "mfb"]].add_prefix("zero_")
            return ranking.join(scores, on="agent")
        return ranking

    def pairwise(self) -> pd.DataFrame:
        """A row for each pair of agents, with every test."""
        (first, second), names = self.pairs, np.array(self.agents, object)
        columns = {
            "agent": names[first],
            "other": names[second],
            "mre_difference": self.mre[first] - self.mre[second],
            "t_test_p": self.p_values,
            "t_test_p_holm": self.corrected[first, second],
        }
        for name, (p_values, _) in self.wilcoxon.items():
            columns |= {f"{name}_p": p_values, f"{name}_p_holm": holm(p_values)}
        return pd.DataFrame(columns | {"reference": self.references.kind})

    def lead_p(self, errors: np.ndarray) -> tuple[int, float]:
        """The agent with the lowest mean of [agent, instance], and its largest p-value against another.

        It has to pass every test, so they need no correction.
        """
        leader = self.contenders[dense_ranks(errors[self.contenders].mean(axis=1)).argmin()]
        others = self.contenders[self.contenders != leader]
        if not len(others):
            return leader, 1.0
        return leader, paired_t_test(errors, np.full_like(others, leader), others, _LEAD_FLIPS).max()

    def _rows_with_oracles(self, costs: np.ndarray) -> np.ndarray:
        pairing = self.pairing
        if not self._singles:
            return pairing.rows
        rows = pairing.rows[self._singles]
        choices = oracle_choices(pairing.mean(self.relative(costs[rows])), pairing.instances)
        return np.vstack([pairing.rows, np.take_along_axis(rows, choices[:, pairing.instance], axis=0)])

    def _square(self, values: np.ndarray, blank: float | bool) -> np.ndarray:
        square = np.full((len(self.agents),) * 2, blank)
        square[self.pairs] = values
        return square

    def _symmetric(self, p_values: np.ndarray) -> np.ndarray:
        upper = self._square(p_values, 1.0)
        return np.minimum(upper, upper.T)

    def _ranks(self, ranks: Sequence[int] | np.ndarray) -> pd.Series:
        """Oracles take no rank."""
        return pd.Series(ranks, self.contenders, "Int64").reindex(range(len(self.agents)))


def _unused(name: str, taken: list[str]) -> str:
    while name in taken:
        name += "'"
    return name
