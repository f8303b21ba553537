"""Agents measured on the episodes that all of them finished."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from lkgym.experiment.statistics.oracles import ORACLES, oracle_choices
from lkgym.experiment.statistics.pairing import Pairing
from lkgym.experiment.statistics.references import find_references
from lkgym.experiment.statistics.resampling import (
    Bootstrap,
    Estimate,
    Samples,
    flips_for,
    holm,
    paired_t_test,
)
from lkgym.experiment.statistics.score import Score
from lkgym.experiment.statistics.ties import dense_ranks
from lkgym.experiment.statistics.training_seeds import Methods, seed_test
from lkgym.experiment.statistics.wilcoxon import signed_rank_test, tied_ranks
from lkgym.instances.references import shapes
from lkgym.store.plan import RANDOM, YARDSTICK

_LEAD_FLIPS = 4_096  # an uncorrected test needs few
_SAME_FLOAT = 1e-9  # float costs this close differ only by rounding


class Comparison:
    """Arrays here list the agents, and any oracles among them, from the lowest MRE to the highest.

    `singles` names one agent for each member of the portfolio, or is empty. The pairing has at least one run.
    Instances whose reference is zero have no relative error, so unless all are such they go to `apart`.
    Each of the `methods` is one agent here, with a model for each training seed. Other agents have one model.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        pairing: Pairing,
        singles: Sequence[str] = (),
        methods: Methods | None = None,
    ) -> None:
        self.table, self.unpaired = table, len(table) - pairing.rows.size
        self.references = find_references(table, pairing.digests)
        self.apart: Comparison | None = None
        if (zero := self.references.zero).any() and not zero.all():
            self.apart, pairing = Comparison(table, pairing.only(zero), singles, methods), pairing.only(~zero)
            self.references = find_references(table, pairing.digests)
        self.pairing = pairing
        self._singles = [pairing.agents.index(label) for label in singles] if len(singles) > 1 else []

        costs = table["cost"].to_numpy()
        inexact = costs.dtype.kind == "f"
        self.slack = _SAME_FLOAT * inexact  # the error within which a cost equals the reference
        rows = self._rows_with_oracles(costs)
        names = pairing.agents + [_unused(name, pairing.agents) for name in ORACLES if self._singles]
        errors = pairing.mean(self.relative(costs[rows]))
        groups = _groups(names, methods or {})
        means = np.array([errors[models].mean(axis=0) for models in groups.values()])
        places = dense_ranks(means.mean(axis=1), np.abs(means).mean(axis=1) + inexact)
        order = np.argsort(places, kind="stable")

        self.agents: list[str] = np.array(list(groups), object)[order].tolist()
        self.models = {agent: [names[model] for model in groups[agent]] for agent in self.agents}
        self.training_seeds = {model: seed for own in (methods or {}).values() for model, seed in own.items()}
        self.seed_counts = np.array([len(models) for models in self.models.values()])
        self._order = np.concatenate([groups[agent] for agent in self.agents])  # of the models
        self._starts = self.seed_counts.cumsum() - self.seed_counts
        self.places = places[order]  # the same for the same MRE
        self.oracle = self._order[self._starts] >= len(pairing.agents)
        self.labels = np.where(self.oracle, np.add(self.agents, " (oracle)"), self.agents).tolist()
        self.contenders = np.flatnonzero(~self.oracle)  # the first of them is the leader
        self.rows = rows[self._order]  # [model, run]
        self._run_errors = self.relative(costs[self.rows])
        self.run_errors = self._pooled(self._run_errors)  # [agent, run]
        self.samples = self._split(errors[self._order])
        self.errors = means[order]  # [agent, instance]
        self.mre = self.errors.mean(axis=1)

    def relative(self, costs: np.ndarray) -> np.ndarray:
        """The relative errors of costs given as [..., run]."""
        instance = self.pairing.instance
        return (costs - self.references.costs[instance]) / self.references.scales[instance]

    def column(self, name: str) -> np.ndarray:
        """One of the table's columns, as [agent, run]."""
        return self._pooled(self.table[name].to_numpy()[self.rows])

    def least(self, name: str) -> np.ndarray:
        """[agent, instance]: a column's lowest value over the seeds of the episodes."""
        return self._pooled(self.pairing.least(self.table[name].to_numpy()[self.rows]))

    @cached_property
    def budget(self) -> float | None:
        """That of all the ranked episodes, if they have but one."""
        budgets = self.table["budget"].iloc[self.rows.ravel()].astype(float)
        return budgets.iloc[0] if (budgets == budgets.iloc[0]).all() else None

    def errors_of(self, costs: np.ndarray) -> np.ndarray:
        """[agent, instance] for the episodes' costs at another time. The oracles pick anew."""
        return self._pooled(self._model_errors(costs))

    @cached_property
    def fraction_best(self) -> np.ndarray:
        """[agent, instance]: the share of seeds that reached the reference or beat it."""
        return self._pooled(self.pairing.mean(self._run_errors <= self.slack))

    @cached_property
    def bootstrap(self) -> Bootstrap:
        return Bootstrap(self.samples)

    @cached_property
    def mre_estimate(self) -> Estimate:
        return self.bootstrap.means(self.samples)._replace(value=self.mre)

    @cached_property
    def roles(self) -> dict[str, list[int]]:
        """The agents that the table marks as ends of the score."""
        if "role" not in self.table:
            return {}
        marked = self.table["role"].iloc[self.rows.ravel()]
        found = {
            role: np.flatnonzero(
                self._pooled(marked.isin([role]).to_numpy().reshape(self.rows.shape).any(axis=1))
            )
            for role in (RANDOM, YARDSTICK)
        }
        return {role: [int(one) for one in agents if not self.oracle[one]] for role, agents in found.items()}

    @cached_property
    def score(self) -> Score | None:
        """There is one if each role has an agent. Several will do only if their results are the same."""
        ends = [self.roles.get(role, []) for role in (RANDOM, YARDSTICK)]
        if not all(agents and (self.errors[agents] == self.errors[agents[0]]).all() for agents in ends):
            return None
        digests = self.pairing.digests
        known = shapes(str(self.table["problem"].iloc[0]), digests)
        strata = [
            digest if shape is None else repr(shape) for shape, digest in zip(known, digests, strict=True)
        ]
        return Score(self.samples, strata, ends[0][0], ends[1][0], self.bootstrap)

    @cached_property
    def pairs(self) -> tuple[np.ndarray, ...]:
        """Every pair of agents, the one with the lower MRE first."""
        return np.triu_indices(len(self.agents), 1)

    @cached_property
    def p_values(self) -> np.ndarray:
        """[pair]: the randomised paired t test, before correction."""
        first, second = self.pairs
        return np.maximum(paired_t_test(self.errors, first, second, flips_for(len(first))), self._seed_p)

    @cached_property
    def _seed_p(self) -> np.ndarray:
        """[pair]: the least p-value that the spread of the training seeds allows."""
        return seed_test(self.samples, *self.pairs)

    @cached_property
    def corrected(self) -> np.ndarray:
        """[agent, agent]: after Holm's correction over all pairs, since the data chose the leader."""
        return self._symmetric(holm(self.p_values))

    @cached_property
    def wilcoxon(self) -> dict[str, tuple[np.ndarray, ...]]:
        """[pair] p-values and directions, paired by instance and by run."""
        samples = {"wilcoxon": self.errors, "wilcoxon_by_run": self.run_errors}
        tests = {name: signed_rank_test(values, *self.pairs) for name, values in samples.items()}
        return {name: (np.maximum(p, self._seed_p), lower) for name, (p, lower) in tests.items()}

    @cached_property
    def ranking(self) -> pd.DataFrame:
        places = self.places[self.contenders]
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
                **self.mre_estimate.columns("mre"),
                **(self.score.columns() if self.score else {}),
                "mfb": self.fraction_best.mean(axis=1),
                "mean_deviation": 100 * self.mre,
                "best_deviation": 100 * self._pooled(self.pairing.least(self._run_errors)).mean(axis=1),
                "anytime": anytime.mean(axis=1),
                "p_value": self.corrected[self.contenders[0]],
                "p_uncorrected": self._symmetric(self.p_values)[self.contenders[0]],
                **wilcoxon_ranks,
                **(self._over_training_seeds() if self.training_seeds else {}),
                "oracle": self.oracle,
                "instances": len(self.pairing.instances),
                "episodes": self.rows.shape[1] * self.seed_counts,
                "reference": self.references.kind,
            }
        )
        if self.apart:
            scores = self.apart.ranking.set_index("agent")[["mre", "mfb"]].add_prefix("zero_")
            return ranking.join(scores, on="agent")
        return ranking

    def _over_training_seeds(self) -> Mapping[str, object]:
        columns = {"training_seeds": self.seed_counts}
        columns |= self.bootstrap.interquartile_means(self.samples).columns("iqm")
        columns |= self.score.interquartile_columns() if self.score else {}
        if len(self.contenders) == 1:
            return columns
        agents, preferred = np.arange(len(self.agents)), [self.score.yardstick] if self.score else []
        others = np.array(
            [next(one for one in (*preferred, *self.contenders) if one != agent) for agent in agents]
        )
        columns |= self.bootstrap.improvements(self.samples, agents, others).columns("improvement")
        return columns | {"improvement_over": np.array(self.agents, object)[others]}

    @cached_property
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
        if self.training_seeds:
            columns |= self.bootstrap.improvements(self.samples, first, second).columns("improvement")
        return pd.DataFrame(columns | {"reference": self.references.kind})

    def lead_p(self, costs: np.ndarray) -> tuple[int, float]:
        """The leader on the episodes' costs at another time, and its largest p-value against another agent.

        It has to pass every test, so they need no correction.
        """
        errors = self._pooled(by_model := self._model_errors(costs))
        leader = self.contenders[dense_ranks(errors[self.contenders].mean(axis=1)).argmin()]
        others = self.contenders[self.contenders != leader]
        if not len(others):
            return leader, 1.0
        pairs = np.full_like(others, leader), others
        tests = paired_t_test(errors, *pairs, _LEAD_FLIPS), seed_test(self._split(by_model), *pairs)
        return leader, np.max(tests)

    def _model_errors(self, costs: np.ndarray) -> np.ndarray:
        return self.pairing.mean(self.relative(costs[self._rows_with_oracles(costs)[self._order]]))

    def _split(self, values: np.ndarray) -> Samples:
        return np.split(values, self._starts[1:])

    def _pooled(self, values: np.ndarray) -> np.ndarray:
        """From [model, ...] to [agent, ...], by the mean over the training seeds."""
        return np.array([own.mean(axis=0) for own in self._split(values)]) if self.training_seeds else values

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


def _groups(names: list[str], methods: Methods) -> dict[str, list[int]]:
    """For each agent, the places of its models among the names."""
    pooled = {model for models in methods.values() for model in models}
    groups = {name: [place] for place, name in enumerate(names) if name not in pooled}
    for method, models in methods.items():
        groups[_unused(method, list(groups))] = [names.index(model) for model in models]
    return dict(sorted(groups.items(), key=lambda group: min(group[1])))


def _unused(name: str, taken: list[str]) -> str:
    while name in taken:
        name += "'"
    return name
