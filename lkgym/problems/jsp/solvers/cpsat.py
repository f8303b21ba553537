"""OR-Tools CP-SAT as an optional member. It is an ordinary plug-in, as a user would write it."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any

import numpy as np

from lkgym.core.parameters import Integer
from lkgym.core.plugin import Found
from lkgym.errors import InputError
from lkgym.problems.jsp.instance import JobShop

try:
    from ortools.sat.python import cp_model
except ModuleNotFoundError as error:
    raise InputError('The solver "cpsat" needs OR-Tools. Install it with: pip install ".[cpsat]"') from error

POLL = 0.02  # seconds that Ctrl-C may have to wait
EXACT = 2**53  # CP-SAT compares its bounds as doubles, so a proof holds only below this


def build_model(instance: JobShop, hint: np.ndarray | None = None) -> Any:
    """The usual model: an interval for each operation, and no overlap on any machine.

    Its first variables are the starts, job by job. A feasible `hint` is the first solution and the horizon.
    """
    real = instance.machines >= 0
    horizon = int(instance.durations.sum() if hint is None else (hint + instance.durations).max())
    durations, machines = instance.durations[real].tolist(), instance.machines[real].tolist()
    model = cp_model.CpModel()
    starts = [model.new_int_var(0, horizon - duration, "") for duration in durations]
    makespan = model.new_int_var(0, horizon, "")
    last = set((real.sum(axis=1).cumsum() - 1).tolist())
    intervals: dict[int, list[Any]] = {}
    for i, (start, duration, machine) in enumerate(zip(starts, durations, machines, strict=True)):
        model.add(start + duration <= (makespan if i in last else starts[i + 1]))
        intervals.setdefault(machine, []).append(model.new_fixed_size_interval_var(start, duration, ""))
    for group in intervals.values():
        model.add_no_overlap(group)
    model.minimize(makespan)
    if hint is not None:
        for variable, value in zip([*starts, makespan], [*hint[real].tolist(), horizon], strict=True):
            model.add_hint(variable, value)
    if fault := model.validate():
        raise InputError(f"CP-SAT cannot take this shop: {fault.splitlines()[0]}")
    return model


class _Listener(cp_model.CpSolverSolutionCallback):
    def __init__(self, report: Callable[[list[int]], None]) -> None:
        super().__init__()
        self.report = report

    def on_solution_callback(self) -> None:
        self.report(list(self.response_proto.solution))


def search(
    instance: JobShop, seconds: float, seed: int, hint: np.ndarray | None = None, linearization: int = 0
) -> Generator[Found]:
    """Run one worker, from nothing or from `hint`, and yield each schedule as it is found.

    The time includes building the model. An empty `Found` says only that the search goes on.
    """
    deadline = perf_counter() + seconds
    model, solver = build_model(instance, hint), cp_model.CpSolver()
    settings = solver.parameters
    settings.num_workers, settings.random_seed, settings.linearization_level = 1, seed, linearization
    settings.max_time_in_seconds = max(deadline - perf_counter(), 0.0)
    settings.catch_sigint_signal = False  # it would swallow Ctrl-C
    real = instance.machines >= 0
    news: SimpleQueue[list[int] | None] = SimpleQueue()
    # Python handles signals only between its own instructions, so CP-SAT gets another thread.
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(solver.solve, model, _Listener(news.put))
        try:
            job.add_done_callback(lambda _: news.put(None))
            while (values := _next(news)) is not None:
                if values:
                    schedule = np.full(real.shape, -1, np.int64)
                    schedule[real] = values[: real.sum()]
                    yield Found(schedule)
                else:
                    yield Found()
        finally:
            while not job.done():
                solver.stop_search()  # which does nothing if the search has yet to begin
                wait([job], POLL)
    if job.result() == cp_model.OPTIMAL and solver.objective_value < EXACT:
        yield Found(optimal=True)


def _next(news: SimpleQueue[list[int] | None]) -> list[int] | None:
    try:
        return news.get(timeout=POLL)
    except Empty:
        return []


class CpSat:
    """CP-SAT cannot pause, so each slice is a new search from the best schedule held."""

    space = {"linearization": Integer(0, 2, 0)}
    live = tuple(space)

    def __init__(self, instance: JobShop, rng: np.random.Generator, linearization: int = 0) -> None:
        self.instance, self.rng, self.linearization = instance, rng, linearization
        self.best: np.ndarray | None = None
        self.makespan = 0

    def steer(self, linearization: int) -> None:
        self.linearization = linearization

    def offer(self, solution: np.ndarray, value: int) -> None:
        if self.best is None or value < self.makespan:
            self.best, self.makespan = solution, value

    def run(self, seconds: float) -> Iterator[Found]:
        seed = int(self.rng.integers(2**31))
        with closing(search(self.instance, seconds, seed, self.best, self.linearization)) as reports:
            for found in reports:
                if found.solution is not None:
                    starts = np.asarray(found.solution)
                    self.offer(starts, int((starts + self.instance.durations).max()))
                yield found
