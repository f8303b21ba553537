"""What the episodes of comparable runs hold. Reading them runs no code from their folders."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lkgym.core.record import Record
from lkgym.experiment import store
from lkgym.experiment.report.folders import Runs
from lkgym.experiment.report.labels import Contestant, distinct, name_contestants, printable
from lkgym.experiment.report.timelines import BINS, TIMES, allocation, costs_over_time
from lkgym.experiment.table import episode_row
from lkgym.files.text import file_error
from lkgym.hashing import digest

_Slot = tuple[str, str, int]  # an agent's name, an instance's digest and a seed


class Gap(NamedTuple):
    """A planned episode without a result."""

    status: str  # "failed" or "missing"
    agent: str
    instance: str
    seed: int
    key: str
    cause: str


@dataclass
class Episodes:
    """The episodes of comparable runs, each once, in the order of their plans."""

    contestants: dict[str, Contestant]  # by name
    table: pd.DataFrame  # the finished ones, as `evaluate` returns them
    curves: np.ndarray  # [episode, time]: the best cost at each of TIMES
    allocations: dict[str, np.ndarray]  # by agent: [bin, member], the mean of its finished episodes
    gaps: list[Gap]
    repeats: int  # further copies of finished episodes
    conflicts: int  # those of them with another cost
    strays: int  # episodes that their folder's plan does not have


def collect(runs: Runs) -> Episodes:
    """Stream the records, keeping a row and a short curve of each."""
    collector = _Collector(runs)
    for folder, manifest in runs.items():
        collector.read(folder, manifest)
    return collector.episodes()


class _Collector:
    def __init__(self, runs: Runs) -> None:
        self.manifests = list(runs.values())
        self.contestants = name_contestants(self.manifests)
        labels = {key: label for plan in self.manifests for key, label in plan.instances.items()}
        names = distinct([(label, key) for key, label in labels.items()])
        self.instances = dict(zip(labels, names, strict=True))
        self.finished: dict[_Slot, tuple[dict[str, Any], np.ndarray]] = {}
        self.errors: dict[_Slot, str] = {}
        shape = BINS, len(self.manifests[0].members)
        self.allocations: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(shape))
        self.repeats = self.conflicts = self.strays = 0

    def read(self, folder: Path, manifest: store.Manifest) -> None:
        agents = {entry.label: self.contestants[entry.label, entry.identity] for entry in manifest.agents}
        seeds = set(manifest.seeds)
        for record in store.read_episodes(folder):
            try:
                agent = agents.get(record.agent)
                planned = record.digest in manifest.instances and record.seed in seeds
                if agent and planned and record.key == _key(agent, record.digest, record.seed):
                    self._add((agent.name, record.digest, record.seed), record, manifest)
                else:
                    self.strays += 1
            except (TypeError, ValueError, IndexError) as error:
                cause = f"The episode {printable(record.key)} is damaged ({error})."
                raise file_error(folder / store.EPISODES, cause) from None

    def episodes(self) -> Episodes:
        contestants = {each.name: each for each in self.contestants.values()}
        agents = {name: place for place, name in enumerate(contestants)}
        instances = {key: place for place, key in enumerate(self.instances)}
        slots = sorted(self.finished, key=lambda slot: (agents[slot[0]], instances[slot[1]], slot[2]))
        table = pd.DataFrame([self.finished[slot][0] for slot in slots])
        curves = np.array([self.finished[slot][1] for slot in slots]).reshape(-1, len(TIMES))
        counts = table["agent"].value_counts() if slots else {}
        means = {name: total / counts[name] for name, total in self.allocations.items()}
        gaps = sorted(self._gaps(), key=lambda gap: (gap.status, agents[gap.agent]))
        return Episodes(contestants, table, curves, means, gaps, self.repeats, self.conflicts, self.strays)

    def _add(self, slot: _Slot, record: Record, manifest: store.Manifest) -> None:
        if record.error is not None:
            self.errors[slot] = printable(record.error)
        elif slot in self.finished:
            self.repeats += 1
            self.conflicts += self.finished[slot][0]["cost"] != record.cost
        elif not all(isinstance(cost, int | float) for cost in (record.cost, record.mean_cost)):
            raise ValueError("it has no cost")
        else:
            row = episode_row(record, manifest) | {"agent": slot[0], "instance": self.instances[slot[1]]}
            self.finished[slot] = row, costs_over_time(record, manifest.budget)
            self.allocations[slot[0]] += allocation(record, manifest.budget, len(manifest.members))

    def _gaps(self) -> Iterator[Gap]:
        # Every shard holds the whole plan, which is walked only once.
        shards: dict[tuple[Any, ...], set[int]] = defaultdict(set)
        for plan in self.manifests:
            agents = tuple((entry.label, entry.identity) for entry in plan.agents)
            shards[agents, tuple(plan.instances), tuple(plan.seeds), plan.shards].add(plan.shard)
        listed: set[_Slot] = set()
        for (agents, instances, seeds, count), present in shards.items():
            for agent, instance, seed in product(map(self.contestants.__getitem__, agents), instances, seeds):
                slot = agent.name, instance, seed
                if slot in self.finished or slot in listed:
                    continue
                listed.add(slot)
                key = _key(agent, instance, seed)
                shard = int(key, 16) % count
                cause = "Not finished." if shard in present else f"The folder of shard {shard} is not here."
                status = "failed" if slot in self.errors else "missing"
                yield Gap(
                    status, agent.name, self.instances[instance], seed, key, self.errors.get(slot, cause)
                )


def _key(agent: Contestant, instance: str, seed: int) -> str:
    return digest(agent.entry.identity, instance, seed)
