"""Every method's costs at the ten time limits. Those that need no run of their own come from the traces."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lkgym.agents.bayes import Bayes
from lkgym.agents.prediction import LOOKS, Predictor
from lkgym.agents.simple_prediction import SimplePrediction
from lkgym.core.ratios import relative_error
from lkgym.core.record import Record
from lkgym.experiment.report.results import ranked
from lkgym.experiment.report.section import Section
from lkgym.experiment.report.timelines import TENTHS
from lkgym.experiment.statistics.cautions import on_zero_references
from lkgym.experiment.statistics.oracles import ORACLES, family, oracle_choices
from lkgym.experiment.statistics.pairing import Pairing
from lkgym.experiment.statistics.resampling import STRICT_LEVEL, flips_for, paired_t_test

SWITCHING = ("rl_double", "rl_static", "nl_double", "nl_static")
PREDICTORS = {"bayes": Bayes, "pcost_min": SimplePrediction}
NO_COM, ALL, FULL = "no_com", "All", 9  # FULL is the place of the whole budget among the limits
ENDS = np.arange(1, 11) * LOOKS // 10  # the limits, in looks
_SETS = {"jsp-mc": "MC", "jsp-rand": "Rand", "jsp-jc": "JC"}


@dataclass
class Methods:
    """As in the paper, an instance's reference is the best cost that any of these methods ended on."""

    pairing: Pairing
    costs: dict[str, np.ndarray]  # by method: [run, limit]
    pure: list[str]  # the members, in the portfolio's order
    traces: np.ndarray  # of their single runs: [run, member, look], where look 0 is the start
    notes: Sequence[str] = ()  # on instances that are left out

    @cached_property
    def subsets(self) -> np.ndarray:
        """[instance]: the name of its set."""
        names = map(family, self.pairing.instances)
        return np.array([_SETS.get(name.rpartition("-")[0], name) for name in names], object)

    @cached_property
    def set_names(self) -> list[str]:
        own = list(dict.fromkeys(self.subsets))
        own.sort(key=lambda name: [*_SETS.values(), name].index(name))
        return [*own, ALL] if 1 < len(own) <= 12 else [ALL]

    @cached_property
    def reference(self) -> np.ndarray:
        """[run]. No derived method can lower it, since each reads its costs from the runs."""
        ends = np.min([costs[:, FULL] for costs in self.costs.values()], axis=0)
        return self.pairing.least(ends)[self.pairing.instance]

    def errors(self, method: str, subset: str = ALL, limit: int = FULL) -> np.ndarray:
        """[instance]: the mean over seeds."""
        return self._of(subset, relative_error(self.costs[method][:, limit], self.reference))

    def mre(self, method: str, subset: str = ALL, limit: int = FULL) -> float:
        return float(self.errors(method, subset, limit).mean())

    def mfb(self, method: str, subset: str = ALL) -> float:
        return float(self._of(subset, self.costs[method][:, FULL] == self.reference).mean())

    def best_pure(self, subset: str = ALL, limit: int = FULL) -> str:
        return min(self.pure, key=lambda method: self.mre(method, subset, limit))

    def p(self, first: str, second: str, subset: str = ALL, limit: int = FULL) -> float:
        """The randomised paired t test over instances."""
        if (subset, limit) not in self._tests:
            errors = np.array([self.errors(method, subset, limit) for method in self.costs])
            pairs, square = np.triu_indices(len(errors), 1), np.ones((len(errors),) * 2)
            square[pairs] = paired_t_test(errors, *pairs, flips_for(1))
            self._tests[subset, limit] = np.minimum(square, square.T)
        names = list(self.costs)
        return float(self._tests[subset, limit][names.index(first), names.index(second)])

    def beats(self, method: str, others: Iterable[str], subset: str = ALL, limit: int = FULL) -> bool:
        """Whether it is significantly better than each of the others, itself aside."""
        return all(
            self.mre(method, subset, limit) < self.mre(other, subset, limit)
            and self.p(method, other, subset, limit) <= STRICT_LEVEL
            for other in others
            if other != method
        )

    @cached_property
    def _tests(self) -> dict[tuple[str, int], np.ndarray]:
        return {}

    def _of(self, subset: str, values: np.ndarray) -> np.ndarray:
        means = self.pairing.mean(values)
        return means if subset == ALL else means[self.subsets == subset]


def pure_methods(section: Section, records: Iterable[Record]) -> Methods:
    """The methods that were run. A member goes by the label of its single runs."""
    comparison, episodes = ranked(section), section.episodes
    pairing = comparison.pairing
    singles = {episodes.contestants[name].entry.member: name for name in reversed(pairing.agents)}
    pure = [singles[member] for member in section.member_names]
    rows = dict(zip(pairing.agents, pairing.rows, strict=True))
    keys = episodes.table["key"].to_numpy()[np.array([rows[name] for name in pure]).T]
    wanted, times = (
        set(keys.flat),
        np.arange(LOOKS) * (comparison.budget or section.plan.tasks[0].budget or 0) / LOOKS,
    )
    traces = {r.key: [*map(r.cost_at, times), r.cost] for r in records if r.key in wanted}
    costs = {name: episodes.curves[own][:, TENTHS] for name, own in rows.items()}
    by_run = np.array([[traces[key] for key in run] for run in keys])
    return Methods(pairing, costs, pure, by_run, on_zero_references(comparison))


def all_methods(
    section: Section, records: Iterable[Record], learning: Methods
) -> tuple[Methods, dict[str, list[int]]]:
    """With the derived methods, and the looks that each predictor gives a member at each limit."""
    test = pure_methods(section, records)
    derived, looks = {}, {}
    for name, kind in PREDICTORS.items():
        fitted = [kind(limit=end / LOOKS) for end in ENDS]
        for predictor in fitted:
            predictor.learn(test.pure, *[learning.traces.astype(float)] * 2)
        derived[name] = np.array([predicted(predictor, test.traces) for predictor in fitted]).T
        looks[name] = [predictor.model["looks"] for predictor in fitted]
    # Footnote 5: without sharing, equal weights are each member alone for its part of the time.
    derived[NO_COM] = test.traces[:, :, ENDS // len(test.pure)].min(axis=1)
    derived |= zip(ORACLES, _oracles(test), strict=True)
    return replace(test, costs=derived | test.costs), looks


def predicted(predictor: Predictor, traces: np.ndarray) -> np.ndarray:
    """[run]: the cost at the predictor's limit. The chosen member goes on from where its trial ended."""
    model = predictor.model
    seen = traces[:, :, : model["looks"] + 1]
    chosen = predictor.pick(seen.astype(float), model)
    ends = traces[np.arange(len(traces)), chosen, model["looks"] + model["left"]]
    return np.minimum(ends, seen[:, :, -1].min(axis=1))


def _oracles(test: Methods) -> np.ndarray:
    """[oracle, run, limit]. They pick anew at each limit."""
    pairing, limits = test.pairing, []
    for limit, end in enumerate(ENDS):
        errors = np.array([test.errors(name, ALL, limit) for name in test.pure])
        choices = oracle_choices(errors, pairing.instances)[:, pairing.instance]
        limits.append(test.traces[np.arange(len(test.traces)), choices, end])
    return np.stack(limits, axis=-1)
