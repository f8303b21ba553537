"""Environments that step side by side, for a learner that needs every step and not only whole episodes."""

import copy
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import batched
from typing import Any, Self

from lkgym.core.drawing import DrawnPortfolio
from lkgym.env.control import ControlEnv
from lkgym.env.tasks import ends
from lkgym.errors import LkgymError
from lkgym.play.card import is_built_in
from lkgym.play.runner import packer_of
from lkgym.play.workers import UnsendableError, WorkerError, Workers, show_life

type Call = tuple[int, tuple[Any, ...]]  # an environment's place, and the arguments after it

_own: dict[int, ControlEnv] = {}  # in a worker process: its environments by their places


class ParallelEnvs(ExitStack):
    """Kernels release the GIL, so they run on threads, which start at once. Others get processes.

    `code` is any other code of the user's that `map` may send to those.
    """

    def __init__(self, env: ControlEnv, count: int, workers: int, code: Iterable[Any] = ()) -> None:
        super().__init__()
        self.env, self.count, self._code = env, count, code
        self._workers = min(workers, count)
        self._envs = [copy.copy(env) for _ in range(count)]  # before a reset, they share only what is fixed
        self._processes: Workers | None = None
        self._is_installed = False

    def __enter__(self) -> Self:
        env, recipes = self.env, self.env.settings.portfolio.recipes
        is_own = env.settings.portfolio.has_plugins or not is_built_in(env.problem)
        # Drawing and building many members an episode holds the GIL for too long.
        is_drawn = isinstance(env.settings.portfolio, DrawnPortfolio)
        if (self._workers > 1 and is_drawn) or (self._workers and is_own):
            if not is_own:  # compiling here, once, and not in each worker against its time limit
                copy.copy(env).reset(seed=0)
            code = [*self._code, env.problem, env.settings.reward, env.instance_function]
            self._pack = packer_of(
                code + [one.solver for one in recipes], [one.parameters for one in recipes]
            )
            self._processes = self.enter_context(Workers())
            try:
                self._install()
            except UnsendableError:
                self._processes = None
                if self._workers > 1:
                    self.close()
                    raise
        self._threads = self.enter_context(ThreadPoolExecutor(max(self._workers - 1, 1)))
        return self

    def map(self, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]) -> list[Any]:
        results = []
        for batch in batched(arguments, self.count, strict=False):
            calls = list(enumerate(batch))
            if self._processes is None:
                found = self._on_threads(function, deque(calls))
            else:  # each place always goes to the same worker, which holds its episode
                if not self._is_installed:
                    self._install()
                shares = [calls[worker :: self._workers] for worker in range(self._workers)]
                parts = self._in_processes([partial(_call_each, function, share) for share in shares])
                found = {place: result for part in parts for place, result in part.items()}
            results += [found[place] for place in range(len(calls))]
        return results

    def _install(self) -> None:
        self._in_processes([partial(_install, self.env, self.count)] * self._workers)

    def _on_threads(self, function: Callable[..., Any], waiting: deque[Call]) -> dict[int, Any]:
        """Each thread, this one too, takes the next call that waits. A future for each would cost more."""
        found = {}

        def work() -> None:
            try:
                for place, given in iter(waiting.popleft, None):
                    found[place] = function(self._envs[place], *given)
            except BaseException:
                waiting.extendleft(stops)
                raise

        stops: list[Any] = [None] * max(self._workers, 1)
        waiting.extend(stops)
        others = [self._threads.submit(work) for _ in stops[1:]]
        try:
            work()
        finally:
            for other in others:
                other.result()
        return found

    def _in_processes(self, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
        assert self._processes is not None
        queues = [iter([(worker, self._pack(job))]) for worker, job in enumerate(jobs)]
        self._is_installed = False  # after Ctrl-C or a crash, new workers need environments again
        outcomes = dict(self._processes.run(queues, ends(self.env.settings.budget)[1]))
        self._is_installed = not any(isinstance(outcome, WorkerError) for outcome in outcomes.values())
        for outcome in outcomes.values():
            if isinstance(outcome, WorkerError):
                raise LkgymError(f"An environment failed: {outcome}")
            if isinstance(outcome, Exception):
                raise outcome
        return list(outcomes.values())


def _install(env: ControlEnv, count: int) -> None:
    _own.update({place: copy.copy(env) for place in range(count)})


def _call_each(function: Callable[..., Any], calls: Sequence[Call]) -> dict[int, Any]:
    found = {}
    for place, given in calls:
        show_life()
        found[place] = function(_own[place], *given)
    return found
