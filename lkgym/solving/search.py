"""`solve`: the best answer to one instance in the time given."""

import signal
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from lkgym.agents.hindsight import Hindsight
from lkgym.catalog.portfolios import load_portfolio
from lkgym.catalog.problems import ProblemSpec, get_problem, problem_names
from lkgym.core.clock import TICKS, wall_ticks
from lkgym.core.cost import Cost, beats
from lkgym.core.episode import Episode
from lkgym.core.instance import Instance
from lkgym.core.portfolio import Portfolio
from lkgym.core.problem import Problem
from lkgym.env.control import MAX_SEED
from lkgym.env.settings import PortfolioSpec, Settings
from lkgym.env.tasks import one_budget
from lkgym.errors import InputError, LkgymError, require_choice, require_integer
from lkgym.instances.catalog import InstancesSpec, load, resolve
from lkgym.instances.references import reference
from lkgym.play.display import handling, prepare, shown, watching
from lkgym.play.parsing import AgentLike, default_agent, parse_agent
from lkgym.play.player import make_player
from lkgym.play.playing import play
from lkgym.solving import DEFAULT_BUDGET


@dataclass(frozen=True)
class Result:
    """What `solve` found.

    Args:
        cost: The solution's checked cost, in the instance's own units.
        value: Its objective value, which is minus the cost if the problem maximises.
        solution: The best solution.
        optimal: Whether it is proved that nothing beats it.
        elapsed: Seconds on the clock.
        agent: The name of the agent that shared out the time.
        interrupted: Whether a signal ended the search.
        speeds: The portfolio's handicaps, as in "tsab=0.001". Usually there are none.
    """

    cost: Cost
    value: Cost
    solution: np.ndarray = field(repr=False)
    optimal: bool
    elapsed: float
    agent: str
    interrupted: bool = False
    speeds: str = ""


def solve(
    instance: InstancesSpec,
    budget: float = DEFAULT_BUDGET,
    *,
    seed: int = 0,
    agent: AgentLike | None = None,
    portfolio: PortfolioSpec = Settings.portfolio,
    clock: str = "wall",
    workers: int = 1,
    problem: ProblemSpec | None = None,
    progress: bool | None = None,
) -> Result:
    """Search until the budget is spent, a solution is proved optimal, or Ctrl-C is pressed.

    Args:
        instance: An instance, its name or its file.
        budget: Seconds.
        seed: Of every random choice.
        agent: Any agent that needs no fitting, or a model's folder. By default the portfolio's own.
        portfolio: A name, a file, a solver, a mapping from names to members, or a list of these.
        clock: "wall", "cpu" or "work". The last, with one worker, gives the same answer every time.
        workers: How many searches run on threads and share their best solution.
        problem: The problem, where the instance does not tell it.
        progress: Whether to show the best cost as it falls. By default, on a terminal.

    Raises:
        LkgymError: If a member or the agent fails. Its `result` is the best so far.
    """
    settings = Settings(portfolio, one_budget(budget), clock=clock)
    search = Search(*one_instance(instance, problem), settings, agent, seed, workers)
    show = shown(progress)
    search.compile(show)
    with handling(search.interrupt, signal.SIGINT):
        return search.run(show)


class Search:
    """One episode for each worker. Between slices each gives its best to the others, or takes theirs."""

    def __init__(
        self,
        instance: Instance,
        problem: Problem,
        settings: Settings,
        agent: AgentLike | None,
        seed: int,
        workers: int,
    ) -> None:
        self.instance, self.problem = instance, problem
        self.workers = require_integer("workers", workers, 1, 1024)
        self.seed = require_integer("The seed", seed, 0, MAX_SEED)
        self._portfolio = load_portfolio(settings.portfolio, problem)
        settings = replace(settings, portfolio=self._portfolio)
        spec = default_agent(self._portfolio) if agent is None else parse_agent(agent)
        self.player = make_player(spec, problem, settings)
        if agent is None and self.player.spec.needs_fit:  # a changed copy of a default portfolio, say
            self.player = make_player(parse_agent(Portfolio.agent), self.problem, settings)
        label = self.player.label
        if self.player.spec.needs_fit:
            raise InputError(
                f"The agent {label!r} has no model for this portfolio. Train one with `python -m lkgym.train "
                f"agent={label} problem={self.problem.name} portfolio=... output=FOLDER`, and give FOLDER as "
                "the agent."
            )
        if isinstance(spec.agent, Hindsight):
            raise InputError("The agent hindsight spends many budgets on its choice, so solve cannot use it.")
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
        prepare([self.player], [self.instance], show)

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
            optimal=self._is_proved(best.best_cost),
            elapsed=(self._real if best.clock == "wall" else max(one.elapsed for one in episodes)) / TICKS,
            agent=self.player.label,
            interrupted=self._interrupted,
            speeds=self.player.played.handicaps,
        )

    def _is_proved(self, cost: Cost) -> bool:
        """A proof ends the search, so the user hears of one that another worker or a reference refutes."""
        claims = [episode.best_cost for episode in self._episodes.values() if episode.optimal]
        if not claims:
            return False
        published = reference(self.problem.name, self.instance.digest)
        known = min(cost, published.cost) if published else cost
        if refuted := beats(known, min(claims)):
            claimed, reached = map(self.problem.signed, (min(claims), known))
            message = f"The search ended when {claimed} was called optimal, but {reached} is possible."
            warnings.warn(message, stacklevel=5)
        return not refuted


def _checking_time(episode: Episode) -> int:
    """The search ends this much early, since on the largest instances the final check outlasts a slice."""
    mark = wall_ticks()
    episode.verified_solution()
    return wall_ticks() - mark


def one_instance(
    source: InstancesSpec, problem: ProblemSpec | None, name: str | None = None
) -> tuple[Instance, Problem]:
    """The only instance in a source, or the one with this name, and its problem."""
    if problem is None and isinstance(source, Instance):
        problem = source.problem
        if problem not in problem_names():
            raise InputError(f"The problem {problem!r} is not registered. Give its class as problem=.")
    found = load(source) if problem is None else resolve(source, get_problem(problem))  # type: ignore[arg-type]
    instances = {one.label: one for one in (found if isinstance(found, list) else [found])}
    if len(instances) > 1 and name is None:
        raise InputError(
            f"{source} holds {len(instances)} instances ({', '.join(list(instances)[:3])}, ...). "
            "Name one with --instance, or in Python take one from lkgym.load."
        )
    instance = instances[require_choice("instance", name or next(iter(instances)), instances)]
    return instance, get_problem(problem or instance.problem)
