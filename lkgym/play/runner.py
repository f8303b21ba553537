"""Playing many episodes, on all cores."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from lkgym.core.record import Record
from lkgym.errors import require_integer
from lkgym.play.player import Player
from lkgym.play.playing import EpisodeSpec
from lkgym.play.workers import UnsendableError, WorkerError, Workers, available_cores
from lkgym.usercode.sending import Packer

_WORTH_WORKERS = 3.0  # seconds of episodes; with less, more processes cost more than they save


class Runner(Workers):
    """A user's code runs in a worker even on one core, where its crash or hang loses only one episode."""

    def __init__(self, workers: int | None = None) -> None:
        super().__init__()
        self._asked = workers is not None
        self.count = available_cores() if workers is None else require_integer("workers", workers, 0, 4096)
        if multiprocessing.current_process().daemon:  # which may start no process
            self.count = 0

    def play(self, episodes: Sequence[EpisodeSpec]) -> Iterator[Record]:
        """Each episode's record, as it finishes."""
        budgets = [episode.budget for episode in episodes]
        is_small = len(episodes) < 2 or (not self._asked and len(self) < 2 and sum(budgets) < _WORTH_WORKERS)
        count, waiting = min(self.count, 1) if is_small else self.count, dict(enumerate(episodes))
        if count > 1 or (count and not all(episode.player.is_built_in for episode in episodes)):
            try:
                for place, outcome in self.run([_jobs(episodes)] * count, max(budgets)):
                    yield _record(episodes[place], outcome)
                    del waiting[place]
            except UnsendableError:
                if count > 1:
                    raise
        for episode in waiting.values():
            yield _record(episode, episode.run())


def packer_for(player: Player) -> Callable[[Any], bytes]:
    if player.is_built_in:
        return packer_of([])
    return packer_of(player.code, player.spec.agent, [recipe.parameters for recipe in player.played.recipes])


def packer_of(code: Sequence[Any], *values: Any) -> Callable[[Any], bytes]:
    packer = Packer(list(code), *values)

    def pack(job: Any) -> bytes:
        try:
            return packer.pack(job)
        except Exception as error:
            raise UnsendableError(str(error)) from error

    return pack


def _jobs(episodes: Sequence[EpisodeSpec]) -> Iterator[tuple[int, bytes]]:
    players = {id(episode.player): episode.player for episode in episodes}
    packers = {place: packer_for(player) for place, player in players.items()}
    for place, episode in enumerate(episodes):
        yield place, packers[id(episode.player)](episode.run)


def _record(episode: EpisodeSpec, outcome: Record | Exception) -> Record:
    if isinstance(outcome, WorkerError):
        outcome = episode.blank_record(str(outcome))
    if isinstance(outcome, Exception):
        raise outcome
    return outcome if episode.observed else replace(outcome, key=episode.key)  # which are never stored
