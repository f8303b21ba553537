"""Lining up a table's episodes, so that every agent is measured on the same tasks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

SETTINGS = ("budget", "clock", "revision")  # costs can be compared only where these are the same


@dataclass(frozen=True)
class Pairing:
    """A run is an instance with a seed and `SETTINGS`. These are the runs that every agent finished.

    Everything is sorted by name, so that the order of a table's rows cannot decide a tie or a resample.
    """

    agents: list[str]
    instances: list[str]  # labels
    digests: list[str]
    instance: np.ndarray  # [run]: its place among the instances
    rows: np.ndarray  # [agent, run]: the episode's place in the table

    def mean(self, values: np.ndarray) -> np.ndarray:
        """From [..., run] to [..., instance]. An instance weighs the same however many runs it has."""
        return np.add.reduceat(values.astype(float), self._starts(), axis=-1) / np.bincount(self.instance)

    def least(self, values: np.ndarray) -> np.ndarray:
        return np.minimum.reduceat(values, self._starts(), axis=-1)

    def only(self, kept: np.ndarray) -> Pairing:
        """The runs of the instances that a mask marks."""
        runs, places = kept[self.instance], kept.cumsum() - 1
        instances, digests = list(compress(self.instances, kept)), list(compress(self.digests, kept))
        return Pairing(self.agents, instances, digests, places[self.instance[runs]], self.rows[:, runs])

    def _starts(self) -> np.ndarray:
        return np.searchsorted(self.instance, np.arange(len(self.instances)))


def pair(table: pd.DataFrame) -> Pairing:
    """The table has at most one row for an agent and run. The result may have no runs."""
    labels = table["instance"].astype(str).groupby(table["digest"].to_numpy()).min()
    digests = sorted(labels.index, key=lambda digest: (counting_order(labels[digest]), str(digest)))
    agent, agents = pd.factorize(table["agent"].astype(str), sort=True)
    instance, runs = pd.Index(digests).get_indexer(table["digest"]), runs_of(table)
    run = runs.assign(digest=instance).groupby(list(runs)).ngroup().to_numpy()
    common = np.bincount(run) == len(agents)
    kept = np.flatnonzero(common[run])
    rows = kept[np.lexsort((run[kept], agent[kept]))].reshape(len(agents), common.sum())
    everything = Pairing(list(agents), list(labels[digests]), digests, instance[rows[:1].ravel()], rows)
    return everything.only(np.bincount(everything.instance, minlength=len(digests)) > 0)


def runs_of(table: pd.DataFrame) -> pd.DataFrame:
    """The columns that tell the table's runs apart. A setting that no row contradicts is not among them."""
    runs = table[["digest", "seed"]].assign(**varied(table, SETTINGS))
    # Agents may differ in portfolio, but where one played several, each of those is a task of its own.
    if runs.assign(agent=table["agent"].to_numpy()).duplicated().any():
        return runs.assign(**varied(table, ["portfolio_digest"]))
    return runs


def varied(table: pd.DataFrame, names: Iterable[str]) -> dict[str, np.ndarray]:
    """Those of these columns that hold several values, as texts that a trip through CSV leaves alone."""
    columns = {}
    for name in filter(table.columns.__contains__, names):
        codes, values = pd.factorize(table[name])
        texts = [f"{value:.12g}" if isinstance(value, float) else str(value) for value in values]
        if len(set(texts)) > 1:
            columns[name] = np.array([*texts, "unknown"])[codes]  # an empty cell has the code −1
    return columns


def counting_order(label: str) -> list[tuple[int, str]]:
    """So that ta2 comes before ta10."""
    return [(len(part) * part.isdigit(), part) for part in re.split(r"(\d+)", label)]
