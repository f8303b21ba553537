"""`solve`: the best answer to one instance in the time given."""

import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lkgym.catalog.problems import get_problem, problem_names
from lkgym.core.clock import TICKS, wall_ticks
from lkgym.core.cost import Cost
from lkgym.core.episode import Episode
from lkgym.core.instance import Instance
from lkgym.core.portfolio import Portfolio
from lkgym.core.problem import Problem
from lkgym.env.control import MAX_SEED
from lkgym.env.settings import Settings
from lkgym.errors import InputError, LkgymError, require_integer
from lkgym.instances.catalog import load, resolve
from lkgym.play.display import compile_members, handling, shown, watching
from lkgym.play.parsing import default_agent, parse_agent
from lkgym.play.player import make_player
from lkgym.play.playing import play

DEFAULT_BUDGET = 10.0


@dataclass(frozen=True)
class Result:
    cost: Cost
    value: Cost  # the objective value, which is minus the cost if the problem maximises
    solution: np.ndarray = field(repr=False)
    optimal: bool  # proved
    elapsed: float  # seconds on the clock
    agent: str
    interrupted: bool = False


def solve(
    instance: Any,
    budget: float = DEFAULT_BUDGET,
    *,
    seed: int = 0,
    agent: Any = None,
    portfolio: Any = Settings.portfolio,
    clock: str = "wall",
    workers: int = 1,
    problem: Any = None,
    progress: bool | None = None,
) -> Result:
    """Search for `budget` seconds, or until a solution is proved optimal or Ctrl-C is pressed.

    `instance` is an instance, a name or a path. `agent` defaults to the portfolio's own. `workers` searches
    run on threads and share their best solution. If one fails, the error's `result` is the best so far.
    """
    search = Search(instance, Settings(portfolio, budget, clock=clock), agent, seed, workers, problem)
    show = shown(progress)
    search.compile(show)
    with handling(search.interrupt, signal.SIGINT):
        return search.run(show)


