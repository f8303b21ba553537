"""Environments that step side by side, for a learner that needs every step and not only whole episodes."""

import copy
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from typing import Any, Self

from lkgym.env.control import ControlEnv
from lkgym.errors import LkgymError
from lkgym.play.card import is_built_in
from lkgym.play.player import Player
from lkgym.play.runner import packer_for
from lkgym.play.workers import UnsendableError, WorkerError, Workers

_own: dict[int, ControlEnv] = {}  # in a worker process: its environments by their places


class ParallelEnvs(ExitStack):
    """Kernels release the GIL, so they run on threads, which start at once. Python members get processes."""

    def __init__(self, player: Player, env: ControlEnv, count: int, workers: int) -> None:
        super().__init__()
        self.env, self.count, self._player = env, count, player
        self._workers = min(workers, count)
        self._envs = [copy.copy(env) for _ in range(count)]  # before a reset, they share only what is fixed
        self._processes: Workers | None = None

    def __enter__(self) -> Self:
        if self._workers and (self.env.settings.portfolio.has_plugins or not is_built_in(self.env.problem)):
            self._processes, self._pack = self.enter_context(Workers()), packer_for(self._player)
            try:
                self._in_processes([partial(_install, self.env, self.count)] * self._workers)
            except UnsendableError:
                self._processes = None
                if self._workers > 1:
                    raise
        self._threads = ThreadPoolExecutor(max(self._workers, 1))
        self.callback(self._threads.shutdown, cancel_futures=True)
        return self

    def map(self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        results = []
        for first in range(0, len(arguments), self.count):
            batch = list(enumerate(arguments[first : first + self.count]))
            if self._processes is not None:
                calls = [partial(_call, place, function, given) for place, given in batch]
                results += self._in_processes(calls)
            else:
                each = self._threads.map if self._workers > 1 else map
                results += each(lambda job: function(self._envs[job[0]], *job[1]), batch)
        return results

    def _in_processes(self, calls: Sequence[Callable[[], Any]]) -> list[Any]:
        """Each place always goes to the same worker, which holds its episode."""
        assert self._processes is not None
        jobs = list(enumerate(map(self._pack, calls)))
        queues = [iter(jobs[worker :: self._workers]) for worker in range(self._workers)]
        results = {}
        for place, outcome in self._processes.run(queues, self.env.settings.budget):
            if isinstance(outcome, WorkerError):
                raise LkgymError(f"Training failed: {outcome}")
            if isinstance(outcome, Exception):
                raise outcome
            results[place] = outcome
        return [results[place] for place in range(len(calls))]


def _install(env: ControlEnv, count: int) -> None:
    _own.update({place: copy.copy(env) for place in range(count)})


def _call(place: int, function: Callable[..., Any], given: tuple[Any, ...]) -> Any:
    return function(_own[place], *given)
