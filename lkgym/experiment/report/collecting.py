"""What the episodes of comparable runs hold. Reading them runs no code from their folders."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lkgym.core.record import Record
from lkgym.experiment.report.folders import Runs
from lkgym.experiment.report.labels import distinct, name_contestants, printable
from lkgym.experiment.report.timelines import BINS, TIMES, allocation, costs_over_time
from lkgym.experiment.table import Row, episode_row, episode_table, in_order
from lkgym.files.text import file_error
from lkgym.store.episodes import EPISODES, Slot, read_episodes
from lkgym.store.methods import method_names
from lkgym.store.plan import Plan


class Gap(NamedTuple):
    """A planned episode without a result."""

    status: str  # "failed" or "missing"
    agent: str
    instance: str
    seed: int
    key: str
    cause: str


class Episodes:
    """The episodes of comparable runs, each once, in the order of their plans.

    The records are streamed, and only a row and a short curve of each are kept.
    """

    def __init__(self, runs: Runs) -> None:
        self._plans = plans = list(runs.values())
        self._by_entry = name_contestants(plans)
        self.contestants = {each.name: each for each in self._by_entry.values()}
        self._marks = self._roles_and_methods()
        labels = {key: label for plan in plans for key, label in plan.instances.items()}
        names = distinct([(label, key) for key, label in labels.items()])
        self._instances = dict(zip(labels, names, strict=True))
        portfolios = [entry for plan in plans for entry in plan.portfolios.values()]
        self.members = list(dict.fromkeys(name for entry in portfolios for name in entry.members))

        self._finished: dict[Slot, tuple[Row, np.ndarray]] = {}
        self._errors: dict[Slot, str] = {}
        self._totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((BINS, len(self.members))))
        self.repeats = 0  # further copies of finished episodes, but for those that every job of a sweep plays
        self.conflicts = 0  # those of them with another cost
        self.strays = 0  # episodes that their folder's plan does not have
        for folder, plan in runs.items():
            self._read(folder, plan)

        finished = in_order(self._finished, self.contestants, self._instances)
        self.table = episode_table(row for row, _ in finished)  # as `evaluate` returns it
        self.curves = np.array([curve for _, curve in finished]).reshape(-1, len(TIMES))  # [episode, time]
        counts, agents = self.table["agent"].value_counts(), list(self.contestants)
        # By agent: [bin, member], the mean of its finished episodes.
        self.allocations = {name: total / counts[name] for name, total in self._totals.items()}
        self.gaps = sorted(self._gaps(), key=lambda gap: (gap.status, agents.index(gap.agent)))

    def _roles_and_methods(self) -> dict[str, Row]:
        """By agent, the cells that depend on the other runs too."""
        agents = self.contestants
        marks: dict[str, Row] = {name: {} for name in agents}
        methods = method_names({name: each.entry for name, each in agents.items()})
        has_roles = any(each.role for each in agents.values())
        for name, each in agents.items():
            if has_roles:
                marks[name]["role"] = each.role
            if each.entry.method:
                marks[name] |= {"method": methods.get(name, ""), "training_seed": each.entry.training_seed}
        return marks

    def _read(self, folder: Path, plan: Plan) -> None:
        for record in read_episodes(folder):
            try:
                self._add(record, plan)
            except (TypeError, ValueError, IndexError) as error:
                cause = f"The episode {printable(record.key)} is damaged ({error})."
                raise file_error(folder / EPISODES, cause) from None

    def _add(self, record: Record, plan: Plan) -> None:
        if not plan.holds(record.slot, record.key):
            self.strays += 1
            return
        agent, instance = self._name(plan, record.agent), self._instances[record.digest]
        slot = agent, record.digest, record.seed
        if record.error is not None:
            self._errors[slot] = printable(record.error)
        elif slot in self._finished:
            differs = self._finished[slot][0]["cost"] != record.cost
            self.repeats += differs or not self.contestants[agent].role
            self.conflicts += differs
        elif not all(isinstance(cost, int | float) for cost in (record.cost, record.mean_cost)):
            raise ValueError("it has no cost")
        else:
            row = episode_row(record, plan)
            row |= {"agent": agent, "instance": instance, "revision": self._plans[0].revision}
            row |= self._marks[agent]
            budget = row["budget"] or record.elapsed
            self._finished[slot] = row, costs_over_time(record, budget)
            own = [self.members.index(name) for name in plan.portfolios[row["portfolio_digest"]].members]
            self._totals[agent][:, own] += allocation(record, budget, len(own))

    def _gaps(self) -> Iterator[Gap]:
        # Every shard holds the whole plan, which is walked only once.
        shards: dict[str, list[Plan]] = defaultdict(list)
        for plan in self._plans:
            names = [self._name(plan, label) for label in plan.entries]
            tasks = [(task.instance, task.agents, task.seeds) for task in plan.tasks]
            shards[repr((names, plan.shards, tasks))].append(plan)
        listed = set(self._finished)
        for plan, *others in shards.values():
            present = {each.shard for each in (plan, *others)}
            for planned in plan.slots():
                agent, instance, seed = slot = self._name(plan, planned[0]), *planned[1:]
                if slot in listed:
                    continue
                listed.add(slot)
                shard = plan.shard_of(planned)
                cause = "Not finished." if shard in present else f"The folder of shard {shard} is not here."
                status, key = "failed" if slot in self._errors else "missing", str(plan.key_of(planned))
                yield Gap(status, agent, self._instances[instance], seed, key, self._errors.get(slot, cause))

    def _name(self, plan: Plan, label: str) -> str:
        return self._by_entry[label, plan.entries[label].identity].name
