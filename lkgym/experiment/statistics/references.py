"""The cost that each instance's errors are measured against, and where it comes from."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lkgym.instances.references import reference

OBSERVED = "comparison"
_RESIDUE = 1e-12  # what a float sum that should be zero may leave
_WORDS = {
    "published": "the published best-known cost",
    "stored": "the cost stored with the set",
    OBSERVED: "the best cost in this comparison",
}


@dataclass(frozen=True)
class References:
    """A known reference stays even where an episode beats it, so that errors mean the same in every run."""

    costs: np.ndarray  # [instance]
    kinds: list[str]  # "published", "stored" or "comparison"
    lowest: np.ndarray  # the best cost of any finished episode
    highest: np.ndarray  # and the worst
    zero: np.ndarray  # whether the reference is zero, so that no error can be relative to it
    scales: np.ndarray  # what errors are shares of: the reference's size, or for zero the worst cost's

    @property
    def kind(self) -> str:
        """Such as "stored" or, for a mixture, "published+comparison"."""
        return "+".join(kind for kind in _WORDS if kind in self.kinds)

    def describe(self) -> str:
        counts = Counter(self.kinds)
        parts = "; ".join(f"{words} for {counts[kind]:,}" for kind, words in _WORDS.items() if counts[kind])
        mixed = f", of {len(self.kinds):,} instances: {parts}"
        source = mixed if len(counts) > 1 else f": {_WORDS[self.kinds[0]]}"
        zero = " It is zero, so errors are shares of each instance's worst cost." if self.zero.all() else ""
        return f"Reference{source}.{zero}"


def find_references(table: pd.DataFrame, digests: list[str]) -> References:
    """For each instance the published cost, else the stored one, else the table's best."""
    lowest, highest = table.groupby("digest")["cost"].agg(["min", "max"]).loc[digests].to_numpy().T
    problem = str(table["problem"].iloc[0])
    known = [reference(problem, digest) for digest in digests]
    costs = np.array([entry.cost if entry else best for entry, best in zip(known, lowest, strict=True)])
    kinds = [entry.kind if entry else OBSERVED for entry in known]
    worst = np.maximum(np.abs(lowest), np.abs(highest))
    zero = np.abs(costs) <= np.minimum(_RESIDUE, _RESIDUE * worst)
    scales = np.where(zero, worst, np.abs(costs))
    if not scales.all():  # every episode ended on zero, and only the way there can differ
        on_the_way = table["mean_cost"].abs().groupby(table["digest"].to_numpy()).max().loc[digests]
        scales = np.where(scales > 0, scales, on_the_way.replace(0, 1))
    return References(costs, kinds, lowest, highest, zero, scales)
