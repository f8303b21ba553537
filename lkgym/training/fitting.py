"""Fitting an agent that learns offline: once, and on training instances only."""

import copy
import math
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from lkgym.catalog.problems import get_problem
from lkgym.core.agent import Agent
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.core.record import Record
from lkgym.env.control import ControlEnv
from lkgym.env.settings import Settings, given_settings
from lkgym.errors import InputError, LkgymError
from lkgym.files.writing import writing
from lkgym.hashing import digest
from lkgym.instances.catalog import resolve
from lkgym.play.display import compile_members, counting, shown
from lkgym.play.playing import Player, Task, make_player, plain_player
from lkgym.play.runner import Runner
from lkgym.play.saved import Curve, load_model
from lkgym.play.spec import label_of, make_agent, make_agents
from lkgym.training.envpool import ParallelEnvs
from lkgym.training.models import new_folder, require_learner, write_model
from lkgym.usercode.identity import fingerprint


def require_apart(instances: Sequence[Instance], held_out: Sequence[Instance]) -> None:
    digests = {instance.digest for instance in instances}
    require_unseen(held_out, digests, "too. Choose other instances or other train_instances")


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
        self.workers: int = runner.workers
        self._checkpoints: Path | None = None
        self._curve: Curve = {}

    @cached_property
    def instances(self) -> list[Instance]:
        instances = resolve(self._spec, self._problem)
        require_apart(instances, self._held_out)
        return instances

    @property
    def instance_count(self) -> int:
        return len(self.instances)

    @property
    def checkpoints(self) -> Path:
        if self._checkpoints is None:
            raise LkgymError("There are checkpoints only while Trainer.fit runs.")
        with writing(self._checkpoints):
            self._checkpoints.mkdir(parents=True, exist_ok=True)
        return self._checkpoints

    @contextmanager
    def progress(self, title: str, total: int, done: int = 0) -> Iterator[Callable[[], None]]:
        show, self._show = self._show, False
        try:
            with counting(title, total, show, done) as advance:
                yield advance
        finally:
            self._show = show

    def log(self, episodes: int, value: float, measure: str = "score", series: str = "training") -> None:
        if math.isfinite(value):
            self._curve.setdefault(measure, {}).setdefault(series, []).append([int(episodes), float(value)])

    def make_env(self, **settings: Any) -> ControlEnv:
        return ControlEnv(self._problem, self.instances, **vars(self._own.changed(**settings)))

    def env_pool(self, count: int, **settings: Any) -> ParallelEnvs:
        return ParallelEnvs(self.make_env(**settings), count, self.workers)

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
        settings = replace(self._settings, slices=self._own.slices, sharing=self._own.sharing)
        kinds = {type(agent): agent for agent, _, _ in episodes}  # identifying each agent would be slow
        players = {kind: plain_player("trial", one, self._problem, settings) for kind, one in kinds.items()}
        tasks = [
            Task(
                replace(players[type(agent)], agent=agent, identity=str(number)),
                self.instances[index],
                seed,
                observed=True,
            )
            for number, (agent, index, seed) in enumerate(episodes)
        ]
        rollouts = self._by_key(tasks)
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

    def key(self, player: Player) -> str:
        """A hash of all that the player's model would depend on."""
        reward = fingerprint(player.settings.reward)
        return digest(player.identity, reward, [one.digest for one in self.instances])

    def fitted(self, player: Player, models: Path) -> Player:
        """The player with its saved model, which is fitted first if `models` does not hold it yet."""
        folder = models / self.key(player)
        with writing(models):
            models.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):  # one shard fits, and the others wait for it
            if not folder.exists():
                self.fit(player, folder, folder.with_suffix(".checkpoints"))
        # Even a new model is loaded from its files, so that every shard and resumed run plays the same.
        agent = copy.deepcopy(player.agent)
        load_model(agent, folder, player.agent_id)
        return make_player(player.label, agent, self._problem, self._settings)

    def fit(self, player: Player, folder: Path, checkpoints: Path) -> None:
        """Fit a copy of the player's agent, and save it as a new folder."""
        agent = copy.deepcopy(require_learner(player.agent, player.label))
        self._own, self._checkpoints, self._curve = player.settings, checkpoints, {}
        agent.fit(self)
        fitted = plain_player(player.label, agent, self._problem, self._settings, player.agent_id)
        write_model(fitted, self.instances, folder, self._curve)
        shutil.rmtree(checkpoints, ignore_errors=True)


def require_unseen(instances: Sequence[Instance], trained_on: Iterable[str], advice: str) -> None:
    digests = set(trained_on)
    if shared := [instance.label for instance in instances if instance.digest in digests]:
        raise InputError(
            f"{len(shared)} of the evaluated instances, such as {shared[0]}, are training instances {advice}."
        )


def train_model(
    agent: Any,
    env: Any,
    output: str | os.PathLike[str],
    *,
    instances: Any = "train",
    workers: int | None = None,
    progress: bool | None = None,
    **settings: Any,
) -> Path:
    """Fit an agent, even one that has a shipped model, and save it as the new model folder `output`.

    If it is stopped, the same call goes on from its last checkpoint.
    """
    problem, folder, given = get_problem(env), new_folder(output), given_settings(train_model, settings)
    player = plain_player(label_of(agent), make_agent(agent), problem, given)
    show = shown(progress)
    with Runner(workers) as runner:
        trainer = Trainer(problem, given, instances, [], runner, show)
        compile_members(problem, trainer.instances[0], player.settings.portfolio, show)
        trainer.fit(player, folder, folder.with_name(f"{folder.name}.{trainer.key(player)[:8]}.checkpoints"))
    return folder
