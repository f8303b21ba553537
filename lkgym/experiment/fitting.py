"""Fitting an agent that learns offline: once, and on training instances only."""

import copy
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from lkgym.agents.catalog import make_agents
from lkgym.core.agent import Agent, Learner
from lkgym.core.errors import InputError, LkgymError
from lkgym.core.fingerprint import fingerprint
from lkgym.core.hashing import digest
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.core.record import Record
from lkgym.env.control import ControlEnv
from lkgym.env.settings import Settings
from lkgym.experiment.display import counting
from lkgym.experiment.playing import Player, Task, make_player
from lkgym.experiment.runner import Runner
from lkgym.experiment.store import writing
from lkgym.instances.catalog import resolve


class Trainer:
    """The `Training` that `fit` gets. Agents that ask for the same episodes share them."""

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        spec: Any,
        held_out: Sequence[Instance],
        runner: Runner,
        show: bool,
    ) -> None:
        self._problem, self._settings, self._spec, self._held_out = problem, settings, spec, held_out
        self._runner, self._show = runner, show
        self._records: dict[str, Record] = {}
        resolved = settings.resolved(problem)
        self._own = resolved  # with the requests of the agent being fitted
        self.members: tuple[str, ...] = resolved.portfolio.names
        self.budget: float = resolved.budget

    @cached_property
    def instances(self) -> list[Instance]:
        instances = resolve(self._spec, self._problem)
        digests = {instance.digest for instance in instances}
        if shared := [instance.label for instance in self._held_out if instance.digest in digests]:
            raise InputError(
                f"{len(shared)} of the evaluated instances, such as {shared[0]}, are training instances too. "
                "Choose other instances or other train_instances."
            )
        return instances

    @property
    def instance_count(self) -> int:
        return len(self.instances)

    def make_env(self, **settings: Any) -> ControlEnv:
        return ControlEnv(self._problem, self.instances, **vars(self._own.changed(**settings)))

    def run(self, agents: Mapping[str, Any], seeds: int = 1) -> list[Record]:
        made = make_agents(agents, self.members)
        players = [make_player(label, agent, self._problem, self._settings) for label, agent in made.items()]
        tasks = [
            Task(player, one, seed) for player in players for one in self.instances for seed in range(seeds)
        ]
        missing = list({task.key: task for task in tasks if task.key not in self._records}.values())
        self._records |= self._by_key(missing)
        return [replace(self._records[task.key], agent=task.player.label) for task in tasks]

    def play(self, episodes: Sequence[tuple[Agent, int, int]]) -> list[Any]:
        settings = replace(self._settings, slices=self._own.slices)
        tasks = [
            Task(make_player("trial", agent, self._problem, settings), self.instances[i], seed, observed=True)
            for agent, i, seed in episodes
        ]
        rollouts = self._by_key(list({task.key: task for task in tasks}.values()))
        return [rollouts[task.key] for task in tasks]

    def _by_key(self, tasks: Sequence[Task]) -> dict[str, Record]:
        records = {}
        with counting("Training episodes", len(tasks), self._show and bool(tasks)) as advance:
            for record in self._runner.run(tasks):
                if record.error:
                    raise LkgymError(f"Training failed on {record.instance}: {record.error}")
                records[record.key] = record
                advance()
        return records

    def fitted(self, player: Player, models: Path) -> Player:
        """The player with its saved model, which is fitted first if `models` does not hold it yet."""
        if not isinstance(player.agent, Learner):
            raise InputError(
                f"The agent {player.label!r} has fit(), so it needs save(folder) and load(folder)."
            )
        self._own = player.settings
        folder = models / digest(
            player.identity, fingerprint(self._own.reward), [instance.digest for instance in self.instances]
        )
        with writing(models):
            models.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):  # one shard fits, and the others wait for it
            if not folder.exists():
                self._fit(copy.deepcopy(player.agent), folder)
        # Even a new model is loaded from its files, so that every shard and resumed run plays the same.
        agent = copy.deepcopy(player.agent)
        agent.load(folder)
        files = [file.read_bytes().hex() for file in sorted(folder.rglob("*")) if file.is_file()]
        return make_player(player.label, agent, self._problem, self._settings, digest(player.agent_id, files))

    def _fit(self, agent: Learner, folder: Path) -> None:
        agent.fit(self)
        with writing(folder):
            partial = Path(tempfile.mkdtemp(dir=folder.parent))
            try:
                agent.save(partial)
                shutil.copymode(folder.parent, partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
