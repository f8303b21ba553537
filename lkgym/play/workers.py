"""Worker processes. One that crashes or hangs loses its own job and no other."""

import importlib
import os
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from multiprocessing.util import Finalize
from typing import Any, Self

import cloudpickle
import joblib
from joblib.externals.loky.backend.process import LokyProcess
from joblib.externals.loky.backend.utils import kill_process_tree

from lkgym.errors import InputError, LkgymError
from lkgym.usercode.faults import described
from lkgym.usercode.sending import unpack
from lkgym.usercode.sources import is_library, package_of

GRACE = 60.0  # seconds that one call of a user's code may take, on top of ten times the budget
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"
)
_MAIN = {"__main__", "__mp_main__"}

type Job[Key] = tuple[Key, bytes]  # the second is a packed function without arguments


class WorkerError(LkgymError):
    """The worker died or hung."""


class UnsendableError(InputError):
    """Its argument is the cause."""

    def __str__(self) -> str:
        return f"An agent, a member or the problem cannot be sent to a worker: {self.args[0]}. Use workers=1."


def available_cores() -> int:
    """The cores that this process may use, also under affinity, a container's quota or Slurm."""
    granted = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE")
    return min(joblib.cpu_count(), int(granted or sys.maxsize))


class Workers:
    """Processes that start when they are first needed, and last as long as the `with` block."""

    def __init__(self) -> None:
        self._workers: dict[int, _Worker] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.popitem()[1].release()

    def __len__(self) -> int:
        return len(self._workers)

    def run[Key](self, queues: Sequence[Iterator[Job[Key]]], budget: float) -> Iterator[tuple[Key, Any]]:
        """Worker i takes its jobs from queue i, and queues may be one and the same.

        Yields each job's key with its result or its exception, as it finishes.
        """
        patience, running = GRACE + 10 * budget, dict[int, Key]()

        def feed(place: int) -> None:
            if job := next(queues[place], None):
                if place not in self._workers:
                    self._workers[place] = _Worker.idle()
                running[place] = job[0]
                self._workers[place].send(job[1])

        try:
            for place in range(len(queues)):
                feed(place)
            while running:
                for place, outcome in self._outcomes(list(running), patience):
                    key = running.pop(place)
                    if isinstance(outcome, WorkerError):
                        self._workers.pop(place).kill()
                    feed(place)
                    yield key, outcome
        finally:
            for place in running:
                self._workers.pop(place).kill()

    def _outcomes(self, places: list[int], patience: float) -> Iterator[tuple[int, Any]]:
        # Silence is counted in short waits, so that time under Ctrl-Z or in a sleeping laptop is not.
        began, workers = time.monotonic(), [self._workers[place] for place in places]
        ready = wait([worker.pipe for worker in workers], timeout=0.5)
        waited = min(time.monotonic() - began, 1.0)
        for place, worker in zip(places, workers, strict=True):
            worker.silence = 0.0 if worker.pipe in ready else worker.silence + waited
            if worker.pipe in ready or not worker.process.is_alive():
                yield from ((place, outcome) for outcome in worker.receive())
            elif worker.silence > patience:
                cause = f"A member or the policy did not return in {patience:g} s, and was stopped."
                yield place, WorkerError(cause)


class _Worker:
    spare: list[_Worker] = []  # at most one, kept for the next run: a start takes a second

    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        self.process = LokyProcess(target=_serve, args=(theirs,), env=_ONE_THREAD)
        self.process.start()
        theirs.close()
        self.silence = 0.0
        self.kill = Finalize(self, kill_process_tree, (self.process,), exitpriority=0)  # also at exit

    @classmethod
    def idle(cls) -> _Worker:
        worker = cls.spare.pop() if cls.spare and cls.spare[0].process.is_alive() else cls()
        worker.send(cloudpickle.dumps((sys.path, os.getcwd(), os.environ | _ONE_THREAD)))
        return worker

    def send(self, message: bytes) -> None:
        self.silence = 0.0
        with suppress(OSError):  # it has died, which `receive` reports
            self.pipe.send_bytes(message)

    def receive(self) -> list[Any]:
        """The job's outcome, or nothing for a sign of life."""
        with suppress(EOFError, OSError):
            if self.pipe.poll():
                return [cloudpickle.loads(message)] if (message := self.pipe.recv_bytes()) else []
        return [WorkerError("The worker process crashed or was killed.")]

    def release(self) -> None:
        self.send(b"")
        if not self.spare and self.pipe.poll(5) and self.receive() == [True]:
            self.spare.append(self)
        else:
            self.kill()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_Worker.spare.clear)

_parent: Connection | None = None  # in a worker
_last_sign = 0.0


def show_life() -> None:
    """Call this between the steps of a long job. Outside a worker it does nothing."""
    global _last_sign
    if _parent and time.monotonic() > _last_sign + 0.2:
        _last_sign = time.monotonic()
        _parent.send_bytes(b"")


def _serve(pipe: Connection) -> None:
    global _parent
    _parent = pipe
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends it
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            sys.path[:], folder, environment = cloudpickle.loads(pipe.recv_bytes())
            os.chdir(folder)
            os.environ.clear()
            os.environ.update(environment)
            importlib.invalidate_caches()
            while job := pipe.recv_bytes():
                pipe.send_bytes(_outcome(job))
            # It may serve another run only if it holds no module of the user's, who may edit that.
            modules = list(sys.modules.items())
            files = [name for name, module in modules if "__file__" in getattr(module, "__dict__", ())]
            pipe.send_bytes(cloudpickle.dumps(all(map(is_library, set(map(package_of, files)) - _MAIN))))


def _outcome(job: bytes) -> bytes:
    try:
        function = unpack(job)
    except Exception as error:
        return cloudpickle.dumps(UnsendableError(described(error)))
    try:
        return cloudpickle.dumps(function())
    except LkgymError as error:
        return cloudpickle.dumps(error)
    except Exception as error:
        return cloudpickle.dumps(LkgymError(described(error)))
    finally:
        sys.stdout.flush()  # what a policy printed must not die with the process
