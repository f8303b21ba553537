"""What the episodes of comparable runs hold. Reading them runs no code from their folders."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lkgym.core.record import Record
from lkgym.experiment.report.folders import Runs
from lkgym.experiment.report.labels import Contestant, distinct, name_contestants, printable
from lkgym.experiment.report.timelines import BINS, TIMES, allocation, costs_over_time
from lkgym.experiment.table import episode_row, episode_table
from lkgym.files.text import file_error
from lkgym.store.episodes import EPISODES, Slot, read_episodes
from lkgym.store.plan import Plan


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


def members_of(runs: Runs) -> list[str]:
    """Those of all the portfolios."""
    entries = (entry for plan in runs.values() for entry in plan.portfolios.values())
    return list(dict.fromkeys(name for entry in entries for name in entry.members))


def collect(runs: Runs) -> Episodes:
    """Stream the records, keeping a row and a short curve of each."""
    collector = _Collector(runs)
    for folder, plan in runs.items():
        collector.read(folder, plan)
    return collector.episodes()


class _Collector:
    def __init__(self, runs: Runs) -> None:
        self.plans = list(runs.values())
        self.contestants = name_contestants(self.plans)
        labels = {key: label for plan in self.plans for key, label in plan.instances.items()}
        names = distinct([(label, key) for key, label in labels.items()])
        self.instances = dict(zip(labels, names, strict=True))
        self.finished: dict[Slot, tuple[dict[str, Any], np.ndarray]] = {}
        self.errors: dict[Slot, str] = {}
        self.members = {name: place for place, name in enumerate(members_of(runs))}
        shape = BINS, len(self.members)
        self.allocations: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(shape))
        self.repeats = self.conflicts = self.strays = 0

    def read(self, folder: Path, plan: Plan) -> None:
        for record in read_episodes(folder):
            try:
                if plan.holds(record.slot, record.key):
                    self._add((self._name(plan, record.agent), record.digest, record.seed), record, plan)
                else:
                    self.strays += 1
            except (TypeError, ValueError, IndexError) as error:
                cause = f"The episode {printable(record.key)} is damaged ({error})."
                raise file_error(folder / EPISODES, cause) from None

    def episodes(self) -> Episodes:
        contestants = {each.name: each for each in self.contestants.values()}
        agents = {name: place for place, name in enumerate(contestants)}
        instances = {key: place for place, key in enumerate(self.instances)}
        slots = sorted(self.finished, key=lambda slot: (agents[slot[0]], instances[slot[1]], slot[2]))
        table = episode_table(self.finished[slot][0] for slot in slots)
        curves = np.array([self.finished[slot][1] for slot in slots]).reshape(-1, len(TIMES))
        counts = table["agent"].value_counts() if slots else {}
        means = {name: total / counts[name] for name, total in self.allocations.items()}
        gaps = sorted(self._gaps(), key=lambda gap: (gap.status, agents[gap.agent]))
        return Episodes(contestants, table, curves, means, gaps, self.repeats, self.conflicts, self.strays)

    def _add(self, slot: Slot, record: Record, plan: Plan) -> None:
        if record.error is not None:
            self.errors[slot] = printable(record.error)
        elif slot in self.finished:
            self.repeats += 1
            self.conflicts += self.finished[slot][0]["cost"] != record.cost
        elif not all(isinstance(cost, int | float) for cost in (record.cost, record.mean_cost)):
            raise ValueError("it has no cost")
        else:
            names = {
                "agent": slot[0],
                "instance": self.instances[slot[1]],
                "revision": self.plans[0].revision,
            }
            row: dict[str, Any] = episode_row(record, plan) | names
            budget, own = row["budget"] or record.elapsed, plan.portfolios[row["portfolio_digest"]].members
            self.finished[slot] = row, costs_over_time(record, budget)
            self.allocations[slot[0]][:, [self.members[name] for name in own]] += allocation(
                record, budget, len(own)
            )

    def _gaps(self) -> Iterator[Gap]:
        # Every shard holds the whole plan, which is walked only once.
        shards: dict[str, list[Plan]] = defaultdict(list)
        for plan in self.plans:
            names = [self._name(plan, label) for label in plan.entries]
            shards[repr((names, plan.shards, [(t.instance, t.agents, t.seeds) for t in plan.tasks]))].append(
                plan
            )
        listed: set[Slot] = set()
        for plan, *others in shards.values():
            present = {each.shard for each in (plan, *others)}
            for planned in plan.slots():
                agent, instance, seed = slot = self._name(plan, planned[0]), *planned[1:]
                if slot in self.finished or slot in listed:
                    continue
                listed.add(slot)
                shard = plan.shard_of(planned)
                cause = "Not finished." if shard in present else f"The folder of shard {shard} is not here."
                status, key = "failed" if slot in self.errors else "missing", str(plan.key_of(planned))
                yield Gap(status, agent, self.instances[instance], seed, key, self.errors.get(slot, cause))

    def _name(self, plan: Plan, label: str) -> str:
        return self.contestants[label, plan.entries[label].identity].name
