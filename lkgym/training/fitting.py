"""Fitting an agent that learns offline: once, and on training instances only."""

import math
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from filelock import FileLock

from lkgym.core.agent import Agent
from lkgym.core.instance import Instance
from lkgym.core.problem import Problem
from lkgym.core.record import Record
from lkgym.env.control import ControlEnv
from lkgym.env.settings import Settings, given_settings
from lkgym.env.tasks import median_budget
from lkgym.errors import InputError, LkgymError
from lkgym.files.writing import make_folder, writing
from lkgym.hashing import digest
from lkgym.instances.catalog import InstancesSpec
from lkgym.instances.drawn import training_instances
from lkgym.play.card import CARD, Card, Curve
from lkgym.play.display import counting
from lkgym.play.parsing import parse_agent, parse_agents
from lkgym.play.player import Player, make_player
from lkgym.play.playing import EpisodeSpec
from lkgym.play.runner import Runner
from lkgym.training.envpool import ParallelEnvs
from lkgym.usercode.identity import identify


def require_apart(instances: Sequence[Instance], held_out: Sequence[Instance]) -> None:
    digests = {instance.digest for instance in instances}
    require_unseen(held_out, digests, "too. Choose other instances or other train_instances")


class Trainer:
    """The `Training` that `fit` gets. Agents that ask for the same episodes share them."""

    # Of the agent that is being fitted:
    _player: Player
    _checkpoints: Path
    _curve: Curve

    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        spec: InstancesSpec,
        held_out: Sequence[Instance],
        runner: Runner,
        show: bool,
    ) -> None:
        self._problem, self.settings, self._spec, self._held_out = problem, settings, spec, held_out
        self._runner, self._show = runner, show
        self._records: dict[str, Record] = {}
        resolved = settings.resolved(problem)
        self.members: tuple[str, ...] = resolved.portfolio.names
        self.budget: float = median_budget(resolved.budget)
        self.workers: int = max(runner.count, 1)

    @cached_property
    def instances(self) -> list[Instance]:
        instances = training_instances(self._spec, self._problem)
        require_apart(instances, self._held_out)
        return instances

    @property
    def instance_count(self) -> int:
        return len(self.instances)

    @property
    def checkpoints(self) -> Path:
        return make_folder(self._checkpoints)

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
        given_settings(self.make_env, settings)
        changed = replace(self._player.settings, **settings).resolved(self._problem)
        return replace(self._player, settings=changed).make_env(self.instances, rewarded=True)

    def env_pool(self, count: int, **settings: Any) -> ParallelEnvs:
        return ParallelEnvs(self.make_env(**settings), count, self._runner.count, [self._player.spec.code])

    def run(self, agents: Mapping[str, Any], seeds: int = 1) -> list[Record]:
        specs = parse_agents(agents, self.members)
        players = [make_player(spec, self._problem, self.settings) for spec in specs]
        episodes = [EpisodeSpec(*each) for each in product(players, self.instances, range(seeds))]
        missing = {key: episode for episode in episodes if (key := episode.key) not in self._records}
        self._records |= {record.key: record for record in self._played(list(missing.values()))}
        return [replace(self._records[episode.key], agent=episode.player.label) for episode in episodes]

    def play(self, episodes: Sequence[tuple[Agent, int, int]]) -> list[Any]:
        own, specs = self._player.settings, []
        settings = replace(self.settings, slices=own.slices, sharing=own.sharing, observation=own.observation)
        for number, (agent, index, seed) in enumerate(episodes):
            player = Player.of(parse_agent(agent, str(number)), self._problem, settings)
            specs.append(EpisodeSpec(player, self.instances[index], seed, observed=True))
        return sorted(self._played(specs), key=lambda rollout: int(rollout.agent))

    def _played(self, episodes: Sequence[EpisodeSpec]) -> Iterator[Record]:
        with counting("Training episodes", len(episodes), self._show and bool(episodes)) as advance:
            for record in self._runner.play(episodes):
                if record.error:
                    raise LkgymError(f"Training failed on {record.instance}: {record.error}")
                yield record
                advance()

    def key(self, player: Player) -> str:
        """A hash of all that the player's model would depend on."""
        own, instances = self.settings.resolved(self._problem), [one.digest for one in self.instances]
        return digest(player.identity, player.portfolio_digest, own.budget, identify(own.reward), instances)

    def fit_once(self, player: Player, models: Path) -> Path:
        """The folder of the player's model, which is fitted first if `models` does not hold it yet."""
        folder = make_folder(models) / self.key(player)
        with FileLock(folder.with_suffix(".lock")):  # one shard fits, and the others wait for it
            if not folder.exists():
                self.fit(player, folder, folder.with_suffix(".checkpoints"))
        return folder

    def fit(self, player: Player, folder: Path, checkpoints: Path) -> None:
        """Fit a copy of the player's agent, and save it as a new folder."""
        spec = player.spec.copied()
        self._player = Player.of(player.spec, self._problem, self.settings)
        self._checkpoints, self._curve = checkpoints, {}
        spec.learner.fit(self)
        fitted = Player.of(spec, self._problem, self.settings)
        write_model(spec.label, fitted, self.instances, folder, self._curve)
        shutil.rmtree(checkpoints, ignore_errors=True)


def write_model(
    label: str, player: Player, instances: Sequence[Instance], folder: Path, curve: Curve
) -> None:
    """The folder appears whole or not at all."""
    spec, learner = player.spec, player.spec.learner
    card = Card.of(label, learner, spec.recipe, player.problem, player.settings, instances)
    with writing(folder), tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as name:
        partial = make_folder(Path(name) / "model")
        learner.save(partial)
        if (partial / CARD).exists():
            raise InputError(f"The agent {label!r} saved a {CARD}, a name that lkgym needs.")
        (partial / CARD).write_text(replace(card, curve=curve).text(), encoding="utf-8")
        partial.rename(folder)


def require_unseen(instances: Sequence[Instance], trained_on: Iterable[str], advice: str) -> None:
    digests = set(trained_on)
    if shared := [instance.label for instance in instances if instance.digest in digests]:
        raise InputError(
            f"{len(shared)} of the evaluated instances, such as {shared[0]}, are training instances {advice}."
        )
