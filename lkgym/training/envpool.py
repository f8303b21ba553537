"""Environments that step side by side, for a learner that needs every step and not only whole episodes."""

import copy
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

from joblib.externals.loky import BrokenProcessPool

from lkgym.core.problem import KernelProblem
from lkgym.env.control import ControlEnv
from lkgym.errors import InputError, LkgymError
from lkgym.play.runner import packed, unpacked, worker_pool

_own: dict[int, ControlEnv] = {}  # in a worker process: its environments by their places


class ParallelEnvs:
    """Kernels release the GIL, so they run on threads, which start at once. Python members get processes."""

    def __init__(self, env: ControlEnv, count: int, workers: int) -> None:
        self.env, self.count = env, count
        self._envs = [copy.copy(env) for _ in range(count)]  # before a reset, they share only what is fixed
        self._threads: ThreadPoolExecutor | None = None
        self._processes: list[Any] = []
        self._workers = min(workers, count)

    def __enter__(self) -> Self:
        members = self.env.settings.portfolio.members
        if self._workers == 1:
            return self
        if isinstance(self.env.problem, KernelProblem) and all(member.is_kernel for member in members):
            self._threads = ThreadPoolExecutor(self._workers)
            return self
        try:
            env = packed(self.env, self.env.problem, self.env.settings)
        except Exception as error:
            raise InputError(f"A member cannot be sent to a worker: {error}. Use workers=1.") from error
        # They hold episodes under way, so they wait far longer than the runner's before they give up.
        patience = 600 + 10 * self.count * self.env.settings.budget
        self._processes = [worker_pool(1, patience) for _ in range(self._workers)]
        self._started = [process.submit(_install, sys.path, env) for process in self._processes]
        return self

    def __exit__(self, *_: object) -> None:
        if self._threads:
            self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            process.shutdown(kill_workers=True)

    def map(self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        results = []
        for first in range(0, len(arguments), self.count):
            batch = list(enumerate(arguments[first : first + self.count]))
            if self._workers == 1:
                results += [function(self._envs[place], *given) for place, given in batch]
                continue
            try:
                futures = [self._submit(place, function, given) for place, given in batch]
                results += [future.result() for future in futures]
            except BrokenProcessPool:
                raise LkgymError("Training failed: a worker process crashed or was killed.") from None
        return results

    def _submit(self, place: int, function: Callable[..., Any], given: tuple[Any, ...]) -> Future[Any]:
        if self._threads:
            return self._threads.submit(function, self._envs[place], *given)
        self._started[place % self._workers].result()
        return self._processes[place % self._workers].submit(_call, place, function, given)


def _install(path: list[str], env: bytes) -> None:
    _own[-1] = unpacked(path, env)


def _call(place: int, function: Callable[..., Any], given: tuple[Any, ...]) -> Any:
    if place not in _own:
        _own[place] = copy.copy(_own[-1])
    return function(_own[place], *given)
