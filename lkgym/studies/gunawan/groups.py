"""What one group's design and contest have stored, ready to be compared."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lkgym.core.record import Record
from lkgym.design.replay import Replay, replay
from lkgym.errors import InputError
from lkgym.experiment.report.results import Results
from lkgym.experiment.statistics.comparison import Comparison
from lkgym.experiment.statistics.pairing import pair
from lkgym.studies.gunawan.methods import CONTROLS, WATCHED

_COLUMNS = ("agent", "instance", "digest", "seed", "cost", "mean_cost")


@dataclass(frozen=True)
class GroupResults:
    name: str
    design: Replay
    paper_test: Comparison  # the paper's methods on the test instances
    paper_all: Comparison  # and on all instances
    test: Comparison  # with the controls too
    missing: int  # planned episodes without a result
    favourite_shares: list[float]  # of each test episode of the watched method
    watched: Record  # its first episode on the largest test instance
    watched_size: int


def entrants(groups: Sequence[GroupResults]) -> set[str]:
    """The methods and controls that every group has."""
    return set.intersection(*(set(group.test.agents) for group in groups))


def read_group(results: Results, name: str, methods: Sequence[str]) -> GroupResults:
    design, stage = replay(next(iter(results.runs(f"design-{name}")))), f"contest-{name}"
    plans = list(results.runs(stage).values())
    # A shard of version 1 knows only the keys of the others' episodes, and not their tasks.
    if len({(plan.revision, *plan.portfolios) for plan in plans if not plan.inherited}) > 1:
        raise InputError(f"The shards of {stage} differ in their portfolios or solver revision.")
    planned = max(len({slot for plan in plans for slot in plan.slots()}), len(plans[0].inherited))

    sizes, seen, rows, shares = plans[0].config["test"], set(), [], []
    watched: tuple[tuple[int, int, str], Record] | None = None
    for record in results.records(stage):
        if record.slot in seen:
            continue
        seen.add(record.slot)
        rows.append([getattr(record, column) for column in _COLUMNS])
        if record.agent == WATCHED and record.digest in sizes:
            shares += [favourite_share(record.slice_member)] if record.slice_member else []
            order = -sizes[record.digest], record.seed, record.digest
            if not watched or order < watched[0]:
                watched = order, record

    # Sorted, so that neither the shards nor the order of finishing can change a tie or a resampled p value.
    table = pd.DataFrame(rows, columns=_COLUMNS).assign(problem=design.problem)
    table = table.sort_values(["instance", "seed", "agent"])
    test = table[table["digest"].isin(sizes)]
    controls = [label for label in CONTROLS if any(label in plan.entries for plan in plans)]
    comparisons = _compare(test, methods), _compare(table, methods), _compare(test, [*methods, *controls])
    paper_test, paper_all, with_controls = comparisons
    if not (watched and paper_test and paper_all and with_controls):
        raise InputError(
            f"In {stage}, no test instance has been finished by every method. Name the folders of all "
            f"shards, or go on with resume={results.folder}."
        )
    (size, _, _), record = watched
    return GroupResults(
        name, design, paper_test, paper_all, with_controls, planned - len(seen), shares, record, -size
    )


def favourite_share(members: Sequence[int]) -> float:
    """The share of an episode's second half of slices that went to one member."""
    late = members[len(members) // 2 :]
    return float(np.bincount(late).max() / len(late))


def percentages(comparison: Comparison, labels: Sequence[str]) -> np.ndarray:
    """[method, run]: the deviations from the references."""
    return 100 * comparison.run_errors[[comparison.agents.index(label) for label in labels]]


def _compare(table: pd.DataFrame, labels: Collection[str]) -> Comparison | None:
    """The references come from every method's episodes, so that a method has one deviation in all tables."""
    chosen = np.flatnonzero(table["agent"].isin(labels))
    if len((pairing := pair(table.iloc[chosen])).agents) < len(labels) or not pairing.instances:
        return None
    return Comparison(table, replace(pairing, rows=chosen[pairing.rows]))
