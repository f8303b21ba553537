"""Trials as episodes: a stage whose plan grows as the design goes on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from lkgym.agents.single import Single
from lkgym.core.instance import Instance
from lkgym.core.portfolio import Portfolio, Recipe
from lkgym.core.problem import Problem
from lkgym.design.lab import LAP, Trial
from lkgym.design.options import Options
from lkgym.design.space import Configuration, describe
from lkgym.design.target import Target
from lkgym.env.settings import Settings
from lkgym.errors import SolverError
from lkgym.experiment.planning import plan_of
from lkgym.experiment.stage import Stage
from lkgym.hashing import stream_seed
from lkgym.play.player import Player
from lkgym.play.playing import EpisodeSpec
from lkgym.play.spec import AgentSpec
from lkgym.store.plan import Plan

TRIALS = "trials"
REAL_TIME = "The trials were charged real time, so the same seed may give another portfolio."


def trial_player(problem: Problem, target: Target, configuration: Configuration, options: Options) -> Player:
    """The member's name fixes its random stream, so every configuration has the same name."""
    portfolio = Portfolio((Recipe(target.name, target.solver, configuration),))
    settings = Settings(portfolio, options.budget, slices=1, clock=options.clock)
    return Player.of(AgentSpec(describe(configuration), Single(), Single), problem, settings)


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
        self, problem: Problem, target: Target, instances: Sequence[Instance], options: Options, stage: Stage
    ) -> None:
        self._problem, self._target, self._options, self._stage = problem, target, options, stage
        self._instances = sorted(instances, key=lambda one: stream_seed(one.digest, options.seed, "block"))
        self._budget_of = cache(lambda place: budget_of(problem, self._instances[place], options))
        self._planned: list[EpisodeSpec] = []
        self._saved = 0  # how many of them the stored plan lists
        self.repeatable = True

    def __call__(self, trials: Sequence[Trial]) -> Iterator[tuple[int, float]]:
        if not (episodes := [self._episode(*trial) for trial in trials]):
            return
        plan = self._stage.accepted(plan_of(episodes, Plan()), episodes)
        self._planned += episodes
        if len(self._planned) > 1.2 * self._saved:  # a tuner's every step would take quadratic time
            self.save_plan()
        places = {episode.slot: place for place, episode in enumerate(episodes)}
        for record in self._stage.play(plan, episodes):
            if record.cost is None:
                raise SolverError(
                    f"The trial of {record.agent} on {record.instance}, seed {record.seed}, failed: "
                    f"{record.error}\nA factorial needs every trial. Mend the solver, or narrow its ranges "
                    "with `parameters`."
                )
            self.repeatable &= record.repeatable
            yield places[record.slot], record.cost

    def save_plan(self) -> None:
        if self._stage.folder and (episodes := self._planned):
            self._stage.folder.save(self._stage.accepted(plan_of(episodes, Plan()), episodes))
            self._saved = len(episodes)

    def _episode(self, configuration: Configuration, block: int) -> EpisodeSpec:
        place = block % LAP % len(self._instances)
        options = replace(self._options, budget=self._budget_of(place))
        player = trial_player(self._problem, self._target, configuration, options)
        return EpisodeSpec(player, self._instances[place], block_seed(options.seed, block))