class Search:
    """One episode for each worker. Between slices each gives its best to the others, or takes theirs."""

    def __init__(
        self, source: Any, settings: Settings, agent: Any, seed: int, workers: int, problem: Any
    ) -> None:
        self.instance, self.problem = _one_instance(source, problem)
        self.workers = require_integer("workers", workers, 1, 1024)
        self.seed = require_integer("The seed", seed, 0, MAX_SEED)
        portfolio = settings.resolved(self.problem).portfolio
        settings = replace(settings, portfolio=portfolio)
        spec = default_agent(portfolio) if agent is None else parse_agent(agent)
        self.player = make_player(spec, self.problem, settings)
        if agent is None and self.player.spec.needs_fit:  # a changed copy of a default portfolio, say
            self.player = make_player(parse_agent(Portfolio.agent), self.problem, settings)
        label = self.player.label
        if self.player.spec.needs_fit:
            raise InputError(
                f"The agent {label!r} has no model for this portfolio. Train one with `python -m lkgym.train "
                f"agent={label} problem={self.problem.name} portfolio=... output=FOLDER`, and give FOLDER as "
                "the agent."
            )
        if self.player.caveat:
            warnings.warn(f"The model {label!r} was {self.player.caveat}.", stacklevel=3)
        self._episodes: dict[int, Episode] = {}
        self._checked: list[Episode] = []  # those that ran to their last step, which checks the solution
        self._shared: tuple[Cost, np.ndarray] | None = None
        self._lock = threading.Lock()
        self._stopped = self._interrupted = self._running = False
        self._real = 0  # ticks

    def best_value(self) -> Cost | None:
        """Any thread may ask."""
        costs = [episode.best_cost for episode in list(self._episodes.values())]
        return self.problem.signed(min(costs)) if costs else None

    def compile(self, show: bool) -> None:
        compile_members(self.problem, self.instance, self.player.settings.portfolio, show)

    def interrupt(self, *_: Any) -> None:
        """Stop at the next chance. A plug-in may give none for a while, so a second call does not wait."""
        if self._interrupted and self._running:
            raise KeyboardInterrupt
        self._interrupted = True
        self._stop()

    def run(self, show: bool) -> Result:
        try:
            self._running = True
            with watching(self.best_value, show):
                self._work(0) if self.workers == 1 else self._work_on_threads()
        except KeyboardInterrupt:
            if not self._episodes:
                raise
        except Exception as error:
            if not self._episodes:
                raise
            cause = f"The agent {self.player.label!r} raised {type(error).__name__}: {error}"
            failure = error if isinstance(error, LkgymError) else LkgymError(cause)
            failure.result = self._result()
            raise failure from (error.__cause__ if failure is error else error)
        finally:
            self._running = False
        return self._result()

    def _work_on_threads(self) -> None:
        with ThreadPoolExecutor(self.workers) as pool:
            futures = [pool.submit(self._work, worker) for worker in range(self.workers)]
            while wait(futures, timeout=0.1).not_done:
                pass  # waking lets this thread handle signals on every system
        for future in futures:
            future.result()

    def _work(self, worker: int) -> None:
        env, seed = self.player.make_env(self.instance), (self.seed + (worker << 40)) % (MAX_SEED + 1)
        began = wall_ticks()
        try:
            episode = play(self.player, env, seed, self._between(worker, began))
        except BaseException:
            self._stop()
            raise
        finally:
            self._real = max(self._real, wall_ticks() - began)
        self._checked.append(episode)
        if episode.optimal:
            self._stop()

    def _between(self, worker: int, began: int) -> Callable[[Episode], None]:
        reserve: int | None = None

        def between_slices(episode: Episode) -> None:
            nonlocal reserve
            self._episodes[worker] = episode
            episode.drops_late_finds = False  # nothing is being compared
            episode.stopped |= self._stopped
            if self.workers > 1:
                self._exchange(episode)
            if episode.clock == "wall":  # here the budget covers everything, the environment too
                reserve = _checking_time(episode) if reserve is None else reserve
                episode.charge(max(wall_ticks() - began + reserve - episode.elapsed, 0))

        return between_slices

    def _exchange(self, episode: Episode) -> None:
        with self._lock:
            if self._shared is None or episode.best_cost < self._shared[0]:
                self._shared = episode.best_cost, episode.best_solution
            cost, solution = self._shared
        episode.adopt(solution, cost)

    def _stop(self) -> None:
        self._stopped = True
        for episode in list(self._episodes.values()):
            episode.stopped = True

    def _result(self) -> Result:
        episodes = self._episodes.values()
        best = min(episodes, key=lambda episode: (episode.best_cost, not episode.optimal))
        return Result(
            cost=best.best_cost,
            value=self.problem.signed(best.best_cost),
            solution=best.best_solution if best in self._checked else best.verified_solution(),
            optimal=best.optimal,
            elapsed=(self._real if best.clock == "wall" else max(one.elapsed for one in episodes)) / TICKS,
            agent=self.player.label,
            interrupted=self._interrupted,
        )


def _checking_time(episode: Episode) -> int:
    """The search ends this much early, since on the largest instances the final check outlasts a slice."""
    mark = wall_ticks()
    episode.verified_solution()
    return wall_ticks() - mark


def _one_instance(source: Any, problem: Any) -> tuple[Instance, Problem]:
    if problem is None and isinstance(source, Instance):
        problem = source.problem
        if problem not in problem_names():
            raise InputError(f"The problem {problem!r} is not registered. Give its class as problem=.")
    found = load(source) if problem is None else resolve(source, get_problem(problem))
    instances = found if isinstance(found, list) else [found]
    if len(instances) > 1:
        names = ", ".join(instance.label for instance in instances[:3])
        raise InputError(f"{source} holds {len(instances)} instances ({names}, ...), and solve takes one.")
    return instances[0], get_problem(problem or instances[0].problem)
