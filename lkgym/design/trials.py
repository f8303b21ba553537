"""Trials as episodes: run by the experiment runner, and kept in the store."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from lkgym.agents.single import Single
from lkgym.core.instance import Instance
from lkgym.core.portfolio import Portfolio, Recipe
from lkgym.core.problem import Problem
from lkgym.core.record import Record
from lkgym.design.lab import Trial
from lkgym.design.options import Options
from lkgym.design.space import Configuration, describe
from lkgym.design.target import Target
from lkgym.env.settings import Settings
from lkgym.errors import SolverError
from lkgym.experiment import store
from lkgym.hashing import stream_seed
from lkgym.play.playing import Player, Task, make_player
from lkgym.play.runner import Runner

REAL_TIME = "The trials were charged real time, so the same seed may give another portfolio."


def trial_player(problem: Problem, target: Target, configuration: Configuration, options: Options) -> Player:
    """The member's name fixes its random stream, so every configuration has the same name."""
    portfolio = Portfolio((Recipe(target.name, target.solver, configuration),))
    settings = Settings(portfolio, options.budget, slices=1, clock=options.clock)
    return make_player(describe(configuration), Single(), problem, settings, agent_id="trial")


def size_of(problem: Problem, instance: Instance) -> int:
    """The entries of a solution: the one measure of size that every problem has."""
    return int(np.size(problem.start(instance, 0).solution))


def budget_of(problem: Problem, instance: Instance, options: Options) -> float:
    return options.budget + (options.growth * size_of(problem, instance) if options.growth else 0)


def block_seed(seed: int, block: int) -> int:
    return stream_seed("design", seed, f"block/{block}") >> 15


class Episodes:
    """A lab's `Measure`. Blocks go through the instances in a seeded order, each block with its own seed."""

    def __init__(
        self,
        problem: Problem,
        target: Target,
        instances: Sequence[Instance],
        options: Options,
        runner: Runner,
        folder: Path | None,
    ) -> None:
        self._problem, self._target, self._options = problem, target, options
        self._runner, self._folder = runner, folder
        self._instances = sorted(instances, key=lambda one: stream_seed(one.digest, options.seed, "block"))
        self._costs: dict[str, float] = {}
        self._budgets: dict[str, float] = {}
        self.repeatable = True
        for record in store.read_episodes(folder) if folder else ():
            self._keep(record)
        self.stored = len(self._costs)

    def __call__(self, trials: Sequence[Trial]) -> Iterator[tuple[int, float]]:
        tasks = [self._task(*trial) for trial in trials]
        places = {task.key: place for place, task in enumerate(tasks)}
        yield from [(place, self._costs[key]) for key, place in places.items() if key in self._costs]
        for record in self._runner.run(
            [tasks[place] for key, place in places.items() if key not in self._costs]
        ):
            if self._folder:
                store.append_episode(self._folder, record)
            if record.error is not None:
                raise SolverError(
                    f"The trial of {record.agent} on {record.instance}, seed {record.seed}, failed: "
                    f"{record.error}\nA factorial needs every trial. Mend the solver, or narrow its ranges "
                    "with `parameters`."
                )
            self._keep(record)
            yield places[record.key], self._costs[record.key]

    def _task(self, configuration: Configuration, block: int) -> Task:
        instance, options = self._instances[block % len(self._instances)], self._options
        if instance.digest not in self._budgets:
            self._budgets[instance.digest] = budget_of(self._problem, instance, options)
        options = replace(options, budget=self._budgets[instance.digest])
        player = trial_player(self._problem, self._target, configuration, options)
        return Task(player, instance, block_seed(options.seed, block))

    def _keep(self, record: Record) -> None:
        if record.cost is not None:
            self._costs[record.key] = record.cost
            self.repeatable &= record.repeatable
