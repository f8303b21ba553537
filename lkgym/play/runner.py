"""Running episodes on all cores."""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from typing import Any, Self

import cloudpickle
import joblib
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor

from lkgym.core.problem import Problem
from lkgym.core.record import Record
from lkgym.env.settings import Settings
from lkgym.errors import InputError, require_integer
from lkgym.play.playing import Task, run_task
from lkgym.usercode.identity import is_library

_WORTH_WORKERS = 3.0  # seconds of episodes; with less, starting workers costs more than it saves
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)


def available_cores() -> int:
    """The cores that this process may use, also under affinity, a container's quota or Slurm."""
    granted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE")
    return min(joblib.cpu_count(), int(granted or sys.maxsize))


class Runner:
    """Worker processes that last as long as the `with` block, so that none keeps a policy's old source."""

    def __init__(self, workers: int | None = None) -> None:
        self._asked = workers is not None
        self.workers = available_cores() if workers is None else require_integer("workers", workers, 1, 4096)
        self._pool: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def run(self, tasks: Sequence[Task]) -> Iterator[Record]:
        """Each task's record, as it finishes."""
        seconds = sum(task.player.settings.budget for task in tasks)
        small = not self._asked and self._pool is None and seconds < _WORTH_WORKERS
        if self.workers == 1 or len(tasks) < 2 or small:
            return _in_turn(tasks)
        return self._in_parallel(tasks)

    def _in_parallel(self, tasks: Iterable[Task]) -> Iterator[Record]:
        waiting = deque(tasks)
        running: dict[Future[Record], Task] = {}
        while waiting or running:
            try:
                while waiting and len(running) < 2 * self.workers:
                    future = self._submit(waiting[0])
                    running[future] = waiting.popleft()
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield future.result()
                    del running[future]
            except BrokenProcessPool:
                # A crash takes down every task under way. Run those one by one to lose only the culprit.
                self._close()
                yield from map(self._alone, running.values())
                running.clear()

    def _alone(self, task: Task) -> Record:
        try:
            return self._submit(task).result()
        except BrokenProcessPool:
            self._close()
            return task.blank_record("The worker process crashed or was killed.")

    def _submit(self, task: Task) -> Future[Record]:
        if self._pool is None:
            self._pool = worker_pool(self.workers, 60)
        try:
            player = task.player
            sent = packed(task, player.problem, player.settings, player.agent)
        except Exception as error:
            cause = f"The agent {task.player.label!r} or a member cannot be sent to a worker: {error}."
            raise InputError(f"{cause} Use workers=1.") from error
        return self._pool.submit(_run_packed, sys.path, sent)

    def _close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def worker_pool(workers: int, patience: float) -> Any:
    """An idle worker ends after `patience` seconds, so that it does not outlive a killed parent for long."""
    return ProcessPoolExecutor(
        workers,
        timeout=patience,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),  # the parent hears Ctrl-C, and ends them
        env=_ONE_THREAD,
    )


def _in_turn(tasks: Iterable[Task]) -> Iterator[Record]:
    audits: list[Callable[[], None]] = []
    for task in tasks:
        yield run_task(task, audits)
    for audit in audits:
        audit()  # state that builds up slowly shows only now


def packed(job: Any, problem: Problem, settings: Settings, agent: Any = None) -> bytes:
    """Users' code goes by value: imported afresh, it would lose what they have set since, such as weights."""
    solvers = [recipe.solver for recipe in settings.portfolio.members]
    things = [agent, getattr(agent, "policy", None), problem, settings.reward, *solvers]
    names = {getattr(getattr(thing, "func", thing), "__module__", "builtins") for thing in things}
    names -= {"__main__", *cloudpickle.list_registry_pickle_by_value()}
    modules = [sys.modules[name] for name in names if name in sys.modules and not is_library(name)]
    with ExitStack() as stack:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return cloudpickle.dumps(job)


def unpacked(path: list[str], job: bytes) -> Any:
    sys.path += [folder for folder in path if folder not in sys.path]  # a user's folder may have been added
    return cloudpickle.loads(job)


def _run_packed(path: list[str], task: bytes) -> Record:
    return run_task(unpacked(path, task))
